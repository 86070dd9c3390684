//! Binary data: buffers, and the views on them.

pub mod atomics;
pub mod buffer;
pub mod data_view;
mod encodings;
pub mod typed_array;
mod typed_callbacks;
pub mod typed_methods;
pub mod waiting;

use tierce_vm::{Call, Completion, Throw, TypedArray, TypedKind, Value, Vm};

use crate::checks::wrong_receiver;

fn holds_bigints(kind: TypedKind) -> bool {
    matches!(kind, TypedKind::BigInt64 | TypedKind::BigUint64)
}

#[cold]
fn out_of_bounds(vm: &mut Vm) -> Throw {
    vm.type_error("The ArrayBuffer is detached, or too short for this view")
}

/// The length of a view, which has to fit its buffer.
#[inline]
pub fn length_in_bounds(vm: &mut Vm, view: TypedArray) -> Completion<usize> {
    if view.is_empty() || view.fixed_length.is_none() {
        view.refresh();
        return view.length_in_bounds().map(|_| view.len()).ok_or_else(|| out_of_bounds(vm));
    }
    Ok(view.len())
}

fn this_view(vm: &mut Vm, call: Call) -> Completion<TypedArray> {
    call.this().as_typed_array().ok_or_else(|| wrong_receiver(vm, call, "%TypedArray%"))
}

/// <https://tc39.es/ecma262/#sec-validatetypedarray>, for the receiver.
#[inline]
fn this_valid_view(vm: &mut Vm, call: Call) -> Completion<(TypedArray, usize)> {
    let view = this_view(vm, call)?;
    Ok((view, length_in_bounds(vm, view)?))
}

fn valid_view(vm: &mut Vm, value: Value) -> Completion<(TypedArray, usize)> {
    let view = value
        .as_typed_array()
        .ok_or_else(|| vm.type_error(format_args!("{} is not a typed array", value.describe())))?;
    Ok((view, length_in_bounds(vm, view)?))
}
