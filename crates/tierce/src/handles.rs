//! Handles: JavaScript values that Rust may keep anywhere.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::convert::{Inside, Raw};
use crate::vm::{self, Descriptor, Flags, IntoKey, Reference, Trace, Tracer};
use crate::{Arguments, Context, Error, ErrorKind, FromJs, IntoJs, Result};

/// Keeps a cell alive for as long as any handle shares it with the runtime's list.
struct Root {
    bits: u64,
    runtime: u64,
    type_name: &'static str,
}

pub(crate) struct Roots {
    runtime: u64,
    list: RefCell<Vec<Arc<Root>>>,
}

impl Default for Roots {
    fn default() -> Roots {
        static NEXT_RUNTIME: AtomicU64 = AtomicU64::new(0);
        Roots { runtime: NEXT_RUNTIME.fetch_add(1, Ordering::Relaxed), list: RefCell::default() }
    }
}

impl Roots {
    fn drop_unused(&self) {
        self.list.borrow_mut().retain(|root| Arc::strong_count(root) > 1);
    }
}

impl Trace for Roots {
    fn trace(&self, tracer: &mut Tracer) {
        self.drop_unused();
        // SAFETY: a root's cell has been kept alive since it was listed.
        self.list.borrow().iter().for_each(|root| tracer.visit(unsafe { vm::Value::from_bits(root.bits) }));
    }
}

#[derive(Clone)]
enum Inner {
    Immediate(u64),
    Cell(Arc<Root>),
}

/// Any JavaScript value. Like all handles, it can be cloned, sent to other threads and dropped at any time, even after
/// its runtime, but works only with that runtime.
///
/// ```
/// let mut js = tierce::Runtime::new();
/// let value: tierce::Value = js.eval("[1, 2]")?;
/// assert_eq!((value.type_of(), value.to::<Vec<u8>>(&mut js)?), ("object", vec![1, 2]));
/// # Ok::<(), tierce::Error>(())
/// ```
#[derive(Clone)]
pub struct Value(Inner);

impl Context {
    #[inline]
    pub(crate) fn root(&mut self, value: vm::Value) -> Value {
        if value.cell().is_none() {
            return Value(Inner::Immediate(value.bits()));
        }
        let roots = &mut self.host().roots;
        let root = Arc::new(Root { bits: value.bits(), runtime: roots.runtime, type_name: type_name(value) });
        if roots.list.get_mut().len() == roots.list.get_mut().capacity() {
            roots.drop_unused();
            let list = roots.list.get_mut();
            list.reserve(list.len() + 16);
        }
        roots.list.get_mut().push(root.clone());
        Value(Inner::Cell(root))
    }

    #[inline]
    pub(crate) fn raw(&mut self, value: &Value) -> Result<vm::Value> {
        let bits = match &value.0 {
            Inner::Immediate(bits) => *bits,
            Inner::Cell(root) if root.runtime == self.host().roots.runtime => root.bits,
            Inner::Cell(_) => {
                return Err(Error::of_kind(
                    ErrorKind::WrongRuntime,
                    "TypeError",
                    "The value belongs to another runtime",
                ));
            }
        };
        // SAFETY: it is no cell, or one that this runtime has kept alive.
        Ok(unsafe { vm::Value::from_bits(bits) })
    }
}

pub(crate) fn type_name(value: vm::Value) -> &'static str {
    match value.type_name() {
        vm::TypeName::Undefined => "undefined",
        vm::TypeName::Object => "object",
        vm::TypeName::Boolean => "boolean",
        vm::TypeName::Number => "number",
        vm::TypeName::String => "string",
        vm::TypeName::Symbol => "symbol",
        vm::TypeName::Function => "function",
        vm::TypeName::BigInt => "bigint",
    }
}

impl Value {
    /// `undefined`
    pub const UNDEFINED: Value = Value(Inner::Immediate(vm::Value::UNDEFINED.bits()));
    /// `null`
    pub const NULL: Value = Value(Inner::Immediate(vm::Value::NULL.bits()));

    /// Converts a Rust value.
    pub fn new(cx: &mut Context, value: impl IntoJs) -> Result<Value> {
        cx.enter(|cx| value.into_js(cx))
    }

