//! The parts of the language that instructions leave to runtime functions, and the machinery behind them.

mod async_from_sync;
mod async_generator;
mod awaiters;
mod classes;
mod coroutine;
mod disposal;
mod dynamic_code;
mod generator;
mod globals;
mod jobs;
mod module;
mod promise;
mod properties;
mod workers;

use tierce_bytecode::RuntimeFunction;

pub use async_from_sync::ASYNC_FROM_SYNC_ITERATOR_PROTOTYPE;
pub use async_generator::AsyncGenerator;
pub(crate) use coroutine::suspend;
pub use disposal::Disposables;
pub use generator::{Generator, Resumed};
pub use jobs::{Outcome, Reaction};
pub use module::{Module, ModuleLoader, ModuleSource};
pub use promise::{Capability, Promise};
pub use tierce_bytecode::ResumeMode;

use crate::{Array, Completion, IteratorRecord, Object, Payload, Record, Standard, Symbol, Value, Vm, trace_fields};

#[derive(Default)]
pub(crate) struct State {
    jobs: jobs::Queue,
    /// Promises that were rejected with no handler. Some may have got one since.
    rejected: std::collections::VecDeque<Promise>,
    modules: module::Registry,
    kept_alive: Option<Array>,

    workers: std::cell::OnceCell<std::sync::Arc<workers::BytecodeWorkers>>,
}
trace_fields!(State: jobs, rejected, modules, kept_alive);

impl State {
    pub fn duplicate(&self, to: &crate::Relocation) -> State {
        State { modules: self.modules.duplicate(to), ..State::default() }
    }
}

/// The arguments of a runtime function, which are as the generator or a builtin promises.
#[derive(Clone, Copy)]
struct Arguments<'a>(&'a [Value]);

impl Arguments<'_> {
    fn flag(self, index: usize) -> bool {
        self.0[index] == Value::TRUE
    }

    fn object(self, index: usize) -> Object {
        self.0[index].as_object().expect("the generator passes an object")
    }

    fn array(self, index: usize) -> Array {
        self.0[index].as_array().expect("the generator passes an array")
    }

    fn record<T: Payload>(self, index: usize) -> Record<T> {
        self.0[index].as_record().expect("the generator passes back what it was given")
    }
}

fn nothing(completion: Completion<()>) -> Completion<Value> {
    completion.map(|()| Value::UNDEFINED)
}

