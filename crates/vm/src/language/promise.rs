//! <https://tc39.es/ecma262/#sec-promise-objects>

use std::cell::Cell;

use super::{Outcome, Reaction};
use crate::{
    Call, Completion, Field, Instance, Native, NativeFunction, Object, Payload, Record, Standard, Throw, Value, Vm,
    names, trace_fields,
};

#[derive(Clone, Copy, Default, PartialEq)]
enum Status {
    #[default]
    Pending,
    Fulfilled,
    Rejected,
}

#[derive(Default)]
pub struct PromiseData {
    status: Cell<Status>,
    is_handled: Cell<bool>,
    /// The result or, while pending, the latest [`Waiter`].
    value: Field<Value>,
}
trace_fields!(PromiseData: value);
impl Payload for PromiseData {}

pub type Promise = Instance<PromiseData>;

/// Waiters form a ring in the order of their arrival, so the latest one leads to the first.
struct Waiter {
    reaction: Reaction,
    next: Field<Option<Record<Waiter>>>,
}
trace_fields!(Waiter: reaction, next);
impl Payload for Waiter {}

impl Promise {
    pub fn new(vm: &mut Vm) -> Promise {
        vm.new_standard_instance(Standard::PromisePrototype, PromiseData::default())
    }

    pub fn with_prototype(vm: &mut Vm, prototype: Object) -> Promise {
        vm.new_instance(prototype, PromiseData::default())
    }

    /// A promise that is rejected with the pending exception.
    pub fn rejected_with(vm: &mut Vm, throw: Throw) -> Completion<Promise> {
        let (error, promise) = (vm.catch(throw)?, Promise::new(vm));
        promise.finish(vm, Err(error));
        Ok(promise)
    }

    pub fn of(value: Value) -> Option<Promise> {
        value.as_instance()
    }

    /// `None` while it is pending.
    pub fn outcome(self) -> Option<Outcome> {
        match self.status.get() {
            Status::Pending => None,
            Status::Fulfilled => Some(Ok(self.value.get())),
            Status::Rejected => Some(Err(self.value.get())),
        }
    }

    /// What runs first once it has settled.
    pub(super) fn first_reaction(self) -> Option<Reaction> {
        Some(self.value.get().as_record::<Waiter>()?.next.get()?.reaction)
    }

    /// The promise that this is a resolving function of.
    pub(super) fn resolved_by(function: Value) -> Option<Promise> {
        (*function.as_native()?.data().as_record::<Unresolved>()?).0.get()
    }

    /// Keeps a rejection from being reported as unhandled.
    pub fn mark_handled(self) {
        self.is_handled.set(true);
    }

    /// Resolves with a value, which may be a thenable, or rejects. It must be called at most once.
    ///
    /// <https://tc39.es/ecma262/#sec-promise-resolve-functions>
    pub fn settle(self, vm: &mut Vm, outcome: Outcome) -> Completion<()> {
        let Some(thenable) = outcome.ok().and_then(Value::as_object) else {
            self.finish(vm, outcome);
            return Ok(());
        };
        let then = if thenable == self.object() {
            Err(vm.type_error("Chaining cycle detected for promise #<Promise>"))
        } else {
            thenable.get(vm, names::then)
        };
        match vm.outcome_of(then)? {
            Ok(then) if then.is_callable() => {
                vm.enqueue_job(
                    Reaction { run: follow_thenable, data: [self.value(), thenable.value(), then] },
                    outcome,
                );
            }
            Ok(_) => self.finish(vm, outcome),
            Err(error) => self.finish(vm, Err(error)),
        }
        Ok(())
    }

    /// Fulfills or rejects, with no look at the value.
    pub(super) fn finish(self, vm: &mut Vm, outcome: Outcome) {
        debug_assert!(self.status.get() == Status::Pending);
        let latest = self.value.get().as_record::<Waiter>();
        let (Ok(value) | Err(value)) = outcome;
        self.value.set(vm, self, value);
        self.status.set(if outcome.is_ok() { Status::Fulfilled } else { Status::Rejected });
        let mut next = latest.and_then(|latest| latest.next.get());
        while let Some(waiter) = next {
            vm.enqueue_job(waiter.reaction, outcome);
            next = waiter.next.get().filter(|_| Some(waiter) != latest);
        }
        if outcome.is_err() && !self.is_handled.get() {
            let rejected = &mut vm.language.rejected;
            if rejected.len() == rejected.capacity() {
                rejected.retain(|promise| !promise.is_handled.get());
                rejected.reserve(rejected.len());
            }
            rejected.push_back(self);
        }
    }

