//! `String`: <https://tc39.es/ecma262/#sec-string-objects>

pub mod find;
pub mod iterator;
mod patterns;
mod quick;
pub mod substitution;
mod unicode;

use tierce_vm::{
    Builtin, BuiltinKind, Call, Completion, Intrinsic, JsString, Member, MemberValue, Native, Standard, StringBuilder,
    Units, Value, Vm, symbols,
};

use crate::checks::{index_or_minus_one, range_arguments, this_string, wrong_receiver};
use crate::number::wrap_if_constructing;

pub static CONSTRUCTOR: Builtin = Builtin::function(
    Native::constructor("String", 1, construct).known_as(Intrinsic::StringConstructor),
    &[
        Member::prototype(Standard::StringPrototype),
        Member::native(Native::new("fromCharCode", 1, from_char_code).known_as(Intrinsic::StringFromCharCode)),
        Member::method("fromCodePoint", 1, from_code_point),
        Member::method("raw", 1, raw),
    ],
);

pub static PROTOTYPE: Builtin = Builtin {
    kind: BuiltinKind::Custom(|vm| vm.new_wrapper_prototype(JsString::EMPTY.value())),
    ..Builtin::object(&[
        Member::constant("length", 0.0),
        Member::standard("constructor", Standard::String),
        Member::method("at", 1, at),
        Member::native(Native::new("charAt", 1, char_at).known_as(Intrinsic::StringCharAt)),
        Member::native(Native::new("charCodeAt", 1, char_code_at).known_as(Intrinsic::StringCharCodeAt)),
        Member::native(Native::new("codePointAt", 1, code_point_at).known_as(Intrinsic::StringCodePointAt)),
        Member::method("concat", 1, concat),
        Member::quick("endsWith", 1, ends_with, tierce_vm::quick!(quick::ends_with)),
        Member::quick("includes", 1, includes, tierce_vm::quick!(quick::includes)),
        Member::quick("indexOf", 1, index_of, tierce_vm::quick!(quick::index_of)),
        Member::method("isWellFormed", 0, unicode::is_well_formed),
        Member::method("lastIndexOf", 1, last_index_of),
        Member::quick("localeCompare", 1, unicode::locale_compare, tierce_vm::quick!(quick::locale_compare)),
        Member::method("match", 1, |vm, call| patterns::with_regexp(vm, call, symbols::MATCH)),
        Member::method("matchAll", 1, |vm, call| patterns::with_regexp(vm, call, symbols::MATCH_ALL)),
        Member::method("normalize", 0, unicode::normalize),
        Member::method("padEnd", 1, |vm, call| {
            padding(vm, call).and_then(|(text, padding)| text.concat(vm, padding)).map(Value::from)
        }),
        Member::method("padStart", 1, |vm, call| {
            padding(vm, call).and_then(|(text, padding)| padding.concat(vm, text)).map(Value::from)
        }),
        Member::method("repeat", 1, repeat),
        Member::method("replace", 2, |vm, call| patterns::replace(vm, call, false)),
        Member::method("replaceAll", 2, |vm, call| patterns::replace(vm, call, true)),
        Member::method("search", 1, |vm, call| patterns::with_regexp(vm, call, symbols::SEARCH)),
        Member::quick("slice", 2, slice, tierce_vm::quick!(quick::slice)),
        Member::method("split", 2, patterns::split),
        Member::method("substr", 2, substr),
        Member::quick("substring", 2, substring, tierce_vm::quick!(quick::substring)),
        Member::quick("startsWith", 1, starts_with, tierce_vm::quick!(quick::starts_with)),
        Member::method("toString", 0, value_of),
        Member::method("toWellFormed", 0, unicode::to_well_formed),
        Member::method("trim", 0, |vm, call| trim(vm, call, true, true)),
        Member::method("trimStart", 0, |vm, call| trim(vm, call, true, false)),
        Member::new("trimLeft", MemberValue::Alias("trimStart")),
        Member::method("trimEnd", 0, |vm, call| trim(vm, call, false, true)),
        Member::new("trimRight", MemberValue::Alias("trimEnd")),
        Member::method("toLocaleLowerCase", 0, unicode::to_locale_case::<false>),
        Member::method("toLocaleUpperCase", 0, unicode::to_locale_case::<true>),
        Member::method("toLowerCase", 0, unicode::to_case::<false>),
        Member::method("toUpperCase", 0, unicode::to_case::<true>),
        Member::method("valueOf", 0, value_of),
        Member::method("anchor", 1, |vm, call| html(vm, call, "a", "name")),
        Member::method("big", 0, |vm, call| html(vm, call, "big", "")),
        Member::method("blink", 0, |vm, call| html(vm, call, "blink", "")),
        Member::method("bold", 0, |vm, call| html(vm, call, "b", "")),
        Member::method("fixed", 0, |vm, call| html(vm, call, "tt", "")),
        Member::method("fontcolor", 1, |vm, call| html(vm, call, "font", "color")),
        Member::method("fontsize", 1, |vm, call| html(vm, call, "font", "size")),
        Member::method("italics", 0, |vm, call| html(vm, call, "i", "")),
        Member::method("link", 1, |vm, call| html(vm, call, "a", "href")),
        Member::method("small", 0, |vm, call| html(vm, call, "small", "")),
        Member::method("strike", 0, |vm, call| html(vm, call, "strike", "")),
        Member::method("sub", 0, |vm, call| html(vm, call, "sub", "")),
        Member::method("sup", 0, |vm, call| html(vm, call, "sup", "")),
        Member::method("[Symbol.iterator]", 0, iterator::over_this),
    ])
};

