//! Rust closures as JavaScript functions.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::convert::{Inside, Raw};
use crate::vm::{self, Call, Completion, Flags, Native, NativeFunction, Payload, Termination, Vm, names};
use crate::{Context, FromJs, Function, IntoJs, Object, Rest, Result};

/// The `this` of a host function, as any one of its parameters.
#[derive(Clone, Debug)]
pub struct This<T>(pub T);

/// The arguments of a host function that have not been converted yet.
pub struct Incoming {
    pub(crate) call: Call,
    next: usize,
}

pub trait Parameter: Sized {
    /// What it adds to the function's `length`.
    const LENGTH: u32 = 0;

    fn take(cx: &mut Context, incoming: &mut Incoming) -> Result<Self>;
}

impl<T: FromJs> Parameter for T {
    const LENGTH: u32 = 1;

    #[inline]
    fn take(cx: &mut Context, incoming: &mut Incoming) -> Result<T> {
        incoming.next += 1;
        let index = incoming.next - 1;
        T::from_raw(cx, Raw(incoming.call.arg(index))).map_err(|error| error.at_index(index).inside("arguments"))
    }
}

impl<T: FromJs> Parameter for Rest<T> {
    fn take(cx: &mut Context, incoming: &mut Incoming) -> Result<Rest<T>> {
        (incoming.next..incoming.call.args().len()).map(|_| T::take(cx, incoming)).collect::<Result<_>>().map(Rest)
    }
}

impl<T: FromJs> Parameter for This<T> {
    fn take(cx: &mut Context, incoming: &mut Incoming) -> Result<This<T>> {
        T::from_raw(cx, Raw(incoming.call.this())).map(This).map_err(|error| error.inside("this"))
    }
}

/// A closure that scripts can call: `Fn(A, B, …) -> R`, or `Fn(&mut Context, A, B, …) -> R` to call back into JavaScript.
///
/// It takes up to eight [`FromJs`] parameters, of which a missing one is `undefined`, and may have a [`This`] and a
/// final [`Rest`]. It gives an [`IntoJs`], which may be a `Result`. `Shape` only tells the forms apart.
///
/// ```
/// use tierce::{Context, Function, Rest};
///
/// let mut js = tierce::Runtime::new();
/// js.define("sum", |Rest(numbers): Rest<f64>| numbers.iter().sum::<f64>())?;
/// js.define("withTen", |cx: &mut Context, f: Function| f.call::<f64>(cx, (10,)))?;
/// assert_eq!(js.eval::<f64>("withTen((x) => sum(x, 1, 2))")?, 13.0);
/// # Ok::<(), tierce::Error>(())
/// ```
pub trait HostFunction<Shape>: Send + 'static {
    /// What it gives.
    type Output;
    #[doc(hidden)]
    const LENGTH: u32;
    #[doc(hidden)]
    fn call(&self, cx: &mut Context, incoming: &mut Incoming) -> Result<Self::Output>;
}

/// Marks the closures that take a context.
pub struct WithContext;

macro_rules! host_functions {
    ($(($($name:ident)*))*) => {$(
        #[allow(non_snake_case)]
        impl<Closure, R, $($name: Parameter),*> HostFunction<fn($($name),*) -> R> for Closure
        where
            Closure: Fn($($name),*) -> R + Send + 'static,
        {
            type Output = R;
            const LENGTH: u32 = 0 $(+ $name::LENGTH)*;

            #[inline]
            fn call(&self, _cx: &mut Context, _incoming: &mut Incoming) -> Result<R> {
                Ok(self($($name::take(_cx, _incoming)?),*))
            }
        }

        #[allow(non_snake_case)]
        impl<Closure, R, $($name: Parameter),*> HostFunction<(WithContext, fn($($name),*) -> R)> for Closure
        where
            Closure: Fn(&mut Context, $($name),*) -> R + Send + 'static,
        {
            type Output = R;
            const LENGTH: u32 = 0 $(+ $name::LENGTH)*;

            #[inline]
            fn call(&self, cx: &mut Context, _incoming: &mut Incoming) -> Result<R> {
                $(let $name = $name::take(cx, _incoming)?;)*
                Ok(self(cx, $($name),*))
            }
        }
    )*};
}
host_functions!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H));

