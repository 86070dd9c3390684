//! The start and end of a collection, and the policy for when the next one comes.

use std::ptr::NonNull;

use tierce_layout::allocator::FreeRun;
use tierce_layout::header::gc;
use tierce_layout::value;

use crate::block::{BLOCK_SIZE, Block};
use crate::marker::next_mark;
use crate::{CellHeader, CellPointer, Heap, Marker, pool};

pub(crate) const MIN_YOUNG_LIMIT: usize = 1 << 20;
const MAX_YOUNG_LIMIT: usize = 32 << 20;
pub(crate) const MIN_FULL_LIMIT: usize = 4 << 20;
/// Room for garbage is earned: each generation gets at most this share of all that has been allocated. A short job stays
/// small, and the collections that a long one spends on getting there are few.
const EARNED_SHARE: u64 = 32;
/// From here on, speed matters more than memory: room is earned much faster, and blocks whose free runs are shorter than
/// `MIN_MEAN_RUN` rest until a full collection.
const LONG_JOB_BYTES: u64 = 192 << 20;
const MIN_MEAN_RUN: u32 = 192;
/// A young phase is at least this many times as large as the stacks were at the last collection.
const STACK_SCAN_SHARE: usize = 4;
/// As a header it has no valid kind, and as a value it is a cell at an address that cannot be mapped.
const POISON: u64 = 0x0001_DBDB_DBDB_DBD0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Young,
    Full,
}

impl Heap {
    /// The kind of collection that is due.
    pub fn due(&self) -> Scope {
        let stressed = self.stress && self.collections % 8 == 7;
        let skips_young = self.resting_young_limit.is_some();
        if stressed || self.abandoned || skips_young || self.bytes_after_collection > self.full_limit {
            Scope::Full
        } else {
            Scope::Young
        }
    }

    /// Starts a collection. Each word of `stacks` that points into a cell, or just past one, keeps it alive.
    pub fn begin(&mut self, scope: Scope, stacks: impl Iterator<Item = usize>) -> Marker {
        self.starter.close(self.runs.iter().filter(|run| run.cursor < run.limit).map(|run| run.cursor));
        for (block, run) in self.current.iter_mut().zip(&mut self.runs) {
            if let Some(block) = block.take() {
                block.frontier.set(run.cursor);
            }
            *run = FreeRun::default();
        }
        // Which cells exist is only known while the marks of the last collection stand.
        let mut roots = Vec::new();
        self.stack_bytes = stacks.size_hint().0 * size_of::<usize>();
        for word in stacks.filter(|&word| word > BLOCK_SIZE && word as u64 & value::NUMBER_TAG == 0) {
            let cell = self.cell_around(word);
            roots.extend(cell);
            if cell.is_none_or(|cell| cell == word) {
                roots.extend(self.cell_around(word - 1));
            }
        }

        if scope == Scope::Full {
            self.mark = next_mark(self.mark);
            self.former_marks =
                self.all_blocks().chain(self.starter.block).map(|block| (block, block.take_marks())).collect();
            self.remembered_cells.clear();
            self.remembered_slots.clear();
        }
        for cell in &self.remembered_cells {
            // SAFETY: a remembered cell is old, and old cells last until a full collection.
            let header = unsafe { cell.as_ref() };
            header.gc.set(header.gc.get() | gc::WATCH_STORES);
        }
        let mut marker = Marker::new(self.mark, scope, std::mem::take(&mut self.remembered_cells));
        // SAFETY: nothing was freed since these slots were written, so each still holds a value that can be read.
        let remembered = self.remembered_slots.drain(..).map(|slot| unsafe { slot.read() });
        roots.extend(remembered.filter(|&bits| value::is_cell(bits)).map(|bits| bits as usize));
        for cell in roots.into_iter().filter_map(|cell| NonNull::new(cell as *mut CellHeader)) {
            // SAFETY: both kinds of root were just shown to be whole cells.
            unsafe { marker.mark(cell) };
        }
        marker
    }

    fn cell_around(&self, address: usize) -> Option<usize> {
        if self.blocks.contains(&(address & !(BLOCK_SIZE - 1))) {
            // SAFETY: it is one of this heap's blocks.
            unsafe { Block::containing(address) }.cell_around(address)
        } else {
            self.starter.cell_around(address).map(|(cell, _)| cell).or_else(|| self.large.cell_around(address))
        }
    }

