//! Checks what every pass must keep true.

use super::{BlockId, Graph, NodeId};

impl Graph {
    /// Panics unless every use is dominated by a definition in the right representation, and every check can exit.
    pub fn verify(&self) {
        let mut is_defined = vec![false; self.nodes.len()];
        let reaches =
            |node: NodeId, block: BlockId| self[node].op.is_floating() || self.dominates(self[node].block, block);
        for id in self.block_ids() {
            let block = &self[id];
            assert!(
                block.successors.iter().all(|&next| self[next].predecessors.contains(&id)),
                "an edge of {id:?}\n{self}"
            );
            for &phi in &block.phis {
                assert_eq!(self[phi].inputs.len(), block.predecessors.len(), "the inputs of {phi:?}\n{self}");
                for (&input, &from) in self[phi].inputs.iter().zip(&block.predecessors) {
                    assert!(reaches(input, from) && self[input].repr == self[phi].repr, "an input of {phi:?}\n{self}");
                }
                is_defined[phi.index()] = true;
            }
            for &user in &block.nodes {
                let node = &self[user];
                let is_ready =
                    |input: NodeId| reaches(input, id) && (is_defined[input.index()] || self[input].op.is_floating());
                for (index, &input) in node.inputs.iter().enumerate() {
                    assert!(
                        is_ready(input) && self[input].repr == node.op.input(index),
                        "an input of {user:?}\n{self}"
                    );
                }
                assert!(node.state.is_some() || !node.op.effects().exits, "{user:?} has no state\n{self}");
                let frames = node.state.into_iter().flat_map(|state| self.frames(state));
                assert!(frames.flat_map(|state| self[state].nodes()).all(is_ready), "the state of {user:?}\n{self}");
                is_defined[user.index()] = true;
            }
        }
    }
}
