//! Loads and stores at sites that meet too many shapes or keys, through tables that all such sites share.

use tierce_feedback::{Action, MegamorphicEntry, ReceiverGuard};
use tierce_layout::cells::Slot;
use tierce_layout::{Elements, ShapeId};

use super::{Key, Plan, Store, load, store};
use crate::memory::same_layout;
use crate::object::ShapeFlags;
use crate::{
    Array, Completion, Flags, IntoKey, JsString, Object, PropertyKey, Shape, Tracer, Validity, Value, Vm, names,
};

/// In the table of stores, `value` is the shape after adding the property, or `undefined` if it is there already.
#[derive(Clone, Copy)]
#[repr(C)]
struct Entry {
    key: Value,
    shape: ShapeId,
    slot: Slot,
    value: Value,
    validity: Option<Validity>,
}
same_layout!(Entry, MegamorphicEntry: key, shape, slot, value, validity);

const EMPTY: Entry =
    Entry { key: Value::HOLE, shape: ShapeId::UNUSED, slot: Slot(0), value: Value::HOLE, validity: None };

/// Both tables are weak, and empty until a site needs them.
#[derive(Default)]
pub(crate) struct Megamorphic {
    loads: Vec<Entry>,
    stores: Vec<Entry>,
    /// Whether an entry was written since the last collection, and so may refer to a young cell.
    changed: bool,
}

impl Megamorphic {
    pub fn sweep(&mut self, tracer: &Tracer) {
        if std::mem::take(&mut self.changed) || tracer.is_full() {
            let is_alive = |entry: &Entry| {
                tracer.is_alive(entry.key)
                    && tracer.is_alive(tracer.shape(entry.shape))
                    && tracer.is_alive(entry.value)
                    && tracer.is_alive(entry.validity)
            };
            self.loads
                .iter_mut()
                .chain(&mut self.stores)
                .filter(|entry| !is_alive(entry))
                .for_each(|entry| *entry = EMPTY);
        }
    }
}

#[inline(always)]
fn probe(table: &[Entry], object: Object, key: PropertyKey) -> Option<Entry> {
    let entry = *table.get(MegamorphicEntry::index(object.shape_id(), key.bits()))?;
    let matches = entry.key.bits() == key.bits() && entry.shape == object.shape_id();
    (matches && entry.validity.is_none_or(Validity::holds)).then_some(entry)
}

fn fill(table: &mut [Entry], key: PropertyKey, plan: Plan, slot: Slot) {
    if let Some(entry) = table.get_mut(MegamorphicEntry::index(plan.shape, key.bits())) {
        *entry =
            Entry { key: key.to_raw_value(), shape: plan.shape, slot, value: plan.constant, validity: plan.validity };
    }
}

/// The key, if it is a string that is no index or a symbol.
#[inline(always)]
fn name_of(vm: &mut Vm, key: Value) -> Option<PropertyKey> {
    match key.as_string() {
        Some(string) => Some(string.into_key(vm)).filter(|key| key.as_index().is_none()),
        None => key.as_symbol().map(|symbol| symbol.key()),
    }
}

/// A hash table has a shape of its own and many keys, which would only push other entries out.
#[inline(always)]
fn is_hash_table(shape: Shape) -> bool {
    !shape.is_shared() && !shape.has(ShapeFlags::WATCHED)
}

impl Vm {
    pub(crate) fn prepare_megamorphic_tables(&mut self) {
        self.megamorphic.loads.resize(MegamorphicEntry::COUNT, EMPTY);
        self.megamorphic.stores.resize(MegamorphicEntry::COUNT, EMPTY);
        self.megamorphic_loads = self.megamorphic.loads.as_ptr() as usize;
    }

