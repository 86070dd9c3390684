//! Leaving statements early: `break`, `continue` and `return`, and the cleanups that they pass on their way.
//!
//! Code that needs a cleanup is generated as a [`Region`]. Each way out of it jumps to a stub placed after it, outside
//! the range of its handler. The stub cleans up and takes the same way out again from there.

use std::ops::Range;

use tierce_syntax::Atom;
use tierce_syntax::ast::{ScopeId, StmtId, StmtKind};
use tierce_syntax::scope::VariableKind;

use super::emitter::Label;
use super::pattern::Binder;
use super::{Generator, NO, YES};
use crate::Register;

/// The token of a `finally` block that was reached by an exception. Falling in is the next, and exits follow.
const THROWN: i32 = 0;
const FELL_THROUGH: i32 = 1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    /// To a label of the statement at this depth of the control stack.
    Jump {
        depth: usize,
        label: Label,
    },
    Return,
}

pub(super) enum Control {
    Statement { labels: Vec<Atom>, takes_plain_break: bool, on_break: Label, on_continue: Option<Label> },
    Cleanup { value: Register, exits: Vec<(Exit, Label)> },
}

pub(super) struct Region {
    pub range: Range<u32>,
    /// Holds the result on the way to a return, and is free for the exception.
    pub value: Register,
    /// The ways out that were taken, each with the label of its stub.
    pub exits: Vec<(Exit, Label)>,
}

