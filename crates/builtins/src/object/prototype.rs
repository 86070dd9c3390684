//! `Object.prototype`.

use tierce_vm::{
    Builtin, Call, CellKind, Completion, Descriptor, Intrinsic, Member, Native, Standard, StringBuilder, Unpacked,
    Value, Vm, names, quick, symbols,
};

use crate::checks::this_present;

pub static PROTOTYPE: Builtin = Builtin {
    prototype: None,
    ..Builtin::object(&[
        Member::standard("constructor", Standard::Object),
        Member::method("__defineGetter__", 2, |vm, call| define_accessor(vm, call, Half::Getter)),
        Member::method("__defineSetter__", 2, |vm, call| define_accessor(vm, call, Half::Setter)),
        Member::native(
            Native::new("hasOwnProperty", 1, has_own_property)
                .known_as(Intrinsic::ObjectHasOwnProperty)
                .quickly(quick!(|vm, this, [key, ..]| peek_has_own(vm, this, key))),
        ),
        Member::method("__lookupGetter__", 1, |vm, call| look_up_accessor(vm, call, Half::Getter)),
        Member::method("__lookupSetter__", 1, |vm, call| look_up_accessor(vm, call, Half::Setter)),
        Member::method("isPrototypeOf", 1, is_prototype_of),
        Member::method("propertyIsEnumerable", 1, property_is_enumerable),
        Member::method("toString", 0, |vm, call| to_string(vm, call.this())),
        Member::method("valueOf", 0, |vm, call| Ok(call.this().to_object(vm)?.value())),
        Member::accessor(
            Native::new("__proto__", 0, |vm, call| super::get_prototype_of(vm, call.this())),
            Some(set_proto),
        ),
        Member::method("toLocaleString", 0, |vm, call| call.this().invoke(vm, names::toString, &[])),
    ])
};

#[derive(Clone, Copy, PartialEq)]
enum Half {
    Getter,
    Setter,
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__defineGetter__>
fn define_accessor(vm: &mut Vm, call: Call, half: Half) -> Completion<Value> {
    let (object, function, key) =
        (call.this().to_object(vm)?, call.arg(1).require_callable(vm)?, call.arg(0).to_key(vm)?);
    let (getter, setter) = if half == Half::Getter { (Some(function), None) } else { (None, Some(function)) };
    let descriptor =
        Descriptor { getter, setter, enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    object.define(vm, key, &descriptor)?;
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__lookupGetter__>
fn look_up_accessor(vm: &mut Vm, call: Call, half: Half) -> Completion<Value> {
    let (object, key) = (call.this().to_object(vm)?, call.arg(0).to_key(vm)?);
    let found = object.search_chain(vm, |vm, holder| holder.get_own_property(vm, key))?;
    let descriptor = found.map(|property| property.descriptor());
    Ok(descriptor.and_then(|both| if half == Half::Getter { both.getter } else { both.setter }).unwrap_or_default())
}

/// <https://tc39.es/ecma262/#sec-object.prototype.hasownproperty>
fn has_own_property(vm: &mut Vm, call: Call) -> Completion<Value> {
    let key = call.arg(0).to_key(vm)?;
    Ok(call.this().to_object(vm)?.has_own_property(vm, key)?.into())
}

#[inline]
pub fn peek_has_own(vm: &mut Vm, object: Value, key: Value) -> Option<Value> {
    let key = if key.is_object() { return None } else { key.to_key(vm).ok()? };
    object.as_object()?.peek_has_own(vm, key).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.isprototypeof>
fn is_prototype_of(vm: &mut Vm, call: Call) -> Completion<Value> {
    let Some(object) = call.arg(0).as_object() else { return Ok(Value::FALSE) };
    let prototype = call.this().to_object(vm)?;
    Ok(object.inherits_from(vm, prototype)?.into())
}

/// <https://tc39.es/ecma262/#sec-object.prototype.propertyisenumerable>
fn property_is_enumerable(vm: &mut Vm, call: Call) -> Completion<Value> {
    let key = call.arg(0).to_key(vm)?;
    Ok(call.this().to_object(vm)?.get_own_property(vm, key)?.is_some_and(|property| property.is_enumerable()).into())
}

/// <https://tc39.es/ecma262/#sec-set-object.prototype.__proto__>
fn set_proto(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (this, prototype) = (this_present(vm, call, "Object")?, call.arg(0));
    if let Some(object) = this.as_object()
        && (prototype.is_object() || prototype.is_null())
    {
        super::change_prototype(vm, object, prototype.as_object())?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.tostring>
pub fn to_string(vm: &mut Vm, value: Value) -> Completion<Value> {
    let text = match value.unwrapped().unpack() {
        _ if value.cell_kind() == Some(CellKind::Object) => names::OBJECT_TAG,
        Unpacked::Undefined => names::UNDEFINED_TAG,
        Unpacked::Null => names::NULL_TAG,
        Unpacked::Boolean(_) => names::BOOLEAN_TAG,
        Unpacked::Number(_) => names::NUMBER_TAG,
        Unpacked::String(_) => names::STRING_TAG,
        _ if value.is_array(vm)? => names::ARRAY_TAG,
        _ if value.is_callable() => names::FUNCTION_TAG,
        _ if value.cell_kind() == Some(CellKind::Arguments) => names::ARGUMENTS_TAG,
        _ if value.as_instance::<tierce_vm::ErrorData>().is_some() => names::ERROR_TAG,
        _ if value.as_instance::<crate::date::Date>().is_some() => names::DATE_TAG,
        _ if crate::regexp::as_regexp(value).is_some() => names::REGEXP_TAG,
        _ => names::OBJECT_TAG,
    };
    if !value.is_nullish()
        && let Some(tag) = value.get_as_object(vm, symbols::TO_STRING_TAG)?.as_string()
    {
        let mut builder = StringBuilder::default();
        builder.push_str("[object ");
        builder.push_string(vm, tag);
        builder.push_str("]");
        return Ok(builder.finish(vm)?.value());
    }
    // The result is nearly always compared with a literal, and atoms compare by address.
    Ok(text.to_raw_value())
}
