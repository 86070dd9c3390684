//! Where an object keeps its integer keys.
//!
//! They are either all dense or all sparse. Dense ones are the elements of the array itself or, in any other object,
//! of a hidden array under a private key. Sparse ones are ordinary properties of a unique shape.

use tierce_layout::cells::MAX_DENSE_LENGTH;
use tierce_layout::{CellKind, Elements};

use super::{Array, Descriptor, Flags, Object, Property, ShapeFlags};
use crate::{Completion, PropertyKey, Value, Vm, symbols};

/// The most holes that one store past the end may leave, beyond doubling the length.
const MAX_ARRAY_GAP: usize = 1024;
const MAX_OBJECT_GAP: usize = 64;
/// Sparse indices become dense again once this share of them is there.
const DENSE_SHARE: usize = 8;
/// An object's dense indices become sparse once less than this share is left.
const SPARSE_SHARE: usize = 16;
/// A slot, an entry and its buckets, in a table that may be half empty.
pub(super) const SPARSE_ELEMENT_BYTES: usize = 48;

impl Object {
    /// The object itself, if it has the layout of an array.
    #[inline(always)]
    pub(crate) fn as_array_layout(self) -> Option<Array> {
        // SAFETY: the kind says what the cell is.
        matches!(self.kind(), CellKind::Array | CellKind::Arguments).then(|| unsafe { self.cast() })
    }

    /// The storage of the object's indices, unless they are sparse or it never had any.
    #[inline]
    pub fn dense_elements(self, vm: &mut Vm) -> Option<Array> {
        if let Some(array) = self.as_array_layout() {
            return array.is_dense().then_some(array);
        }
        let hidden = self.shape(vm).has(ShapeFlags::HIDDEN_ELEMENTS).then(|| self.find(vm, symbols::HIDDEN_ELEMENTS));
        self.stored(hidden??).as_array()
    }

    /// Whether no object on the prototype chain has or makes up an index.
    #[inline]
    pub fn inherits_no_elements(self, vm: &Vm) -> bool {
        let mut next = self.ordinary_prototype(vm);
        while let Some(prototype) = next {
            let shape = prototype.shape(vm);
            let has_indices =
                shape.has(ShapeFlags::SPARSE) && shape.properties().any(|(_, key, _)| key.as_index().is_some());
            if has_indices || prototype.exotic().is_some() {
                return false;
            }
            next = shape.prototype();
        }
        true
    }

    pub(crate) fn make_sparse(self, vm: &mut Vm) {
        self.complete(vm);
        let dense = self.dense_elements(vm);
        let flags = self.shape(vm).element_flags();
        if let Some(found) = self.find(vm, symbols::HIDDEN_ELEMENTS) {
            self.remove(vm, symbols::HIDDEN_ELEMENTS, found);
        }
        self.private_shape(vm).clear(ShapeFlags::HIDDEN_ELEMENTS);
        let Some(dense) = dense else { return };
        for index in 0..dense.len() {
            if let Some(value) = dense.get(index) {
                self.add_sparse(vm, index as u32, Property::data(value, flags));
            }
        }
        dense.become_sparse();
    }

    /// As [`Object::make_sparse`], where the script can be ended if the properties would not fit.
    pub(super) fn try_make_sparse(self, vm: &mut Vm) -> Completion<()> {
        let count = self.dense_elements(vm).map_or(0, Array::len);
        vm.reserve(count * SPARSE_ELEMENT_BYTES).map(|()| self.make_sparse(vm))
    }

    pub(super) fn delete_element(self, vm: &mut Vm, dense: Array, index: usize) {
        dense.put(vm, index, Value::HOLE);
        // A table of pending things, keyed by a counter, would otherwise grow for ever. Counting what is left takes
        // time, so that is done only after a number of deletions, in any object, that grows with the length.
        vm.element_deletions += 1;
        if self.as_array_layout().is_none()
            && dense.len() > MAX_OBJECT_GAP
            && vm.element_deletions > dense.len() / SPARSE_SHARE
        {
            vm.element_deletions = 0;
            if dense.values(vm).iter().filter(|value| !value.is_hole()).count() * SPARSE_SHARE < dense.len() {
                self.make_sparse(vm);
            }
        }
    }

    fn add_sparse(self, vm: &mut Vm, index: u32, property: Property) {
        self.shape(vm).set(ShapeFlags::SPARSE);
        self.add(vm, PropertyKey::index(index), property);
    }

