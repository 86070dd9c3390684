//! The arithmetic operators on any values.

use dashu_int::IBig;
use tierce_bytecode::Arithmetic;

use super::{BigInt, Numeric, PreferredType, number};
use crate::{Completion, Value, Vm};

#[derive(Clone, Copy)]
pub(crate) enum Unary {
    Negate,
    BitNot,
    Increment,
    Decrement,
    ToNumeric,
}

/// The result of an operator on int32s, if that is an int32 too.
#[inline(always)]
pub(crate) fn int32_arithmetic(operator: Arithmetic, a: i32, b: i32) -> Option<i32> {
    match operator {
        Arithmetic::Add => a.checked_add(b),
        Arithmetic::Sub => a.checked_sub(b),
        Arithmetic::Mul => a.checked_mul(b).filter(|&product| product != 0 || (a | b) >= 0),
        Arithmetic::Div => number::exact_int32(f64::from(a) / f64::from(b)),
        Arithmetic::Mod => a.checked_rem(b).filter(|&rest| rest != 0 || a >= 0),
        Arithmetic::Exp => a.checked_pow(u32::try_from(b).ok()?),
        Arithmetic::BitAnd => Some(a & b),
        Arithmetic::BitOr => Some(a | b),
        Arithmetic::BitXor => Some(a ^ b),
        Arithmetic::Shl => Some(a.wrapping_shl(b as u32)),
        Arithmetic::Shr => Some(a.wrapping_shr(b as u32)),
        Arithmetic::UShr => i32::try_from((a as u32).wrapping_shr(b as u32)).ok(),
    }
}

impl Value {
    #[inline(always)]
    pub(crate) fn double_arithmetic(operator: Arithmetic, a: f64, b: f64) -> Value {
        match operator {
            Arithmetic::Add => Value::double(a + b),
            Arithmetic::Sub => Value::double(a - b),
            Arithmetic::Mul => Value::double(a * b),
            Arithmetic::Div => Value::number(a / b),
            Arithmetic::Mod => Value::number(number::remainder(a, b)),
            Arithmetic::Exp => Value::number(number::power(a, b)),
            Arithmetic::UShr => (number::to_int32(a) as u32).wrapping_shr(number::to_int32(b) as u32).into(),
            // The other bitwise operators always give an int32.
            _ => Value::int32(int32_arithmetic(operator, number::to_int32(a), number::to_int32(b)).unwrap_or_default()),
        }
    }

    /// <https://tc39.es/ecma262/#sec-applystringornumericbinaryoperator>
    pub fn arithmetic(mut self, vm: &mut Vm, operator: Arithmetic, mut other: Value) -> Completion<Value> {
        if let Some(int) = self.as_int32().zip(other.as_int32()).and_then(|(a, b)| int32_arithmetic(operator, a, b)) {
            return Ok(Value::int32(int));
        }
        if operator == Arithmetic::Add {
            self = self.to_primitive(vm, PreferredType::Default)?;
            other = other.to_primitive(vm, PreferredType::Default)?;
            if self.as_string().is_some() || other.as_string().is_some() {
                let (left, right) = (self.to_string(vm)?, other.to_string(vm)?);
                return Ok(left.concat(vm, right)?.value());
            }
        }
        match (self.to_numeric(vm)?, other.to_numeric(vm)?) {
            (Numeric::Number(a), Numeric::Number(b)) => {
                let result = Value::double_arithmetic(operator, a, b);
                // What was converted from a boolean or a string should not make doubles of the integers after it.
                let converted = !self.is_number() || !other.is_number();
                Ok(result.as_number().filter(|_| converted).map_or(result, Value::number))
            }
            (Numeric::BigInt(a), Numeric::BigInt(b)) => Ok(a.arithmetic(vm, operator, b)?.value()),
            _ => Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions")),
        }
    }

    pub(crate) fn unary(self, vm: &mut Vm, operator: Unary) -> Completion<Value> {
        Ok(match (self.to_numeric(vm)?, operator) {
            (Numeric::Number(number), Unary::Negate) => Value::number(-number),
            (Numeric::Number(number), Unary::BitNot) => Value::int32(!number::to_int32(number)),
            (Numeric::Number(number), Unary::Increment) => Value::number(number + 1.0),
            (Numeric::Number(number), Unary::Decrement) => Value::number(number - 1.0),
            (Numeric::Number(number), Unary::ToNumeric) => Value::number(number),
            (Numeric::BigInt(big), Unary::Negate) => BigInt::new(vm, -&big.digits)?.value(),
            (Numeric::BigInt(big), Unary::BitNot) => BigInt::new(vm, !&big.digits)?.value(),
            (Numeric::BigInt(big), Unary::Increment) => BigInt::new(vm, &big.digits + IBig::ONE)?.value(),
            (Numeric::BigInt(big), Unary::Decrement) => BigInt::new(vm, &big.digits - IBig::ONE)?.value(),
            (Numeric::BigInt(big), Unary::ToNumeric) => big.value(),
        })
    }
}
