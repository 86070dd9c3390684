//! Percent-encoding: <https://tc39.es/ecma262/#sec-uri-handling-functions>, and `escape` from Annex B.

use std::fmt::Write;

use tierce_vm::{Call, Completion, Standard, StringBuilder, Throw, Units, Value, Vm};

/// What separates the components of a URI.
pub const RESERVED: &[u8] = b";/?:@&=+$,#";

fn malformed(vm: &mut Vm) -> Throw {
    vm.throw_error(Standard::UriErrorPrototype, &"URI malformed")
}

fn is_among(unit: u16, punctuation: &[u8]) -> bool {
    u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_alphanumeric() || punctuation.contains(&byte))
}

/// The number that `count` hexadecimal digits from `start` spell.
fn hexadecimal(text: Units, start: usize, count: usize) -> Option<u32> {
    (start..start + count)
        .try_fold(0, |value, at| Some(value * 16 + char::from_u32(text.get(at)?.into())?.to_digit(16)?))
}

/// Rewrites the argument where a unit is not kept. `piece` says how many units it took from there; `None` is an error.
fn rewrite(
    vm: &mut Vm,
    call: Call,
    is_kept: impl Fn(u16) -> bool,
    piece: impl Fn(Units, usize, &mut StringBuilder) -> Option<usize>,
) -> Completion<Value> {
    let flat = call.arg(0).to_string(vm)?.flat(vm);
    let (text, mut builder, mut at) = (flat.units(), StringBuilder::default(), 0);
    loop {
        let end = at + text.slice(at..text.len()).iter().take_while(|&unit| is_kept(unit)).count();
        if end - at == text.len() {
            return Ok(flat.string().value());
        }
        builder.push(text.slice(at..end));
        if end == text.len() {
            return Ok(builder.finish(vm)?.value());
        }
        at = end + piece(text, end, &mut builder).ok_or_else(|| malformed(vm))?;
        builder.check(vm)?;
    }
}

/// <https://tc39.es/ecma262/#sec-encode>
pub fn encode(vm: &mut Vm, call: Call, also_kept: &[u8]) -> Completion<Value> {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    let is_kept = |unit| is_among(unit, b"-_.!~*'()") || is_among(unit, also_kept);
    rewrite(vm, call, is_kept, |text, at, builder| {
        let character = char::from_u32(text.code_point_at(at)?)?;
        for byte in character.encode_utf8(&mut [0; 4]).bytes().map(usize::from) {
            builder.push(&[b'%', DIGITS[byte / 16], DIGITS[byte % 16]][..]);
        }
        Some(character.len_utf16())
    })
}

fn is_no_percent(unit: u16) -> bool {
    unit != b'%'.into()
}

/// <https://tc39.es/ecma262/#sec-decode>
pub fn decode(vm: &mut Vm, call: Call, left_encoded: &[u8]) -> Completion<Value> {
    rewrite(vm, call, is_no_percent, |text, at, builder| {
        let escaped =
            |at| hexadecimal(text, at + 1, 2).filter(|_| text.get(at) == Some(b'%'.into())).map(|byte| byte as u8);
        let first = escaped(at)?;
        if first.is_ascii() {
            builder.push(if left_encoded.contains(&first) {
                text.slice(at..at + 3)
            } else {
                std::slice::from_ref(&first).into()
            });
            return Some(3);
        }
        let mut bytes = [0; 4];
        let bytes = bytes.get_mut(..first.leading_ones() as usize)?;
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte = escaped(at + index * 3)?;
        }
        builder.push_str(std::str::from_utf8(bytes).ok()?);
        Some(bytes.len() * 3)
    })
}

/// <https://tc39.es/ecma262/#sec-escape-string>
pub fn escape(vm: &mut Vm, call: Call) -> Completion<Value> {
    let is_kept = |unit| is_among(unit, b"@*_+-./");
    rewrite(vm, call, is_kept, |text, at, builder| {
        let unit = text.get(at)?;
        if unit < 0x100 { write!(builder, "%{unit:02X}") } else { write!(builder, "%u{unit:04X}") }.ok().map(|()| 1)
    })
}

/// <https://tc39.es/ecma262/#sec-unescape-string>
pub fn unescape(vm: &mut Vm, call: Call) -> Completion<Value> {
    rewrite(vm, call, is_no_percent, |text, at, builder| {
        let (prefix, digits) = if text.get(at + 1) == Some(b'u'.into()) { (2, 4) } else { (1, 2) };
        let (unit, length) =
            hexadecimal(text, at + prefix, digits).map_or((b'%'.into(), 1), |unit| (unit, prefix + digits));
        builder.push_unit(unit as u16);
        Some(length)
    })
}
