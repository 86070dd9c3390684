//! Spelling finite numbers with a given precision, or in another radix.

/// The significant digits of a magnitude, and the power of ten of the first one. Without a `count`, as few as identify
/// the number.
fn digits(magnitude: f64, count: Option<usize>) -> (String, i32) {
    /// No double has more significant digits than this.
    const EXACT: usize = 770;
    let split = |text: String| {
        let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
        (mantissa.replace('.', ""), exponent.parse().unwrap_or(0))
    };
    let Some(count) = count else { return split(format!("{magnitude:e}")) };
    // Rust rounds a tie to even, and the standard rounds it up. The two differ only where the kept digit is even, and
    // raising that never carries.
    if split(format!("{magnitude:.count$e}")).0.ends_with('5') {
        let (exact, exponent) = split(format!("{magnitude:.EXACT$e}"));
        let last = exact.as_bytes()[count - 1];
        if exact[count..].trim_end_matches('0') == "5" && last % 2 == 0 {
            return (format!("{}{}", &exact[..count - 1], char::from(last + 1)), exponent);
        }
    }
    split(format!("{magnitude:.*e}", count - 1))
}

fn sign(number: f64) -> &'static str {
    if number < 0.0 { "-" } else { "" }
}

fn scientific(number: f64, (digits, exponent): (String, i32)) -> String {
    let (first, rest) = digits.split_at(1);
    format!("{}{first}{}{rest}e{exponent:+}", sign(number), if rest.is_empty() { "" } else { "." })
}

pub fn exponential(number: f64, fraction_digits: Option<usize>) -> String {
    scientific(number, digits(number.abs(), fraction_digits.map(|count| count + 1)))
}

pub fn precision(number: f64, count: usize) -> String {
    let (digits, exponent) = digits(number.abs(), Some(count));
    match exponent {
        _ if exponent < -6 || exponent >= count as i32 => scientific(number, (digits, exponent)),
        ..0 => format!("{}0.{}{digits}", sign(number), "0".repeat((-exponent - 1) as usize)),
        _ => {
            let (whole, fraction) = digits.split_at(exponent as usize + 1);
            format!("{}{whole}{}{fraction}", sign(number), if fraction.is_empty() { "" } else { "." })
        }
    }
}

pub fn u32_in_radix(mut number: u32, radix: u32, buffer: &mut [u8; u32::BITS as usize]) -> &[u8] {
    let mut start = buffer.len();
    while start == buffer.len() || number > 0 {
        start -= 1;
        buffer[start] = b"0123456789abcdefghijklmnopqrstuvwxyz"[(number % radix) as usize];
        number /= radix;
    }
    &buffer[start..]
}

/// The fraction has as many digits as tell the number from its neighbours.
pub fn in_radix(number: f64, radix: u32) -> String {
    let (magnitude, base) = (number.abs(), f64::from(radix));
    let (mut whole, mut rest) = (magnitude.trunc(), magnitude.fract());
    let mut tolerance = ((magnitude.next_up() - magnitude) / 2.0).max(0f64.next_up());
    let mut fraction = Vec::new();
    while rest >= tolerance {
        (rest, tolerance) = (rest * base, tolerance * base);
        let digit = rest as u32;
        fraction.push(digit);
        rest = rest.fract();
        if (rest > 0.5 || (rest == 0.5 && digit % 2 == 1)) && rest + tolerance > 1.0 {
            while fraction.pop_if(|digit| *digit == radix - 1).is_some() {}
            match fraction.last_mut() {
                Some(digit) => *digit += 1,
                None => whole += 1.0,
            }
            break;
        }
    }
    let mut text = format!("{}{}", sign(number), tierce_vm::BigInt::digits_of_number(whole).in_radix(radix as _));
    if !fraction.is_empty() {
        text.push('.');
        text.extend(fraction.into_iter().filter_map(|digit| char::from_digit(digit, radix)));
    }
    text
}

#[test]
fn spellings() {
    assert_eq!([precision(2.5, 1), precision(3.5, 1), precision(-0.000_012_5, 2)], ["3", "4", "-0.000013"]);
    assert_eq!(
        [precision(999.9, 3), precision(0.0, 3), exponential(12_345.0, Some(3))],
        ["1.00e+3", "0.00", "1.235e+4"]
    );
    assert_eq!([in_radix(-255.5, 16), in_radix(0.1, 3)], ["-ff.8", "0.0022002200220022002200220022002201"]);
}
