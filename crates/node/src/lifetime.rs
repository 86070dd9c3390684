//! How a program ends: `process.exit`, and the events on the way there.

use tierce::{Arguments, Context, Error, FromJs, Function, Object, Promise, Result, Value};

struct Exit(Option<u8>);

pub(crate) fn exit(cx: &mut Context, status: i32) -> Result<()> {
    cx.set_state(Exit(Some(status as u8)));
    cx.interrupt_handle().interrupt();
    cx.check_limits()
}

/// The status that a script has given to `process.exit`, which ends its call with [`tierce::ErrorKind::Interrupted`].
pub fn requested_exit(cx: &mut Context) -> Option<u8> {
    cx.state::<Exit>().and_then(|exit| exit.0)
}

/// Calls a hook of `process.js`. If no script has touched `process`, nobody is listening.
fn notify<T: FromJs + Default>(cx: &mut Context, hook: &str, arguments: impl Arguments) -> Result<T> {
    let module = cx.stash().get::<Option<Object>>(cx, "node:process")?;
    module.map_or_else(|| Ok(T::default()), |module| module.call_method(cx, hook, arguments))
}

/// Gives the error back unless a listener for `uncaughtException` or `unhandledRejection` takes it.
fn offer(cx: &mut Context, error: Error) -> Result<()> {
    let Some(thrown) = error.thrown() else { return Err(error) };
    let (thrown, promise) = (thrown.clone(), error.rejected_promise().cloned());
    // As one call, so that no queued job runs before the listeners have, or at all if there are none.
    let ask = Function::new(cx, "", move |cx: &mut Context| {
        let is_taken = notify(cx, "onUncaught", (&thrown, promise.clone()));
        if !matches!(is_taken, Ok(true)) {
            cx.discard_jobs();
        }
        is_taken
    });
    let is_taken: bool = ask.call(cx, ())?;
    if is_taken { Ok(()) } else { Err(error) }
}

fn drain(cx: &mut Context, mut main: Option<Promise>) -> Result<()> {
    loop {
        let step = if let Some(main) = &main { main.block(cx) } else { cx.block_until_idle() };
        match step {
            Ok(()) if main.is_none() => return Ok(()),
            step => step.or_else(|error| offer(cx, error))?,
        }
        if let Some(promise) = &main {
            main = promise.contents::<Vec<Value>>(cx)?.is_empty().then(|| promise.clone());
        }
    }
}

/// Runs a program to its end as Node does, and gives its exit status. It blocks the thread.
///
/// `started` is the outcome of running a script, or the promise of importing a module. Jobs and timers then run until
/// there are none. An uncaught error or unhandled rejection is the result, unless a listener on `process` takes it.
///
/// ```
/// let mut js = tierce::Runtime::new();
/// tierce_node::install(&mut js);
/// let started = js.eval("setImmediate(() => process.exit(7))").map(|()| None);
/// assert_eq!(tierce_node::run_to_end(&mut js, started)?, 7);
/// # Ok::<(), tierce::Error>(())
/// ```
pub fn run_to_end(cx: &mut Context, started: Result<Option<Promise>>) -> Result<u8> {
    cx.set_fail_on_unhandled_rejection(true);
    let run = || {
        let main = started.or_else(|error| offer(cx, error).map(|()| None))?;
        drain(cx, main)?;
        while notify(cx, "onIdle", ())? {
            let is_revived: bool = notify(cx, "hasWork", ())?;
            drain(cx, None)?;
            if !is_revived {
                break;
            }
        }
        Result::<()>::Ok(())
    };
    let outcome = match run() {
        Ok(()) => notify::<i32>(cx, "onEnd", (false,)).map(|status| status as u8),
        Err(error) if error.thrown().is_some() => notify::<()>(cx, "onEnd", (true,)).and(Err(error)),
        Err(error) => Err(error),
    };
    cx.set_state(Exit(None)).and_then(|exit| exit.0).map_or(outcome, Ok)
}
