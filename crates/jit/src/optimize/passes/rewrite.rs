//! Writes a graph afresh, now that its loops and uses are known.
//!
//! Dead nodes are left out, loop phis are unboxed, and what a loop does not write stays known inside it. With a loop's
//! first iteration peeled off, that last removes its invariant loads and checks.

use super::phis::Phis;
use super::{Loops, Use, find_uses};
use crate::optimize::ir::*;
use crate::optimize::writer::{Label, Writer};

struct Rewrite<'a, 'w> {
    old: &'a Graph,
    writer: &'a mut Writer<'w>,
    uses: Vec<Use>,
    phis: Phis,
    nodes: Vec<NodeId>,
    states: Vec<Option<StateId>>,
    labels: Vec<Label>,
    headers: Vec<Option<BlockId>>,
}

pub fn rewrite(old: &Graph, writer: &mut Writer) {
    let loops = Loops::of(old);
    let mut rewrite = Rewrite {
        old,
        writer,
        uses: find_uses(old),
        phis: Phis::of(old),
        nodes: vec![NodeId::NONE; old.nodes.len()],
        states: vec![None; old.states.len()],
        labels: old.blocks.iter().map(|_| Label::default()).collect(),
        headers: vec![None; old.blocks.len()],
    };
    for block in old.block_ids() {
        if block.0 > 0 {
            rewrite.enter(block, &loops);
        }
        for &node in &old[block].nodes {
            if rewrite.writer.is_reachable() && rewrite.uses[node.index()] != Use::None {
                rewrite.copy(node);
            }
        }
    }
}

impl Rewrite<'_, '_> {
    fn live_phis(&self, block: BlockId) -> impl Iterator<Item = NodeId> + '_ {
        self.old[block].phis.iter().copied().filter(|phi| self.uses[phi.index()] != Use::None)
    }

    fn varying_phis(&self, header: BlockId) -> Vec<NodeId> {
        self.live_phis(header).filter(|&phi| !self.phis.is_invariant(phi)).collect()
    }

    fn enter(&mut self, block: BlockId, loops: &Loops) {
        let Some(values) = self.writer.bind(std::mem::take(&mut self.labels[block.index()])) else { return };
        for (phi, value) in self.live_phis(block).collect::<Vec<_>>().into_iter().zip(values) {
            self.nodes[phi.index()] = value;
        }
        if self.old[block].is_loop {
            let varying = self.varying_phis(block);
            let values: Vec<_> = varying.iter().map(|&phi| (self.nodes[phi.index()], self.phis.mixture(phi))).collect();
            let Some(header) = self.writer.open_loop(&values, loops.writes(block)) else { return };
            for (phi, &new) in varying.into_iter().zip(&self.writer.graph[header].phis) {
                self.nodes[phi.index()] = new;
            }
            self.headers[block.index()] = Some(header);
        }
    }

    fn node(&mut self, old: NodeId) -> NodeId {
        if self.nodes[old.index()] == NodeId::NONE {
            self.nodes[old.index()] = match self.old[old].op {
                Op::Constant(bits) => self.writer.constant(bits),
                op if op.is_floating() => self.writer.graph.floating(op),
                _ => panic!("{} is used before it is defined", self.old.describe(old)),
            };
        }
        self.nodes[old.index()]
    }

    fn state(&mut self, old: StateId) -> StateId {
        if let Some(new) = self.states[old.index()] {
            return new;
        }
        let mut state = self.old[old].clone();
        state.parent = state.parent.map(|parent| self.state(parent));
        state.objects.iter_mut().for_each(|object| object.node = self.node(object.node));
        let fields = state.objects.iter_mut().flat_map(|object| object.fields.iter_mut().map(|(_, node)| node));
        for node in state.values.iter_mut().map(|(_, node)| node).chain(fields) {
            *node = self.node(*node);
        }
        *self.states[old.index()].insert(self.writer.graph.add_state(state))
    }

    fn copy(&mut self, id: NodeId) {
        let node = &self.old[id];
        let inputs: Inputs = node.inputs.iter().map(|&input| self.node(input)).collect();
        self.writer.state = node.state.map(|state| self.state(state));
        if let Some(&subject) = inputs.get(node.op.subject()) {
            self.writer.narrow(subject, node.known);
        }
        let successors = &self.old[node.block].successors;
        match node.op {
            Op::Return | Op::Exit(_) => self.writer.terminate(node.op, &inputs),
            Op::Jump => self.jump(node.block, successors[0]),
            Op::Branch(test) => {
                let (holds, fails) = self.writer.branch(test, &inputs, true);
                self.labels[successors[0].index()].add(holds, Vec::new());
                self.labels[successors[1].index()].add(fails, Vec::new());
            }
            Op::Switch(table) => {
                let edges = self.writer.switch(inputs[0], self.old.switches[table as usize].clone(), successors.len());
                successors.iter().zip(edges).for_each(|(next, edge)| self.labels[next.index()].add(edge, Vec::new()));
            }
            Op::CheckValid if !self.writer.is_stale() => {}
            op => self.nodes[id.index()] = self.writer.emit_typed(op, &inputs, node.ty),
        }
    }

    fn jump(&mut self, from: BlockId, to: BlockId) {
        let old = self.old;
        let edge = old[to].predecessors.iter().position(|&block| block == from).expect("edges go both ways");
        let header = self.headers[to.index()];
        let phis = if header.is_some() { self.varying_phis(to) } else { self.live_phis(to).collect() };
        let values: Vec<_> = phis.into_iter().map(|phi| self.node(old[phi].inputs[edge])).collect();
        match header {
            Some(header) => self.writer.close_loop(header, &values),
            None => self.writer.goto(&mut self.labels[to.index()], &values),
        }
    }
}
