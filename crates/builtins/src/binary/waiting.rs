//! Waiting on shared memory, for all the runtimes of the process.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tierce_vm::language::{Promise, Reaction};
use tierce_vm::{Backing, Buffer, Completion, Trace, Tracer, Value, Vm};

/// How long a blocked runtime may take to notice that it has been interrupted.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// The address that each waiter waits on, and its ticket, which orders those on one address. Being notified is being
/// taken off this list by someone else.
static WAITERS: Mutex<BTreeSet<(usize, u64)>> = Mutex::new(BTreeSet::new());
static NOTIFIED: Condvar = Condvar::new();
static NEXT_TICKET: AtomicU64 = AtomicU64::new(0);

type Waiters = MutexGuard<'static, BTreeSet<(usize, u64)>>;

fn waiters() -> Waiters {
    WAITERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sleeps until somebody is notified, the deadline comes, or it is time to poll.
fn sleep(waiters: Waiters, deadline: Option<Instant>) {
    let remaining = deadline.map_or(POLL_INTERVAL, |deadline| deadline.saturating_duration_since(Instant::now()));
    drop(NOTIFIED.wait_timeout(waiters, remaining.min(POLL_INTERVAL)));
}

pub struct Waiter {
    entry: (usize, u64),
    deadline: Option<Instant>,
    /// Keeps the address from being reused.
    _memory: Option<Arc<Backing>>,
}

impl Waiter {
    /// Joins the list if `is_expected` says so, with no notification in between.
    pub fn enlist(
        buffer: Buffer,
        address: usize,
        timeout: Option<Duration>,
        is_expected: impl FnOnce() -> Completion<bool>,
    ) -> Completion<Option<Waiter>> {
        let mut waiters = waiters();
        Ok(is_expected()?.then(|| {
            let entry = (address, NEXT_TICKET.fetch_add(1, Ordering::Relaxed));
            waiters.insert(entry);
            Waiter {
                entry,
                deadline: timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
                _memory: buffer.backing(),
            }
        }))
    }

    fn is_over(&self, waiters: &Waiters) -> bool {
        !waiters.contains(&self.entry) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Stops waiting, and gives the outcome.
    pub fn leave(self) -> &'static str {
        let was_listed = waiters().remove(&self.entry);
        if was_listed { "timed-out" } else { "ok" }
    }

    pub fn block(self, vm: &mut Vm) -> Completion<&'static str> {
        loop {
            let waiters = waiters();
            if self.is_over(&waiters) {
                drop(waiters);
                return Ok(self.leave());
            }
            sleep(waiters, self.deadline);
            vm.poll()?;
        }
    }

    pub fn into_promise(self, vm: &mut Vm) -> Promise {
        let promise = Promise::new(vm);
        vm.extension::<Agent>().pending.push((self, promise));
        schedule_check(vm);
        promise
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        waiters().remove(&self.entry);
    }
}

/// Wakes the first `count` waiters on an address, and gives how many there were.
pub fn notify(vm: &mut Vm, address: usize, count: usize) -> usize {
    let woken = waiters().extract_if((address, 0)..=(address, u64::MAX), |_| true).take(count).count();
    NOTIFIED.notify_all();
    schedule_check(vm);
    woken
}

/// A runtime's part in all this.
#[derive(Default)]
struct Agent {
    can_block: bool,
    has_peers: bool,
    pending: Vec<(Waiter, Promise)>,
    is_check_scheduled: bool,
}

impl Trace for Agent {
    fn trace(&self, tracer: &mut Tracer) {
        self.pending.iter().for_each(|(_, promise)| tracer.visit(*promise));
    }
}

/// Lets `Atomics.wait` block the runtime's thread.
pub fn allow_blocking(vm: &mut Vm) {
    vm.extension::<Agent>().can_block = true;
}

/// Notes that another thread shares memory with the runtime.
pub fn note_peer(vm: &mut Vm) {
    vm.extension::<Agent>().has_peers = true;
}

pub fn can_block(vm: &mut Vm) -> bool {
    vm.extension::<Agent>().can_block
}

fn schedule_check(vm: &mut Vm) {
    let agent = vm.extension::<Agent>();
    if !agent.pending.is_empty() && !std::mem::replace(&mut agent.is_check_scheduled, true) {
        vm.enqueue_job(Reaction::new(Value::UNDEFINED, |vm, _, _| check_pending(vm)), Ok(Value::UNDEFINED));
    }
}

/// Settles the promises of the waits that are over. It stays in the job queue while other jobs run, and once it is alone
/// it sleeps for the others: those with a deadline, and all if there are other agents to notify them.
fn check_pending(vm: &mut Vm) -> Completion<()> {
    vm.extension::<Agent>().is_check_scheduled = false;
    loop {
        let waiters = waiters();
        let pending = &mut vm.extension::<Agent>().pending;
        let Some(position) = pending.iter().position(|(waiter, _)| waiter.is_over(&waiters)) else {
            let deadline = pending.iter().filter_map(|(waiter, _)| waiter.deadline).min();
            if !vm.has_jobs() {
                if deadline.is_none() && !vm.extension::<Agent>().has_peers {
                    return Ok(());
                }
                sleep(waiters, deadline);
            }
            schedule_check(vm);
            return Ok(());
        };
        drop(waiters);
        let (waiter, promise) = pending.remove(position);
        let outcome = vm.new_string(waiter.leave());
        promise.settle(vm, Ok(outcome.value()))?;
    }
}
