//! `JSON`: <https://tc39.es/ecma262/#sec-json-object>

mod parse;
mod revive;
mod stringify;

use tierce_vm::{Builtin, Call, Completion, Flags, Integrity, JsString, Member, Payload, Value, Vm, trace_fields};

pub static JSON: Builtin = Builtin::object(&[
    Member::method("parse", 2, parse),
    Member::method("stringify", 3, stringify),
    Member::method("rawJSON", 1, raw_json),
    Member::method("isRawJSON", 1, |_, call| Ok(call.arg(0).as_instance::<RawJson>().is_some().into())),
    Member::to_string_tag("JSON"),
]);

struct RawJson {
    text: JsString,
}
trace_fields!(RawJson: text);
impl Payload for RawJson {}

/// <https://tc39.es/ecma262/#sec-json.parse>
fn parse(vm: &mut Vm, call: Call) -> Completion<Value> {
    let text = call.arg(0).to_string(vm)?;
    if call.arg(1).is_callable() { revive::parse(vm, text, call.arg(1)) } else { parse_json(vm, text) }
}

/// `JSON.parse(text)`
pub fn parse_json(vm: &mut Vm, text: JsString) -> Completion<Value> {
    parse::parse(vm, text, &mut ())
}

/// `JSON.stringify(value)`
pub fn stringify_json(vm: &mut Vm, value: Value) -> Completion<Option<JsString>> {
    stringify::stringify(vm, value, Value::UNDEFINED, Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-json.stringify>
fn stringify(vm: &mut Vm, call: Call) -> Completion<Value> {
    Ok(stringify::stringify(vm, call.arg(0), call.arg(1), call.arg(2))?.map_or(Value::UNDEFINED, Value::from))
}

/// <https://tc39.es/proposal-json-parse-with-source/#sec-json.rawjson>
fn raw_json(vm: &mut Vm, call: Call) -> Completion<Value> {
    let text = call.arg(0).to_string(vm)?;
    if parse_json(vm, text)?.is_object() || text.flat(vm).units().trim().len() != text.len() {
        return Err(vm.syntax_error("Raw JSON must be a primitive with no white space around it"));
    }
    let object = vm.new_instance(None, RawJson { text }).object();
    object.put(vm, "rawJSON", text.value(), Flags::DEFAULT);
    object.try_set_integrity(vm, Integrity::Frozen).map(|_| object.value())
}