    /// Converts to a Rust value.
    pub fn to<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        cx.evaluate(|cx| cx.raw(self))
    }

    /// The text that `String(value)` gives, with U+FFFD for each lone surrogate.
    pub fn to_text(&self, cx: &mut Context) -> Result<String> {
        cx.enter(|cx| match cx.raw(self)? {
            value if value.as_symbol().is_some() => Ok(value.describe().to_string()),
            value => cx.attempt(|vm| Ok(value.to_string(vm)?.flat(vm).units().to_string())),
        })
    }

    fn immediate(&self) -> Option<vm::Value> {
        // SAFETY: these bits are no cell.
        if let Inner::Immediate(bits) = self.0 { Some(unsafe { vm::Value::from_bits(bits) }) } else { None }
    }

    /// What `typeof` gives.
    pub fn type_of(&self) -> &'static str {
        match &self.0 {
            Inner::Cell(root) => root.type_name,
            Inner::Immediate(_) => self.immediate().map_or("undefined", type_name),
        }
    }

    /// Whether it is `undefined`.
    pub fn is_undefined(&self) -> bool {
        self.immediate().is_some_and(vm::Value::is_undefined)
    }

    /// Whether it is `null`.
    pub fn is_null(&self) -> bool {
        self.immediate().is_some_and(vm::Value::is_null)
    }

    /// The number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        self.immediate()?.as_number()
    }

    /// The boolean, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        self.immediate()?.as_boolean()
    }

    /// The object or function, if it is one.
    pub fn as_object(&self) -> Option<Object> {
        (matches!(self.type_of(), "object" | "function") && !self.is_null()).then(|| Object(self.clone()))
    }

    /// The function, if it is one.
    pub fn as_function(&self) -> Option<Function> {
        (self.type_of() == "function").then(|| Function(Object(self.clone())))
    }

    /// `===`
    pub fn strictly_equals(&self, cx: &mut Context, other: &Value) -> Result<bool> {
        cx.enter(|cx| {
            let (a, b) = (cx.raw(self)?, cx.raw(other)?);
            Ok(a.strictly_equals(cx.vm(), b))
        })
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.immediate() {
            Some(value) => write!(f, "{}", value.describe()),
            None => write!(f, "<{}>", self.type_of()),
        }
    }
}

/// A handle to an object.
///
/// ```
/// let mut js = tierce::Runtime::new();
/// let point = tierce::Object::new(&mut js);
/// point.set(&mut js, "x", 1.5)?;
/// assert_eq!(point.get::<f64>(&mut js, "x")?, 1.5);
/// assert_eq!(point.keys(&mut js)?, ["x"]);
/// # Ok::<(), tierce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Object(pub(crate) Value);

impl Object {
    /// `{}`
    pub fn new(cx: &mut Context) -> Object {
        cx.visit(|cx| {
            let object = vm::Object::new(cx.vm());
            Object(cx.root(object.value()))
        })
    }

    /// Runs `body` on the object and the key that `key` converts to.
    fn with_key<T>(
        &self,
        cx: &mut Context,
        key: impl IntoJs,
        body: impl FnOnce(&mut Context, vm::Object, vm::PropertyKey) -> Result<T>,
    ) -> Result<T> {
        cx.enter(|cx| {
            let (object, key) = (cx.raw(self)?, key.into_raw(cx, Inside)?.0);
            let (object, key) = cx.attempt(|vm| Ok((object.to_object(vm)?, key.to_key(vm)?)))?;
            body(cx, object, key)
        })
    }

    /// `object[key]`
    pub fn get<T: FromJs>(&self, cx: &mut Context, key: impl IntoJs) -> Result<T> {
        self.with_key(cx, key, |cx, object, key| {
            let value = cx.attempt(|vm| object.get(vm, key))?;
            T::from_raw(cx, Raw(value)).map_err(|error| error.inside(&key.to_string()))
        })
    }

    /// `object[key] = value`, as strict code does it.
    pub fn set(&self, cx: &mut Context, key: impl IntoJs, value: impl IntoJs) -> Result<()> {
        self.with_key(cx, key, |cx, object, key| {
            let value = value.into_raw(cx, Inside)?.0;
            cx.attempt(|vm| object.set(vm, key, value))
        })
    }

    /// Defines a property that is not enumerable, as the methods of builtins are.
    pub fn define_hidden(&self, cx: &mut Context, key: impl IntoJs, value: impl IntoJs) -> Result<()> {
        self.with_key(cx, key, |cx, object, key| {
            let value = value.into_raw(cx, Inside)?.0;
            cx.attempt(|vm| object.define(vm, key, &Descriptor::data(value, Flags::HIDDEN)))
        })
    }

