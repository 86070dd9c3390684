//! <https://tc39.es/ecma262/#sec-string-iterator-objects>

use std::cell::Cell;

use tierce_vm::{Builtin, Call, Completion, JsString, Member, Payload, Standard, Value, Vm, trace_fields};

use crate::checks::this_string;
use crate::iterator::{next_method, state_of};

pub static PROTOTYPE: Builtin = Builtin::object(&[next_method!(step), Member::to_string_tag("String Iterator")])
    .inheriting(Standard::IteratorPrototype);

struct StringIterator {
    string: JsString,
    at: Cell<usize>,
}
trace_fields!(StringIterator: string);
impl Payload for StringIterator {}

pub fn over_this(vm: &mut Vm, call: Call) -> Completion<Value> {
    let iterator = StringIterator { string: this_string(vm, call)?, at: Cell::new(0) };
    Ok(vm.new_standard_instance(Standard::StringIteratorPrototype, iterator).value())
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let iterator = state_of::<StringIterator>(vm, this)?;
    let (string, start) = (iterator.string, iterator.at.get());
    if start == string.len() {
        return Ok(None);
    }
    if let Some(Ok(byte)) = string.flat(vm).units().get(start).map(u8::try_from) {
        iterator.at.set(start + 1);
        return Ok(Some(JsString::character(byte).value()));
    }
    iterator.at.set(after_character(vm, string, start as u64, true) as usize);
    Ok(Some(string.substring(vm, start, iterator.at.get()).value()))
}

/// <https://tc39.es/ecma262/#sec-advancestringindex>
#[inline]
pub fn after_character(vm: &mut Vm, string: JsString, at: u64, unicode: bool) -> u64 {
    let is_pair = unicode && string.flat(vm).units().code_point_at(at as usize).is_some_and(|c| c > u16::MAX.into());
    at + 1 + u64::from(is_pair)
}
