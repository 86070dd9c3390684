//! The `%Name(…)` functions with which tests steer the tiers.

use tierce_bytecode::RuntimeFunction;
use tierce_layout::frame::Caller;

use super::function::{Compiled, EntryPoint, compile_baseline};
use super::jobs::{self, Urgency};
use super::{optimized, trapped_entry};
use crate::{Closure, Completion, Record, Value, Vm};

/// Gives a function its feedback and, if that tier is allowed, baseline code.
fn prepare(vm: &mut Vm, function: Closure) -> Completion<Option<Record<Compiled>>> {
    function.code.linked(vm)?;
    Ok(function.code.compiled().or_else(|| compile_baseline(vm, function)))
}

fn tier_name(function: Closure) -> &'static str {
    match function.code.compiled() {
        Some(compiled) if compiled.code_for(EntryPoint::Call).is_some() => "optimized",
        Some(_) => "baseline",
        None if function.code.feedback.get().is_some() => "interpreter",
        None => "uncompiled",
    }
}

pub(crate) fn call_native(vm: &mut Vm, native: RuntimeFunction, arguments: &[Value]) -> Completion<Value> {
    use RuntimeFunction::*;
    let innermost = vm.physical_frames().next();
    match (native, innermost) {
        (CollectGarbage, _) => vm.collect_garbage(),
        (DisableOptimizationFinalization, _) => vm.tiers.jobs.defers_installs = true,
        (WaitForBackgroundOptimization, _) => jobs::wait(vm),
        (FinalizeOptimization, _) => {
            jobs::wait(vm);
            vm.tiers.jobs.defers_installs = false;
            jobs::install_finished(vm);
        }
        (DeoptimizeNow, Some((_, Caller::Optimized { code, .. }))) => {
            optimized::revoke(vm, vm.tiers.codes.get(code), "on request")
        }
        (OptimizeOsr, Some((frame, Caller::Bytecode { .. }))) => {
            if let Some(compiled) = prepare(vm, frame.callee())? {
                compiled.demanded.set(Some(Urgency::Now));
                compiled.feedback.budget.set(-1);
            }
        }
        (DeoptimizeNow | OptimizeOsr, _) => {}
        _ => return steer(vm, native, arguments),
    }
    Ok(Value::UNDEFINED)
}

/// The natives that take a function.
fn steer(vm: &mut Vm, native: RuntimeFunction, arguments: &[Value]) -> Completion<Value> {
    use RuntimeFunction::*;
    let Some(function) = arguments[0].as_closure() else {
        return Err(vm.type_error(format_args!("%{} takes a function that is written in JavaScript", native.name())));
    };
    if native == GetTier {
        return Ok(vm.new_string(tier_name(function)).value());
    }
    let compiled = if native == DeoptimizeFunction { function.code.compiled() } else { prepare(vm, function)? };
    let Some(compiled) = compiled else { return Ok(Value::UNDEFINED) };
    match native {
        OptimizeFunctionOnNextCall | OptimizeFunctionInMode if compiled.code_for(EntryPoint::Call).is_none() => {
            let concurrent = vm.new_string("concurrent").value();
            let is_concurrent = arguments.get(1).is_some_and(|mode| mode.strictly_equals(vm, concurrent));
            compiled.demanded.set(Some(if is_concurrent { Urgency::Background } else { Urgency::Now }));
            function.code.entry.set(trapped_entry());
        }
        NeverOptimizeFunction => jobs::note_history(vm, compiled, |history| history.is_forbidden = true),
        DeoptimizeFunction => {
            let codes = compiled.optimized.borrow().clone();
            codes.into_iter().for_each(|code| optimized::revoke(vm, code, "on request"));
        }
        _ => {}
    }
    Ok(Value::UNDEFINED)
}
