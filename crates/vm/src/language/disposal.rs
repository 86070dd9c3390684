//! The resources of `using` declarations and of disposable stacks.

use std::cell::Cell;

use super::Promise;
use crate::{Completion, Field, Flags, Payload, Record, Standard, Value, Vm, names, symbols, trace_fields};

/// What is awaited after a resource's method has been called.
#[derive(Clone, Copy, PartialEq)]
enum Awaits {
    Nothing,
    Result,
    /// An `await using` of something with only a synchronous method awaits its outcome, and not its result.
    Outcome,
}

struct Resource {
    this: Value,
    /// `undefined` for an `await using` of null or undefined.
    method: Value,
    /// The one argument, if there is one.
    argument: Option<Value>,
    awaits: Awaits,
    earlier: Option<Record<Resource>>,
}
trace_fields!(Resource: this, method, argument, earlier);
impl Payload for Resource {}

pub struct DisposablesData {
    latest: Field<Option<Record<Resource>>>,
    /// A hole while nothing has been thrown.
    error: Field<Value>,
    needs_await: Cell<bool>,
    has_awaited: Cell<bool>,
}
trace_fields!(DisposablesData: latest, error);
impl Payload for DisposablesData {}

/// <https://tc39.es/proposal-explicit-resource-management/#sec-disposecapability-records>
pub type Disposables = Record<DisposablesData>;

impl Disposables {
    pub fn new(vm: &mut Vm) -> Disposables {
        let (latest, error) = (Field::new(None), Field::new(Value::HOLE));
        vm.new_record(DisposablesData { latest, error, needs_await: Cell::new(false), has_awaited: Cell::new(false) })
    }

    fn push(self, vm: &mut Vm, this: Value, method: Value, argument: Option<Value>, awaits: Awaits) {
        let resource = vm.new_record(Resource { this, method, argument, awaits, earlier: self.latest.get() });
        self.latest.set(vm, self, Some(resource));
    }

    /// Adds a value that has a dispose method, or is nullish.
    pub fn add(self, vm: &mut Vm, value: Value, is_async: bool) -> Completion<()> {
        if value.is_nullish() {
            if is_async {
                self.push(vm, value, Value::UNDEFINED, None, Awaits::Result);
            }
            return Ok(());
        }
        let candidates = [
            (symbols::ASYNC_DISPOSE, Awaits::Result),
            (symbols::DISPOSE, if is_async { Awaits::Outcome } else { Awaits::Nothing }),
        ];
        for &(key, awaits) in &candidates[usize::from(!is_async)..] {
            if value.is_object()
                && let Some(method) = value.get_method(vm, key)?
            {
                self.push(vm, value, method, None, awaits);
                return Ok(());
            }
        }
        Err(vm.type_error(format_args!("{} is not disposable", value.describe())))
    }

    pub fn add_callback(self, vm: &mut Vm, callback: Value, argument: Option<Value>, is_async: bool) {
        self.push(vm, Value::UNDEFINED, callback, argument, if is_async { Awaits::Result } else { Awaits::Nothing });
    }

    /// Records an error, which suppresses any earlier one.
    pub fn note_error(self, vm: &mut Vm, mut error: Value) {
        if let Some(suppressed) = self.error.get().present() {
            let prototype = vm.standard(Standard::SuppressedErrorPrototype);
            let message = vm.new_string("An error was suppressed during disposal");
            let both = vm.new_error(prototype, Some(message), None);
            both.put(vm, names::error, error, Flags::HIDDEN);
            both.put(vm, names::suppressed, suppressed, Flags::HIDDEN);
            error = both.value();
        }
        self.error.set(vm, self, error);
    }

    /// Disposes of resources, latest first, until there is something to await. The caller notes it if that rejects.
    pub fn dispose_until_await(self, vm: &mut Vm) -> Completion<Option<Value>> {
        loop {
            let latest = self.latest.get();
            let is_owed_now = latest.is_none_or(|resource| resource.awaits == Awaits::Nothing);
            if is_owed_now && self.needs_await.take() && !self.has_awaited.get() {
                return Ok(Some(Value::UNDEFINED));
            }
            let Some(resource) = latest else { return Ok(None) };
            self.latest.set(vm, self, resource.earlier);
            if resource.method.is_undefined() {
                self.needs_await.set(true);
                continue;
            }
            let called = vm.call(resource.method, resource.this, resource.argument.as_slice());
            let awaited = match (vm.outcome_of(called)?, resource.awaits) {
                (outcome, Awaits::Outcome) => {
                    let promise = Promise::new(vm);
                    promise.finish(vm, outcome.map(|_| Value::UNDEFINED));
                    promise.value()
                }
                (Ok(result), Awaits::Result) => result,
                (Ok(_), Awaits::Nothing) => continue,
                (Err(error), _) => {
                    self.note_error(vm, error);
                    continue;
                }
            };
            self.has_awaited.set(true);
            return Ok(Some(awaited));
        }
    }

    /// Throws what has been noted.
    pub fn finish(self, vm: &mut Vm) -> Completion<()> {
        self.error.get().present().map_or(Ok(()), |error| Err(vm.throw(error)))
    }
}
