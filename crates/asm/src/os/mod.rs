//! What differs between operating systems: executable mappings, forks and the bounds of a thread's stack.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

use std::ops::Range;

pub(crate) use system::{HAS_EXECUTABLE_MEMORY, Mapping, around_fork};

/// The usable addresses of the current stack, which grows down from the end of the range. Only the first call on a
/// thread asks the system. `None` if the system does not say, or if the caller runs on a stack that is not the thread's
/// own, as in a coroutine.
pub fn stack_bounds() -> Option<Range<usize>> {
    thread_local! {
        static BOUNDS: Option<Range<usize>> = system::stack_bounds();
    }
    let marker = 0u8;
    BOUNDS.with(Clone::clone).filter(|bounds| bounds.contains(&(&raw const marker).addr()))
}
