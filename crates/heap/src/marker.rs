//! The work list of a collection.

use tierce_layout::header::gc;

use crate::block::Block;
use crate::{CellHeader, CellPointer, Scope};

pub struct Marker {
    pub(crate) pending: Vec<CellPointer>,
    /// The mark of this cycle.
    pub(crate) mark: u8,
    pub(crate) scope: Scope,
}

pub(crate) fn next_mark(mark: u8) -> u8 {
    match mark {
        gc::MARK_A => gc::MARK_B,
        gc::MARK_B => gc::MARK_C,
        _ => gc::MARK_A,
    }
}

impl Marker {
    pub fn scope(&self) -> Scope {
        self.scope
    }

    #[inline(always)]
    pub fn is_marked(&self, header: &CellHeader) -> bool {
        header.gc.get() & (self.mark | gc::PERMANENT) != 0
    }

    /// Marks a cell that holds no references. Gives whether it was unmarked.
    #[inline(always)]
    pub fn mark_leaf(&mut self, header: &CellHeader) -> bool {
        if self.is_marked(header) {
            return false;
        }
        let bits = header.gc.get();
        header.gc.set(bits & (gc::WIDE | gc::LARGE) | self.mark | gc::WATCH_STORES);
        if bits & gc::LARGE == 0 {
            let address = std::ptr::from_ref(header) as usize;
            // SAFETY: a cell that is neither static nor large lies in a block.
            unsafe { Block::containing(address) }.mark(address);
        }
        true
    }

    /// Marks a cell, and queues it for tracing if it was unmarked.
    ///
    /// # Safety
    /// `cell` must be static, or a whole cell of the heap that is being collected.
    #[inline(always)]
    pub unsafe fn mark(&mut self, cell: CellPointer) {
        // SAFETY: the caller vouches for the cell.
        if self.mark_leaf(unsafe { cell.as_ref() }) {
            self.pending.push(cell);
        }
    }

    /// The next cell to trace.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<CellPointer> {
        self.pending.pop()
    }
}
