//! Constants, moves, environments and globals.

use tierce_bytecode::{Instruction, Memo, Register};
use tierce_feedback::{Assumption, Contents};
use tierce_layout::cells::Environment;
use tierce_layout::header::binding_flags::MUTATED;
use tierce_layout::{CellKind, Header, value};

use super::Builder;
use crate::emit::offset;
use crate::optimize::ir::*;

/// Larger environments are left to the runtime.
const MAX_INLINE_SLOTS: u32 = 64;

impl Builder<'_> {
    pub(super) fn variable(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        let function = self.frame.function;
        let (dst, node) = match instruction {
            Move(op) => (op.dst, self.get_or_hole(op.src)),
            LoadInt(op) => (op.dst, self.writer.int(op.value)),
            LoadConst(op) => (op.dst, self.value(function.constant(op.constant))),
            LoadUndefined(op) => (op.dst, self.writer.undefined()),
            LoadNull(op) => (op.dst, self.writer.constant(value::NULL)),
            LoadBoolean(op) => (op.dst, self.writer.boolean(op.value.get())),
            LoadHole(op) => (op.dst, self.writer.constant(value::HOLE)),
            CheckInitialized(op) => {
                let node = self.get_or_hole(op.src);
                self.initialized(node, None);
                return true;
            }
            CoerceThis(op) => (op.this, self.coerce_this(op.this)),
            LoadOuterEnvironment(op) => (op.dst, self.outer_environment(0)),
            NewEnvironment(op) if self.makes_many(op.first, op.slot_count) => {
                let (parent, hole, undefined) =
                    (self.get(op.parent), self.writer.constant(value::HOLE), self.writer.undefined());
                let slots: Vec<_> =
                    (0..op.slot_count).map(|slot| if slot < op.var_count { undefined } else { hole }).collect();
                (op.dst, self.new_environment(parent, &slots))
            }
            // Running it once more will show that the scope makes many.
            NewEnvironment(op) if op.slot_count <= MAX_INLINE_SLOTS => return self.exit_as_unreached(),
            CloneEnvironment(op) => {
                let count = self.frame.outline.slot_counts.get(&{ op.first }).copied();
                let Some(count) = count.filter(|&count| self.makes_many(op.first, count)) else { return false };
                let old = self.get(op.environment);
                let parent = self.writer.load(old, Field::PARENT);
                let slots: Vec<_> =
                    (0..count).map(|slot| self.writer.load(old, Field::environment_slot(slot))).collect();
                (op.environment, self.new_environment(parent, &slots))
            }
            GetScoped(op) => {
                let environment = self.get(op.environment);
                (op.dst, self.read_slot(environment, op.slot, op.dst))
            }
            GetOuter(op) => {
                let environment = self.outer_environment(op.depth);
                (op.dst, self.read_slot(environment, op.slot, op.dst))
            }
            SetScoped(op) => {
                let (environment, value) = (self.get(op.environment), self.get_or_hole(op.src));
                self.writer.store(environment, Field::environment_slot(op.slot), value);
                return true;
            }
            SetOuter(op) => {
                let (environment, value) = (self.outer_environment(op.depth), self.get_or_hole(op.src));
                self.writer.store(environment, Field::environment_slot(op.slot), value);
                return true;
            }
            GetBinding(op) => {
                let binding = self.get(op.binding);
                let value = self.graph().as_constant(binding).and_then(|cell| self.read_binding(cell));
                let value = value.unwrap_or_else(|| {
                    self.writer.load(binding, Field::word(offset::BINDING_VALUE, Aliases::BINDINGS))
                });
                (op.dst, self.initialized(value, Some(op.dst)))
            }
            SetBinding(op) => {
                let binding = self.get(op.binding);
                return self.graph().as_constant(binding).is_some_and(|cell| self.write_binding(cell, op.src));
            }
            GetGlobal(op) => match self.read_binding(function.memo(op.binding)) {
                Some(value) => (op.dst, value),
                None => return self.exit_as_unreached(),
            },
            SetGlobal(op) => return self.write_binding(function.memo(op.binding), op.src) || self.exit_as_unreached(),
            _ => return false,
        };
        self.set(dst, node);
        true
    }

    /// `node`, unless it is a hole, for which the instruction throws.
    fn initialized(&mut self, node: NodeId, dst: Option<Register>) -> NodeId {
        let present = |builder: &mut Self| {
            builder.require(Test::Is(Type::HOLE), &[node], false);
            node
        };
        self.speculate(self.is_cautious(), present, |builder| builder.step_for(dst))
    }

    fn coerce_this(&mut self, register: Register) -> NodeId {
        let this = self.get(register);
        let object = |builder: &mut Self| {
            builder.require_type(this, Type::OBJECT);
            this
        };
        let other = |builder: &mut Self| {
            let global = builder.writer.constant(builder.snapshot.realm.global_this);
            builder.choose(Test::Is(Type::NULLISH), &[this], |_| global, |builder| builder.step_for(Some(register)))
        };
        let is_primitive = !self.writer.type_of(this).may_be(Type::OBJECT);
        let coerced = self.speculate(self.is_cautious() || is_primitive, object, other);
        self.writer.narrow(coerced, Type::OBJECT);
        coerced
    }

    /// Whether a scope has made several environments, so that nothing watches for another.
    fn makes_many(&self, first: Memo, slot_count: u32) -> bool {
        self.frame.function.memo(first) == value::TRUE && slot_count <= MAX_INLINE_SLOTS
    }

    fn new_environment(&mut self, parent: NodeId, slots: &[NodeId]) -> NodeId {
        let count = self.raw(slots.len() as u64);
        let mut fields = vec![(Field::PARENT, parent), (Field::SLOT_COUNT, count)];
        fields.extend((0..).map(Field::environment_slot).zip(slots.iter().copied()));
        self.allocate(Header::new(CellKind::Environment), size_of::<Environment>() + slots.len() * 8, &fields)
    }

    fn outer_environment(&mut self, depth: u16) -> NodeId {
        let callee = self.get(Register::CALLEE);
        let sole = self.frame.function.sole_environment.filter(|&(sole_depth, _)| sole_depth <= depth);
        let (from, mut environment) = match sole {
            Some((sole_depth, cell)) if self.graph().as_constant(callee).is_none() => {
                self.assume(Assumption::Holds(cell));
                (sole_depth, self.writer.constant(cell))
            }
            _ => (0, self.writer.load(callee, Field::ENVIRONMENT)),
        };
        for _ in from..depth {
            environment = self.writer.load(environment, Field::PARENT);
        }
        environment
    }

    fn read_slot(&mut self, environment: NodeId, slot: u32, dst: Register) -> NodeId {
        let cell = self.graph().as_constant(environment);
        if let Some(&bits) = cell.and_then(|cell| self.snapshot.fixed_slots.get(&(cell, slot))) {
            return self.value(bits);
        }
        let value = self.writer.load(environment, Field::environment_slot(slot));
        self.initialized(value, Some(dst))
    }

    /// The field of a binding that is known to change.
    fn mutable_binding(&mut self, cell: u64) -> Option<(NodeId, Field)> {
        self.snapshot.cells.get(&cell).filter(|binding| binding.header.flags & MUTATED != 0)?;
        self.assume(Assumption::Mutable(cell));
        Some((self.writer.constant(cell), Field::word(offset::BINDING_VALUE, Aliases::binding(cell))))
    }

    pub(super) fn read_binding(&mut self, cell: u64) -> Option<NodeId> {
        let &Contents::Binding { value } = self.snapshot.contents(cell) else { return None };
        if let Some((binding, field)) = self.mutable_binding(cell) {
            return Some(self.writer.emit_typed(Op::Load(field), &[binding], Type::VALUE));
        }
        (value != value::HOLE).then(|| {
            self.assume(Assumption::Constant { binding: cell, value });
            self.value(value)
        })
    }

    fn write_binding(&mut self, cell: u64, src: Register) -> bool {
        let Some((binding, field)) = self.mutable_binding(cell) else { return false };
        let value = self.get(src);
        self.writer.store(binding, field, value);
        true
    }
}
