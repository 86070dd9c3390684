//! An object that passes through several shapes while nothing can look at it is given the last one at once.

use crate::optimize::ir::*;

pub fn merge_shape_changes(graph: &mut Graph) {
    for block in graph.block_ids() {
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        // An object, and the node that last wrote its shape.
        let mut unseen: Option<(NodeId, NodeId)> = None;
        nodes.retain(|&id| {
            let op = graph[id].op;
            let effects = op.effects();
            match (op, unseen) {
                (Op::SetShape { to: last, .. }, Some((object, writer))) if graph[id].inputs[0] == object => {
                    match &mut graph[writer].op {
                        Op::Allocate { header, .. } => header.shape = last,
                        Op::SetShape { to, .. } => *to = last,
                        _ => unreachable!("only these write a shape"),
                    }
                    return false;
                }
                (Op::SetShape { .. }, _) => unseen = Some((graph[id].inputs[0], id)),
                (Op::Allocate { .. }, _) => unseen = Some((id, id)),
                (Op::Store { .. }, _) => {}
                _ if effects.required || effects.reads != Aliases::NONE => unseen = None,
                _ => {}
            }
            true
        });
        graph[block].nodes = nodes;
    }
}
