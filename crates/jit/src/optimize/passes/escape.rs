//! Escape analysis: a cell that only this code can see is not made, and its fields become plain values.
//!
//! The stores to such a cell must each dominate the next use and lie in the loop of its allocation. Its fields then
//! need no phis, and one walk in block order knows them everywhere. That covers literals, constructors, iterator
//! results, closures and most environments.

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use tierce_asm::Cond;
use tierce_layout::{CellKind, Header};

use super::{Loops, Use, find_uses};
use crate::optimize::ir::*;

/// Cells beyond this many that one exit would have to make are made by the code, which keeps exits and this pass small.
const MAX_CELLS_PER_EXIT: usize = 32;

struct Cell {
    header: Header,
    size: u32,
    fields: Vec<(Field, NodeId)>,
    last_store: BlockId,
}

struct Analysis {
    loops: Loops,
    uses: Vec<Use>,
    cells: FxHashMap<NodeId, Cell>,
    /// The value that each load from a tracked cell gives.
    loaded: FxHashMap<NodeId, NodeId>,
    escapes: Vec<bool>,
    /// If the first escapes, so does the second.
    implications: FxHashMap<NodeId, Vec<NodeId>>,
    /// The allocations that each state mentions, once worked out.
    mentions: Vec<Option<Vec<NodeId>>>,
}

/// Returns whether any allocation was removed. `next_virtual` numbers them across calls.
pub fn remove_allocations(graph: &mut Graph, next_virtual: &mut u32) -> bool {
    let is_allocation = |node: &Node| matches!(node.op, Op::Allocate { .. });
    if !graph.nodes.iter().any(is_allocation) {
        return false;
    }
    let mut analysis = Analysis {
        loops: Loops::of(graph),
        uses: find_uses(graph),
        cells: FxHashMap::default(),
        loaded: FxHashMap::default(),
        escapes: vec![false; graph.nodes.len()],
        implications: FxHashMap::default(),
        mentions: vec![None; graph.states.len()],
    };
    analysis.find_escapes(graph);
    let removed: Vec<_> = analysis.cells.keys().copied().filter(|cell| !analysis.escapes[cell.index()]).collect();
    if removed.is_empty() {
        return false;
    }
    analysis.replace(graph);
    for cell in removed {
        graph[cell].op = Op::Virtual(*next_virtual);
        *next_virtual += 1;
    }
    true
}

impl Analysis {
    fn resolve(&self, node: NodeId) -> NodeId {
        self.loaded.get(&node).copied().unwrap_or(node)
    }

    /// Follows the effect of a node on the tracked cell that is its first input. Returns false if it cannot.
    fn track(&mut self, graph: &Graph, id: NodeId) -> bool {
        let node = &graph[id];
        if let Op::Allocate { header, size } = node.op {
            self.cells.insert(id, Cell { header, size, fields: Vec::new(), last_store: node.block });
            return true;
        }
        let Some(base) = node.inputs.first().map(|&base| self.resolve(base)) else { return false };
        let value = node.inputs.get(1).map(|&value| self.resolve(value));
        let Some(cell) = self.cells.get_mut(&base).filter(|cell| graph.dominates(cell.last_store, node.block)) else {
            return false;
        };
        let may_store = self.loops.innermost(node.block) == self.loops.innermost(graph[base].block);
        match (node.op, value) {
            (Op::Load(field), _) => match cell.fields.iter().find(|(stored, _)| stored.offset == field.offset) {
                Some(&(_, value)) => drop(self.loaded.insert(id, value)),
                None => return false,
            },
            (Op::Store { field, .. }, Some(value)) if may_store => {
                cell.fields.retain(|(stored, _)| stored.offset != field.offset);
                cell.fields.push((field, value));
                cell.last_store = node.block;
            }
            (Op::SetShape { to, .. }, _) if may_store => (cell.header.shape, cell.last_store) = (to, node.block),
            (op, _) => return matches!(op.test(), Some(Test::Shape(_) | Test::Kind(_) | Test::Lacks(_))),
        }
        true
    }

    /// The tracked cells that an exit from `state` would have to make. Those past `limit` escape.
    fn needed_by(&mut self, graph: &Graph, state: StateId, limit: usize) -> Vec<NodeId> {
        let mut needed = Vec::new();
        for frame in graph.frames(state) {
            if self.mentions[frame.index()].is_none() {
                let cells =
                    graph[frame].nodes().map(|node| self.resolve(node)).filter(|node| self.cells.contains_key(node));
                self.mentions[frame.index()] = Some(cells.collect());
            }
            needed.extend(self.mentions[frame.index()].iter().flatten());
        }
        let mut all = Vec::new();
        while let Some(cell) = needed.pop() {
            if let Some(tracked) = self.cells.get(&cell).filter(|_| !self.escapes[cell.index()] && !all.contains(&cell))
            {
                if all.len() == limit {
                    self.escapes[cell.index()] = true;
                    continue;
                }
                all.push(cell);
                needed.extend(tracked.fields.iter().map(|&(_, value)| value));
            }
        }
        all
    }

