//! Loads from constants, forwarding of stores, and barriers that new cells do not need.

use tierce_feedback::{Assumption, Contents};
use tierce_layout::header::gc;
use tierce_layout::{CellKind, TypedKind};

use super::Writer;
use crate::optimize::ir::*;

/// A constant index below this becomes part of a field's offset.
const MAX_FOLDED_INDEX: i32 = 1 << 20;

impl Writer<'_> {
    pub fn load(&mut self, base: NodeId, field: Field) -> NodeId {
        self.emit(Op::Load(field), &[base])
    }

    pub fn store(&mut self, base: NodeId, field: Field, value: NodeId) {
        self.emit(Op::Store { field, first: false, barrier: true }, &[base, value]);
    }

    /// Stores a field of a cell that was just allocated.
    pub fn initialize(&mut self, base: NodeId, field: Field, value: NodeId) {
        self.emit(Op::Store { field, first: true, barrier: false }, &[base, value]);
    }

    pub(super) fn fold_memory(&mut self, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
        let small_index = |node| self.graph.as_int(node).filter(|index| (0..MAX_FOLDED_INDEX).contains(index));
        match (op, inputs) {
            (Op::LoadElement, &[elements, index, owner]) => {
                Some(self.emit(Op::Load(Field::element(small_index(index)?)), &[elements, owner]))
            }
            (Op::StoreElement { barrier }, &[elements, value, owner, index]) => {
                let store = Op::Store { field: Field::element(small_index(index)?), first: false, barrier };
                Some(self.emit(store, &[elements, value, owner]))
            }
            (Op::Widen(bits), &[array]) => match self.graph[array].op {
                Op::Allocate { header, .. } if bits == tierce_layout::Elements::ANY && header.elements == bits => {
                    Some(array)
                }
                _ => None,
            },
            (Op::Load(_) | Op::TypedLength, &[base]) => {
                let contents = self.snapshot.contents(self.graph.as_constant(base)?);
                match (op, contents) {
                    (
                        Op::Load(Field::CODE),
                        &(Contents::Function { code, .. } | Contents::BoundFunction { code, .. }),
                    ) => Some(self.constant(code)),
                    (Op::Load(Field::ENVIRONMENT), &Contents::Function { environment: cell, .. })
                    | (Op::Load(Field::PARENT), &Contents::Environment { parent: cell }) => Some(self.constant(cell)),
                    (
                        Op::Load(Field::TYPED_DATA) | Op::TypedLength,
                        &Contents::TypedArray { data, length, validity },
                    ) => {
                        self.assumptions.insert(Assumption::Holds(validity));
                        Some(if op == Op::TypedLength {
                            self.int(length.min(1 << 31) as i32)
                        } else {
                            self.constant(data as u64)
                        })
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub(super) fn without_needless_barrier(&self, op: Op, inputs: &[NodeId]) -> Op {
        let needs_barrier = || {
            let (value, owner) = (inputs[1], *inputs.get(2).unwrap_or(&inputs[0]));
            let constant = self.graph.as_constant(value).and_then(|cell| self.snapshot.cells.get(&cell));
            // A cell that has survived a collection stays old.
            let is_old = constant.is_some_and(|cell| cell.header.gc & gc::OLD != 0);
            let is_new = self.allocated_at.get(&owner) == Some(&self.version(Aliases::AGE));
            self.type_of(value).may_be(Type::CELL) && !is_old && !is_new
        };
        match op {
            Op::Store { field, first, barrier } => Op::Store { field, first, barrier: barrier && needs_barrier() },
            Op::StoreElement { barrier } => Op::StoreElement { barrier: barrier && needs_barrier() },
            _ => op,
        }
    }

    /// Takes note of what a new node does to memory, and of what it makes known.
    pub(super) fn apply_effects(&mut self, node: NodeId) {
        let Some(block) = self.current else { return };
        let (op, inputs) = (self.graph[node].op, self.graph[node].inputs.clone());
        self.overwrite(op.effects().writes);
        self.memory.is_stale = op.runs_script() || self.memory.is_stale && op != Op::CheckValid;
        let load = match op {
            Op::Store { field, .. } => Op::Load(field),
            Op::StoreElement { .. } => Op::LoadElement,
            Op::StoreTyped(kind @ (TypedKind::Int32 | TypedKind::Uint32 | TypedKind::Float64)) => Op::LoadTyped(kind),
            Op::ToInt32 => return self.narrow(inputs[0], Type::NUMBER),
            Op::SetShape { to, .. } => return self.learn(Test::Shape(Shapes::of([to])), &inputs, true),
            Op::Allocate { header, .. } => {
                self.allocated_at.insert(node, self.version(Aliases::AGE));
                if header.kind.is_object() {
                    self.learn(Test::Shape(Shapes::of([header.shape])), &[node], true);
                }
                if matches!(header.kind, CellKind::Array | CellKind::Arguments) {
                    self.learn(Test::Lacks(header.elements.complement()), &[node], true);
                }
                return;
            }
            _ => return,
        };
        let key = self.key(load, &[inputs[0], inputs.get(3).copied().unwrap_or(NodeId::NONE)], load.effects().reads);
        self.numbered.insert(key, (inputs[1], block));
    }
}
