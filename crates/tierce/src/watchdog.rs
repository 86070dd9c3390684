//! The one thread that watches the clock for all runtimes. It starts when the first of them needs it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use futures_util::task::AtomicWaker;

use crate::vm::{Request, Signal};

/// Nanoseconds since the clock was first read.
pub(crate) type Moment = u64;
pub(crate) const NEVER: Moment = u64::MAX;

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

pub(crate) fn after(start: Moment, duration: Duration) -> Moment {
    start.saturating_add(duration.as_nanos().try_into().unwrap_or(NEVER))
}

pub(crate) fn moment_of(instant: Instant) -> Moment {
    after(0, instant.saturating_duration_since(*EPOCH))
}

pub(crate) fn now() -> Moment {
    after(0, EPOCH.elapsed())
}

/// What other threads know of a runtime.
pub(crate) struct Watch {
    signal: Arc<Signal>,
    /// Wakes a call that is waiting for host futures.
    pub waker: AtomicWaker,
    pub interrupted: AtomicBool,
    alarm: AtomicU64,
    /// When the watchdog will next look. Setting an alarm that is no earlier than that takes no lock.
    next_check: AtomicU64,
}

impl Watch {
    pub fn new(signal: Arc<Signal>) -> Watch {
        Watch {
            signal,
            waker: AtomicWaker::new(),
            interrupted: false.into(),
            alarm: NEVER.into(),
            next_check: NEVER.into(),
        }
    }

    /// Gets the runtime's attention, whether it is running or waiting.
    pub fn ring(&self) {
        self.signal.raise(Request::Terminate);
        self.waker.wake();
    }

    /// Rings at `time`, in place of any earlier wish.
    #[inline]
    pub fn set_alarm(self: &Arc<Watch>, time: Moment) {
        self.alarm.store(time, SeqCst);
        if time < self.next_check.load(SeqCst) {
            WATCHDOG.check_at(time, self);
        }
    }

    fn key(&self) -> (Moment, usize) {
        (self.next_check.load(SeqCst), std::ptr::from_ref(self) as usize)
    }

    /// A long limit would otherwise leave an entry for each runtime that has come and gone.
    pub fn retire(&self) {
        if self.next_check.load(SeqCst) != NEVER {
            WATCHDOG.checks().remove(&self.key());
        }
    }
}

/// By time, and then by address to tell runtimes apart.
type Checks = BTreeMap<(Moment, usize), Weak<Watch>>;

struct Watchdog {
    checks: Mutex<Checks>,
    changed: Condvar,
}

static WATCHDOG: LazyLock<Watchdog> = LazyLock::new(|| {
    let thread = std::thread::Builder::new().name("tierce-watchdog".into());
    thread.spawn(|| WATCHDOG.run()).expect("a time limit needs a thread to watch the clock");
    Watchdog { checks: Mutex::default(), changed: Condvar::new() }
});

impl Watchdog {
    fn checks(&self) -> MutexGuard<'_, Checks> {
        self.checks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn check_at(&self, time: Moment, watch: &Arc<Watch>) {
        let mut checks = self.checks();
        if checks.first_key_value().is_none_or(|(first, _)| time < first.0) {
            self.changed.notify_one();
        }
        checks.remove(&watch.key());
        watch.next_check.store(time, SeqCst);
        checks.insert(watch.key(), Arc::downgrade(watch));
    }

    fn run(&self) {
        let mut checks = self.checks();
        loop {
            let time = now();
            let Some(due) = checks.first_entry().filter(|first| first.key().0 <= time) else {
                let pause = Duration::from_nanos(checks.first_key_value().map_or(NEVER, |(first, _)| first.0) - time);
                checks = self.changed.wait_timeout(checks, pause).unwrap_or_else(PoisonError::into_inner).0;
                continue;
            };
            let Some(watch) = due.remove().upgrade() else { continue };
            // In this order, an alarm that is being set either is seen here or asks for a check of its own.
            watch.next_check.store(NEVER, SeqCst);
            let alarm = watch.alarm.load(SeqCst);
            // A waker is the executor's code, which must not run under our lock.
            drop(checks);
            if alarm <= time {
                watch.ring();
            } else if alarm != NEVER {
                self.check_at(alarm, &watch);
            }
            drop(watch);
            checks = self.checks();
        }
    }
}