    fn find_escapes(&mut self, graph: &Graph) {
        for &id in graph.blocks.iter().flat_map(|block| &block.nodes) {
            let node = &graph[id];
            if self.uses[id.index()] == Use::None {
                continue;
            }
            for cell in node.state.map(|state| self.needed_by(graph, state, MAX_CELLS_PER_EXIT)).unwrap_or_default() {
                self.escapes[cell.index()] |= !graph.dominates(self.cells[&cell].last_store, node.block);
            }
            if !self.track(graph, id) {
                self.escape(&node.inputs);
            } else if let (Op::Store { .. }, &[base, value, ..]) = (node.op, &node.inputs[..]) {
                let (base, value) = (self.resolve(base), self.resolve(value));
                self.implications.entry(base).or_default().push(value);
                // Storage is traced through its owner, so it cannot exist without it.
                if self.cells.get(&value).is_some_and(|cell| cell.header.kind == CellKind::Storage) {
                    self.implications.entry(value).or_default().push(base);
                }
            }
        }
        for &phi in graph.blocks.iter().flat_map(|block| &block.phis) {
            if self.uses[phi.index()] != Use::None {
                self.escape(&graph[phi].inputs);
            }
        }
        let mut pending: Vec<_> = self.cells.keys().copied().filter(|cell| self.escapes[cell.index()]).collect();
        while let Some(cell) = pending.pop() {
            for implied in self.implications.remove(&cell).unwrap_or_default() {
                self.escapes[implied.index()] = true;
                pending.push(implied);
            }
        }
    }

    fn escape(&mut self, nodes: &[NodeId]) {
        for &node in nodes {
            let node = self.resolve(node);
            self.escapes[node.index()] = true;
        }
    }

    /// Walks the graph again, tracking only the cells that stay, and takes out their uses.
    fn replace(&mut self, graph: &mut Graph) {
        self.cells.clear();
        self.loaded.clear();
        self.mentions.fill(None);
        for block in graph.block_ids() {
            let mut nodes = std::mem::take(&mut graph[block].nodes);
            nodes.retain(|&id| self.uses[id.index()] != Use::None && self.replace_node(graph, id));
            graph[block].nodes = nodes;
        }
        for input in graph.nodes.iter_mut().flat_map(|node| &mut node.inputs) {
            *input = self.resolve(*input);
        }
        for state in &mut graph.states {
            let fields = state.objects.iter_mut().flat_map(|object| object.fields.iter_mut().map(|(_, node)| node));
            state.values.iter_mut().map(|(_, node)| node).chain(fields).for_each(|node| *node = self.resolve(*node));
        }
    }

    /// Returns whether the node stays.
    fn replace_node(&mut self, graph: &mut Graph, id: NodeId) -> bool {
        if let Some(state) = graph[id].state {
            let needed = self.needed_by(graph, state, usize::MAX);
            if !needed.is_empty() {
                let mut state = graph[state].clone();
                state.objects.extend(needed.into_iter().map(|node| {
                    let Cell { header, size, ref fields, .. } = self.cells[&node];
                    VirtualObject { node, header, size, fields: fields.clone() }
                }));
                graph[id].state = Some(graph.add_state(state));
            }
        }
        let op = graph[id].op;
        if matches!(op, Op::Allocate { .. }) && self.escapes[id.index()] || !self.track(graph, id) {
            return true;
        }
        let Some(test) = op.test() else { return false };
        let header = self.cells[&self.resolve(graph[id].inputs[0])].header;
        let holds = match test {
            Test::Shape(shapes) => shapes.contains(header.shape),
            Test::Lacks(bits) => !header.elements.intersects(bits),
            _ => test == Test::Kind(header.kind),
        };
        // The next rewrite folds this comparison of constants.
        let answer = Test::Int(Cond::Eq);
        graph[id].inputs = smallvec![graph.int(holds.into()), graph.int(1)];
        graph[id].op = match op {
            Op::Guard(_, expected) => Op::Guard(answer, expected),
            Op::Test(_, expected) => Op::Test(answer, expected),
            _ => Op::Branch(answer),
        };
        true
    }
}
