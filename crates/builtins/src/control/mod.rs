//! <https://tc39.es/ecma262/#sec-control-abstraction-objects>, apart from iterators.

mod combinators;
pub mod disposable_stack;
pub mod generators;
pub mod promise;

use tierce_vm::language::Promise;
use tierce_vm::{Completion, Value, Vm};

/// For methods that give a promise, and so report even a wrong receiver by rejecting it.
fn or_rejected(vm: &mut Vm, promise: Completion<Promise>) -> Completion<Value> {
    promise.or_else(|throw| Promise::rejected_with(vm, throw)).map(Promise::value)
}