    /// Has `reaction` run as a job once the promise has settled.
    #[inline(always)]
    pub fn react(self, vm: &mut Vm, reaction: Reaction) {
        self.mark_handled();
        if let Some(outcome) = self.outcome() {
            return vm.enqueue_job(reaction, outcome);
        }
        let waiter = vm.new_record(Waiter { reaction, next: Field::new(None) });
        let latest = self.value.get().as_record::<Waiter>().unwrap_or(waiter);
        waiter.next.set(vm, waiter, latest.next.get());
        latest.next.set(vm, latest, Some(waiter));
        self.value.set(vm, self, waiter.value());
    }

    /// <https://tc39.es/ecma262/#sec-performpromisethen>
    #[inline(always)]
    pub fn then(self, vm: &mut Vm, on_fulfilled: Value, on_rejected: Value, derived: Capability) {
        let derived =
            if derived.functions.is_some() { vm.new_record(derived).value() } else { derived.promise.value() };
        self.react(vm, Reaction { run: run_handler, data: [on_fulfilled, on_rejected, derived] });
    }

    /// <https://tc39.es/ecma262/#sec-createresolvingfunctions>
    pub fn resolving_functions(self, vm: &mut Vm) -> [Value; 2] {
        fn settle_once(vm: &mut Vm, call: Call, outcome: Outcome) -> Completion<Value> {
            let unresolved = call.data::<Unresolved>();
            if let Some(promise) = unresolved.0.get() {
                unresolved.0.set_unbarriered(None);
                promise.settle(vm, outcome)?;
            }
            Ok(Value::UNDEFINED)
        }
        static RESOLVE: Native = Native::new("", 1, |vm, call| settle_once(vm, call, Ok(call.arg(0))));
        static REJECT: Native = Native::new("", 1, |vm, call| settle_once(vm, call, Err(call.arg(0))));
        let shared = vm.new_record(Unresolved(Field::new(Some(self)))).value();
        [&RESOLVE, &REJECT].map(|native| NativeFunction::new(vm, native, shared).value())
    }

    /// Calls an executor or a `then` method with resolving functions, and rejects if it throws.
    pub fn resolve_by(self, vm: &mut Vm, function: Value, this: Value) -> Completion<()> {
        let functions = self.resolving_functions(vm);
        let called = vm.call(function, this, &functions);
        if let Err(error) = vm.outcome_of(called)? {
            vm.call(functions[1], Value::UNDEFINED, &[error])?;
        }
        Ok(())
    }
}

/// The promise of a pair of resolving functions, until either is called.
struct Unresolved(Field<Option<Promise>>);
trace_fields!(Unresolved: 0);
impl Payload for Unresolved {}

/// <https://tc39.es/ecma262/#sec-newpromiseresolvethenablejob>
fn follow_thenable(vm: &mut Vm, [promise, thenable, then]: [Value; 3], _: Outcome) -> Completion<()> {
    Promise::of(promise).map_or(Ok(()), |promise| promise.resolve_by(vm, then, thenable))
}

/// <https://tc39.es/ecma262/#sec-newpromisereactionjob>
fn run_handler(vm: &mut Vm, [on_fulfilled, on_rejected, derived]: [Value; 3], mut outcome: Outcome) -> Completion<()> {
    let (handler, argument) = outcome.map_or_else(|error| (on_rejected, error), |value| (on_fulfilled, value));
    if handler.is_callable() {
        let handled = vm.call(handler, Value::UNDEFINED, &[argument]);
        outcome = vm.outcome_of(handled)?;
    }
    match Promise::of(derived) {
        Some(promise) => promise.settle(vm, outcome),
        None => derived.as_record::<Capability>().map_or(Ok(()), |capability| capability.settle(vm, outcome)),
    }
}

/// <https://tc39.es/ecma262/#sec-promisecapability-records>
#[derive(Clone, Copy)]
pub struct Capability {
    pub promise: Object,
    /// Left out for a standard promise until a script needs to see them.
    functions: Option<[Value; 2]>,
}
trace_fields!(Capability: promise, functions);
impl Payload for Capability {}

