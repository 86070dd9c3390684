//! Cells too large for a block, each allocated on its own.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::collections::BTreeMap;

use tierce_layout::allocator::GRANULE;

#[derive(Default)]
pub struct LargeCells {
    /// The size of each cell, by address.
    sizes: BTreeMap<usize, usize>,
    young: Vec<usize>,
    pub bytes: usize,
}

fn layout(size: usize) -> Layout {
    Layout::from_size_align(size, GRANULE).expect("callers bound the size of a cell")
}

impl LargeCells {
    pub fn allocate(&mut self, size: usize) -> usize {
        // SAFETY: a large cell is not empty.
        let address = unsafe { alloc(layout(size)) } as usize;
        if address == 0 {
            handle_alloc_error(layout(size));
        }
        self.sizes.insert(address, size);
        self.young.push(address);
        self.bytes += size;
        address
    }

    pub fn cell_around(&self, address: usize) -> Option<usize> {
        let (&cell, &size) = self.sizes.range(..=address).next_back()?;
        (address < cell + size).then_some(cell)
    }

    pub fn size_of(&self, cell: usize) -> Option<usize> {
        self.sizes.get(&cell).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.sizes.keys().copied()
    }

    /// Frees the dead among the young cells, or among all.
    pub fn sweep(&mut self, all: bool, is_live: impl Fn(usize) -> bool) {
        let mut candidates = std::mem::take(&mut self.young);
        if all {
            candidates = self.iter().collect();
        }
        for cell in candidates.into_iter().filter(|&cell| !is_live(cell)) {
            let size = self.sizes.remove(&cell).expect("every large cell is listed");
            self.bytes -= size;
            // SAFETY: `allocate` made it with this layout, and nothing can reach it.
            unsafe { dealloc(cell as *mut u8, layout(size)) };
        }
    }
}

impl Drop for LargeCells {
    fn drop(&mut self) {
        self.sweep(true, |_| false);
    }
}
