//! The methods of `Iterator.prototype` that run the iterator.

use tierce_vm::{Array, Call, Completion, IteratorRecord, Value, Vm};

use super::adapters::check_count;
use super::this_iterator;

fn with_callback(vm: &mut Vm, call: Call) -> Completion<(IteratorRecord, Value)> {
    this_iterator(vm, call, |vm| call.arg(0).require_callable(vm))
}

/// The first value that `test` accepts, given its index. The iterator is closed unless it runs out.
fn search(
    vm: &mut Vm,
    mut source: IteratorRecord,
    mut test: impl FnMut(&mut Vm, Value, u64) -> Completion<bool>,
) -> Completion<Option<Value>> {
    let mut index = 0;
    while let Some(value) = source.step(vm)? {
        if test(vm, value, index).map_err(|throw| source.close_and_throw(vm, throw))? {
            return source.close(vm).map(|()| Some(value));
        }
        index += 1;
        vm.poll()?;
    }
    Ok(None)
}

/// The first value for which the callback's verdict is `wanted`.
pub fn find(vm: &mut Vm, call: Call, wanted: bool) -> Completion<Option<Value>> {
    let (source, callback) = with_callback(vm, call)?;
    search(vm, source, |vm, value, index| {
        Ok(vm.call(callback, Value::UNDEFINED, &[value, index.into()])?.to_boolean() == wanted)
    })
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.foreach>
pub fn for_each(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (source, callback) = with_callback(vm, call)?;
    search(vm, source, |vm, value, index| vm.call(callback, Value::UNDEFINED, &[value, index.into()]).map(|_| false))?;
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.reduce>
pub fn reduce(vm: &mut Vm, call: Call) -> Completion<Value> {
    let ((source, callback), mut total) = (with_callback(vm, call)?, call.args().get(1).copied());
    search(vm, source, |vm, value, index| {
        total =
            Some(total.map_or(Ok(value), |total| vm.call(callback, Value::UNDEFINED, &[total, value, index.into()]))?);
        Ok(false)
    })?;
    total.ok_or_else(|| vm.type_error("Reduce of a done iterator with no initial value"))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.toarray>
pub fn to_array(vm: &mut Vm, call: Call) -> Completion<Value> {
    let ((source, ()), array) = (this_iterator(vm, call, |_| Ok(()))?, Array::new(vm));
    source.for_each(vm, |vm, value| array.push(vm, value)).map(|()| array.value())
}

/// <https://tc39.es/proposal-iterator-includes/#sec-iterator.prototype.includes>
pub fn includes(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (source, skipped) = this_iterator(vm, call, |vm| {
        match call.arg(1).defined().map_or(Some(0.0), Value::as_number).filter(|count| count.trunc() == *count) {
            Some(count) => check_count(vm, count),
            None => Err(vm.type_error(format_args!("{} is not an integer", call.arg(1).describe()))),
        }
    })?;
    let found =
        search(vm, source, |vm, value, index| Ok(index as f64 >= skipped && value.same_value_zero(vm, call.arg(0))))?;
    Ok(found.is_some().into())
}
