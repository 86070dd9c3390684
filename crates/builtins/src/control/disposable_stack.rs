//! `DisposableStack` and `AsyncDisposableStack`, which differ only in how they dispose.

use tierce_vm::language::{Disposables, Outcome, Promise, Reaction};
use tierce_vm::{
    Builtin, Call, Completion, Field, Instance, Member, MemberValue, Native, Payload, Standard, Trace, Tracer, Value,
    Vm,
};

use super::or_rejected;
use crate::checks::{require_new, this_instance};

/// The resources, until they are disposed of or moved.
struct Stack<const ASYNC: bool>(Field<Option<Disposables>>);

impl<const ASYNC: bool> Trace for Stack<ASYNC> {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}
impl<const ASYNC: bool> Payload for Stack<ASYNC> {}

macro_rules! stack_builtins {
    ($constructor:ident, $prototype:ident, $standard:ident, $is_async:literal, $symbol:literal, $method:literal, $dispose:expr) => {
        pub static $constructor: Builtin = Builtin::function(
            Native::constructor(Stack::<$is_async>::NAME, 0, Stack::<$is_async>::construct),
            &[Member::prototype(Stack::<$is_async>::PROTOTYPE)],
        );

        pub static $prototype: Builtin = Builtin::object(&[
            Member::standard("constructor", Standard::$standard),
            Member::method("adopt", 2, |vm, call| {
                Stack::<$is_async>::add_callback(vm, call, call.arg(1), Some(call.arg(0)))
            }),
            Member::method("defer", 1, |vm, call| Stack::<$is_async>::add_callback(vm, call, call.arg(0), None)),
            Member::method($method, 0, $dispose),
            Member::getter("disposed", |vm, call| Ok(Stack::<$is_async>::this(vm, call)?.0.get().is_none().into())),
            Member::method("move", 0, Stack::<$is_async>::move_out),
            Member::method("use", 1, Stack::<$is_async>::add),
            Member::new($symbol, MemberValue::Alias($method)),
            Member::to_string_tag(Stack::<$is_async>::NAME),
        ]);
    };
}

stack_builtins!(CONSTRUCTOR, PROTOTYPE, DisposableStack, false, "[Symbol.dispose]", "dispose", dispose);
stack_builtins!(
    ASYNC_CONSTRUCTOR,
    ASYNC_PROTOTYPE,
    AsyncDisposableStack,
    true,
    "[Symbol.asyncDispose]",
    "disposeAsync",
    dispose_async
);

impl<const ASYNC: bool> Stack<ASYNC> {
    const NAME: &str = if ASYNC { "AsyncDisposableStack" } else { "DisposableStack" };
    const PROTOTYPE: Standard =
        if ASYNC { Standard::AsyncDisposableStackPrototype } else { Standard::DisposableStackPrototype };

    fn construct(vm: &mut Vm, call: Call) -> Completion<Value> {
        let new_target = require_new(vm, call)?;
        let (prototype, resources) =
            (vm.prototype_from_constructor(new_target, Self::PROTOTYPE)?, Disposables::new(vm));
        Ok(vm.new_instance(prototype, Self(Field::new(Some(resources)))).value())
    }

    fn this(vm: &mut Vm, call: Call) -> Completion<Instance<Self>> {
        this_instance(vm, call, Self::NAME)
    }

    fn pending(vm: &mut Vm, call: Call) -> Completion<Disposables> {
        Self::this(vm, call)?
            .0
            .get()
            .ok_or_else(|| vm.reference_error(format_args!("The {} is already disposed", Self::NAME)))
    }

    /// Leaves the stack disposed, and gives what it held.
    fn take(vm: &mut Vm, call: Call) -> Completion<Option<Disposables>> {
        let stack = Self::this(vm, call)?;
        let resources = stack.0.get();
        stack.0.set_unbarriered(None);
        Ok(resources)
    }

    fn add(vm: &mut Vm, call: Call) -> Completion<Value> {
        Self::pending(vm, call)?.add(vm, call.arg(0), ASYNC).map(|()| call.arg(0))
    }

    fn add_callback(vm: &mut Vm, call: Call, callback: Value, argument: Option<Value>) -> Completion<Value> {
        let (resources, callback) = (Self::pending(vm, call)?, callback.require_callable(vm)?);
        resources.add_callback(vm, callback, argument, ASYNC);
        Ok(argument.unwrap_or_default())
    }

    fn move_out(vm: &mut Vm, call: Call) -> Completion<Value> {
        Self::pending(vm, call)?;
        let moved = Self(Field::new(Self::take(vm, call)?));
        Ok(vm.new_standard_instance(Self::PROTOTYPE, moved).value())
    }
}

fn dispose(vm: &mut Vm, call: Call) -> Completion<Value> {
    if let Some(resources) = Stack::<false>::take(vm, call)? {
        resources.dispose_until_await(vm)?;
        resources.finish(vm)?;
    }
    Ok(Value::UNDEFINED)
}

fn dispose_async(vm: &mut Vm, call: Call) -> Completion<Value> {
    let promise = Stack::<true>::take(vm, call).and_then(|resources| {
        let (resources, promise) = (resources.unwrap_or_else(|| Disposables::new(vm)), Promise::new(vm));
        continue_disposal(vm, [resources.value(), promise.value(), Value::UNDEFINED], Ok(Value::UNDEFINED))
            .map(|()| promise)
    });
    or_rejected(vm, promise)
}

fn continue_disposal(vm: &mut Vm, data: [Value; 3], mut awaited: Outcome) -> Completion<()> {
    let (Some(resources), Some(promise)): (Option<Disposables>, _) = (data[0].as_record(), Promise::of(data[1])) else {
        return Ok(());
    };
    loop {
        if let Err(error) = awaited {
            resources.note_error(vm, error);
        }
        let Some(next) = resources.dispose_until_await(vm)? else { break };
        match vm.when_settled(next, Reaction { run: continue_disposal, data }) {
            Ok(()) => return Ok(()),
            Err(throw) => awaited = Err(vm.catch(throw)?),
        }
    }
    let finished = resources.finish(vm).map(|()| Value::UNDEFINED);
    let outcome = vm.outcome_of(finished)?;
    promise.settle(vm, outcome)
}
