//! Rust types as JavaScript classes.

use std::any::TypeId;
use std::cell::RefCell;
use std::marker::PhantomData;

use crate::convert::{Raw, from_raw_only, into_raw_only, mismatch};
use crate::host::{CONSTRUCTOR, Incoming};
use crate::vm::{self, Descriptor, Flags, IntoKey, Payload, Standard, Trace, Tracer, names};
use crate::{Context, Error, FromJs, Function, HostFunction, IntoJs, Object, Result, Value};

/// A Rust type whose values can be JavaScript objects. The attribute [`macro@crate::class`] implements it.
///
/// A value is dropped once its object is garbage. Handles in it keep their objects alive until then, so a cycle
/// through one lasts as long as the runtime.
pub trait Class: Send + Sized + 'static {
    /// The name of the constructor.
    const NAME: &'static str;

    /// Adds the constructor, methods and accessors.
    fn describe(class: &mut ClassBuilder<'_, Self>);
}

struct Wrapped<T>(RefCell<T>);

impl<T> Trace for Wrapped<T> {
    fn trace(&self, _: &mut Tracer) {}
}

impl<T: Class> Payload for Wrapped<T> {
    fn duplicate(&self, _: &mut vm::Vm, _: &vm::Relocation) -> Result<Self, vm::Unfreezable> {
        Err(vm::Unfreezable(format!("an instance of the host class `{}`", T::NAME)))
    }
}

/// What a constructor gives: the value, or a `Result` of it.
pub trait Constructed<T> {
    fn into_result(self) -> Result<T>;
}

impl<T: Class> Constructed<T> for T {
    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

impl<T: Class, E: Into<Error>> Constructed<T> for Result<T, E> {
    fn into_result(self) -> Result<T> {
        self.map_err(Into::into)
    }
}

/// Collects the members of a [`Class`]. Methods and accessors get their object through a [`crate::This`] parameter.
pub struct ClassBuilder<'a, T> {
    cx: &'a mut Context,
    constructor: Option<Function>,
    prototype: vm::Object,
    statics: Vec<(&'static str, Function)>,
    class: PhantomData<T>,
}

impl<T: Class> ClassBuilder<'_, T> {
    /// What `new` runs. Without one, only Rust can make the objects.
    pub fn constructor<Shape, F: HostFunction<Shape, Output: Constructed<T>>>(&mut self, function: F) {
        let body = move |cx: &mut Context, incoming: &mut Incoming| {
            let new_target = incoming.call.new_target();
            if new_target.is_undefined() {
                return Err(Error::named(
                    "TypeError",
                    format_args!("Class constructor {} cannot be invoked without 'new'", T::NAME),
                ));
            }
            let prototype = cx.attempt(|vm| vm.prototype_from_constructor(new_target, Standard::ObjectPrototype))?;
            let value = function.call(cx, incoming)?.into_result()?;
            Ok(Raw(cx.vm().new_instance(prototype, Wrapped(RefCell::new(value))).value()))
        };
        self.constructor = Some(self.cx.new_function(&CONSTRUCTOR, T::NAME, F::LENGTH, Box::new(body)));
    }

    fn add<Shape>(
        &mut self,
        name: &str,
        function: impl HostFunction<Shape, Output: IntoJs>,
        describe: fn(vm::Value) -> Descriptor,
    ) {
        let function = Function::new(self.cx, name, function);
        let (function, vm) = (self.cx.own_raw(&function), self.cx.vm());
        let key = name.into_key(vm);
        let current = self.prototype.ordinary_own_property(vm, key);
        let property = Descriptor { configurable: Some(true), ..describe(function) }.applied_to(vm, current);
        self.prototype.put_property(vm, key, property);
    }

    /// Adds a method.
    pub fn method<Shape>(&mut self, name: &str, function: impl HostFunction<Shape, Output: IntoJs>) {
        self.add(name, function, |function| Descriptor::data(function, Flags::HIDDEN));
    }

    /// Adds a getter.
    pub fn getter<Shape>(&mut self, name: &str, function: impl HostFunction<Shape, Output: IntoJs>) {
        self.add(name, function, |function| Descriptor { getter: Some(function), ..Descriptor::default() });
    }

    /// Adds a setter.
    pub fn setter<Shape>(&mut self, name: &str, function: impl HostFunction<Shape, Output: IntoJs>) {
        self.add(name, function, |function| Descriptor { setter: Some(function), ..Descriptor::default() });
    }

    /// Adds a method to the constructor.
    pub fn static_method<Shape>(&mut self, name: &'static str, function: impl HostFunction<Shape, Output: IntoJs>) {
        self.statics.push((name, Function::new(self.cx, name, function)));
    }

