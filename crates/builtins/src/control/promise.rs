//! `Promise`: <https://tc39.es/ecma262/#sec-promise-objects>

use tierce_vm::language::{Capability, Outcome, Promise};
use tierce_vm::{
    Builtin, Call, Completion, Member, Native, NativeFunction, Object, Payload, Standard, Value, Vm, names, symbols,
    trace_fields,
};

use super::combinators::{Combinator, combine};
use crate::checks::{require_new, this_instance, this_object};
use crate::shortcuts::Fact;

pub static CONSTRUCTOR: Builtin = Builtin::function(
    Native::constructor("Promise", 1, construct),
    &[
        Member::prototype(Standard::PromisePrototype),
        Member::method("all", 1, |vm, call| combine(vm, call, Combinator::All)),
        Member::method("allSettled", 1, |vm, call| combine(vm, call, Combinator::AllSettled)),
        Member::method("any", 1, |vm, call| combine(vm, call, Combinator::Any)),
        Member::method("race", 1, |vm, call| combine(vm, call, Combinator::Race)),
        Member::method("resolve", 1, resolve),
        Member::method("reject", 1, |vm, call| settled(vm, call.this(), |_| Ok(Err(call.arg(0))))),
        Member::method("try", 1, attempt),
        Member::method("withResolvers", 0, with_resolvers),
        crate::SPECIES,
    ],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::standard("constructor", Standard::Promise),
    Member::method("then", 2, then),
    Member::method("catch", 1, |vm, call| call.this().invoke(vm, names::then, &[Value::UNDEFINED, call.arg(0)])),
    Member::method("finally", 1, finally),
    Member::to_string_tag("Promise"),
]);

/// <https://tc39.es/ecma262/#sec-promise-executor>
fn construct(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (new_target, executor) = (require_new(vm, call)?, call.arg(0));
    if !executor.is_callable() {
        return Err(vm.type_error(format_args!("Promise resolver {} is not a function", executor.describe())));
    }
    let prototype = vm.prototype_from_constructor(new_target, Standard::PromisePrototype)?;
    let promise = Promise::with_prototype(vm, prototype);
    promise.resolve_by(vm, executor, Value::UNDEFINED)?;
    Ok(promise.value())
}

/// <https://tc39.es/ecma262/#sec-promise.resolve>
fn resolve(vm: &mut Vm, call: Call) -> Completion<Value> {
    let constructor = this_object(vm, call, "Promise")?;
    vm.promise_resolve(constructor.value(), call.arg(0))
}

fn settled(vm: &mut Vm, constructor: Value, outcome: impl FnOnce(&mut Vm) -> Completion<Outcome>) -> Completion<Value> {
    let (capability, outcome) = (Capability::new(vm, constructor)?, outcome(vm)?);
    capability.settle(vm, outcome)?;
    Ok(capability.promise.value())
}

/// <https://tc39.es/ecma262/#sec-promise.try>
fn attempt(vm: &mut Vm, call: Call) -> Completion<Value> {
    settled(vm, call.this(), |vm| {
        let called = vm.call(call.arg(0), Value::UNDEFINED, call.args_from(1));
        vm.outcome_of(called)
    })
}

/// <https://tc39.es/ecma262/#sec-promise.withResolvers>
fn with_resolvers(vm: &mut Vm, call: Call) -> Completion<Value> {
    let mut capability = Capability::new(vm, call.this())?;
    let ([resolve, reject], result) = (capability.functions(vm), Object::new(vm));
    for (key, value) in
        [(names::promise, capability.promise.value()), (names::resolve, resolve), (names::reject, reject)]
    {
        result.create_data_property(vm, key, value)?;
    }
    Ok(result.value())
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.then>
fn then(vm: &mut Vm, call: Call) -> Completion<Value> {
    let promise: Promise = this_instance(vm, call, "Promise")?;
    let derived = if is_pristine(vm, promise) {
        Capability::standard(vm)
    } else {
        let constructor = promise.object().species_constructor(vm, Standard::Promise)?;
        Capability::new(vm, constructor)?
    };
    promise.then(vm, call.arg(0), call.arg(1), derived);
    Ok(derived.promise.value())
}

/// Whether the promise has the original `then`, and that runs no script and derives a standard promise.
#[inline]
pub fn is_pristine(vm: &mut Vm, promise: Promise) -> bool {
    Fact::PristinePromise.is_known(vm, promise.object()) || check_pristine(vm, promise.object())
}

fn check_pristine(vm: &mut Vm, promise: Object) -> bool {
    let (realm, shape, prototype) = (vm.realm(), promise.shape(vm), vm.standard(Standard::PromisePrototype));
    let holds = shape.is_shared()
        && shape.prototype() == Some(prototype)
        && [names::constructor, names::then].into_iter().all(|key| {
            promise.ordinary_own_property(vm, key).is_none() && realm.is_original(vm, Standard::PromisePrototype, key)
        })
        && realm.is_original(vm, Standard::Promise, symbols::SPECIES);
    if holds {
        let builtins = [prototype, vm.standard(Standard::Promise)];
        Fact::PristinePromise.learn(vm, promise, builtins);
    }
    holds
}

struct Finally {
    callback: Value,
    constructor: Value,
}
trace_fields!(Finally: callback, constructor);
impl Payload for Finally {}

/// <https://tc39.es/ecma262/#sec-promise.prototype.finally>
fn finally(vm: &mut Vm, call: Call) -> Completion<Value> {
    /// Calls the callback, waits for its result, and then lets `pass_on` repeat the original outcome.
    fn handle(vm: &mut Vm, call: Call, pass_on: &'static Native) -> Completion<Value> {
        let finally = call.data::<Finally>();
        let result = vm.call(finally.callback, Value::UNDEFINED, &[])?;
        let promise = vm.promise_resolve(finally.constructor, result)?;
        let pass_on = NativeFunction::new(vm, pass_on, call.arg(0)).value();
        promise.invoke(vm, names::then, &[pass_on])
    }
    static RETURN: Native = Native::new("", 0, |_, call| Ok(call.callee().data()));
    static THROW: Native = Native::new("", 0, |vm, call| Err(vm.throw(call.callee().data())));
    static ON_FULFILLED: Native = Native::new("", 1, |vm, call| handle(vm, call, &RETURN));
    static ON_REJECTED: Native = Native::new("", 1, |vm, call| handle(vm, call, &THROW));

    let (promise, callback) = (this_object(vm, call, "Promise")?, call.arg(0));
    let constructor = promise.species_constructor(vm, Standard::Promise)?;
    let mut handlers = [callback; 2];
    if callback.is_callable() {
        let shared = vm.new_record(Finally { callback, constructor }).value();
        handlers = [&ON_FULFILLED, &ON_REJECTED].map(|native| NativeFunction::new(vm, native, shared).value());
    }
    promise.value().invoke(vm, names::then, &handlers)
}