    /// Adds an index that the object does not have.
    pub(super) fn add_element(self, vm: &mut Vm, index: u32, property: Property) -> Completion<()> {
        self.complete(vm);
        let dense = self.dense_elements(vm);
        let may_be_dense = match self.as_array_layout() {
            Some(array) => array.is_dense(),
            None => !self.shape(vm).has(ShapeFlags::SPARSE.with(ShapeFlags::WATCHED)),
        };
        let gap = if self.kind() == CellKind::Array { MAX_ARRAY_GAP } else { MAX_OBJECT_GAP };
        let (position, length) = (index as usize, dense.map_or(0, Array::len));
        // Doubling the length store by store would take a few stores to gigabytes.
        let near = position <= length + gap + length.min(1 << 16) && index < MAX_DENSE_LENGTH;
        if may_be_dense && near && property.flags == Flags::DEFAULT {
            let dense = dense.unwrap_or_else(|| self.add_hidden_elements(vm));
            if position < length {
                dense.put(vm, position, property.stored);
                return Ok(());
            }
            dense.resize(vm, position)?;
            return dense.push(vm, property.stored);
        }
        if may_be_dense {
            self.try_make_sparse(vm)?;
        }
        self.add_sparse(vm, index, property);
        if let Some(array) = self.as_array_layout() {
            array.length.set(array.length.get().max(index + 1));
        }
        let count = self.shape(vm).count();
        if count >= 16 && count.is_power_of_two() { self.try_make_dense(vm) } else { Ok(()) }
    }

    fn add_hidden_elements(self, vm: &mut Vm) -> Array {
        let hidden = Array::list(vm);
        hidden.become_dense();
        self.add(vm, symbols::HIDDEN_ELEMENTS, Property::data(hidden.value(), Flags::CONFIGURABLE));
        self.shape(vm).set(ShapeFlags::HIDDEN_ELEMENTS);
        hidden
    }

    /// For arrays that are filled from the end or out of order.
    fn try_make_dense(self, vm: &mut Vm) -> Completion<()> {
        let shape = self.shape(vm);
        let indices = || shape.properties().filter_map(|(_, key, flags)| Some((key.as_index()?, flags)));
        let highest = indices().map(|(index, _)| index as usize + 1).max().unwrap_or(0);
        let length = self.as_array().map_or(highest, Array::len);
        if shape.has(ShapeFlags::WATCHED.with(ShapeFlags::LENGTH_READ_ONLY))
            || length > (indices().count() * DENSE_SHARE).min(MAX_DENSE_LENGTH as usize)
            || indices().any(|(_, flags)| flags != Flags::DEFAULT)
        {
            return Ok(());
        }
        vm.reserve(length * size_of::<Value>())?;
        let dense = self.as_array_layout().unwrap_or_else(|| self.add_hidden_elements(vm));
        dense.become_dense();
        dense.resize(vm, length)?;
        for slot in 0..shape.count() {
            if let Some(key) = shape.entries()[slot as usize].get().key()
                && let (Some(index), Some(found)) = (key.as_index(), self.find(vm, key))
            {
                dense.put(vm, index as usize, self.stored(found));
            }
        }
        self.compact(vm, |key| key.as_index().is_none());
        self.shape(vm).clear(ShapeFlags::SPARSE);
        Ok(())
    }
}

impl Array {
    pub(super) fn length_property(self, vm: &Vm) -> Property {
        let read_only = self.object().shape(vm).has(ShapeFlags::LENGTH_READ_ONLY);
        Property::data(self.length.get().into(), if read_only { Flags::NONE } else { Flags::WRITABLE })
    }

    pub(super) fn lock(self) {
        self.widen(Elements::LOCKED);
    }

    /// <https://tc39.es/ecma262/#sec-arraysetlength>
    pub(super) fn define_length(self, vm: &mut Vm, descriptor: &Descriptor) -> Completion<bool> {
        let mut length = None;
        if let Some(value) = descriptor.value {
            let converted = *length.insert(value.to_uint32(vm)?);
            if f64::from(converted) != value.to_number(vm)? {
                return Err(vm.range_error("Invalid array length"));
            }
        }
        let current = self.length_property(vm);
        if !(Descriptor { value: length.map(Value::from), ..*descriptor }).is_compatible_with(vm, current) {
            return Ok(false);
        }
        let reached = length.map_or(Ok(true), |length| self.set_length(vm, length))?;
        if descriptor.writable == Some(false) && current.is_writable() {
            self.object().restrict(vm, ShapeFlags::LENGTH_READ_ONLY, Flags::NONE);
            self.lock();
        }
        Ok(reached)
    }

    /// Gives false if an element that cannot be deleted kept the array longer.
    fn set_length(self, vm: &mut Vm, length: u32) -> Completion<bool> {
        let (object, old) = (self.object(), self.length.get());
        if self.is_dense() && length < old && object.shape(vm).has(ShapeFlags::ELEMENTS_SEALED) {
            object.try_make_sparse(vm)?;
        }
        if self.is_dense() {
            self.preallocate(vm, length)?;
            return Ok(true);
        }
        let shape = object.shape(vm);
        let mut doomed: Vec<u32> = if old.saturating_sub(length) <= shape.count() {
            (length..old).collect()
        } else {
            shape.properties().filter_map(|(_, key, _)| key.as_index()).filter(|&index| index >= length).collect()
        };
        doomed.sort_unstable();
        let kept = doomed.into_iter().rev().find(|&index| !object.ordinary_delete(vm, PropertyKey::index(index)));
        self.length.set(kept.map_or(length, |index| index + 1));
        Ok(kept.is_none())
    }
}
