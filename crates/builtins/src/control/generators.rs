//! Generator functions, async functions and async generator functions, and the objects that they make.

use tierce_vm::language::{AsyncGenerator, Generator, Promise, Reaction, ResumeMode, Resumed};
use tierce_vm::{Builtin, Call, Completion, Flags, FunctionKind, Member, Native, Standard, Value, Vm, names};

use super::or_rejected;
use crate::checks::this_instance;

const fn read_only(name: &'static str, standard: Standard) -> Member {
    Member::standard(name, standard).with_flags(Flags::CONFIGURABLE)
}

macro_rules! function_constructor {
    ($name:literal, $kind:ident, $prototype:ident) => {
        Builtin::function(
            Native::constructor($name, 1, |vm, call| {
                vm.create_dynamic_function(FunctionKind::$kind, call.args(), call.new_target())
            }),
            &[Member::prototype(Standard::$prototype)],
        )
        .inheriting(Standard::Function)
    };
}

pub static GENERATOR_FUNCTION: Builtin =
    function_constructor!("GeneratorFunction", Generator, GeneratorFunctionPrototype);
pub static ASYNC_FUNCTION: Builtin = function_constructor!("AsyncFunction", Async, AsyncFunctionPrototype);
pub static ASYNC_GENERATOR_FUNCTION: Builtin =
    function_constructor!("AsyncGeneratorFunction", AsyncGenerator, AsyncGeneratorFunctionPrototype);

pub static GENERATOR_FUNCTION_PROTOTYPE: Builtin = Builtin::object(&[
    read_only("prototype", Standard::GeneratorPrototype),
    read_only("constructor", Standard::GeneratorFunction),
    Member::to_string_tag("GeneratorFunction"),
])
.inheriting(Standard::FunctionPrototype);

pub static ASYNC_FUNCTION_PROTOTYPE: Builtin =
    Builtin::object(&[read_only("constructor", Standard::AsyncFunction), Member::to_string_tag("AsyncFunction")])
        .inheriting(Standard::FunctionPrototype);

pub static ASYNC_GENERATOR_FUNCTION_PROTOTYPE: Builtin = Builtin::object(&[
    read_only("prototype", Standard::AsyncGeneratorPrototype),
    read_only("constructor", Standard::AsyncGeneratorFunction),
    Member::to_string_tag("AsyncGeneratorFunction"),
])
.inheriting(Standard::FunctionPrototype);

pub static GENERATOR_PROTOTYPE: Builtin = Builtin::object(&[
    read_only("constructor", Standard::GeneratorFunctionPrototype),
    Member::native(Native::new("next", 1, |vm, call| resume(vm, call, ResumeMode::Next)).stepping(step)),
    Member::method("return", 1, |vm, call| resume(vm, call, ResumeMode::Return)),
    Member::method("throw", 1, |vm, call| resume(vm, call, ResumeMode::Throw)),
    Member::to_string_tag("Generator"),
])
.inheriting(Standard::IteratorPrototype);

pub static ASYNC_GENERATOR_PROTOTYPE: Builtin = Builtin::object(&[
    read_only("constructor", Standard::AsyncGeneratorFunctionPrototype),
    Member::method("next", 1, |vm, call| request(vm, call, ResumeMode::Next)),
    Member::method("return", 1, |vm, call| request(vm, call, ResumeMode::Return)),
    Member::method("throw", 1, |vm, call| request(vm, call, ResumeMode::Throw)),
    Member::to_string_tag("AsyncGenerator"),
])
.inheriting(Standard::AsyncIteratorPrototype);

pub static ASYNC_ITERATOR_PROTOTYPE: Builtin = Builtin::object(&[
    Member::method("[Symbol.asyncIterator]", 0, |_, call| Ok(call.this())),
    Member::method("[Symbol.asyncDispose]", 0, |vm, call| {
        let promise = dispose_async_iterator(vm, call.this());
        or_rejected(vm, promise)
    }),
]);

/// <https://tc39.es/ecma262/#sec-generatorresume>
fn resume(vm: &mut Vm, call: Call, mode: ResumeMode) -> Completion<Value> {
    let generator: Generator = this_instance(vm, call, "Generator")?;
    Ok(match generator.resume(vm, mode, call.arg(0))? {
        Resumed::Yielded(value) => vm.new_iterator_result(value, false).value(),
        Resumed::Returned(value) => vm.new_iterator_result(value, true).value(),
        Resumed::Delegated(result) => result,
    })
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let Some(generator): Option<Generator> = this.as_instance() else {
        return Err(vm.type_error(format_args!("{} is not a generator", this.describe())));
    };
    match generator.resume(vm, ResumeMode::Next, Value::UNDEFINED)? {
        Resumed::Yielded(value) => Ok(Some(value)),
        Resumed::Delegated(result) if !result.get(vm, names::done)?.to_boolean() => {
            result.get(vm, names::value).map(Some)
        }
        Resumed::Delegated(_) | Resumed::Returned(_) => Ok(None),
    }
}

/// <https://tc39.es/ecma262/#sec-asyncgenerator-prototype-next>
fn request(vm: &mut Vm, call: Call, mode: ResumeMode) -> Completion<Value> {
    let promise = this_instance(vm, call, "AsyncGenerator")
        .and_then(|generator: AsyncGenerator| generator.request(vm, mode, call.arg(0)));
    or_rejected(vm, promise)
}

fn dispose_async_iterator(vm: &mut Vm, iterator: Value) -> Completion<Promise> {
    let promise = Promise::new(vm);
    let Some(method) = iterator.get_method(vm, names::return_)? else {
        return promise.settle(vm, Ok(Value::UNDEFINED)).map(|()| promise);
    };
    let result = vm.call(method, iterator, &[])?;
    let finish = Reaction::new(promise.value(), |vm, [promise, ..], outcome| {
        Promise::of(promise).map_or(Ok(()), |promise| promise.settle(vm, outcome.map(|_| Value::UNDEFINED)))
    });
    vm.when_settled(result, finish).map(|()| promise)
}