/// <https://tc39.es/ecma262/#sec-string-constructor-string-value>
fn construct(vm: &mut Vm, call: Call) -> Completion<Value> {
    let string = match (call.args(), call.arg(0).as_symbol()) {
        ([], _) => JsString::EMPTY,
        (_, Some(symbol)) if call.new_target().is_undefined() => crate::symbol::descriptive_string(vm, symbol)?,
        ([value, ..], _) => value.to_string(vm)?,
    };
    wrap_if_constructing(vm, call, string.value(), Standard::StringPrototype)
}

/// <https://tc39.es/ecma262/#sec-string.fromcharcode>
fn from_char_code(vm: &mut Vm, call: Call) -> Completion<Value> {
    if let [only] = call.args() {
        let unit = only.to_int32(vm)? as u16;
        return Ok(vm.string_of_unit(unit).value());
    }
    let units: Vec<u16> = call.args().iter().map(|code| Ok(code.to_int32(vm)? as u16)).collect::<Completion<_>>()?;
    Ok(vm.new_string_of(&units[..]).value())
}

/// <https://tc39.es/ecma262/#sec-string.fromcodepoint>
fn from_code_point(vm: &mut Vm, call: Call) -> Completion<Value> {
    let mut builder = StringBuilder::default();
    for argument in call.args() {
        let number = argument.to_number(vm)?;
        if f64::from(number as u32) != number || number as u32 > char::MAX.into() {
            return Err(vm.range_error(format_args!("Invalid code point {}", argument.describe())));
        }
        builder.push_code_point(number as u32);
    }
    Ok(builder.finish(vm)?.value())
}

/// <https://tc39.es/ecma262/#sec-string.raw>
fn raw(vm: &mut Vm, call: Call) -> Completion<Value> {
    let literals = call.arg(0).to_object(vm)?.get(vm, tierce_vm::names::raw)?.to_object(vm)?;
    let mut builder = StringBuilder::default();
    for index in 0..literals.length(vm)? {
        if let Some(&substitution) = call.args().get(index as usize).filter(|_| index > 0) {
            crate::array::join::push_text(vm, &mut builder, substitution)?;
        }
        let literal = literals.get(vm, index)?;
        crate::array::join::push_text(vm, &mut builder, literal)?;
        builder.check(vm)?;
    }
    Ok(builder.finish(vm)?.value())
}

