//! `Math`: <https://tc39.es/ecma262/#sec-math-object>
//!
//! Transcendental functions come from `libm`, so that they give the same bits on every platform.

use std::f64::consts;

use smallvec::SmallVec;
use tierce_vm::dashu_int::IBig;
use tierce_vm::dashu_int::ops::{BitTest, UnsignedAbs};
use tierce_vm::{Builtin, Call, Completion, Intrinsic, Member, Native, UnaryMath, Value, Vm, number as double};

/// A function of one number. Without an intrinsic of its own, optimized code calls it directly.
macro_rules! unary {
    ($name:literal, $function:expr) => {{
        extern "C" fn pure(x: f64) -> f64 {
            $function(x)
        }
        unary!($name, pure, Intrinsic::MathUnary(UnaryMath(pure)))
    }};
    ($name:literal, $function:expr, $intrinsic:expr) => {
        Member::native(
            Native::new($name, 1, |vm, call| Ok($function(call.arg(0).to_number(vm)?).into())).known_as($intrinsic),
        )
    };
}

pub static MATH: Builtin = Builtin::object(&[
    unary!("abs", f64::abs, Intrinsic::MathAbs),
    unary!("acos", libm::acos),
    unary!("acosh", libm::acosh),
    unary!("asin", libm::asin),
    unary!("asinh", libm::asinh),
    unary!("atan", libm::atan),
    unary!("atanh", libm::atanh),
    Member::method("atan2", 2, |vm, call| {
        Ok(libm::atan2(call.arg(0).to_number(vm)?, call.arg(1).to_number(vm)?).into())
    }),
    unary!("ceil", f64::ceil, Intrinsic::MathCeil),
    unary!("cbrt", libm::cbrt),
    unary!("expm1", libm::expm1),
    Member::native(
        Native::new("clz32", 1, |vm, call| Ok(call.arg(0).to_uint32(vm)?.leading_zeros().into()))
            .known_as(Intrinsic::MathClz32),
    ),
    unary!("cos", libm::cos),
    unary!("cosh", libm::cosh),
    // The library is one unit off for 1, and programs compare that result with `Math.E`.
    unary!("exp", |x: f64| if x == 1.0 { std::f64::consts::E } else { libm::exp(x) }),
    unary!("floor", f64::floor, Intrinsic::MathFloor),
    unary!("fround", round_to_single, Intrinsic::MathFround),
    unary!("f16round", round_to_half),
    Member::method("hypot", 2, hypot),
    Member::native(Native::new("imul", 2, imul).known_as(Intrinsic::MathImul)),
    unary!("log", libm::log),
    unary!("log1p", libm::log1p),
    unary!("log2", libm::log2),
    unary!("log10", libm::log10),
    Member::native(Native::new("max", 2, |vm, call| extreme(vm, call, -1.0)).known_as(Intrinsic::MathMax)),
    Member::native(Native::new("min", 2, |vm, call| extreme(vm, call, 1.0)).known_as(Intrinsic::MathMin)),
    Member::native(Native::new("pow", 2, pow).known_as(Intrinsic::MathPow)),
    Member::native(Native::new("random", 0, |vm, _| Ok(Value::double(vm.random()))).known_as(Intrinsic::MathRandom)),
    unary!("round", round, Intrinsic::MathRound),
    unary!("sign", sign, Intrinsic::MathSign),
    unary!("sin", libm::sin),
    unary!("sinh", libm::sinh),
    unary!("sqrt", f64::sqrt, Intrinsic::MathSqrt),
    Member::method("sumPrecise", 1, sum_precise),
    unary!("tan", libm::tan),
    unary!("tanh", libm::tanh),
    unary!("trunc", f64::trunc, Intrinsic::MathTrunc),
    Member::constant("E", consts::E),
    Member::constant("LN10", consts::LN_10),
    Member::constant("LN2", consts::LN_2),
    Member::constant("LOG10E", consts::LOG10_E),
    Member::constant("LOG2E", consts::LOG2_E),
    Member::constant("PI", consts::PI),
    Member::constant("SQRT1_2", consts::FRAC_1_SQRT_2),
    Member::constant("SQRT2", consts::SQRT_2),
    Member::to_string_tag("Math"),
]);

