//! The quick forms of string methods, for when the receiver is a string and no argument needs converting.

use tierce_vm::{JsString, Value, Vm};

use super::{find, has_at, has_before, position};
use crate::checks::index_or_minus_one;

/// An argument whose conversion to a number has no effect, and cannot fail.
#[inline(always)]
fn plain(value: Value) -> Option<Value> {
    (value.is_number() || value.is_undefined()).then_some(value)
}

#[inline(always)]
fn at(vm: &mut Vm, value: Value, string: JsString, default: usize) -> Option<usize> {
    position(vm, plain(value)?, string, default).ok()
}

#[inline(always)]
fn relative(vm: &mut Vm, value: Value, string: JsString) -> Option<usize> {
    Some(plain(value)?.to_clamped_index(vm, string.len() as u64).ok()? as usize)
}

#[inline]
pub fn slice(vm: &mut Vm, this: Value, [start, end, _]: [Value; 3]) -> Option<Value> {
    let string = this.as_string()?;
    let start = relative(vm, start, string)?;
    let end = if end.is_undefined() { string.len() } else { relative(vm, end, string)? };
    Some(string.substring(vm, start, end.max(start)).value())
}

#[inline]
pub fn substring(vm: &mut Vm, this: Value, [start, end, _]: [Value; 3]) -> Option<Value> {
    let string = this.as_string()?;
    let (start, end) = (at(vm, start, string, 0)?, at(vm, end, string, string.len())?);
    Some(string.substring(vm, start.min(end), start.max(end)).value())
}

#[inline]
pub fn starts_with(vm: &mut Vm, this: Value, [needle, start, _]: [Value; 3]) -> Option<Value> {
    let text = this.as_string()?;
    let start = at(vm, start, text, 0)?;
    Some(has_at(vm, text, needle.as_string()?, start).into())
}

#[inline]
pub fn ends_with(vm: &mut Vm, this: Value, [needle, end, _]: [Value; 3]) -> Option<Value> {
    let text = this.as_string()?;
    let end = at(vm, end, text, text.len())?;
    Some(has_before(vm, text, needle.as_string()?, end).into())
}

#[inline]
fn search(vm: &mut Vm, this: Value, [needle, start, _]: [Value; 3]) -> Option<Option<usize>> {
    let (text, needle) = (this.as_string()?.flat(vm), needle.as_string()?.flat(vm));
    let start = at(vm, start, text.string(), 0)?;
    find::first_in_stretch(text.units(), needle.units(), start).ok()
}

#[inline]
pub fn index_of(vm: &mut Vm, this: Value, arguments: [Value; 3]) -> Option<Value> {
    search(vm, this, arguments).map(index_or_minus_one)
}

#[inline]
pub fn includes(vm: &mut Vm, this: Value, arguments: [Value; 3]) -> Option<Value> {
    Some(search(vm, this, arguments)?.is_some().into())
}

#[inline]
pub fn locale_compare(vm: &mut Vm, this: Value, [other, locales, options]: [Value; 3]) -> Option<Value> {
    let (a, b) = (this.as_string()?.flat(vm), other.as_string()?.flat(vm));
    crate::locale::compare_quickly(vm, [locales, options], &a, &b).map(|order| Value::int32(order as i32))
}
