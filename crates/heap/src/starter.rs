//! A new heap's first cells, of all sizes, side by side in one block.
//!
//! A block for each size class would touch a page each, which would be most of a fresh runtime. This block is filled
//! once, in short runs, and its dead cells are not reused.

use std::ops::Range;

use tierce_layout::allocator::size_of_class;

use crate::block::Block;
use crate::pool;

const RUN_SIZE: usize = 384;

struct Run {
    cells: Range<usize>,
    cell_size: usize,
}

#[derive(Default)]
pub(crate) struct Starter {
    pub block: Option<Block>,
    /// In order of address.
    runs: Vec<Run>,
    /// Set when the first collection begins.
    closed: bool,
    /// Set when it has ended, from when on only marked cells exist.
    pub collected: bool,
}

impl Starter {
    pub fn take_run(&mut self, class: usize) -> Option<Range<usize>> {
        if self.closed {
            return None;
        }
        // SAFETY: the block is fresh from the pool.
        let block = *self.block.get_or_insert_with(|| unsafe { Block::format(pool::take(), 0) });
        let (start, cell_size) =
            (self.runs.last().map_or(block.cells().start, |run| run.cells.end), size_of_class(class));
        let cells = Some(start..start + (RUN_SIZE / cell_size).max(1) * cell_size)
            .filter(|cells| cells.end <= block.cells().end)?;
        self.runs.push(Run { cells: cells.clone(), cell_size });
        Some(cells)
    }

    fn run_around(&self, address: usize) -> Option<usize> {
        let index = self.runs.partition_point(|run| run.cells.start <= address).checked_sub(1)?;
        self.runs[index].cells.contains(&address).then_some(index)
    }

    /// Gives out no more runs, and forgets the unused end of each, which starts at one of `cursors`.
    pub fn close(&mut self, cursors: impl Iterator<Item = usize>) {
        if !std::mem::replace(&mut self.closed, true) {
            for cursor in cursors {
                self.run_around(cursor).inspect(|&index| self.runs[index].cells.end = cursor);
            }
        }
    }

    /// The cell around `address` and its size, if it exists.
    pub fn cell_around(&self, address: usize) -> Option<(usize, usize)> {
        let run = &self.runs[self.run_around(address)?];
        let cell = address - (address - run.cells.start) % run.cell_size;
        (!self.collected || self.block?.is_marked(cell)).then_some((cell, run.cell_size))
    }

    pub fn marked_cells(&self) -> impl Iterator<Item = usize> {
        let cells = self.runs.iter().flat_map(|run| run.cells.clone().step_by(run.cell_size));
        cells.filter(|&cell| self.block.is_some_and(|block| block.is_marked(cell)))
    }

    pub fn bytes(&self) -> usize {
        self.runs.first().zip(self.runs.last()).map_or(0, |(first, last)| last.cells.end - first.cells.start)
    }
}
