//! The optimizer's graph: SSA in basic blocks.
//!
//! Blocks are numbered so that every edge but a loop's back edge goes forward. A block that ends in a branch is the only
//! predecessor of its successors. Nodes never move, so a load depends on the guards before it by position alone.

mod aliases;
mod ops;
mod print;
mod verify;

use std::ops::{Index, IndexMut};

pub use aliases::Aliases;
pub use ops::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tierce_bytecode::Register;
use tierce_layout::{Header, value};

use super::exits::Resume;
pub use crate::emit::Type;

macro_rules! ids {
    ($($id:ident in $field:ident: $item:ident,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Graph {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Graph {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}

ids! {
    NodeId in nodes: Node,
    BlockId in blocks: Block,
    StateId in states: State,
}

impl NodeId {
    pub const NONE: NodeId = NodeId(u32::MAX);
}

pub type Inputs = SmallVec<[NodeId; 4]>;

/// How a value is held in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repr {
    None,
    /// A boxed value, or an address.
    Tagged,
    /// With the upper half of the register clear.
    Int32,
    Float64,
}

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub inputs: Inputs,
    pub repr: Repr,
    pub ty: Type,
    /// What is known here about the input that [`Op::subject`] names.
    pub known: Type,
    /// The least and greatest value of an `Int32`.
    pub range: (i32, i32),
    /// For a `Float64` that is surely a whole number, a bound on its magnitude in bits. Otherwise 0.
    pub whole_bits: u8,
    /// Where to go on if a check fails, or if a call throws under a handler.
    pub state: Option<StateId>,
    /// Constants float: they are in no block, and are made again at each use.
    pub block: BlockId,
}

#[derive(Default)]
pub struct Block {
    pub phis: Vec<NodeId>,
    /// The last one ends the block.
    pub nodes: Vec<NodeId>,
    /// In the order of the phis' inputs. A loop's back edge is its second.
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub successors: SmallVec<[BlockId; 2]>,
    pub is_loop: bool,
    depth: u32,
    dominator: u32,
    /// A further dominator, spaced so that any is reached in logarithmically many steps.
    shortcut: u32,
}

/// An interpreter frame that an exit must rebuild.
#[derive(Clone)]
pub struct State {
    /// The frame into which this one is inlined.
    pub parent: Option<StateId>,
    /// The code cell.
    pub function: u64,
    pub pc: u32,
    /// Where the frame starts, in slots from the start of the outermost one.
    pub base: u32,
    pub resume: Resume,
    /// Identifies the speculation made at this instruction.
    pub fingerprint: u32,
    pub values: Vec<(Register, NodeId)>,
    /// What the `Virtual` nodes that this state and its parents mention hold now.
    pub objects: Vec<VirtualObject>,
}

#[derive(Clone)]
pub struct VirtualObject {
    pub node: NodeId,
    pub header: Header,
    pub size: u32,
    pub fields: Vec<(Field, NodeId)>,
}

impl State {
    /// The nodes of this frame alone.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + '_ {
        let fields = self.objects.iter().flat_map(|object| object.fields.iter().map(|&(_, node)| node));
        self.values.iter().map(|&(_, node)| node).chain(fields)
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub states: Vec<State>,
    /// For each `Switch`, the successor of each case. Its last successor is the default.
    pub switches: Vec<Vec<u32>>,
    floating: FxHashMap<Op, NodeId>,
}

impl Graph {
    pub fn add(&mut self, op: Op, inputs: &[NodeId], block: BlockId) -> NodeId {
        let (repr, ty) = op.result();
        let range = (i32::MIN, i32::MAX);
        let inputs = Inputs::from_slice(inputs);
        self.nodes.push(Node { op, inputs, repr, ty, known: Type::ANY, range, whole_bits: 0, state: None, block });
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// The one node for a constant.
    pub fn floating(&mut self, op: Op) -> NodeId {
        if let Some(&node) = self.floating.get(&op) {
            return node;
        }
        let node = self.add(op, &[], BlockId(0));
        self.floating.insert(op, node);
        match op {
            Op::Int(value) => self[node].range = (value, value),
            Op::Float(bits) => {
                let number = f64::from_bits(bits);
                if number.fract() == 0.0 && number.abs() < 9e15 {
                    self[node].whole_bits = (number.abs() as u64 | 1).ilog2() as u8 + 1;
                }
            }
            _ => {}
        }
        node
    }

    pub fn int(&mut self, value: i32) -> NodeId {
        self.floating(Op::Int(value))
    }

    pub fn float(&mut self, number: f64) -> NodeId {
        self.floating(Op::Float(if number.is_nan() { value::CANONICAL_NAN } else { number.to_bits() }))
    }

    pub fn as_int(&self, node: NodeId) -> Option<i32> {
        if let Op::Int(value) = self[node].op { Some(value) } else { None }
    }

    pub fn as_float(&self, node: NodeId) -> Option<f64> {
        if let Op::Float(bits) = self[node].op { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn as_constant(&self, node: NodeId) -> Option<u64> {
        if let Op::Constant(bits) = self[node].op { Some(bits) } else { None }
    }

    /// The input of `node`, if its operation is `op`.
    pub fn operand_of(&self, op: Op, node: NodeId) -> Option<NodeId> {
        (self[node].op == op).then(|| self[node].inputs[0])
    }

    pub fn add_state(&mut self, state: State) -> StateId {
        self.states.push(state);
        StateId(self.states.len() as u32 - 1)
    }

    /// A state and its parents, innermost first.
    pub fn frames(&self, state: StateId) -> impl Iterator<Item = StateId> + '_ {
        std::iter::successors(Some(state), |&state| self[state].parent)
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn add_block(&mut self, predecessors: &[BlockId]) -> BlockId {
        let id = BlockId(self.blocks.len() as u32);
        let mut block = Block { predecessors: SmallVec::from_slice(predecessors), ..Block::default() };
        if let Some(dominator) = predecessors.iter().copied().reduce(|a, b| self.common_dominator(a, b)) {
            let parent = &self[dominator];
            let far = &self[BlockId(parent.shortcut)];
            let doubles = parent.depth - far.depth == far.depth - self[BlockId(far.shortcut)].depth;
            (block.depth, block.dominator) = (parent.depth + 1, dominator.0);
            block.shortcut = if doubles { far.shortcut } else { dominator.0 };
        }
        self.blocks.push(block);
        id
    }

    fn dominator_at(&self, mut block: BlockId, depth: u32) -> BlockId {
        while self[block].depth > depth {
            let shortcut = BlockId(self[block].shortcut);
            block = if self[shortcut].depth >= depth { shortcut } else { BlockId(self[block].dominator) };
        }
        block
    }

    fn common_dominator(&self, a: BlockId, b: BlockId) -> BlockId {
        let depth = self[a].depth.min(self[b].depth);
        let (mut a, mut b) = (self.dominator_at(a, depth), self.dominator_at(b, depth));
        while a != b {
            let (x, y) = (&self[a], &self[b]);
            let (x, y) = if x.shortcut == y.shortcut { (x.dominator, y.dominator) } else { (x.shortcut, y.shortcut) };
            (a, b) = (BlockId(x), BlockId(y));
        }
        a
    }

    /// Whether every path to `b` passes through `a`.
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        a == b || a < b && self.dominator_at(b, self[a].depth) == a
    }
}
