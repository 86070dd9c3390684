//! What the host can do in a runtime, from outside or from inside a host function.

use std::any::{Any, TypeId};
use std::collections::HashMap;

use crate::convert::Raw;
use crate::handles::Roots;
use crate::limits::Limits;
use crate::vm::{self, Completion, Source, Vm};
use crate::{Error, FromJs, Function, HostFunction, IntoJs, Object, Result, Script};

/// A runtime in use. A [`crate::Runtime`] dereferences to one, and a host function can take one as its first parameter.
// It is unsized so that safe code cannot swap two runtimes in the middle of a call.
#[repr(transparent)]
pub struct Context([Vm]);

/// What this crate keeps in a runtime.
#[derive(Default)]
pub(crate) struct Host {
    pub roots: Roots,
    pub limits: Limits,
    /// Why the script is being ended, while a host function that it called has the error.
    pub ending: Option<vm::Termination>,
    state: HashMap<TypeId, Box<dyn Any + Send>>,
}
vm::trace_fields!(Host: roots);

impl Context {
    #[inline(always)]
    pub(crate) fn of(vm: &mut Vm) -> &mut Context {
        // SAFETY: the type is a transparent wrapper.
        unsafe { &mut *(std::ptr::from_mut(std::slice::from_mut(vm)) as *mut Context) }
    }

    pub(crate) fn of_ref(vm: &Vm) -> &Context {
        // SAFETY: the type is a transparent wrapper.
        unsafe { &*(std::ptr::from_ref(std::slice::from_ref(vm)) as *const Context) }
    }

    #[inline(always)]
    pub(crate) fn vm(&mut self) -> &mut Vm {
        &mut self.0[0]
    }

    #[inline]
    pub(crate) fn host(&mut self) -> &mut Host {
        self.vm().extension()
    }

    /// Runs `body`, which may hold the runtime's raw values. From outside, that is one call for the time limit.
    #[inline]
    pub(crate) fn enter<T>(&mut self, body: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
        if self.vm().is_entered() {
            return body(self);
        }
        self.start_clock();
        let result = self.vm().enter(|vm| body(Context::of(vm)));
        self.stop_clock();
        result
    }

    /// Runs something that can throw.
    #[inline]
    pub(crate) fn attempt<T>(&mut self, body: impl FnOnce(&mut Vm) -> Completion<T>) -> Result<T> {
        body(self.vm()).map_err(|throw| Error::from_throw(self, throw))
    }

    /// Runs something that gives a value, and converts that.
    #[inline]
    pub(crate) fn evaluate<T: FromJs>(&mut self, body: impl FnOnce(&mut Context) -> Result<vm::Value>) -> Result<T> {
        self.enter(|cx| {
            let value = body(cx)?;
            T::from_raw(cx, Raw(value))
        })
    }

    /// Runs `source` as a classic script, and gives the value of its last statement.
    pub fn eval<T: FromJs>(&mut self, source: &str) -> Result<T> {
        self.eval_named("<eval>", source)
    }

    /// As [`Context::eval`], with a file name for stacks and errors.
    pub fn eval_named<T: FromJs>(&mut self, name: &str, source: &str) -> Result<T> {
        let source = Source::new(name, source.as_bytes());
        self.evaluate(|cx| cx.attempt(|vm| vm.run_source(source)))
    }

    /// Runs a compiled script, and gives the value of its last statement.
    pub fn run<T: FromJs>(&mut self, script: &Script) -> Result<T> {
        self.evaluate(|cx| cx.attempt(|vm| vm.run_script(script.template.clone())))
    }

    /// The global object.
    pub fn globals(&mut self) -> Object {
        self.vm().enter(|vm| {
            let global = vm.realm().global(vm);
            Object(Context::of(vm).root(global.value()))
        })
    }

    /// A global variable, declared in any way. One that does not exist is `undefined`.
    pub fn global<T: FromJs>(&mut self, name: &str) -> Result<T> {
        self.evaluate(|cx| cx.attempt(|vm| vm.global_variable(name))).map_err(|error| error.inside(name))
    }

    /// Sets a property of the global object.
    pub fn set_global(&mut self, name: &str, value: impl IntoJs) -> Result<()> {
        self.globals().set(self, name, value)
    }

    /// Makes a Rust closure a global function. See [`HostFunction`] for the closures that will do.
    pub fn define<Shape>(&mut self, name: &str, function: impl HostFunction<Shape, Output: IntoJs>) -> Result<()> {
        let function = Function::new(self, name, function);
        self.globals().define_hidden(self, name, function)
    }

    /// Keeps a value in the runtime, for host functions to find by its type. Gives the one that it replaces.
    pub fn set_state<T: Any + Send>(&mut self, state: T) -> Option<T> {
        self.host().state.insert(TypeId::of::<T>(), Box::new(state))?.downcast().ok().map(|old| *old)
    }

    /// The value of this type that [`Context::set_state`] was given.
    pub fn state<T: Any + Send>(&mut self) -> Option<&mut T> {
        self.host().state.get_mut(&TypeId::of::<T>())?.downcast_mut()
    }

    /// Frees all that scripts and handles can no longer reach. The runtime also does this by itself.
    pub fn collect_garbage(&mut self) {
        self.vm().enter(Vm::collect_garbage);
    }

    /// The bytes that count towards the memory limit now, garbage included.
    pub fn memory_used(&self) -> usize {
        self.0[0].memory_used()
    }
}
