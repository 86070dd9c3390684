//! What flows round each loop, which could not be known while its header was written.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::optimize::ir::*;
use crate::optimize::writer::Mixture;

/// How many operations are looked through for the sign of a counter.
const SEARCH_DEPTH: u32 = 6;

/// Whether the result is negative only if some input is.
fn keeps_sign(op: Op) -> bool {
    matches!(op, Op::BoxInt32 | Op::UnboxInt32 | Op::ToInt32 | Op::Increment | Op::Checked(IntOp::Add))
}

pub struct Phis {
    mixtures: Vec<Mixture>,
    /// For a phi that only ever has one value, that value.
    same_as: Vec<NodeId>,
}

impl Phis {
    pub fn of(graph: &Graph) -> Phis {
        let count = graph.nodes.len();
        let mut result = Phis { mixtures: vec![Mixture::EMPTY; count], same_as: vec![NodeId::NONE; count] };
        let phis: Vec<NodeId> = graph.blocks.iter().flat_map(|block| &block.phis).copied().collect();
        let mut users: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        for &phi in &phis {
            let mut sources: Vec<_> = graph[phi].inputs.iter().map(|&input| (input, SEARCH_DEPTH)).collect();
            while let Some((source, depth)) = sources.pop() {
                if graph[source].op == Op::Phi {
                    users.entry(source).or_default().push(phi);
                } else if depth > 0 && keeps_sign(graph[source].op) {
                    sources.extend(graph[source].inputs.iter().map(|&input| (input, depth - 1)));
                }
            }
        }
        // Starting from nothing finds the narrowest answer for phis that feed one another.
        let mut pending = VecDeque::from(phis);
        let mut is_pending = vec![true; count];
        while let Some(phi) = pending.pop_front() {
            is_pending[phi.index()] = false;
            if result.update(graph, phi) {
                let users = users.get(&phi).into_iter().flatten();
                pending.extend(users.filter(|user| !std::mem::replace(&mut is_pending[user.index()], true)));
            }
        }
        result
    }

    fn update(&mut self, graph: &Graph, phi: NodeId) -> bool {
        let before = (self.mixtures[phi.index()], self.same_as[phi.index()]);
        let mut mixture = before.0;
        for &input in &graph[phi].inputs {
            mixture = mixture.with(match graph[input].op {
                Op::Phi => self.mixtures[input.index()],
                _ => Mixture {
                    may_be_negative: self.may_be_negative(graph, input, SEARCH_DEPTH),
                    ..Mixture::of(graph, input, graph[input].ty)
                },
            });
        }
        // The writer may have known more about the inputs where they arrive.
        mixture.ty = mixture.ty & graph[phi].ty;
        self.mixtures[phi.index()] = mixture;

        let mut others =
            graph[phi].inputs.iter().map(|&input| self.original(graph, input)).filter(|&input| input != phi);
        if before.1 == NodeId::NONE
            && let Some(first) = others.next()
            && others.all(|other| other == first)
        {
            self.same_as[phi.index()] = first;
        }
        before != (mixture, self.same_as[phi.index()])
    }

    /// For an integer, in whatever form.
    fn may_be_negative(&self, graph: &Graph, id: NodeId, depth: u32) -> bool {
        let node = &graph[id];
        match node.op {
            Op::Phi => self.mixtures[id.index()].may_be_negative,
            Op::Constant(bits) => !tierce_layout::value::is_int32(bits) || (bits as i32) < 0,
            _ if node.range.0 >= 0 => false,
            op if keeps_sign(op) && depth > 0 => {
                node.inputs.iter().any(|&input| self.may_be_negative(graph, input, depth - 1))
            }
            _ => true,
        }
    }

    /// The node of which `node` is only another form.
    fn original(&self, graph: &Graph, mut node: NodeId) -> NodeId {
        loop {
            node = match graph[node].op {
                Op::BoxInt32 | Op::UnboxInt32 | Op::ToInt32 => graph[node].inputs[0],
                _ if self.is_invariant(node) => self.same_as[node.index()],
                _ => return node,
            };
        }
    }

    pub fn is_invariant(&self, phi: NodeId) -> bool {
        self.same_as[phi.index()] != NodeId::NONE
    }

    pub fn mixture(&self, phi: NodeId) -> Mixture {
        self.mixtures[phi.index()]
    }
}
