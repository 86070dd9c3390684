//! The allocator's fast path: `cell = run.cursor; run.cursor += size`, unless that passes `run.limit`.
//!
//! Memory comes uninitialized. Allocation never collects, and a cell must be whole by the next point that can.

pub const GRANULE: usize = 16;
/// Up to this size there is a class for each multiple of [`GRANULE`].
pub const MAX_EXACT_SIZE: usize = 256;
const LARGER_SIZES: [usize; 16] =
    [320, 384, 448, 528, 640, 784, 1040, 1296, 1616, 2064, 2688, 3232, 4048, 4624, 6480, 8112];
pub const CLASS_COUNT: usize = MAX_EXACT_SIZE / GRANULE + LARGER_SIZES.len();
pub const MAX_SMALL_SIZE: usize = LARGER_SIZES[LARGER_SIZES.len() - 1];

/// Free space for one size class.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct FreeRun {
    pub cursor: usize,
    pub limit: usize,
}

/// The class that serves `size` bytes, which must be from 1 to [`MAX_SMALL_SIZE`].
#[inline(always)]
pub const fn class_of(size: usize) -> usize {
    if size <= MAX_EXACT_SIZE {
        return (size - 1) / GRANULE;
    }
    let mut larger = 0;
    while LARGER_SIZES[larger] < size {
        larger += 1;
    }
    MAX_EXACT_SIZE / GRANULE + larger
}

#[inline(always)]
pub const fn size_of_class(class: usize) -> usize {
    if class < MAX_EXACT_SIZE / GRANULE {
        (class + 1) * GRANULE
    } else {
        LARGER_SIZES[class - MAX_EXACT_SIZE / GRANULE]
    }
}
