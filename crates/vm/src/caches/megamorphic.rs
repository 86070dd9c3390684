//! Loads and stores through tables that are shared by all sites that meet too many shapes or keys, and by builtins.

use tierce_feedback::{Action, MegamorphicEntry, ReceiverGuard};
use tierce_layout::CellKind;
use tierce_layout::cells::Slot;
use tierce_layout::{Elements, ShapeId};

use super::{Key, Plan, Store, load, store};
use crate::memory::same_layout;
use crate::number::exact_int32;
use crate::object::ShapeFlags;
use crate::{
    Array, Completion, Flags, IntoKey, JsString, Object, PropertyKey, Shape, Tracer, Validity, Value, Vm, names,
};

/// In the table of stores, `value` is the shape after adding the property, `undefined` if it is there already, or a setter.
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

/// In the table of stores, `value` is a setter.
const SETTER: Slot = MegamorphicEntry::GETTER;

const EMPTY: Entry =
    Entry { key: Value::HOLE, shape: ShapeId::UNUSED, slot: Slot(0), value: Value::HOLE, validity: None };

/// A runtime whose builtins look up fewer properties than this is better off without the tables' memory.
const MISSES_BEFORE_TABLES: u32 = 2000;

/// Both tables are weak, and empty until a site needs them.
#[derive(Default)]
pub(crate) struct Megamorphic {
    loads: Vec<Entry>,
    stores: Vec<Entry>,
    /// Whether an entry was written since the last collection, and so may refer to a young cell.
    changed: bool,
    /// How often builtins have done without the tables.
    misses: u32,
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

fn uncached(object: Object) -> Plan {
    Plan { shape: object.shape_id(), ..Plan::new(ReceiverGuard::Shape, Action::Uncached) }
}

/// The key, if it is a string that is no index or a symbol.
#[inline(always)]
fn name_of(vm: &mut Vm, key: Value) -> Option<PropertyKey> {
    match key.as_string() {
        Some(string) => Some(string.into_key(vm)).filter(|key| key.as_index().is_none()),
        None if key.is_undefined() => Some(names::undefined),
        None => key.as_symbol().map(|symbol| symbol.key()),
    }
}

/// The keys of a larger hash table would only push other entries out.
const MAX_CACHED_TABLE_COUNT: u32 = 512;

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
        let Some(name) = name_of(self, key) else { return self.get_by_other_key(object, key, this) };
        if name.is_private() && object.find(self, name).is_none() {
            return self.get_generally(receiver, key, this);
        }
        self.get_named(object, name, this)
    }

    #[inline(never)]
    fn get_by_other_key(&mut self, object: Object, key: Value, this: Value) -> Completion<Value> {
        let key = key.to_key(self)?;
        let (Some(index), CellKind::Object) = (key.as_index(), object.kind()) else {
            return object.get_with_receiver(self, key, this);
        };
        if let Some(element) = object.dense_elements(self).and_then(|dense| dense.get(index as usize)) {
            return Ok(element);
        }
        let is_absent = !object.shape(self).has(ShapeFlags::SPARSE) && object.inherits_no_elements(self);
        if is_absent { Ok(Value::UNDEFINED) } else { object.look_up(self, key, this) }
    }

    /// `[[Get]]` of a key that is no index.
    #[inline]
    pub(crate) fn get_named(&mut self, object: Object, name: PropertyKey, this: Value) -> Completion<Value> {
        match probe(&self.megamorphic.loads, object, name) {
            Some(Entry { slot: MegamorphicEntry::CONSTANT, value, .. }) => Ok(value),
            Some(Entry { slot: MegamorphicEntry::GETTER, value, .. }) => self.call(value, this, &[]),
            Some(Entry { slot: MegamorphicEntry::UNCACHED, .. }) => object.look_up(self, name, this),
            // SAFETY: the entry was made for this shape, which has that slot.
            Some(entry) => Ok(unsafe { object.slot_address(entry.slot).read() }),
            None => {
                self.fill_load(object, name);
                object.look_up(self, name, this)
            }
        }
    }

    /// The value of a property that all objects like this one inherit or lack, if the table knows it.
    #[inline]
    pub(crate) fn constant_property(&mut self, object: Object, name: PropertyKey) -> Option<Value> {
        let entry = probe(&self.megamorphic.loads, object, name);
        if entry.is_none() {
            self.fill_load(object, name);
        }
        entry.filter(|entry| entry.slot == MegamorphicEntry::CONSTANT).map(|entry| entry.value)
    }

    /// Whether an entry for this object is worth planning.
    #[inline(always)]
    fn wants_entry(&mut self, object: Object) -> bool {
        if self.megamorphic.loads.is_empty() {
            self.megamorphic.misses += 1;
            if self.megamorphic.misses < MISSES_BEFORE_TABLES && !self.options.tiers.stress_jit {
                return false;
            }
            self.prepare_megamorphic_tables();
        }
        let shape = object.shape(self);
        !is_hash_table(shape) || shape.count() <= MAX_CACHED_TABLE_COUNT && shape.is_settled()
    }

    #[inline(never)]
    fn fill_load(&mut self, object: Object, name: PropertyKey) {
        // An entry for a key that a hash table lacks needs a validity cell of its own, which pays only if the table lasts.
        let shape = object.shape(self);
        let is_fleeting = || is_hash_table(shape) && object.header().is_young() && shape.lookup(name).is_none();
        if !self.wants_entry(object) || is_fleeting() {
            return;
        }
        let plan =
            load::plan_named(self, object.value(), name).filter(|plan| plan.program.receiver == ReceiverGuard::Shape);
        let plan = plan.unwrap_or_else(|| uncached(object));
        let slot = match plan.program.action {
            Action::LoadSlot(_) => plan.slot,
            Action::Constant => MegamorphicEntry::CONSTANT,
            Action::CallGetter => MegamorphicEntry::GETTER,
            _ => MegamorphicEntry::UNCACHED,
        };
        fill(&mut self.megamorphic.loads, name, plan, slot);
        self.megamorphic.changed = true;
    }

    #[inline]
    pub(crate) fn set_any(&mut self, receiver: Value, key: Key, value: Value, store: Store) -> Completion<()> {
        let (Some(object), Store::Assign { .. }) = (receiver.as_object(), store) else {
            return self.set_generally(receiver, key, value, store);
        };
        if let Some(index) = key.value().as_int32().or_else(|| exact_int32(key.value().as_number()?))
            && let Some(array) = object.dense_elements(self).filter(|_| object.exotic().is_none())
            && array.get(index as usize).is_some()
            && !array.elements_kind().intersects(Elements::LOCKED)
        {
            array.put(self, index as usize, value);
            return Ok(());
        }
        let Some(name) = name_of(self, key.value()) else { return self.set_generally(receiver, key, value, store) };
        if name == names::length
            && let (Some(array), Some(length @ 0..)) = (object.as_array(), value.as_int32())
            && array.is_dense()
            && !array.elements_kind().intersects(Elements::LOCKED)
        {
            return array.preallocate(self, length as u32);
        }
        // The entries for a function are under the shape that it has once it has its properties.
        object.complete(self);
        match probe(&self.megamorphic.stores, object, name) {
            Some(Entry { slot: SETTER, value: setter, .. }) => self.call(setter, receiver, &[value]).map(drop),
            Some(Entry { slot: MegamorphicEntry::UNCACHED, .. }) => self.set_generally(receiver, key, value, store),
            Some(entry) => {
                self.store_by(entry, object, value);
                Ok(())
            }
            None => self.set_and_fill(object, key, name, value, store),
        }
    }

    /// Assigns to a key that is no index, if the table knows how. With `only_adds`, that is also defining it.
    #[inline(always)]
    pub(crate) fn try_set_named(&mut self, object: Object, name: PropertyKey, value: Value, only_adds: bool) -> bool {
        match probe(&self.megamorphic.stores, object, name) {
            Some(Entry { slot: SETTER | MegamorphicEntry::UNCACHED, .. }) => {}
            Some(entry) if !only_adds || !entry.value.is_undefined() => {
                self.store_by(entry, object, value);
                return true;
            }
            None if object.shape(self).is_shared() && self.wants_entry(object) => self.fill_store(object, name, false),
            _ => {}
        }
        false
    }

    #[inline(never)]
    fn fill_store(&mut self, object: Object, name: PropertyKey, computed: bool) {
        let (plan, slot) = match store::plan_named(self, object, name, computed, Store::Assign { strict: false }) {
            Some(plan) => (plan, if plan.program.action == Action::CallSetter { SETTER } else { plan.slot }),
            None if object.exotic().is_some() || object.find(self, name).is_some() => {
                (uncached(object), MegamorphicEntry::UNCACHED)
            }
            // An addition may have a plan next time.
            None => return,
        };
        fill(&mut self.megamorphic.stores, name, plan, slot);
        self.megamorphic.changed = true;
    }

    /// `entry` must be what the table of stores has for the object, and name a slot.
    #[inline(always)]
    fn store_by(&mut self, entry: Entry, object: Object, value: Value) {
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
            match object.find(self, name) {
                Some(found) if found.flags == Flags::DEFAULT => {
                    object.write(self, name, found, value);
                    return Ok(());
                }
                None if object.try_add_uninherited(self, name, value)? => return Ok(()),
                _ => {}
            }
        } else if self.wants_entry(object) {
            self.fill_store(object, name, computed);
        }
        self.set_generally(
            object.value(),
            if computed { Key::Computed(name.to_raw_value()) } else { key },
            value,
            store,
        )
    }
}