    /// Adds an async method to the constructor.
    pub fn static_async_method<Shape, F>(&mut self, name: &'static str, function: F)
    where
        F: HostFunction<Shape, Output: Future<Output: IntoJs + Send> + Send + 'static>,
    {
        self.statics.push((name, Function::new_async(self.cx, name, function)));
    }
}

impl Context {
    /// The constructor of a class in this runtime.
    pub fn class<T: Class>(&mut self) -> Function {
        self.class_parts::<T>().0
    }

    /// Makes the constructor of a class a global.
    pub fn define_class<T: Class>(&mut self) -> Result<()> {
        let constructor = self.class::<T>();
        self.globals().define_hidden(self, T::NAME, constructor)
    }

    fn class_parts<T: Class>(&mut self) -> (Function, Object) {
        let known = self.host().classes.get(&TypeId::of::<T>()).cloned();
        known.unwrap_or_else(|| self.visit(Context::build_class::<T>))
    }

    fn build_class<T: Class>(&mut self) -> (Function, Object) {
        let prototype = vm::Object::new(self.vm());
        let handle = Object(self.root(prototype.value()));
        let mut class =
            ClassBuilder { cx: self, constructor: None, prototype, statics: Vec::new(), class: PhantomData };
        class.constructor(|| Err::<T, _>(Error::named("TypeError", "Illegal constructor")));
        T::describe(&mut class);
        let ClassBuilder { constructor, statics, .. } = class;
        let constructor = constructor.expect("the first one was just set");

        let function = self.own_raw(&constructor).as_object().expect("a function is an object");
        function.put(self.vm(), names::prototype, prototype.value(), Flags::NONE);
        prototype.put(self.vm(), names::constructor, function.value(), Flags::HIDDEN);
        for (name, method) in statics {
            let method = self.own_raw(&method);
            function.put(self.vm(), name, method, Flags::HIDDEN);
        }
        self.host().classes.entry(TypeId::of::<T>()).or_insert((constructor, handle)).clone()
    }

    fn own_raw(&mut self, value: &Value) -> vm::Value {
        self.raw(value).expect("the handle was made by this runtime")
    }
}

/// A handle to an object that holds a `T`.
pub struct Instance<T>(Object, PhantomData<fn() -> T>);

impl<T: Class> Instance<T> {
    /// Moves `value` into a new object of its class.
    pub fn new(cx: &mut Context, value: T) -> Instance<T> {
        let (_, prototype) = cx.class_parts::<T>();
        cx.visit(|cx| {
            let prototype = cx.own_raw(&prototype).as_object();
            let object = cx.vm().new_instance(prototype, Wrapped(RefCell::new(value)));
            Instance(Object(cx.root(object.value())), PhantomData)
        })
    }

    fn with_cell<R>(&self, cx: &mut Context, body: impl FnOnce(&RefCell<T>, &mut Context) -> Option<R>) -> Result<R> {
        cx.visit(|cx| {
            // The handle that we borrow keeps the object alive.
            let object = cx.raw(self)?.as_instance::<Wrapped<T>>().expect("the handle was checked when it was made");
            body(&(*object).0, cx)
                .ok_or_else(|| Error::named("TypeError", format_args!("This {} is already in use", T::NAME)))
        })
    }

    /// Borrows the value. It fails while the value is mutably borrowed, as by a method that is calling back.
    pub fn with<R>(&self, cx: &mut Context, body: impl FnOnce(&T, &mut Context) -> R) -> Result<R> {
        self.with_cell(cx, |cell, cx| Some(body(&*cell.try_borrow().ok()?, cx)))
    }

    /// Borrows the value mutably. It fails while the value is borrowed.
    pub fn with_mut<R>(&self, cx: &mut Context, body: impl FnOnce(&mut T, &mut Context) -> R) -> Result<R> {
        self.with_cell(cx, |cell, cx| Some(body(&mut *cell.try_borrow_mut().ok()?, cx)))
    }
}

impl<T> Clone for Instance<T> {
    fn clone(&self) -> Instance<T> {
        Instance(self.0.clone(), PhantomData)
    }
}

impl<T: Class> std::fmt::Debug for Instance<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "<{}>", T::NAME)
    }
}

impl<T> std::ops::Deref for Instance<T> {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.0
    }
}

impl<T> From<Instance<T>> for Value {
    fn from(instance: Instance<T>) -> Value {
        instance.0.into()
    }
}

impl<T: Class> FromJs for Instance<T> {
    from_raw_only!(|cx, value| match value.as_instance::<Wrapped<T>>() {
        Some(_) => Ok(Instance(Object(cx.root(value)), PhantomData)),
        None => Err(mismatch(&format!("an instance of {}", T::NAME), value)),
    });
}

impl<T> IntoJs for Instance<T> {
    into_raw_only!(|instance, cx| cx.raw(&instance));
}
