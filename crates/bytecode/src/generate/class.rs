//! Classes.
//!
//! The fields of a class become one function that runs on each instance, and its static fields and blocks another
//! that runs once. Each closes over an environment with its home object and its computed keys.

use tierce_syntax::Atom;
use tierce_syntax::ast::{Class, Id, Initializer, Key, Property, PropertyKind, ScopeId, Span};
use tierce_syntax::scope::{PrivateKind, ScopeKind, VariableKind};

use super::assignment::PropertyKey;
use super::call::Prepared;
use super::function::{Naming, role_of};
use super::outer::Storage;
use super::scopes::Placement;
use super::{Generator, YES};
use crate::{FunctionKind, MethodRole, Register, Window};

/// An initializer function, and the environment to put its computed keys in.
#[derive(Clone, Copy)]
struct Fields {
    function: Register,
    environment: Register,
    /// The home object is in slot 0.
    last_slot: u32,
}

impl Generator<'_> {
    #[inline(never)]
    pub(super) fn class(&mut self, id: Id<Class>, naming: &Naming, dst: Register) {
        let class = &self.nodes[id];
        let own_name = class.name.map(Naming::Variable);
        let was_strict = std::mem::replace(&mut self.is_strict, true);
        let [constructor, prototype, heritage] = [(); 3].map(|()| self.temporary());
        self.in_scope(class.name_scope, |this| {
            match class.heritage {
                Some(expression) => {
                    this.value_into(expression, heritage);
                    this.code.at(this.nodes[expression].span);
                }
                None => emit!(this, LoadUndefined { dst: heritage }),
            }
            runtime!(this, prototype => NewClassPrototype(class.heritage.is_some(), heritage));
            this.in_scope(class.private_scope, |this| {
                if let Some(scope) = class.private_scope {
                    this.create_private_names(scope);
                }
                this.class_body(class, own_name.as_ref().unwrap_or(naming), [constructor, prototype, heritage]);
            });
        });
        self.is_strict = was_strict;
        self.copy(dst, constructor);
    }

    fn class_body(&mut self, class: &Class, naming: &Naming, [constructor, prototype, heritage]: [Register; 3]) {
        let mut instance_fields = self.initializer(class, false, prototype);
        self.constructor(class, naming, prototype, instance_fields.map(|fields| fields.function), constructor);
        if let Naming::Key(key) = *naming {
            runtime!(self, SetFunctionName(constructor, key, MethodRole::Value));
        }
        runtime!(self, LinkClass(constructor, prototype, heritage));
        let mut static_fields = self.initializer(class, true, constructor);
        for member in self.nodes.list(class.members) {
            let member = self.nodes[member];
            let (home, fields) =
                if member.is_static { (constructor, &mut static_fields) } else { (prototype, &mut instance_fields) };
            self.with_temporaries(|this| this.class_member(member, home, fields));
        }
        if let Some(name) = class.name {
            self.initialize(name, constructor);
        }
        if let Some(Fields { function, .. }) = static_fields {
            self.code.at(Span { end: class.span.start, ..class.span });
            self.invoke(function, function, constructor, &[]);
        }
    }

    /// Gives each private field a symbol. Methods and accessors share one, the brand, with the others on their side.
    fn create_private_names(&mut self, scope: ScopeId) {
        let top = self.code.top;
        let (symbol, mut brands) = (self.temporary(), [None, None]);
        for variable in self.nodes.variables(scope) {
            let VariableKind::Private { kind, is_static } = variable.kind else { continue };
            let create = |this: &mut Self, dst| {
                // Errors quote the description, and a brand cannot tell which of its methods was asked for.
                let description = if kind == PrivateKind::Field {
                    this.name(variable.name)
                } else {
                    this.string("(a method or accessor)")
                };
                runtime!(this, dst => NewPrivateSymbol(description));
                dst
            };
            let key = match kind {
                PrivateKind::Field => create(self, symbol),
                _ => *brands[usize::from(is_static)].get_or_insert_with(|| {
                    let brand = self.temporary();
                    create(self, brand)
                }),
            };
            self.initialize(variable.name, key);
        }
        self.code.top = top;
    }

    fn constructor(
        &mut self,
        class: &Class,
        naming: &Naming,
        prototype: Register,
        fields: Option<Register>,
        dst: Register,
    ) {
        let record = class.constructor.map(|function| self.nodes[function].record);
        if fields.is_some() || record.is_some_and(|record| record.uses_home_object) {
            self.enter_home_scope(prototype, 1);
        } else {
            self.open_scope(ScopeKind::Block);
        }
        // Declared even when absent, to hide the initializer of a class around this one.
        self.add_hidden(Atom::FIELD_INITIALIZER, if fields.is_some() { Storage::Slot(1) } else { Storage::Absent });
        if let Some(fields) = fields {
            self.initialize(Atom::FIELD_INITIALIZER, fields);
        }
        let mut template = self.inner_template(class.span, naming);
        template.kind =
            if class.heritage.is_some() { FunctionKind::DerivedConstructor } else { FunctionKind::BaseConstructor };
        let is_field = |&member: &Id<Property>| {
            matches!(self.nodes[member], Property { kind: PropertyKind::Field(_), is_static: false, .. })
        };
        template.field_count = self.nodes.list(class.members).filter(is_field).count().try_into().unwrap_or(u16::MAX);
        self.instantiate(
            record.into_iter().fold(template, |template, record| template.for_record(record)),
            class.constructor,
            dst,
        );
        self.leave_scope();
    }

    /// The constructor of a class that has none in its source.
    pub(super) fn default_constructor(&mut self) {
        let is_derived = self.template.kind == FunctionKind::DerivedConstructor;
        self.prologue.rest = is_derived.then(|| self.temporary());
        let new_target = self.temporary();
        self.prologue.new_target = Some(new_target);
        self.pin_registers();
        self.start_constructor();
        let result = self.undefined();
        if let Some(arguments) = self.prologue.rest {
            self.with_temporaries(|this| {
                let window = Window { argument_count: 1, ..this.open_window(result) };
                emit!(this, GetPrototype { dst: window.callee(), object: Register::CALLEE });
                emit!(this, Move { dst: this.temporary(), src: arguments });
                this.finish_construct(Prepared { window, is_spread: true }, new_target, result);
            });
            self.initialize_fields(result);
        }
        emit!(self, Return { src: result });
    }

    fn class_member(
        &mut self,
        Property { key, kind, start, .. }: Property,
        home: Register,
        fields: &mut Option<Fields>,
    ) {
        match (key, kind) {
            (Key::Private(name), PropertyKind::Method(function)) => {
                let method = self.temporary();
                self.closure(function, &Naming::Variable(name), Some(home), method);
                let is_setter = role_of(self.nodes[function].record.kind) == MethodRole::Setter;
                if let Some(found) = self.find(name)
                    && let Storage::Slot(slot) = found.declared.storage
                {
                    self.store_slot(found.environment, slot + 1 + u32::from(is_setter), method);
                }
            }
            (_, PropertyKind::Method(function)) => {
                let (evaluated, method) = (self.property_key(key), self.temporary());
                self.closure(function, &self.naming_by_key(key, evaluated), Some(home), method);
                self.code.at(Span { start, end: start });
                runtime!(self, DefineMethod(home, evaluated, method, role_of(self.nodes[function].record.kind), false));
            }
            (Key::Computed(_), PropertyKind::Field(_)) => {
                if let (PropertyKey::Value(src), Some(fields)) = (self.property_key(key), fields) {
                    fields.last_slot += 1;
                    emit!(self, SetScoped { environment: fields.environment, slot: fields.last_slot, src });
                }
            }
            _ => {}
        }
    }

    /// Makes the initializer of one side of a class, if it has anything to do.
    fn initializer(&mut self, class: &Class, is_static: bool, home: Register) -> Option<Fields> {
        let nodes = self.nodes;
        let members =
            nodes.list(class.members).map(|member| &nodes[member]).filter(|member| member.is_static == is_static);
        let brand = members.clone().find_map(|member| match (member.key, member.kind) {
            (Key::Private(name), PropertyKind::Method(_)) => Some(name),
            _ => None,
        });
        let fields = members.filter(|member| !matches!(member.kind, PropertyKind::Method(_)));
        if brand.is_none() && fields.clone().next().is_none() {
            return None;
        }
        let function = self.temporary();
        let key_count = fields.clone().filter(|member| matches!(member.key, Key::Computed(_))).count();
        let environment = self.enter_home_scope(home, key_count as u32);
        let name = if is_static { "<static_initializer>" } else { "<instance_members_initializer>" };
        let template = self.inner_template(class.span, &Naming::Text(name.into()));
        let compiled = Generator::run(&template, self.ast, self.options, |this| this.initializer_body(brand, fields));
        match compiled {
            Ok(bytecode) => _ = template.set_bytecode(bytecode),
            Err(failure) => self.fail(failure),
        }
        self.instantiate(template, None, function);
        self.leave_scope();
        // The environment is still needed for the keys.
        self.code.top = environment.0 + 1;
        Some(Fields { function, environment, last_slot: 0 })
    }

    fn initializer_body<'p>(&mut self, brand: Option<Atom>, fields: impl Iterator<Item = &'p Property>) {
        let object = Register::THIS;
        self.pin_registers();
        if let Some(brand) = brand {
            self.with_temporaries(|this| {
                let (key, src) = (this.hidden_value(brand, None), this.undefined());
                emit!(this, DefinePrivate { object, key, src, site: this.code.site() });
            });
        }
        let mut last_slot = 0;
        for &Property { key, kind, start, .. } in fields {
            self.with_temporaries(|this| match kind {
                PropertyKind::StaticBlock { body, scope } => this.as_method(scope, |this| {
                    this.hoist_functions(body);
                    this.disposing(Some(scope), |this| this.statements(body));
                }),
                PropertyKind::Field(initializer) => this.field(key, initializer, start, &mut last_slot),
                _ => {}
            });
        }
        emit!(self, Return { src: self.undefined() });
    }

    fn field(&mut self, key: Key, initializer: Option<Initializer>, start: u32, last_slot: &mut u32) {
        let evaluated = match key {
            Key::Private(name) => PropertyKey::Value(self.hidden_value(name, None)),
            Key::Computed(_) => {
                let dst = self.temporary();
                *last_slot += 1;
                emit!(self, GetOuter { dst, depth: 0, slot: *last_slot, fixed: YES });
                PropertyKey::Value(dst)
            }
            _ => self.property_key(key),
        };
        let (object, src) = (Register::THIS, self.temporary());
        match initializer {
            Some(Initializer { value, scope }) => {
                self.as_method(scope, |this| this.named_value_into(value, &this.naming_by_key(key, evaluated), src));
            }
            None => emit!(self, LoadUndefined { dst: src }),
        }
        self.code.at(Span { start, end: start });
        match (key, evaluated) {
            (Key::Private(_), PropertyKey::Value(key)) => {
                emit!(self, DefinePrivate { object, key, src, site: self.code.site() })
            }
            _ => self.define(object, evaluated, src),
        }
    }

    /// Runs a field's initializer or a static block in its scope, as if it were a method called on `this`.
    fn as_method(&mut self, scope: ScopeId, body: impl FnOnce(&mut Self)) {
        self.enter_scope_with(scope, false, 0, &|variable| {
            if variable.name == Atom::THIS { Placement::Arrives(Register::THIS) } else { Placement::Anywhere }
        });
        self.initialize_if_declared(Atom::THIS, Register::THIS);
        if self.is_declared_here(Atom::NEW_TARGET) {
            let undefined = self.undefined();
            self.initialize(Atom::NEW_TARGET, undefined);
        }
        body(self);
        self.leave_scope();
    }
}
