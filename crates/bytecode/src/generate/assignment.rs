//! References to variables and properties, and the operators that assign to them.

use tierce_syntax::Atom;
use tierce_syntax::ast::{BinaryOp, Expr, ExprId, ExprKind, LogicalOp, Span};
use tierce_syntax::scope::{PrivateKind, VariableKind};

use super::function::Naming;
use super::outer::Storage;
use super::pattern::Binder;
use super::variables::NameReference;
use super::{Argument, Generator, NO, YES};
use crate::{Const, MAX_LITERAL_KEYS, Register};

/// A property key that has been evaluated.
#[derive(Clone, Copy)]
pub(super) enum PropertyKey {
    /// Never an array index.
    Name(Const),
    Value(Register),
}

impl From<PropertyKey> for Argument {
    fn from(key: PropertyKey) -> Self {
        match key {
            PropertyKey::Name(name) => name.into(),
            PropertyKey::Value(register) => register.into(),
        }
    }
}

/// A place whose parts have been evaluated. `span` is what an error about it should point at.
#[derive(Clone, Copy)]
pub(super) enum Reference {
    Name(NameReference),
    Property { object: Register, key: PropertyKey, span: Span },
    Super { object: Register, key: PropertyKey, this: Register, span: Span },
    Private { object: Register, name: Atom, span: Span },
}

