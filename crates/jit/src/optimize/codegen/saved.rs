//! Keeps the values that exits need alive, and finds where they are.
//!
//! Making each such value an operand of each check would slow the allocator down, and would make it favour values that
//! only exits read over those that the code computes with. So a value is an operand only of the checks after which
//! nothing else keeps it alive, and its place at the others is read from the allocator's debug information.

use regalloc2::{Allocation, Output, ProgPoint, VReg};
use rustc_hash::FxHashMap;

use super::plans::Plans;
use crate::optimize::ir::*;
use crate::optimize::passes::Use;

/// For each node that can exit, the values that it is the last to need on some path.
pub fn last_needs(
    graph: &Graph,
    uses: &[Use],
    is_emitted: impl Fn(NodeId) -> bool,
    plans: &mut Plans,
) -> FxHashMap<NodeId, Vec<NodeId>> {
    let insert = |set: &mut [u64], node: NodeId| {
        let (word, bit) = (&mut set[node.index() / 64], 1 << (node.index() % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    };
    let mut needs = FxHashMap::default();
    let mut live_in: Vec<Vec<u64>> = vec![Vec::new(); graph.blocks.len()];
    for id in graph.block_ids().rev() {
        let mut live = vec![0; graph.nodes.len().div_ceil(64)];
        // Back edges are left out, so that something in each loop keeps a value alive all the way round.
        for &next in &graph[id].successors {
            live.iter_mut().zip(&live_in[next.index()]).for_each(|(word, other)| *word |= other);
            if graph[next].predecessors.iter().all(|&from| from >= id) {
                live_in[next.index()] = Vec::new();
            }
            let edge = graph[next].predecessors.iter().position(|&from| from == id).expect("edges go both ways");
            for &phi in graph[next].phis.iter().filter(|phi| uses[phi.index()] == Use::Computed) {
                insert(&mut live, graph[phi].inputs[edge]);
            }
        }
        for &node in graph[id].nodes.iter().rev().filter(|&&node| is_emitted(node)) {
            if let Some(state) = graph[node].state {
                needs.insert(
                    node,
                    plans.saved_nodes(state).iter().copied().filter(|&saved| insert(&mut live, saved)).collect(),
                );
            }
            graph[node].inputs.iter().for_each(|&input| _ = insert(&mut live, input));
        }
        live_in[id.index()] = live;
    }
    needs
}

/// Where each labelled virtual register is at each point.
pub struct Places {
    ranges: Vec<(u32, ProgPoint, ProgPoint, Allocation)>,
    /// For each label, its first range.
    starts: Vec<u32>,
}

impl Places {
    /// A register's label is its own number.
    pub fn new(output: &mut Output, vreg_count: usize) -> Places {
        let mut ranges = std::mem::take(&mut output.debug_locations);
        ranges.sort_unstable_by_key(|&(label, from, to, _)| (label, from, std::cmp::Reverse(to)));
        // A short range may lie within a longer one, which holds the value too.
        ranges.dedup_by(|next, kept| next.0 == kept.0 && next.2 <= kept.2);
        let mut starts = vec![ranges.len() as u32; vreg_count + 1];
        for (index, &(label, ..)) in ranges.iter().enumerate().rev() {
            starts[label as usize] = index as u32;
        }
        for label in (0..vreg_count).rev() {
            starts[label] = starts[label].min(starts[label + 1]);
        }
        Places { ranges, starts }
    }

    pub fn of(&self, vreg: VReg, point: ProgPoint) -> Allocation {
        let ranges = &self.ranges[self.starts[vreg.vreg()] as usize..self.starts[vreg.vreg() + 1] as usize];
        let found = ranges.get(ranges.partition_point(|&(_, _, to, _)| to <= point));
        found.filter(|&&(_, from, ..)| from <= point).expect("a value that an exit needs is alive").3
    }
}
