//! Constant folding, identities and ranges of numbers.

use tierce_layout::TypedKind;
use tierce_layout::cells::MAX_STRING_LENGTH;

use super::Writer;
use crate::optimize::ir::*;

fn evaluate(operator: IntOp, a: i32, b: i32) -> Option<i32> {
    Some(match operator {
        IntOp::Add => a.wrapping_add(b),
        IntOp::Sub => a.wrapping_sub(b),
        IntOp::Mul => a.wrapping_mul(b),
        IntOp::Div => (a as u32).checked_div(b as u32)? as i32,
        IntOp::Mod => (a as u32).checked_rem(b as u32)? as i32,
        IntOp::And => a & b,
        IntOp::Or => a | b,
        IntOp::Xor => a ^ b,
        IntOp::Shl => a.wrapping_shl(b as u32),
        IntOp::Sar => a.wrapping_shr(b as u32),
        IntOp::Shr => (a as u32).wrapping_shr(b as u32) as i32,
        IntOp::Min => a.min(b),
        IntOp::Max => a.max(b),
    })
}

/// Bounds on the exact result, before any wrapping.
fn result_range(operator: IntOp, a: (i32, i32), b: (i32, i32)) -> Option<(i64, i64)> {
    let [a, b] = [a, b].map(|(low, high)| (i64::from(low), i64::from(high)));
    let shift = (b.0 == b.1).then_some(b.0 & 31);
    Some(match operator {
        IntOp::Add => (a.0 + b.0, a.1 + b.1),
        IntOp::Sub => (a.0 - b.1, a.1 - b.0),
        IntOp::Mul => {
            let corners = [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1];
            (corners.into_iter().min()?, corners.into_iter().max()?)
        }
        IntOp::Mod if a.0 >= 0 && b.0 > 0 => (0, a.1.min(b.1 - 1)),
        IntOp::And => (0, [a, b].into_iter().filter(|range| range.0 >= 0).map(|range| range.1).min()?),
        IntOp::Or | IntOp::Xor if a.0 >= 0 && b.0 >= 0 => (0, (a.1.max(b.1) as u64 + 1).next_power_of_two() as i64 - 1),
        IntOp::Shl => (a.0 << shift?, a.1 << shift?),
        IntOp::Sar => shift.map_or((a.0.min(0), a.1.max(0)), |shift| (a.0 >> shift, a.1 >> shift)),
        IntOp::Shr => (0, if a.0 >= 0 { a.1 } else { u32::MAX.into() } >> shift.unwrap_or(0)),
        IntOp::Min => (a.0.min(b.0), a.1.min(b.1)),
        IntOp::Max => (a.0.max(b.0), a.1.max(b.1)),
        _ => return None,
    })
}

fn fitting((low, high): (i64, i64)) -> Option<(i32, i32)> {
    Some((low.try_into().ok()?, high.try_into().ok()?))
}

/// Whether the product of integers in these ranges can be -0.
pub fn may_give_minus_zero(a: (i32, i32), b: (i32, i32)) -> bool {
    let has_zero = |(low, high): (i32, i32)| low <= 0 && high >= 0;
    has_zero(a) && b.0 < 0 || has_zero(b) && a.0 < 0
}

