//! What flows round each loop, which could not be known while its header was written.

use crate::optimize::ir::*;
use crate::optimize::writer::Mixture;

/// How many operations are looked through for the sign of a counter.
const SEARCH_DEPTH: u32 = 6;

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
        // Starting from nothing finds the narrowest answer for phis that feed one another.
        while phis.iter().fold(false, |changed, &phi| result.update(graph, phi) | changed) {}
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
            Op::BoxInt32 | Op::UnboxInt32 | Op::ToInt32 | Op::Increment | Op::Checked(IntOp::Add) if depth > 0 => {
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
