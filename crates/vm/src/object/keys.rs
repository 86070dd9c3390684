//! Listing an object's keys.

use super::{Array, Flags, Object, Shape, ShapeFlags};
use crate::{Completion, Gc, PropertyKey, Value, Vm, names};
use tierce_layout::CellKind;

/// A list of property keys in the heap.
#[derive(Clone, Copy)]
pub struct KeyList(Array);

impl KeyList {
    pub fn new(vm: &mut Vm) -> KeyList {
        KeyList(Array::list(vm))
    }

    pub fn push(self, vm: &mut Vm, key: PropertyKey) -> Completion<()> {
        self.0.push(vm, key.to_raw_value()).and_then(|()| vm.poll())
    }

    pub fn len(self) -> usize {
        self.0.len()
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = PropertyKey> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |index| {
            let raw = self.0.at(index);
            // SAFETY: what is no index on this list was a key, and so is an atom or a symbol.
            raw.as_number().map_or_else(
                || PropertyKey::from_cell::<()>(unsafe { raw.assume() }),
                |index| PropertyKey::index(index as u32),
            )
        })
    }

    /// A new array of the keys, as strings and symbols.
    pub fn to_array(self, vm: &mut Vm) -> Completion<Array> {
        if self.len() <= 64 && self.iter().all(|key| key.as_index().is_none()) {
            return self.0.copy(vm, 0..self.len());
        }
        let array = Array::new(vm);
        array.reserve(vm, self.len())?;
        for key in self.iter() {
            let value = key.to_value(vm);
            array.push_unchecked(vm, value);
            vm.poll()?;
        }
        Ok(array)
    }
}

impl Shape {
    /// The keys, in the order of their slots.
    pub fn keys(&self) -> impl Iterator<Item = PropertyKey> {
        self.properties().map(|(_, key, _)| key)
    }

    /// The enumerable string keys other than indices. The list is shared, and must not be changed.
    #[inline]
    fn enumerable_names(self, vm: &mut Vm) -> KeyList {
        KeyList(self.enumerable_keys.get().unwrap_or_else(|| {
            let list = Array::list(vm);
            for (_, key, _) in
                self.properties().filter(|(_, key, flags)| flags.has(Flags::ENUMERABLE) && key.as_name().is_some())
            {
                list.push_unchecked(vm, key.to_raw_value());
            }
            self.enumerable_keys.set(vm, self, Some(list));
            // A `for…in` loop holds the list and the shape's id, which must not go to another shape meanwhile.
            list.object().put(vm, names::source, self.value(), Flags::NONE);
            list
        }))
    }
}

impl Object {
    /// <https://tc39.es/ecma262/#sec-ordinaryownpropertykeys>, after the indices below `implied_indices`, which an
    /// exotic object has without storing them.
    pub fn ordinary_own_keys(self, vm: &mut Vm, implied_indices: usize) -> Completion<KeyList> {
        self.complete(vm);
        let (keys, shape) = (KeyList::new(vm), self.shape(vm));
        let dense = self.dense_elements(vm);
        keys.0.reserve(vm, implied_indices + dense.map_or(0, Array::len) + shape.count() as usize + 1)?;
        let present =
            dense.into_iter().flat_map(|dense| (0..dense.len()).filter(move |&index| dense.get(index).is_some()));
        (0..implied_indices).chain(present).try_for_each(|index| keys.push(vm, PropertyKey::index(index as u32)))?;
        // Nothing below collects, since it reads the shape's table.
        let mut push = |key: PropertyKey| keys.0.push_unchecked(vm, key.to_raw_value());
        let stored = || shape.properties().map(|(_, key, _)| key);
        if shape.has(ShapeFlags::SPARSE) {
            let mut indices: Vec<u32> = stored().filter_map(PropertyKey::as_index).collect();
            indices.sort_unstable();
            indices.into_iter().map(PropertyKey::index).for_each(&mut push);
        }
        if self.as_array().is_some() {
            push(names::length);
        }
        stored().filter(|key| key.as_name().is_some()).for_each(&mut push);
        stored().filter(|key| key.as_symbol().is_some_and(|symbol| !symbol.is_private())).for_each(&mut push);
        Ok(keys)
    }

