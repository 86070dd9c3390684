//! Which blocks make up each loop, and what they write.

use crate::optimize::ir::*;

pub struct Loops {
    /// The header of each block's innermost loop.
    innermost: Vec<Option<BlockId>>,
    /// By header.
    writes: Vec<Aliases>,
}

impl Loops {
    pub fn of(graph: &Graph) -> Loops {
        let count = graph.blocks.len();
        let mut loops = Loops { innermost: vec![None; count], writes: vec![Aliases::NONE; count] };
        // For a block already in some loop, a header that is at least as far out.
        let mut enclosing: Vec<Option<BlockId>> = vec![None; count];
        for header in graph.block_ids().rev().filter(|&block| graph[block].is_loop) {
            let mut pending = vec![graph[header].predecessors[1]];
            let mut writes = Aliases::NONE;
            while let Some(start) = pending.pop() {
                let block =
                    std::iter::successors(Some(start), |block| enclosing[block.index()]).last().unwrap_or(start);
                if block == header {
                    continue;
                }
                (enclosing[block.index()], enclosing[start.index()]) = (Some(header), Some(header));
                loops.innermost[block.index()].get_or_insert(header);
                writes = writes | loops.writes[block.index()] | block_writes(graph, block);
                pending.extend(&graph[block].predecessors);
            }
            loops.innermost[header.index()] = Some(header);
            loops.writes[header.index()] = writes | block_writes(graph, header);
        }
        loops
    }

    pub fn innermost(&self, block: BlockId) -> Option<BlockId> {
        self.innermost[block.index()]
    }

    pub fn writes(&self, header: BlockId) -> Aliases {
        self.writes[header.index()]
    }
}

fn block_writes(graph: &Graph, block: BlockId) -> Aliases {
    graph[block].nodes.iter().fold(Aliases::NONE, |writes, &node| writes | graph[node].op.effects().writes)
}
