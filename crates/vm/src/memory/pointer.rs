use std::cell::Cell;
use std::ptr::NonNull;

use tierce_heap::{CellHeader, CellPointer};
use tierce_layout::{CellKind, Header};

use crate::{Value, Vm};

/// A pointer to a cell of type `T`, which starts with a header. Cells change only through `Cell`s.
#[repr(transparent)]
pub struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    /// # Safety
    /// `address` must be that of a live `T`.
    #[inline(always)]
    pub(crate) unsafe fn from_address(address: usize) -> Gc<T> {
        // SAFETY: a live cell is not at null.
        Gc(unsafe { NonNull::new_unchecked(address as *mut T) })
    }

    pub(crate) const fn from_static(cell: &'static T) -> Gc<T> {
        Gc(NonNull::from_ref(cell))
    }

    /// # Safety
    /// The cell must be a `U`.
    #[inline(always)]
    pub(crate) const unsafe fn cast<U>(self) -> Gc<U> {
        Gc(self.0.cast())
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline(always)]
    pub(crate) const fn as_ptr(self) -> *mut T {
        self.0.as_ptr()
    }

    /// What follows the `T` in a cell of variable size.
    #[inline(always)]
    pub(crate) fn tail<U>(self) -> *mut U {
        self.as_ptr().wrapping_add(1).cast()
    }

    #[inline(always)]
    pub(crate) fn header(&self) -> &CellHeader {
        // SAFETY: every cell starts with its header.
        unsafe { self.0.cast().as_ref() }
    }

    #[inline(always)]
    pub fn kind(self) -> CellKind {
        self.header().kind
    }

    /// The cell as a value. Scripts may only be given strings, symbols, BigInts and objects.
    #[inline(always)]
    pub fn value(self) -> Value {
        // SAFETY: the bits of a cell value are its address.
        unsafe { Value::from_bits(self.address() as u64) }
    }
}

impl<T> std::ops::Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: a pointer on the stack or in a traced cell keeps its cell alive, and no `&mut T` ever exists.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

/// Identity. Compare the contents of strings with [`crate::JsString::equals`].
impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

/// One word that may point to a cell.
pub trait Reference: Copy {
    fn cell(self) -> Option<CellPointer>;
}

impl<T> Reference for Gc<T> {
    #[inline(always)]
    fn cell(self) -> Option<CellPointer> {
        Some(self.0.cast())
    }
}

impl<R: Reference> Reference for Option<R> {
    #[inline(always)]
    fn cell(self) -> Option<CellPointer> {
        self?.cell()
    }
}

/// A reference in a cell, which runs the write barrier when it changes.
#[derive(Default)]
#[repr(transparent)]
pub struct Field<R: Reference>(Cell<R>);

impl<R: Reference> Field<R> {
    #[inline(always)]
    pub const fn new(reference: R) -> Field<R> {
        Field(Cell::new(reference))
    }

    #[inline(always)]
    pub fn get(&self) -> R {
        self.0.get()
    }

    /// `owner` is the cell that this field is traced from.
    #[inline(always)]
    pub fn set<T>(&self, vm: &mut Vm, owner: Gc<T>, reference: R) {
        self.0.set(reference);
        vm.barrier(owner, reference);
    }

    /// Stores a reference that needs no barrier: one to no cell, or one made while the collector runs.
    #[inline(always)]
    pub fn set_unbarriered(&self, reference: R) {
        self.0.set(reference);
    }
}

impl Vm {
    /// Moves `cell` to the heap, with room for `extra` bytes after it. This never collects.
    #[inline(always)]
    pub(crate) fn allocate<T>(&mut self, header: Header, extra: usize, cell: impl FnOnce(CellHeader) -> T) -> Gc<T> {
        let pointer = self.heap.allocate(size_of::<T>() + extra, header);
        // SAFETY: the memory is ours and large enough; the heap wrote the header, which moves into the `T`.
        unsafe { pointer.cast().write(cell(pointer.read())) };
        Gc(pointer.cast())
    }

    /// Tells the collector that `owner` now refers to `reference`.
    #[inline(always)]
    pub fn barrier<T>(&mut self, owner: Gc<T>, reference: impl Reference) {
        // SAFETY: a reference in hand points to a live cell.
        if owner.header().watches_stores() && reference.cell().is_some_and(|cell| unsafe { cell.as_ref() }.is_young()) {
            self.heap.remember(owner.header(), std::ptr::null());
        }
    }

    /// Tells the collector that any of `owner`'s references may have changed.
    #[inline(always)]
    pub fn remember<T>(&mut self, owner: Gc<T>) {
        if owner.header().watches_stores() {
            self.heap.remember(owner.header(), std::ptr::null());
        }
    }

    /// Stores a value, with the barrier.
    ///
    /// # Safety
    /// `slot` must be one that is traced as part of `owner`.
    #[inline(always)]
    pub(crate) unsafe fn store<T>(&mut self, owner: Gc<T>, slot: *mut Value, value: Value) {
        // SAFETY: the caller vouches for the slot, and a value in hand is alive.
        unsafe {
            slot.write(value);
            self.heap.barrier(owner.header(), slot.cast(), value.bits());
        }
    }
}
