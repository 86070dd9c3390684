//! Expressions that are evaluated to decide a jump, and comparisons.

use tierce_syntax::Atom;
use tierce_syntax::ast::{BinaryOp, ExprId, ExprKind, LogicalOp, Span, UnaryOp};
use tierce_syntax::string_value;

use super::emitter::Label;
use super::{Generator, NO, YES};
use crate::{Comparison, Constant, Flag, Register, TypeName};

/// A test of one operand that has an instruction of its own.
#[derive(Clone, Copy)]
enum Test {
    Undefined,
    Null,
    Nullish,
    TypeOf(TypeName),
}

/// A comparison with its constant, if it has one, on the right.
#[derive(Clone, Copy)]
struct Compared {
    comparison: Comparison,
    is_negated: bool,
    left: ExprId,
    right: ExprId,
    span: Span,
}

impl Generator<'_> {
    /// Jumps if the expression's truth equals `when`.
    pub(super) fn branch(&mut self, expression: ExprId, when: bool, label: Label) {
        if self.must_stop() {
            return;
        }
        let top = self.code.top;
        match self.nodes[expression].kind {
            ExprKind::Boolean(value) => self.jump_if(value == when, label),
            ExprKind::Number(value) => self.jump_if((value != 0.0) == when, label),
            ExprKind::Unary { op: UnaryOp::Not, operand } => self.branch(operand, !when, label),
            ExprKind::Logical { op: op @ (LogicalOp::And | LogicalOp::Or), .. } => {
                let (deciding, skip) = (op == LogicalOp::Or, self.code.label());
                self.for_each_logical_operand(expression, op, |this, operand, is_last| {
                    if is_last || deciding == when {
                        this.branch(operand, when, label)
                    } else {
                        this.branch(operand, deciding, skip)
                    }
                });
                self.code.bind(skip);
            }
            ExprKind::Sequence(items) => {
                self.nodes.list(items).take(items.len() - 1).for_each(|item| self.effect(item));
                self.branch(self.nodes.item(items, items.len() - 1), when, label);
            }
            ExprKind::Native { name, arguments } if arguments.len() == 1 && self.text(name).is("IsObject") => {
                jump!(
                    self,
                    label,
                    JumpIfObject { src: self.value(self.nodes.item(arguments, 0)), when: Flag::new(when) }
                );
            }
            _ => match self.as_comparison(expression) {
                Some(compared) => self.branch_on_comparison(compared, when, label),
                None => jump!(self, label, JumpIfTruthy { src: self.value(expression), when: Flag::new(when) }),
            },
        }
        self.code.top = top;
    }

    fn jump_if(&mut self, is_taken: bool, label: Label) {
        if is_taken {
            self.code.jump(label);
        }
    }

    /// Gives a boolean by way of a branch.
    pub(super) fn truth_into(&mut self, expression: ExprId, dst: Register) {
        let (no, done) = (self.code.label(), self.code.label());
        self.branch(expression, false, no);
        emit!(self, LoadBoolean { dst, value: YES });
        self.code.jump(done);
        self.code.bind(no);
        emit!(self, LoadBoolean { dst, value: NO });
        self.code.bind(done);
    }

    fn as_comparison(&mut self, expression: ExprId) -> Option<Compared> {
        use Comparison::*;
        let ExprKind::Binary { op, left, right } = self.nodes[expression].kind else { return None };
        let (comparison, mirrored) = match op {
            BinaryOp::Equal | BinaryOp::NotEqual => (Equal, Equal),
            BinaryOp::StrictEqual | BinaryOp::StrictNotEqual => (StrictEqual, StrictEqual),
            BinaryOp::Less => (Less, Greater),
            BinaryOp::LessEqual => (LessEqual, GreaterEqual),
            BinaryOp::Greater => (Greater, Less),
            BinaryOp::GreaterEqual => (GreaterEqual, LessEqual),
            _ => return None,
        };
        let is_negated = matches!(op, BinaryOp::NotEqual | BinaryOp::StrictNotEqual);
        let compared = Compared { comparison, is_negated, left, right, span: self.nodes[expression].span };
        let is_reversed = self.constant_value(left).is_some();
        Some(if is_reversed {
            Compared { comparison: mirrored, left: right, right: left, ..compared }
        } else {
            compared
        })
    }

    fn as_test(&mut self, compared: Compared) -> Option<(Test, ExprId)> {
        let Compared { comparison, left, right, .. } = compared;
        let is_undefined = match (self.nodes[left].kind, self.nodes[right].kind) {
            _ if !matches!(comparison, Comparison::Equal | Comparison::StrictEqual) => return None,
            (ExprKind::Unary { op: UnaryOp::Typeof, operand }, ExprKind::String) => {
                use TypeName::*;
                const NAMES: [(&str, TypeName); 8] = [
                    ("undefined", Undefined),
                    ("object", Object),
                    ("boolean", Boolean),
                    ("number", Number),
                    ("string", String),
                    ("symbol", Symbol),
                    ("function", Function),
                    ("bigint", BigInt),
                ];
                let text = string_value(self.source(self.nodes[right].span));
                return NAMES.iter().find(|(name, _)| text.is(name)).map(|&(_, name)| (Test::TypeOf(name), operand));
            }
            (_, ExprKind::Null) => false,
            (_, ExprKind::Identifier(Atom::UNDEFINED)) if self.is_global(Atom::UNDEFINED) => true,
            (_, ExprKind::Unary { .. }) if matches!(self.constant_value(right), Some(Constant::Undefined)) => true,
            _ => return None,
        };
        let test = match comparison {
            Comparison::Equal => Test::Nullish,
            _ if is_undefined => Test::Undefined,
            _ => Test::Null,
        };
        Some((test, left))
    }

    fn branch_on_comparison(&mut self, compared: Compared, when: bool, label: Label) {
        let when = Flag::new(when != compared.is_negated);
        match self.as_test(compared) {
            Some((Test::Undefined, operand)) => jump!(self, label, JumpIfUndefined { src: self.value(operand), when }),
            Some((Test::Null, operand)) => jump!(self, label, JumpIfNull { src: self.value(operand), when }),
            Some((Test::Nullish, operand)) => jump!(self, label, JumpIfNullish { src: self.value(operand), when }),
            Some((Test::TypeOf(name), operand)) => {
                jump!(self, label, JumpIfTypeOf { src: self.typeof_operand(operand), name, when });
            }
            None => {
                let lhs = self.value_before(compared.left, self.nodes[compared.right].span);
                self.compare_and_jump(compared.comparison, lhs, compared.right, compared.span, when, label);
            }
        }
    }

    pub(super) fn compare_and_jump(
        &mut self,
        comparison: Comparison,
        lhs: Register,
        right: ExprId,
        span: Span,
        when: Flag,
        label: Label,
    ) {
        let hint = self.code.hint();
        macro_rules! select {
            ($rhs:expr, $($comparison:ident => $op:ident),*) => {{
                let rhs = $rhs;
                self.code.at(span);
                match comparison { $(Comparison::$comparison => jump!(self, label, $op { lhs, rhs, when, hint })),* }
            }};
        }
        match self.int_value(right) {
            Some(value) => select! {
                value, Equal => JumpIfEqualInt, StrictEqual => JumpIfStrictEqualInt, Less => JumpIfLessInt,
                LessEqual => JumpIfLessEqualInt, Greater => JumpIfGreaterInt, GreaterEqual => JumpIfGreaterEqualInt
            },
            None => select! {
                self.value(right), Equal => JumpIfEqual, StrictEqual => JumpIfStrictEqual, Less => JumpIfLess,
                LessEqual => JumpIfLessEqual, Greater => JumpIfGreater, GreaterEqual => JumpIfGreaterEqual
            },
        }
    }

    /// Evaluates the expression if it is a comparison, and says whether it was.
    pub(super) fn compare_into(&mut self, expression: ExprId, dst: Register) -> bool {
        let Some(compared) = self.as_comparison(expression) else { return false };
        if self.as_test(compared).is_some() {
            self.truth_into(expression, dst);
            return true;
        }
        let Compared { comparison, is_negated, left, right, span } = compared;
        let (lhs, rhs) = (self.value_before(left, self.nodes[right].span), self.value(right));
        self.code.at(span);
        emit!(self, Compare { dst, lhs, rhs, comparison, when: Flag::new(!is_negated), hint: self.code.hint() });
        true
    }
}
