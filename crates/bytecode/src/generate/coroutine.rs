//! Generators and async functions.

use tierce_syntax::ast::{ExprId, Span};

use super::emitter::Label;
use super::iteration::OpenIterator;
use super::{Generator, NO, YES};
use crate::{Flag, Register, ResumeMode};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum CoroutineKind {
    Generator,
    Async,
    AsyncGenerator,
}

#[derive(Clone, Copy)]
pub(super) struct Coroutine {
    kind: CoroutineKind,
    register: Register,
}

impl Generator<'_> {
    pub(super) fn create_coroutine(&mut self, kind: CoroutineKind) -> Register {
        let register = self.temporary();
        self.pin_registers();
        match kind {
            CoroutineKind::Generator => runtime!(self, register => NewGenerator(Register::CALLEE)),
            CoroutineKind::Async => runtime!(self, register => NewAsync(Register::CALLEE)),
            CoroutineKind::AsyncGenerator => runtime!(self, register => NewAsyncGenerator(Register::CALLEE)),
        }
        self.coroutine = Some(Coroutine { kind, register });
        register
    }

    fn coroutine(&self) -> Register {
        self.coroutine.expect("the parser allows `yield` and `await` only in coroutines").register
    }

    pub(super) fn is_async_generator(&self) -> bool {
        self.coroutine.is_some_and(|coroutine| coroutine.kind == CoroutineKind::AsyncGenerator)
    }

    pub(super) fn start_generator(&mut self, is_async: bool) {
        let generator =
            self.create_coroutine(if is_async { CoroutineKind::AsyncGenerator } else { CoroutineKind::Generator });
        self.suspend_at_start(generator);
    }

    /// Returns the coroutine itself. The runtime deals with a first resumption that is a throw or a return.
    pub(super) fn suspend_at_start(&mut self, coroutine: Register) {
        self.with_temporaries(|this| {
            let (received, mode) = (this.temporary(), this.temporary());
            this.code.suspend(received, mode, coroutine, coroutine);
        });
    }

    /// Runs the body of an async function, and settles its promise with the outcome.
    pub(super) fn settling(&mut self, coroutine: Register, body: impl FnOnce(&mut Self)) {
        let region = self.intercepting(body);
        let value = region.value;
        region.exits.iter().for_each(|&(_, label)| self.code.bind(label));
        runtime!(self, value => ResolveAsync(coroutine, value));
        emit!(self, Return { src: value });
        self.code.bind_handler(region.range, value);
        runtime!(self, value => RejectAsync(coroutine, value));
        emit!(self, Return { src: value });
    }

    fn jump_on_mode(&mut self, mode: Register, expected: ResumeMode, when: Flag, label: Label) {
        jump!(self, label, JumpIfStrictEqualInt { lhs: mode, rhs: expected as i32, when, hint: self.code.hint() });
    }

    /// `dst` is a temporary.
    pub(super) fn await_value(&mut self, value: Register, dst: Register) {
        self.with_temporaries(|this| {
            let (coroutine, mode, fulfilled) = (this.coroutine(), this.temporary(), this.code.label());
            runtime!(this, dst => Await(coroutine, value));
            this.code.suspend(dst, mode, coroutine, dst);
            this.jump_on_mode(mode, ResumeMode::Next, YES, fulfilled);
            emit!(this, Throw { src: dst });
            this.code.bind(fulfilled);
        });
    }

    pub(super) fn yield_expression(&mut self, operand: Option<ExprId>, span: Span) -> Register {
        let received = self.temporary();
        let mut value = match operand {
            Some(operand) => self.value_using(operand, received),
            None => self.undefined(),
        };
        self.code.at(span);
        let (mode, resumed, returning) = (self.temporary(), self.code.label(), self.code.label());
        if self.is_async_generator() {
            self.await_value(value, received);
            value = received;
        }
        self.code.suspend(received, mode, self.coroutine(), value);
        self.jump_on_mode(mode, ResumeMode::Next, YES, resumed);
        self.jump_on_mode(mode, ResumeMode::Return, YES, returning);
        emit!(self, Throw { src: received });
        self.code.bind(returning);
        self.await_if_async(received);
        self.return_value(received);
        self.code.bind(resumed);
        received
    }

    fn await_if_async(&mut self, value: Register) {
        if self.is_async_generator() {
            self.await_value(value, value);
        }
    }

    /// <https://tc39.es/ecma262/#sec-generator-function-definitions-runtime-semantics-evaluation>
    pub(super) fn yield_all(&mut self, operand: ExprId) -> Register {
        let is_async = self.is_async_generator();
        let (result, iterable) = (self.temporary(), self.value(operand));
        self.code.at(self.nodes[operand].span);
        let iterator = self.open_iterator(iterable, is_async);
        let (received, mode, flag) = (self.undefined(), self.temporary(), self.temporary());
        emit!(self, LoadInt { dst: mode, value: ResumeMode::Next as i32 });

        let (header, finished) = (self.code.loop_header(), self.code.label());
        self.delegated_method(iterator, mode, received, result);
        self.invoke(result, result, iterator.object, &[received]);
        self.await_if_async(result);
        self.check_iterator_result(result);
        self.get_named(flag, result, "done");
        jump!(self, finished, JumpIfTruthy { src: flag, when: YES });
        if is_async {
            self.get_named(result, result, "value");
        } else {
            runtime!(self, Delegate(self.coroutine()));
        }
        self.code.suspend(received, mode, self.coroutine(), result);
        if is_async {
            let again = self.code.label();
            self.jump_on_mode(mode, ResumeMode::Return, NO, again);
            let rejected = |this: &mut Self| emit!(this, LoadInt { dst: mode, value: ResumeMode::Throw as i32 });
            self.catching(received, |this| this.await_value(received, received), rejected);
            self.code.bind(again);
        }
        self.code.loop_back(header);

        self.code.bind(finished);
        self.get_named(result, result, "value");
        let done = self.code.label();
        self.jump_on_mode(mode, ResumeMode::Return, NO, done);
        self.return_value(result);
        self.code.bind(done);
        result
    }

    /// Loads the method of the inner iterator that a resumption goes to, or leaves if there is none.
    fn delegated_method(&mut self, iterator: OpenIterator, mode: Register, received: Register, dst: Register) {
        let (found, returning) = (self.code.label(), self.code.label());
        self.copy(dst, iterator.next);
        self.jump_on_mode(mode, ResumeMode::Next, YES, found);
        self.jump_on_mode(mode, ResumeMode::Return, YES, returning);
        runtime!(self, dst => GetMethod(iterator.object, self.string("throw")));
        jump!(self, found, JumpIfUndefined { src: dst, when: NO });
        self.close_iterator(iterator);
        self.throw_type_error("The iterator does not provide a 'throw' method");
        self.code.bind(returning);
        runtime!(self, dst => GetMethod(iterator.object, self.string("return")));
        jump!(self, found, JumpIfUndefined { src: dst, when: NO });
        self.await_if_async(received);
        self.return_value(received);
        self.code.bind(found);
    }
}