pub(crate) fn call_runtime(vm: &mut Vm, function: RuntimeFunction, values: &[Value]) -> Completion<Value> {
    use RuntimeFunction::*;
    let arguments = Arguments(values);
    let first = values.first().copied().unwrap_or_default();
    match function {
        NewTypeError | NewReferenceError => {
            let prototype =
                if function == NewTypeError { Standard::TypeErrorPrototype } else { Standard::ReferenceErrorPrototype };
            let prototype = vm.standard(prototype);
            Ok(vm.new_error(prototype, first.as_string(), None).value())
        }
        NewResultError => Ok(classes::result_error(vm, first).value()),
        ToObject => Ok(first.to_object(vm)?.value()),
        GetMethod => {
            let key = values[1].to_key(vm)?;
            Ok(first.get_method(vm, key)?.unwrap_or_default())
        }
        DeleteProperty => properties::delete(vm, first, values[1], arguments.flag(2)).map(Value::from),
        GetSuperElement => properties::get_super(vm, first, values[1], values[2]),
        SetSuperElement => {
            nothing(properties::set_super(vm, first, values[1], values[2], values[3], arguments.flag(4)))
        }

        DeclareGlobals => {
            nothing(globals::declare(vm, std::array::from_fn(|index| arguments.array(index)), arguments.flag(5)))
        }
        InitializeGlobalLexical => nothing(globals::initialize_lexical(vm, first, values[1])),
        SetBlockFunctionGlobal => nothing(globals::set_block_function(vm, first, values[1])),
        SetGlobalStrictly => {
            let name = first.to_key(vm)?;
            nothing(vm.set_global(name, values[1], true))
        }
        DeleteGlobal => globals::delete(vm, first).map(Value::from),
        GlobalThis => Ok(vm.realm().global(vm).value()),

        NewEvalVariables => Ok(Object::with_prototype(vm, None).value()),
        DeclareEvalVariable => nothing(dynamic_code::declare_variable(vm, arguments.object(0), values[1])),
        HasBinding => dynamic_code::has_binding(vm, arguments.object(0), values[1]).map(Value::from),
        GetBindingValue => dynamic_code::get_binding(vm, arguments.object(0), values[1], arguments.flag(2)),
        SetBindingValue => {
            nothing(dynamic_code::set_binding(vm, arguments.object(0), values[1], values[2], arguments.flag(3)))
        }
        IsEval => Ok((first == vm.standard(Standard::Eval).value()).into()),
        DirectEval => vm.eval(values[1], first.as_closure()),
        MapArguments => {
            let (environment, slots) =
                (values[1].as_environment().expect("mapped parameters are captured"), arguments.array(2));
            for index in 0..slots.len() {
                if let Some(slot) = slots.at(index).as_number() {
                    arguments.object(0).map_argument(vm, index as u32, environment, slot as u32);
                }
            }
            Ok(first)
        }

        CopyProperties => nothing(properties::copy(vm, arguments.object(0), values[1], values[2].as_array())),
        SetLiteralPrototype => {
            if values[1].is_object() || values[1].is_null() {
                arguments.object(0).replace_prototype(vm, values[1].as_object());
            }
            Ok(first)
        }
        GetTemplateObject => properties::template_object(vm, arguments.array(0)),
        SetFunctionName => {
            nothing(classes::set_function_name(vm, arguments.object(0), values[1], classes::role(values[2])))
        }
        DefineMethod => {
            let role = classes::role(values[3]);
            nothing(classes::define_method(vm, arguments.object(0), values[1], values[2], role, arguments.flag(4)))
        }

        NewPrivateSymbol => {
            let description = first.to_string(vm)?;
            Ok(Symbol::new_private(vm, description).value())
        }
        NewClassPrototype => Ok(classes::new_prototype(vm, arguments.flag(0).then_some(values[1]))?.value()),
        LinkClass => {
            classes::link(vm, arguments.object(0), arguments.object(1), values[2]);
            Ok(first)
        }

        OpenIterator => Ok(async_from_sync::iterator_of(vm, first)?.value()),
        OpenAsyncIterator => Ok(vm.open_async_iterator(first)?.value()),
        SkipIteratorValue => {
            let result = vm.call(values[1], first, &[])?;
            Ok((!async_from_sync::as_result(vm, result)?.get(vm, crate::names::done)?.to_boolean()).into())
        }
        CloseIterator | CloseIteratorQuietly => match (IteratorRecord { iterator: first, next: values[1] }).close(vm) {
            Err(throw) if function == CloseIteratorQuietly => vm.catch(throw),
            closed => nothing(closed),
        },

        NewDisposables => Ok(Disposables::new(vm).value()),
        AddDisposable => {
            let disposables: Disposables = arguments.record(0);
            nothing(disposables.add(vm, values[1], arguments.flag(2)))
        }
        NoteDisposalError | DisposeNext | FinishDisposal => {
            let disposables: Disposables = arguments.record(0);
            match function {
                NoteDisposalError => disposables.note_error(vm, values[1]),
                DisposeNext => return Ok(disposables.dispose_until_await(vm)?.unwrap_or(first)),
                _ => disposables.finish(vm)?,
            }
            Ok(first)
        }

        NewGenerator => Ok(Generator::create(vm, first)?.value()),
        NewAsyncGenerator => Ok(AsyncGenerator::create(vm, first)?.value()),
        NewAsync => Ok(coroutine::AsyncCall::create(vm, first)?.value()),
        Await => coroutine::await_value(vm, first, values[1]),
        Delegate => {
            first.as_instance().inspect(|generator: &Generator| generator.note_delegation());
            Ok(first)
        }
        ResolveAsync | RejectAsync => {
            let call: coroutine::AsyncCall = arguments.record(0);
            call.promise.settle(vm, if function == ResolveAsync { Ok(values[1]) } else { Err(values[1]) })?;
            Ok(call.promise.value())
        }

        ImportMeta => Module::from_value(first).meta(vm),
        Import => module::import(vm, first, values[1], values[2]),

        PrepareFunctionForOptimization
        | OptimizeFunctionOnNextCall
        | OptimizeFunctionInMode
        | OptimizeOsr
        | NeverOptimizeFunction
        | DeoptimizeFunction
        | DeoptimizeNow
        | DisableOptimizationFinalization
        | WaitForBackgroundOptimization
        | FinalizeOptimization
        | CollectGarbage
        | GetTier => crate::tiers::call_native(vm, function, values),
    }
}
