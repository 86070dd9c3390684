//! Percent-encoding: <https://tc39.es/ecma262/#sec-uri-handling-functions>, and `escape` from Annex B.

use std::fmt::Write;

use tierce_vm::{Call, Completion, Standard, StringBuilder, Throw, Units, Value, Vm};

/// What separates the components of a URI.
pub const RESERVED: &[u8] = b";/?:@&=+$,#";

fn malformed(vm: &mut Vm) -> Throw {
    vm.throw_error(Standard::UriErrorPrototype, &"URI malformed")
}

fn is_among(unit: u32, punctuation: &[u8]) -> bool {
    u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_alphanumeric() || punctuation.contains(&byte))
}

/// The number that `count` hexadecimal digits from `start` spell.
fn hexadecimal(text: Units, start: usize, count: usize) -> Option<u32> {
    (start..start + count)
        .try_fold(0, |value, at| Some(value * 16 + char::from_u32(text.get(at)?.into())?.to_digit(16)?))
}

/// Rewrites the argument piece by piece. `piece` consumes units from a position, and says how many; `None` is an error.
fn rewrite(
    vm: &mut Vm,
    call: Call,
    piece: impl Fn(Units, usize, &mut StringBuilder) -> Option<usize>,
) -> Completion<Value> {
    let text = call.arg(0).to_string(vm)?.flat(vm);
    let (mut builder, mut at) = (StringBuilder::with_capacity(text.units().len()), 0);
    while at < text.units().len() {
        at += piece(text.units(), at, &mut builder).ok_or_else(|| malformed(vm))?;
        builder.check(vm)?;
    }
    Ok(builder.finish(vm)?.value())
}

/// <https://tc39.es/ecma262/#sec-encode>
pub fn encode(vm: &mut Vm, call: Call, also_kept: &[u8]) -> Completion<Value> {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    rewrite(vm, call, |text, at, builder| {
        let character = char::from_u32(text.code_point_at(at)?)?;
        if is_among(character.into(), b"-_.!~*'()") || is_among(character.into(), also_kept) {
            builder.push_unit(character as u16);
        } else {
            for byte in character.encode_utf8(&mut [0; 4]).bytes().map(usize::from) {
                builder.push(&[b'%', DIGITS[byte / 16], DIGITS[byte % 16]][..]);
            }
        }
        Some(character.len_utf16())
    })
}

/// <https://tc39.es/ecma262/#sec-decode>
pub fn decode(vm: &mut Vm, call: Call, left_encoded: &[u8]) -> Completion<Value> {
    rewrite(vm, call, |text, at, builder| {
        let is_escape = |at| text.get(at) == Some(b'%'.into());
        let escaped = |at| hexadecimal(text, at + 1, 2).filter(|_| is_escape(at)).map(|byte| byte as u8);
        if !is_escape(at) || left_encoded.contains(&escaped(at)?) {
            builder.push_unit(text.get(at)?);
            return Some(1);
        }
        let mut bytes = [0; 4];
        let bytes = bytes.get_mut(..escaped(at)?.leading_ones().max(1) as usize)?;
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte = escaped(at + index * 3)?;
        }
        builder.push_str(std::str::from_utf8(bytes).ok()?);
        Some(bytes.len() * 3)
    })
}

/// <https://tc39.es/ecma262/#sec-escape-string>
pub fn escape(vm: &mut Vm, call: Call) -> Completion<Value> {
    rewrite(vm, call, |text, at, builder| {
        match text.get(at)? {
            unit if is_among(unit.into(), b"@*_+-./") => builder.push_unit(unit),
            unit @ ..0x100 => write!(builder, "%{unit:02X}").ok()?,
            unit => write!(builder, "%u{unit:04X}").ok()?,
        }
        Some(1)
    })
}

/// <https://tc39.es/ecma262/#sec-unescape-string>
pub fn unescape(vm: &mut Vm, call: Call) -> Completion<Value> {
    rewrite(vm, call, |text, at, builder| {
        let unit = text.get(at)?;
        let escaped = match (unit == b'%'.into(), text.get(at + 1) == Some(b'u'.into())) {
            (true, true) => hexadecimal(text, at + 2, 4).zip(Some(6)),
            (true, false) => hexadecimal(text, at + 1, 2).zip(Some(3)),
            (false, _) => None,
        };
        let (unit, length) = escaped.unwrap_or((unit.into(), 1));
        builder.push_unit(unit as u16);
        Some(length)
    })
}
