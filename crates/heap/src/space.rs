//! The heap of one runtime, and allocation from it.

use std::ptr::NonNull;
use std::sync::Arc;

use hashbrown::HashSet;
use tierce_layout::allocator::{CLASS_COUNT, FreeRun, MAX_SMALL_SIZE, class_of, size_of_class};
use tierce_layout::header::gc;
use tierce_layout::{Header, value};

use crate::block::{Block, Marks};
use crate::collection::{MIN_FULL_LIMIT, MIN_YOUNG_LIMIT};
use crate::large::LargeCells;
use crate::starter::Starter;
use crate::{CellHeader, CellPointer, Request, Signal, pool};

/// Releases what a dead cell owns outside the heap, and gives how many bytes had been accounted for that.
pub type Finalizer = unsafe fn(CellPointer) -> usize;

const MAX_REMEMBERED_SLOTS: usize = 1 << 18;

#[repr(C)]
pub struct Heap {
    /// First, where generated code expects it.
    pub(crate) runs: [FreeRun; CLASS_COUNT],
    /// The block that each run lies in.
    pub(crate) current: [Option<Block>; CLASS_COUNT],
    /// Blocks with old cells and enough room to be worth allocating in.
    pub(crate) available: [Vec<Block>; CLASS_COUNT],
    /// The blocks allocated in since the last collection: all that a young one has to look at.
    pub(crate) used: Vec<Block>,
    pub(crate) empty: Vec<Block>,
    /// The addresses of all blocks.
    pub(crate) blocks: HashSet<usize>,
    pub(crate) starter: Starter,
    pub(crate) large: LargeCells,

    pub(crate) remembered_cells: Vec<CellPointer>,
    pub(crate) remembered_slots: Vec<*const u64>,
    /// Old entries first, then those from `young_finalizers` on.
    pub(crate) finalizers: Vec<(CellPointer, Finalizer)>,
    pub(crate) young_finalizers: usize,

    pub(crate) mark: u8,
    pub(crate) young_bytes: usize,
    pub(crate) young_limit: usize,
    /// The usual `young_limit`, while the heap goes straight on to its next full collection.
    pub(crate) resting_young_limit: Option<usize>,
    /// Whether the job is long, and the last full collection found much that had died.
    pub(crate) is_steady: bool,
    pub(crate) old_block_bytes: usize,
    pub(crate) external_bytes: usize,
    /// The size of the old generation at which the next collection is a full one.
    pub(crate) full_limit: usize,
    pub(crate) bytes_after_collection: usize,
    /// The bytes allocated before the last collection.
    pub(crate) earlier_bytes: u64,
    pub(crate) limit: usize,
    /// The size of the stacks at the last collection.
    pub(crate) stack_bytes: usize,
    /// While a full collection runs, the marks from before it.
    pub(crate) former_marks: Vec<(Block, Marks)>,
    pub(crate) abandoned: bool,
    pub(crate) collections: u64,
    pub(crate) stress: bool,
    signal: Arc<Signal>,
}

impl Heap {
    /// With `stress`, the heap asks for a collection almost at once and poisons what dies.
    pub fn new(signal: Arc<Signal>, limit: usize, stress: bool) -> Heap {
        Heap {
            runs: [FreeRun::default(); CLASS_COUNT],
            current: [None; CLASS_COUNT],
            available: [const { Vec::new() }; CLASS_COUNT],
            used: Vec::new(),
            empty: Vec::new(),
            blocks: HashSet::new(),
            starter: Starter::default(),
            large: LargeCells::default(),
            remembered_cells: Vec::new(),
            remembered_slots: Vec::new(),
            finalizers: Vec::new(),
            young_finalizers: 0,
            mark: gc::MARK_A,
            young_bytes: 0,
            young_limit: if stress { 0 } else { MIN_YOUNG_LIMIT.min(limit) },
            resting_young_limit: None,
            is_steady: false,
            old_block_bytes: 0,
            external_bytes: 0,
            full_limit: MIN_FULL_LIMIT,
            bytes_after_collection: 0,
            earlier_bytes: 0,
            limit,
            stack_bytes: 0,
            former_marks: Vec::new(),
            abandoned: false,
            collections: 0,
            stress,
            signal,
        }
    }

    /// Gives a cell of at least `size` bytes with only its header written. It never collects.
    #[inline(always)]
    pub fn allocate(&mut self, size: usize, mut header: Header) -> CellPointer {
        let address = if size <= MAX_SMALL_SIZE {
            let class = class_of(size);
            let run = &mut self.runs[class];
            let cell = run.cursor;
            if cell < run.limit {
                run.cursor += size_of_class(class);
                cell
            } else {
                self.allocate_in_next_run(class)
            }
        } else {
            header.gc |= gc::LARGE;
            self.allocate_large(size)
        };
        // SAFETY: the address is that of free memory, aligned and large enough for a header.
        unsafe {
            (address as *mut Header).write(header);
            NonNull::new_unchecked(address as *mut CellHeader)
        }
    }

