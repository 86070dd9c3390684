//! The methods of typed arrays that call a function for each element.

use tierce_vm::{Array, Call, Completion, TypedArray, Value, Vm};

use super::this_valid_view;
use super::typed_array::{copy_from_array_like, species_create};

/// The receiver, and the indices to visit in order.
fn begin(
    vm: &mut Vm,
    call: Call,
    backward: bool,
) -> Completion<(TypedArray, impl ExactSizeIterator<Item = usize> + use<>)> {
    let (view, length) = this_valid_view(vm, call)?;
    call.arg(0).require_callable(vm)?;
    Ok((view, (0..length).map(move |step| if backward { length - 1 - step } else { step })))
}

/// An element, and what the callback says about it.
#[inline]
fn visit(vm: &mut Vm, call: Call, view: TypedArray, index: usize) -> Completion<(Value, Value)> {
    vm.poll()?;
    let value = view.get(vm, index).unwrap_or_default();
    Ok((value, vm.call(call.arg(0), call.arg(1), &[value, index.into(), view.value()])?))
}

/// The index and value of the first element for which the callback's verdict is `wanted`.
pub fn find(vm: &mut Vm, call: Call, backward: bool, wanted: bool) -> Completion<Option<(usize, Value)>> {
    let (view, indices) = begin(vm, call, backward)?;
    for index in indices {
        let (value, verdict) = visit(vm, call, view, index)?;
        if verdict.to_boolean() == wanted {
            return Ok(Some((index, value)));
        }
    }
    Ok(None)
}

pub fn find_value<const BACKWARD: bool>(vm: &mut Vm, call: Call) -> Completion<Value> {
    Ok(find(vm, call, BACKWARD, true)?.map_or(Value::UNDEFINED, |found| found.1))
}

pub fn find_index<const BACKWARD: bool>(vm: &mut Vm, call: Call) -> Completion<Value> {
    Ok(crate::checks::index_or_minus_one(find(vm, call, BACKWARD, true)?.map(|found| found.0)))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.foreach>
pub fn for_each(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (view, mut indices) = begin(vm, call, false)?;
    indices.try_for_each(|index| visit(vm, call, view, index).map(drop)).map(|()| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.map>
pub fn map(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (view, mut indices) = begin(vm, call, false)?;
    let result = species_create(vm, view, &[indices.len().into()])?;
    indices.try_for_each(|index| visit(vm, call, view, index).and_then(|(_, mapped)| result.set(vm, index, mapped)))?;
    Ok(result.value())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.filter>
pub fn filter(vm: &mut Vm, call: Call) -> Completion<Value> {
    let ((view, indices), kept) = (begin(vm, call, false)?, Array::list(vm));
    for index in indices {
        let (value, verdict) = visit(vm, call, view, index)?;
        if verdict.to_boolean() {
            kept.push(vm, value)?;
        }
    }
    let result = species_create(vm, view, &[kept.len().into()])?;
    copy_from_array_like(vm, result, 0, kept.object(), kept.len() as u64).map(|()| result.value())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.reduce>
pub fn reduce<const BACKWARD: bool>(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (view, mut indices) = begin(vm, call, BACKWARD)?;
    let initial = call.args().get(1).copied().or_else(|| indices.next().and_then(|index| view.get(vm, index)));
    let initial = initial.ok_or_else(|| vm.type_error("Reduce of empty array with no initial value"))?;
    indices.try_fold(initial, |total, index| {
        vm.poll()?;
        let value = view.get(vm, index).unwrap_or_default();
        vm.call(call.arg(0), Value::UNDEFINED, &[total, value, index.into(), view.value()])
    })
}
