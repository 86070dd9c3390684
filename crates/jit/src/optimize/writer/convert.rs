//! Changes of representation, and how they cancel.

use tierce_layout::value;

use super::Writer;
use crate::optimize::ir::*;

/// ECMAScript's `ToInt32`.
fn wrap_to_int32(number: f64) -> i32 {
    (number.trunc() % 4294967296.0) as i64 as i32
}

impl Writer<'_> {
    /// The unboxed number behind `node`, if there is one, and otherwise `node`.
    pub fn unboxed(&mut self, node: NodeId) -> NodeId {
        match self.graph[node].op {
            Op::BoxInt32 | Op::BoxDouble => self.graph[node].inputs[0],
            Op::Constant(bits) if value::is_int32(bits) => self.int(bits as i32),
            Op::Constant(bits) if value::is_number(bits) => self.float(value::to_double(bits)),
            _ => node,
        }
    }

    /// As [`Writer::unboxed`], and as an `Int32` where it plainly is one.
    pub fn narrowest(&mut self, node: NodeId) -> NodeId {
        let node = self.unboxed(node);
        match self.graph.as_float(node) {
            Some(number) if f64::from(number as i32).to_bits() == number.to_bits() => self.int(number as i32),
            None if self.graph[node].repr == Repr::Tagged && self.type_of(node) == Type::INT32 => {
                self.emit(Op::UnboxInt32, &[node])
            }
            _ => self.graph.operand_of(Op::IntToFloat, node).unwrap_or(node),
        }
    }

    /// Converts a value that is known to fit `repr`.
    pub fn convert(&mut self, node: NodeId, repr: Repr) -> NodeId {
        let op = match (self.graph[node].repr, repr) {
            (from, to) if from == to => return node,
            (Repr::Float64, Repr::Tagged) => match self.graph.operand_of(Op::IntToFloat, node) {
                Some(int) => return self.emit(Op::BoxInt32, &[int]),
                None => Op::BoxDouble,
            },
            (_, Repr::Tagged) => Op::BoxInt32,
            (Repr::Int32, _) => Op::IntToFloat,
            (Repr::Float64, _) => Op::TruncateFloat,
            (_, Repr::Int32) => Op::TruncateTagged,
            _ => Op::ToFloat64,
        };
        self.emit(op, &[node])
    }

    /// Folds an operation that takes a boxed number, before its input gets boxed for it.
    pub(super) fn fold_unboxing(&mut self, op: Op, input: NodeId) -> Option<NodeId> {
        if !matches!(op, Op::UnboxInt32 | Op::UnboxDouble | Op::ToInt32 | Op::ToFloat64 | Op::TruncateTagged) {
            return None;
        }
        let input = self.unboxed(input);
        let wanted = op.result().0;
        Some(match (self.graph[input].repr, self.type_of(input)) {
            (Repr::Float64, _) if op == Op::ToInt32 => {
                self.emit(Op::FloatToInt32 { allows_minus_zero: false }, &[input])
            }
            (Repr::Int32 | Repr::Float64, _) => self.convert(input, wanted),
            _ if matches!(op, Op::UnboxInt32 | Op::UnboxDouble) => return None,
            (_, ty @ (Type::INT32 | Type::DOUBLE)) => {
                let unboxed = self.emit(if ty == Type::INT32 { Op::UnboxInt32 } else { Op::UnboxDouble }, &[input]);
                self.emit(op, &[unboxed])
            }
            _ if op == Op::ToInt32 => return None,
            (_, ty) if ty.is(Type::ODDBALL) && self.graph[input].op.is_floating() => {
                let bits = self.graph.as_constant(input)?;
                let number = self.float(if bits == value::UNDEFINED { f64::NAN } else { (bits & 1) as f64 });
                self.convert(number, wanted)
            }
            _ => {
                let checked = self.lookup(&self.key(Op::ToInt32, &[input], Aliases::NONE))?;
                self.convert(checked, wanted)
            }
        })
    }

    pub(super) fn fold_conversion(&mut self, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
        let input = *inputs.first()?;
        let source = self.graph[input].inputs.first().copied();
        match (op, self.graph[input].op) {
            (Op::BoxInt32, Op::Int(int)) => Some(self.constant(value::from_int32(int))),
            (Op::BoxDouble, Op::Float(bits)) => Some(self.constant(value::from_double(f64::from_bits(bits)))),
            (Op::BoxInt32, Op::UnboxInt32) | (Op::BoxDouble, Op::UnboxDouble) => source,
            (Op::IntToFloat, Op::Int(int)) => Some(self.float(int.into())),
            (Op::UnsignedToFloat, Op::Int(int)) => Some(self.float((int as u32).into())),
            (Op::UnsignedToFloat, _) if self.graph[input].range.0 >= 0 => Some(self.emit(Op::IntToFloat, inputs)),
            (Op::IntToFloat, Op::FloatToInt32 { allows_minus_zero: false }) => source,
            (Op::FloatToInt32 { .. } | Op::TruncateFloat, Op::IntToFloat)
            | (Op::TruncateFloat, Op::UnsignedToFloat) => source,
            (Op::FloatToInt32 { .. }, Op::Float(_)) => Some(self.narrowest(input)).filter(|&int| int != input),
            (Op::TruncateFloat, Op::Float(bits)) => Some(self.int(wrap_to_int32(f64::from_bits(bits)))),
            (Op::TruncateFloat, Op::ToFloat64) => Some(self.emit(Op::TruncateTagged, &[source?])),
            // Whole numbers below 2^53 add and multiply exactly, so their low bits follow from those of the operands.
            (Op::TruncateFloat, Op::Float64(operator)) if self.graph[input].whole_bits != 0 => {
                let operator = match operator {
                    FloatOp::Add => IntOp::Add,
                    FloatOp::Sub => IntOp::Sub,
                    _ => IntOp::Mul,
                };
                let operands = self.graph[input].inputs.clone();
                Some(self.emit(Op::Wrapping(operator), &operands))
            }
            _ => None,
        }
    }
}
