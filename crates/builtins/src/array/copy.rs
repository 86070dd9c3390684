//! The methods that make a new array out of old ones.

use tierce_vm::{Array, Call, Completion, KeyList, Object, Property, Value, Vm, symbols};

use super::edit::splice_arguments;
use super::{
    as_plain, check_array_length, check_safe_length, create_with, define_element, element, present_element, set_length,
    species, species_create, this_array_like,
};
use crate::checks::{range_arguments, this_present};

/// An empty array that is about to get `length` elements.
pub fn with_room(vm: &mut Vm, length: u64) -> Completion<Array> {
    let (length, array) = (check_array_length(vm, length as f64)?, Array::new(vm));
    array.reserve(vm, length as usize).map(|()| array)
}

/// An array of the species of `object`, with its elements from `start` to `end`.
pub fn copy_range(vm: &mut Vm, (object, length): (Object, u64), start: u64, end: u64) -> Completion<Value> {
    let constructor = species(vm, object)?;
    if constructor.is_none()
        && let Some(array) = as_plain(vm, object, length).or_else(|| object.packed_elements(length))
    {
        return Ok(array.copy(vm, start as usize..end as usize)?.value());
    }
    let result = create_with(vm, constructor, end - start)?;
    for index in start..end {
        if let Some(value) = present_element(vm, object, index)? {
            define_element(vm, result, index - start, value)?;
        }
    }
    set_length(vm, result, end - start).map(|()| result.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.slice>
pub fn slice(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (object, length) = this_array_like(vm, call)?;
    let (start, end) = range_arguments(vm, call, 0, length)?;
    copy_range(vm, (object, length), start, end)
}

/// The keys of a sparse array, if reading its elements runs no script and finds no others.
fn sparse_keys(vm: &mut Vm, object: Object) -> Completion<Option<KeyList>> {
    if object.as_array().is_none_or(Array::is_dense) || !object.inherits_no_elements(vm) {
        return Ok(None);
    }
    let keys = object.own_keys(vm)?;
    Ok(keys.iter().all(|key| object.ordinary_own_property(vm, key).and_then(Property::value).is_some()).then_some(keys))
}

/// <https://tc39.es/ecma262/#sec-isconcatspreadable>
fn as_spreadable(vm: &mut Vm, value: Value) -> Completion<Option<Object>> {
    let Some(object) = value.as_object() else { return Ok(None) };
    let choice = object.get(vm, symbols::IS_CONCAT_SPREADABLE)?.defined();
    Ok(choice.map_or_else(|| value.is_array(vm), |choice| Ok(choice.to_boolean()))?.then_some(object))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.concat>
pub fn concat(vm: &mut Vm, call: Call) -> Completion<Value> {
    let first = this_present(vm, call, "Array")?.to_object(vm)?;
    let (result, mut count) = (species_create(vm, first, 0)?, 0);
    let items = || std::iter::once(first.value()).chain(call.args().iter().copied());
    if let Some(array) = as_plain(vm, result, 0) {
        let dense_length = |item: Value| item.as_array().map_or(1, |array| array.values(vm).len());
        let expected = items().map(dense_length).sum();
        array.reserve(vm, expected)?;
    }
    for item in items() {
        let Some(source) = as_spreadable(vm, item)? else {
            check_safe_length(vm, count + 1)?;
            define_element(vm, result, count, item)?;
            count += 1;
            continue;
        };
        let length = source.length(vm)?;
        check_safe_length(vm, count + length)?;
        let copy = |vm: &mut Vm, index| {
            present_element(vm, source, index)?.map_or(Ok(()), |value| define_element(vm, result, count + index, value))
        };
        if let (Some(array), Some(source)) = (as_plain(vm, result, count), as_plain(vm, source, length)) {
            array.extend_from(vm, source, 0..source.len())?;
        } else if let Some(keys) = sparse_keys(vm, source)?.filter(|_| result.as_array().is_some() && result != source)
        {
            keys.iter().filter_map(|key| key.as_index()).try_for_each(|index| copy(vm, index.into()))?;
        } else {
            (0..length).try_for_each(|index| copy(vm, index))?;
        }
        count += length;
    }
    set_length(vm, result, count).map(|()| result.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.flat>
pub fn flat(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (object, length) = this_array_like(vm, call)?;
    let depth = call.arg(0).defined().map_or(Ok(1.0), |depth| depth.to_integer(vm))?;
    let result = species_create(vm, object, 0)?;
    append_elements(vm, result, 0, (object, length), depth).map(|_| result.value())
}

/// <https://tc39.es/ecma262/#sec-flattenintoarray>. Gives the position after the last element added.
fn append_elements(
    vm: &mut Vm,
    target: Object,
    mut at: u64,
    (source, length): (Object, u64),
    depth: f64,
) -> Completion<u64> {
    vm.check_native_stack()?;
    for index in 0..length {
        if let Some(value) = present_element(vm, source, index)? {
            at = append_flattened(vm, target, at, value, depth)?;
        }
    }
    Ok(at)
}

/// Adds `value`, or its elements if it is an array and `depth` allows.
pub fn append_flattened(vm: &mut Vm, target: Object, at: u64, value: Value, depth: f64) -> Completion<u64> {
    if let Some(source) = value.as_object()
        && depth > 0.0
        && value.is_array(vm)?
    {
        let length = source.length(vm)?;
        return append_elements(vm, target, at, (source, length), depth - 1.0);
    }
    define_element(vm, target, at, value).map(|()| at + 1)
}

/// An ordinary array of `item(index)` for each index below `length`.
fn generate(vm: &mut Vm, length: u64, item: impl Fn(&mut Vm, u64) -> Completion<Value>) -> Completion<Value> {
    let array = with_room(vm, length)?;
    (0..length).try_for_each(|index| item(vm, index).and_then(|value| array.push(vm, value)))?;
    Ok(array.value())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.toreversed>
pub fn to_reversed(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (object, length) = this_array_like(vm, call)?;
    generate(vm, length, |vm, index| element(vm, object, length - 1 - index))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tospliced>
pub fn to_spliced(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (object, length) = this_array_like(vm, call)?;
    let ((start, removed, new_length), items) = (splice_arguments(vm, call, length)?, call.args_from(2));
    generate(vm, new_length, |vm, index| match index.checked_sub(start).map(|offset| items.get(offset as usize)) {
        None => element(vm, object, index),
        Some(Some(&item)) => Ok(item),
        Some(None) => element(vm, object, index + removed - items.len() as u64),
    })
}

/// <https://tc39.es/ecma262/#sec-array.prototype.with>
pub fn with(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (object, length) = this_array_like(vm, call)?;
    let Some(replaced) = call.arg(0).to_relative_index(vm, length)? else {
        return Err(vm.range_error(format_args!("Invalid index: {}", call.arg(0).describe())));
    };
    generate(vm, length, |vm, index| if index == replaced { Ok(call.arg(1)) } else { element(vm, object, index) })
}
