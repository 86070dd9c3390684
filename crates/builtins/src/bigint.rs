//! `BigInt`: <https://tc39.es/ecma262/#sec-bigint-objects>

use tierce_vm::dashu_int::ops::BitTest;
use tierce_vm::dashu_int::{IBig, Sign};
use tierce_vm::{
    BigInt, Builtin, Call, Completion, MAX_BIGINT_BITS, Member, Native, PreferredType, Standard, Value, Vm,
};

use crate::checks::wrong_receiver;
use crate::number::radix_argument;

pub static CONSTRUCTOR: Builtin = Builtin::function(
    Native::constructor("BigInt", 1, convert),
    &[
        Member::prototype(Standard::BigIntPrototype),
        Member::method("asUintN", 2, |vm, call| truncate(vm, call, false)),
        Member::method("asIntN", 2, |vm, call| truncate(vm, call, true)),
    ],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::standard("constructor", Standard::BigInt),
    Member::method("toLocaleString", 0, to_locale_string),
    Member::method("toString", 0, to_string),
    Member::method("valueOf", 0, |vm, call| Ok(this_bigint(vm, call)?.value())),
    Member::to_string_tag("BigInt"),
]);

/// <https://tc39.es/ecma262/#sec-bigint-constructor-number-value>
fn convert(vm: &mut Vm, call: Call) -> Completion<Value> {
    if !call.new_target().is_undefined() {
        return Err(vm.type_error("BigInt is not a constructor"));
    }
    let primitive = call.arg(0).to_primitive(vm, PreferredType::Number)?;
    let bigint = match primitive.as_number() {
        Some(number) if primitive.as_int32().is_some() || number.fract() == 0.0 => {
            BigInt::new(vm, BigInt::digits_of_number(number))
        }
        Some(_) => Err(vm.range_error(format_args!(
            "The number {} cannot be converted to a BigInt because it is not an integer",
            primitive.describe()
        ))),
        None => primitive.to_bigint(vm),
    };
    Ok(bigint?.value())
}

/// <https://tc39.es/ecma262/#sec-bigint.asintn>
fn truncate(vm: &mut Vm, call: Call, signed: bool) -> Completion<Value> {
    let (bits, bigint) = (call.arg(0).to_index(vm, "number of bits")?, call.arg(1).to_bigint(vm)?);
    if bits > bigint.digits.bit_len() as u64 && (signed || bigint.digits.sign() == Sign::Positive) {
        return Ok(bigint.value());
    }
    if let unused @ 0..64 = 64u64.wrapping_sub(bits) {
        let high = bigint.low_bits() << unused;
        let low = if signed { i128::from(high as i64 >> unused) } else { i128::from(high >> unused) };
        return Ok(BigInt::from_integer(vm, low).value());
    }
    // With more bits than this, the result is too large either way.
    let bits = bits.min(2 * MAX_BIGINT_BITS as u64) as usize;
    let modulus = IBig::ONE << bits;
    let low = &bigint.digits & (&modulus - IBig::ONE);
    let digits = if signed && bits > 0 && low.bit(bits - 1) { low - modulus } else { low };
    Ok(BigInt::new(vm, digits)?.value())
}

fn this_bigint(vm: &mut Vm, call: Call) -> Completion<BigInt> {
    call.this().unwrapped().as_bigint().ok_or_else(|| wrong_receiver(vm, call, "BigInt"))
}

fn to_string(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (bigint, radix) = (this_bigint(vm, call)?, radix_argument(vm, call)?);
    Ok(vm.new_string(&bigint.digits.in_radix(radix as _).to_string()).value())
}

fn to_locale_string(vm: &mut Vm, call: Call) -> Completion<Value> {
    let bigint = this_bigint(vm, call)?;
    crate::locale::bigint_to_locale_string(vm, call, bigint)
}