    /// `receiver[key]`, with `this` for a getter.
    #[inline]
    pub(crate) fn get_any(&mut self, receiver: Value, key: Value, this: Value) -> Completion<Value> {
        if key == names::length.to_raw_value()
            && let Some(length) = receiver.as_array().map(Array::len).or(receiver.as_string().map(JsString::len))
        {
            return Ok(length.into());
        }
        let Some(object) = receiver.as_object() else { return self.get_generally(receiver, key, this) };
        if let (Some(index), Some(array)) = (key.as_int32(), object.as_array_layout())
            && let Some(value) = array.get(index as usize)
        {
            return Ok(value);
        }
        let Some(name) = name_of(self, key) else { return self.get_generally(receiver, key, this) };
        match probe(&self.megamorphic.loads, object, name) {
            Some(Entry { slot: Slot(0), value, .. }) => Ok(value),
            // SAFETY: the entry was made for this shape, which has that slot.
            Some(entry) => Ok(unsafe { object.slot_address(entry.slot).read() }),
            None => self.get_and_fill(object, name, this),
        }
    }

    #[inline(never)]
    fn get_and_fill(&mut self, object: Object, name: PropertyKey, this: Value) -> Completion<Value> {
        if name.is_private() && object.find(self, name).is_none() {
            return self.get_generally(object.value(), name.to_raw_value(), this);
        }
        let plan = (!is_hash_table(object.shape(self))).then(|| load::plan_named(self, object.value(), name));
        let Some(plan) = plan.flatten().filter(|plan| plan.program.receiver == ReceiverGuard::Shape) else {
            return object.get_with_receiver(self, name, this);
        };
        match plan.program.action {
            Action::LoadSlot(_) => fill(&mut self.megamorphic.loads, name, plan, plan.slot),
            Action::Constant => fill(&mut self.megamorphic.loads, name, plan, Slot(0)),
            Action::CallGetter => return self.call(plan.constant, this, &[]),
            _ => {}
        }
        self.megamorphic.changed = true;
        object.get_with_receiver(self, name, this)
    }

    #[inline]
    pub(crate) fn set_any(&mut self, receiver: Value, key: Key, value: Value, store: Store) -> Completion<()> {
        let (Some(object), Store::Assign { .. }) = (receiver.as_object(), store) else {
            return self.set_generally(receiver, key, value, store);
        };
        if let (Some(index), Some(array)) = (key.value().as_int32(), object.as_array_layout())
            && array.get(index as usize).is_some()
            && !array.elements_kind().intersects(Elements::LOCKED)
        {
            array.put(self, index as usize, value);
            return Ok(());
        }
        let Some(name) = name_of(self, key.value()) else { return self.set_generally(receiver, key, value, store) };
        let Some(entry) = probe(&self.megamorphic.stores, object, name) else {
            return self.set_and_fill(object, key, name, value, store);
        };
        let shape = object.shape(self);
        if entry.value.defined().is_some() && shape.needs_more_overflow() {
            object.grow_overflow(self, shape.count() - shape.inline_capacity());
        }
        // SAFETY: the entry was made for this shape, and the object has room for that slot.
        unsafe {
            self.store(object, object.slot_address(entry.slot), value);
            if let Some(next) = entry.value.defined() {
                object.header().shape.set(Shape::id(next.assume()));
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn set_and_fill(
        &mut self,
        object: Object,
        key: Key,
        name: PropertyKey,
        value: Value,
        store: Store,
    ) -> Completion<()> {
        let computed = matches!(key, Key::Computed(_));
        if is_hash_table(object.shape(self)) {
            if let Some(found) = object.find(self, name).filter(|found| found.flags == Flags::DEFAULT) {
                object.write(self, name, found, value);
                return Ok(());
            }
        } else if let Some(plan) = store::plan_named(self, object, name, computed, store)
            && plan.program.action != Action::CallSetter
        {
            fill(&mut self.megamorphic.stores, name, plan, plan.slot);
            self.megamorphic.changed = true;
        }
        self.set_generally(
            object.value(),
            if computed { Key::Computed(name.to_raw_value()) } else { key },
            value,
            store,
        )
    }
}
