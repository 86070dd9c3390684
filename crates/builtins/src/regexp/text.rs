//! Regular expressions as source text.

use std::fmt::Write;

use tierce_vm::{Call, Completion, JsString, Object, StringBuilder, Value, Vm, is_white_space, names};

use super::{FLAG_PROPERTIES, as_pristine, this_pattern};
use crate::checks::this_object;

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.flags>
pub fn flags(vm: &mut Vm, object: Object) -> Completion<Value> {
    if let Some(regexp) = as_pristine(vm, object.value()) {
        return Ok(vm.new_string(&regexp.pattern.get().regex.flags().to_string()).value());
    }
    let mut letters = Vec::new();
    for (key, letter) in FLAG_PROPERTIES {
        letters.extend(object.get(vm, key)?.to_boolean().then_some(letter));
    }
    Ok(vm.new_string_of(&letters[..]).value())
}

/// <https://tc39.es/ecma262/#sec-escaperegexppattern>
pub fn source(vm: &mut Vm, call: Call) -> Completion<Value> {
    let Some(source) = this_pattern(vm, call)?.map(|pattern| pattern.source).filter(|source| !source.is_empty()) else {
        return Ok(vm.new_string("(?:)").value());
    };
    let (mut builder, mut is_escaped, mut in_class) = (StringBuilder::with_capacity(source.len()), false, false);
    for unit in source.flat(vm).units().iter() {
        let character = char::from_u32(unit.into()).unwrap_or_default();
        let escape = match character {
            '\n' => "\\n",
            '\r' => "\\r",
            '\u{2028}' => "\\u2028",
            '\u{2029}' => "\\u2029",
            '/' if !in_class => "\\/",
            _ => "",
        };
        if escape.is_empty() {
            builder.push_unit(unit)
        } else {
            builder.push_str(&escape[usize::from(is_escaped)..])
        }
        if !is_escaped && matches!(character, '[' | ']') {
            in_class = character == '[';
        }
        is_escaped = !is_escaped && character == '\\';
    }
    Ok(builder.finish(vm)?.value())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.tostring>
pub fn to_string(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (object, slash) = (this_object(vm, call, "RegExp")?, JsString::character(b'/'));
    let (source, flags) = (object.get(vm, names::source)?.to_string(vm)?, object.get(vm, names::flags)?.to_string(vm)?);
    Ok(slash.concat(vm, source)?.concat(vm, slash)?.concat(vm, flags)?.value())
}

/// <https://tc39.es/ecma262/#sec-regexp.escape>
pub fn escape(vm: &mut Vm, call: Call) -> Completion<Value> {
    let Some(string) = call.arg(0).as_string() else {
        return Err(vm.type_error(format_args!("RegExp.escape needs a string, but got {}", call.arg(0).describe())));
    };
    let mut builder = StringBuilder::with_capacity(string.len());
    for decoded in char::decode_utf16(string.flat(vm).units().iter()) {
        let is_first = builder.is_empty();
        let _ = match decoded {
            Ok(c @ '\t'..='\r') => write!(builder, "\\{}", char::from(b"tnvfr"[c as usize - '\t' as usize])),
            Ok(c) if "^$\\.*+?()[]{}|/".contains(c) => write!(builder, "\\{c}"),
            Ok(c) if ",-=<>#&!%:;@~'`\" \u{A0}".contains(c) || (is_first && c.is_ascii_alphanumeric()) => {
                write!(builder, "\\x{:02x}", u32::from(c))
            }
            Ok(c) if u16::try_from(c).is_ok_and(is_white_space) => write!(builder, "\\u{:04x}", u32::from(c)),
            Ok(c) => builder.write_char(c),
            Err(error) => write!(builder, "\\u{:04x}", error.unpaired_surrogate()),
        };
    }
    Ok(builder.finish(vm)?.value())
}