    /// The blocks that have one size class.
    pub(crate) fn all_blocks(&self) -> impl Iterator<Item = Block> {
        // SAFETY: every listed block was formatted when it was taken.
        self.blocks.iter().map(|&address| unsafe { Block::containing(address) })
    }

    /// Every marked cell, for checking that the barrier missed nothing.
    pub fn marked_cells(&self, marker: &Marker) -> Vec<CellPointer> {
        let small = self
            .all_blocks()
            .flat_map(|block| block.cells().step_by(block.cell_size()).filter(move |&cell| block.is_marked(cell)));
        let cells = small
            .chain(self.starter.marked_cells())
            .chain(self.large.iter())
            .filter_map(|cell| NonNull::new(cell as *mut CellHeader));
        // SAFETY: marked cells are whole, and so is each large cell until it is swept.
        cells.filter(|cell| marker.is_marked(unsafe { cell.as_ref() })).collect()
    }

    /// Gives a collection up, so that a script can be ended at once. Nothing is freed, and until the next collection,
    /// which must be a full one and must be finished, only fresh blocks are used.
    pub fn abandon(&mut self, _marker: Marker) {
        assert!(!std::mem::replace(&mut self.abandoned, true));
        std::mem::take(&mut self.former_marks).into_iter().for_each(|(block, marks)| block.add_marks(marks));
        self.available.iter_mut().for_each(Vec::clear);
    }

    pub fn was_abandoned(&self) -> bool {
        self.abandoned
    }

    /// Ends a collection whose marker has run dry. Unmarked cells cease to exist.
    pub fn finish(&mut self, marker: Marker) {
        let full = marker.scope == Scope::Full;
        (self.abandoned, self.former_marks) = (false, Vec::new());
        self.starter.collected = true;
        self.run_finalizers(&marker);
        // SAFETY: the sweep asks before it frees.
        self.large.sweep(full, |cell| marker.is_marked(unsafe { &*(cell as *const CellHeader) }));

        let mut blocks = std::mem::take(&mut self.used);
        if full {
            self.available.iter_mut().for_each(Vec::clear);
            self.empty.clear();
            blocks = self.all_blocks().collect();
            blocks.sort_unstable_by_key(|block| std::cmp::Reverse(block.address()));
        }
        for block in blocks.drain(..) {
            self.sort_block(block, full);
        }
        self.used = blocks;

        let live = self.old_block_bytes + self.starter.bytes() + self.large.bytes + self.external_bytes;
        self.plan_next(full, live);
        // A steady job is about to fill the same room again.
        let needed = if full && self.is_steady { self.full_limit - live } else { self.young_limit };
        let surplus = self.empty.len().saturating_sub(needed / BLOCK_SIZE + 8);
        for block in &self.empty[..surplus] {
            self.blocks.remove(&block.address());
        }
        // SAFETY: these have no live cell, and the heap has just forgotten them.
        unsafe { pool::give_back(self.empty.drain(..surplus).map(Block::memory)) };
    }

    fn run_finalizers(&mut self, marker: &Marker) {
        let first = if marker.scope == Scope::Full { 0 } else { self.young_finalizers };
        // SAFETY: no cell's memory has been reused yet.
        let is_dead = |(cell, _): &mut (CellPointer, _)| !marker.is_marked(unsafe { cell.as_ref() });
        // SAFETY: a cell is listed once, with its own finalizer, and leaves the list here.
        let freed =
            self.finalizers.extract_if(first.., is_dead).map(|(cell, finalizer)| unsafe { finalizer(cell) }).sum();
        self.remove_external(freed);
        self.young_finalizers = self.finalizers.len();
    }

