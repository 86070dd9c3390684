//! `RegExp.$1` and its kin: <https://github.com/tc39/proposal-regexp-legacy-features>

use tierce_vm::{Call, Completion, JsString, Record, Standard, Value, Vm};

use super::pattern::{Match, State};
use crate::string::substitution::Found;

fn state(vm: &mut Vm, call: Call) -> Completion<Record<State>> {
    if call.this() != vm.standard(Standard::RegExp).value() {
        return Err(
            vm.type_error(format_args!("RegExp.{} is only available on RegExp itself", call.callee().native.name))
        );
    }
    Ok(State::of(vm))
}

pub fn input(vm: &mut Vm, call: Call) -> Completion<Value> {
    Ok(state(vm, call)?.input.get().unwrap_or(JsString::EMPTY).value())
}

pub fn set_input(vm: &mut Vm, call: Call) -> Completion<Value> {
    state(vm, call)?.input.set(Some(call.arg(0).to_string(vm)?));
    Ok(Value::UNDEFINED)
}

/// The part of the latest match's text that `bounds` picks, or the empty string.
fn part(vm: &mut Vm, call: Call, bounds: impl Fn(&Match) -> Option<(usize, usize)>) -> Completion<Value> {
    let state = state(vm, call)?;
    let (Some((pattern, text)), input) = (state.last_match.get(), state.input.get()) else {
        return Ok(JsString::EMPTY.value());
    };
    let found = Match::find(vm, pattern, text, state.last_match_start.get(), true)?;
    state.input.set(input);
    let (start, end) = found.as_ref().and_then(bounds).unwrap_or_default();
    Ok(text.substring(vm, start, end).value())
}

pub fn group<const INDEX: usize>(vm: &mut Vm, call: Call) -> Completion<Value> {
    part(vm, call, |found| found.bounds(INDEX))
}

pub fn last_group(vm: &mut Vm, call: Call) -> Completion<Value> {
    part(vm, call, |found| found.bounds((found.group_count() - 1).max(1)))
}

pub fn left_context(vm: &mut Vm, call: Call) -> Completion<Value> {
    part(vm, call, |found| Some((0, found.start())))
}

pub fn right_context(vm: &mut Vm, call: Call) -> Completion<Value> {
    part(vm, call, |found| Some((found.end(), found.text.len())))
}
