//! `parseInt` and `parseFloat`, which read a number from the start of a string.

use tierce_vm::{Call, Completion, Units, Value, Vm, number};

fn byte_at(text: Units, at: usize) -> u8 {
    text.get(at).and_then(|unit| u8::try_from(unit).ok()).unwrap_or(0)
}

/// The end of the digits that start at `start`.
fn skip_digits(text: Units, start: usize, radix: u32) -> usize {
    start + (start..text.len()).take_while(|&at| char::from(byte_at(text, at)).is_digit(radix)).count()
}

fn skip_sign(text: Units, at: usize) -> usize {
    at + usize::from(matches!(byte_at(text, at), b'+' | b'-'))
}

/// <https://tc39.es/ecma262/#sec-parseint-string-radix>
pub fn parse_int(vm: &mut Vm, call: Call) -> Completion<Value> {
    if matches!(call.arg(1).as_int32(), Some(0 | 10)) || call.arg(1).is_undefined() {
        // These are the numbers that are spelled with no exponent.
        match call.arg(0).as_number() {
            Some(number) if (1e-6..1e21).contains(&number.abs()) => return Ok(number.trunc().into()),
            _ => {}
        }
    }
    let string = call.arg(0).to_string(vm)?;
    let mut radix = call.arg(1).to_uint32(vm)?;
    let flat = string.flat(vm);
    let text = flat.units().trim_start();
    let mut start = skip_sign(text, 0);
    if matches!(radix, 0 | 16) && byte_at(text, start) == b'0' && matches!(byte_at(text, start + 1), b'x' | b'X') {
        (start, radix) = (start + 2, 16);
    }
    let radix = match radix {
        0 => 10,
        2..=36 => radix,
        _ => return Ok(Value::NAN),
    };
    let digits = text.slice(start..skip_digits(text, start, radix)).as_ascii().filter(|digits| !digits.is_empty());
    let magnitude = digits.map_or(f64::NAN, |digits| number::from_digits(&digits, radix));
    Ok(if byte_at(text, 0) == b'-' { -magnitude } else { magnitude }.into())
}

/// <https://tc39.es/ecma262/#sec-parsefloat-string>
pub fn parse_float(vm: &mut Vm, call: Call) -> Completion<Value> {
    const INFINITY: &[u8] = b"Infinity";
    let flat = call.arg(0).to_string(vm)?.flat(vm);
    let text = flat.units().trim_start();
    let start = skip_sign(text, 0);
    let mut end = skip_digits(text, start, 10);
    if byte_at(text, end) == b'.' {
        end = skip_digits(text, end + 1, 10);
    }
    let exponent = skip_sign(text, end + 1);
    if matches!(byte_at(text, end), b'e' | b'E') && byte_at(text, exponent).is_ascii_digit() {
        end = skip_digits(text, exponent, 10);
    } else if (start..).zip(INFINITY).all(|(at, &letter)| byte_at(text, at) == letter) {
        end = start + INFINITY.len();
    }
    Ok(text.slice(0..end).as_ascii().and_then(|prefix| prefix.parse().ok()).unwrap_or(f64::NAN).into())
}
