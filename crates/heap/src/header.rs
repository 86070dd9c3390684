use std::cell::Cell;
use std::ptr::NonNull;

use tierce_layout::header::gc;
use tierce_layout::{CellKind, Elements, Header, ShapeId};

/// A [`Header`] in a live cell, whose parts change one at a time.
#[repr(C, align(8))]
pub struct CellHeader {
    pub shape: Cell<ShapeId>,
    pub kind: CellKind,
    pub(crate) gc: Cell<u8>,
    pub elements: Cell<Elements>,
    pub flags: Cell<u8>,
}

const _: () = {
    use std::mem::offset_of;
    assert!(offset_of!(CellHeader, kind) == offset_of!(Header, kind));
    assert!(offset_of!(CellHeader, gc) == offset_of!(Header, gc));
    assert!(offset_of!(CellHeader, elements) == offset_of!(Header, elements));
    assert!(offset_of!(CellHeader, flags) == offset_of!(Header, flags));
};

pub type CellPointer = NonNull<CellHeader>;

impl CellHeader {
    #[inline(always)]
    pub const fn new(header: Header) -> CellHeader {
        CellHeader {
            shape: Cell::new(header.shape),
            kind: header.kind,
            gc: Cell::new(header.gc),
            elements: Cell::new(header.elements),
            flags: Cell::new(header.flags),
        }
    }

    /// The header of a static cell, which the collector leaves alone.
    pub const fn permanent(header: Header) -> CellHeader {
        CellHeader::new(Header { gc: gc::PERMANENT, ..header })
    }

    #[inline(always)]
    pub fn is_young(&self) -> bool {
        self.gc.get() & gc::OLD == 0
    }

    pub fn is_permanent(&self) -> bool {
        self.gc.get() & gc::PERMANENT != 0
    }

    /// Whether storing a young cell here must be reported to [`crate::Heap::remember`].
    #[inline(always)]
    pub fn watches_stores(&self) -> bool {
        self.gc.get() & gc::WATCH_STORES != 0
    }

    /// Has stores into this cell remembered slot by slot, so that a young collection need not trace all of it.
    /// Each such slot must hold a boxed value, in memory that lasts until the next collection.
    #[inline]
    pub fn set_wide(&self) {
        self.gc.set(self.gc.get() | gc::WIDE);
    }

    #[inline(always)]
    pub fn has_flag(&self, flag: u8) -> bool {
        self.flags.get() & flag != 0
    }

    #[inline(always)]
    pub fn set_flag(&self, flag: u8) {
        self.flags.set(self.flags.get() | flag);
    }

    #[inline(always)]
    pub fn clear_flag(&self, flag: u8) {
        self.flags.set(self.flags.get() & !flag);
    }
}
