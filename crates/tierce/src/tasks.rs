//! The host's futures, and driving a runtime until a promise has settled.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::ptr::NonNull;
use std::sync::Arc;
use std::task::{self, Poll, Wake, Waker};

use futures_util::stream::{FuturesUnordered, StreamExt};

use crate::fiber::{Fiber, Yielder};
use crate::vm::{self, Termination};
use crate::{Context, Error, ErrorKind, Function, Promise, Result, Value};

/// What to do in the runtime once a host future is ready.
type Delivery = Box<dyn FnOnce(&mut Context) -> Result<()> + Send>;
type HostFuture = Pin<Box<dyn Future<Output = Delivery> + Send>>;

#[derive(Default)]
pub(crate) struct Tasks {
    futures: Option<FuturesUnordered<HostFuture>>,
    /// How many of the futures nobody waits for.
    background: usize,
    fails_on_rejection: bool,
    /// Set while the runtime runs on a fiber.
    pub yielder: Option<NonNull<Yielder>>,
    #[allow(dead_code, reason = "nothing pauses on a platform without fibers")]
    pub paused: bool,
    /// How many of the host's functions are running.
    pub host_frames: u32,
}

impl Tasks {
    #[inline]
    pub fn can_yield(&self) -> bool {
        self.yielder.is_some()
    }

    pub fn is_waiting(&self) -> bool {
        self.futures.as_ref().is_some_and(|futures| futures.len() > self.background)
    }
}

/// What a call waits for.
pub(crate) enum Goal {
    /// A promise to settle. Any other value is there already.
    Settled(Value),
    /// All jobs and host futures to be done.
    Idle,
}

/// Cancels the host's futures unless the call came to its end.
struct CancelOnDrop<'a> {
    cx: &'a mut Context,
    finished: bool,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if !self.finished {
            self.cx.cancel_host_futures();
        }
    }
}

struct Unpark(std::thread::Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Unpark>) {
        self.0.unpark();
    }
}

