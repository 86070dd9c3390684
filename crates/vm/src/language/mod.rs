//! The parts of the language that instructions leave to runtime functions.

use tierce_bytecode::{RuntimeFunction, op};

use crate::stack::Frame;
use crate::{Completion, Value, Vm, trace_fields};

#[derive(Default)]
pub(crate) struct State {}
trace_fields!(State);

pub(crate) fn call_runtime(vm: &mut Vm, function: RuntimeFunction, _arguments: &[Value]) -> Completion<Value> {
    Err(vm.type_error(format_args!("{function:?} is not supported")))
}

/// Saves the live registers of `frame` in its coroutine. This must not throw or collect.
pub(crate) fn suspend(_vm: &mut Vm, _frame: Frame, _op: op::Suspend) {}
