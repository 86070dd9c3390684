//! Arrays and their dense elements.
//!
//! The methods here are the storage layer: they know nothing of prototypes or attributes. A fast path first checks
//! [`Array::is_dense`] or [`Array::is_plain`], and again after anything that can run JavaScript.

use std::cell::Cell;

use tierce_heap::CellHeader;
use tierce_layout::allocator::{MAX_SMALL_SIZE, class_of, size_of_class};
use tierce_layout::cells::{self, MAX_DENSE_LENGTH};
use tierce_layout::{CellKind, Elements, Header, ShapeId};

use super::{Object, ObjectCell, RootUse, Shape, Storage, StorageCell, object_type};
use crate::memory::same_layout;
use crate::{CommonShape, Completion, Gc, Tracer, Value, Vm};

/// `new Array(n)` is sparse beyond this.
const MAX_PREALLOCATED_LENGTH: u32 = 1 << 25;
/// Up to here there is a size class for each odd capacity.
const MAX_SMALL_CAPACITY: usize = tierce_layout::allocator::MAX_EXACT_SIZE / size_of::<Value>() - 1;

#[repr(C)]
pub struct ArrayCell {
    object: ObjectCell,
    elements: Cell<Option<Storage>>,
    pub(super) length: Cell<u32>,
    capacity: Cell<u32>,
}
same_layout!(ArrayCell, cells::Array: elements, length, capacity);

/// An array, or the elements of an `arguments` object.
pub type Array = Gc<ArrayCell>;
object_type!(Array, as_array, |kind| kind == CellKind::Array);

impl Array {
    /// `[]`
    #[inline]
    pub fn new(vm: &mut Vm) -> Array {
        let shape = vm.common_shape(CommonShape::Array);
        Array::with_shape(vm, shape)
    }

    /// A growing list of any values, for the engine's own use. It has no prototype, and scripts must not see it.
    pub fn list(vm: &mut Vm) -> Array {
        let shape = vm.common_shape(CommonShape::List);
        let list = Array::with_shape(vm, shape);
        // Numbers then stay boxed as they came.
        list.widen(Elements::ANY);
        list
    }

    pub fn with_prototype(vm: &mut Vm, prototype: Object) -> Array {
        let shape = Shape::root(vm, Some(prototype), CellKind::Array, RootUse::Capacity(0));
        Array::with_shape(vm, shape)
    }

    #[inline]
    pub(crate) fn with_shape(vm: &mut Vm, shape: Shape) -> Array {
        let header = Header::object(shape.cell_kind, shape.id).with_elements(Elements::EMPTY);
        vm.allocate(header, 0, |header| ArrayCell {
            object: ObjectCell::new(header),
            elements: Cell::new(None),
            length: Cell::new(0),
            capacity: Cell::new(0),
        })
    }

    /// An array of these values, which may include holes.
    #[inline]
    pub fn of(vm: &mut Vm, values: &[Value]) -> Array {
        let shape = vm.common_shape(CommonShape::Array);
        Array::shaped_of(vm, shape, Elements::EMPTY, values)
    }

    /// As [`Array::of`], but of the widest kind, which leaves each number boxed as it came.
    #[inline]
    pub fn of_any(vm: &mut Vm, values: &[Value]) -> Array {
        let shape = vm.common_shape(CommonShape::Array);
        Array::shaped_of_any(vm, shape, values)
    }

    #[inline(always)]
    pub(crate) fn shaped_of_any(vm: &mut Vm, shape: Shape, values: &[Value]) -> Array {
        Array::shaped_of(vm, shape, Elements::ANY, values)
    }

    /// A short array is written once, complete, since reading back a header that was just changed stalls the processor.
    #[inline(always)]
    fn shaped_of(vm: &mut Vm, shape: Shape, least: Elements, values: &[Value]) -> Array {
        let kind = values.iter().fold(least, |kind, value| kind.union(value.elements_kind()));
        let mixes_numbers = kind.0 & Elements::ANY.0 == Elements::INT32.union(Elements::DOUBLE).0;
        if values.is_empty() || values.len() > MAX_SMALL_CAPACITY || mixes_numbers {
            let array = Array::with_shape(vm, shape);
            array.widen(least);
            array.extend_unchecked(vm, values);
            return array;
        }
        let capacity = values.len() | 1;
        let storage = Storage::new(vm, capacity);
        for (index, &value) in values.iter().enumerate() {
            // SAFETY: there is room, and the array that will own the storage is new, so it needs no barrier.
            unsafe { storage.tail::<Value>().add(index).write(value) };
        }
        vm.allocate(Header::object(shape.cell_kind, shape.id).with_elements(kind), 0, |header| ArrayCell {
            object: ObjectCell::new(header),
            elements: Cell::new(Some(storage)),
            length: Cell::new(values.len() as u32),
            capacity: Cell::new(capacity as u32),
        })
    }