impl Context {
    /// Runs `deliver` in the runtime once `future` is ready. That happens while a call waits for something.
    pub fn spawn<T: Send + 'static>(
        &mut self,
        future: impl Future<Output = T> + Send + 'static,
        deliver: impl FnOnce(&mut Context, T) -> Result<()> + Send + 'static,
    ) {
        let task = async move {
            let output = future.await;
            Box::new(move |cx: &mut Context| deliver(cx, output)) as Delivery
        };
        self.host().tasks.futures.get_or_insert_default().push(Box::pin(task));
    }

    /// As [`Context::spawn`], but no call waits for this future. It is polled while calls wait for others.
    pub fn spawn_background<T: Send + 'static>(
        &mut self,
        future: impl Future<Output = T> + Send + 'static,
        deliver: impl FnOnce(&mut Context, T) -> Result<()> + Send + 'static,
    ) {
        self.host().tasks.background += 1;
        self.spawn(future, |cx, output| {
            cx.host().tasks.background -= 1;
            deliver(cx, output)
        });
    }

    /// Queues a call of `callback` as a promise job, as `queueMicrotask` does.
    pub fn queue_microtask(&mut self, callback: &Function) -> Result<()> {
        self.enter(|cx| cx.raw(callback).map(|callback| cx.vm().enqueue_call(callback)))
    }

    /// Queues a call of `callback` ahead of the promise jobs or, from one of them, for when they have run out.
    pub fn queue_tick(&mut self, callback: &Function) -> Result<()> {
        self.enter(|cx| cx.raw(callback).map(|callback| cx.vm().enqueue_tick(callback)))
    }

    /// Drops the jobs that a call which threw has left queued. The next call would otherwise run them.
    pub fn discard_jobs(&mut self) {
        self.visit(|cx| cx.vm().discard_jobs());
    }

    /// Makes a call that waits end with [`ErrorKind::UnhandledRejection`] as soon as the jobs have run and left one.
    pub fn set_fail_on_unhandled_rejection(&mut self, on: bool) {
        self.host().tasks.fails_on_rejection = on;
    }

    pub(crate) fn cancel_host_futures(&mut self) {
        (self.host().tasks.futures, self.host().tasks.background) = (None, 0);
        self.host().modules.forget_running_fetches();
    }

    /// Waits until a host future is ready, or a limit is reached.
    fn poll_delivery(&mut self, task: &mut task::Context) -> Poll<Delivery> {
        if !self.wait_within_limits(task.waker()) {
            return Poll::Ready(Box::new(|cx| {
                cx.attempt(|vm| {
                    let reason = Context::of(vm).exceeded_limit();
                    reason.map_or(Ok(()), |reason| Err(vm.terminate(reason)))
                })
            }));
        }
        let futures = self.host().tasks.futures.get_or_insert_default();
        match catch_unwind(AssertUnwindSafe(|| futures.poll_next_unpin(task))) {
            Ok(poll) => poll.map(|delivery| delivery.unwrap_or_else(|| Box::new(|_| Ok(())))),
            Err(_) => Poll::Ready(Box::new(|cx| cx.attempt(|vm| Err(vm.terminate(Termination::Panic))))),
        }
    }

    /// Runs the jobs, and gives the goal's value if it has been reached.
    fn check(&mut self, goal: &Goal) -> Result<Option<Value>> {
        let promise = match goal {
            Goal::Settled(value) => vm::language::Promise::of(self.raw(value)?),
            Goal::Idle => None,
        };
        promise.inspect(|promise| promise.mark_handled());
        self.run_jobs()?;
        let has_failed = promise.is_some_and(|promise| matches!(promise.outcome(), Some(Err(_))));
        if self.host().tasks.fails_on_rejection
            && !has_failed
            && let Some(error) = self.take_unhandled_rejection()
        {
            return Err(error.with_kind(ErrorKind::UnhandledRejection));
        }
        let waiting = self.host().tasks.is_waiting();
        match (goal, promise.map(|promise| promise.outcome())) {
            (Goal::Idle, _) => Ok((!waiting).then_some(Value::UNDEFINED)),
            (Goal::Settled(value), None) => Ok(Some(value.clone())),
            (_, Some(Some(Ok(value)))) => Ok(Some(self.root(value))),
            (_, Some(Some(Err(reason)))) => Err(Error::from_value(self, reason)),
            (_, Some(None)) if waiting => Ok(None),
            (_, Some(None)) => Err(Error::of_kind(
                ErrorKind::Stalled,
                "Error",
                "The promise is pending, and nothing is left that could settle it",
            )),
        }
    }

    fn deliver(&mut self, delivery: Delivery, goal: &Goal) -> Result<Option<Value>> {
        self.take_idle_samples();
        self.run_host_code(delivery).map_err(|throw| Error::from_throw(self, throw))?;
        self.check(goal)
    }

    /// Does a piece of an async call, and yields to the executor whenever that has run for too long.
    async fn in_slices<T: Send>(&mut self, work: impl FnOnce(&mut Context) -> Result<T> + Send) -> Result<T> {
        let mut fiber = Fiber::new(self, work)?;
        poll_fn(move |task| {
            fiber.resume().map(Poll::Ready).unwrap_or_else(|| {
                task.waker().wake_by_ref();
                Poll::Pending
            })
        })
        .await
    }

    /// An async call: runs `start`, and then jobs and host futures until its goal is reached.
    pub(crate) async fn drive(&mut self, start: impl FnOnce(&mut Context) -> Result<Goal> + Send) -> Result<Value> {
        self.refuse_nested_wait()?;
        self.begin_call();
        let mut call = CancelOnDrop { cx: self, finished: false };
        let first = call.cx.in_slices(|cx| start(cx).map(|goal| (cx.check(&goal), goal))).await;
        let (mut progress, goal) = first.unwrap_or_else(|error| (Err(error), Goal::Idle));
        while let Ok(None) = progress {
            let delivery = poll_fn(|task| call.cx.poll_delivery(task)).await;
            progress = call.cx.in_slices(|cx| cx.deliver(delivery, &goal)).await;
            // Futures that are always ready must not keep the executor's other tasks waiting.
            yield_now().await;
        }
        call.finished = true;
        progress.map(|value| value.unwrap_or(Value::UNDEFINED))
    }

    /// As [`Context::drive`], but blocks the thread.
    pub(crate) fn block(&mut self, start: impl FnOnce(&mut Context) -> Result<Goal>) -> Result<Value> {
        self.refuse_nested_wait()?;
        self.begin_call();
        let (mut progress, goal) =
            self.visit(|cx| cx.timed(|cx| start(cx).and_then(|goal| Ok((cx.check(&goal)?, goal)))))?;
        loop {
            if let Some(value) = progress {
                return Ok(value);
            }
            let waker = Waker::from(Arc::new(Unpark(std::thread::current())));
            match self.poll_delivery(&mut task::Context::from_waker(&waker)) {
                Poll::Ready(delivery) => progress = self.visit(|cx| cx.timed(|cx| cx.deliver(delivery, &goal)))?,
                Poll::Pending => std::thread::park(),
            }
        }
    }

    fn refuse_nested_wait(&mut self) -> Result<()> {
        self.check_stack();
        if self.vm().is_entered() {
            return Err(Error::new("A host function cannot wait for a promise; it can return one, or be async"));
        }
        Ok(())
    }

    /// Runs jobs and host futures until there are none.
    pub async fn idle(&mut self) -> Result<()> {
        self.drive(|_| Ok(Goal::Idle)).await.map(drop)
    }

    /// As [`Context::idle`], but blocks the thread. The host's futures must then need no executor.
    pub fn block_until_idle(&mut self) -> Result<()> {
        self.block(|_| Ok(Goal::Idle)).map(drop)
    }

    /// The earliest rejection that still has no handler and has not been taken. At most 64 are kept between calls.
    pub fn take_unhandled_rejection(&mut self) -> Option<Error> {
        self.visit(|cx| {
            let (promise, reason) = cx.vm().take_unhandled_rejection()?;
            Some(Error::from_value(cx, reason).rejecting(cx.root(promise.value())))
        })
    }

    /// A promise that is settled with what `future` gives.
    pub fn promise_of(&mut self, future: impl Future<Output: crate::IntoJs + Send> + Send + 'static) -> Promise {
        let promise = self.visit(|cx| {
            let promise = vm::language::Promise::new(cx.vm());
            Promise::wrap(cx, promise)
        });
        let pending = promise.clone();
        self.spawn(future, move |cx, output| pending.settle(cx, output));
        promise
    }
}

async fn yield_now() {
    let mut yielded = false;
    poll_fn(move |task| {
        if std::mem::replace(&mut yielded, true) {
            return Poll::Ready(());
        }
        task.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