    /// The stored keys that are no indices, however many elements there are.
    pub fn named_keys(self, vm: &mut Vm) -> Completion<KeyList> {
        self.complete(vm);
        let (keys, shape) = (KeyList::new(vm), self.shape(vm));
        keys.0.reserve(vm, shape.count() as usize)?;
        let named =
            shape.properties().map(|(_, key, _)| key).filter(|key| key.as_index().is_none() && !key.is_private());
        named.for_each(|key| keys.0.push_unchecked(vm, key.to_raw_value()));
        Ok(keys)
    }

    /// The shape, if it alone says which keys the object has.
    #[inline]
    fn shape_with_all_keys(self, vm: &mut Vm) -> Option<Shape> {
        self.complete(vm);
        let shape = self.shape(vm);
        let indexed =
            shape.has(ShapeFlags::SPARSE.with(ShapeFlags::HIDDEN_ELEMENTS)) || self.as_array_layout().is_some();
        (!indexed && self.exotic().is_none()).then_some(shape)
    }

    /// The own enumerable string keys, as `Object.keys` lists them. The list may be shared, and must not be changed.
    pub fn enumerable_own_keys(self, vm: &mut Vm) -> Completion<KeyList> {
        if let Some(shape) = self.shape_with_all_keys(vm) {
            return Ok(shape.enumerable_names(vm));
        }
        let keys = KeyList::new(vm);
        for key in self.own_keys(vm)?.iter().filter(|key| key.as_symbol().is_none()) {
            if self.get_own_property(vm, key)?.is_some_and(|property| property.is_enumerable()) {
                keys.push(vm, key)?;
            }
        }
        Ok(keys)
    }

    /// Calls `visit` with each own enumerable key that `wanted` accepts and its value, observably as
    /// `Object.entries` and `Object.assign` do. `visit` may run scripts.
    pub fn for_each_enumerable(
        self,
        vm: &mut Vm,
        wanted: impl Fn(PropertyKey) -> bool,
        mut visit: impl FnMut(&mut Vm, PropertyKey, Value) -> Completion<()>,
    ) -> Completion<()> {
        let read_slowly = |vm: &mut Vm, key| match self.get_own_property(vm, key)? {
            Some(property) if property.is_enumerable() => self.get(vm, key).map(Some),
            _ => Ok(None),
        };
        let shape = self.shape_with_all_keys(vm).filter(|shape| shape.is_shared());
        let Some(shape) = shape.filter(|shape| shape.enumerable_names(vm).len() == shape.count() as usize) else {
            for key in self.own_keys(vm)?.iter().filter(|&key| wanted(key)) {
                read_slowly(vm, key)?.map_or(Ok(()), |value| visit(vm, key, value))?;
                vm.poll()?;
            }
            return Ok(());
        };
        for index in 0..shape.count() {
            let entry = shape.entries()[index as usize].get();
            let Some(key) = entry.key().filter(|&key| wanted(key)) else { continue };
            let known =
                self.value_in(shape, index).filter(|_| !entry.flags().has(Flags::ACCESSOR.with(Flags::INDIRECT)));
            if let Some(value) = if known.is_some() { known } else { read_slowly(vm, key)? } {
                visit(vm, key, value)?;
            }
        }
        vm.poll()
    }

    /// Whether nothing on the prototype chain is enumerable.
    fn inherits_nothing_enumerable(self, vm: &mut Vm) -> bool {
        let Some(first) = self.ordinary_prototype(vm) else { return true };
        let Some(validity) = first.shape(vm).validity(vm) else { return false };
        let mut next = Some(first).filter(|_| !validity.has_nothing_enumerable());
        while let Some(prototype) = next {
            // A builtin that nobody has touched has only the properties of its table, and those are not enumerable.
            let shape = prototype.shape(vm);
            let enumerable =
                shape.properties().any(|(_, key, flags)| flags.has(Flags::ENUMERABLE) && key.as_symbol().is_none());
            if enumerable || prototype.exotic().is_some() {
                return false;
            }
            next = shape.prototype();
        }
        validity.note_nothing_enumerable();
        true
    }

    /// The keys that `for…in` visits, with indices as numbers, and the shape under which the object has them all.
    #[inline]
    pub(crate) fn keys_to_enumerate(self, vm: &mut Vm) -> Completion<(Array, Option<Shape>)> {
        match self.known_keys_to_enumerate(vm) {
            Some(keys) => Ok((keys, Some(self.shape(vm)))),
            None => self.list_keys_to_enumerate(vm),
        }
    }

