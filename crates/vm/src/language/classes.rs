//! Defining classes and methods.

use tierce_bytecode::MethodRole;

use crate::{Activation, Completion, Descriptor, Flags, Object, Standard, StringBuilder, Value, Vm, names};

pub(super) fn role(value: Value) -> MethodRole {
    [MethodRole::Getter, MethodRole::Setter]
        .into_iter()
        .find(|&role| value.as_number() == Some(f64::from(role as u8)))
        .unwrap_or(MethodRole::Value)
}

/// <https://tc39.es/ecma262/#sec-setfunctionname>
pub(super) fn set_function_name(vm: &mut Vm, function: Object, key: Value, role: MethodRole) -> Completion<()> {
    let mut name = StringBuilder::default();
    name.push_str(role.prefix());
    match key.as_symbol().map(|symbol| symbol.description) {
        Some(None) => {}
        Some(Some(description)) => {
            name.push_str("[");
            name.push_string(vm, description);
            name.push_str("]");
        }
        None => {
            let text = key.to_string(vm)?;
            name.push_string(vm, text);
        }
    }
    let name = name.finish(vm)?.value();
    function.put(vm, names::name, name, Flags::CONFIGURABLE);
    Ok(())
}

pub(super) fn define_method(
    vm: &mut Vm,
    object: Object,
    key: Value,
    function: Value,
    role: MethodRole,
    enumerable: bool,
) -> Completion<()> {
    let attributes = Descriptor { enumerable: Some(enumerable), configurable: Some(true), ..Descriptor::default() };
    let descriptor = match role {
        MethodRole::Value => Descriptor { value: Some(function), writable: Some(true), ..attributes },
        MethodRole::Getter => Descriptor { getter: Some(function), ..attributes },
        MethodRole::Setter => Descriptor { setter: Some(function), ..attributes },
    };
    let key = key.to_key(vm)?;
    object.define(vm, key, &descriptor)
}

pub(super) fn new_prototype(vm: &mut Vm, heritage: Option<Value>) -> Completion<Object> {
    let parent = match heritage {
        None => return Ok(Object::new(vm)),
        Some(heritage) if heritage.is_null() => heritage,
        Some(heritage) if heritage.is_constructor() => heritage.get(vm, names::prototype)?,
        Some(other) => {
            return Err(
                vm.type_error(format_args!("Class extends value {} is not a constructor or null", other.describe()))
            );
        }
    };
    if !parent.is_object() && !parent.is_null() {
        return Err(vm.type_error(format_args!(
            "Class extends value does not have valid prototype property {}",
            parent.describe()
        )));
    }
    Ok(Object::with_prototype(vm, parent.as_object()))
}

pub(super) fn link(vm: &mut Vm, constructor: Object, prototype: Object, heritage: Value) {
    if heritage.is_object() {
        constructor.replace_prototype(vm, heritage.as_object());
    }
    constructor.put(vm, names::prototype, prototype.value(), Flags::NONE);
    prototype.put(vm, names::constructor, constructor.value(), Flags::HIDDEN);
}

/// The error for a derived constructor that ends with this result, and with no `this` if that is `undefined`.
pub(super) fn result_error(vm: &mut Vm, result: Value) -> Object {
    let (prototype, message) = if result.is_undefined() {
        (Standard::ReferenceErrorPrototype, "Must call super constructor in derived class before returning from it")
    } else {
        (Standard::TypeErrorPrototype, "Derived constructors may only return object or undefined")
    };
    let realm = vm.frames().nth(1).map_or(vm.realm(), Activation::realm);
    let (prototype, message) = (realm.standard(vm, prototype), vm.new_string(message));
    vm.new_error(prototype, Some(message), None)
}
