//! `Promise.all`, `allSettled`, `any` and `race`, which differ only in which outcomes they collect.

use std::cell::Cell;

use tierce_vm::language::{Capability, Outcome, Promise, Reaction};
use tierce_vm::{
    Array, Call, Completion, Flags, Native, NativeFunction, Object, Payload, Record, Standard, Value, Vm, names,
    trace_fields,
};

use super::promise::is_pristine;

#[derive(Clone, Copy, PartialEq)]
pub enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

impl Combinator {
    /// Whether such an outcome is collected. Any other settles the whole.
    fn collects(self, is_fulfilled: bool) -> bool {
        self == Combinator::AllSettled || self == if is_fulfilled { Combinator::All } else { Combinator::Any }
    }
}

struct Gathering {
    combinator: Combinator,
    capability: Capability,
    results: Array,
    /// The elements that have not reported, and one more until the iteration is over.
    remaining: Cell<usize>,
}
trace_fields!(Gathering: capability, results);
impl Payload for Gathering {}

struct Element {
    gathering: Record<Gathering>,
    index: usize,
    has_reported: Cell<bool>,
}
trace_fields!(Element: gathering);
impl Payload for Element {}

/// <https://tc39.es/ecma262/#sec-promise.all>
pub fn combine(vm: &mut Vm, call: Call, combinator: Combinator) -> Completion<Value> {
    let mut capability = Capability::new(vm, call.this())?;
    let (functions, results) = (capability.functions(vm), Array::new(vm));
    let gathering = vm.new_record(Gathering { combinator, capability, results, remaining: Cell::new(1) });
    if let Err(throw) = subscribe(vm, gathering, call.this(), call.arg(0), functions) {
        let error = vm.catch(throw)?;
        capability.settle(vm, Err(error))?;
    }
    Ok(capability.promise.value())
}

fn subscribe(
    vm: &mut Vm,
    gathering: Record<Gathering>,
    constructor: Value,
    iterable: Value,
    [resolve, reject]: [Value; 2],
) -> Completion<()> {
    static FULFILLED: Native = Native::new("", 1, |vm, call| report(vm, call.data(), Ok(call.arg(0))));
    static REJECTED: Native = Native::new("", 1, |vm, call| report(vm, call.data(), Err(call.arg(0))));
    let to_promise = constructor.get(vm, names::resolve)?.require_callable(vm)?;
    let is_standard = constructor == vm.standard(Standard::Promise).value();
    vm.iterate(iterable, |vm, value| {
        let index = gathering.results.len();
        gathering.results.push(vm, Value::UNDEFINED)?;
        let promise = vm.call(to_promise, constructor, &[value])?;
        gathering.remaining.update(|count| count + 1);
        // No script would see the handlers, or the promise that `then` derives, which could never be rejected.
        if let Some(promise) = Promise::of(promise).filter(|&promise| is_standard && is_pristine(vm, promise)) {
            promise.react(vm, Reaction { run: react, data: [gathering.value(), index.into(), Value::UNDEFINED] });
            return Ok(());
        }
        let element = vm.new_record(Element { gathering, index, has_reported: Cell::new(false) }).value();
        let handlers =
            [(true, &FULFILLED, resolve), (false, &REJECTED, reject)].map(|(is_fulfilled, native, settle)| {
                let collects = gathering.combinator.collects(is_fulfilled);
                if collects { NativeFunction::new(vm, native, element).value() } else { settle }
            });
        promise.invoke(vm, names::then, &handlers).map(drop)
    })?;
    match count_down(vm, gathering) {
        Some(Ok(results)) => gathering.capability.settle(vm, Ok(results)),
        Some(Err(error)) => Err(vm.throw(error)),
        None => Ok(()),
    }
}

pub fn combined_promise(handler: Value) -> Option<Value> {
    let of_function = || Some(handler.as_native()?.data().as_record::<Element>()?.gathering);
    Some(handler.as_record().or_else(of_function)?.capability.promise.value())
}

fn react(vm: &mut Vm, [gathering, index, _]: [Value; 3], outcome: Outcome) -> Completion<()> {
    let (gathering, index): (Record<Gathering>, _) =
        gathering.as_record().zip(index.as_number()).expect("they were put there");
    if gathering.combinator.collects(outcome.is_ok()) {
        collect(vm, gathering, index as usize, outcome)
    } else {
        gathering.capability.settle(vm, outcome)
    }
}

fn report(vm: &mut Vm, element: Record<Element>, outcome: Outcome) -> Completion<Value> {
    if !element.has_reported.replace(true) {
        collect(vm, element.gathering, element.index, outcome)?;
    }
    Ok(Value::UNDEFINED)
}

fn collect(vm: &mut Vm, gathering: Record<Gathering>, index: usize, outcome: Outcome) -> Completion<()> {
    let (Ok(mut result) | Err(mut result)) = outcome;
    if gathering.combinator == Combinator::AllSettled {
        let (status, key) = if outcome.is_ok() { ("fulfilled", names::value) } else { ("rejected", names::reason) };
        let (entry, status) = (Object::new(vm), vm.new_string(status).value());
        entry.put(vm, names::status, status, Flags::DEFAULT);
        entry.put(vm, key, result, Flags::DEFAULT);
        result = entry.value();
    }
    gathering.results.put(vm, index, result);
    count_down(vm, gathering).map_or(Ok(()), |outcome| gathering.capability.settle(vm, outcome))
}

/// Gives the outcome of the whole once nothing remains. Only then do scripts see the array.
fn count_down(vm: &mut Vm, gathering: Record<Gathering>) -> Option<Outcome> {
    gathering.remaining.update(|count| count - 1);
    match gathering.combinator {
        _ if gathering.remaining.get() > 0 => None,
        Combinator::Race => None,
        Combinator::All | Combinator::AllSettled => Some(Ok(gathering.results.value())),
        Combinator::Any => {
            let (prototype, message) =
                (vm.standard(Standard::AggregateErrorPrototype), vm.new_string("All promises were rejected"));
            let error = vm.new_error(prototype, Some(message), None);
            error.put(vm, names::errors, gathering.results.value(), Flags::HIDDEN);
            Some(Err(error.value()))
        }
    }
}
