//! Where variables live when registers will not do: environments for captured ones, bindings for global and exported ones.

use std::cell::Cell;

use tierce_heap::CellHeader;
use tierce_layout::header::binding_flags::{MUTATED, READ_ONLY};
use tierce_layout::header::watch_flags::{HOLDS, WATCHED};
use tierce_layout::{CellKind, Header, cells};

use crate::memory::same_layout;
use crate::{Field, Flags, Gc, Property, Tracer, Value, Vm, tiers, trace_fields};

#[repr(C)]
pub struct EnvironmentCell {
    header: CellHeader,
    pub parent: Value,
    slot_count: u64,
}
same_layout!(EnvironmentCell, cells::Environment: parent, slot_count);

pub type Environment = Gc<EnvironmentCell>;

impl Environment {
    /// The first `var_count` slots are `undefined`, the others holes.
    #[inline]
    pub(crate) fn new(vm: &mut Vm, parent: Value, slot_count: u32, var_count: u32) -> Environment {
        let environment =
            vm.allocate(Header::new(CellKind::Environment), slot_count as usize * size_of::<Value>(), |header| {
                EnvironmentCell { header, parent, slot_count: slot_count.into() }
            });
        for slot in 0..slot_count {
            let initial = if slot < var_count { Value::UNDEFINED } else { Value::HOLE };
            // SAFETY: that many slots were allocated.
            unsafe { environment.tail::<Value>().add(slot as usize).write(initial) };
        }
        environment
    }

    pub(crate) fn copy(self, vm: &mut Vm) -> Environment {
        let copy = Environment::new(vm, self.parent, self.slot_count as u32, 0);
        // SAFETY: both have that many slots. The copy is young, so it needs no barrier.
        unsafe { copy.tail::<Value>().copy_from_nonoverlapping(self.tail(), self.slot_count as usize) };
        copy
    }

    /// Records in the `memo` of its scope that this environment was made. Gives what the memo is to hold now.
    pub(crate) fn note_creation(self, vm: &mut Vm, memo: Value) -> Value {
        if memo.is_hole() {
            self.header.set_flag(HOLDS);
            return self.value();
        }
        if let Some(first) = memo.as_environment() {
            first.header.clear_flag(HOLDS);
            end_assumptions(vm, first);
        }
        Value::TRUE
    }

    pub fn slots(&self) -> &[Cell<Value>] {
        // SAFETY: the slots follow the cell, and were all written when it was made.
        unsafe { std::slice::from_raw_parts(self.tail(), self.slot_count as usize) }
    }

    pub fn get(self, slot: u32) -> Value {
        self.slots()[slot as usize].get()
    }

    pub fn set(self, vm: &mut Vm, slot: u32, value: Value) {
        self.slots()[slot as usize].set(value);
        vm.barrier(self, value);
    }

    #[inline(always)]
    pub(crate) fn trace_environment(self, tracer: &mut Tracer) {
        tracer.visit(self.parent);
        self.slots().iter().for_each(|slot| tracer.visit(slot.get()));
    }
}

impl Value {
    pub(crate) fn as_environment(self) -> Option<Environment> {
        // SAFETY: the kind says so.
        unsafe { self.as_kind(CellKind::Environment) }
    }
}

pub(crate) fn end_assumptions<T>(vm: &mut Vm, cell: Gc<T>) {
    if cell.header().has_flag(WATCHED) {
        cell.header().clear_flag(WATCHED);
        tiers::invalidate(vm, cell.value());
    }
}

#[repr(C)]
pub struct BindingCell {
    header: CellHeader,
    value: Field<Value>,
}
same_layout!(BindingCell, cells::Binding: value);
trace_fields!(BindingCell: value);

pub type Binding = Gc<BindingCell>;

/// Set once a binding has been assigned, after which the next assignment makes it mutated.
const ASSIGNED: u8 = 8;

impl Binding {
    pub fn new(vm: &mut Vm, value: Value, read_only: bool) -> Binding {
        let assigned = if value.is_hole() || value.is_undefined() { 0 } else { ASSIGNED };
        let header = Header::new(CellKind::Binding).with_flags(assigned | if read_only { READ_ONLY } else { 0 });
        vm.allocate(header, 0, |header| BindingCell { header, value: Field::new(value) })
    }

    /// A data property of the global object, as that stores it.
    pub(crate) fn wrap(vm: &mut Vm, property: Property) -> Property {
        let Some(value) = property.value() else { return property };
        Property::data(Binding::new(vm, value, !property.is_writable()).value(), property.flags.with(Flags::INDIRECT))
    }

    /// The value, or a hole.
    #[inline(always)]
    pub fn get(self) -> Value {
        self.value.get()
    }

    pub fn is_read_only(self) -> bool {
        self.header.has_flag(READ_ONLY)
    }

    /// Whether a store needs no check and tells nobody.
    #[inline(always)]
    pub(crate) fn is_mutated(self) -> bool {
        self.header.has_flag(MUTATED)
    }

    /// Initializes or assigns, whether or not the binding is read-only.
    #[inline]
    pub fn set(self, vm: &mut Vm, value: Value) {
        if !self.is_mutated() {
            let again = self.header.has_flag(ASSIGNED) && !self.is_read_only();
            self.header.set_flag(if again { MUTATED } else { ASSIGNED });
            end_assumptions(vm, self);
        }
        self.value.set(vm, self, value);
    }

    /// Sends the code that is linked to this binding down its slow path, to link again.
    pub(crate) fn retire(self, vm: &mut Vm) {
        self.header.clear_flag(MUTATED);
        self.value.set_unbarriered(Value::HOLE);
        end_assumptions(vm, self);
    }
}