/// What an executor has been given so far.
#[derive(Default)]
struct Received([Field<Value>; 2]);
trace_fields!(Received: 0);
impl Payload for Received {}

impl Capability {
    #[inline]
    pub fn standard(vm: &mut Vm) -> Capability {
        Capability { promise: Promise::new(vm).object(), functions: None }
    }

    /// <https://tc39.es/ecma262/#sec-newpromisecapability>
    pub fn new(vm: &mut Vm, constructor: Value) -> Completion<Capability> {
        static EXECUTOR: Native = Native::new("", 2, |vm, call| {
            let received = call.data::<Received>();
            if received.0.iter().any(|function| !function.get().is_undefined()) {
                return Err(vm.type_error("Promise executor has already been invoked with non-undefined arguments"));
            }
            received.0.iter().enumerate().for_each(|(index, function)| function.set(vm, received, call.arg(index)));
            Ok(Value::UNDEFINED)
        });
        if constructor == vm.standard(Standard::Promise).value() {
            return Ok(Capability::standard(vm));
        } else if !constructor.is_constructor() {
            return Err(vm.type_error(format_args!("{} is not a constructor", constructor.describe())));
        }
        let received = vm.new_record(Received::default());
        let executor = NativeFunction::new(vm, &EXECUTOR, received.value()).value();
        let promise = vm.construct(constructor, &[executor], constructor)?;
        let functions = received.0.each_ref().map(Field::get);
        if !functions.iter().all(|function| function.is_callable()) {
            return Err(vm.type_error("Promise resolve or reject function is not callable"));
        }
        Ok(Capability { promise, functions: Some(functions) })
    }

    /// The resolve and reject functions. From then on the promise may be settled any number of times.
    pub fn functions(&mut self, vm: &mut Vm) -> [Value; 2] {
        let promise = self.promise.value();
        *self.functions.get_or_insert_with(|| {
            Promise::of(promise).expect("only a standard promise has no functions").resolving_functions(vm)
        })
    }

    pub fn settle(&self, vm: &mut Vm, outcome: Outcome) -> Completion<()> {
        match (self.functions, outcome) {
            (Some([function, _]), Ok(value)) | (Some([_, function]), Err(value)) => {
                vm.call(function, Value::UNDEFINED, &[value]).map(drop)
            }
            (None, _) => Promise::of(self.promise.value()).map_or(Ok(()), |promise| promise.settle(vm, outcome)),
        }
    }
}

impl Vm {
    /// <https://tc39.es/ecma262/#sec-promise-resolve>
    pub fn promise_resolve(&mut self, constructor: Value, value: Value) -> Completion<Value> {
        if Promise::of(value).is_some() && value.get(self, names::constructor)? == constructor {
            return Ok(value);
        }
        let capability = Capability::new(self, constructor)?;
        capability.settle(self, Ok(value))?;
        Ok(capability.promise.value())
    }

    /// Has `reaction` run when `await value` would go on.
    ///
    /// <https://tc39.es/ecma262/#await>
    #[inline(always)]
    pub fn when_settled(&mut self, value: Value, reaction: Reaction) -> Completion<()> {
        if !value.is_object() {
            self.enqueue_job(reaction, Ok(value));
            return Ok(());
        }
        let constructor = self.standard(Standard::Promise).value();
        if let Some(promise) = Promise::of(self.promise_resolve(constructor, value)?) {
            promise.react(self, reaction);
        }
        Ok(())
    }

    /// Forgets all but the earliest `count` rejections that have no handler.
    #[inline]
    pub fn limit_unhandled_rejections(&mut self, count: usize) {
        if self.language.rejected.len() > count {
            self.language.rejected.retain(|promise| !promise.is_handled.get());
            self.language.rejected.truncate(count);
        }
    }

    /// The earliest rejected promise that still has no handler, and its reason. Each is given once.
    pub fn take_unhandled_rejection(&mut self) -> Option<(Promise, Value)> {
        std::iter::from_fn(|| self.language.rejected.pop_front())
            .find(|promise| !promise.is_handled.get())
            .map(|promise| (promise, promise.value.get()))
    }
}
