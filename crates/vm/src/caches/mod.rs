//! Inline caches: making cases when an operation misses, and running them.
//!
//! A case is planned from the state *before* the operation, which the general path then performs. So a fast path can
//! only be wrong about what it guards, never about what the operation means.

mod load;
mod megamorphic;
mod run;
mod site;
mod store;

use std::cell::Cell;

pub(crate) use load::{create_this, get, has, instance_of};
pub(crate) use megamorphic::Megamorphic;
pub(crate) use site::Site;
pub(crate) use store::{Store, set};
use tierce_feedback::{Action, CaseSnapshot, KeyGuard, Program, ReceiverGuard};
use tierce_heap::CellHeader;
use tierce_layout::ShapeId;
use tierce_layout::cells::Slot;

use crate::memory::same_layout;
use crate::{Field, Gc, Object, PropertyKey, Trace, Tracer, Validity, Value, Vm};

#[repr(C)]
pub(crate) struct CaseCell {
    header: CellHeader,
    pub stub: Cell<usize>,
    pub next: Field<Option<Case>>,
    pub program: Program,
    pub shape: ShapeId,
    pub slot: Slot,
    pub validity: Option<Validity>,
    pub constant: Value,
    pub key: Value,
}
same_layout!(CaseCell, tierce_feedback::Case: stub, next, program, shape, slot, validity, constant, key);

pub(crate) type Case = Gc<CaseCell>;

impl Trace for CaseCell {
    fn trace(&self, tracer: &mut Tracer) {
        self.next.trace(tracer);
        tracer.visit(tracer.shape(self.shape));
        tracer.visit(self.validity);
        tracer.visit(self.constant);
        tracer.visit(self.key);
    }
}

impl Case {
    pub fn snapshot(self) -> CaseSnapshot {
        self.plan().snapshot()
    }
}

/// The case that a site would get for loading `name` from `object`.
pub(crate) fn snapshot_of_load(vm: &mut Vm, object: Object, name: PropertyKey) -> Option<CaseSnapshot> {
    load::plan_named(vm, object.value(), name).map(Plan::snapshot)
}

/// A case before it is a cell.
#[derive(Clone, Copy, PartialEq)]
struct Plan {
    program: Program,
    shape: ShapeId,
    slot: Slot,
    validity: Option<Validity>,
    constant: Value,
    key: Value,
}

impl Plan {
    fn new(receiver: ReceiverGuard, action: Action) -> Plan {
        Plan {
            program: Program { receiver, key: KeyGuard::None, checks_validity: false, action },
            shape: ShapeId::NONE,
            slot: Slot(0),
            validity: None,
            constant: Value::UNDEFINED,
            key: Value::UNDEFINED,
        }
    }

    /// One that guards the object's shape. `None` if that shape is not worth caching.
    fn for_shape_of(vm: &Vm, object: Object, action: Action) -> Option<Plan> {
        let shape = object.shape(vm);
        shape.observe().then(|| Plan { shape: shape.id(), ..Plan::new(ReceiverGuard::Shape, action) })
    }

    fn snapshot(self) -> CaseSnapshot {
        let Plan { program, shape, slot, validity, constant, key } = self;
        let validity = validity.map_or(0, |validity| validity.value().bits());
        CaseSnapshot { program, shape, slot, validity, constant: constant.bits(), key: key.bits() }
    }

    fn at(self, slot: Slot) -> Plan {
        Plan { slot, ..self }
    }

    fn with_constant(self, constant: Value) -> Plan {
        Plan { constant, ..self }
    }

    /// Makes the plan depend on the prototype chain of `object`, and on its own properties if its shape is unique.
    fn while_unchanged(self, vm: &mut Vm, object: Object) -> Plan {
        let validity = object.shape(vm).validity(vm);
        Plan { validity, program: Program { checks_validity: validity.is_some(), ..self.program }, ..self }
    }

    fn guarding_key(self, guard: KeyGuard, key: Value) -> Plan {
        Plan { key, program: Program { key: guard, ..self.program }, ..self }
    }
}

/// The key of an operation, as its instruction has it.
#[derive(Clone, Copy)]
pub(crate) enum Key {
    Name(PropertyKey),
    Computed(Value),
}

impl Key {
    #[inline(always)]
    fn value(self) -> Value {
        match self {
            Key::Name(name) => name.to_raw_value(),
            Key::Computed(value) => value,
        }
    }

    /// Plans a case through whichever of the two functions suits this key, and guards the key.
    fn plan(
        self,
        vm: &mut Vm,
        for_name: impl FnOnce(&mut Vm, PropertyKey) -> Option<Plan>,
        for_index: impl FnOnce(&mut Vm, i32) -> Option<Plan>,
    ) -> Option<Plan> {
        let value = match self {
            Key::Name(name) => return for_name(vm, name),
            Key::Computed(value) => value,
        };
        if let Some(index) = value.as_number().and_then(crate::number::exact_int32) {
            let guard = if value.as_int32().is_some() { KeyGuard::Index } else { KeyGuard::NumberIndex };
            return Some(for_index(vm, index)?.guarding_key(guard, Value::UNDEFINED));
        }
        let key = value
            .as_symbol()
            .map(|symbol| symbol.key())
            .or_else(|| Some(crate::IntoKey::into_key(value.as_string()?, vm)))?;
        if key.to_raw_value() != value {
            // A string that is not its own atom will not come again as the same cell.
            return Some(Plan::new(ReceiverGuard::None, Action::Megamorphic));
        }
        Some(for_name(vm, key)?.guarding_key(KeyGuard::Same, value))
    }
}
