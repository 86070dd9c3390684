//! The work list of a collection.

use tierce_layout::header::gc;

use crate::block::Block;
use crate::{CellHeader, CellPointer, Scope};

const PREFETCH_DISTANCE: usize = 16;

pub struct Marker {
    /// Old cells that are to be traced again.
    remembered: Vec<CellPointer>,
    /// Cells that may or may not be marked yet.
    references: Vec<CellPointer>,
    queue: [CellPointer; PREFETCH_DISTANCE],
    arrived: usize,
    served: usize,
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
    pub(crate) fn new(mark: u8, scope: Scope, remembered: Vec<CellPointer>) -> Marker {
        let queue = [CellPointer::dangling(); PREFETCH_DISTANCE];
        Marker { remembered, references: Vec::new(), queue, arrived: 0, served: 0, mark, scope }
    }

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

    /// Notes a reference. Its cell is marked by the time that [`Marker::pop`] has run dry.
    ///
    /// # Safety
    /// `cell` must be static, or a whole cell of the heap that is being collected.
    #[inline(always)]
    pub unsafe fn mark(&mut self, cell: CellPointer) {
        self.references.push(cell);
    }

    /// Whether no reference is waiting for its turn.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.arrived == self.served && self.references.is_empty()
    }

    /// The next cell to trace, which has just been marked or was remembered.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<CellPointer> {
        // Marking is mostly waiting for memory, so each reference is prefetched and then queues behind a few others.
        loop {
            while self.arrived.wrapping_sub(self.served) < PREFETCH_DISTANCE
                && let Some(cell) = self.references.pop()
            {
                prefetch(cell.as_ptr() as usize);
                prefetch(Block::mark_address(cell.as_ptr() as usize));
                self.queue[self.arrived % PREFETCH_DISTANCE] = cell;
                self.arrived = self.arrived.wrapping_add(1);
            }
            if self.arrived == self.served {
                return self.remembered.pop();
            }
            let cell = self.queue[self.served % PREFETCH_DISTANCE];
            self.served = self.served.wrapping_add(1);
            // SAFETY: whoever noted the reference vouched for its cell.
            if self.mark_leaf(unsafe { cell.as_ref() }) {
                return Some(cell);
            }
        }
    }
}

/// Starts to load the cache line at an address, which need not be valid.
#[inline(always)]
pub fn prefetch(_address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is only a hint, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address as *const i8);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch is only a hint.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(readonly, nostack, preserves_flags));
    }
}
