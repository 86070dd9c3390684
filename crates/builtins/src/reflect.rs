//! `Reflect`: <https://tc39.es/ecma262/#sec-reflect-object>

use tierce_vm::{Builtin, Call, Completion, Descriptor, Member, Object, PropertyKey, Value, Vm};

use crate::checks::{object_argument, prototype_argument, require_constructor};
use crate::object::{describe_property, get_prototype_of};

pub static REFLECT: Builtin = Builtin::object(&[
    Member::method("defineProperty", 3, define_property),
    Member::method("deleteProperty", 2, |vm, call| {
        let (target, key) = target_and_key(vm, call)?;
        Ok(target.try_delete(vm, key)?.into())
    }),
    Member::method("apply", 3, apply),
    Member::method("construct", 2, construct),
    Member::method("get", 2, |vm, call| {
        let (target, key) = target_and_key(vm, call)?;
        target.get_with_receiver(vm, key, receiver(call, 2))
    }),
    Member::method("getOwnPropertyDescriptor", 2, |vm, call| {
        let (target, key) = target_and_key(vm, call)?;
        describe_property(vm, target, key)
    }),
    Member::method("getPrototypeOf", 1, |vm, call| {
        object_argument(vm, call, 0).and_then(|_| get_prototype_of(vm, call.arg(0)))
    }),
    Member::method("has", 2, |vm, call| {
        let (target, key) = target_and_key(vm, call)?;
        Ok(target.has_property(vm, key)?.into())
    }),
    Member::method("isExtensible", 1, |vm, call| Ok(object_argument(vm, call, 0)?.is_extensible(vm)?.into())),
    Member::method("ownKeys", 1, |vm, call| Ok(object_argument(vm, call, 0)?.own_keys(vm)?.to_array(vm)?.value())),
    Member::method("preventExtensions", 1, |vm, call| {
        Ok(object_argument(vm, call, 0)?.try_prevent_extensions(vm)?.into())
    }),
    Member::method("set", 3, |vm, call| {
        let (target, key) = target_and_key(vm, call)?;
        Ok(target.try_set(vm, key, call.arg(2), receiver(call, 3))?.into())
    }),
    Member::method("setPrototypeOf", 2, |vm, call| {
        let (target, prototype) = (object_argument(vm, call, 0)?, prototype_argument(vm, call.arg(1))?);
        Ok(target.try_set_prototype_of(vm, prototype)?.into())
    }),
    Member::to_string_tag("Reflect"),
]);

fn target_and_key(vm: &mut Vm, call: Call) -> Completion<(Object, PropertyKey)> {
    Ok((object_argument(vm, call, 0)?, call.arg(1).to_key(vm)?))
}

fn receiver(call: Call, index: usize) -> Value {
    call.args().get(index).copied().unwrap_or(call.arg(0))
}

fn define_property(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (target, key) = target_and_key(vm, call)?;
    let descriptor = Descriptor::from_object(vm, call.arg(2))?;
    Ok(target.try_define(vm, key, &descriptor)?.into())
}

fn apply(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (target, arguments) = (call.arg(0).require_callable(vm)?, call.arg(2).to_argument_list(vm)?);
    vm.call_parts(target, call.arg(1), Some(arguments), &[], Value::UNDEFINED)
}

fn construct(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (target, new_target) = (require_constructor(vm, call.arg(0))?, require_constructor(vm, receiver(call, 2))?);
    let arguments = call.arg(1).to_argument_list(vm)?;
    vm.call_parts(target, Value::UNDEFINED, Some(arguments), &[], new_target)
}
