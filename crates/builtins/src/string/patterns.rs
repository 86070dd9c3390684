//! The string methods that take a pattern. An object handles the request itself, through a well-known symbol.

use tierce_vm::{Array, Call, Completion, JsString, PropertyKey, Value, Vm, names, symbols};

use super::find;
use super::substitution::{Found, Replacement, Rewriter};
use crate::checks::this_present;
use crate::regexp::{self, protocol};

/// The result from the pattern's own method, if it has one.
#[inline]
fn delegate(vm: &mut Vm, call: Call, symbol: PropertyKey, needs_global: bool) -> Completion<Option<Value>> {
    let (this, pattern) = (this_present(vm, call, "String")?, call.arg(0));
    let Some(object) = pattern.as_object() else { return Ok(None) };
    if needs_global && !regexp::is_pristine_and_global(vm, pattern) && regexp::is_regexp(vm, pattern)? {
        let flags = object.get(vm, names::flags)?;
        if flags.is_nullish() || !flags.to_string(vm)?.to_string().contains('g') {
            let name = call.callee().native.name;
            return Err(vm.type_error(format_args!("String.prototype.{name} called with a non-global RegExp argument")));
        }
    }
    if regexp::as_pristine(vm, pattern).is_some() {
        return protocol::perform(vm, symbol, object, this, call.arg(1)).map(Some);
    }
    let count = if symbol == symbols::REPLACE || symbol == symbols::SPLIT { 2 } else { 1 };
    pattern.get_method(vm, symbol)?.map(|method| vm.call(method, pattern, &[this, call.arg(1)][..count])).transpose()
}

/// `match`, `matchAll` and `search`, which make a regular expression of anything else.
pub fn with_regexp(vm: &mut Vm, call: Call, symbol: PropertyKey) -> Completion<Value> {
    let is_all = symbol == symbols::MATCH_ALL;
    if let Some(result) = delegate(vm, call, symbol, is_all)? {
        return Ok(result);
    }
    let text = call.this().to_string(vm)?;
    let flags = if is_all { JsString::character(b'g') } else { JsString::EMPTY };
    regexp::create(vm, call.arg(0), flags.value())?.value().invoke(vm, symbol, &[text.value()])
}

struct Occurrence {
    needle: JsString,
    start: usize,
}

impl Found for Occurrence {
    fn extent(&self) -> (usize, usize) {
        (self.start, self.needle.len())
    }

    fn group_count(&self) -> usize {
        1
    }

    fn group(&self, _: &mut Vm, _: usize) -> Value {
        self.needle.value()
    }

    fn named_groups(&self, _: &mut Vm) -> Completion<Value> {
        Ok(Value::UNDEFINED)
    }
}

/// <https://tc39.es/ecma262/#sec-string.prototype.replaceall>, and `replace`.
pub fn replace(vm: &mut Vm, call: Call, all: bool) -> Completion<Value> {
    if let Some(result) = delegate(vm, call, symbols::REPLACE, all)? {
        return Ok(result);
    }
    let (text, needle) = (call.this().to_string(vm)?.flat(vm), call.arg(0).to_string(vm)?.flat(vm));
    let replacement = Replacement::new(vm, call.arg(1))?;
    let (mut rewriter, mut from) = (Rewriter::new(vm, text.string(), replacement), 0);
    while let Some(start) = find::first_polling(vm, text.string(), needle.string(), from)? {
        rewriter.replace(vm, &Occurrence { needle: needle.string(), start })?;
        if !all {
            break;
        }
        from = start + needle.units().len().max(1);
    }
    rewriter.finish(vm)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.split>
pub fn split(vm: &mut Vm, call: Call) -> Completion<Value> {
    if let Some(result) = delegate(vm, call, symbols::SPLIT, false)? {
        return Ok(result);
    }
    let (text, limit) = (call.this().to_string(vm)?.flat(vm), protocol::split_limit(vm, call.arg(1))?);
    let (separator, pieces) = (call.arg(0).to_string(vm)?.flat(vm), Array::new(vm));
    let (length, is_given) = (text.units().len(), !call.arg(0).is_undefined());
    if is_given && separator.units().is_empty() {
        pieces.reserve(vm, length.min(limit))?;
        for unit in text.units().iter().take(limit) {
            let piece = vm.string_of_unit(unit);
            pieces.push_unchecked(vm, piece.value());
            vm.poll()?;
        }
        return Ok(pieces.value());
    }
    let mut start = 0;
    while pieces.len() < limit && start <= length {
        let end =
            find::first_polling(vm, text.string(), separator.string(), start)?.filter(|_| is_given).unwrap_or(length);
        let piece = text.string().substring(vm, start, end);
        pieces.push(vm, piece.value())?;
        start = end + separator.units().len();
        vm.poll()?;
    }
    Ok(pieces.value())
}
