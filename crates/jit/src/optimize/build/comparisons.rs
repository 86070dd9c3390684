//! Equality and order.

use smallvec::smallvec;
use tierce_asm::Cond;
use tierce_bytecode::{CompareJump, Comparison, Hint, Register, RightOperand};
use tierce_feedback::{Contents, Helper, Seen};

use super::Builder;
use super::arithmetic::numeric_types;
use crate::emit::conditions;
use crate::optimize::ir::*;

impl Builder<'_> {
    pub(super) fn compare_jump(&mut self, jump: CompareJump) {
        let (test, inputs) = self.comparison(jump.comparison, jump.lhs, jump.rhs, jump.hint);
        self.jump_if(test, &inputs, jump.when, jump.target);
    }

    /// The test that gives the result of a comparison.
    pub(super) fn comparison(
        &mut self,
        comparison: Comparison,
        lhs: Register,
        rhs: RightOperand,
        hint: Hint,
    ) -> (Test, Inputs) {
        let (a, b) = (self.get(lhs), self.right_operand(rhs));
        let seen = self.seen_with(hint, &[a, b]);
        let (cond, float_cond) = conditions(comparison, true);
        let attempts = self.attempts();
        let types = [a, b].map(|operand| self.writer.type_of(operand));
        let is_strict = comparison == Comparison::StrictEqual;

        if let [Some(a), Some(b)] = [a, b].map(|operand| self.single_unit(operand)) {
            return (Test::Int(cond), smallvec![a, b]);
        }
        if is_strict && types.iter().any(|ty| ty.is(Type::IDENTITY)) {
            return (Test::Same, smallvec![a, b]);
        }
        if seen.is_within(Seen::INT32) && attempts == 0 && [a, b].iter().all(|&node| self.repr(node) != Repr::Float64) {
            return (Test::Int(cond), smallvec![self.int32_in(RightOperand::Register(lhs)), self.int32_in(rhs)]);
        }
        let numeric = match comparison {
            Comparison::StrictEqual => seen.is_within(Seen::NUMBER).then_some(Type::NUMBER),
            Comparison::Equal if seen.intersects(Seen::NULLISH) => None,
            Comparison::Equal => numeric_types(seen).map(|types| types - Type::NULLISH),
            _ => numeric_types(seen),
        };
        if let Some(allowed) = numeric.filter(|_| attempts <= 1) {
            return (Test::Float(float_cond), smallvec![self.float64(a, allowed), self.float64(b, allowed)]);
        }
        let by_identity = Seen::OBJECT.union(Seen::NULLISH).union(Seen::BOOLEAN).union(Seen::SYMBOL);
        if is_strict {
            if attempts == 0 && seen.is_within(by_identity) {
                self.require_type(a, if seen == Seen::OBJECT { Type::OBJECT } else { Type::IDENTITY });
            }
            return (Test::StrictEqual, smallvec![a, b]);
        }
        if comparison == Comparison::Equal && attempts == 0 {
            let shortcut = match seen {
                Seen::STRING => Some((Type::STRING, Test::StrictEqual)),
                Seen::OBJECT => Some((Type::OBJECT, Test::Same)),
                _ if seen.is_within(Seen::OBJECT.union(Seen::NULLISH)) => {
                    Some((Type::OBJECT | Type::NULLISH, Test::SameOrNullish))
                }
                _ => None,
            };
            if let Some((ty, test)) = shortcut {
                self.require_type(a, ty);
                self.require_type(b, ty);
                return (test, smallvec![a, b]);
            }
        }
        (Test::Truthy, smallvec![self.compare_any(comparison, a, b, seen)])
    }

    /// The code unit of a string that plainly has just one.
    fn single_unit(&mut self, string: NodeId) -> Option<NodeId> {
        match self.graph().as_constant(string).map(|cell| self.snapshot.contents(cell)) {
            Some(&Contents::Character(unit)) => Some(self.writer.int(unit.into())),
            _ => self.graph().operand_of(Op::StringFromUnit, string),
        }
    }

    /// The order of two strings that differ in their first code unit, or have no other.
    fn order_by_first_unit(&mut self, comparison: Comparison, a: NodeId, b: NodeId) -> NodeId {
        let (zero, one) = (self.writer.int(0), self.writer.int(1));
        let [(x, x_length), (y, y_length)] = [a, b].map(|string| {
            self.require_type(string, Type::STRING);
            self.single_unit(string).map_or_else(
                || (self.code_unit(string, zero), self.writer.load(string, Field::STRING_LENGTH)),
                |unit| (unit, one),
            )
        });
        let single = |builder: &mut Self| {
            let lengths = builder.writer.emit(Op::Wrapping(IntOp::Or), &[x_length, y_length]);
            builder.require(Test::Int(Cond::Eq), &[lengths, one], true);
            zero
        };
        self.choose(Test::Int(Cond::Eq), &[x, y], single, |_| zero);
        self.writer.test(Test::Int(conditions(comparison, true).0), &[x, y], true)
    }

    /// A comparison that has seen a mix of operands: the commonest kind inline, the rest in the runtime.
    fn compare_any(&mut self, comparison: Comparison, a: NodeId, b: NodeId, seen: Seen) -> NodeId {
        let general = |builder: &mut Self| {
            let operator = builder.raw(comparison as u64);
            builder.call_helper(Helper::Compare, &[a, b, operator], Type::BOOLEAN)
        };
        let (ty, test) = match comparison {
            Comparison::Equal if seen.intersects(Seen::STRING) => (Type::STRING, Test::StrictEqual),
            Comparison::Equal if seen.intersects(Seen::OBJECT) => (Type::OBJECT | Type::NULLISH, Test::SameOrNullish),
            _ if seen.intersects(Seen::NUMBER) => (Type::NUMBER, Test::Float(conditions(comparison, true).1)),
            _ if seen.intersects(Seen::STRING) => {
                return self.speculate(true, |builder| builder.order_by_first_unit(comparison, a, b), general);
            }
            _ => return general(self),
        };
        let inline = |builder: &mut Self| {
            builder.require_type(a, ty);
            builder.require_type(b, ty);
            builder.writer.test(test, &[a, b], true)
        };
        self.speculate(true, inline, general)
    }
}