type Body = dyn Fn(&mut Context, &mut Incoming) -> Result<Raw> + Send;

type SharedBody = dyn Fn(&mut Context, &mut Incoming) -> Result<Raw> + Send + Sync;

pub(crate) enum HostClosure {
    /// With the function's name.
    Own(Box<Body>, Box<str>),
    Shared(Arc<SharedBody>),
}
vm::trace_fields!(HostClosure);

impl Payload for HostClosure {
    fn duplicate(&self, _: &mut Vm, _: &vm::Relocation) -> Result<HostClosure, vm::Unfreezable> {
        match self {
            HostClosure::Shared(body) => Ok(HostClosure::Shared(body.clone())),
            HostClosure::Own(_, name) => {
                Err(vm::Unfreezable(format!("the host function `{name}`, which is not a shared one")))
            }
        }
    }
}

pub(crate) static FUNCTION: Native = Native::new("", 0, call_host);
pub(crate) static CONSTRUCTOR: Native = Native::constructor("", 0, call_host);

fn call_host(vm: &mut Vm, call: Call) -> Completion<vm::Value> {
    let closure = call.data::<HostClosure>();
    let body: &Body = match &**closure {
        HostClosure::Own(body, _) => body,
        HostClosure::Shared(body) => &**body,
    };
    Context::of(vm).run_host_code(|cx| Ok(body(cx, &mut Incoming { call, next: 0 })?.0))
}

impl Context {
    /// Runs the host's own code on behalf of a script. Its error is thrown, and a panic ends the script.
    #[inline]
    pub(crate) fn run_host_code<T>(&mut self, body: impl FnOnce(&mut Context) -> Result<T>) -> Completion<T> {
        // A panic must not unwind through generated code.
        self.host().tasks.host_frames += 1;
        let outcome = catch_unwind(AssertUnwindSafe(|| body(self)));
        let host = self.host();
        host.tasks.host_frames -= 1;
        match (outcome, host.ending.take()) {
            (Ok(Ok(value)), None) => Ok(value),
            (Ok(Err(error)), None) => {
                let thrown = error.to_thrown(self);
                Err(self.vm().throw(thrown))
            }
            (_, ending) => Err(self.vm().terminate(ending.unwrap_or(Termination::Panic))),
        }
    }

    /// A function object that runs `body`.
    pub(crate) fn new_function(
        &mut self,
        native: &'static Native,
        name: &str,
        length: u32,
        body: Box<Body>,
    ) -> Function {
        self.wrap_closure(native, name, length, HostClosure::Own(body, name.into()))
    }

    fn wrap_closure(&mut self, native: &'static Native, name: &str, length: u32, closure: HostClosure) -> Function {
        self.visit(|cx| {
            let vm = cx.vm();
            let data = vm.new_record(closure).value();
            let (function, name) = (NativeFunction::new(vm, native, data).object(), vm.new_string(name));
            function.put(vm, names::length, length.into(), Flags::CONFIGURABLE);
            function.put(vm, names::name, name.value(), Flags::CONFIGURABLE);
            Function(Object(cx.root(function.value())))
        })
    }
}

impl Function {
    /// Makes a Rust closure a JavaScript function. A handle that the closure holds lives as long as the function.
    pub fn new<Shape, F: HostFunction<Shape, Output: IntoJs>>(cx: &mut Context, name: &str, function: F) -> Function {
        cx.new_function(
            &FUNCTION,
            name,
            F::LENGTH,
            Box::new(move |cx, incoming| function.call(cx, incoming)?.into_raw(cx, Inside)),
        )
    }

    /// As [`Function::new`], but the function can be part of an [`crate::Image`], whose runtimes then share the closure.
    pub fn new_shared<Shape, F: HostFunction<Shape, Output: IntoJs> + Sync>(
        cx: &mut Context,
        name: &str,
        function: F,
    ) -> Function {
        let body = move |cx: &mut Context, incoming: &mut Incoming| function.call(cx, incoming)?.into_raw(cx, Inside);
        cx.wrap_closure(&FUNCTION, name, F::LENGTH, HostClosure::Shared(Arc::new(body)))
    }
}
