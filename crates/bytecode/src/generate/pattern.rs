//! Destructuring.

use tierce_syntax::Atom;
use tierce_syntax::ast::{Expr, ExprId, ExprKind, Id, Key, List, Property, PropertyKind, Span};

use super::assignment::{PropertyKey, Reference};
use super::iteration::OpenIterator;
use super::{Generator, NO, YES};
use crate::{Register, Registers, TypeName};

/// What a pattern does with the names in it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binder {
    Assign,
    /// They are variables of this function, or lexical globals, that get their first value.
    Initialize,
}

impl Generator<'_> {
    /// Binds a target, which may have a default, to the value that `fetch` leaves in `value`. That register is the
    /// caller's to lose. A property target is evaluated before the fetch.
    pub(super) fn bind_element(
        &mut self,
        element: ExprId,
        binder: Binder,
        value: Register,
        fetch: impl FnOnce(&mut Self),
    ) {
        if self.must_stop() {
            return;
        }
        let top = self.code.top;
        let (target, default) = match self.nodes[element].kind {
            ExprKind::Assign { target, value } => (target, Some(value)),
            _ => (element, None),
        };
        let kind = self.nodes[target].kind;
        let is_pattern = matches!(kind, ExprKind::Array { .. } | ExprKind::Object { .. });
        let later = default.map_or(Span::default(), |default| self.nodes[default].span);
        let reference: Option<Reference> =
            (binder == Binder::Assign && !is_pattern).then(|| self.reference(target, later));
        fetch(self);
        if let Some(default) = default {
            let present = self.code.label();
            jump!(self, present, JumpIfUndefined { src: value, when: NO });
            self.named_value_into(default, &self.naming_of(target), value);
            self.code.bind(present);
        }
        match (reference, kind) {
            (Some(reference), _) => self.store(reference, value),
            (None, ExprKind::Identifier(name)) => self.initialize(name, value),
            (None, _) => self.destructure(target, binder, value, None),
        }
        self.code.top = top;
    }

    /// The register to fetch an element's value into: that of the variable it initializes, if it can be.
    pub(super) fn register_for_element(&mut self, element: ExprId, binder: Binder) -> Register {
        match self.nodes[element].kind {
            ExprKind::Identifier(name) if binder == Binder::Initialize => self.register_to_initialize(name),
            _ => self.temporary(),
        }
    }

    /// `src` must keep its value throughout. An error about it quotes `source`, or else describes the value.
    pub(super) fn destructure(&mut self, pattern: ExprId, binder: Binder, src: Register, source: Option<ExprId>) {
        let Expr { kind, span, .. } = self.nodes[pattern];
        self.code.at(source.map_or(Span { end: span.start, ..span }, |source| self.nodes[source].span));
        self.with_temporaries(|this| match kind {
            ExprKind::Object { properties, .. } => this.destructure_object(properties, binder, src),
            ExprKind::Array { elements, .. } => {
                let iterator = this.get_iterator(src);
                let name_of = |element: ExprId| {
                    if let ExprKind::Identifier(name) = this.nodes[element].kind { Some(name) } else { None }
                };
                match this.nodes.list(elements).map(name_of).collect::<Option<Vec<Atom>>>() {
                    Some(names) if binder == Binder::Initialize && names.len() <= 16 => {
                        this.initialize_from(iterator, &names)
                    }
                    _ => this.destructure_array(elements, binder, iterator),
                }
            }
            _ => unreachable!("{kind:?} is not a pattern"),
        });
    }

    fn destructure_object(&mut self, properties: List<Property>, binder: Binder, src: Register) {
        let kind_at = |property: Id<Property>| self.nodes[property].kind;
        let has_rest = matches!(self.nodes.list(properties).next_back().map(kind_at), Some(PropertyKind::Spread(_)));
        // A nullish source is an error before anything else happens. Reading a name first reports that by itself.
        let first_key = self.nodes.list(properties).next().map(|property| self.nodes[property].key);
        if binder == Binder::Assign || !matches!(first_key, Some(Key::Name(_))) {
            let name = first_key.and_then(|key| self.key_name(key));
            self.throw_if_nullish(src, name.map(PropertyKey::Name));
        }
        let taken = has_rest.then(|| self.empty_array());
        for property in self.nodes.list(properties) {
            let Property { key, kind, start, .. } = self.nodes[property];
            self.with_temporaries(|this| match kind {
                PropertyKind::Value(element) | PropertyKind::Prototype(element) => {
                    let span = this.key_span(key, start);
                    let key = this.property_key(key);
                    if let Some(array) = taken {
                        let copy = this.temporary();
                        this.load_argument(copy, key.into());
                        emit!(this, AppendElement { array, src: copy });
                    }
                    let value = this.register_for_element(element, binder);
                    this.bind_element(element, binder, value, |this| {
                        this.code.at(span);
                        this.get_property(value, src, key);
                    });
                }
                PropertyKind::Spread(target) => {
                    let rest = this.temporary();
                    this.bind_element(target, binder, rest, |this| {
                        this.empty_object(rest);
                        runtime!(this, CopyProperties(rest, src, taken));
                    });
                }
                _ => unreachable!("{kind:?} is not part of a pattern"),
            });
        }
    }

    fn key_span(&self, key: Key, start: u32) -> Span {
        match key {
            Key::Name(name) | Key::Private(name) => {
                Span { start, end: start + self.template.script.names.bytes(name).len() as u32 }
            }
            Key::Literal(expression) | Key::Computed(expression) => self.nodes[expression].span,
            Key::None => Span { start, end: start },
        }
    }

    fn empty_array(&mut self) -> Register {
        let dst = self.temporary();
        emit!(self, NewArray { dst, values: Registers { first: dst, count: 0 } });
        dst
    }

    /// Initializing plain names cannot throw, so this needs neither a handler nor a record of being done.
    fn initialize_from(&mut self, iterator: OpenIterator, names: &[Atom]) {
        let targets: Vec<_> =
            names.iter().map(|&name| (name, self.register_to_initialize(name), self.code.label())).collect();
        let done = self.code.label();
        for &(name, dst, exhausted) in &targets {
            self.step(iterator, dst, exhausted);
            self.initialize(name, dst);
        }
        self.close_iterator(iterator);
        self.code.jump(done);
        for &(name, dst, exhausted) in &targets {
            self.code.bind(exhausted);
            emit!(self, LoadUndefined { dst });
            self.initialize(name, dst);
        }
        self.code.bind(done);
    }

    fn destructure_array(&mut self, elements: List<Expr>, binder: Binder, iterator: OpenIterator) {
        // Also set during each step, since an iterator that throws is not closed.
        let is_done = self.temporary();
        emit!(self, LoadBoolean { dst: is_done, value: NO });
        let region = self.intercepting(|this| {
            for element in this.nodes.list(elements) {
                this.with_temporaries(|this| this.array_element(element, binder, iterator, is_done));
            }
        });
        let unless_done = |this: &mut Self, close: fn(&mut Self, OpenIterator)| {
            let skip = this.code.label();
            jump!(this, skip, JumpIfTruthy { src: is_done, when: YES });
            close(this, iterator);
            this.code.bind(skip);
        };
        unless_done(self, Self::close_iterator);
        let end = self.code.label();
        self.code.jump(end);
        self.clean_up(
            region,
            |this| unless_done(this, Self::close_iterator_quietly),
            |this| unless_done(this, Self::close_iterator),
        );
        self.code.bind(end);
    }

    fn array_element(&mut self, element: ExprId, binder: Binder, iterator: OpenIterator, is_done: Register) {
        let (value, exhausted) = (self.temporary(), self.code.label());
        let start_step = |this: &mut Self| {
            jump!(this, exhausted, JumpIfTruthy { src: is_done, when: YES });
            emit!(this, LoadBoolean { dst: is_done, value: YES });
        };
        match self.nodes[element].kind {
            ExprKind::Hole => {
                let (real_iterator, stepped) = (self.code.label(), self.code.label());
                start_step(self);
                jump!(self, real_iterator, JumpIfTypeOf { src: iterator.next, name: TypeName::Number, when: NO });
                self.step(iterator, value, exhausted);
                self.code.jump(stepped);
                self.code.bind(real_iterator);
                runtime!(self, value => SkipIteratorValue(iterator.object, iterator.next));
                jump!(self, exhausted, JumpIfTruthy { src: value, when: NO });
                self.code.bind(stepped);
                emit!(self, LoadBoolean { dst: is_done, value: NO });
                self.code.bind(exhausted);
            }
            ExprKind::Spread(target) => self.bind_element(target, binder, value, |this| {
                emit!(this, NewArray { dst: value, values: Registers { first: value, count: 0 } });
                start_step(this);
                let (header, item) = (this.code.loop_header(), this.temporary());
                this.step(iterator, item, exhausted);
                emit!(this, AppendElement { array: value, src: item });
                this.code.loop_back(header);
                this.code.bind(exhausted);
            }),
            _ => self.bind_element(element, binder, value, |this| {
                emit!(this, LoadUndefined { dst: value });
                start_step(this);
                this.step(iterator, value, exhausted);
                emit!(this, LoadBoolean { dst: is_done, value: NO });
                this.code.bind(exhausted);
            }),
        }
    }
}