impl Generator<'_> {
    /// Evaluates a target. Its registers survive the evaluation of the code in `later`.
    pub(super) fn reference(&mut self, target: ExprId, later: Span) -> Reference {
        let Expr { kind, span, .. } = self.nodes[target];
        match kind {
            ExprKind::Identifier(name) => Reference::Name(self.resolve(name, span, None)),
            ExprKind::Call { .. } => {
                self.effect(target);
                self.throw_reference_error("Invalid left-hand side in assignment");
                // What follows is unreachable, so any reference will do.
                Reference::Property { object: Register::THIS, key: PropertyKey::Value(Register::THIS), span }
            }
            _ => self.member_reference(target, later, None),
        }
    }

    /// `spare` is a register that the object may be computed in.
    pub(super) fn member_reference(&mut self, member: ExprId, later: Span, spare: Option<Register>) -> Reference {
        let Expr { kind, span: whole, .. } = self.nodes[member];
        let (ExprKind::Member { object, is_optional, .. }
        | ExprKind::Index { object, is_optional, .. }
        | ExprKind::PrivateMember { object, is_optional, .. }) = kind
        else {
            unreachable!("{kind:?} is not a member")
        };
        let is_super = matches!(self.nodes[object].kind, ExprKind::Super);
        let base = match spare {
            _ if is_super => {
                self.code.at(self.nodes[object].span);
                self.this_value(None)
            }
            Some(spare) => self.value_using(object, spare),
            None => self.value(object),
        };
        self.cut_chain_if_nullish(base, is_optional);
        let mut base = self.hold(base, later);
        let name_span = |name| {
            let length = self.template.script.names.bytes(name).len() as u32;
            Span { start: whole.end - length, end: whole.end }
        };
        let (key, span) = match kind {
            ExprKind::PrivateMember { name, .. } => {
                return Reference::Private { object: base, name, span: name_span(name) };
            }
            ExprKind::Member { name, .. } => {
                let span = name_span(name);
                (PropertyKey::Name(self.name(name)), span)
            }
            ExprKind::Index { key, .. } => {
                let span = self.nodes[key].span;
                base = self.hold(base, span);
                let name = self.constant_name(key).map(|name| PropertyKey::Name(self.string(name)));
                (name.unwrap_or_else(|| PropertyKey::Value(self.value_before(key, later))), span)
            }
            _ => unreachable!("{kind:?} is not a member"),
        };
        if !is_super {
            return Reference::Property { object: base, key, span };
        }
        let dst = self.temporary();
        emit!(self, GetPrototype { dst, object: self.hidden_value(Atom::HOME_OBJECT, Some(dst)) });
        Reference::Super { object: dst, key, this: base, span }
    }

    /// A reference that will be read and then written, and so must convert its key only once.
    fn reference_to_modify(&mut self, target: ExprId, later: Span) -> Reference {
        let mut reference = self.reference(target, later);
        if let Reference::Property { object, key: PropertyKey::Value(key), span }
        | Reference::Super { object, key: PropertyKey::Value(key), span, .. } = &mut reference
            && let ExprKind::Index { key: expression, .. } = self.nodes[target].kind
            && may_be_object(self.nodes[expression].kind)
        {
            // A nullish object is an error before the key is looked at.
            self.code.at(*span);
            self.throw_if_nullish(*object, Some(PropertyKey::Value(*key)));
            let dst = self.temporary();
            emit!(self, ToPropertyKey { dst, src: *key, hint: self.code.hint() });
            *key = dst;
        }
        reference
    }

    pub(super) fn get_property(&mut self, dst: Register, object: Register, key: PropertyKey) {
        let site = self.code.site();
        match key {
            PropertyKey::Name(name) => emit!(self, GetProperty { dst, object, name, site }),
            PropertyKey::Value(key) => emit!(self, GetElement { dst, object, key, site }),
        }
    }

    /// The error is that of reading `key`, so that it can name it.
    pub(super) fn throw_if_nullish(&mut self, object: Register, key: Option<PropertyKey>) {
        let present = self.code.label();
        jump!(self, present, JumpIfNullish { src: object, when: NO });
        match key {
            Some(key) => self.with_temporaries(|this| {
                let never = this.temporary();
                this.get_property(never, object, key);
                emit!(this, Throw { src: never });
            }),
            None => self.throw_type_error("Cannot destructure null or undefined"),
        }
        self.code.bind(present);
    }

    pub(super) fn get_named(&mut self, dst: Register, object: Register, name: &str) {
        let name = self.string(name);
        self.get_property(dst, object, PropertyKey::Name(name));
    }

    /// Reads a reference. Gives a variable's own register if it has one, else `dst` or a new temporary.
    pub(super) fn load(&mut self, reference: Reference, dst: Option<Register>) -> Register {
        let span = match reference {
            Reference::Name(name) => return self.load_name(name, dst, false),
            Reference::Property { span, .. } | Reference::Super { span, .. } | Reference::Private { span, .. } => span,
        };
        let dst = dst.unwrap_or_else(|| self.temporary());
        self.code.at(span);
        match reference {
            Reference::Name(_) => {}
            Reference::Property { object, key, .. } => self.get_property(dst, object, key),
            Reference::Super { object, key: PropertyKey::Name(name), this, .. } => {
                emit!(self, GetSuperProperty { dst, object, this, name, site: self.code.site() });
            }
            Reference::Super { object, key, this, .. } => runtime!(self, dst => GetSuperElement(object, key, this)),
            Reference::Private { object, name, .. } => {
                self.with_temporaries(|this| this.load_private(object, name, dst))
            }
        }
        dst
    }

    pub(super) fn store(&mut self, reference: Reference, src: Register) {
        match reference {
            Reference::Name(name) => self.store_name(name, src),
            // The instructions are as strict as the function, and a class's keys and heritage may be stricter.
            Reference::Property { object, key, span } if self.is_strict != self.template.strict => {
                self.code.at(span);
                runtime!(self, SetSuperElement(object, key, src, object, true));
            }
            Reference::Property { object, key: PropertyKey::Name(name), span } => {
                self.code.at(span);
                emit!(self, SetProperty { object, name, src, site: self.code.site() });
            }
            Reference::Property { object, key: PropertyKey::Value(key), span } => {
                self.code.at(span);
                emit!(self, SetElement { object, key, src, site: self.code.site() });
            }
            Reference::Super { object, key, this, span } => {
                self.code.at(span);
                runtime!(self, SetSuperElement(object, key, src, this, self.is_strict));
            }
            Reference::Private { object, name, span } => {
                self.code.at(span);
                self.with_temporaries(|this| this.store_private(object, name, src));
            }
        }
    }

    fn private_kind(&mut self, name: Atom) -> PrivateKind {
        match self.find(name).map(|found| found.declared.kind) {
            Some(VariableKind::Private { kind, .. }) => kind,
            _ => unreachable!("the parser checks that private names are declared"),
        }
    }

    /// Checks the object's brand, and loads one of the functions of a private method or accessor.
    fn private_function(&mut self, object: Register, name: Atom, is_setter: bool, dst: Register) {
        let (brand, site) = (self.hidden_value(name, None), self.code.site());
        emit!(self, GetPrivate { dst: brand, object, key: brand, site });
        if let Some(found) = self.find(name)
            && let Storage::Slot(slot) = found.declared.storage
        {
            self.load_slot(dst, found.environment, slot + 1 + u32::from(is_setter), YES);
        }
    }

    fn load_private(&mut self, object: Register, name: Atom, dst: Register) {
        match self.private_kind(name) {
            PrivateKind::Field => {
                emit!(self, GetPrivate { dst, object, key: self.hidden_value(name, None), site: self.code.site() })
            }
            PrivateKind::Method => self.private_function(object, name, false, dst),
            kind => {
                let getter = self.temporary();
                self.private_function(object, name, false, getter);
                if kind == PrivateKind::Setter {
                    self.throw_type_error(&format!("'{}' was defined without a getter", self.text(name)));
                }
                self.invoke(dst, getter, object, &[]);
            }
        }
    }

    fn store_private(&mut self, object: Register, name: Atom, src: Register) {
        let kind = self.private_kind(name);
        if kind == PrivateKind::Field {
            return emit!(self, SetPrivate { object, key: self.hidden_value(name, None), src, site: self.code.site() });
        }
        let setter = self.temporary();
        self.private_function(object, name, true, setter);
        match kind {
            PrivateKind::Method => {
                self.throw_type_error(&format!("Private method '{}' is not writable", self.text(name)))
            }
            PrivateKind::Getter => {
                self.throw_type_error(&format!("'{}' was defined without a setter", self.text(name)))
            }
            _ => self.invoke(setter, setter, object, &[src]),
        }
    }

    /// Where to compute a value that is about to be stored.
    pub(super) fn register_for(&mut self, reference: Reference) -> Register {
        let own = if let Reference::Name(name) = reference { self.assignable_register(name) } else { None };
        own.unwrap_or_else(|| self.temporary())
    }

    /// The name that assigning to a target gives an anonymous function.
    pub(super) fn naming_of(&self, target: ExprId) -> Naming {
        match self.nodes[target] {
            Expr { kind: ExprKind::Identifier(name), is_parenthesized: false, .. } => Naming::Variable(name),
            _ => Naming::None,
        }
    }

    /// Each of these gives the register that holds the expression's value.
    pub(super) fn assign(&mut self, target: ExprId, value: ExprId) -> Register {
        match self.nodes[target].kind {
            ExprKind::Array { .. } | ExprKind::Object { .. } => {
                let src = self.value_before(value, self.nodes[target].span);
                self.destructure(target, Binder::Assign, src, Some(value));
                return src;
            }
            ExprKind::Member { object, name, .. }
                if matches!(self.nodes[object].kind, ExprKind::This)
                    && self.this_properties.len() < MAX_LITERAL_KEYS
                    && !self.this_properties.contains(&name) =>
            {
                self.this_properties.push(name);
            }
            _ => {}
        }
        let reference = self.reference(target, self.nodes[value].span);
        let src = match reference {
            Reference::Name(name)
                if self.assignable_register(name).is_some() || self.is_anonymous_definition(value) =>
            {
                let dst = self.register_for(reference);
                self.named_value_into(value, &self.naming_of(target), dst);
                dst
            }
            _ => self.value(value),
        };
        self.store(reference, src);
        src
    }

    pub(super) fn compound_assign(&mut self, op: BinaryOp, target: ExprId, value: ExprId, span: Span) -> Register {
        let later = self.nodes[value].span;
        let reference = self.reference_to_modify(target, later);
        let dst = self.register_for(reference);
        let old = self.load(reference, Some(dst));
        let old = self.hold(old, later);
        self.apply_operator(op, old, value, span, dst);
        self.store(reference, dst);
        dst
    }

    pub(super) fn logical_assign(&mut self, op: LogicalOp, target: ExprId, value: ExprId) -> Register {
        let reference = self.reference_to_modify(target, self.nodes[value].span);
        let (dst, done) = (self.register_for(reference), self.code.label());
        let old = self.load(reference, Some(dst));
        self.copy(dst, old);
        self.short_circuit(op, dst, done);
        self.named_value_into(value, &self.naming_of(target), dst);
        self.store(reference, dst);
        self.code.bind(done);
        dst
    }

    /// `old` gets the value from before, as a number.
    pub(super) fn update(&mut self, target: ExprId, is_increment: bool, old: Option<Register>) -> Register {
        let reference = self.reference_to_modify(target, Span::default());
        let dst = self.register_for(reference);
        let mut src = self.load(reference, Some(dst));
        self.code.at(self.nodes[target].span);
        if let Some(old) = old {
            emit!(self, ToNumeric { dst: old, src, hint: self.code.hint() });
            src = old;
        }
        let hint = self.code.hint();
        if is_increment {
            emit!(self, Increment { dst, src, hint })
        } else {
            emit!(self, Decrement { dst, src, hint })
        }
        self.store(reference, dst);
        dst
    }
}

fn may_be_object(kind: ExprKind) -> bool {
    use ExprKind::*;
    !matches!(
        kind,
        Number(_) | String | Template(_) | Binary { .. } | Unary { .. } | Update { .. } | CompoundAssign { .. }
    )
}
