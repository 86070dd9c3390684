//! The methods that strings call through well-known symbols.
//!
//! The standard defines them by `exec`, `flags` and `lastIndex`, which scripts can replace. For a pristine regular
//! expression they run the engine directly, and make no result arrays.

use std::cell::Cell;

use tierce_vm::regexp::Flags;
use tierce_vm::{
    Array, Builtin, Call, Completion, JsString, Member, Object, Payload, PropertyKey, Record, Standard, Value, Vm,
    names, symbols, trace_fields,
};

use super::exec::{exec, next_match, set_last_index};
use super::pattern::{Match, Pattern};
use super::{RegExp, as_pristine, instantiate_standard};
use crate::checks::{index_or_minus_one, this_object};
use crate::iterator::{next_method, state_of};
use crate::string::iterator::after_character;
use crate::string::substitution::{Found, Replacement, Rewriter};

pub static ITERATOR_PROTOTYPE: Builtin =
    Builtin::object(&[next_method!(step), Member::to_string_tag("RegExp String Iterator")])
        .inheriting(Standard::IteratorPrototype);

pub fn method(vm: &mut Vm, call: Call, symbol: PropertyKey) -> Completion<Value> {
    let object = this_object(vm, call, "RegExp")?;
    perform(vm, symbol, object, call.arg(0), call.arg(1))
}

/// What the original method for `symbol` does.
pub fn perform(vm: &mut Vm, symbol: PropertyKey, object: Object, text: Value, second: Value) -> Completion<Value> {
    let text = text.to_string(vm)?;
    match symbol {
        _ if symbol == symbols::REPLACE => replace(vm, object, text, second),
        _ if symbol == symbols::MATCH => match_(vm, object, text),
        _ if symbol == symbols::SPLIT => split(vm, object, text, second),
        _ if symbol == symbols::SEARCH => search(vm, object, text),
        _ => match_all(vm, object, text),
    }
}

/// What the `flags` property says about how to go from one match to the next.
#[derive(Clone, Copy)]
struct Mode {
    global: bool,
    unicode: bool,
    sticky: bool,
}

impl Mode {
    fn read(vm: &mut Vm, object: Object) -> Completion<(JsString, Mode)> {
        let flags = object.get(vm, names::flags)?.to_string(vm)?.flat(vm);
        let has = |letter: u8| flags.units().iter().any(|unit| unit == letter.into());
        Ok((flags.string(), Mode { global: has(b'g'), unicode: has(b'u') || has(b'v'), sticky: has(b'y') }))
    }

    /// Gives the text of a match of a global search, and steps over it if it is empty.
    fn pass(self, vm: &mut Vm, object: Object, text: JsString, result: Object) -> Completion<JsString> {
        let matched = result.get(vm, 0u32)?.to_string(vm)?;
        if matched.is_empty() {
            let at = object.get(vm, names::lastIndex)?.to_length(vm)?;
            let next = after_character(vm, text, at, self.unicode);
            set_last_index(vm, object, next)?;
        }
        vm.poll().map(|()| matched)
    }
}

