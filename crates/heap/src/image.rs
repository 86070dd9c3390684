//! Copies of whole cells, from which any number of heaps can start.

use tierce_layout::allocator::{CLASS_COUNT, GRANULE, class_of};
use tierce_layout::header::gc;

use crate::block::{BLOCK_SIZE, Block, CELLS_OFFSET};
use crate::marker::next_mark;
use crate::{CellHeader, CellPointer, Heap, Marker, Scope};

const GRANULE_BITS: u32 = (BLOCK_SIZE / GRANULE).ilog2();

/// A cell of an image: the number of its region, and its granule there.
#[derive(Clone, Copy)]
pub struct Place(pub u32);

impl Place {
    pub fn region(self) -> usize {
        (self.0 >> GRANULE_BITS) as usize
    }

    /// The byte offset in the region.
    pub fn offset(self) -> usize {
        (self.0 as usize & ((1 << GRANULE_BITS) - 1)) * GRANULE
    }
}

/// What becomes one block, or one large cell.
struct Region {
    class: Option<usize>,
    words: Vec<u64>,
}

/// Cells packed side by side. The pointers in them are as they were, and are the owner's to mend.
#[derive(Default)]
pub struct CellImage {
    regions: Vec<Region>,
    /// The region that each class is filling.
    open: [Option<usize>; CLASS_COUNT],
}

impl CellImage {
    /// Copies a marked cell of `heap`.
    pub fn add(&mut self, heap: &Heap, cell: CellPointer) -> Place {
        let (size, is_large) = heap.extent_of(cell);
        let class = (!is_large).then(|| class_of(size));
        let has_room = |&index: &usize| self.regions[index].words.len() * 8 + size <= BLOCK_SIZE - CELLS_OFFSET;
        let index = class.and_then(|class| self.open[class]).filter(has_room).unwrap_or_else(|| {
            self.regions.push(Region { class, words: Vec::new() });
            self.regions.len() - 1
        });
        class.inspect(|&class| self.open[class] = Some(index));
        let words = &mut self.regions[index].words;
        let start = words.len();
        words.resize(start + size.div_ceil(8), 0);
        // SAFETY: both have `size` bytes. A cell's spare room was never written, so it is read as a stack's words are.
        unsafe {
            let copy = words.as_mut_ptr().add(start).cast::<u8>();
            (0..size).for_each(|byte| copy.add(byte).write(cell.cast::<u8>().add(byte).read_volatile()));
            let header = &*copy.cast::<CellHeader>();
            header.gc.set(header.gc.get() & (gc::WIDE | gc::LARGE) | gc::MARK_A | gc::WATCH_STORES);
        }
        Place(((index << GRANULE_BITS) | (start * 8 / GRANULE)) as u32)
    }

    /// The words of a region, from the cell at `place` on.
    pub fn words_mut(&mut self, place: Place) -> &mut [u64] {
        &mut self.regions[place.region()].words[place.offset() / 8..]
    }

    pub fn size(&self) -> usize {
        self.regions.iter().map(|region| region.words.len() * 8).sum()
    }
}

impl Heap {
    /// The size of a cell, and whether it is a large one.
    pub fn extent_of(&self, cell: CellPointer) -> (usize, bool) {
        let address = cell.as_ptr() as usize;
        if let Some((_, size)) = self.starter.cell_around(address) {
            return (size, false);
        }
        // SAFETY: a cell of this heap that is not large lies in a block.
        self.large
            .size_of(address)
            .map_or_else(|| (unsafe { Block::containing(address) }.cell_size(), false), |size| (size, true))
    }

    /// All cells that survived the last collection.
    pub fn old_cells(&self) -> Vec<CellPointer> {
        self.marked_cells(&Marker::new(self.mark, Scope::Young, Vec::new()))
    }

    /// A marker to which no old cell is marked, for listing what one cell refers to. See [`Marker::take_found`].
    pub fn probe(&self) -> Marker {
        Marker::new(next_mark(self.mark), Scope::Full, Vec::new())
    }

    /// Gives a heap that has never collected the image's cells, as old ones. Gives the address of each region.
    pub fn adopt(&mut self, image: &CellImage) -> Vec<usize> {
        assert!(self.collections == 0);
        let place = |region: &Region| {
            let size = region.words.len() * 8;
            let start = match region.class {
                Some(class) => self.adopt_block(class, size),
                None => self.large.allocate(size),
            };
            // SAFETY: that much memory was just set aside.
            unsafe { (start as *mut u64).copy_from_nonoverlapping(region.words.as_ptr(), region.words.len()) };
            start
        };
        let starts = image.regions.iter().map(place).collect();
        self.bytes_after_collection = self.old_block_bytes + self.large.bytes;
        self.full_limit += self.bytes_after_collection * 2;
        starts
    }

    fn adopt_block(&mut self, class: usize, size: usize) -> usize {
        let block = self.new_block(class);
        let start = block.cells().start;
        (start..start + size).step_by(block.cell_size()).for_each(|cell| block.mark(cell));
        block.live_bytes.set(size as u32);
        self.old_block_bytes += size;
        if size + block.cell_size() <= block.cells().len() {
            self.available[class].push(block);
        }
        start
    }
}

impl Marker {
    /// The cells that a probe has been shown since this was last called. It leaves them as they were.
    pub fn take_found(&mut self) -> Vec<CellPointer> {
        let found: Vec<_> = std::iter::from_fn(|| self.pop()).collect();
        for cell in &found {
            // SAFETY: the marker was given whole cells.
            let header = unsafe { cell.as_ref() };
            header.gc.set(header.gc.get() & !self.mark | next_mark(next_mark(self.mark)));
        }
        found
    }
}
