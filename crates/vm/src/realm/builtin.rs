//! Builtin objects as static tables.

use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;
use tierce_bytecode::FunctionTemplate;

use super::Standard;
use crate::{
    Closure, Code, Completion, Flags, IntoKey, JsString, Native, NativeFn, NativeFunction, NativeRole, Object,
    Property, PropertyKey, Value, Vm, symbols,
};

/// All that the runtime needs from the standard library.
pub struct Library {
    pub describe: fn(Standard) -> &'static Builtin,
    /// Makes the instance that each evaluation of a regular expression literal copies.
    pub new_regexp: fn(&mut Vm, pattern: JsString, flags: JsString) -> Completion<Object>,
    /// Makes an iterator of an array's values, which goes on at `index`.
    pub array_iterator: fn(&mut Vm, crate::Array, index: u32) -> Object,
    /// What builtins written in JavaScript may name as if it were a global. They see no real global.
    pub private_global: fn(name: &str) -> Option<&'static Member>,
    /// The promise of the `Promise.all`, or relative of it, that has made this handler or stands in for one.
    pub combined_promise: fn(handler: Value) -> Option<Value>,
    /// The `toLocaleString` of every Temporal type, if there is `Intl`.
    pub localize_temporal: Option<NativeFn>,
}

pub struct Builtin {
    pub prototype: Option<Standard>,
    pub kind: BuiltinKind,
    /// A function has its `length` and `name` before these.
    pub members: &'static [Member],
}

pub enum BuiltinKind {
    Object,
    Function(Native),
    /// Makes an instance, or an [`crate::Array::list`], with no properties. It then gets its prototype.
    Custom(fn(&mut Vm) -> Object),
}

impl Builtin {
    /// An ordinary object that inherits from `Object.prototype`.
    pub const fn object(members: &'static [Member]) -> Builtin {
        Builtin { prototype: Some(Standard::ObjectPrototype), kind: BuiltinKind::Object, members }
    }

    pub const fn function(native: Native, members: &'static [Member]) -> Builtin {
        Builtin { prototype: Some(Standard::FunctionPrototype), kind: BuiltinKind::Function(native), members }
    }

    pub const fn inheriting(self, prototype: Standard) -> Builtin {
        Builtin { prototype: Some(prototype), ..self }
    }
}

/// A property of a builtin. None is enumerable.
#[derive(Clone, Copy)]
pub struct Member {
    /// The key. That of a well-known symbol is like `[Symbol.iterator]`.
    pub name: &'static str,
    pub flags: Flags,
    pub value: MemberValue,
}

