//! Requirements, which exit when they fail, or go to the next alternative if there is one.

use tierce_asm::FloatCond;
use tierce_feedback::{Assumption, Caution};

use super::Builder;
use crate::optimize::ir::*;
use crate::optimize::writer::Label;

/// Enough for any instruction to give up on guessing.
const MANY_ATTEMPTS: u32 = 8;

impl Builder<'_> {
    /// How often guessing has failed for this instruction.
    pub(super) fn attempts(&self) -> u32 {
        if self.snapshot.caution == Caution::Generic { MANY_ATTEMPTS } else { self.frame.attempts() }
    }

    /// Whether the instruction must be compiled so that it cannot exit.
    pub(super) fn is_cautious(&self) -> bool {
        self.attempts() > 0
    }

    /// Ends the path at an instruction that has never run, unless such exits have proved a poor bet.
    pub(super) fn exit_as_unreached(&mut self) -> bool {
        let exits = self.snapshot.caution == Caution::None && !self.is_cautious();
        if exits {
            self.arm();
            self.writer.terminate(Op::Exit(crate::optimize::ExitReason::Unreached), &[]);
        }
        exits
    }

    pub(super) fn assume(&mut self, assumption: Assumption) {
        self.writer.assumptions.insert(assumption);
    }

    pub(super) fn check_assumptions(&mut self) {
        if self.writer.is_stale() {
            self.checked(Op::CheckValid, &[]);
        }
    }

    /// Writes an operation that may exit.
    pub(super) fn checked(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        self.arm();
        self.writer.emit(op, inputs)
    }

    /// Goes on only if the test gives `expected`.
    pub(super) fn require(&mut self, test: Test, inputs: &[NodeId], expected: bool) {
        if let Some(fallback) = &mut self.fallback {
            let (passes, fails) = self.writer.branch(test, inputs, expected);
            fallback.add(fails, Vec::new());
            self.writer.follow(passes);
        } else if self.writer.answer(test, inputs) != Some(expected) {
            self.checked(Op::Guard(test, expected), inputs);
        }
    }

    pub(super) fn require_type(&mut self, node: NodeId, ty: Type) {
        self.require(Test::Is(ty), &[node], true);
    }

    /// Runs `attempt`, whose result goes to `done`. With `has_alternative`, the code that follows runs if one of its
    /// requirements fails.
    pub(super) fn alternative(
        &mut self,
        done: &mut Label,
        has_alternative: bool,
        attempt: impl FnOnce(&mut Self) -> NodeId,
    ) {
        if !self.writer.is_reachable() {
            return;
        }
        let outer = std::mem::replace(&mut self.fallback, has_alternative.then(Label::default));
        let result = attempt(self);
        self.writer.goto(done, &[result]);
        if let Some(fallback) = std::mem::replace(&mut self.fallback, outer) {
            self.writer.bind(fallback);
        }
    }

    /// `fast`, whose requirements exit, or with `keeps_general` lead to `general`.
    pub(super) fn speculate(
        &mut self,
        keeps_general: bool,
        fast: impl FnOnce(&mut Self) -> NodeId,
        general: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let mut done = Label::default();
        self.alternative(&mut done, keeps_general, fast);
        self.alternative(&mut done, false, general);
        self.writer.bind_value(done)
    }

    /// The result of `then` if the test holds, and otherwise of `otherwise`.
    pub(super) fn choose(
        &mut self,
        test: Test,
        inputs: &[NodeId],
        then: impl FnOnce(&mut Self) -> NodeId,
        otherwise: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let mut done = Label::default();
        let (holds, fails) = self.writer.branch(test, inputs, true);
        self.writer.follow(holds);
        if self.writer.is_reachable() {
            let result = then(self);
            self.writer.goto(&mut done, &[result]);
        }
        self.writer.follow(fails);
        if self.writer.is_reachable() {
            let result = otherwise(self);
            self.writer.goto(&mut done, &[result]);
        }
        self.writer.bind_value(done)
    }

    /// Requires an integer that fits 32 bits.
    pub(super) fn int32(&mut self, node: NodeId) -> NodeId {
        let node = self.writer.narrowest(node);
        match self.repr(node) {
            Repr::Int32 => node,
            _ if self.fallback.is_none() => self.checked(Op::ToInt32, &[node]),
            _ => {
                self.require_type(node, Type::INT32);
                self.writer.convert(node, Repr::Int32)
            }
        }
    }

    /// Requires a number that equals an int32, as -0 does.
    pub(super) fn index(&mut self, node: NodeId) -> NodeId {
        let node = self.writer.narrowest(node);
        match (self.repr(node), self.fallback.is_some()) {
            (Repr::Int32, _) => node,
            (Repr::Float64, false) => self.checked(Op::FloatToInt32 { allows_minus_zero: true }, &[node]),
            (_, false) => self.int32(node),
            (_, true) => {
                self.require_type(node, Type::NUMBER);
                let int = self.writer.convert(node, Repr::Int32);
                if self.writer.type_of(node) != Type::INT32 {
                    self.require(Test::Float(FloatCond::Eq), &[int, node], true);
                }
                int
            }
        }
    }

    /// Requires a value of a type that converts to a number without effects.
    pub(super) fn float64(&mut self, node: NodeId, allowed: Type) -> NodeId {
        self.require_type(node, allowed);
        self.writer.convert(node, Repr::Float64)
    }

    /// As [`Builder::float64`], and then wraps to 32 bits.
    pub(super) fn truncated(&mut self, node: NodeId, allowed: Type) -> NodeId {
        self.require_type(node, allowed);
        self.writer.convert(node, Repr::Int32)
    }
}