fn value_of(vm: &mut Vm, call: Call) -> Completion<Value> {
    call.this().unwrapped().as_string().map(Value::from).ok_or_else(|| wrong_receiver(vm, call, "String"))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.at>
fn at(vm: &mut Vm, call: Call) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let unit =
        call.arg(0).to_relative_index(vm, string.len() as u64)?.and_then(|index| string.unit_at(vm, index as usize));
    Ok(unit.map_or(Value::UNDEFINED, |unit| vm.string_of_unit(unit).value()))
}

/// What `read` finds in the receiver at the position that the argument gives.
#[inline(always)]
fn read_at<T>(vm: &mut Vm, call: Call, read: impl Fn(Units, usize) -> Option<T>) -> Completion<Option<T>> {
    let (string, position) = (this_string(vm, call)?, call.arg(0).to_integer(vm)?);
    Ok(if position < 0.0 { None } else { read(string.flat(vm).units(), position as usize) })
}

fn char_at(vm: &mut Vm, call: Call) -> Completion<Value> {
    Ok(read_at(vm, call, |units, at| units.get(at))?.map_or(JsString::EMPTY, |unit| vm.string_of_unit(unit)).value())
}

fn char_code_at(vm: &mut Vm, call: Call) -> Completion<Value> {
    Ok(read_at(vm, call, |units, at| units.get(at))?.map_or(Value::NAN, |unit| Value::int32(unit.into())))
}

