//! Branches, merges and loops. A block is made when code is first written to it, which puts blocks in order.

use smallvec::SmallVec;

use super::{Memory, Writer};
use crate::optimize::ir::*;

/// A way out of a block, not yet followed.
pub struct Edge {
    from: BlockId,
    /// Which successor of a branch or switch it is. `None` if the block is still open.
    successor: Option<usize>,
    memory: Memory,
}

/// A place to which code jumps forward, with values.
#[derive(Default)]
pub struct Label {
    incoming: Vec<(Edge, Vec<NodeId>)>,
}

impl Label {
    pub fn add(&mut self, edge: Option<Edge>, values: Vec<NodeId>) {
        self.incoming.extend(edge.map(|edge| (edge, values)));
    }
}

/// The forms in which values reach a phi.
#[derive(Clone, Copy, PartialEq)]
pub struct Mixture {
    pub ty: Type,
    pub has_unboxed_double: bool,
    pub may_be_negative: bool,
}

impl Mixture {
    pub const EMPTY: Mixture = Mixture { ty: Type::NONE, has_unboxed_double: false, may_be_negative: false };
    pub const ANY: Mixture = Mixture { ty: Type::ANY, has_unboxed_double: false, may_be_negative: true };

    /// `node`, which is of type `ty`.
    pub fn of(graph: &Graph, node: NodeId, ty: Type) -> Mixture {
        let is_double = graph[node].repr == Repr::Float64 || ty == Type::DOUBLE;
        Mixture {
            ty: if is_double { Type::NUMBER } else { ty },
            has_unboxed_double: is_double,
            may_be_negative: graph[node].range.0 < 0,
        }
    }

    pub fn with(self, other: Mixture) -> Mixture {
        Mixture {
            ty: self.ty | other.ty,
            has_unboxed_double: self.has_unboxed_double || other.has_unboxed_double,
            may_be_negative: self.may_be_negative || other.may_be_negative,
        }
    }

    pub fn repr(self) -> Repr {
        match self.ty {
            Type::INT32 => Repr::Int32,
            Type::NUMBER if self.has_unboxed_double => Repr::Float64,
            _ => Repr::Tagged,
        }
    }
}

