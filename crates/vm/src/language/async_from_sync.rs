//! Getting iterator objects, and <https://tc39.es/ecma262/#sec-async-from-sync-iterator-objects>.

use tierce_bytecode::ResumeMode;

use super::{Promise, Reaction};
use crate::{
    Builtin, Call, Completion, IteratorRecord, Member, Object, Payload, Standard, Value, Vm, names, symbols,
    trace_fields,
};

struct AsyncFromSync(IteratorRecord);
trace_fields!(AsyncFromSync: 0);
impl Payload for AsyncFromSync {}

/// No script ever sees this object.
pub static ASYNC_FROM_SYNC_ITERATOR_PROTOTYPE: Builtin = Builtin::object(&[
    Member::method("next", 1, |vm, call| forward(vm, call, ResumeMode::Next)),
    Member::method("return", 1, |vm, call| forward(vm, call, ResumeMode::Return)),
    Member::method("throw", 1, |vm, call| forward(vm, call, ResumeMode::Throw)),
]);

pub(super) fn as_result(vm: &mut Vm, result: Value) -> Completion<Object> {
    result
        .as_object()
        .ok_or_else(|| vm.type_error(format_args!("Iterator result {} is not an object", result.describe())))
}

fn call_for_iterator(vm: &mut Vm, iterable: Value, method: Value) -> Completion<Object> {
    vm.call(method, iterable, &[])?
        .as_object()
        .ok_or_else(|| vm.type_error("Result of the iterator method is not an object"))
}

pub(super) fn iterator_of(vm: &mut Vm, iterable: Value) -> Completion<Object> {
    let method = if iterable.is_nullish() { None } else { iterable.get_method(vm, symbols::ITERATOR)? };
    let method = method.ok_or_else(|| vm.not_callable(iterable, "iterable"))?;
    call_for_iterator(vm, iterable, method)
}

impl Vm {
    /// The iterator of `for await`, whose `next` the caller reads.
    pub fn open_async_iterator(&mut self, iterable: Value) -> Completion<Object> {
        if !iterable.is_nullish()
            && let Some(method) = iterable.get_method(self, symbols::ASYNC_ITERATOR)?
        {
            return call_for_iterator(self, iterable, method);
        }
        let iterator = iterator_of(self, iterable)?;
        let record = IteratorRecord::direct(self, iterator)?;
        Ok(self.new_standard_instance(Standard::AsyncFromSyncIteratorPrototype, AsyncFromSync(record)).object())
    }
}

fn forward(vm: &mut Vm, call: Call, mode: ResumeMode) -> Completion<Value> {
    let Some(wrapper) = call.this().as_instance::<AsyncFromSync>() else {
        return Err(vm.type_error("Not an async iterator"));
    };
    let promise = Promise::new(vm);
    if let Err(throw) = forward_into(vm, wrapper.0, mode, &call.args()[..call.args().len().min(1)], promise) {
        let error = vm.catch(throw)?;
        promise.settle(vm, Err(error))?;
    }
    Ok(promise.value())
}

fn forward_into(
    vm: &mut Vm,
    record: IteratorRecord,
    mode: ResumeMode,
    arguments: &[Value],
    promise: Promise,
) -> Completion<()> {
    let method = match mode {
        ResumeMode::Next => Some(record.next),
        ResumeMode::Return => record.iterator.get_method(vm, names::return_)?,
        ResumeMode::Throw => record.iterator.get_method(vm, names::throw)?,
    };
    let Some(method) = method else {
        if mode == ResumeMode::Throw {
            record.close(vm)?;
            return Err(vm.type_error("The iterator does not provide a 'throw' method"));
        }
        let result = vm.new_iterator_result(arguments.first().copied().unwrap_or_default(), true);
        return promise.settle(vm, Ok(result.value()));
    };
    let result = vm.call(method, record.iterator, arguments)?;
    let result = as_result(vm, result)?;
    let (done, value) = (result.get(vm, names::done)?.to_boolean(), result.get(vm, names::value)?);
    // If the value rejects, nobody will ask this iterator for more, so it is closed here.
    let to_close = (!done && mode != ResumeMode::Return).then_some(record);
    let unwrap = Reaction {
        data: [promise.value(), done.into(), to_close.map_or(Value::UNDEFINED, |record| record.iterator)],
        run: |vm, [promise, done, iterator], outcome| {
            if outcome.is_err() && iterator.is_object() {
                (IteratorRecord { iterator, next: Value::UNDEFINED })
                    .close(vm)
                    .or_else(|throw| vm.catch(throw).map(drop))?;
            }
            let outcome = outcome.map(|value| vm.new_iterator_result(value, done.to_boolean()).value());
            Promise::of(promise).map_or(Ok(()), |promise| promise.settle(vm, outcome))
        },
    };
    vm.when_settled(value, unwrap).map_err(|throw| to_close.map_or(throw, |record| record.close_and_throw(vm, throw)))
}
