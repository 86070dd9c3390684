//! The methods that change an array in place.

use tierce_vm::{Array, Call, Completion, Object, Value, Vm};

use super::copy::copy_range;
use super::{as_plain, check_safe_length, element, present_element, set_length, this_array_like};
use crate::checks::range_arguments;

fn set_or_delete(vm: &mut Vm, object: Object, index: u64, value: Option<Value>) -> Completion<()> {
    match value {
        Some(value) => object.set(vm, index, value),
        None => object.delete(vm, index),
    }
}

/// Moves `count` elements, holes included, starting with the last if `backward`.
fn move_elements(vm: &mut Vm, object: Object, from: u64, to: u64, count: u64, backward: bool) -> Completion<()> {
    for step in 0..count {
        let offset = if backward { count - 1 - step } else { step };
        let value = present_element(vm, object, from + offset)?;
        set_or_delete(vm, object, to + offset, value)?;
    }
    Ok(())
}

/// Replaces `removed` elements from `start` by `items`, and gives the new length.
fn replace(vm: &mut Vm, (object, length): (Object, u64), start: u64, removed: u64, items: &[Value]) -> Completion<u64> {
    let inserted = items.len() as u64;
    let new_length = check_safe_length(vm, length - removed + inserted)?;
    if let Some(array) = as_plain(vm, object, length) {
        return array.splice(vm, start as usize, removed as usize, items).map(|()| new_length);
    }
    if inserted != removed {
        move_elements(vm, object, start + removed, start + inserted, length - start - removed, inserted > removed)?;
    }
    (new_length..length).rev().try_for_each(|index| object.delete(vm, index).and_then(|()| vm.poll()))?;
    (start..).zip(items).try_for_each(|(index, &item)| object.set(vm, index, item))?;
    set_length(vm, object, new_length).map(|()| new_length)
}

#[inline]
fn this_plain(vm: &Vm, call: Call) -> Option<Array> {
    call.this().as_array().filter(|array| array.is_plain(vm))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.push>
pub fn push(vm: &mut Vm, call: Call) -> Completion<Value> {
    if let Some(array) = this_plain(vm, call) {
        array.reserve(vm, call.args().len())?;
        match call.args() {
            &[only] => array.push_unchecked(vm, only),
            several => array.extend_unchecked(vm, several),
        }
        return Ok(array.len().into());
    }
    let (object, length) = this_array_like(vm, call)?;
    Ok(replace(vm, (object, length), length, 0, call.args())?.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.pop>
pub fn pop(vm: &mut Vm, call: Call) -> Completion<Value> {
    match this_plain(vm, call) {
        Some(array) => Ok(array.pop().unwrap_or_default()),
        None => remove_one(vm, call, |length| length - 1),
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.shift>
pub fn shift(vm: &mut Vm, call: Call) -> Completion<Value> {
    remove_one(vm, call, |_| 0)
}

fn remove_one(vm: &mut Vm, call: Call, position: impl Fn(u64) -> u64) -> Completion<Value> {
    let (object, length) = this_array_like(vm, call)?;
    if length == 0 {
        return set_length(vm, object, 0).map(|()| Value::UNDEFINED);
    }
    let value = element(vm, object, position(length))?;
    replace(vm, (object, length), position(length), 1, &[]).map(|_| value)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.unshift>
pub fn unshift(vm: &mut Vm, call: Call) -> Completion<Value> {
    let this = this_array_like(vm, call)?;
    Ok(replace(vm, this, 0, 0, call.args())?.into())
}

/// Where `splice` and `toSpliced` start, how much they remove, and the length that results.
pub fn splice_arguments(vm: &mut Vm, call: Call, length: u64) -> Completion<(u64, u64, u64)> {
    let start = call.arg(0).to_clamped_index(vm, length)?;
    let removed = match call.args().len() {
        0 => 0,
        1 => length - start,
        _ => (call.arg(1).to_integer(vm)? as u64).min(length - start),
    };
    Ok((start, removed, check_safe_length(vm, length - removed + call.args_from(2).len() as u64)?))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.splice>
pub fn splice(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (object, length) = this_array_like(vm, call)?;
    let (start, removed, _) = splice_arguments(vm, call, length)?;
    let result = copy_range(vm, (object, length), start, start + removed)?;
    replace(vm, (object, length), start, removed, call.args_from(2)).map(|_| result)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reverse>
pub fn reverse(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (object, length) = this_array_like(vm, call)?;
    if let Some(array) = as_plain(vm, object, length) {
        array.permute(vm, <[Value]>::reverse);
        return Ok(object.value());
    }
    for (lower, upper) in (0..length / 2).map(|lower| (lower, length - 1 - lower)) {
        let (lower_value, upper_value) = (present_element(vm, object, lower)?, present_element(vm, object, upper)?);
        if lower_value.is_some() || upper_value.is_some() {
            set_or_delete(vm, object, lower, upper_value)?;
            set_or_delete(vm, object, upper, lower_value)?;
        }
    }
    Ok(object.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.fill>
pub fn fill(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (object, length) = this_array_like(vm, call)?;
    let ((start, end), value) = (range_arguments(vm, call, 1, length)?, call.arg(0));
    match as_plain(vm, object, length) {
        Some(array) => (start..end).for_each(|index| array.put(vm, index as usize, value)),
        None => (start..end).try_for_each(|index| object.set(vm, index, value).and_then(|()| vm.poll()))?,
    }
    Ok(object.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.copywithin>
pub fn copy_within(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (object, length) = this_array_like(vm, call)?;
    let (to, (from, end)) = (call.arg(0).to_clamped_index(vm, length)?, range_arguments(vm, call, 1, length)?);
    let count = (end - from).min(length - to);
    match as_plain(vm, object, length) {
        Some(array) => {
            array.permute(vm, |values| values.copy_within(from as usize..(from + count) as usize, to as usize))
        }
        None => move_elements(vm, object, from, to, count, from < to && to < from + count)?,
    }
    Ok(object.value())
}
