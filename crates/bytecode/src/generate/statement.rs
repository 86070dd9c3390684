//! Statements and declarations.

use tierce_syntax::Atom;
use tierce_syntax::ast::{DeclarationKind, Expr, ExprId, ExprKind, List, ScopeId, Span, Stmt, StmtId, StmtKind};

use super::emitter::Label;
use super::function::Naming;
use super::pattern::Binder;
use super::{Generator, YES};
use crate::{Comparison, Register};

/// A `switch` gets a table from this many integer cases on, if it has at most this many entries for each.
const MIN_TABLE_CASES: usize = 4;
const MAX_ENTRIES_PER_CASE: usize = 8;

impl Generator<'_> {
    pub(super) fn statements(&mut self, statements: List<Stmt>) {
        self.nodes.list(statements).for_each(|statement| self.statement(statement));
    }

    /// Statements that hold others give `undefined` unless something in them gives a value.
    pub(super) fn reset_completion(&mut self) {
        if let Some(dst) = self.completion {
            emit!(self, LoadUndefined { dst });
        }
    }

    pub(super) fn statement(&mut self, statement: StmtId) {
        use StmtKind::*;
        if self.must_stop() {
            return;
        }
        let Stmt { kind, start } = self.nodes[statement];
        let (top, span) = (self.code.top, Span { start, end: start });
        self.code.at(span);
        if matches!(
            kind,
            If { .. } | For { .. } | DoWhile { .. } | ForEach { .. } | Switch { .. } | Try { .. } | With { .. }
        ) {
            self.reset_completion();
        }
        match kind {
            Empty | Debugger | Function { sets_var: false, .. } => {}
            Expression(expression) => match self.completion {
                Some(completion) => self.value_into(expression, completion),
                None => self.effect(expression),
            },
            Declaration { kind, declarators } => self.declaration(kind, declarators),
            Function { name, .. } => {
                let function = self.hidden_value(name, None);
                self.store_var(name, function, true);
            }
            Class { name, class } => {
                let dst = self.register_to_initialize(name);
                self.class(class, &Naming::Variable(name), dst);
                self.initialize(name, dst);
            }
            Block { body, scope: None } => self.statements(body),
            Block { body, scope } => self.in_scope(scope, |this| {
                this.hoist_functions(body);
                this.disposing(scope, |this| this.statements(body));
            }),
            If { .. } => self.if_statement(statement),
            For { .. } => self.for_loop(statement),
            DoWhile { body, test } => self.do_while(body, test),
            ForEach { .. } => self.for_each(statement),
            Break(_) | Continue(_) => self.break_or_continue(statement),
            Return(operand) => self.return_statement(operand),
            Throw(operand) => {
                let src = self.value(operand);
                self.code.at(span);
                emit!(self, Throw { src });
            }
            Try { block, handler, finalizer } => self.try_statement(block, handler, finalizer),
            Switch { subject, cases, scope } => self.switch(subject, cases, scope),
            Labelled { .. } => self.labelled(statement),
            With { object, body, scope } => {
                let (dst, value) = (self.temporary(), self.value(object));
                self.code.at(self.nodes[object].span);
                runtime!(self, dst => ToObject(value));
                self.in_scope(Some(scope), |this| {
                    this.initialize(Atom::WITH_OBJECT, dst);
                    this.statement(body);
                });
            }
            Catch { .. } | Case { .. } => unreachable!("a clause is not a statement"),
        }
        self.code.top = top;
    }

    fn return_statement(&mut self, operand: Option<ExprId>) {
        let result = match operand {
            None => self.undefined(),
            Some(operand) if self.is_async_generator() => {
                let (dst, value) = (self.temporary(), self.value(operand));
                self.await_value(value, dst);
                dst
            }
            Some(operand) => self.value(operand),
        };
        self.return_value(result);
    }

    pub(super) fn declaration(&mut self, kind: DeclarationKind, declarators: List<Expr>) {
        for declarator in self.nodes.list(declarators) {
            self.with_temporaries(|this| match (this.nodes[declarator].kind, kind) {
                (ExprKind::Assign { target, value }, DeclarationKind::Var) => _ = this.assign(target, value),
                (_, DeclarationKind::Var) => {}
                (ExprKind::Assign { target, value }, _) => this.lexical_declarator(kind, target, value),
                (ExprKind::Identifier(name), _) => {
                    let dst = this.register_to_initialize(name);
                    emit!(this, LoadUndefined { dst });
                    this.initialize(name, dst);
                }
                (other, _) => unreachable!("{other:?} is not a declarator"),
            });
        }
    }

    fn lexical_declarator(&mut self, kind: DeclarationKind, target: ExprId, value: ExprId) {
        let Expr { kind: target_kind, span, .. } = self.nodes[target];
        let ExprKind::Identifier(name) = target_kind else {
            let src = self.value_before(value, span);
            return self.destructure(target, Binder::Initialize, src, Some(value));
        };
        let dst = self.register_to_initialize(name);
        self.named_value_into(value, &Naming::Variable(name), dst);
        self.code.at(span);
        self.add_disposable(kind, dst);
        self.initialize(name, dst);
    }

    pub(super) fn add_disposable(&mut self, kind: DeclarationKind, value: Register) {
        if matches!(kind, DeclarationKind::Using | DeclarationKind::AwaitUsing) {
            runtime!(self, AddDisposable(self.disposables, value, kind == DeclarationKind::AwaitUsing));
        }
    }

    fn if_statement(&mut self, statement: StmtId) {
        let (done, mut rest) = (self.code.label(), Some(statement));
        while let Some(StmtKind::If { test, then, otherwise }) = rest.map(|rest| self.nodes[rest].kind) {
            rest = otherwise;
            if let Some(target) = self.plain_jump_target(then) {
                self.branch(test, true, target);
                continue;
            }
            let next = self.code.label();
            self.branch(test, false, next);
            self.statement(then);
            if otherwise.is_some() {
                self.code.jump(done);
            }
            self.code.bind(next);
        }
        if let Some(last) = rest {
            self.statement(last);
        }
        self.code.bind(done);
    }

    fn switch(&mut self, subject: ExprId, cases: List<Stmt>, scope: Option<ScopeId>) {
        let clauses: Vec<(Option<ExprId>, List<Stmt>, Label)> = (self.nodes.list(cases))
            .filter_map(|case| match self.nodes[case].kind {
                StmtKind::Case { test, body } => Some((test, body, self.code.label())),
                _ => None,
            })
            .collect();
        let tests: Vec<(ExprId, Label)> = clauses.iter().filter_map(|&(test, _, label)| Some((test?, label))).collect();
        let value = self.value(subject);
        let value = tests.iter().fold(value, |value, &(test, _)| self.hold(value, self.nodes[test].span));
        let on_break = self.code.label();
        let default = clauses.iter().find(|clause| clause.0.is_none()).map_or(on_break, |clause| clause.2);
        self.in_scope(scope, |this| {
            if scope.is_some() {
                this.hoist_functions(cases);
            }
            if !this.jump_by_table(value, &tests, default) {
                for &(test, label) in &tests {
                    let span = this.nodes[test].span;
                    this.with_temporaries(|this| {
                        this.compare_and_jump(Comparison::StrictEqual, value, test, span, YES, label)
                    });
                }
            }
            this.code.jump(default);
            this.breakable(on_break, None, |this| {
                for &(_, body, label) in &clauses {
                    this.code.bind(label);
                    this.statements(body);
                }
            });
        });
        self.code.bind(on_break);
    }

    /// Emits a `Switch` if the cases are integers that lie close together, and says whether it did.
    fn jump_by_table(&mut self, value: Register, tests: &[(ExprId, Label)], default: Label) -> bool {
        let cases: Option<Vec<i32>> = tests.iter().map(|&(test, _)| self.int_value(test)).collect();
        let Some(cases) = cases.filter(|cases| cases.len() >= MIN_TABLE_CASES) else { return false };
        let (first, last) =
            cases.iter().fold((i32::MAX, i32::MIN), |(low, high), &case| (low.min(case), high.max(case)));
        let length = last.abs_diff(first) as usize + 1;
        if length > cases.len() * MAX_ENTRIES_PER_CASE {
            return false;
        }
        let mut targets = vec![default; length];
        // Of two equal cases, the first wins.
        for (case, &(_, label)) in cases.iter().zip(tests).rev() {
            targets[case.abs_diff(first) as usize] = label;
        }
        self.code.switch(value, first, targets);
        true
    }
}