impl Writer<'_> {
    /// Leaves the current block open, to be followed later.
    pub fn leave(&mut self) -> Option<Edge> {
        self.current.take().map(|from| Edge { from, successor: None, memory: self.memory.clone() })
    }

    pub fn goto(&mut self, label: &mut Label, values: &[NodeId]) {
        label.add(self.leave(), values.to_vec());
    }

    /// Ends the block with a node that has no successor.
    pub fn terminate(&mut self, op: Op, inputs: &[NodeId]) {
        let inputs = self.converted(op, inputs);
        self.append(op, &inputs);
        self.current = None;
    }

    fn fan_out(&mut self, op: Op, inputs: &[NodeId], count: usize) -> impl Iterator<Item = Edge> + use<> {
        let (from, memory) = (self.current.expect("only reachable code branches"), self.memory.clone());
        self.terminate(op, inputs);
        self.graph[from].successors = SmallVec::from_elem(from, count);
        (0..count).map(move |successor| Edge { from, successor: Some(successor), memory: memory.clone() })
    }

    /// Gives the edges on which the test is `when`, and on which it is not.
    pub fn branch(&mut self, test: Test, inputs: &[NodeId], when: bool) -> (Option<Edge>, Option<Edge>) {
        if self.current.is_none() {
            return (None, None);
        }
        match self.simplify_test(test, inputs) {
            Err(result) if result == when => (self.leave(), None),
            Err(_) => (None, self.leave()),
            Ok(question) => {
                let mut edges = self.fan_out(Op::Branch(question.test), &question.inputs, 2);
                let (holds, fails) = (edges.next(), edges.next());
                if when != question.is_negated { (holds, fails) } else { (fails, holds) }
            }
        }
    }

    /// Gives an edge for each of `count` successors. `cases` names one for each index, and the last is the default.
    pub fn switch(&mut self, index: NodeId, cases: Vec<u32>, count: usize) -> Vec<Option<Edge>> {
        if let Some(index) = self.graph.as_int(index).or(self.current.is_none().then_some(0)) {
            let taken = cases.get(index as usize).map_or(count - 1, |&case| case as usize);
            return (0..count).map(|successor| if successor == taken { self.leave() } else { None }).collect();
        }
        self.graph.switches.push(cases);
        self.fan_out(Op::Switch(self.graph.switches.len() as u32 - 1), &[index], count).map(Some).collect()
    }

    /// Goes on along `edge`. No block may be current.
    pub fn follow(&mut self, edge: Option<Edge>) {
        debug_assert!(self.current.is_none());
        let Some(Edge { from, successor, memory }) = edge else { return };
        self.memory = memory;
        self.current = Some(from);
        if let Some(successor) = successor {
            let block = self.graph.add_block(&[from]);
            self.graph[from].successors[successor] = block;
            self.current = Some(block);
            let branch = &self.graph[*self.graph[from].nodes.last().expect("the block has ended")];
            if let Op::Branch(test) = branch.op {
                self.learn(test, &branch.inputs.clone(), successor == 0);
            }
        } else if from.index() + 1 != self.graph.blocks.len() {
            let block = self.graph.add_block(&[from]);
            self.jump(from, block);
            self.current = Some(block);
        }
    }

    fn jump(&mut self, from: BlockId, to: BlockId) {
        self.current = Some(from);
        self.terminate(Op::Jump, &[]);
        self.graph[from].successors.push(to);
    }

    /// Goes on at `label`, and gives the merged values, or `None` if nothing jumps there. No block may be current.
    pub fn bind(&mut self, label: Label) -> Option<Vec<NodeId>> {
        let mut incoming = label.incoming;
        if incoming.len() <= 1 {
            let (edge, values) = incoming.pop()?;
            self.follow(Some(edge));
            return Some(values);
        }
        let (mut edges, mut columns) = (Vec::new(), Vec::new());
        for (mut edge, values) in incoming {
            if edge.successor.is_some() {
                self.follow(Some(edge));
                edge = self.leave().expect("the edge was just followed");
            }
            edges.push(edge);
            columns.push(values);
        }
        let block = self.graph.add_block(&edges.iter().map(|edge| edge.from).collect::<Vec<_>>());
        let merged = (0..columns[0].len()).map(|index| {
            let values: Inputs = columns.iter().map(|values| values[index]).collect();
            self.merge(block, &values)
        });
        let merged = merged.collect();

        self.memory = edges[0].memory.clone();
        let differs =
            |class: &usize| edges.iter().any(|edge| edge.memory.versions[*class] != self.memory.versions[*class]);
        self.overwrite(Aliases((0..64).filter(differs).fold(0, |mask, class| mask | 1 << class)));
        self.memory.is_stale = edges.iter().any(|edge| edge.memory.is_stale);
        edges.iter().for_each(|edge| self.jump(edge.from, block));
        self.current = Some(block);
        Some(merged)
    }

    /// Binds a label that carries one value.
    pub fn bind_value(&mut self, label: Label) -> NodeId {
        self.bind(label).map_or_else(|| self.undefined(), |values| values[0])
    }

    fn merge(&mut self, block: BlockId, values: &[NodeId]) -> NodeId {
        if values.iter().all(|&value| value == values[0]) {
            return values[0];
        }
        let original = |value| self.graph.operand_of(Op::ToInt32, value).unwrap_or(value);
        if values.iter().all(|&value| original(value) == original(values[0])) {
            return original(values[0]);
        }
        let predecessors = self.graph[block].predecessors.clone();
        let mut mixture = Mixture::EMPTY;
        for (&value, &from) in values.iter().zip(&predecessors) {
            self.current = Some(from);
            mixture = mixture.with(Mixture::of(&self.graph, value, self.type_of(value)));
        }
        let phi = self.phi(block, mixture);
        for (&value, &from) in values.iter().zip(&predecessors) {
            self.current = Some(from);
            self.add_phi_input(phi, value);
        }
        let ranges = self.graph[phi].inputs.iter().map(|&input| self.graph[input].range);
        self.graph[phi].range = ranges.fold((i32::MAX, i32::MIN), |(low, high), (a, b)| (low.min(a), high.max(b)));
        phi
    }

    fn phi(&mut self, block: BlockId, mixture: Mixture) -> NodeId {
        let phi = self.graph.add(Op::Phi, &[], block);
        (self.graph[phi].repr, self.graph[phi].ty) = (mixture.repr(), mixture.ty);
        if !mixture.may_be_negative && mixture.repr() == Repr::Int32 {
            self.graph[phi].range.0 = 0;
        }
        self.graph[block].phis.push(phi);
        phi
    }

    fn add_phi_input(&mut self, phi: NodeId, value: NodeId) {
        let input = self.convert(value, self.graph[phi].repr);
        self.note_uses(&[input]);
        self.graph[phi].inputs.push(input);
    }

    /// Starts a loop that writes `writes`, with a phi for each of `values`. Gives its header.
    pub fn open_loop(&mut self, values: &[(NodeId, Mixture)], writes: Aliases) -> Option<BlockId> {
        let from = self.current?;
        let header = self.graph.add_block(&[from]);
        for &(value, mixture) in values {
            let phi = self.phi(header, mixture);
            self.add_phi_input(phi, value);
        }
        self.jump(from, header);
        self.overwrite(writes);
        self.current = Some(header);
        Some(header)
    }

    /// Ends the current block with the loop's back edge.
    pub fn close_loop(&mut self, header: BlockId, values: &[NodeId]) {
        let Some(from) = self.current else { return };
        for (index, &value) in values.iter().enumerate() {
            self.add_phi_input(self.graph[header].phis[index], value);
        }
        self.graph[header].predecessors.push(from);
        self.graph[header].is_loop = true;
        self.jump(from, header);
    }
}
