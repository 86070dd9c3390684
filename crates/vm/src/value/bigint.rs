use std::cmp::Ordering;

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};
use tierce_bytecode::Arithmetic;
use tierce_heap::{CellHeader, CellPointer};
use tierce_layout::{CellKind, Header};

use crate::{Completion, Gc, Vm};

pub const MAX_BIGINT_BITS: usize = 1 << 20;
/// Up to this size the digits are inside the cell, and there is nothing to drop.
const INLINE_BITS: usize = dashu_int::DoubleWord::BITS as usize;

#[repr(C)]
pub struct BigIntCell {
    header: CellHeader,
    pub digits: IBig,
}

pub type BigInt = Gc<BigIntCell>;

impl BigInt {
    /// Throws past [`MAX_BIGINT_BITS`].
    pub fn new(vm: &mut Vm, digits: IBig) -> Completion<BigInt> {
        check_size(vm, digits.bit_len())?;
        Ok(BigInt::create(vm, digits))
    }

    pub fn from_integer(vm: &mut Vm, value: i128) -> BigInt {
        BigInt::create(vm, value.into())
    }

    fn create(vm: &mut Vm, digits: IBig) -> BigInt {
        vm.allocate(Header::new(CellKind::BigInt), 0, |header| BigIntCell { header, digits }).register(vm)
    }

    fn register(self, vm: &mut Vm) -> BigInt {
        unsafe fn finalize(cell: CellPointer) -> usize {
            // SAFETY: the heap calls this once, for a BigInt.
            unsafe { cell.cast::<BigIntCell>().read() }.digits.bit_len() / 8
        }
        let bits = self.digits.bit_len();
        if bits > INLINE_BITS {
            vm.heap.add_external(bits / 8);
            vm.heap.finalize_with(CellPointer::from(self.header()), finalize);
        }
        self
    }

    /// # Safety
    /// The digits of `copy` must need no drop, and nothing may have borrowed them.
    pub(crate) unsafe fn duplicate_into(self, vm: &mut Vm, copy: BigInt) {
        // SAFETY: the caller vouches for the field.
        unsafe { (&raw mut (*copy.as_ptr()).digits).write(self.digits.clone()) };
        copy.register(vm);
    }

    /// <https://tc39.es/ecma262/#sec-stringtobigint>, for text with no white space around it.
    pub fn parse(vm: &mut Vm, text: &str) -> Completion<Option<BigInt>> {
        let (sign, radix, digits) = match (super::number::split_radix_prefix(text), text.as_bytes().first()) {
            (Some((radix, digits)), _) => (Sign::Positive, radix, digits),
            (_, None) => (Sign::Positive, 10, "0"),
            (_, Some(b'-')) => (Sign::Negative, 10, &text[1..]),
            (_, Some(b'+')) => (Sign::Positive, 10, &text[1..]),
            _ => (Sign::Positive, 10, text),
        };
        if !digits.chars().all(|digit| digit.is_digit(radix)) {
            return Ok(None);
        }
        check_size(vm, digits.trim_start_matches('0').len().saturating_sub(1) * radix.ilog2() as usize)?;
        UBig::from_str_radix(digits, radix).ok().map(|value| BigInt::new(vm, IBig::from_parts(sign, value))).transpose()
    }

    /// The nearest number.
    pub fn to_number(self) -> f64 {
        self.digits.to_f64().value()
    }

    /// The value modulo 2^64.
    pub fn low_bits(self) -> u64 {
        let (sign, words) = self.digits.as_sign_words();
        let low = words.first().copied().unwrap_or(0);
        if sign == Sign::Negative { low.wrapping_neg() } else { low }
    }

    /// The exact value of a finite number, rounded towards zero.
    pub fn digits_of_number(number: f64) -> IBig {
        if number.abs() < i64::MAX as f64 {
            return IBig::from(number as i64);
        }
        let (fraction, exponent) = libm::frexp(number);
        let mantissa = IBig::from(libm::ldexp(fraction, 53) as i64);
        mantissa << (exponent - 53) as usize
    }

    pub(super) fn compare_with_number(self, number: f64) -> Option<Ordering> {
        if !number.is_finite() {
            return 0.0.partial_cmp(&number);
        }
        Some(self.digits.cmp(&BigInt::digits_of_number(number)).then(0.0.partial_cmp(&number.fract())?))
    }

    pub(super) fn arithmetic(self, vm: &mut Vm, operator: Arithmetic, other: BigInt) -> Completion<BigInt> {
        let (a, b) = (&self.digits, &other.digits);
        let digits = match operator {
            Arithmetic::Add => a + b,
            Arithmetic::Sub => a - b,
            Arithmetic::Mul => {
                check_size(vm, (a.bit_len() + b.bit_len()).saturating_sub(2))?;
                a * b
            }
            Arithmetic::Div | Arithmetic::Mod if b.is_zero() => return Err(vm.range_error("Division by zero")),
            Arithmetic::Div => a / b,
            Arithmetic::Mod => a % b,
            Arithmetic::Exp => power(vm, a, b)?,
            Arithmetic::BitAnd => a & b,
            Arithmetic::BitOr => a | b,
            Arithmetic::BitXor => a ^ b,
            Arithmetic::Shl | Arithmetic::Shr => {
                let count = usize::try_from(b.unsigned_abs()).unwrap_or(usize::MAX).min(MAX_BIGINT_BITS * 2);
                if (operator == Arithmetic::Shl) != (b.sign() == Sign::Positive) || a.is_zero() {
                    a >> count
                } else {
                    check_size(vm, count)?;
                    a << count
                }
            }
            Arithmetic::UShr => return Err(vm.type_error("BigInts have no unsigned right shift, use >> instead")),
        };
        let result = BigInt::new(vm, digits);
        // The digits are outside the cells, so nothing else keeps those alive up to here.
        std::hint::black_box((self, other));
        result
    }
}

fn power(vm: &mut Vm, base: &IBig, exponent: &IBig) -> Completion<IBig> {
    if exponent.sign() == Sign::Negative {
        return Err(vm.range_error("Exponent must be non-negative"));
    }
    let magnitude_bits = base.unsigned_abs().bit_len();
    if magnitude_bits <= 1 && !exponent.is_zero() {
        return Ok(base.pow(if exponent.bit(0) { 1 } else { 2 }));
    }
    let exponent = usize::try_from(exponent).unwrap_or(usize::MAX);
    check_size(vm, magnitude_bits.saturating_sub(1).saturating_mul(exponent))?;
    Ok(base.pow(exponent))
}

fn check_size(vm: &mut Vm, bits: usize) -> Completion<()> {
    if bits > MAX_BIGINT_BITS { Err(vm.range_error("Maximum BigInt size exceeded")) } else { Ok(()) }
}
