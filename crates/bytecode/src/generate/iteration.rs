//! Loops, and the iterator protocol.

use tierce_syntax::ast::{DeclarationKind, ExprId, ExprKind, Iteration, StmtId, StmtKind};

use super::emitter::Label;
use super::pattern::Binder;
use super::{Generator, YES};
use crate::{Memo, Register};

#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    /// As `GetIterator` left it: perhaps an array and an index.
    Fused,
    Sync,
    Async,
}

#[derive(Clone, Copy)]
pub(super) struct OpenIterator {
    pub object: Register,
    pub next: Register,
    protocol: Protocol,
}

impl Generator<'_> {
    pub(super) fn get_iterator(&mut self, src: Register) -> OpenIterator {
        let (iterator, next) = (self.temporary(), self.temporary());
        emit!(self, GetIterator { iterator, next, src, hint: self.code.hint() });
        OpenIterator { object: iterator, next, protocol: Protocol::Fused }
    }

    /// Gets a real iterator object and its `next` method.
    pub(super) fn open_iterator(&mut self, iterable: Register, is_async: bool) -> OpenIterator {
        let (object, next) = (self.temporary(), self.temporary());
        if is_async {
            runtime!(self, object => OpenAsyncIterator(iterable))
        } else {
            runtime!(self, object => OpenIterator(iterable))
        }
        self.get_named(next, object, "next");
        OpenIterator { object, next, protocol: if is_async { Protocol::Async } else { Protocol::Sync } }
    }

    pub(super) fn check_iterator_result(&mut self, src: Register) {
        let valid = self.code.label();
        jump!(self, valid, JumpIfObject { src, when: YES });
        self.throw_type_error("Iterator result is not an object");
        self.code.bind(valid);
    }

    pub(super) fn step(&mut self, iterator: OpenIterator, dst: Register, exhausted: Label) {
        let OpenIterator { object, next, protocol } = iterator;
        if protocol != Protocol::Async {
            return jump!(self, exhausted, IteratorStep { dst, iterator: object, next, hint: self.code.hint() });
        }
        self.with_temporaries(|this| {
            let (result, done) = (this.temporary(), this.temporary());
            this.invoke(result, next, object, &[]);
            this.await_value(result, result);
            this.check_iterator_result(result);
            this.get_named(done, result, "done");
            jump!(this, exhausted, JumpIfTruthy { src: done, when: YES });
            this.get_named(dst, result, "value");
        });
    }

    pub(super) fn close_iterator(&mut self, iterator: OpenIterator) {
        self.close(iterator, false);
    }

    /// Closes on the way out of an exception, which nothing may replace.
    pub(super) fn close_iterator_quietly(&mut self, iterator: OpenIterator) {
        self.close(iterator, true);
    }

    fn close(&mut self, OpenIterator { object, next, protocol }: OpenIterator, is_quiet: bool) {
        let (top, done) = (self.code.top, self.code.label());
        if protocol == Protocol::Fused {
            jump!(self, done, JumpIfNothingToClose { next, validity: self.iteration_memo() });
        }
        if protocol == Protocol::Async {
            let result = self.temporary();
            let call_return = |this: &mut Self| {
                runtime!(this, result => GetMethod(object, this.string("return")));
                jump!(this, done, JumpIfUndefined { src: result, when: YES });
                this.invoke(result, result, object, &[]);
                this.await_value(result, result);
            };
            if is_quiet {
                self.catching(result, call_return, |_| {});
            } else {
                call_return(self);
                self.check_iterator_result(result);
            }
        } else {
            let next = (protocol == Protocol::Fused).then_some(next);
            if is_quiet {
                runtime!(self, CloseIteratorQuietly(object, next));
            } else {
                runtime!(self, CloseIterator(object, next));
            }
        }
        self.code.bind(done);
        self.code.top = top;
    }

    fn iteration_memo(&mut self) -> Memo {
        *self.iteration_memo.get_or_insert_with(|| self.code.memo())
    }

    pub(super) fn for_loop(&mut self, statement: StmtId) {
        let StmtKind::For { init, test, update, body, scope } = self.nodes[statement].kind else { return };
        let run = |this: &mut Self| {
            let mut per_iteration = None;
            match init.map(|init| this.nodes[init].kind) {
                Some(StmtKind::Expression(expression)) => this.effect(expression),
                Some(StmtKind::Declaration { kind, declarators }) => {
                    this.declaration(kind, declarators);
                    if kind == DeclarationKind::Let && scope.is_some() {
                        per_iteration = this.current_scope().environment;
                    }
                    // The first iteration needs a copy only if a closure may have seen the original.
                    let is_inert = |declarator: ExprId| match this.nodes[declarator].kind {
                        ExprKind::Assign { target, value } => {
                            matches!(this.nodes[target].kind, ExprKind::Identifier(_))
                                && this.int_value(value).is_some()
                        }
                        _ => true,
                    };
                    if let Some((environment, first)) =
                        per_iteration.filter(|_| !this.nodes.list(declarators).all(is_inert))
                    {
                        emit!(this, CloneEnvironment { environment, first });
                    }
                }
                _ => {}
            }
            let (header, on_break, on_continue) = (this.code.loop_header(), this.code.label(), this.code.label());
            this.breakable(on_break, Some(on_continue), |this| {
                if let Some(test) = test {
                    this.branch(test, false, on_break);
                }
                this.statement(body);
            });
            this.code.bind(on_continue);
            if let Some((environment, first)) = per_iteration {
                emit!(this, CloneEnvironment { environment, first });
            }
            if let Some(update) = update {
                this.effect(update);
            }
            this.code.loop_back(header);
            this.code.bind(on_break);
        };
        self.in_scope(scope, |this| this.disposing(scope, run));
    }

    pub(super) fn do_while(&mut self, body: StmtId, test: ExprId) {
        let (header, on_break, on_continue) = (self.code.loop_header(), self.code.label(), self.code.label());
        self.breakable(on_break, Some(on_continue), |this| this.statement(body));
        self.code.bind(on_continue);
        self.branch(test, false, on_break);
        self.code.loop_back(header);
        self.code.bind(on_break);
    }

    pub(super) fn for_each(&mut self, statement: StmtId) {
        let StmtKind::ForEach { iteration, head, subject, body, scope } = self.nodes[statement].kind else { return };
        let (target, declaration) = match self.nodes[head].kind {
            StmtKind::Declaration { kind, declarators } => match self.nodes[self.nodes.item(declarators, 0)].kind {
                ExprKind::Assign { target, .. } => {
                    self.declaration(kind, declarators);
                    (target, Some(kind))
                }
                _ => (self.nodes.item(declarators, 0), Some(kind)),
            },
            StmtKind::Expression(target) => (target, None),
            other => unreachable!("{other:?} is not the head of a loop"),
        };
        let object = self.temporary();
        // The subject sees the loop's variables, in their dead zone.
        let sees_nothing = matches!(self.nodes[subject].kind, ExprKind::Identifier(name)
            if scope.is_none_or(|scope| self.nodes.variables(scope).iter().all(|variable| variable.name != name)));
        self.in_scope(scope.filter(|_| !sees_nothing), |this| this.value_into(subject, object));
        self.code.at(self.nodes[subject].span);

        let (value, on_break, on_continue) = (self.temporary(), self.code.label(), self.code.label());
        let iterate = |this: &mut Self| {
            this.in_scope(scope, |this| {
                this.disposing(scope, |this| {
                    let is_lexical = declaration.is_some_and(|kind| kind != DeclarationKind::Var);
                    declaration.into_iter().for_each(|kind| this.add_disposable(kind, value));
                    this.bind_element(
                        target,
                        if is_lexical { Binder::Initialize } else { Binder::Assign },
                        value,
                        |_| {},
                    );
                    this.statement(body);
                });
            });
        };
        if iteration == Iteration::In {
            let [keys, shape, cursor] = [(); 3].map(|()| self.temporary());
            emit!(self, ForInStart { keys, shape, cursor, object });
            let header = self.code.loop_header();
            jump!(self, on_break, ForInStep { dst: value, object, keys, shape, cursor });
            self.breakable(on_break, Some(on_continue), iterate);
            self.code.bind(on_continue);
            self.code.loop_back(header);
            return self.code.bind(on_break);
        }
        let iterator =
            if iteration == Iteration::Of { self.get_iterator(object) } else { self.open_iterator(object, true) };
        let (header, exhausted) = (self.code.loop_header(), self.code.label());
        self.step(iterator, value, exhausted);
        let region = self.intercepting(|this| this.breakable(on_break, Some(on_continue), iterate));
        self.code.bind(on_continue);
        self.code.loop_back(header);
        self.code.at(self.nodes[subject].span);
        self.clean_up(region, |this| this.close_iterator_quietly(iterator), |this| this.close_iterator(iterator));
        self.code.bind(on_break);
        self.close_iterator(iterator);
        self.code.bind(exhausted);
    }
}