    /// Counts a block's survivors and files it by how much room it has.
    fn sort_block(&mut self, block: Block, full: bool) {
        let (mut live, capacity) = (block.count_marked_bytes(), block.cells().len() as u32);
        // Each run costs a call, again after every young collection. The room that is left unused counts as taken.
        if block.runs_taken.take() * MIN_MEAN_RUN > capacity - live && !full && self.earlier_bytes > LONG_JOB_BYTES {
            live = capacity;
        }
        self.old_block_bytes = self.old_block_bytes + live as usize - block.live_bytes.replace(live) as usize;
        let frontier = block.frontier.replace(0);
        if self.stress {
            let cells = block.cells().step_by(block.cell_size());
            for cell in
                cells.take_while(|&cell| frontier == 0 || cell < frontier).filter(|&cell| !block.is_marked(cell))
            {
                // SAFETY: the cell is free.
                unsafe { std::slice::from_raw_parts_mut(cell as *mut u64, block.cell_size() / 8) }.fill(POISON);
            }
        }
        if live == 0 {
            self.empty.push(block);
        } else if live as usize <= BLOCK_SIZE * 3 / 4 {
            self.available[block.class as usize].push(block);
        }
    }

    fn plan_next(&mut self, full: bool, live: usize) {
        let earned = (self.earlier_bytes / EARNED_SHARE + self.earlier_bytes.saturating_sub(LONG_JOB_BYTES) / 4)
            .min(128 << 20) as usize;
        self.young_limit = self.resting_young_limit.take().unwrap_or(self.young_limit);
        if full {
            // Small heaps grow faster, since for them the time of a collection matters more than the memory.
            // So do those that are only growing, in which a full collection finds little.
            let is_growing = live > self.full_limit - self.full_limit / 4;
            self.is_steady = !is_growing && self.earlier_bytes > LONG_JOB_BYTES && !self.stress;
            let extra = (earned * 2).max(if is_growing { (live / 2).min(2 * MIN_FULL_LIMIT) } else { 0 });
            self.full_limit =
                (live + live / 2 + live.min(extra).min(128 << 20)).max(MIN_FULL_LIMIT + earned.min(3 * MIN_FULL_LIMIT));
        } else {
            // A longer young phase lets more die, and a shorter one stays in the cache.
            let survived = live.saturating_sub(self.bytes_after_collection);
            let room = self.full_limit.saturating_sub(live);
            if self.is_steady && survived > self.young_bytes / 3 * 2 && room > self.young_limit {
                // Cells are outliving the young phase and then dying, so marking them young is wasted work.
                self.resting_young_limit = Some(std::mem::replace(&mut self.young_limit, room));
            } else if survived > self.young_bytes / 12 {
                self.young_limit = (self.young_limit * 2).min(earned.clamp(MIN_YOUNG_LIMIT, MAX_YOUNG_LIMIT));
            } else if survived < self.young_bytes / 100 {
                self.young_limit = (self.young_limit - self.young_limit / 4).max(MIN_YOUNG_LIMIT);
            }
        }
        // Each collection reads the stacks whole, so a deep recursion that allocates would take quadratic time.
        self.young_limit = self.young_limit.max((self.stack_bytes * STACK_SCAN_SHARE).min(MAX_YOUNG_LIMIT));
        self.collections += 1;
        if self.stress {
            // Each collection checks the whole heap, so a long run with a large heap must collect less often.
            self.young_limit = (live / 64 + self.collections as usize).min(MAX_YOUNG_LIMIT);
        }
        self.bytes_after_collection = live;
        self.earlier_bytes += std::mem::take(&mut self.young_bytes) as u64;
        self.fit_young_limit();
    }

    /// Asks for collections soon enough that the heap does not grow much past `bytes` unnoticed.
    pub fn set_limit(&mut self, bytes: usize) {
        self.limit = bytes;
        self.fit_young_limit();
    }

    fn fit_young_limit(&mut self) {
        let room = self.limit.saturating_sub(self.bytes_after_collection).max(self.limit / 16);
        self.young_limit = self.young_limit.min(room);
    }
}

#[test]
fn a_deep_stack_is_read_less_often() {
    const STACK_WORDS: usize = 1 << 20;
    let signal = std::sync::Arc::new(crate::Signal::default());
    let mut heap = Heap::new(signal.clone(), usize::MAX, false);
    let marker = heap.begin(Scope::Young, std::iter::repeat_n(0, STACK_WORDS));
    heap.finish(marker);
    heap.add_external(STACK_WORDS * size_of::<usize>());
    assert!(!signal.is_raised());
    heap.add_external(MAX_YOUNG_LIMIT);
    assert!(signal.is_raised());
}
