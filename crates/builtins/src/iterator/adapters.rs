//! The methods of `Iterator.prototype` that give another iterator.

use tierce_vm::{Array, Call, Completion, MAX_SAFE_INTEGER, Value, Vm};

use super::helper::{Advance, Helper, Sources};
use super::{open_flattenable, this_iterator};

fn adapt(
    vm: &mut Vm,
    call: Call,
    operands: impl FnOnce(&mut Vm) -> Completion<[Value; 2]>,
    advance: Advance,
) -> Completion<Value> {
    let (source, operands) = this_iterator(vm, call, operands)?;
    let sources = Sources::new(vm, Some(source));
    Ok(Helper::create(vm, sources, operands, advance))
}

fn with_callback(vm: &mut Vm, call: Call, advance: Advance) -> Completion<Value> {
    adapt(vm, call, |vm| Ok([call.arg(0).require_callable(vm)?, Value::UNDEFINED]), advance)
}

/// The next value, and what the callback makes of it.
fn next_called(vm: &mut Vm, helper: &Helper) -> Completion<Option<(Value, Value)>> {
    let Some(value) = helper.sources.step(vm, 0)? else { return Ok(None) };
    Ok(Some((value, vm.call(helper.operands[0], Value::UNDEFINED, &[value, helper.count().into()])?)))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.map>
pub fn map(vm: &mut Vm, call: Call) -> Completion<Value> {
    with_callback(vm, call, |vm, helper| Ok(next_called(vm, helper)?.map(|(_, mapped)| mapped)))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.filter>
pub fn filter(vm: &mut Vm, call: Call) -> Completion<Value> {
    with_callback(vm, call, |vm, helper| {
        while let Some((value, verdict)) = next_called(vm, helper)? {
            if verdict.to_boolean() {
                return Ok(Some(value));
            }
        }
        Ok(None)
    })
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.flatmap>
pub fn flat_map(vm: &mut Vm, call: Call) -> Completion<Value> {
    with_callback(vm, call, |vm, helper| {
        loop {
            if let Some(value) = helper.sources.step(vm, 1)? {
                return Ok(Some(value));
            }
            let Some((_, mapped)) = next_called(vm, helper)? else { return Ok(None) };
            let inner = open_flattenable(vm, mapped, false)?;
            helper.sources.set(vm, 1, inner);
        }
    })
}

/// A count from 0 up to the largest safe integer, or infinity.
pub fn check_count(vm: &mut Vm, count: f64) -> Completion<f64> {
    if count == f64::INFINITY || (0.0..=MAX_SAFE_INTEGER as f64).contains(&count.trunc()) {
        return Ok(count.trunc());
    }
    Err(vm.range_error(format_args!("{} is not a valid number of elements", Value::number(count).describe())))
}

fn with_limit(vm: &mut Vm, call: Call, advance: Advance) -> Completion<Value> {
    let limit = |vm: &mut Vm| call.arg(0).to_number(vm).and_then(|limit| check_count(vm, limit));
    adapt(vm, call, |vm| Ok([limit(vm)?.into(), Value::UNDEFINED]), advance)
}

fn limit(helper: &Helper) -> u64 {
    helper.operands[0].as_number().unwrap_or_default() as u64
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.take>
pub fn take(vm: &mut Vm, call: Call) -> Completion<Value> {
    with_limit(
        vm,
        call,
        |vm, helper| if helper.count() < limit(helper) { helper.sources.step(vm, 0) } else { Ok(None) },
    )
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.drop>
pub fn drop(vm: &mut Vm, call: Call) -> Completion<Value> {
    with_limit(vm, call, |vm, helper| {
        while helper.count() < limit(helper) && helper.sources.skip(vm, 0)? {}
        helper.sources.step(vm, 0)
    })
}

fn size_argument(vm: &mut Vm, call: Call) -> Completion<Value> {
    match call.arg(0).as_number().filter(|size| size.fract() == 0.0) {
        Some(size) if (1.0..=u32::MAX.into()).contains(&size) => Ok(call.arg(0)),
        Some(_) => Err(vm.range_error(format_args!("The size {} is not from 1 to 2^32 - 1", call.arg(0).describe()))),
        None => Err(vm.type_error(format_args!("The size {} is not an integer", call.arg(0).describe()))),
    }
}

/// Adds values until `buffer` has the size asked for. Gives whether there were enough.
fn fill(vm: &mut Vm, helper: &Helper, buffer: Array) -> Completion<bool> {
    while (buffer.len() as u64) < limit(helper) {
        let Some(value) = helper.sources.step(vm, 0)? else { return Ok(false) };
        buffer.push(vm, value)?;
    }
    Ok(true)
}

/// <https://tc39.es/proposal-iterator-chunking/#sec-iterator.prototype.chunks>
pub fn chunks(vm: &mut Vm, call: Call) -> Completion<Value> {
    adapt(
        vm,
        call,
        |vm| Ok([size_argument(vm, call)?, Value::UNDEFINED]),
        |vm, helper| {
            let chunk = Array::new(vm);
            fill(vm, helper, chunk).map(|_| (!chunk.is_empty()).then_some(chunk.value()))
        },
    )
}

/// <https://tc39.es/proposal-iterator-chunking/#sec-iterator.prototype.windows>
pub fn windows(vm: &mut Vm, call: Call) -> Completion<Value> {
    fn advance<const ALLOW_PARTIAL: bool>(vm: &mut Vm, helper: &Helper) -> Completion<Option<Value>> {
        let (Some(window), is_first) = (helper.operands[1].as_array(), helper.count() == 0) else { return Ok(None) };
        window.splice(vm, 0, usize::from(!is_first), &[])?;
        let is_wanted = fill(vm, helper, window)? || (ALLOW_PARTIAL && is_first && !window.is_empty());
        is_wanted.then(|| window.copy(vm, 0..window.len()).map(Value::from)).transpose()
    }
    let undersized = call.arg(1).as_string().map(|choice| choice.to_string());
    let allow_partial = undersized.as_deref() == Some("allow-partial");
    let operands = |vm: &mut Vm| {
        let size = size_argument(vm, call)?;
        if !(allow_partial || call.arg(1).is_undefined() || undersized.as_deref() == Some("only-full")) {
            return Err(vm.type_error(format_args!(
                "{} is neither \"only-full\" nor \"allow-partial\"",
                call.arg(1).describe()
            )));
        }
        Ok([size, Array::list(vm).value()])
    };
    adapt(vm, call, operands, if allow_partial { advance::<true> } else { advance::<false> })
}
