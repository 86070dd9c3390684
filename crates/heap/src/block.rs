//! A block: cells of one size, after a header that holds their mark bits.

use std::cell::Cell;
use std::ops::Range;
use std::ptr::NonNull;

use tierce_layout::allocator::{GRANULE, MAX_SMALL_SIZE, size_of_class};

pub const BLOCK_SIZE: usize = 32 << 10;
const MARK_WORDS: usize = BLOCK_SIZE / GRANULE / 64;
pub const CELLS_OFFSET: usize = size_of::<BlockHeader>();
const _: () = assert!(CELLS_OFFSET.is_multiple_of(GRANULE) && CELLS_OFFSET + 4 * MAX_SMALL_SIZE <= BLOCK_SIZE);

pub type Marks = [u64; MARK_WORDS];

#[repr(C, align(16))]
pub struct BlockHeader {
    /// One bit per granule, set at the start of each marked cell.
    marks: [Cell<u64>; MARK_WORDS],
    /// Every unmarked cell below this address was allocated since the last collection.
    pub frontier: Cell<usize>,
    cell_size: u32,
    /// How many free runs the allocator has begun here since the last collection.
    pub runs_taken: Cell<u32>,
    pub class: u32,
    /// The bytes in marked cells when they were last counted.
    pub live_bytes: Cell<u32>,
    end_offset: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(NonNull<BlockHeader>);

impl std::ops::Deref for Block {
    type Target = BlockHeader;

    #[inline(always)]
    fn deref(&self) -> &BlockHeader {
        // SAFETY: a `Block` is only made for a formatted block, and its heap keeps none after giving the block back.
        unsafe { self.0.as_ref() }
    }
}

impl Block {
    /// # Safety
    /// `memory` must be an aligned block that nothing else uses.
    pub unsafe fn format(memory: NonNull<u8>, class: usize) -> Block {
        let cell_size = size_of_class(class);
        let header = BlockHeader {
            marks: [const { Cell::new(0) }; MARK_WORDS],
            frontier: Cell::new(0),
            cell_size: cell_size as u32,
            runs_taken: Cell::new(0),
            class: class as u32,
            live_bytes: Cell::new(0),
            end_offset: (BLOCK_SIZE - (BLOCK_SIZE - CELLS_OFFSET) % cell_size) as u32,
        };
        // SAFETY: the caller hands the memory over.
        unsafe { memory.cast().write(header) };
        Block(memory.cast())
    }

    /// # Safety
    /// `address` must be inside a formatted block.
    #[inline(always)]
    pub unsafe fn containing(address: usize) -> Block {
        // SAFETY: a block starts at a nonzero multiple of its size.
        Block(unsafe { NonNull::new_unchecked((address & !(BLOCK_SIZE - 1)) as *mut BlockHeader) })
    }

    pub fn memory(self) -> NonNull<u8> {
        self.0.cast()
    }

    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    pub fn cell_size(self) -> usize {
        self.cell_size as usize
    }

    pub fn cells(self) -> Range<usize> {
        self.address() + CELLS_OFFSET..self.address() + self.end_offset as usize
    }

    /// Where the mark of a cell is, if the cell lies in a block.
    #[inline(always)]
    pub fn mark_address(cell: usize) -> usize {
        cell / BLOCK_SIZE * BLOCK_SIZE + std::mem::offset_of!(BlockHeader, marks) + cell % BLOCK_SIZE / GRANULE / 8
    }

    #[inline(always)]
    pub fn mark(self, cell: usize) {
        let granule = cell % BLOCK_SIZE / GRANULE;
        let word = &self.marks[granule / 64];
        word.set(word.get() | 1 << (granule % 64));
    }

    #[inline(always)]
    pub fn is_marked(self, cell: usize) -> bool {
        let granule = cell % BLOCK_SIZE / GRANULE;
        self.marks[granule / 64].get() >> (granule % 64) & 1 != 0
    }

    pub fn take_marks(self) -> Marks {
        self.marks.each_ref().map(Cell::take)
    }

    pub fn add_marks(self, marks: Marks) {
        self.marks.iter().zip(marks).for_each(|(word, added)| word.set(word.get() | added));
    }

    pub fn count_marked_bytes(self) -> u32 {
        self.marks.iter().map(|word| word.get().count_ones()).sum::<u32>() * self.cell_size
    }

    /// The first unmarked cell from the cell `from` on or, where cells are too large to tell quickly, `from` itself.
    #[inline]
    fn skip_marked_words(self, from: usize) -> usize {
        let (granules, first) = (self.cell_size() / GRANULE, (from - self.address()) / GRANULE);
        if granules >= 64 {
            return from;
        }
        // Cells do not overlap, so this product has a bit for each granule of each marked cell.
        let spread = |word: u64| u128::from(word) * u128::from((1u64 << granules) - 1);
        let mut carried = (1u64 << (first % 64)) - 1;
        for index in first / 64..MARK_WORDS {
            let occupied = spread(self.marks[index].get());
            let free = !(occupied as u64 | carried);
            if free != 0 {
                return self.address() + (index * 64 + free.trailing_zeros() as usize) * GRANULE;
            }
            carried = (occupied >> 64) as u64;
        }
        self.address() + BLOCK_SIZE
    }

    /// The first run of unmarked cells at or after the cell `from`.
    pub fn free_run(self, mut from: usize) -> Option<Range<usize>> {
        let end = self.cells().end;
        from = self.skip_marked_words(from);
        while from < end && self.is_marked(from) {
            from += self.cell_size();
        }
        if from >= end {
            return None;
        }
        let granule = from % BLOCK_SIZE / GRANULE;
        let mut index = granule / 64;
        let mut word = self.marks[index].get() & u64::MAX << (granule % 64);
        while word == 0 {
            index += 1;
            let Some(next) = self.marks.get(index) else { return Some(from..end) };
            word = next.get();
        }
        Some(from..self.address() + (index * 64 + word.trailing_zeros() as usize) * GRANULE)
    }

    /// The cell around `address`, if it survived the last collection or was allocated since.
    pub fn cell_around(self, address: usize) -> Option<usize> {
        let cells = self.cells();
        if !cells.contains(&address) {
            return None;
        }
        let cell = address - ((address - cells.start) as u32 % self.cell_size) as usize;
        (cell < self.frontier.get() || self.is_marked(cell)).then_some(cell)
    }
}
