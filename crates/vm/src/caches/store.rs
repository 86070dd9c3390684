//! Operations that write.

use tierce_feedback::{Action, Place, ReceiverGuard, StoreAs};
use tierce_layout::Elements;

use super::load::{dense_at, plan_dense, resolve, simple_typed_kind};
use super::run::Outcome;
use super::{Key, Plan, Site};
use crate::object::ShapeFlags;
use crate::{Completion, Flags, Object, Property, PropertyKey, Value, Vm, names};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Store {
    /// An assignment. A private key must be there.
    Assign { strict: bool },
    /// A literal's or a class's own property. A private key must not be there yet.
    Define,
}

pub(crate) fn set(vm: &mut Vm, site: Site, receiver: Value, key: Key, value: Value, store: Store) -> Completion<()> {
    match site.run(vm, receiver, key.value(), value) {
        Outcome::Megamorphic => return vm.set_any(receiver, key, value, store),
        outcome => {
            if let Some(result) = outcome.complete(vm, receiver, value) {
                return result.map(drop);
            }
        }
    }
    let for_name =
        |vm: &mut Vm, name| plan_named(vm, receiver.as_object()?, name, matches!(key, Key::Computed(_)), store);
    let plan = key.plan(vm, for_name, |vm, index| plan_indexed(vm, receiver, index, value, store));
    site.attach(vm, plan);
    vm.set_generally(receiver, key, value, store)
}

impl Vm {
    pub(super) fn set_generally(&mut self, receiver: Value, key: Key, value: Value, store: Store) -> Completion<()> {
        if receiver.is_nullish() && key.value().is_object() {
            return Err(receiver.nullish_access(self, key.value().describe(), true));
        }
        let (name, object) = (key.value().to_key(self)?, receiver.as_object());
        if name.is_private() {
            return self.set_private(object, name, value, store);
        }
        if let (Key::Computed(_), Some(object)) = (key, object) {
            object.expect_computed_key(self, name);
        }
        match store {
            Store::Assign { strict } => receiver.set(self, name, value, strict),
            Store::Define => receiver.to_object(self)?.create_data_property(self, name, value),
        }
    }

    fn set_private(&mut self, object: Option<Object>, name: PropertyKey, value: Value, store: Store) -> Completion<()> {
        let problem = match (object, object.and_then(|object| object.find(self, name)), store) {
            (Some(object), None, Store::Define) => {
                object.add(self, name, Property::data(value, Flags::WRITABLE));
                return Ok(());
            }
            (Some(object), Some(found), Store::Assign { .. }) => {
                object.write(self, name, found, value);
                return Ok(());
            }
            (_, Some(_), _) => format!("Cannot initialize {name} twice on the same object"),
            (_, None, _) => format!("Cannot write private member {name} to an object whose class did not declare it"),
        };
        Err(self.type_error(problem))
    }
}

pub(super) fn plan_named(vm: &mut Vm, object: Object, key: PropertyKey, computed: bool, store: Store) -> Option<Plan> {
    if object.exotic().is_some_and(|exotic| !key.is_private() && exotic.intercepts(object, key))
        || key == names::length && object.as_array().is_some()
    {
        return None;
    }
    object.complete(vm);
    if computed {
        object.expect_computed_key(vm, key);
    }
    let resolved = if store == Store::Define {
        object.find(vm, key).map(|found| (object, found))
    } else {
        resolve(vm, object, key)?
    };
    let Some((holder, found)) = resolved else { return plan_addition(vm, object, key, store) };
    let watched = holder.shape(vm).has(ShapeFlags::WATCHED);
    if found.flags.has(Flags::ACCESSOR) {
        let setter =
            holder.read(vm, found).as_accessor()?.setter.defined().filter(|_| watched && store != Store::Define)?;
        return Some(
            Plan::for_shape_of(vm, object, Action::CallSetter)?.with_constant(setter).while_unchanged(vm, object),
        );
    }
    if !found.flags.has(Flags::WRITABLE)
        || store == Store::Define && found.flags.without(Flags::VOLATILE) != Flags::DEFAULT
    {
        return None;
    }
    if holder != object {
        return plan_addition(vm, object, key, store);
    }
    if found.flags.has(Flags::INDIRECT) || key == names::prototype && object.as_closure().is_some() {
        return None;
    }
    if watched {
        // The store is about to end the property's time as a constant, and later ones need not say so again.
        object.write(vm, key, found, object.stored(found));
    }
    Some(Plan::for_shape_of(vm, object, Action::StoreSlot(Place::of(found.slot)))?.at(found.slot))
}

fn plan_addition(vm: &mut Vm, object: Object, key: PropertyKey, store: Store) -> Option<Plan> {
    let shape = object.shape(vm);
    let allowed = if key.is_private() { store == Store::Define } else { !shape.has(ShapeFlags::NOT_EXTENSIBLE) };
    let flags = if key.is_private() { Flags::WRITABLE } else { Flags::DEFAULT };
    let next = allowed.then(|| shape.after_adding(vm, key, flags))??;
    let slot = shape.slot(shape.count());
    let action = if shape.needs_more_overflow() { Action::GrowAndAddSlot } else { Action::AddSlot(Place::of(slot)) };
    let plan = Plan::for_shape_of(vm, object, action)?.at(slot).with_constant(next.value());
    Some(if store == Store::Define { plan } else { plan.while_unchanged(vm, object) })
}

fn plan_indexed(vm: &mut Vm, receiver: Value, index: i32, value: Value, store: Store) -> Option<Plan> {
    if let Some(view) = receiver.as_typed_array() {
        let kind = simple_typed_kind(receiver).filter(|_| value.is_number() && store != Store::Define)?;
        let action =
            Action::StoreTyped { kind, doubles: value.as_int32().is_none(), missing: index as usize >= view.len() };
        return Some(Plan::new(ReceiverGuard::Kind(view.kind()), action));
    }
    let (object, dense) = dense_at(vm, receiver, index)?;
    let kind = dense.elements_kind();
    if kind.intersects(Elements::LOCKED) || index as usize > dense.len() {
        return None;
    }
    let store = match (kind.intersects(Elements::INT32), kind.intersects(Elements::DOUBLE)) {
        _ if !value.is_number() => StoreAs::Any,
        (true, true) => StoreAs::Any,
        (_, false) if value.as_int32().is_some() => StoreAs::Int32,
        _ => StoreAs::Double,
    };
    let adds = dense.get(index as usize).is_none();
    plan_dense(vm, object, adds, |of| Action::StoreElement { of, store, adds })
}
