//! `Number`.

pub mod format;
pub mod parse;

use tierce_vm::{
    Builtin, BuiltinKind, Call, Completion, Intrinsic, MAX_SAFE_INTEGER, Member, Native, Numeric, Standard, Value, Vm,
};

use crate::checks::wrong_receiver;

pub static CONSTRUCTOR: Builtin = Builtin::function(
    Native::constructor("Number", 1, construct).known_as(Intrinsic::NumberConstructor),
    &[
        Member::prototype(Standard::NumberPrototype),
        Member::method("isFinite", 1, |_, call| test(call, f64::is_finite)),
        Member::native(
            Native::new("isInteger", 1, |_, call| test(call, |number| number.fract() == 0.0))
                .known_as(Intrinsic::NumberIsInteger),
        ),
        Member::native(Native::new("isNaN", 1, |_, call| test(call, f64::is_nan)).known_as(Intrinsic::NumberIsNaN)),
        Member::method("isSafeInteger", 1, |_, call| {
            test(call, |n| n.fract() == 0.0 && n.abs() <= MAX_SAFE_INTEGER as f64)
        }),
        Member::standard("parseFloat", Standard::ParseFloat),
        Member::standard("parseInt", Standard::ParseInt),
        Member::constant("MAX_VALUE", f64::MAX),
        Member::constant("MIN_VALUE", 0f64.next_up()),
        Member::constant("NaN", f64::NAN),
        Member::constant("NEGATIVE_INFINITY", f64::NEG_INFINITY),
        Member::constant("POSITIVE_INFINITY", f64::INFINITY),
        Member::constant("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER as f64),
        Member::constant("MIN_SAFE_INTEGER", -(MAX_SAFE_INTEGER as f64)),
        Member::constant("EPSILON", f64::EPSILON),
    ],
);

pub static PROTOTYPE: Builtin = Builtin {
    kind: BuiltinKind::Custom(|vm| vm.new_wrapper_prototype(Value::int32(0))),
    ..Builtin::object(&[
        Member::standard("constructor", Standard::Number),
        Member::method("toExponential", 1, to_exponential),
        Member::method("toFixed", 1, to_fixed),
        Member::method("toPrecision", 1, to_precision),
        Member::method("toString", 1, to_string),
        Member::method("valueOf", 0, |vm, call| Ok(this_number(vm, call)?.into())),
        Member::method("toLocaleString", 0, to_locale_string),
    ])
};

const MAX_DIGITS: f64 = 100.0;

fn test(call: Call, predicate: impl Fn(f64) -> bool) -> Completion<Value> {
    Ok(call.arg(0).as_number().is_some_and(predicate).into())
}

/// The result of a wrapper's constructor: the primitive for a call, and an object for `new`.
pub fn wrap_if_constructing(vm: &mut Vm, call: Call, primitive: Value, default: Standard) -> Completion<Value> {
    let Some(new_target) = call.new_target().defined() else { return Ok(primitive) };
    let prototype = vm.prototype_from_constructor(new_target, default)?;
    Ok(vm.new_wrapper(primitive, prototype).value())
}

/// <https://tc39.es/ecma262/#sec-number-constructor-number-value>
fn construct(vm: &mut Vm, call: Call) -> Completion<Value> {
    let number = match call.args().first().map(|value| value.to_numeric(vm)).transpose()? {
        None => 0.0,
        Some(Numeric::Number(number)) => number,
        Some(Numeric::BigInt(bigint)) => bigint.to_number(),
    };
    wrap_if_constructing(vm, call, number.into(), Standard::NumberPrototype)
}

fn this_number(vm: &mut Vm, call: Call) -> Completion<f64> {
    call.this().unwrapped().as_number().ok_or_else(|| wrong_receiver(vm, call, "Number"))
}

fn digit_count(vm: &mut Vm, count: f64, least: f64, method: &str) -> Completion<usize> {
    if (least..=MAX_DIGITS).contains(&count) {
        return Ok(count as usize);
    }
    Err(vm.range_error(format_args!("{method}() argument must be between {least} and {MAX_DIGITS}")))
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toexponential>
fn to_exponential(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (number, count) = (this_number(vm, call)?, call.arg(0).to_integer(vm)?);
    if !number.is_finite() {
        return Ok(vm.number_to_string(number).value());
    }
    let count = digit_count(vm, count, 0.0, "toExponential")?;
    Ok(vm.new_string(&format::exponential(number, call.arg(0).defined().map(|_| count))).value())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tofixed>
fn to_fixed(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (number, count) = (this_number(vm, call)?, call.arg(0).to_integer(vm)?);
    let count = digit_count(vm, count, 0.0, "toFixed")?;
    Ok(vm.new_string(ryu_js::Buffer::new().format_to_fixed(number, count as u8)).value())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toprecision>
fn to_precision(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (number, count) = (this_number(vm, call)?, call.arg(0).to_integer(vm)?);
    if call.arg(0).is_undefined() || !number.is_finite() {
        return Ok(vm.number_to_string(number).value());
    }
    let count = digit_count(vm, count, 1.0, "toPrecision")?;
    Ok(vm.new_string(&format::precision(number, count)).value())
}

pub fn radix_argument(vm: &mut Vm, call: Call) -> Completion<u32> {
    match call.arg(0).defined().map_or(Ok(10.0), |radix| radix.to_integer(vm))? {
        radix @ 2.0..=36.0 => Ok(radix as u32),
        _ => Err(vm.range_error("toString() radix must be between 2 and 36")),
    }
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (number, radix) = (this_number(vm, call)?, radix_argument(vm, call)?);
    if radix != 10 && f64::from(number as u32) == number {
        return Ok(vm.new_string_of(format::u32_in_radix(number as u32, radix, &mut [0; _])).value());
    }
    let is_plain = radix == 10 || !number.is_finite();
    Ok(if is_plain { vm.number_to_string(number) } else { vm.new_string(&format::in_radix(number, radix)) }.value())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tolocalestring>
fn to_locale_string(vm: &mut Vm, call: Call) -> Completion<Value> {
    let number = this_number(vm, call)?;
    crate::locale::number_to_locale_string(vm, call, number)
}
