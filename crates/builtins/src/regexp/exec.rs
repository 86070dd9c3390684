//! One match, with the bookkeeping of `lastIndex`.

use tierce_vm::regexp::Flags as Letters;
use tierce_vm::{Array, Call, Completion, Flags, JsString, Native, Object, Value, Vm, names};

use super::pattern::Match;
use super::{RegExp, as_pristine, as_regexp};
use crate::checks::{this_instance, this_object};
use crate::shortcuts::Layout;
use crate::string::substitution::Found;

pub const EXEC: Native = Native::new("exec", 1, |vm, call| {
    let (regexp, text) = (this_instance(vm, call, "RegExp")?, call.arg(0).to_string(vm)?);
    exec_builtin(vm, regexp, text)
});

/// It is the first property of a regular expression.
#[inline]
pub fn last_index(vm: &mut Vm, object: Object) -> Completion<Value> {
    object.get_near(vm, 0, names::lastIndex)
}

#[inline]
pub fn set_last_index(vm: &mut Vm, object: Object, index: u64) -> Completion<()> {
    object.set_near(vm, 0, names::lastIndex, index.into())
}

/// <https://tc39.es/ecma262/#sec-regexpbuiltinexec>, up to the making of the result.
#[inline]
pub fn next_match(vm: &mut Vm, regexp: RegExp, text: JsString) -> Completion<Option<Match>> {
    let last_index = last_index(vm, regexp.object())?.to_length(vm)?;
    let pattern = regexp.pattern.get();
    let sticky = pattern.has(Letters::STICKY);
    if !sticky && !pattern.has(Letters::GLOBAL) {
        return Match::find(vm, pattern, text, 0, false);
    }
    let found = Match::find(vm, pattern, text, last_index as usize, sticky)?;
    set_last_index(vm, regexp.object(), found.as_ref().map_or(0, Match::end) as u64)?;
    Ok(found)
}

fn exec_builtin(vm: &mut Vm, regexp: RegExp, text: JsString) -> Completion<Value> {
    next_match(vm, regexp, text)?.map_or(Ok(Value::NULL), |found| result_array(vm, &found))
}

fn array_of_groups(vm: &mut Vm, found: &Match, item: impl Fn(&mut Vm, usize) -> Value) -> Completion<Array> {
    let array = Array::new(vm);
    array.reserve(vm, found.group_count())?;
    for group in 0..found.group_count() {
        let item = item(vm, group);
        array.push_unchecked(vm, item);
    }
    Ok(array)
}

fn result_array(vm: &mut Vm, found: &Match) -> Completion<Value> {
    let array = array_of_groups(vm, found, |vm, group| found.group(vm, group))?;
    let groups = found.by_name(vm, |_, group| array.at(group));
    let properties =
        [(names::index, found.start().into()), (names::input, found.text.value()), (names::groups, groups)];
    Layout::MatchResult.fill(vm, array.object(), properties.map(|(key, value)| (key, value, Flags::DEFAULT)));
    if found.pattern.has(Letters::HAS_INDICES) {
        let indices = array_of_groups(vm, found, |vm, group| {
            found
                .bounds(group)
                .map_or(Value::UNDEFINED, |(start, end)| Array::of(vm, &[start.into(), end.into()]).value())
        })?;
        let groups = found.by_name(vm, |_, group| indices.at(group));
        indices.object().put(vm, names::groups, groups, Flags::DEFAULT);
        array.object().put(vm, names::indices, indices.value(), Flags::DEFAULT);
    }
    Ok(array.value())
}

/// <https://tc39.es/ecma262/#sec-regexpexec>
pub fn exec(vm: &mut Vm, object: Object, text: JsString) -> Completion<Option<Object>> {
    let method =
        if as_pristine(vm, object.value()).is_some() { Value::UNDEFINED } else { object.get(vm, names::exec)? };
    let result = match as_regexp(object.value()) {
        _ if method.is_callable() => vm.call(method, object.value(), &[text.value()])?,
        Some(regexp) => exec_builtin(vm, regexp, text)?,
        None => return Err(vm.type_error(format_args!("{} is not a regular expression", object.value().describe()))),
    };
    if result.is_object() || result.is_null() {
        return Ok(result.as_object());
    }
    Err(vm.type_error(format_args!("exec returned {}, which is neither an object nor null", result.describe())))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.test>
pub fn test(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (object, text) = (this_object(vm, call, "RegExp")?, call.arg(0).to_string(vm)?);
    Ok(match as_pristine(vm, object.value()) {
        Some(regexp) => next_match(vm, regexp, text)?.is_some(),
        None => exec(vm, object, text)?.is_some(),
    }
    .into())
}