impl Generator<'_> {
    /// Runs `body` as a loop or a `switch`, which takes the pending labels.
    pub(super) fn breakable(&mut self, on_break: Label, on_continue: Option<Label>, body: impl FnOnce(&mut Self)) {
        let labels = std::mem::take(&mut self.pending_labels);
        self.controls.push(Control::Statement { labels, takes_plain_break: true, on_break, on_continue });
        body(self);
        self.controls.pop();
    }

    pub(super) fn labelled(&mut self, mut statement: StmtId) {
        let mut labels = Vec::new();
        while let StmtKind::Labelled { label, body } = self.nodes[statement].kind {
            labels.push(label);
            statement = body;
        }
        if matches!(
            self.nodes[statement].kind,
            StmtKind::For { .. } | StmtKind::ForEach { .. } | StmtKind::DoWhile { .. }
        ) {
            self.pending_labels = labels;
            return self.statement(statement);
        }
        let on_break = self.code.label();
        self.controls.push(Control::Statement { labels, takes_plain_break: false, on_break, on_continue: None });
        self.statement(statement);
        self.controls.pop();
        self.code.bind(on_break);
    }

    /// Where a statement goes, if it is a `break` or a `continue`.
    fn exit_of(&self, statement: StmtId) -> Option<Exit> {
        let (name, is_continue) = match self.nodes[statement].kind {
            StmtKind::Break(name) => (name, false),
            StmtKind::Continue(name) => (name, true),
            _ => return None,
        };
        self.controls.iter().enumerate().rev().find_map(|(depth, control)| {
            let Control::Statement { labels, takes_plain_break, on_break, on_continue } = control else { return None };
            let label = if is_continue { (*on_continue)? } else { *on_break };
            name.map_or(*takes_plain_break, |name| labels.contains(&name)).then_some(Exit::Jump { depth, label })
        })
    }

    pub(super) fn break_or_continue(&mut self, statement: StmtId) {
        self.leave(self.exit_of(statement).expect("the parser checks that jumps have a target"), Register::THIS);
    }

    /// The label that a statement jumps to, if that is all it does.
    pub(super) fn plain_jump_target(&self, mut statement: StmtId) -> Option<Label> {
        if let StmtKind::Block { body, scope: None } = self.nodes[statement].kind {
            statement = self.nodes.list(body).next()?;
        }
        let Exit::Jump { depth, label } = self.exit_of(statement)? else { return None };
        self.controls[depth..].iter().all(|control| matches!(control, Control::Statement { .. })).then_some(label)
    }

    pub(super) fn return_value(&mut self, result: Register) {
        self.leave(Exit::Return, result);
    }

    /// Takes a way out, as far as the first cleanup. `result` matters only to a return.
    fn leave(&mut self, exit: Exit, result: Register) {
        if !self.code.is_reachable() {
            return;
        }
        let floor = if let Exit::Jump { depth, .. } = exit { depth } else { 0 };
        let cleanup = self.controls[floor..].iter_mut().rev().find_map(|control| match control {
            Control::Cleanup { value, exits } => Some((*value, exits)),
            Control::Statement { .. } => None,
        });
        match (cleanup, exit) {
            (None, Exit::Jump { label, .. }) => self.code.jump(label),
            (None, Exit::Return) => emit!(self, Return { src: result }),
            (Some((value, exits)), _) => {
                let stub = exits.iter().find(|taken| taken.0 == exit).map(|taken| taken.1).unwrap_or_else(|| {
                    let stub = self.code.label();
                    exits.push((exit, stub));
                    stub
                });
                if exit == Exit::Return {
                    self.copy(value, result);
                }
                self.code.jump(stub);
            }
        }
    }

    /// Runs `body` so that nothing leaves it early except through the stubs of the result.
    pub(super) fn intercepting(&mut self, body: impl FnOnce(&mut Self)) -> Region {
        let (value, start) = (self.temporary(), self.code.pc());
        self.controls.push(Control::Cleanup { value, exits: Vec::new() });
        self.with_temporaries(body);
        let Some(Control::Cleanup { exits, .. }) = self.controls.pop() else { unreachable!("controls nest") };
        Region { range: start..self.code.pc(), value, exits }
    }

    /// Emits a region's handler and stubs, each with its own copy of a small cleanup. Nothing may fall into this.
    pub(super) fn clean_up(&mut self, region: Region, on_throw: impl FnOnce(&mut Self), on_exit: impl Fn(&mut Self)) {
        for (exit, stub) in region.exits {
            self.code.bind(stub);
            on_exit(self);
            self.leave(exit, region.value);
        }
        self.code.bind_handler(region.range, region.value);
        on_throw(self);
        emit!(self, Throw { src: region.value });
    }

    /// Runs `body` and then, however it ends, the one copy of `finalizer`, which is told the token and the value.
    fn finally(&mut self, body: impl FnOnce(&mut Self), finalizer: impl FnOnce(&mut Self, Register, Register)) {
        let (token, entry) = (self.temporary(), self.code.label());
        let Region { range, value, exits } = self.intercepting(body);
        let enter = |this: &mut Self, number, has_value: bool| {
            if !has_value {
                emit!(this, LoadUndefined { dst: value });
            }
            emit!(this, LoadInt { dst: token, value: number });
            this.code.jump(entry);
        };
        let falls_through = self.code.is_reachable();
        enter(self, FELL_THROUGH, false);
        for (number, &(exit, stub)) in (FELL_THROUGH + 1..).zip(&exits) {
            self.code.bind(stub);
            enter(self, number, exit == Exit::Return);
        }
        self.code.bind_handler(range, value);
        emit!(self, LoadInt { dst: token, value: THROWN });
        self.code.bind(entry);
        self.with_temporaries(|this| finalizer(this, token, value));
        let done = self.code.label();
        if falls_through {
            jump!(
                self,
                done,
                JumpIfStrictEqualInt { lhs: token, rhs: FELL_THROUGH, when: YES, hint: self.code.hint() }
            );
        }
        for (number, &(exit, _)) in (FELL_THROUGH + 1..).zip(&exits) {
            let next = self.code.label();
            jump!(self, next, JumpIfStrictEqualInt { lhs: token, rhs: number, when: NO, hint: self.code.hint() });
            self.leave(exit, value);
            self.code.bind(next);
        }
        emit!(self, Throw { src: value });
        self.code.bind(done);
    }

    /// Runs `body`, and `handler` with what it throws in `exception`.
    pub(super) fn catching(
        &mut self,
        exception: Register,
        body: impl FnOnce(&mut Self),
        handler: impl FnOnce(&mut Self),
    ) {
        let (start, done) = (self.code.pc(), self.code.label());
        self.with_temporaries(body);
        let end = self.code.pc();
        self.code.jump(done);
        self.code.bind_handler(start..end, exception);
        self.with_temporaries(handler);
        self.code.bind(done);
    }

    pub(super) fn try_statement(&mut self, block: StmtId, handler: Option<StmtId>, finalizer: Option<StmtId>) {
        let protected = |this: &mut Self| match handler.map(|handler| this.nodes[handler].kind) {
            Some(StmtKind::Catch { parameter, body, scope }) => {
                let exception = this.temporary();
                let handle = |this: &mut Self| {
                    this.reset_completion();
                    this.in_scope(scope, |this| {
                        if let Some(parameter) = parameter {
                            this.bind_element(parameter, Binder::Initialize, exception, |_| {});
                        }
                        this.statement(body);
                    });
                };
                this.catching(exception, |this| this.statement(block), handle);
            }
            _ => this.statement(block),
        };
        let Some(finalizer) = finalizer else { return protected(self) };
        self.finally(protected, |this, _, _| {
            // A `finally` block that ends normally leaves the completion value as it found it.
            let saved = this.completion.map(|completion| (completion, this.temporary()));
            saved.into_iter().for_each(|(completion, saved)| this.copy(saved, completion));
            this.reset_completion();
            this.statement(finalizer);
            saved.into_iter().for_each(|(completion, saved)| this.copy(completion, saved));
        });
    }

    /// Runs `body`, and then disposes of what the scope's `using` declarations hold.
    #[inline]
    pub(super) fn disposing(&mut self, scope: Option<ScopeId>, body: impl FnOnce(&mut Self)) {
        let has =
            |kind| scope.is_some_and(|scope| self.nodes.variables(scope).iter().any(|variable| variable.kind == kind));
        let is_async = has(VariableKind::AwaitUsing);
        if !is_async && !has(VariableKind::Using) {
            return body(self);
        }
        let disposables = self.temporary();
        runtime!(self, disposables => NewDisposables());
        let outer = self.disposables.replace(disposables);
        self.finally(body, |this, token, value| this.dispose(disposables, is_async, token, value));
        self.disposables = outer;
    }

    fn dispose(&mut self, disposables: Register, is_async: bool, token: Register, exception: Register) {
        let (start, done, pending) = (self.code.label(), self.code.label(), self.temporary());
        jump!(self, start, JumpIfStrictEqualInt { lhs: token, rhs: THROWN, when: NO, hint: self.code.hint() });
        runtime!(self, NoteDisposalError(disposables, exception));
        self.code.bind(start);
        let header = self.code.loop_header();
        runtime!(self, pending => DisposeNext(disposables));
        if is_async {
            jump!(self, done, JumpIfStrictEqual { lhs: pending, rhs: disposables, when: YES, hint: self.code.hint() });
            self.catching(
                pending,
                |this| this.await_value(pending, pending),
                |this| runtime!(this, NoteDisposalError(disposables, pending)),
            );
            self.code.loop_back(header);
        }
        self.code.bind(done);
        runtime!(self, FinishDisposal(disposables));
    }
}