impl Writer<'_> {
    /// Whether the operator surely gives an int32 for these `Int32` operands.
    pub fn needs_no_check(&self, operator: IntOp, a: NodeId, b: NodeId) -> bool {
        let (a, b) = (self.graph[a].range, self.graph[b].range);
        result_range(operator, a, b).and_then(fitting).is_some()
            && !(operator == IntOp::Mul && may_give_minus_zero(a, b))
    }

    pub(super) fn fold_arithmetic(&mut self, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
        match (op, inputs) {
            (Op::Wrapping(operator) | Op::Checked(operator), &[a, b])
                if self.graph.as_int(a).is_some()
                    && self.graph.as_int(b).is_none()
                    && matches!(operator, IntOp::Add | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor) =>
            {
                Some(self.emit(op, &[b, a]))
            }
            (Op::Checked(operator), &[a, b]) if self.needs_no_check(operator, a, b) => {
                Some(self.emit(Op::Wrapping(operator), inputs))
            }
            (Op::Checked(IntOp::Add), &[a, b]) if self.graph.as_int(b) == Some(1) && self.is_bounded(a) => {
                Some(self.emit(Op::Increment, &[a]))
            }
            (Op::Increment, &[a]) => self.graph.as_int(a).map(|int| self.int(int.wrapping_add(1))),
            (Op::Wrapping(operator), &[a, b]) => self.fold_wrapping(operator, a, self.graph.as_int(b)?),
            (Op::Float64(operator), &[a, b]) => self.fold_float(operator, a, self.graph.as_float(b)?),
            (Op::FloatUnary(FloatUnary::Neg), &[a]) => self.graph.as_float(a).map(|number| self.float(-number)),
            (Op::FloatUnary(FloatUnary::Round(_) | FloatUnary::RoundHalfUp), &[a]) if self.graph[a].whole_bits != 0 => {
                Some(a)
            }
            _ => None,
        }
    }

    fn fold_wrapping(&mut self, operator: IntOp, a: NodeId, b: i32) -> Option<NodeId> {
        use IntOp::*;
        if let Some(a) = self.graph.as_int(a) {
            return evaluate(operator, a, b).map(|result| self.int(result));
        }
        let (low, high) = self.graph[a].range;
        let inner = match self.graph[a].op {
            Op::Wrapping(inner) => self.graph.as_int(self.graph[a].inputs[1]).map(|constant| (inner, constant)),
            _ => None,
        };
        let (operator, a, b) = match (operator, b, inner) {
            (Add | Sub | Or | Xor | Shl | Sar | Shr, 0, _) | (Mul, 1, _) | (And, -1, _) => return Some(a),
            (And, _, _) if low >= 0 && high <= b && b & b.wrapping_add(1) == 0 => return Some(a),
            (Sar, 1..32, Some((Shl, count))) if count == b && self.graph[a].range != (i32::MIN, i32::MAX) => {
                return Some(self.graph[a].inputs[0]);
            }
            (Mul, 2.., _) if b.count_ones() == 1 => (Shl, a, b.ilog2() as i32),
            (Mod, 1.., _) if b.count_ones() == 1 => (And, a, b - 1),
            _ => return None,
        };
        let b = self.int(b);
        Some(self.emit(Op::Wrapping(operator), &[a, b]))
    }

    fn fold_float(&mut self, operator: FloatOp, a: NodeId, b: f64) -> Option<NodeId> {
        let result = match (operator, self.graph.as_float(a)) {
            (FloatOp::Add, Some(a)) => a + b,
            (FloatOp::Sub, Some(a)) => a - b,
            (FloatOp::Mul, Some(a)) => a * b,
            (FloatOp::Div, Some(a)) => a / b,
            (FloatOp::Mul | FloatOp::Div, _) if b == 1.0 => return Some(a),
            (FloatOp::Mul, _) if b == -1.0 && self.graph[a].whole_bits == 0 => {
                return Some(self.emit(Op::FloatUnary(FloatUnary::Neg), &[a]));
            }
            // The reciprocal of a power of two is exact.
            (FloatOp::Div, _) if b.to_bits() << 12 == 0 && b.is_normal() && b.recip().is_normal() => {
                let reciprocal = self.float(b.recip());
                return Some(self.emit(Op::Float64(FloatOp::Mul), &[a, reciprocal]));
            }
            _ => return None,
        };
        Some(self.float(result))
    }

    pub(super) fn infer_range(&mut self, id: NodeId) {
        let node = &self.graph[id];
        let input = |index: usize| &self.graph[node.inputs[index]];
        let range = match node.op {
            Op::Wrapping(operator) => result_range(operator, input(0).range, input(1).range).and_then(fitting),
            Op::Checked(operator) => result_range(operator, input(0).range, input(1).range).map(|(low, high)| {
                let clamp = |bound: i64| bound.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
                (clamp(low), clamp(high))
            }),
            Op::Increment => Some((input(0).range.0.saturating_add(1), input(0).range.1.saturating_add(1))),
            Op::CountLeadingZeros => Some((0, 32)),
            Op::LoadTyped(TypedKind::Int8) => Some((-0x80, 0x7F)),
            Op::LoadTyped(TypedKind::Uint8 | TypedKind::Uint8Clamped) => Some((0, 0xFF)),
            Op::LoadTyped(TypedKind::Int16) => Some((-0x8000, 0x7FFF)),
            Op::LoadTyped(TypedKind::Uint16) | Op::CodeUnit => Some((0, 0xFFFF)),
            Op::Load(Field::STRING_LENGTH) => Some((0, MAX_STRING_LENGTH as i32)),
            _ => None,
        };
        let whole_bits = match node.op {
            Op::IntToFloat => {
                (input(0).range.0.unsigned_abs().max(input(0).range.1.unsigned_abs()) | 1).ilog2() as u8 + 1
            }
            Op::UnsignedToFloat => 32,
            Op::Float64(operator) => match (operator, input(0).whole_bits, input(1).whole_bits) {
                (_, 0, _) | (_, _, 0) => 0,
                (FloatOp::Add | FloatOp::Sub, a, b) => a.max(b) + 1,
                (FloatOp::Mul, a, b) => a + b,
                _ => 0,
            },
            _ => 0,
        };
        let node = &mut self.graph[id];
        node.range = range.unwrap_or(node.range);
        node.whole_bits = if whole_bits <= 53 { whole_bits } else { 0 };
    }
}
