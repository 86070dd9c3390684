//! The process-wide supply of blocks.

use std::alloc::{Layout, alloc, handle_alloc_error};
use std::ptr::NonNull;
use std::sync::{Mutex, PoisonError};

use crate::block::BLOCK_SIZE;

const CHUNK_BLOCKS: usize = 64;
/// Idle blocks beyond this many have their pages given back to the system.
const MAX_WARM_BLOCKS: usize = 256;

struct Pool {
    /// Blocks whose pages are probably still mapped.
    warm: Vec<usize>,
    cold: Vec<usize>,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { warm: Vec::new(), cold: Vec::new() });

pub fn take() -> NonNull<u8> {
    let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let address = pool.warm.pop().or_else(|| pool.cold.pop()).unwrap_or_else(|| {
        const LAYOUT: Layout = match Layout::from_size_align(CHUNK_BLOCKS * BLOCK_SIZE, BLOCK_SIZE) {
            Ok(layout) => layout,
            Err(_) => panic!("the block size is a power of two"),
        };
        // SAFETY: the layout is not empty.
        let chunk = unsafe { alloc(LAYOUT) } as usize;
        if chunk == 0 {
            handle_alloc_error(LAYOUT);
        }
        pool.cold.extend((1..CHUNK_BLOCKS).rev().map(|index| chunk + index * BLOCK_SIZE));
        chunk
    });
    NonNull::new(address as *mut u8).expect("the pool holds only allocated blocks")
}

/// # Safety
/// The blocks must have come from [`take`], and must not be used again.
pub unsafe fn give_back(blocks: impl Iterator<Item = NonNull<u8>>) {
    let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let mut surplus = Vec::new();
    for block in blocks {
        let list = if pool.warm.len() < MAX_WARM_BLOCKS { &mut pool.warm } else { &mut surplus };
        list.push(block.as_ptr() as usize);
    }
    surplus.sort_unstable();
    for run in surplus.chunk_by(|a, b| a + BLOCK_SIZE == *b) {
        // SAFETY: the caller gave these blocks up, and nobody can take them while the pool is locked.
        unsafe { discard_pages(run[0], run.len() * BLOCK_SIZE) };
    }
    pool.cold.append(&mut surplus);
}

#[cfg(unix)]
unsafe fn discard_pages(start: usize, length: usize) {
    // SAFETY: `sysconf` has no preconditions.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    // A page may be larger than a block, and its other blocks may be in use.
    let (start, end) = (start.next_multiple_of(page), (start + length) / page * page);
    if start < end {
        // SAFETY: nothing needs what these pages hold, and they stay mapped.
        unsafe { libc::madvise(start as *mut libc::c_void, end - start, libc::MADV_DONTNEED) };
    }
}

#[cfg(not(unix))]
unsafe fn discard_pages(_start: usize, _length: usize) {}
