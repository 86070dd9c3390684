//! The keys and flags of a shape's properties, in the order of their slots.
//!
//! A chain of shared shapes uses one table, each seeing as many entries as it has properties.

use std::cell::Cell;

use tierce_heap::CellHeader;
use tierce_layout::{CellKind, Header};

use super::Flags;
use crate::{Gc, PropertyKey, Tracer, Vm};

/// Up to this many entries are searched in order, with no hash index.
const MAX_LINEAR_CAPACITY: u32 = 8;
const FLAGS_SHIFT: u32 = 56;
pub(crate) const KEY_MASK: u64 = (1 << FLAGS_SHIFT) - 1;

/// A key with its flags in the top byte, or 0 where a property was deleted.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Entry(pub u64);

impl Entry {
    pub const DELETED: Entry = Entry(0);

    #[inline(always)]
    pub fn new(key: PropertyKey, flags: Flags) -> Entry {
        Entry(key.bits() | u64::from(flags.0) << FLAGS_SHIFT)
    }

    #[inline(always)]
    pub fn key(self) -> Option<PropertyKey> {
        // SAFETY: an entry is made from a key, which its table keeps alive.
        (self != Entry::DELETED).then(|| unsafe { PropertyKey::from_bits(self.0 & KEY_MASK) })
    }

    #[inline(always)]
    pub fn flags(self) -> Flags {
        Flags((self.0 >> FLAGS_SHIFT) as u8)
    }
}

/// `capacity` entries follow, then for a large table twice as many buckets, each an entry's index plus one, or 0.
#[repr(C)]
pub(crate) struct TableCell {
    header: CellHeader,
    length: Cell<u32>,
    /// A power of two.
    capacity: u32,
    pub deleted: Cell<u32>,
    /// The keys before this are old. Keys are only appended, so a young collection starts here.
    traced: Cell<u32>,
}

pub(crate) type Table = Gc<TableCell>;

impl Table {
    /// A table with these entries and room for `spare` more.
    pub fn new(vm: &mut Vm, entries: &[Cell<Entry>], spare: u32) -> Table {
        let capacity = (entries.len() as u32 + spare).next_power_of_two().max(4);
        let buckets = if capacity > MAX_LINEAR_CAPACITY { capacity as usize * 2 } else { 0 };
        let size = capacity as usize * size_of::<Entry>() + buckets * size_of::<u32>();
        let table = vm.allocate(Header::new(CellKind::PropertyTable), size, |header| TableCell {
            header,
            length: Cell::new(0),
            capacity,
            deleted: Cell::new(0),
            traced: Cell::new(0),
        });
        // SAFETY: that many buckets were allocated.
        unsafe { table.buckets().write_bytes(0, buckets) };
        entries.iter().for_each(|entry| table.push(vm, entry.get()));
        table
    }

    #[inline(always)]
    fn buckets(self) -> *mut u32 {
        self.tail::<Entry>().wrapping_add(self.capacity as usize).cast()
    }

    #[inline(always)]
    pub fn entries(&self) -> &[Cell<Entry>] {
        // SAFETY: the first `length` entries are written.
        unsafe { std::slice::from_raw_parts(self.tail(), self.length.get() as usize) }
    }

    pub fn is_full(self) -> bool {
        self.length.get() == self.capacity
    }

    pub fn push(self, vm: &mut Vm, entry: Entry) {
        assert!(!self.is_full());
        let index = self.length.get();
        // SAFETY: the table is not full.
        unsafe { self.tail::<Entry>().add(index as usize).write(entry) };
        self.length.set(index + 1);
        let Some(key) = entry.key() else { return self.deleted.set(self.deleted.get() + 1) };
        vm.barrier(self, key);
        if self.capacity > MAX_LINEAR_CAPACITY {
            let mask = self.capacity as usize * 2 - 1;
            let mut bucket = key.hash() as usize & mask;
            // SAFETY: the mask keeps the bucket in range, and at most half of them are taken.
            unsafe {
                // A key that is deleted and added over and over takes its old bucket, or its chain would grow.
                while let Some(taken) = self.buckets().add(bucket).read().checked_sub(1)
                    && self.entries()[taken as usize].get() != Entry::DELETED
                {
                    bucket = (bucket + 1) & mask;
                }
                self.buckets().add(bucket).write(index + 1);
            }
        }
    }

    /// Looks among the first `count` entries.
    #[inline]
    pub fn find(self, key: PropertyKey, count: u32) -> Option<(u32, Flags)> {
        let found = |index: u32| {
            // SAFETY: callers below pass the index of a written entry.
            let entry = unsafe { self.tail::<Entry>().add(index as usize).read() };
            (entry.0 & KEY_MASK == key.bits()).then_some((index, entry.flags()))
        };
        if self.capacity <= MAX_LINEAR_CAPACITY {
            return (0..count.min(self.length.get())).find_map(found);
        }
        let mask = self.capacity as usize * 2 - 1;
        let mut bucket = key.hash() as usize & mask;
        loop {
            // SAFETY: the mask keeps the bucket in range.
            let index = unsafe { self.buckets().add(bucket).read() }.checked_sub(1)?;
            if let Some(found) = found(index) {
                return (index < count).then_some(found);
            }
            bucket = (bucket + 1) & mask;
        }
    }

    pub fn trace_keys(self, tracer: &mut Tracer) {
        let traced = self.traced.replace(self.length.get());
        let first = if tracer.is_full() { 0 } else { traced as usize };
        self.entries()[first..].iter().for_each(|entry| tracer.visit(entry.get().key()));
    }
}