    #[inline]
    pub(crate) fn known_keys_to_enumerate(self, vm: &Vm) -> Option<Array> {
        let shape = self.shape(vm);
        let chain = shape.prototype().and_then(|prototype| prototype.shape(vm).validity.get())?;
        let is_plain =
            self.kind() == CellKind::Object && !shape.has(ShapeFlags::UNIQUE.with(ShapeFlags::HIDDEN_ELEMENTS));
        shape.enumerable_keys.get().filter(|_| is_plain && chain.holds() && chain.has_nothing_enumerable())
    }

    fn list_keys_to_enumerate(self, vm: &mut Vm) -> Completion<(Array, Option<Shape>)> {
        if self.exotic().is_none() && self.inherits_nothing_enumerable(vm) {
            let keys = self.enumerable_own_keys(vm)?;
            return Ok((keys.0, self.shape_with_all_keys(vm).filter(|shape| shape.is_shared())));
        }
        // The list of a shape's own names remembers the whole list, and the cell that holds while that is right.
        let shape = self.shape_with_all_keys(vm).filter(|shape| shape.is_shared());
        let memory = shape.map(|shape| shape.enumerable_names(vm).0.object());
        let validity = |vm: &mut Vm| shape?.validity(vm).map(Gc::value);
        if let Some(memory) = memory
            && let Some(keys) = memory.peek(vm, names::keys).and_then(Value::as_array)
            && memory.peek(vm, names::status) == validity(vm)
        {
            return Ok((keys, None));
        }
        let (keys, is_ordinary) = self.list_chain_keys(vm)?;
        if let Some(memory) = memory.filter(|_| is_ordinary)
            && let Some(validity) = validity(vm)
        {
            memory.put(vm, names::keys, keys.value(), Flags::NONE);
            memory.put(vm, names::status, validity, Flags::NONE);
        }
        Ok((keys, None))
    }

    /// The keys that `for…in` visits, and whether all objects on the chain are ordinary.
    fn list_chain_keys(self, vm: &mut Vm) -> Completion<(Array, bool)> {
        let (keys, visited, mut is_ordinary) = (KeyList::new(vm), Array::list(vm), true);
        // The lists in `visited` keep these keys alive.
        let mut seen = hashbrown::HashSet::new();
        self.search_chain(vm, |vm, holder| {
            let (own, is_proxy) = (holder.own_keys(vm)?, holder.is_proxy(vm)?);
            visited.push(vm, Gc::value(own.0))?;
            is_ordinary &= holder.exotic().is_none();
            for key in own.iter().filter(|key| key.as_symbol().is_none()) {
                let flags = match holder.exotic().is_none().then(|| holder.shape(vm).lookup(key)).flatten() {
                    Some((_, flags)) => Some(flags),
                    // A proxy is asked about each key once, when its turn comes.
                    None if is_proxy => Some(Flags::ENUMERABLE),
                    None => holder.get_own_property(vm, key)?.map(|property| property.flags),
                };
                if flags.is_some_and(|flags| seen.insert(key.bits()) && flags.has(Flags::ENUMERABLE)) {
                    keys.push(vm, key)?;
                }
            }
            Ok((holder.exotic().is_none() && holder.inherits_nothing_enumerable(vm)).then_some(()))
        })?;
        std::hint::black_box(visited);
        Ok((keys.0, is_ordinary))
    }

    /// Whether `for…in` visits a key that it listed, now that its turn has come.
    pub(crate) fn still_enumerates(self, vm: &mut Vm, key: PropertyKey) -> Completion<bool> {
        let mut is_unchecked = false;
        let found = self.search_chain(vm, |vm, holder| {
            is_unchecked |= holder.is_proxy(vm)?;
            holder.get_own_property(vm, key)
        })?;
        Ok(found.is_some_and(|property| !is_unchecked || property.is_enumerable()))
    }

    #[inline]
    fn is_proxy(self, vm: &mut Vm) -> Completion<bool> {
        self.exotic().map_or(Ok(false), |exotic| Ok(exotic.proxy_target(vm, self)?.is_some()))
    }
}
