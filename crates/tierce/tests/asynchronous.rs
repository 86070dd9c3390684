//! Promises, host futures and modules.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::task::Waker;
use std::time::{Duration, Instant};

use tierce::{
    Attributes, Context, Error, ErrorKind, Function, Module, ModuleLoader, ModuleSource, Object, Promise, Result,
    Runtime, Stress,
};

fn with_host_futures(mut js: Runtime) -> Result<Runtime> {
    js.define_async("double", |x: u32| async move {
        tokio::task::yield_now().await;
        x.checked_mul(2).ok_or("too large")
    })?;
    js.define_async("never", std::future::pending::<()>)?;
    Ok(js)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_snippet_awaits_host_futures_on_another_task() -> Result<()> {
    let mut js = with_host_futures(Runtime::builder().stress(Stress::Gc).build())?;
    let task = async move {
        let sum: u32 = js.eval_async("const [a, b] = await Promise.all([double(1), double(20)]); a + b").await?;
        let message: String = js.eval_async("await double(2 ** 31).catch((error) => error.message)").await?;
        Ok::<_, Error>((sum, message, js.global::<u32>("a")?))
    };
    assert_eq!(tokio::spawn(task).await.unwrap()?, (42, "too large".into(), 2));
    Ok(())
}

#[tokio::test]
async fn a_promise_that_cannot_settle_is_an_error_at_once() -> Result<()> {
    let mut js = Runtime::new();
    let stuck: Promise = js.eval("new Promise(() => {})")?;
    assert_eq!(stuck.wait::<()>(&mut js).await.unwrap_err().kind(), ErrorKind::Stalled);
    let fail: Function = js.eval("async () => { Promise.reject(new Error('lost')); throw new Error('seen'); }")?;
    assert_eq!(fail.call_async::<()>(&mut js, ()).await.unwrap_err().message(), "seen");
    assert_eq!(js.take_unhandled_rejection().unwrap().message(), "lost");
    assert!(js.take_unhandled_rejection().is_none());
    Ok(())
}

#[tokio::test]
async fn a_long_loop_lets_other_tasks_run() -> Result<()> {
    let (mut js, ticks) =
        (Runtime::builder().yield_interval(Duration::from_millis(1)).build(), Arc::new(AtomicU32::new(0)));
    let seen = ticks.clone();
    js.define("ticks", move || seen.load(Ordering::Relaxed))?;
    tokio::spawn(async move {
        while ticks.fetch_add(1, Ordering::Relaxed) < 5 {
            tokio::task::yield_now().await;
        }
    });
    // The executor has one thread, so this ends only if the loop pauses.
    let spin: Function = js.eval("() => { const kept = { n: 1 }; while (ticks() < 5) [kept]; return kept.n; }")?;
    assert_eq!(spin.call_async::<u32>(&mut js, ()).await?, 1);
    Ok(())
}

#[test]
fn dropping_or_leaking_a_call_leaves_the_runtime_usable() -> Result<()> {
    let (mut js, held) = (Runtime::builder().yield_interval(Duration::from_millis(1)).build(), Arc::new(()));
    let captured = held.clone();
    js.define_async("hold", move || {
        let held = captured.clone();
        async move {
            std::future::pending::<()>().await;
            drop(held);
        }
    })?;
    let spin: Function =
        js.eval("var finished = false; () => { hold(); try { for (;;); } finally { finished = true; } }")?;
    let mut task = std::task::Context::from_waker(Waker::noop());
    assert!(pin!(spin.call_async::<()>(&mut js, ())).poll(&mut task).is_pending());
    assert_eq!((Arc::strong_count(&held), js.global::<bool>("finished")?), (2, false));

    let mut leaked = Box::pin(spin.call_async::<()>(&mut js, ()));
    assert!(leaked.as_mut().poll(&mut task).is_pending());
    std::mem::forget(leaked);
    js.collect_garbage();
    assert_eq!(js.eval::<u32>("1 + 1")?, 2);
    Ok(())
}

#[tokio::test]
async fn a_time_limit_counts_running_and_a_deadline_counts_waiting() -> Result<()> {
    let mut js = with_host_futures(Runtime::builder().time_limit(Duration::from_millis(200)).build())?;
    js.define_async("pause", || tokio::time::sleep(Duration::from_millis(250)))?;
    let run: Function = js.eval("(source) => eval(`(async () => { ${source} })()`)")?;
    run.call_async::<()>(&mut js, ("await pause()",)).await?;
    let endless = run.call_async::<()>(&mut js, ("for (;;) await double(1)",)).await;
    assert_eq!(endless.unwrap_err().kind(), ErrorKind::TimeLimit);

    js.set_deadline(Some(Instant::now() + Duration::from_millis(20)));
    assert_eq!(run.call_async::<()>(&mut js, ("await never()",)).await.unwrap_err().kind(), ErrorKind::TimeLimit);
    js.set_deadline(None);
    let interrupt = js.interrupt_handle();
    tokio::spawn(async move { interrupt.interrupt() });
    assert_eq!(run.call_async::<()>(&mut js, ("await never()",)).await.unwrap_err().kind(), ErrorKind::Interrupted);
    Ok(())
}

struct Remote;

impl ModuleLoader for Remote {
    fn load(&self, _: &mut Context, name: &str, _: &Attributes) -> Result<ModuleSource> {
        let source = match name {
            "app/tax.js" => {
                ModuleSource::Text("import rates from '../rates.json'; export const rate = await rates.vat;".into())
            }
            "rates.json" => ModuleSource::Json("\u{FEFF}{ \"vat\": 0.25 }".into()),
            _ => return Err(Error::new(format_args!("no module {name}"))),
        };
        Ok(ModuleSource::later(async { Ok(source) }))
    }
}

#[test]
fn modules_come_from_a_loader_and_from_rust() -> Result<()> {
    let source = "import { rate } from './tax.js'; import { round } from 'host'; export const gross = (net) => round(net * (1 + rate));";
    let main = Module::compile("app/main.js", source)?;
    for _ in 0..2 {
        let mut js = Runtime::builder().stress(Stress::Gc).build();
        let (exports, round) = (Object::new(&mut js), Function::new(&mut js, "round", f64::round));
        exports.set(&mut js, "round", round)?;
        js.define_module("host", ModuleSource::Exports(exports))?;
        js.set_module_loader(Remote);
        assert_eq!(js.run_module(&main)?.call_method::<u32>(&mut js, "gross", (10,))?, 13);
        assert_eq!(js.import("absent").block::<()>(&mut js).unwrap_err().message(), "no module absent");
    }
    Ok(())
}
