//! The interrupt word: one comparison that serves stack overflow and every request to stop at a safe point.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum Request {
    Collect = 1,
    /// Compile jobs have finished.
    Install = 2,
    /// The host wants the script to end.
    Terminate = 4,
}

/// Any thread may raise it; the runtime's thread serves it.
#[derive(Default)]
#[repr(C)]
pub struct Signal {
    /// The lowest allowed native stack pointer, or `usize::MAX` while raised.
    word: AtomicUsize,
    requests: AtomicU32,
}

impl Signal {
    pub fn raise(&self, request: Request) {
        self.requests.fetch_or(request as u32, Ordering::SeqCst);
        self.word.store(usize::MAX, Ordering::SeqCst);
    }

    #[inline(always)]
    pub fn is_raised(&self) -> bool {
        self.word.load(Ordering::Relaxed) == usize::MAX
    }

    /// Lowers the word and gives a test for the requests that had been made.
    pub fn take(&self, stack_limit: usize) -> impl Fn(Request) -> bool + use<> {
        // In this order, a request that comes in between is either taken now or leaves the word raised.
        self.word.store(stack_limit, Ordering::SeqCst);
        let requests = self.requests.swap(0, Ordering::SeqCst);
        move |request| requests & request as u32 != 0
    }

    /// Changes the stack limit and keeps pending requests.
    pub fn set_stack_limit(&self, stack_limit: usize) {
        let _ = self.word.fetch_update(Ordering::SeqCst, Ordering::Relaxed, |word| {
            (word != usize::MAX && word != stack_limit).then_some(stack_limit)
        });
    }

    pub fn is_requested(&self, request: Request) -> bool {
        self.requests.load(Ordering::Relaxed) & request as u32 != 0
    }
}
