//! <https://tc39.es/ecma262/#sec-testing-and-comparison-operations>

use std::cmp::Ordering;

use tierce_bytecode::Comparison;

use super::{Numeric, PreferredType, Unpacked, symbols};
use crate::{Completion, Value, Vm, names};

impl Value {
    /// `===`
    #[inline]
    pub fn strictly_equals(self, vm: &mut Vm, other: Value) -> bool {
        if self.as_int32().is_some() && other.as_int32().is_some() {
            self == other
        } else if let (Some(a), Some(b)) = (self.as_number(), other.as_number()) {
            a == b
        } else if self == other {
            true
        } else if let (Some(a), Some(b)) = (self.as_string(), other.as_string()) {
            a.equals(vm, b)
        } else {
            self.as_bigint().zip(other.as_bigint()).is_some_and(|(a, b)| a.digits == b.digits)
        }
    }

    /// <https://tc39.es/ecma262/#sec-samevalue>
    pub fn same_value(self, vm: &mut Vm, other: Value) -> bool {
        match (self.as_number(), other.as_number()) {
            (Some(a), Some(b)) => a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()),
            _ => self.strictly_equals(vm, other),
        }
    }

    /// <https://tc39.es/ecma262/#sec-samevaluezero>
    #[inline]
    pub fn same_value_zero(self, vm: &mut Vm, other: Value) -> bool {
        let is_nan = |value: Value| value.as_number().is_some_and(f64::is_nan);
        self.strictly_equals(vm, other) || (is_nan(self) && is_nan(other))
    }

    /// `==`
    pub fn loosely_equals(self, vm: &mut Vm, other: Value) -> Completion<bool> {
        match (self.unpack(), other.unpack()) {
            _ if self.is_nullish() || other.is_nullish() => Ok(self.is_nullish() && other.is_nullish()),
            (Unpacked::Object(_), Unpacked::Object(_)) => Ok(self == other),
            (Unpacked::Object(_), _) => self.to_primitive(vm, PreferredType::Default)?.loosely_equals(vm, other),
            (_, Unpacked::Object(_)) => other.loosely_equals(vm, self),
            (Unpacked::Symbol(_), _) | (_, Unpacked::Symbol(_)) => Ok(self == other),
            (Unpacked::String(a), Unpacked::String(b)) => Ok(a.equals(vm, b)),
            _ => Ok(self.order_primitives(vm, other)? == Some(Ordering::Equal)),
        }
    }

    /// <https://tc39.es/ecma262/#sec-islessthan>, after its conversions to primitives.
    fn order_primitives(self, vm: &mut Vm, other: Value) -> Completion<Option<Ordering>> {
        Ok(match (self.unpack(), other.unpack()) {
            (Unpacked::String(a), Unpacked::String(b)) => Some(a.compare(vm, b)),
            (Unpacked::BigInt(a), Unpacked::String(b)) => b.parse_bigint(vm)?.map(|b| a.digits.cmp(&b.digits)),
            (Unpacked::String(a), Unpacked::BigInt(b)) => a.parse_bigint(vm)?.map(|a| a.digits.cmp(&b.digits)),
            _ => match (self.to_numeric(vm)?, other.to_numeric(vm)?) {
                (Numeric::Number(a), Numeric::Number(b)) => a.partial_cmp(&b),
                (Numeric::BigInt(a), Numeric::BigInt(b)) => Some(a.digits.cmp(&b.digits)),
                (Numeric::BigInt(a), Numeric::Number(b)) => a.compare_with_number(b),
                (Numeric::Number(a), Numeric::BigInt(b)) => b.compare_with_number(a).map(Ordering::reverse),
            },
        })
    }

    pub fn compare(self, vm: &mut Vm, comparison: Comparison, other: Value) -> Completion<bool> {
        let holds = match comparison {
            Comparison::Equal => return self.loosely_equals(vm, other),
            Comparison::StrictEqual => return Ok(self.strictly_equals(vm, other)),
            Comparison::Less => Ordering::is_lt,
            Comparison::LessEqual => Ordering::is_le,
            Comparison::Greater => Ordering::is_gt,
            Comparison::GreaterEqual => Ordering::is_ge,
        };
        if let (Some(left), Some(right)) = (self.as_string(), other.as_string()) {
            return Ok(holds(left.compare(vm, right)));
        }
        let left = self.to_primitive(vm, PreferredType::Number)?;
        let right = other.to_primitive(vm, PreferredType::Number)?;
        Ok(left.order_primitives(vm, right)?.is_some_and(holds))
    }

    /// <https://tc39.es/ecma262/#sec-instanceofoperator>
    pub fn instance_of(self, vm: &mut Vm, constructor: Value) -> Completion<bool> {
        if !constructor.is_object() {
            return Err(vm.type_error("Right-hand side of 'instanceof' is not an object"));
        }
        match constructor.get_method(vm, symbols::HAS_INSTANCE)? {
            Some(method) => Ok(vm.call(method, constructor, &[self])?.to_boolean()),
            None if constructor.is_callable() => constructor.ordinary_has_instance(vm, self),
            None => Err(vm.type_error("Right-hand side of 'instanceof' is not callable")),
        }
    }

    /// <https://tc39.es/ecma262/#sec-ordinaryhasinstance>
    pub fn ordinary_has_instance(self, vm: &mut Vm, value: Value) -> Completion<bool> {
        if let Some(bound) = self.as_bound_function() {
            vm.check_native_stack()?;
            return value.instance_of(vm, bound.target);
        }
        let (true, Some(object)) = (self.is_callable(), value.as_object()) else { return Ok(false) };
        let prototype = self.get(vm, names::prototype)?;
        match prototype.as_object() {
            Some(prototype) => object.inherits_from(vm, prototype),
            None => Err(vm.type_error(format_args!(
                "Function has non-object prototype '{}' in instanceof check",
                prototype.describe()
            ))),
        }
    }
}
