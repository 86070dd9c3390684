//! `Iterator`, and what all builtin iterators share.

use tierce_vm::{Builtin, Call, Completion, Instance, Member, Payload, Value, Vm};

pub static PROTOTYPE: Builtin = Builtin::object(&[Member::method("[Symbol.iterator]", 0, |_, call| Ok(call.this()))]);

/// The `next` method of a builtin iterator, which is `step` with a result object around it.
macro_rules! next_method {
    ($step:expr) => {
        tierce_vm::Member::native(
            tierce_vm::Native::new("next", 0, |vm, call| crate::iterator::next(vm, call, $step)).stepping($step),
        )
    };
}
pub(crate) use next_method;

#[inline(always)]
pub fn next(vm: &mut Vm, call: Call, step: tierce_vm::StepFn) -> Completion<Value> {
    let value = step(vm, call.this())?;
    Ok(vm.new_iterator_result(value.unwrap_or_default(), value.is_none()).value())
}

#[inline]
pub fn state_of<T: Payload>(vm: &mut Vm, iterator: Value) -> Completion<Instance<T>> {
    iterator
        .as_instance()
        .ok_or_else(|| vm.type_error(format_args!("next called on incompatible receiver {}", iterator.describe())))
}

/// What an iterator over a collection gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yields {
    Keys,
    Values,
    Entries,
}

impl Yields {
    #[inline]
    pub fn pick(self, vm: &mut Vm, key: Value, value: Value) -> Value {
        match self {
            Yields::Keys => key,
            Yields::Values => value,
            Yields::Entries => tierce_vm::Array::of(vm, &[key, value]).value(),
        }
    }
}
