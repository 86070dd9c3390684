//! Finds the nodes that are needed.

use crate::optimize::ir::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    None,
    /// Only exits need it, and they can work it out from its inputs.
    Recovered,
    Computed,
}

/// Whether an exit can make the value, so that the code need not.
fn is_recoverable(node: &Node) -> bool {
    // Each operation adds to `whole_bits`, which bounds how deep these can nest.
    matches!(node.op, Op::BoxInt32 | Op::BoxDouble) || node.whole_bits != 0
}

pub fn find_uses(graph: &Graph) -> Vec<Use> {
    let mut uses = vec![Use::None; graph.nodes.len()];
    let mut seen_states = vec![false; graph.states.len()];
    let nodes = graph.blocks.iter().flat_map(|block| &block.nodes);
    let mut pending: Vec<_> =
        nodes.filter(|&&node| graph[node].op.effects().required).map(|&node| (node, Use::Computed)).collect();
    while let Some((id, wanted)) = pending.pop() {
        let node = &graph[id];
        let wanted = if is_recoverable(node) { wanted } else { Use::Computed };
        if uses[id.index()] >= wanted {
            continue;
        }
        uses[id.index()] = wanted;
        pending.extend(node.inputs.iter().map(|&input| (input, wanted)));
        for state in node.state.into_iter().flat_map(|state| graph.frames(state)) {
            if std::mem::replace(&mut seen_states[state.index()], true) {
                break;
            }
            let unseen = graph[state].nodes().filter(|value| uses[value.index()] == Use::None);
            pending.extend(unseen.map(|value| (value, Use::Recovered)));
        }
    }
    uses
}
