//! Tests, as branches and as booleans.

use tierce_asm::Size::{B8, B32, B64};
use tierce_asm::regs::SCRATCH;
use tierce_asm::{Cond, Label};
use tierce_feedback::Helper;
use tierce_layout::value;

use super::{Current, Generator};
use crate::emit::{ValueOps, field, holds, offset};
use crate::optimize::ExitReason;
use crate::optimize::ir::*;

/// Why a guard of this kind exits.
pub fn reason(test: Test) -> ExitReason {
    match test {
        Test::Is(_) | Test::Kind(_) => ExitReason::WrongType,
        Test::Shape(_) => ExitReason::WrongShape,
        Test::Lacks(_) => ExitReason::WrongElements,
        Test::Int(_) | Test::Float(_) => ExitReason::OutOfRange,
        Test::Same | Test::StrictEqual | Test::SameOrNullish | Test::Truthy => ExitReason::WrongValue,
    }
}

impl Generator<'_> {
    /// Jumps to `target` if the test gives `when`.
    pub(super) fn branch(&mut self, current: &Current, test: Test, when: bool, target: Label) {
        let (asm, stubs, known) = (&mut self.asm, self.preserving, current.node.known);
        let done = asm.label();
        let (yes, no) = if when { (target, done) } else { (done, target) };
        let ask_helper = move |helper, a, b| {
            move |asm: &mut tierce_asm::Assembler| {
                stubs.call(asm, helper, a, b);
                asm.branch(B8, Cond::Ne, SCRATCH, 0, yes);
                asm.jump(no);
            }
        };
        match test {
            Test::Int(cond) => asm.branch(B32, holds(cond, when), current.reg(0), current.src(1), target),
            Test::Float(cond) => {
                asm.branch_f64(if when { cond } else { cond.negated() }, current.float(0), current.float(1), target)
            }
            Test::Same => asm.branch(B64, holds(Cond::Eq, when), current.reg(0), current.src(1), target),
            Test::Is(wanted) => asm.branch_type(current.reg(0), known, wanted, when, target),
            Test::Kind(kind) => {
                asm.branch(B8, holds(Cond::Eq, when), field(current.reg(0), offset::KIND), kind as u8, target)
            }
            Test::Lacks(bits) => {
                asm.branch(B8, holds(Cond::NoBits, when), field(current.reg(0), offset::ELEMENTS_KIND), bits.0, target)
            }
            Test::Shape(shapes) => {
                let (actual, count) = (field(current.reg(0), offset::SHAPE), shapes.iter().count());
                for (index, shape) in shapes.iter().enumerate() {
                    let (cond, target) =
                        if index + 1 < count { (Cond::Eq, yes) } else { (holds(Cond::Eq, when), target) };
                    asm.branch(B32, cond, actual, shape.0, target);
                }
            }
            Test::SameOrNullish => {
                asm.branch(B64, Cond::Eq, current.reg(0), current.reg(1), yes);
                asm.require(current.reg(0), Type::NULLISH, no);
                asm.branch_type(current.reg(1), Type::VALUE, Type::NULLISH, when, target);
            }
            Test::Truthy => {
                let value = current.reg(0);
                let bigint = if known.may_be(Type::BIGINT) {
                    self.defer(ask_helper(Helper::ToBoolean, value, value))
                } else {
                    no
                };
                self.asm.branch_truthy(value, known, when, target, bigint);
            }
            Test::StrictEqual => {
                let (a, b) = (current.reg(0), current.reg(1));
                let slow = self.defer(ask_helper(Helper::StrictEqual, a, b));
                let types = [known, self.graph[current.node.inputs[1]].ty];
                self.asm.branch_strict_equal([a, b], types.map(|ty| ty & Type::VALUE), yes, no, slow);
            }
        }
        self.asm.bind(done);
    }

    pub(super) fn boolean(&mut self, current: &Current, test: Test, expected: bool) {
        let (asm, dst) = (&mut self.asm, current.dst());
        match test {
            Test::Int(cond) => asm.set(B32, holds(cond, expected), dst, current.reg(0), current.src(1)),
            Test::Same => asm.set(B64, holds(Cond::Eq, expected), dst, current.reg(0), current.src(1)),
            Test::Float(cond) => {
                asm.set_f64(if expected { cond } else { cond.negated() }, dst, current.float(0), current.float(1))
            }
            _ => {
                let (yes, done) = (asm.label(), asm.label());
                self.branch(current, test, expected, yes);
                self.asm.mov(B32, dst, value::FALSE);
                self.asm.jump(done);
                self.asm.bind(yes);
                self.asm.mov(B32, dst, value::TRUE);
                return self.asm.bind(done);
            }
        }
        asm.or(B32, dst, dst, value::FALSE);
    }
}
