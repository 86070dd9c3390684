//! Iterators over several others: one after another, or side by side.

use tierce_vm::{Array, Call, Completion, IteratorRecord, KeyList, Object, Value, Vm, symbols};

use super::helper::{Advance, Helper, Sources};
use super::open_flattenable;
use crate::checks::object_argument;

fn list(operand: Value) -> Array {
    operand.as_array().expect("the helper was made with a list here")
}

/// <https://tc39.es/proposal-iterator-sequencing/#sec-iterator.concat>
pub fn concat(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (iterables, methods) = (Array::of(vm, call.args()), Array::list(vm));
    for index in 0..iterables.len() {
        let method = object_argument(vm, call, index)?.value().get_method(vm, symbols::ITERATOR)?;
        let method =
            method.ok_or_else(|| vm.type_error(format_args!("{} is not iterable", call.arg(index).describe())))?;
        methods.push(vm, method)?;
    }
    let sources = Sources::new(vm, None);
    Ok(Helper::create(vm, sources, [iterables.value(), methods.value()], |vm, helper| {
        loop {
            if let Some(value) = helper.sources.step(vm, 0)? {
                return Ok(Some(value));
            }
            let ([iterables, methods], index) = (helper.operands.map(list), helper.count() as usize);
            let Some(iterable) = iterables.get(index) else { return Ok(None) };
            let source = IteratorRecord::from_method(vm, iterable, methods.at(index))?;
            helper.sources.set(vm, 0, source);
        }
    }))
}

/// How to advance in the mode that the options ask for, and the padding option.
fn zip_options(vm: &mut Vm, call: Call) -> Completion<(Advance, Option<Object>)> {
    let options = call.arg(1).defined().map(|_| object_argument(vm, call, 1)).transpose()?;
    let option =
        |vm: &mut Vm, name| Ok(options.map(|options| options.get(vm, name)).transpose()?.and_then(Value::defined));
    let Some(mode) = option(vm, "mode")? else { return Ok((advance_shortest, None)) };
    match mode.as_string().map(|mode| mode.to_string()).as_deref() {
        Some("shortest") => Ok((advance_shortest, None)),
        Some("strict") => Ok((advance_strict, None)),
        Some("longest") => match option(vm, "padding")? {
            Some(padding) if !padding.is_object() => Err(vm.type_error("The padding must be an object")),
            padding => Ok((advance_longest, padding.and_then(Value::as_object))),
        },
        _ => Err(vm.type_error(format_args!("Invalid mode: {}", mode.describe()))),
    }
}

/// <https://tc39.es/proposal-joint-iteration/#sec-iterator.zip>
pub fn zip(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (iterables, (advance, padding)) = (object_argument(vm, call, 0)?, zip_options(vm, call)?);
    let (sources, fillers) = (Sources::new(vm, None), Array::list(vm));
    let outer = IteratorRecord::open(vm, iterables.value())?;
    let opened = outer.for_each(vm, |vm, iterable| {
        let source = open_flattenable(vm, iterable, false)
            .map_err(|throw| sources.close(vm, Err(throw)).err().unwrap_or(throw))?;
        sources.set(vm, sources.count(), source);
        Ok(())
    });
    let padded = opened.and_then(|()| {
        let Some(padding) = padding else { return Ok(()) };
        let mut values = IteratorRecord::open(vm, padding.value())?;
        while fillers.len() < sources.count() {
            let Some(filler) = values.step(vm)? else { return Ok(()) };
            fillers.push(vm, filler)?;
        }
        values.close(vm)
    });
    padded.or_else(|throw| sources.close(vm, Err(throw)))?;
    Ok(Helper::create(vm, sources, [fillers.value(), Value::UNDEFINED], advance))
}

/// <https://tc39.es/proposal-joint-iteration/#sec-iterator.zipkeyed>
pub fn zip_keyed(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (iterables, (advance, padding)) = (object_argument(vm, call, 0)?, zip_options(vm, call)?);
    let (sources, fillers, keys) = (Sources::new(vm, None), Array::list(vm), KeyList::new(vm));
    let opened = iterables.for_each_enumerable(
        vm,
        |_| true,
        |vm, key, iterable| {
            if !iterable.is_undefined() {
                let source = open_flattenable(vm, iterable, false)?;
                sources.set(vm, sources.count(), source);
                keys.push(vm, key)?;
            }
            Ok(())
        },
    );
    let padded = opened.and_then(|()| {
        let Some(padding) = padding else { return Ok(()) };
        keys.iter().try_for_each(|key| padding.get(vm, key).and_then(|filler| fillers.push(vm, filler)))
    });
    padded.or_else(|throw| sources.close(vm, Err(throw)))?;
    let keys = keys.to_array(vm)?;
    Ok(Helper::create(vm, sources, [fillers.value(), keys.value()], advance))
}

/// One value from each source, as an array or under the helper's keys. `missing` says what an ended source gives.
fn next_row(
    vm: &mut Vm,
    helper: &Helper,
    missing: impl Fn(&mut Vm, usize) -> Completion<Option<Value>>,
) -> Completion<Option<Value>> {
    let row = Array::new(vm);
    for index in 0..helper.sources.count() {
        let value = helper.sources.step(vm, index)?.map_or_else(|| missing(vm, index), |value| Ok(Some(value)))?;
        let Some(value) = value else { return Ok(None) };
        row.push(vm, value)?;
    }
    let Some(keys) = helper.operands[1].as_array().filter(|_| !row.is_empty()) else {
        return Ok((!row.is_empty()).then_some(row.value()));
    };
    let object = Object::with_prototype(vm, None);
    for index in 0..row.len() {
        let key = keys.at(index).to_key(vm)?;
        object.create_data_property(vm, key, row.at(index))?;
    }
    Ok(Some(object.value()))
}

fn advance_shortest(vm: &mut Vm, helper: &Helper) -> Completion<Option<Value>> {
    next_row(vm, helper, |_, _| Ok(None))
}

fn advance_longest(vm: &mut Vm, helper: &Helper) -> Completion<Option<Value>> {
    // The counter is at the first source that may still be open.
    let is_any_open = || {
        let open = (helper.counter.get() as usize..helper.sources.count()).find(|&index| helper.sources.is_open(index));
        open.inspect(|&index| helper.counter.set(index as u64)).is_some()
    };
    next_row(vm, helper, |_, index| Ok(is_any_open().then(|| list(helper.operands[0]).at(index))))
}

fn advance_strict(vm: &mut Vm, helper: &Helper) -> Completion<Option<Value>> {
    next_row(vm, helper, |vm, ended| {
        for other in 1..helper.sources.count() {
            if ended > 0 || helper.sources.skip(vm, other)? {
                return Err(vm.type_error("The iterators have different lengths"));
            }
        }
        Ok(None)
    })
}
