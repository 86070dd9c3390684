//! The string methods that need to know about Unicode.

use std::cmp::Ordering;

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use tierce_vm::{Call, Completion, Flat, StringBuilder, Units, Value, Vm};

use crate::checks::{reject_locale, this_string};

fn is_ascii(units: Units) -> bool {
    matches!(units, Units::Latin1(bytes) if bytes.is_ascii())
}

/// Applies `transform` to each stretch of text between lone surrogates, which stay as they are.
fn map_text(vm: &mut Vm, string: &Flat, transform: impl Fn(&str) -> String) -> Completion<Value> {
    let (mut builder, mut stretch) = (StringBuilder::default(), String::new());
    for decoded in char::decode_utf16(string.units().iter()) {
        match decoded {
            Ok(character) => stretch.push(character),
            Err(error) => {
                builder.push_str(&transform(&std::mem::take(&mut stretch)));
                builder.push_unit(error.unpaired_surrogate());
            }
        }
    }
    builder.push_str(&transform(&stretch));
    Ok(builder.finish(vm)?.value())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.tolowercase>
pub fn to_case<const UPPER: bool>(vm: &mut Vm, call: Call) -> Completion<Value> {
    let string = this_string(vm, call)?.flat(vm);
    let convert = |byte: &u8| if UPPER { byte.to_ascii_uppercase() } else { byte.to_ascii_lowercase() };
    match string.units() {
        Units::Latin1(bytes) if bytes.iter().all(|byte| byte.is_ascii() && convert(byte) == *byte) => {
            Ok(string.string().value())
        }
        Units::Latin1(bytes) if bytes.is_ascii() => {
            vm.reserve(bytes.len())?;
            let mut converted = smallvec::SmallVec::<[u8; 128]>::from_slice(bytes);
            converted.iter_mut().for_each(|byte| *byte = convert(byte));
            Ok(vm.new_string_of(&converted[..]).value())
        }
        _ => map_text(vm, &string, if UPPER { str::to_uppercase } else { str::to_lowercase }),
    }
}

pub fn to_locale_case<const UPPER: bool>(vm: &mut Vm, call: Call) -> Completion<Value> {
    reject_locale(vm, call, 0)?;
    to_case::<UPPER>(vm, call)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.normalize>
pub fn normalize(vm: &mut Vm, call: Call) -> Completion<Value> {
    let string = this_string(vm, call)?.flat(vm);
    let form = call.arg(0).defined().map(|form| form.to_string(vm)).transpose()?.map(|form| form.to_string());
    let normalize: fn(&str) -> String = match form.as_deref() {
        None | Some("NFC") => |text| ComposingNormalizerBorrowed::new_nfc().normalize(text).into(),
        Some("NFKC") => |text| ComposingNormalizerBorrowed::new_nfkc().normalize(text).into(),
        Some("NFD") => |text| DecomposingNormalizerBorrowed::new_nfd().normalize(text).into(),
        Some("NFKD") => |text| DecomposingNormalizerBorrowed::new_nfkd().normalize(text).into(),
        _ => return Err(vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD")),
    };
    if is_ascii(string.units()) { Ok(string.string().value()) } else { map_text(vm, &string, normalize) }
}

fn has_lone_surrogate(units: Units) -> bool {
    matches!(units, Units::Utf16(units) if char::decode_utf16(units.iter().copied()).any(|decoded| decoded.is_err()))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.iswellformed>
pub fn is_well_formed(vm: &mut Vm, call: Call) -> Completion<Value> {
    Ok((!has_lone_surrogate(this_string(vm, call)?.flat(vm).units())).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.towellformed>
pub fn to_well_formed(vm: &mut Vm, call: Call) -> Completion<Value> {
    let string = this_string(vm, call)?;
    Ok(if has_lone_surrogate(string.flat(vm).units()) { vm.new_string(&string.to_string()) } else { string }.value())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.localecompare>
pub fn locale_compare(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (a, b) = (this_string(vm, call)?.flat(vm), call.arg(0).to_string(vm)?.flat(vm));
    reject_locale(vm, call, 1)?;
    let order = if let (Units::Latin1(a), Units::Latin1(b)) = (a.units(), b.units())
        && a.is_ascii()
        && b.is_ascii()
    {
        // What both start with decides nothing.
        let common = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let [a, b] = [a, b].map(|text| text[common..].iter().copied().map(char::from));
        collate(a, b)
    } else {
        let decompose =
            |text: &Flat| DecomposingNormalizerBorrowed::new_nfd().normalize(&text.units().to_string()).into_owned();
        collate(decompose(&a).chars(), decompose(&b).chars())
    };
    Ok(Value::int32(order as i32))
}

/// Dictionary order for decomposed text: by letter, then by accent, then with small letters first. For ASCII and
/// accented Latin letters this is Unicode's default collation. Other letters sort by code point.
fn collate<I: Iterator<Item = char> + Clone>(a: I, b: I) -> Ordering {
    const BEFORE_DIGITS: &str = "\t\n\u{B}\u{C}\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    /// Accents in their order: acute, grave, breve, circumflex, caron, ring, diaeresis, double acute and tilde.
    const ACCENTS: &str = "\u{301}\u{300}\u{306}\u{302}\u{30C}\u{30A}\u{308}\u{30B}\u{303}";
    let is_accent = |c: &char| ('\u{300}'..='\u{36F}').contains(c);
    let letter = |c: char| match c {
        _ if c.is_ascii_alphanumeric() => c.to_ascii_lowercase() as usize,
        _ => BEFORE_DIGITS.find(c).unwrap_or_else(|| 0x80 + c.to_lowercase().next().unwrap_or(c) as usize),
    };
    let letters = |text: &I| text.clone().filter(|c| !is_accent(c)).map(letter);
    let accents = |text: &I| text.clone().map(|c| is_accent(&c).then(|| ACCENTS.find(c).unwrap_or(c as usize)));
    let capitals = |text: &I| text.clone().map(char::is_uppercase);
    letters(&a).cmp(letters(&b)).then_with(|| accents(&a).cmp(accents(&b))).then_with(|| capitals(&a).cmp(capitals(&b)))
}