    /// `key in object`
    pub fn has(&self, cx: &mut Context, key: impl IntoJs) -> Result<bool> {
        self.with_key(cx, key, |cx, object, key| cx.attempt(|vm| object.has_property(vm, key)))
    }

    /// `delete object[key]`, as strict code does it.
    pub fn delete(&self, cx: &mut Context, key: impl IntoJs) -> Result<()> {
        self.with_key(cx, key, |cx, object, key| cx.attempt(|vm| object.delete(vm, key)))
    }

    /// `Object.keys(object)`
    pub fn keys(&self, cx: &mut Context) -> Result<Vec<String>> {
        cx.evaluate(|cx| {
            let object = cx.raw(self)?;
            cx.attempt(|vm| Ok(object.to_object(vm)?.enumerable_own_keys(vm)?.to_array(vm)?.value()))
        })
    }

    /// `object[name](...arguments)`
    pub fn call_method<T: FromJs>(&self, cx: &mut Context, name: &str, arguments: impl Arguments) -> Result<T> {
        cx.evaluate(|cx| {
            let this = cx.raw(self)?;
            let key = name.into_key(cx.vm());
            arguments
                .with_raw(cx, Inside, |cx, arguments| cx.attempt(|vm| this.invoke(vm, key, Raw::values(arguments))))
        })
    }
}

/// A handle to a function.
///
/// ```
/// let mut js = tierce::Runtime::new();
/// let repeat: tierce::Function = js.eval("(text, count) => text.repeat(count)")?;
/// assert_eq!(repeat.call::<String>(&mut js, ("ab", 2))?, "abab");
/// # Ok::<(), tierce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Function(pub(crate) Object);

impl Function {
    /// Calls the function. The arguments are a tuple, as in `(3, "EUR")`, or a [`crate::Rest`].
    #[inline]
    pub fn call<T: FromJs>(&self, cx: &mut Context, arguments: impl Arguments) -> Result<T> {
        self.call_on(cx, (), arguments)
    }

    /// Calls the function with a `this`.
    #[inline]
    pub fn call_on<T: FromJs>(&self, cx: &mut Context, this: impl IntoJs, arguments: impl Arguments) -> Result<T> {
        cx.evaluate(|cx| {
            let (function, this) = (cx.raw(self)?, this.into_raw(cx, Inside)?.0);
            arguments
                .with_raw(cx, Inside, |cx, arguments| cx.attempt(|vm| vm.call(function, this, Raw::values(arguments))))
        })
    }

    /// `new function(...arguments)`
    pub fn construct<T: FromJs>(&self, cx: &mut Context, arguments: impl Arguments) -> Result<T> {
        cx.evaluate(|cx| {
            let function = cx.raw(self)?;
            arguments.with_raw(cx, Inside, |cx, arguments| {
                cx.attempt(|vm| Ok(vm.construct(function, Raw::values(arguments), function)?.value()))
            })
        })
    }
}

/// Makes `$handle` a kind of `$base`, which it wraps.
macro_rules! handle_type {
    ($handle:ident: $base:ty, $description:literal, $test:expr) => {
        impl std::ops::Deref for $handle {
            type Target = $base;

            fn deref(&self) -> &$base {
                &self.0
            }
        }

        impl From<$handle> for $crate::Value {
            fn from(handle: $handle) -> $crate::Value {
                handle.0.into()
            }
        }

        impl $crate::FromJs for $handle {
            $crate::convert::from_raw_only!(|cx, value| {
                let test: fn($crate::vm::Value) -> bool = $test;
                if !test(value) {
                    return Err($crate::convert::mismatch($description, value));
                }
                <$base>::from_raw(cx, $crate::convert::Raw(value)).map($handle)
            });
        }

        impl $crate::IntoJs for $handle {
            $crate::convert::into_raw_only!(|handle, cx| cx.raw(&handle));
        }

        impl $crate::IntoJs for &$handle {
            $crate::convert::into_raw_only!(|handle, cx| cx.raw(handle));
        }
    };
}

pub(crate) use handle_type;

handle_type!(Object: Value, "an object", vm::Value::is_object);
handle_type!(Function: Object, "a function", vm::Value::is_callable);