fn round_to_single(x: f64) -> f64 {
    f64::from(x as f32)
}

fn round_to_half(x: f64) -> f64 {
    double::from_half(double::to_half(x))
}

/// Halves round up, and the sign survives on a zero.
fn round(x: f64) -> f64 {
    let above = x.ceil();
    if above - 0.5 > x { above - 1.0 } else { above }
}

fn sign(x: f64) -> f64 {
    if x == 0.0 { x } else { x.signum() }
}

fn imul(vm: &mut Vm, call: Call) -> Completion<Value> {
    Ok(call.arg(0).to_int32(vm)?.wrapping_mul(call.arg(1).to_int32(vm)?).into())
}

fn pow(vm: &mut Vm, call: Call) -> Completion<Value> {
    Ok(double::power(call.arg(0).to_number(vm)?, call.arg(1).to_number(vm)?).into())
}

/// The minimum if `sign` is 1, and the maximum if it is -1.
#[inline(always)]
fn extreme(vm: &mut Vm, call: Call, sign: f64) -> Completion<Value> {
    let mut least = f64::INFINITY;
    for argument in call.args() {
        let number = argument.to_number(vm)? * sign;
        if number < least || number.is_nan() || (number == least && number.is_sign_negative()) {
            least = number;
        }
    }
    Ok((least * sign).into())
}

fn hypot(vm: &mut Vm, call: Call) -> Completion<Value> {
    let numbers: SmallVec<[f64; 4]> =
        call.args().iter().map(|argument| argument.to_number(vm)).collect::<Completion<_>>()?;
    if let [x, y] = numbers[..] {
        return Ok(libm::hypot(x, y).into());
    }
    let largest = numbers.iter().fold(0.0, |largest: f64, number| largest.max(number.abs()));
    if largest.is_infinite() {
        return Ok(largest.into());
    }
    // Scaling by a power of two is exact, and keeps the squares from overflowing. Kahan's sum keeps their low bits.
    let exponent = if largest == 0.0 { 0 } else { libm::ilogb(largest) };
    let (sum, _) = numbers.iter().fold((0.0, 0.0), |(sum, excess), &number| {
        let term = libm::ldexp(number, -exponent).powi(2) - excess;
        (sum + term, ((sum + term) - sum) - term)
    });
    Ok(libm::ldexp(f64::sqrt(sum), exponent).into())
}

/// <https://tc39.es/proposal-math-sum/#sec-math.sumprecise>. Every double is a whole multiple of the smallest one.
fn sum_precise(vm: &mut Vm, call: Call) -> Completion<Value> {
    const SMALLEST_EXPONENT: i32 = -1074;
    const FRACTION_BITS: u32 = 52;
    // One sum per exponent. A 128-bit integer has room for 2^74 terms.
    let mut by_exponent = std::collections::BTreeMap::<usize, i128>::new();
    // Infinities, NaN and the sign of a zero follow the ordinary rules.
    let mut special = -0.0;
    vm.iterate(call.arg(0), |vm, value| {
        let Some(number) = value.as_number() else {
            return Err(vm.type_error(format_args!("{} is not a number", value.describe())));
        };
        special += if number.is_finite() && number != 0.0 { 0.0 } else { number };
        let bits = number.abs().to_bits();
        let shift = (bits >> FRACTION_BITS).saturating_sub(1);
        let mantissa = i128::from(bits - (shift << FRACTION_BITS));
        *by_exponent.entry(shift as usize).or_default() += if number < 0.0 { -mantissa } else { mantissa };
        Ok(())
    })?;
    let total: IBig = by_exponent.into_iter().map(|(shift, sum)| IBig::from(sum) << shift).sum();
    if !special.is_finite() || total.is_zero() {
        return Ok(special.into());
    }
    // The top 64 bits, with the lowest one set if any below are, round as the whole does.
    let magnitude = (&total).unsigned_abs();
    let dropped = magnitude.bit_len().saturating_sub(64);
    let is_inexact = magnitude.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let top = u64::try_from(magnitude >> dropped).unwrap_or_default() | u64::from(is_inexact);
    let rounded = libm::ldexp(top as f64, dropped as i32 + SMALLEST_EXPONENT);
    Ok(if total < IBig::ZERO { -rounded } else { rounded }.into())
}