/// Visits every match of a pristine, global regular expression.
#[inline]
fn for_each_match(
    vm: &mut Vm,
    regexp: RegExp,
    text: JsString,
    mut visit: impl FnMut(&mut Vm, &Match) -> Completion<()>,
) -> Completion<()> {
    let (pattern, mut at) = (regexp.pattern.get(), 0);
    let (sticky, unicode) = (pattern.has(Flags::STICKY), pattern.regex.flags().is_unicode_aware());
    set_last_index(vm, regexp.object(), 0)?;
    while let Some(found) = Match::find(vm, pattern, text, at, sticky)? {
        at = if found.start() < found.end() {
            found.end()
        } else {
            after_character(vm, text, found.end() as u64, unicode) as usize
        };
        visit(vm, &found)?;
        vm.poll()?;
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match%>
#[inline(never)]
fn match_(vm: &mut Vm, object: Object, text: JsString) -> Completion<Value> {
    let once = |vm: &mut Vm| Ok(exec(vm, object, text)?.map_or(Value::NULL, Value::from));
    let matches;
    if let Some(regexp) = as_pristine(vm, object.value()) {
        if !regexp.pattern.get().has(Flags::GLOBAL) {
            return once(vm);
        }
        matches = Array::new(vm);
        for_each_match(vm, regexp, text, |vm, found| {
            let matched = found.group(vm, 0);
            matches.push(vm, matched)
        })?;
    } else {
        let (_, mode) = Mode::read(vm, object)?;
        if !mode.global {
            return once(vm);
        }
        matches = Array::new(vm);
        set_last_index(vm, object, 0)?;
        while let Some(result) = exec(vm, object, text)? {
            let matched = mode.pass(vm, object, text, result)?;
            matches.push(vm, matched.value())?;
        }
    }
    Ok(if matches.is_empty() { Value::NULL } else { matches.value() })
}

/// A match as a result object describes it.
struct Reported {
    start: usize,
    groups: Array,
    named_groups: Value,
}

impl Reported {
    fn read(vm: &mut Vm, result: Object, text: JsString, replacement_is_text: bool) -> Completion<Reported> {
        let (count, groups) = (result.length(vm)?, Array::list(vm));
        let matched = result.get(vm, 0u32)?.to_string(vm)?;
        let start = (result.get(vm, names::index)?.to_integer(vm)? as usize).min(text.len());
        groups.push(vm, matched.value())?;
        for index in 1..count {
            let group =
                crate::array::element(vm, result, index)?.defined().map(|group| group.to_string(vm)).transpose()?;
            groups.push(vm, group.map_or(Value::UNDEFINED, Value::from))?;
        }
        let mut named_groups = result.get(vm, names::groups)?;
        if replacement_is_text && !named_groups.is_undefined() {
            named_groups = named_groups.to_object(vm)?.value();
        }
        Ok(Reported { start, groups, named_groups })
    }
}

impl Found for Reported {
    fn extent(&self) -> (usize, usize) {
        (self.start, self.groups.at(0).as_string().map_or(0, JsString::len))
    }

    fn group_count(&self) -> usize {
        self.groups.len()
    }

    fn group(&self, _: &mut Vm, index: usize) -> Value {
        self.groups.at(index)
    }

    fn named_groups(&self, _: &mut Vm) -> Completion<Value> {
        Ok(self.named_groups)
    }
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.replace%>
#[inline(never)]
fn replace(vm: &mut Vm, object: Object, text: JsString, replacement: Value) -> Completion<Value> {
    let (is_text, replacement) = (!replacement.is_callable(), Replacement::new(vm, replacement)?);
    let mut rewriter = Rewriter::new(vm, text, replacement);
    if let Some(regexp) = as_pristine(vm, object.value()) {
        if regexp.pattern.get().has(Flags::GLOBAL) {
            for_each_match(vm, regexp, text, |vm, found| rewriter.replace(vm, found))?;
        } else if let Some(found) = next_match(vm, regexp, text)? {
            rewriter.replace(vm, &found)?;
        }
        return rewriter.finish(vm);
    }
    let ((_, mode), results) = (Mode::read(vm, object)?, Array::list(vm));
    if mode.global {
        set_last_index(vm, object, 0)?;
    }
    while let Some(result) = exec(vm, object, text)? {
        results.push(vm, result.value())?;
        if !mode.global {
            break;
        }
        mode.pass(vm, object, text, result)?;
    }
    for result in (0..results.len()).filter_map(|index| results.at(index).as_object()) {
        let reported = Reported::read(vm, result, text, is_text)?;
        rewriter.replace(vm, &reported)?;
    }
    rewriter.finish(vm)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search%>
#[inline(never)]
fn search(vm: &mut Vm, object: Object, text: JsString) -> Completion<Value> {
    if let Some(pattern) = as_pristine(vm, object.value()).map(|regexp| regexp.pattern.get()) {
        let found = Match::find(vm, pattern, text, 0, pattern.has(Flags::STICKY))?;
        return Ok(index_or_minus_one(found.as_ref().map(Match::start)));
    }
    let exchange_last_index = |vm: &mut Vm, new: Value| {
        let old = object.get(vm, names::lastIndex)?;
        if old.same_value(vm, new) { Ok(old) } else { object.set(vm, names::lastIndex, new).map(|()| old) }
    };
    let previous = exchange_last_index(vm, Value::int32(0))?;
    let result = exec(vm, object, text)?;
    exchange_last_index(vm, previous)?;
    result.map_or(Ok(Value::int32(-1)), |result| result.get(vm, names::index))
}

/// The pattern, if copying the regular expression through its species would run no script and make a standard one.
fn pattern_to_share(vm: &mut Vm, object: Object) -> Option<Record<Pattern>> {
    let pattern = as_pristine(vm, object.value())?.pattern.get();
    vm.realm().is_original(vm, Standard::RegExp, symbols::SPECIES).then_some(pattern)
}

pub fn split_limit(vm: &mut Vm, limit: Value) -> Completion<usize> {
    Ok(limit.defined().map_or(Ok(u32::MAX), |limit| limit.to_uint32(vm))? as usize)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.split%>
#[inline(never)]
fn split(vm: &mut Vm, object: Object, text: JsString, limit: Value) -> Completion<Value> {
    if let Some(pattern) = pattern_to_share(vm, object).filter(|_| !limit.is_object()) {
        let limit = split_limit(vm, limit)?;
        let unicode = pattern.regex.flags().is_unicode_aware();
        let find = |vm: &mut Vm, at| {
            Ok(Match::find(vm, pattern, text, at, false)?.map(|found| (found.start(), found.end(), found)))
        };
        return split_at(
            vm,
            text,
            limit,
            unicode,
            find,
            |_, found| Ok(found.group_count() as u64),
            |vm, found, index| Ok(found.group(vm, index as usize)),
        );
    }
    let constructor = object.species_constructor(vm, Standard::RegExp)?;
    let (flags, mode) = Mode::read(vm, object)?;
    let flags = if mode.sticky { flags } else { flags.concat(vm, JsString::character(b'y'))? };
    let splitter = vm.construct(constructor, &[object.value(), flags.value()], constructor)?;
    let limit = split_limit(vm, limit)?;
    let find = |vm: &mut Vm, mut at: usize| {
        if text.is_empty() {
            return Ok(exec(vm, splitter, text)?.map(|result| (0, 0, result)));
        }
        while at < text.len() {
            set_last_index(vm, splitter, at as u64)?;
            if let Some(result) = exec(vm, splitter, text)? {
                let end = splitter.get(vm, names::lastIndex)?.to_length(vm)?.min(text.len() as u64);
                return Ok(Some((at, end as usize, result)));
            }
            at = after_character(vm, text, at as u64, mode.unicode) as usize;
            vm.poll()?;
        }
        Ok(None)
    };
    split_at(
        vm,
        text,
        limit,
        mode.unicode,
        find,
        |vm, result| result.length(vm),
        |vm, result, index| result.get(vm, index),
    )
}

/// Cuts `text` at the separators that `find` gives, as their start, their end and something that has their groups.
fn split_at<M>(
    vm: &mut Vm,
    text: JsString,
    limit: usize,
    unicode: bool,
    find: impl Fn(&mut Vm, usize) -> Completion<Option<(usize, usize, M)>>,
    group_count: impl Fn(&mut Vm, &M) -> Completion<u64>,
    group: impl Fn(&mut Vm, &M, u64) -> Completion<Value>,
) -> Completion<Value> {
    let pieces = Array::new(vm);
    if limit == 0 || (text.is_empty() && find(vm, 0)?.is_some()) {
        return Ok(pieces.value());
    }
    let is_full_with =
        |vm: &mut Vm, piece| pieces.push(vm, piece).and_then(|()| vm.poll()).map(|()| pieces.len() == limit);
    let (mut piece_start, mut at) = (0, 0);
    while at < text.len()
        && let Some((start, end, found)) = find(vm, at)?.filter(|found| found.0 < text.len())
    {
        if end == piece_start {
            at = after_character(vm, text, start as u64, unicode) as usize;
            continue;
        }
        let piece = text.substring(vm, piece_start.min(start), start);
        if is_full_with(vm, piece.value())? {
            return Ok(pieces.value());
        }
        for index in 1..group_count(vm, &found)? {
            let group = group(vm, &found, index)?;
            if is_full_with(vm, group)? {
                return Ok(pieces.value());
            }
        }
        (piece_start, at) = (end, end);
    }
    let rest = text.substring(vm, piece_start, text.len());
    pieces.push(vm, rest.value()).map(|()| pieces.value())
}

/// <https://tc39.es/ecma262/#sec-regexp-string-iterator-objects>
struct MatchIterator {
    /// `None` once the end is reached.
    matcher: Cell<Option<Object>>,
    text: JsString,
    mode: Mode,
}
trace_fields!(MatchIterator: matcher, text);
impl Payload for MatchIterator {}

/// <https://tc39.es/ecma262/#sec-regexp-prototype-%symbol.matchall%>
#[inline(never)]
fn match_all(vm: &mut Vm, object: Object, text: JsString) -> Completion<Value> {
    let (matcher, mode) = if let Some(pattern) = pattern_to_share(vm, object) {
        let (global, sticky) = (pattern.has(Flags::GLOBAL), pattern.has(Flags::STICKY));
        (instantiate_standard(vm, pattern), Mode { global, sticky, unicode: pattern.regex.flags().is_unicode_aware() })
    } else {
        let constructor = object.species_constructor(vm, Standard::RegExp)?;
        let (flags, mode) = Mode::read(vm, object)?;
        (vm.construct(constructor, &[object.value(), flags.value()], constructor)?, mode)
    };
    let last_index = object.get(vm, names::lastIndex)?.to_length(vm)?;
    set_last_index(vm, matcher, last_index)?;
    let iterator = MatchIterator { matcher: Cell::new(Some(matcher)), text, mode };
    Ok(vm.new_standard_instance(Standard::RegExpStringIteratorPrototype, iterator).value())
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let iterator = state_of::<MatchIterator>(vm, this)?;
    let Some(matcher) = iterator.matcher.get() else { return Ok(None) };
    let result = exec(vm, matcher, iterator.text)?;
    match result.filter(|_| iterator.mode.global) {
        Some(result) => _ = iterator.mode.pass(vm, matcher, iterator.text, result)?,
        None => iterator.matcher.set(None),
    }
    Ok(result.map(Value::from))
}
