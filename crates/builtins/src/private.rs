//! The names that builtins written in JavaScript can use. No script can reach or replace them.

use tierce_vm::{Member, Value};

use crate::array;

static GLOBALS: [Member; 9] = [
    Member::script("toLength", include_str!("to_length.js")),
    Member::method("toLengthSlowly", 1, |vm, call| Ok(call.arg(0).to_length(vm)?.into())),
    Member::method("toObject", 2, |vm, call| match call.arg(0).is_nullish() {
        true => {
            let name = call.arg(1).to_string(vm)?;
            Err(vm.type_error(format_args!("Array.prototype.{name} called on null or undefined")))
        }
        false => Ok(call.arg(0).to_object(vm)?.value()),
    }),
    Member::method("isConstructor", 1, |_, call| Ok(call.arg(0).is_constructor().into())),
    Member::method("captureIteratorMethod", 1, |vm, call| crate::control::capture_iterator_method(vm, call.arg(0))),
    Member::method("throwNotCallable", 1, |vm, call| call.arg(0).require_callable(vm)),
    Member::method("throwEmptyReduce", 0, |vm, _| Err(vm.type_error("Reduce of empty array with no initial value"))),
    Member::method("arraySpeciesCreate", 2, |vm, call| {
        let (original, length) = (call.arg(0).to_object(vm)?, call.arg(1).to_length(vm)?);
        array::species_create(vm, original, length).map(Value::from)
    }),
    Member::method("flattenInto", 3, |vm, call| {
        let (target, at) = (call.arg(0).to_object(vm)?, call.arg(1).to_length(vm)?);
        array::copy::append_flattened(vm, target, at, call.arg(2), 1.0).map(Value::from)
    }),
];

pub fn find(name: &str) -> Option<&'static Member> {
    GLOBALS.iter().find(|member| member.name == name)
}