    #[cold]
    fn allocate_large(&mut self, size: usize) -> usize {
        self.count_young(size);
        self.large.allocate(size)
    }

    /// Gives an unwritten cell when the class's run is used up.
    #[cold]
    #[inline(never)]
    pub fn allocate_in_next_run(&mut self, class: usize) -> usize {
        let size = size_of_class(class);
        let mut free = match self.current[class] {
            Some(block) => block.free_run(self.runs[class].cursor),
            None => self.starter.take_run(class),
        };
        while free.is_none() {
            if let Some(full) = self.current[class] {
                full.frontier.set(usize::MAX);
            }
            let block = self.available[class].pop().unwrap_or_else(|| self.new_block(class));
            self.current[class] = Some(block);
            self.used.push(block);
            free = block.free_run(block.cells().start);
        }
        let mut free = free.expect("the loop ends on a free run");
        self.current[class].inspect(|block| block.runs_taken.update(|count| count + 1));
        if self.stress && self.current[class].is_some() {
            free.end = free.end.min(free.start + size * (1 + self.young_limit / 1024));
        }
        self.runs[class] = FreeRun { cursor: free.start + size, limit: free.end };
        self.count_young(free.len());
        free.start
    }

    pub(crate) fn new_block(&mut self, class: usize) -> Block {
        let memory = self.empty.pop().map(Block::memory).unwrap_or_else(|| {
            let memory = pool::take();
            self.blocks.insert(memory.as_ptr() as usize);
            memory
        });
        // SAFETY: the block is fresh from the pool, or has no live cell.
        unsafe { Block::format(memory, class) }
    }

    fn count_young(&mut self, bytes: usize) {
        self.young_bytes += bytes;
        if self.young_bytes > self.young_limit && !self.signal.is_requested(Request::Collect) {
            self.signal.raise(Request::Collect);
        }
    }

    /// Counts memory that a cell owns outside the heap, until its finalizer gives the number back.
    pub fn add_external(&mut self, bytes: usize) {
        self.external_bytes += bytes;
        self.count_young(bytes);
    }

    pub fn remove_external(&mut self, bytes: usize) {
        self.external_bytes = self.external_bytes.saturating_sub(bytes);
    }

    /// Calls `finalizer` once `cell` is dead or the heap is dropped. It may not look at other cells.
    pub fn finalize_with(&mut self, cell: CellPointer, finalizer: Finalizer) {
        self.finalizers.push((cell, finalizer));
    }

    /// The slow half of the write barrier. `slot` is null if the store was not that of one boxed value.
    #[inline(never)]
    pub fn remember(&mut self, owner: &CellHeader, slot: *const u64) {
        let bits = owner.gc.get();
        if bits & gc::WIDE != 0 && !slot.is_null() {
            if self.remembered_slots.last() != Some(&slot) {
                self.remembered_slots.push(slot);
            }
            if self.remembered_slots.len() < MAX_REMEMBERED_SLOTS {
                return;
            }
            // The owner is now remembered whole. Only a young collection would be slowed by that.
            if self.resting_young_limit.is_none() {
                self.signal.raise(Request::Collect);
            }
        }
        if bits & gc::WATCH_STORES != 0 {
            owner.gc.set(bits & !gc::WATCH_STORES);
            self.remembered_cells.push(NonNull::from(owner));
        }
    }

    /// The barrier after `bits`, a boxed value, was stored at `slot` of `owner`.
    ///
    /// # Safety
    /// If `bits` is a cell, it must be alive.
    #[inline(always)]
    pub unsafe fn barrier(&mut self, owner: &CellHeader, slot: *const u64, bits: u64) {
        // SAFETY: the caller vouches for the cell.
        if owner.watches_stores() && value::is_cell(bits) && unsafe { &*(bits as *const CellHeader) }.is_young() {
            self.remember(owner, slot);
        }
    }

    /// The bytes in use, counting young cells that may be dead.
    pub fn size(&self) -> usize {
        self.bytes_after_collection + self.young_bytes
    }

    /// The bytes ever allocated, counting each free run when it is begun.
    #[inline]
    pub fn allocated_bytes(&self) -> u64 {
        self.earlier_bytes + self.young_bytes as u64
    }

    pub fn collections(&self) -> u64 {
        self.collections
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for &(cell, finalizer) in &self.finalizers {
            // SAFETY: a cell is listed, once, with its own finalizer, and its memory is still there.
            unsafe { finalizer(cell) };
        }
        // SAFETY: these came from the pool, and die with the heap.
        unsafe { pool::give_back(self.all_blocks().chain(self.starter.block).map(Block::memory)) };
    }
}
