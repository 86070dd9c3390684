//! Runs compile jobs on one pool of worker threads that all runtimes of the process share.
//!
//! Each runtime owns a [`Queue`]. It prepares a [`Job`], submits it, and goes on running; a worker executes the job and
//! calls the queue's `notify`; the runtime collects the [`Outcome`] at its next safe point. Every job that was accepted
//! yields exactly one outcome, so the runtime always learns when a function may be queued again.

mod pool;
mod queue;

use std::sync::atomic::{AtomicBool, Ordering};

pub use queue::{Config, Queue, Ticket};

/// Work that owns all its input.
pub trait Job: Send + 'static {
    type Output: Send + 'static;

    /// Does the work, on any thread. A long job looks at `cancellation` between its passes and may return `None` once
    /// that is set.
    fn execute(self, cancellation: &Cancellation) -> Option<Self::Output>;
}

/// Tells a running job that nobody wants its result.
#[derive(Debug, Default)]
pub struct Cancellation(AtomicBool);

impl Cancellation {
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// The flag itself, for code that does not depend on this crate.
    pub fn flag(&self) -> &AtomicBool {
        &self.0
    }
}

/// How a job ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome<T> {
    Done(T),
    /// It was flushed, before or while it ran.
    Cancelled,
    Panicked,
}