#[derive(Clone, Copy)]
pub enum MemberValue {
    Method(Native),
    /// The source of a function expression, in which `$Name(…)` is `%Name(…)` in a form that linters can read.
    Script(&'static str),
    Accessor {
        getter: Native,
        setter: Option<Native>,
    },
    Standard(Standard),
    /// An accessor whose getter and setter are both `%ThrowTypeError%`.
    Forbidden,
    Number(f64),
    String(&'static str),
    /// Made by a function that runs no script, in the builtin's realm.
    Computed(fn(&mut Vm) -> Value),
    /// The original value of the method of the same object that has this name.
    Alias(&'static str),
}

impl Member {
    pub const fn new(name: &'static str, value: MemberValue) -> Member {
        Member { name, flags: Flags::HIDDEN, value }
    }

    pub const fn method(name: &'static str, length: u8, call: NativeFn) -> Member {
        Member::native(Native::new(name, length, call))
    }

    /// A method that also has a quick form.
    pub const fn quick(name: &'static str, length: u8, call: NativeFn, quick: crate::QuickFn) -> Member {
        Member::native(Native::new(name, length, call).quickly(quick))
    }

    pub const fn native(native: Native) -> Member {
        Member::new(native.name, MemberValue::Method(native))
    }

    pub const fn script(name: &'static str, source: &'static str) -> Member {
        Member::new(name, MemberValue::Script(source))
    }

    pub const fn getter(name: &'static str, get: NativeFn) -> Member {
        Member::accessor(Native::new(name, 0, get), None)
    }

    pub const fn accessor(getter: Native, set: Option<NativeFn>) -> Member {
        let setter = match set {
            Some(set) => Some(Native { role: NativeRole::Setter, ..Native::new(getter.name, 1, set) }),
            None => None,
        };
        let value = MemberValue::Accessor { getter: Native { role: NativeRole::Getter, ..getter }, setter };
        Member { name: getter.name, flags: Flags::CONFIGURABLE.with(Flags::ACCESSOR).with(Flags::HAS_GETTER), value }
    }

    pub const fn forbidden(name: &'static str) -> Member {
        let flags = Flags::CONFIGURABLE.with(Flags::ACCESSOR).with(Flags::HAS_GETTER);
        Member { name, flags, value: MemberValue::Forbidden }
    }

    pub const fn standard(name: &'static str, standard: Standard) -> Member {
        Member::new(name, MemberValue::Standard(standard))
    }

    /// The `prototype` of a constructor.
    pub const fn prototype(standard: Standard) -> Member {
        Member::standard("prototype", standard).with_flags(Flags::NONE)
    }

    pub const fn constant(name: &'static str, number: f64) -> Member {
        Member::new(name, MemberValue::Number(number)).with_flags(Flags::NONE)
    }

    pub const fn to_string_tag(tag: &'static str) -> Member {
        Member::new("[Symbol.toStringTag]", MemberValue::String(tag)).with_flags(Flags::CONFIGURABLE)
    }

    pub const fn with_flags(self, flags: Flags) -> Member {
        Member { flags, ..self }
    }

    pub(super) fn key(&self, vm: &mut Vm) -> PropertyKey {
        let description = self.name.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
        description.and_then(symbols::described).unwrap_or_else(|| self.name.into_key(vm))
    }

    /// Makes the property in the current realm. An alias has no value of its own.
    pub fn instantiate(&'static self, vm: &mut Vm) -> Property {
        let function = |vm: &mut Vm, native| NativeFunction::new(vm, native, Value::UNDEFINED).value();
        let value = match &self.value {
            MemberValue::Method(native) => function(vm, native),
            MemberValue::Script(source) => {
                let code = Code::of_script(vm, shared_template(source), true);
                Closure::new(vm, code, Value::UNDEFINED).value()
            }
            MemberValue::Accessor { getter, setter } => {
                let getter = function(vm, getter);
                let setter = setter.as_ref().map_or(Value::UNDEFINED, |setter| function(vm, setter));
                return Property::accessor(vm, getter, setter, self.flags);
            }
            MemberValue::Forbidden => {
                let thrower = vm.standard(Standard::ThrowTypeError).value();
                return Property::accessor(vm, thrower, thrower, self.flags);
            }
            MemberValue::Standard(standard) => vm.standard(*standard).value(),
            MemberValue::Number(number) => Value::number(*number),
            MemberValue::String(text) => vm.atom_of_units(text.as_bytes().into()).value(),
            MemberValue::Computed(compute) => compute(vm),
            MemberValue::Alias(_) => Value::UNDEFINED,
        };
        Property::data(value, self.flags)
    }
}

/// Compiles a builtin once for the whole process.
fn shared_template(source: &'static str) -> Arc<FunctionTemplate> {
    static TEMPLATES: Mutex<Option<HashMap<usize, Arc<FunctionTemplate>>>> = Mutex::new(None);
    let mut templates = TEMPLATES.lock().unwrap_or_else(PoisonError::into_inner);
    let compile = || {
        tierce_bytecode::compile_builtin(crate::Source::new("builtin", source.replace('$', "%").as_bytes()), 0)
            .expect("the library's own source is valid")
    };
    templates.get_or_insert_default().entry(source.as_ptr() as usize).or_insert_with(compile).clone()
}