fn code_point_at(vm: &mut Vm, call: Call) -> Completion<Value> {
    Ok(read_at(vm, call, |units, at| units.code_point_at(at))?.map_or(Value::UNDEFINED, Value::from))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.concat>
fn concat(vm: &mut Vm, call: Call) -> Completion<Value> {
    let first = this_string(vm, call)?;
    call.args()
        .iter()
        .try_fold(first, |left, right| right.to_string(vm).and_then(|right| left.concat(vm, right)))
        .map(Value::from)
}

/// A position within `string`, or `default` for `undefined`.
#[inline]
fn position(vm: &mut Vm, value: Value, string: JsString, default: usize) -> Completion<usize> {
    Ok(match (value.as_int32(), value.is_undefined()) {
        (Some(integer), _) => integer.max(0) as usize,
        (_, true) => default,
        _ => value.to_integer(vm)? as usize,
    }
    .min(string.len()))
}

/// The receiver, and the text to look for, which may not be a regular expression.
fn text_and_needle(vm: &mut Vm, call: Call) -> Completion<(JsString, JsString)> {
    let text = this_string(vm, call)?;
    if crate::regexp::is_regexp(vm, call.arg(0))? {
        let name = call.callee().native.name;
        return Err(
            vm.type_error(format_args!("First argument to String.prototype.{name} must not be a regular expression"))
        );
    }
    Ok((text, call.arg(0).to_string(vm)?))
}

#[inline]
fn has_at(vm: &mut Vm, text: JsString, needle: JsString, start: usize) -> bool {
    let end = start + needle.len();
    end <= text.len() && text.flat(vm).units().slice(start..end) == needle.flat(vm).units()
}

/// <https://tc39.es/ecma262/#sec-string.prototype.startswith>
fn starts_with(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (text, needle) = text_and_needle(vm, call)?;
    let start = position(vm, call.arg(1), text, 0)?;
    Ok(has_at(vm, text, needle, start).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.endswith>
fn ends_with(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (text, needle) = text_and_needle(vm, call)?;
    let end = position(vm, call.arg(1), text, text.len())?;
    Ok(has_before(vm, text, needle, end).into())
}

#[inline]
fn has_before(vm: &mut Vm, text: JsString, needle: JsString, end: usize) -> bool {
    end.checked_sub(needle.len()).is_some_and(|start| has_at(vm, text, needle, start))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.includes>
fn includes(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (text, needle) = text_and_needle(vm, call)?;
    let start = position(vm, call.arg(1), text, 0)?;
    Ok(find::first_polling(vm, text, needle, start)?.is_some().into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.indexof>
fn index_of(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (text, needle) = (this_string(vm, call)?, call.arg(0).to_string(vm)?);
    let start = position(vm, call.arg(1), text, 0)?;
    Ok(index_or_minus_one(find::first_polling(vm, text, needle, start)?))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.lastindexof>
fn last_index_of(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (text, needle, start) = (this_string(vm, call)?, call.arg(0).to_string(vm)?, call.arg(1).to_number(vm)?);
    let start = if start.is_nan() { usize::MAX } else { start as usize };
    Ok(index_or_minus_one(find::last_polling(vm, text, needle, start)?))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.slice>
fn slice(vm: &mut Vm, call: Call) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let (start, end) = range_arguments(vm, call, 0, string.len() as u64)?;
    Ok(string.substring(vm, start as usize, end as usize).value())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substring>
fn substring(vm: &mut Vm, call: Call) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let (start, end) = (position(vm, call.arg(0), string, 0)?, position(vm, call.arg(1), string, string.len())?);
    Ok(string.substring(vm, start.min(end), start.max(end)).value())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substr>
fn substr(vm: &mut Vm, call: Call) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let start = call.arg(0).to_clamped_index(vm, string.len() as u64)? as usize;
    let length = position(vm, call.arg(1), string, string.len())?;
    Ok(string.substring(vm, start, (start + length).min(string.len())).value())
}

/// <https://tc39.es/ecma262/#sec-trimstring>
fn trim(vm: &mut Vm, call: Call, from_start: bool, from_end: bool) -> Completion<Value> {
    let flat = this_string(vm, call)?.flat(vm);
    let head = if from_end { flat.units().trim_end() } else { flat.units() };
    let start = if from_start { head.len() - head.trim_start().len() } else { 0 };
    Ok(flat.string().substring(vm, start, head.len()).value())
}

/// `length` units of `pattern`, over and over. Doubling makes a rope, so the copying is put off until it is read.
fn cycle(vm: &mut Vm, mut pattern: JsString, length: u64) -> Completion<JsString> {
    let length = vm.check_string_length(length)?;
    let (mut count, mut result) = (length / pattern.len(), pattern.substring(vm, 0, length % pattern.len()));
    while count > 0 {
        if count % 2 == 1 {
            result = pattern.concat(vm, result)?;
        }
        count /= 2;
        if count > 0 {
            pattern = pattern.concat(vm, pattern)?;
        }
    }
    Ok(result)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.repeat>
fn repeat(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (string, count) = (this_string(vm, call)?, call.arg(0).to_integer(vm)?);
    if count < 0.0 || count.is_infinite() {
        return Err(vm.range_error(format_args!("Invalid count value: {}", call.arg(0).describe())));
    }
    Ok(if string.is_empty() { string } else { cycle(vm, string, (count * string.len() as f64) as u64)? }.value())
}

/// The receiver, and what `padStart` or `padEnd` adds to it.
fn padding(vm: &mut Vm, call: Call) -> Completion<(JsString, JsString)> {
    let string = this_string(vm, call)?;
    let missing = call.arg(0).to_length(vm)?.saturating_sub(string.len() as u64);
    let filler = match call.arg(1).defined() {
        _ if missing == 0 => JsString::EMPTY,
        Some(filler) => filler.to_string(vm)?,
        None => JsString::character(b' '),
    };
    Ok((string, if filler.is_empty() { filler } else { cycle(vm, filler, missing)? }))
}

/// <https://tc39.es/ecma262/#sec-createhtml>
fn html(vm: &mut Vm, call: Call, element: &str, attribute: &str) -> Completion<Value> {
    let (content, mut builder) = (this_string(vm, call)?, StringBuilder::default());
    builder.push_str(&format!("<{element}"));
    if !attribute.is_empty() {
        builder.push_str(&format!(" {attribute}=\""));
        for unit in call.arg(0).to_string(vm)?.flat(vm).units().iter() {
            if unit == b'"'.into() { builder.push_str("&quot;") } else { builder.push_unit(unit) }
        }
        builder.push_str("\"");
    }
    builder.push_str(">");
    builder.push_string(vm, content);
    builder.push_str(&format!("</{element}>"));
    Ok(builder.finish(vm)?.value())
}