    /// An empty array of the widest kind, with room for `capacity` elements if those are few.
    #[inline]
    pub fn with_room_for_any(vm: &mut Vm, capacity: usize) -> Array {
        let array = Array::new(vm);
        array.widen(Elements::ANY);
        array.give_small_storage(vm, capacity);
        array
    }

    /// A new array with the dense elements in `range`.
    pub fn copy(self, vm: &mut Vm, range: std::ops::Range<usize>) -> Completion<Array> {
        let copy = Array::new(vm);
        copy.reserve_first(vm, range.len())?;
        copy.extend_from(vm, self, range)?;
        Ok(copy)
    }

    /// The `length` of an array.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.length.get() as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn elements_kind(self) -> Elements {
        self.object.header.elements.get()
    }

    #[inline(always)]
    pub(super) fn widen(self, bits: Elements) {
        self.object.header.elements.set(self.elements_kind().union(bits));
    }

    #[inline(always)]
    pub fn is_dense(self) -> bool {
        !self.elements_kind().intersects(Elements::NOT_DENSE)
    }

    #[inline(always)]
    pub fn may_have_holes(self) -> bool {
        self.elements_kind().intersects(Elements::HOLES)
    }

    /// Whether it behaves as its storage does: it is dense, extensible and writable, and inherits no elements. So a
    /// hole reads as `undefined`, and the methods here may stand in for `[[Set]]` and `[[Delete]]`.
    #[inline]
    pub fn is_plain(self, vm: &Vm) -> bool {
        !self.elements_kind().intersects(Elements::NOT_DENSE.union(Elements::LOCKED))
            && self.object().inherits_no_elements(vm)
    }

    #[inline(always)]
    fn data(self) -> *mut Value {
        self.elements.get().map_or(std::ptr::dangling_mut(), Gc::tail)
    }

    #[inline(always)]
    fn dense_len(self) -> usize {
        if self.is_dense() { self.len() } else { 0 }
    }

    /// The dense elements, holes included. None if the array is sparse.
    #[inline(always)]
    pub fn values(self, _vm: &Vm) -> &[Value] {
        // SAFETY: that many are written, and while the runtime is borrowed nothing changes or collects them.
        unsafe { std::slice::from_raw_parts(self.data(), self.dense_len()) }
    }

    /// Lets `rearrange` put the dense elements in another order. It must leave the same values there.
    pub fn permute(self, vm: &mut Vm, rearrange: impl FnOnce(&mut [Value])) {
        // SAFETY: as for `values`, and the runtime is borrowed exclusively.
        rearrange(unsafe { std::slice::from_raw_parts_mut(self.data(), self.dense_len()) });
        vm.remember(self);
    }

    /// A dense element, or `None` for a hole or an index out of range.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value> {
        // SAFETY: the index is checked.
        if index < self.dense_len() { unsafe { self.data().add(index).read() }.present() } else { None }
    }

    /// A dense element, or `undefined`.
    #[inline(always)]
    pub fn at(self, index: usize) -> Value {
        self.get(index).unwrap_or_default()
    }

    /// Overwrites a dense element below the length. A hole deletes it.
    #[inline(always)]
    pub fn put(self, vm: &mut Vm, index: usize, value: Value) {
        assert!(index < self.dense_len());
        let value = self.admit(value);
        // SAFETY: the index is checked.
        unsafe { vm.store(self, self.data().add(index), value) };
    }

    /// Widens the kind of the elements to cover `value`, and gives it in the form that they store.
    #[inline(always)]
    fn admit(self, value: Value) -> Value {
        let kind = self.elements_kind();
        let fits = match value.as_int32() {
            Some(_) => kind.intersects(Elements::INT32),
            None => kind.intersects(Elements::OTHER) && !value.is_hole(),
        };
        if fits { value } else { self.admit_slowly(value) }
    }

    fn admit_slowly(self, value: Value) -> Value {
        let kind = self.elements_kind();
        match (value.as_int32(), Elements(kind.0 & Elements::ANY.0)) {
            (Some(int), Elements::DOUBLE) => return Value::double(int.into()),
            (Some(_), _) => self.widen(Elements::INT32),
            (None, _) if value.is_hole() => self.widen(Elements::HOLES),
            (None, _) if !value.is_number() => self.widen(Elements::ANY),
            (None, Elements::INT32) => {
                // SAFETY: these are the written elements, and numbers need no barrier.
                for element in unsafe { std::slice::from_raw_parts_mut(self.data(), self.len()) } {
                    *element = element.as_int32().map_or(*element, |int| Value::double(int.into()));
                }
                self.object.header.elements.set(Elements(kind.0 & !Elements::INT32.0).union(Elements::DOUBLE));
            }
            (None, _) => self.widen(Elements::DOUBLE),
        }
        value
    }

    /// Appends to a dense array.
    #[inline(always)]
    pub fn push(self, vm: &mut Vm, value: Value) -> Completion<()> {
        if self.length.get() >= self.capacity.get() {
            self.reserve(vm, 1)?;
        }
        self.push_unchecked(vm, value);
        Ok(())
    }

    /// Appends where the length is bounded by something else that is already in memory.
    #[inline(always)]
    pub fn push_unchecked(self, vm: &mut Vm, value: Value) {
        self.make_room(vm, 1);
        let (index, value) = (self.len(), self.admit(value));
        self.length.set(index as u32 + 1);
        // SAFETY: there is room.
        unsafe { vm.store(self, self.data().add(index), value) };
    }

    /// Appends values that are not in the heap's own storage, such as arguments.
    #[inline(always)]
    pub fn extend_unchecked(self, vm: &mut Vm, values: &[Value]) {
        if values.is_empty() {
            return;
        }
        if self.capacity.get() == 0 && values.len() <= MAX_SMALL_CAPACITY {
            self.give_small_storage(vm, values.len());
        }
        self.make_room(vm, values.len());
        let (end, mut kind) = (self.data().wrapping_add(self.len()), self.elements_kind());
        for (index, &value) in values.iter().enumerate() {
            kind = kind.union(value.elements_kind());
            // SAFETY: there is room. Until the length covers it, it is garbage that needs no barrier.
            unsafe { end.add(index).write(value) };
        }
        let mixes_numbers = kind.0 & Elements::ANY.0 == Elements::INT32.union(Elements::DOUBLE).0;
        if mixes_numbers || self.object.header.watches_stores() {
            return self.push_each(vm, values);
        }
        self.object.header.elements.set(kind);
        self.length.set((self.len() + values.len()) as u32);
    }

    /// As [`Array::reserve`], but quicker for a short array that has no storage yet.
    #[inline(always)]
    pub fn reserve_first(self, vm: &mut Vm, capacity: usize) -> Completion<()> {
        if self.capacity.get() == 0 && (1..=MAX_SMALL_CAPACITY).contains(&capacity) {
            self.give_small_storage(vm, capacity);
            return Ok(());
        }
        self.reserve(vm, capacity)
    }

    /// Gives an array that has no storage room for a few elements.
    #[inline]
    pub fn expect(self, vm: &mut Vm, capacity: usize) {
        if self.capacity.get() == 0 {
            self.give_small_storage(vm, capacity);
        }
    }

    /// The first storage of an array that has none.
    #[inline(always)]
    fn give_small_storage(self, vm: &mut Vm, capacity: usize) {
        // With its header, an odd capacity fills a size class.
        let capacity = capacity.min(MAX_SMALL_CAPACITY) | 1;
        self.elements.set(Some(Storage::new(vm, capacity)));
        self.capacity.set(capacity as u32);
        vm.remember(self);
    }

    #[inline(never)]
    fn push_each(self, vm: &mut Vm, values: &[Value]) {
        values.iter().for_each(|&value| self.push_unchecked(vm, value));
    }

    /// Appends the dense elements of `source` in `range`, holes included.
    pub fn extend_from(self, vm: &mut Vm, source: Array, range: std::ops::Range<usize>) -> Completion<()> {
        self.reserve(vm, range.len())?;
        assert!(range.start <= range.end && range.end <= source.dense_len());
        let content = |array: Array| array.elements_kind().0 & Elements::ANY.0;
        if content(self) != 0 && content(self) != content(source) && content(self) != Elements::ANY.0 {
            range.for_each(|index| self.push_unchecked(vm, source.get(index).unwrap_or(Value::HOLE)));
            return Ok(());
        }
        // SAFETY: the range is checked, there is room, and the new part of `self` overlaps no element.
        unsafe { self.data().add(self.len()).copy_from_nonoverlapping(source.data().add(range.start), range.len()) };
        self.widen(Elements(source.elements_kind().0 & Elements::ANY.union(Elements::HOLES).0));
        self.length.set((self.len() + range.len()) as u32);
        vm.remember(self);
        Ok(())
    }

    /// Removes the last dense element. `None` if it was a hole or there was none.
    #[inline]
    pub fn pop(self) -> Option<Value> {
        let index = self.dense_len().checked_sub(1)?;
        let value = self.get(index);
        self.length.set(index as u32);
        value
    }

    /// Cuts a dense array, and keeps its storage.
    #[inline]
    pub fn truncate(self, length: usize) {
        assert!(length <= self.dense_len());
        self.length.set(length as u32);
    }

    /// Cuts a dense array, or extends it with holes.
    pub fn resize(self, vm: &mut Vm, length: usize) -> Completion<()> {
        assert!(self.is_dense());
        let old = self.len();
        if length > old {
            self.reserve(vm, length - old)?;
            self.widen(Elements::HOLES);
            // SAFETY: there is room, and a hole is all zeros.
            unsafe { self.data().add(old).write_bytes(0, length - old) };
        }
        self.length.set(length as u32);
        if length < old {
            self.shrink(vm, length);
        }
        Ok(())
    }

    /// Cuts a dense array, and gives back storage that is now far too large.
    pub fn shrink(self, vm: &mut Vm, length: usize) {
        self.truncate(length);
        if self.capacity.get() as usize > length * 4 + Storage::WIDE_CAPACITY {
            self.reallocate(vm, 0, length * 2);
        }
    }

    /// Sets the length of a new array, as `new Array(length)` does.
    pub fn preallocate(self, vm: &mut Vm, length: u32) -> Completion<()> {
        if length > MAX_PREALLOCATED_LENGTH.max(self.capacity.get()) {
            self.object().try_make_sparse(vm)?;
            self.length.set(length);
            return Ok(());
        }
        self.resize(vm, length as usize)
    }

    /// Replaces `removed` dense elements from `start` by `inserted`. At either end of the array this takes time in
    /// proportion to those alone.
    pub fn splice(self, vm: &mut Vm, start: usize, removed: usize, inserted: &[Value]) -> Completion<()> {
        let old = self.dense_len();
        assert!(self.is_dense() && start + removed <= old);
        let after = old - start - removed;
        let growth = inserted.len() as isize - removed as isize;
        if start < after && growth != 0 {
            if growth > self.front_room() as isize {
                let front = growth as usize + old / 2;
                self.check_capacity(vm, front + old)?;
                self.reallocate(vm, front, old + old / 8);
            }
            self.move_front(vm, start, growth);
        } else if growth != 0 {
            self.reserve(vm, growth.max(0) as usize)?;
            // SAFETY: both ranges are within the capacity.
            unsafe { self.data().add(start + inserted.len()).copy_from(self.data().add(start + removed), after) };
            if after > 0 {
                vm.remember(self);
            }
        }
        self.length.set(old.strict_add_signed(growth) as u32);
        // SAFETY: these are below the new length. They must hold values before any is admitted, which may read all.
        unsafe { self.data().add(start).write_bytes(0, inserted.len()) };
        (start..).zip(inserted).for_each(|(index, &value)| self.put(vm, index, value));
        Ok(())
    }

    /// How many elements fit before the first one.
    #[inline(always)]
    fn front_room(self) -> usize {
        let shifted = self.elements.get().filter(|storage| storage.kind() == CellKind::ShiftedStorage);
        shifted.map_or(0, |storage| storage.header.shape.get().0 as usize)
    }

    /// Moves the start of the elements back by `growth`, which may be negative, taking the first `count` along.
    fn move_front(self, vm: &mut Vm, count: usize, growth: isize) {
        let front = self.front_room().strict_sub_signed(growth);
        let data = self.data().wrapping_offset(-growth);
        // SAFETY: the new start lies within the storage, since `front` is not negative and callers remove no more
        // than there is. With no room in front, the word before it is the storage's own header.
        unsafe {
            data.copy_from(self.data(), count);
            let header = data.sub(1).cast::<CellHeader>();
            if front > 0 {
                header.write(CellHeader::new(Header::object(CellKind::ShiftedStorage, ShapeId(front as u32))));
            }
            self.elements.set(Some(Gc::<StorageCell>::from_address(header as usize)));
        }
        self.capacity.set(self.capacity.get().strict_add_signed(growth as i32));
        if count > 0 {
            vm.remember(self);
        }
    }

    /// Makes room for `extra` more elements, or throws if they would be too many. This can collect.
    #[inline]
    pub fn reserve(self, vm: &mut Vm, extra: usize) -> Completion<()> {
        let needed = self.len().saturating_add(extra);
        if needed > self.capacity.get() as usize {
            self.check_capacity(vm, needed)?;
            self.grow(vm, needed);
        }
        Ok(())
    }

    fn check_capacity(self, vm: &mut Vm, capacity: usize) -> Completion<()> {
        if capacity > MAX_DENSE_LENGTH as usize {
            return Err(vm.range_error("Invalid array length"));
        }
        vm.reserve(capacity * size_of::<Value>())
    }

    /// Makes room for one more element without collecting, unless that takes so much memory that it needs checking.
    pub(crate) fn try_make_room(self, vm: &mut Vm) -> bool {
        let full = self.length.get() == self.capacity.get();
        let allowed = !full || vm.has_room(self.len() * 2 * size_of::<Value>()) && self.length.get() < MAX_DENSE_LENGTH;
        if allowed {
            self.make_room(vm, 1);
        }
        allowed
    }

    #[inline(always)]
    fn make_room(self, vm: &mut Vm, extra: usize) {
        assert!(self.is_dense());
        if self.len() + extra > self.capacity.get() as usize {
            self.grow(vm, self.len() + extra);
        }
    }

    #[inline(never)]
    fn grow(self, vm: &mut Vm, needed: usize) {
        if self.capacity.get() == 0 && needed <= MAX_SMALL_CAPACITY {
            return self.give_small_storage(vm, needed.max(3));
        }
        let length = self.len();
        let roomy = if length < 64 { length * 2 + 3 } else { length + length / 2 };
        self.reallocate(vm, 0, needed.max(roomy.min(MAX_DENSE_LENGTH as usize)));
    }

    /// Moves the elements to new storage, with room for `front` before them and at least `capacity` from there on.
    #[inline]
    fn reallocate(self, vm: &mut Vm, front: usize, capacity: usize) {
        let size = size_of::<StorageCell>() + (front + capacity) * size_of::<Value>();
        let size = if size <= MAX_SMALL_SIZE { size_of_class(class_of(size)) } else { size };
        let total = (size - size_of::<StorageCell>()) / size_of::<Value>();
        let (storage, old) = (Storage::new(vm, total), self.data());
        self.elements.set(Some(storage));
        self.capacity.set(total as u32);
        if front > 0 {
            self.move_front(vm, 0, -(front as isize));
        }
        if !self.is_empty() {
            // SAFETY: callers ask for at least the length, and nothing has freed the old storage.
            unsafe { self.data().copy_from_nonoverlapping(old, self.len()) };
        }
        if total >= Storage::WIDE_CAPACITY {
            self.object.header.set_wide();
        }
        vm.remember(self);
    }

    /// Drops the storage, and keeps the length.
    pub(super) fn become_sparse(self) {
        self.object.header.elements.set(Elements::NOT_DENSE);
        self.elements.set(None);
        self.capacity.set(0);
    }

    /// Makes a sparse array dense and empty.
    pub(super) fn become_dense(self) {
        self.object.header.elements.set(Elements::EMPTY);
        self.length.set(0);
    }

    /// The cell that the elements are in.
    #[inline(always)]
    pub(crate) fn storage(self) -> Option<Storage> {
        let start = self.elements.get()?.address() - self.front_room() * size_of::<Value>();
        // SAFETY: the storage's own header is as far back as the room in front.
        Some(unsafe { Storage::from_address(start) })
    }

    #[inline(always)]
    pub(crate) fn trace_array(self, tracer: &mut Tracer) {
        self.object().trace_slots(tracer);
        if let Some(elements) = self.elements.get() {
            tierce_heap::prefetch(elements.address());
            tracer.visit_elements_soon(self);
        }
    }

    #[inline(always)]
    pub(crate) fn trace_elements(self, tracer: &mut Tracer) {
        if let Some(storage) = self.storage() {
            tracer.visit_leaf(storage);
            if self.elements_kind().intersects(Elements::OTHER) {
                // SAFETY: the elements below the length are written.
                unsafe { tracer.visit_values(self.data(), self.len()) };
            }
        }
    }
}

impl Value {
    /// The narrowest kind of elements that can hold this as it is.
    #[inline(always)]
    fn elements_kind(self) -> Elements {
        match self.as_int32() {
            Some(_) => Elements::INT32,
            None if self.is_number() => Elements::DOUBLE,
            None if self.is_hole() => Elements::HOLES,
            None => Elements::ANY,
        }
    }
}
