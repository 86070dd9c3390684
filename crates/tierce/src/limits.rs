//! Time limits and interrupts. One thread watches the clock for all runtimes, and starts when the first needs it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use crate::Context;
use crate::vm::{Request, Signal, Termination, Vm};

const NEVER: u64 = u64::MAX;

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(NEVER)
}

fn now() -> u64 {
    nanoseconds(EPOCH.elapsed())
}

/// What other threads know of a runtime.
struct Watch {
    signal: Arc<Signal>,
    /// When the running call must end.
    end: AtomicU64,
    /// When the watchdog will next look. Calls that end sooner than that need not tell it anything.
    next_check: AtomicU64,
    interrupted: AtomicBool,
}

#[derive(Default)]
pub(crate) struct Limits {
    pub time_limit: Option<Duration>,
    deadline: Option<Instant>,
    /// The running time of the call so far, counting earlier polls of an async one.
    pub spent: Duration,
    /// Set while a call that has limits is running.
    started: Option<u64>,
    watch: Option<Arc<Watch>>,
}

/// Ends a runtime's script from any thread.
#[derive(Clone)]
pub struct InterruptHandle(Arc<Watch>);

impl InterruptHandle {
    /// Ends the running call with [`crate::ErrorKind::Interrupted`] or, if there is none, the next one to run a script.
    pub fn interrupt(&self) {
        self.0.interrupted.store(true, SeqCst);
        self.0.signal.raise(Request::Terminate);
    }
}

impl std::fmt::Debug for InterruptHandle {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("InterruptHandle")
    }
}

impl Context {
    /// A handle that can end this runtime's scripts from any thread.
    pub fn interrupt_handle(&mut self) -> InterruptHandle {
        InterruptHandle(self.watch().clone())
    }

    /// Changes [`crate::Builder::time_limit`], from the next call on.
    pub fn set_time_limit(&mut self, limit: Option<Duration>) {
        self.host().limits.time_limit = limit;
    }

    /// From the next call on, ends every call with [`crate::ErrorKind::TimeLimit`] once this moment has passed.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.host().limits.deadline = deadline;
    }

    fn watch(&mut self) -> &Arc<Watch> {
        if self.host().limits.watch.is_none() {
            let signal = self.vm().shared_signal.clone();
            let watch = Watch { signal, end: NEVER.into(), next_check: NEVER.into(), interrupted: false.into() };
            self.host().limits.watch = Some(Arc::new(watch));
        }
        self.host().limits.watch.as_ref().expect("it was just made")
    }

    #[inline]
    pub(crate) fn start_clock(&mut self) {
        let limits = &mut self.host().limits;
        if limits.time_limit.is_none() && limits.deadline.is_none() {
            return;
        }
        let start = *limits.started.insert(now());
        let allowed =
            limits.time_limit.map(|limit| start.saturating_add(nanoseconds(limit.saturating_sub(limits.spent))));
        let deadline = limits.deadline.map(|deadline| nanoseconds(deadline.saturating_duration_since(*EPOCH)));
        let end = allowed.unwrap_or(NEVER).min(deadline.unwrap_or(NEVER));
        let watch = self.watch();
        watch.end.store(end, SeqCst);
        if end <= start {
            watch.signal.raise(Request::Terminate);
        } else if end < watch.next_check.load(SeqCst) {
            WATCHDOG.check_at(end, watch);
        }
    }

    #[inline]
    pub(crate) fn stop_clock(&mut self) {
        let limits = &mut self.host().limits;
        if let (Some(_), Some(watch)) = (limits.started.take(), &limits.watch) {
            watch.end.store(NEVER, SeqCst);
        }
    }
}

pub(crate) fn reason_to_terminate(vm: &mut Vm) -> Option<Termination> {
    let watch = Context::of(vm).watch();
    if watch.interrupted.swap(false, SeqCst) {
        return Some(Termination::Interrupted);
    }
    (watch.end.load(SeqCst) <= now()).then_some(Termination::TimeLimit)
}

struct Watchdog {
    /// By time, and then by address to tell runtimes apart.
    checks: Mutex<BTreeMap<(u64, usize), Weak<Watch>>>,
    changed: Condvar,
}

static WATCHDOG: LazyLock<Watchdog> = LazyLock::new(|| {
    let thread = std::thread::Builder::new().name("tierce-watchdog".into());
    thread.spawn(|| WATCHDOG.run()).expect("a time limit needs a thread to watch the clock");
    Watchdog { checks: Mutex::default(), changed: Condvar::new() }
});

impl Watchdog {
    fn check_at(&self, time: u64, watch: &Arc<Watch>) {
        let mut checks = self.checks.lock().unwrap_or_else(PoisonError::into_inner);
        let address = Arc::as_ptr(watch) as usize;
        checks.remove(&(watch.next_check.swap(time, SeqCst), address));
        if checks.first_key_value().is_none_or(|(first, _)| time < first.0) {
            self.changed.notify_one();
        }
        checks.insert((time, address), Arc::downgrade(watch));
    }

    fn run(&self) {
        let mut checks = self.checks.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let time = now();
            while let Some(due) = checks.first_entry().filter(|first| first.key().0 <= time) {
                let ((_, address), weak) = due.remove_entry();
                let Some(watch) = weak.upgrade() else { continue };
                // In this order, a call that starts now either is seen here or asks for a check of its own.
                watch.next_check.store(NEVER, SeqCst);
                match watch.end.load(SeqCst) {
                    NEVER => {}
                    end if end <= time => watch.signal.raise(Request::Terminate),
                    end => {
                        watch.next_check.store(end, SeqCst);
                        checks.insert((end, address), weak);
                    }
                }
            }
            let pause = Duration::from_nanos(checks.first_key_value().map_or(NEVER, |(first, _)| first.0) - time);
            checks = self.changed.wait_timeout(checks, pause).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

impl Drop for Limits {
    fn drop(&mut self) {
        // A long limit would otherwise keep an entry for each runtime that has come and gone.
        if let Some(watch) = self.watch.as_ref().filter(|watch| watch.next_check.load(SeqCst) != NEVER) {
            let mut checks = WATCHDOG.checks.lock().unwrap_or_else(PoisonError::into_inner);
            checks.remove(&(watch.next_check.load(SeqCst), Arc::as_ptr(watch) as usize));
        }
    }
}
