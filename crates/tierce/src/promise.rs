//! Promises, and the calls that wait for them.

use crate::convert::{Inside, Raw};
use crate::handles::handle_type;
use crate::host::FUNCTION;
use crate::tasks::Goal;
use crate::vm::bytecode::{CompileOptions, compile_script};
use crate::vm::{self, language};
use crate::{Arguments, Context, FromJs, Function, HostFunction, IntoJs, Object, Result, Value};

/// A handle to a promise.
///
/// ```
/// let mut js = tierce::Runtime::new();
/// js.define_async("double", |x: u32| async move { x * 2 })?;
/// let promise: tierce::Promise = js.eval("double(4).then(double)")?;
/// assert_eq!(promise.block::<u32>(&mut js)?, 16);
/// # Ok::<(), tierce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Promise(Object);
handle_type!(Promise: Object, "a promise", |value| language::Promise::of(value).is_some());

impl Promise {
    pub(crate) fn wrap(cx: &mut Context, promise: language::Promise) -> Promise {
        Promise(Object(cx.root(promise.value())))
    }

    /// Settles a pending promise that only the host can settle.
    pub(crate) fn settle(&self, cx: &mut Context, output: impl IntoJs) -> Result<()> {
        let outcome = output.into_raw(cx, Inside).map(|raw| raw.0).map_err(|error| error.to_thrown(cx));
        let promise = language::Promise::of(cx.raw(self)?);
        cx.attempt(|vm| promise.map_or(Ok(()), |promise| promise.settle(vm, outcome)))
    }

    /// Runs the runtime's jobs and host futures until the promise has settled. A rejection is the error.
    ///
    /// This works on any executor. Dropping the future cancels the host's futures, and a promise that nothing could
    /// settle any more gives [`crate::ErrorKind::Stalled`] at once.
    pub async fn wait<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        cx.drive(|_| Ok(Goal::Settled(self.clone().into()))).await?.to(cx)
    }

    /// As [`Promise::wait`], but blocks the thread. The host's futures must then need no executor.
    pub fn block<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        cx.block(|_| Ok(Goal::Settled(self.clone().into())))?.to(cx)
    }
}

impl Function {
    /// Makes an async Rust closure a JavaScript function that returns a promise.
    pub fn new_async<Shape, F>(cx: &mut Context, name: &str, function: F) -> Function
    where
        F: HostFunction<Shape, Output: Future<Output: IntoJs + Send> + Send + 'static>,
    {
        let body = move |cx: &mut Context, incoming: &mut _| match function.call(cx, incoming) {
            Ok(future) => cx.promise_of(future).into_raw(cx, Inside),
            // An async function rejects, and never throws.
            Err(error) => cx.promise_of(std::future::ready(Err::<(), _>(error))).into_raw(cx, Inside),
        };
        cx.new_function(&FUNCTION, name, F::LENGTH, Box::new(body))
    }

    /// Calls the function and, if it gives a promise, waits for that as [`Promise::wait`] does.
    pub async fn call_async<T: FromJs>(&self, cx: &mut Context, arguments: impl Arguments + Send) -> Result<T> {
        let start = |cx: &mut Context| {
            // Conversions are the host's code, across which the call must not change threads.
            let arguments = cx.without_yielding(|cx| {
                arguments.with_raw(cx, Inside, |cx, values| Ok(vm::Array::of_any(cx.vm(), Raw::values(values))))
            })?;
            let function = cx.raw(self)?;
            let result = cx.attempt(|vm| {
                vm.call_parts(function, vm::Value::UNDEFINED, Some(arguments), &[], vm::Value::UNDEFINED)
            })?;
            Ok(Goal::Settled(cx.root(result)))
        };
        cx.drive(start).await?.to(cx)
    }
}

impl Context {
    pub(crate) fn without_yielding<T>(&mut self, body: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
        self.run_host_code(|cx| Ok(body(cx))).map_err(|throw| crate::Error::from_throw(self, throw))?
    }

    /// Makes an async Rust closure a global function that returns a promise.
    pub fn define_async<Shape, F>(&mut self, name: &str, function: F) -> Result<()>
    where
        F: HostFunction<Shape, Output: Future<Output: IntoJs + Send> + Send + 'static>,
    {
        let function = Function::new_async(self, name, function);
        self.globals().define_hidden(self, name, function)
    }

    /// Runs a script that may use `await` at its top level, to its end, and gives the value of its last statement.
    pub async fn eval_async<T: FromJs>(&mut self, source: &str) -> Result<T> {
        self.drive(|cx| cx.start_snippet(source)).await?.to(self)
    }

    /// As [`Context::eval_async`], but blocks the thread. The host's futures must then need no executor.
    pub fn eval_blocking<T: FromJs>(&mut self, source: &str) -> Result<T> {
        self.block(|cx| cx.start_snippet(source))?.to(self)
    }

    fn start_snippet(&mut self, source: &str) -> Result<Goal> {
        let source = vm::Source::new("<eval>", source.as_bytes());
        let promise: Value = self.evaluate(|cx| {
            cx.attempt(|vm| {
                let compiled = vm.compile(|options| {
                    compile_script(source.clone(), &CompileOptions { top_level_await: true, ..options.clone() })
                });
                let script = compiled.map_err(|error| vm.compile_error(&source, error))?;
                vm.run_script(script)
            })
        })?;
        Ok(Goal::Settled(promise))
    }
}
