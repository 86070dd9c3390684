//! Finding what a name means, and reading, writing and initializing it.

use tierce_syntax::Atom;
use tierce_syntax::ast::Span;
use tierce_syntax::scope::{ScopeKind, VariableKind};

use super::outer::{Declared, OuterScope, Storage};
use super::scopes::Readiness;
use super::{Generator, NO, YES};
use crate::{Flag, Memo, Register};

#[derive(Clone, Copy)]
pub(super) enum Environment {
    Own(Register),
    /// So many parents above the one that the function closed over.
    Outer(u16),
}

/// A variable that some scope declares.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub declared: Declared,
    /// Meaningless unless the variable is stored there.
    pub environment: Environment,
    /// An index into the function's own bindings, if it is one of them.
    binding: Option<u32>,
}

/// An object that may bind a name, and so hide what the scopes beyond it declare.
#[derive(Clone, Copy)]
struct BindingObject {
    environment: Environment,
    slot: u32,
    is_with: bool,
}

/// A name that has been resolved.
#[derive(Clone, Copy)]
pub(super) struct NameReference {
    name: Atom,
    span: Span,
    /// Absent for a global.
    found: Option<Found>,
    /// Holds the object that binds the name, or `undefined`, if there are any that could.
    base: Option<Register>,
}

impl Generator<'_> {
    fn own_binding(&self, index: u32) -> Found {
        let binding = &self.scopes.bindings[index as usize];
        let environment = self.scopes.open[binding.scope].environment.map_or(Register::CALLEE, |own| own.0);
        Found { declared: binding.declared, environment: Environment::Own(environment), binding: Some(index) }
    }

    /// Finds a declaration, and the objects to ask before it.
    fn search(&mut self, name: Atom, objects: &mut Vec<BindingObject>) -> Option<Found> {
        // The name of a function expression lies outside the variables that `eval` adds to the function.
        let is_outermost = |declared: Declared| declared.kind == VariableKind::FunctionName;
        let own = self.scopes.innermost.get(&name).copied();
        let binding = own.map(|index| &self.scopes.bindings[index as usize]);
        let first_in_the_way =
            binding.map_or(0, |binding| binding.scope + usize::from(!is_outermost(binding.declared)));
        for &index in self.scopes.with_objects.iter().rev().take_while(|&&index| index >= first_in_the_way) {
            let scope = &self.scopes.open[index];
            objects.extend(scope.environment.zip(scope.object_slot).map(|((register, _), slot)| BindingObject {
                environment: Environment::Own(register),
                slot,
                is_with: scope.kind == ScopeKind::With,
            }));
        }
        if let Some(index) = own {
            return Some(self.own_binding(index));
        }
        let template = self.template;
        for (scope, environment) in self.outer_scopes() {
            let Some(environment) = environment else {
                self.fail_as_too_deep();
                break;
            };
            let declared = scope.find(name, &template.script.names);
            if let Some(slot) = scope.object_slot
                && declared.is_none_or(is_outermost)
            {
                objects.push(BindingObject { environment, slot, is_with: scope.kind == ScopeKind::With });
            }
            if let Some(declared) = declared {
                return Some(Found { declared, environment, binding: None });
            }
        }
        None
    }

    /// Finds a declaration that no object can hide.
    pub(super) fn find(&mut self, name: Atom) -> Option<Found> {
        self.search(name, &mut Vec::new())
    }

    /// Whether a name is certain to mean the global of that name.
    pub(super) fn is_global(&mut self, name: Atom) -> bool {
        let mut objects = Vec::new();
        self.search(name, &mut objects).is_none() && objects.is_empty()
    }

    /// Resolves a name. For a call, `this` gets the object of the `with` that binds it, or `undefined`.
    pub(super) fn resolve(&mut self, name: Atom, span: Span, this: Option<Register>) -> NameReference {
        let mut objects = Vec::new();
        let found = self.search(name, &mut objects);
        let base = (!objects.is_empty()).then(|| self.find_binding_object(name, span, &objects, this));
        NameReference { name, span, found, base }
    }

    fn find_binding_object(
        &mut self,
        name: Atom,
        span: Span,
        objects: &[BindingObject],
        this: Option<Register>,
    ) -> Register {
        let (base, done) = (self.temporary(), self.code.label());
        self.code.at(span);
        self.with_temporaries(|generator| {
            let has = generator.temporary();
            for object in objects {
                generator.load_slot(base, object.environment, object.slot, YES);
                if let Some(this) = this {
                    generator.load_argument(this, object.is_with.then_some(base).into());
                }
                runtime!(generator, has => HasBinding(base, generator.name(name)));
                jump!(generator, done, JumpIfTruthy { src: has, when: YES });
            }
        });
        [Some(base), this].into_iter().flatten().for_each(|dst| emit!(self, LoadUndefined { dst }));
        self.code.bind(done);
        base
    }

    pub(super) fn load_slot(&mut self, dst: Register, environment: Environment, slot: u32, fixed: Flag) {
        match environment {
            Environment::Own(environment) => emit!(self, GetScoped { dst, environment, slot, fixed }),
            Environment::Outer(depth) => emit!(self, GetOuter { dst, depth, slot, fixed }),
        }
    }

    pub(super) fn store_slot(&mut self, environment: Environment, slot: u32, src: Register) {
        match environment {
            Environment::Own(environment) => emit!(self, SetScoped { environment, slot, src }),
            Environment::Outer(depth) => emit!(self, SetOuter { depth, slot, src }),
        }
    }

    fn global_memo(&mut self, name: Atom, is_store: bool) -> Memo {
        *self.global_memos.entry((name, is_store)).or_insert_with(|| self.code.memo())
    }

    /// Whether the variable is certain to have been initialized.
    pub(super) fn is_ready(&self, found: Found) -> bool {
        match found.binding.map(|index| self.scopes.bindings[index as usize].readiness) {
            Some(Readiness::Undeclared) => false,
            Some(Readiness::Checked(since)) => since.is_some_and(|since| self.code.has_passed(since)),
            Some(Readiness::Ready | Readiness::Unwritten(_)) => true,
            None => !found.declared.has_dead_zone && found.declared.kind != VariableKind::DerivedThis,
        }
    }

    /// Throws if a variable in a register is in its dead zone.
    fn check_register(&mut self, found: Found, src: Register) {
        if found.declared.has_dead_zone && !self.is_ready(found) {
            if found
                .binding
                .is_some_and(|index| self.scopes.bindings[index as usize].readiness == Readiness::Undeclared)
            {
                // Nothing has written the register, and this will throw.
                emit!(self, LoadHole { dst: src });
            }
            emit!(self, CheckInitialized { src });
        }
    }

    /// Reads a declared variable. Gives its own register if it has one, else `dst` or a new temporary.
    pub(super) fn read(&mut self, found: Found, dst: Option<Register>) -> Register {
        if let Storage::Register(register) = found.declared.storage {
            self.check_register(found, register);
            if let Some(binding) = found.binding.map(|index| &mut self.scopes.bindings[index as usize])
                && let Readiness::Unwritten(since) = binding.readiness
                && !since.is_some_and(|since| self.code.has_passed(since))
            {
                binding.readiness = Readiness::Ready;
                self.code.cleared_on_entry.push(register);
            }
            return register;
        }
        let dst = dst.unwrap_or_else(|| self.temporary());
        match found.declared.storage {
            Storage::Slot(slot) => self.load_slot(dst, found.environment, slot, Flag::new(found.declared.is_fixed)),
            Storage::Cell(slot) => self.with_temporaries(|this| {
                let binding = this.scratch_for(dst);
                this.load_slot(binding, found.environment, slot, YES);
                emit!(this, GetBinding { dst, binding });
            }),
            Storage::Absent | Storage::Register(_) => emit!(self, LoadUndefined { dst }),
        }
        dst
    }

    /// Writes a declared variable without any check.
    pub(super) fn write(&mut self, found: Found, src: Register) {
        match found.declared.storage {
            Storage::Register(dst) => self.copy(dst, src),
            Storage::Slot(slot) => self.store_slot(found.environment, slot, src),
            Storage::Cell(slot) => self.with_temporaries(|this| {
                let binding = this.temporary();
                this.load_slot(binding, found.environment, slot, YES);
                emit!(this, SetBinding { binding, src });
            }),
            Storage::Absent => {}
        }
        if let Some(binding) = found.binding.map(|index| &mut self.scopes.bindings[index as usize])
            && let Readiness::Checked(since) | Readiness::Unwritten(since) = &mut binding.readiness
            && !since.is_some_and(|since| self.code.has_passed(since))
        {
            *since = Some(self.code.waypoint());
        }
    }

    /// Reads a name, as [`Self::read`] does. With `or_undefined`, a missing global is no error.
    pub(super) fn load_name(
        &mut self,
        reference: NameReference,
        dst: Option<Register>,
        or_undefined: bool,
    ) -> Register {
        let NameReference { name, span, found, base } = reference;
        self.code.at(span);
        if let Some(base) = base {
            let dst = dst.unwrap_or_else(|| self.temporary());
            let (declared, done) = (self.code.label(), self.code.label());
            jump!(self, declared, JumpIfUndefined { src: base, when: YES });
            runtime!(self, dst => GetBindingValue(base, self.name(name), self.is_strict));
            self.code.jump(done);
            self.code.bind(declared);
            let value = self.load_name(NameReference { base: None, ..reference }, Some(dst), or_undefined);
            self.copy(dst, value);
            self.code.bind(done);
            return dst;
        }
        if let Some(found) = found {
            return self.read(found, dst);
        }
        let dst = dst.unwrap_or_else(|| self.temporary());
        if name == Atom::UNDEFINED {
            emit!(self, LoadUndefined { dst });
        } else {
            let or_undefined = Flag::new(or_undefined);
            emit!(self, GetGlobal { dst, name: self.name(name), binding: self.global_memo(name, false), or_undefined });
        }
        dst
    }

    /// The register that an assignment to the name could compute its value straight into.
    pub(super) fn assignable_register(&self, reference: NameReference) -> Option<Register> {
        let found = reference.found.filter(|&found| reference.base.is_none() && self.is_ready(found))?;
        match found.declared.storage {
            Storage::Register(register) if !is_immutable(found.declared.kind) => Some(register),
            _ => None,
        }
    }

    pub(super) fn store_name(&mut self, reference: NameReference, src: Register) {
        let NameReference { name, span, found, base } = reference;
        self.code.at(span);
        if let Some(base) = base {
            let (declared, done) = (self.code.label(), self.code.label());
            jump!(self, declared, JumpIfUndefined { src: base, when: YES });
            runtime!(self, SetBindingValue(base, self.name(name), src, self.is_strict));
            self.code.jump(done);
            self.code.bind(declared);
            self.store_name(NameReference { base: None, ..reference }, src);
            return self.code.bind(done);
        }
        let Some(found) = found else {
            if self.is_strict != self.template.strict {
                return runtime!(self, SetGlobalStrictly(self.name(name), src));
            }
            return emit!(self, SetGlobal { name: self.name(name), src, binding: self.global_memo(name, true) });
        };
        if !self.is_ready(found) {
            self.with_temporaries(|this| this.read(found, None));
        }
        if !is_immutable(found.declared.kind) {
            self.write(found, src);
        } else if self.is_strict || found.declared.kind != VariableKind::FunctionName {
            self.throw_type_error("Assignment to constant variable.");
        }
    }

    pub(super) fn delete_name(&mut self, name: Atom, span: Span, dst: Register) {
        let reference = self.resolve(name, span, None);
        let (declared, done) = (self.code.label(), self.code.label());
        if let Some(base) = reference.base {
            jump!(self, declared, JumpIfUndefined { src: base, when: YES });
            runtime!(self, dst => DeleteProperty(base, self.name(name), false));
            self.code.jump(done);
        }
        self.code.bind(declared);
        match reference.found {
            Some(_) => emit!(self, LoadBoolean { dst, value: NO }),
            None => runtime!(self, dst => DeleteGlobal(self.name(name))),
        }
        self.code.bind(done);
    }

    /// Where best to compute the first value of a variable of the current scope.
    pub(super) fn register_to_initialize(&mut self, name: Atom) -> Register {
        match self.scopes.innermost.get(&name).map(|&index| self.scopes.bindings[index as usize].declared.storage) {
            Some(Storage::Register(register)) => register,
            _ => self.temporary(),
        }
    }

    /// Gives a variable of this function, or a lexical global, its first value.
    pub(super) fn initialize(&mut self, name: Atom, src: Register) {
        let Some(&index) = self.scopes.innermost.get(&name) else {
            return runtime!(self, InitializeGlobalLexical(self.name(name), src));
        };
        self.write(self.own_binding(index), src);
        let readiness = &mut self.scopes.bindings[index as usize].readiness;
        if *readiness == Readiness::Undeclared {
            *readiness = Readiness::Ready;
        }
    }

    /// Initializes a variable if the current scope has it.
    pub(super) fn initialize_if_declared(&mut self, name: Atom, src: Register) {
        if self.is_declared_here(name) {
            self.initialize(name, src);
        }
    }

    pub(super) fn is_declared_here(&self, name: Atom) -> bool {
        let scopes = &self.scopes;
        scopes.innermost.get(&name).is_some_and(|&index| scopes.bindings[index as usize].scope + 1 == scopes.open.len())
    }

    /// Reads the variable that one of the current scope hides, if this function has one.
    pub(super) fn read_hidden(&mut self, name: Atom) -> Option<Register> {
        let hidden = self.scopes.bindings[*self.scopes.innermost.get(&name)? as usize].hidden?;
        let found = Some(self.own_binding(hidden)).filter(|found| found.declared.kind != VariableKind::FunctionName)?;
        Some(self.read(found, None))
    }

    /// Assigns a declared function to its `var`, past any block, `catch` or `with` in between.
    pub(super) fn store_var(&mut self, name: Atom, src: Register, is_from_block: bool) {
        let mut own = self.scopes.innermost.get(&name).copied();
        while let Some(index) = own {
            let binding = &self.scopes.bindings[index as usize];
            if self.scopes.open[binding.scope].kind.holds_vars() {
                return self.write(self.own_binding(index), src);
            }
            own = binding.hidden;
        }
        match self.eval_var_home(name) {
            VarHome::Blocked => {}
            VarHome::Declared(found) => self.write(found, src),
            VarHome::Object(environment, slot) => self.with_temporaries(|this| {
                let variables = this.temporary();
                this.load_slot(variables, environment, slot, YES);
                runtime!(this, SetBindingValue(variables, this.name(name), src, false));
            }),
            VarHome::Global if is_from_block => runtime!(self, SetBlockFunctionGlobal(self.name(name), src)),
            VarHome::Global => {
                self.store_name(NameReference { name, span: Span::default(), found: None, base: None }, src)
            }
        }
    }

    /// Where a `var` of a script or a sloppy `eval` goes.
    ///
    /// <https://tc39.es/ecma262/#sec-evaldeclarationinstantiation>
    pub(super) fn eval_var_home(&self, name: Atom) -> VarHome {
        for (scope, environment) in self.outer_scopes() {
            let Some(environment) = environment else { break };
            let declared = scope.find(name, &self.template.script.names);
            let holds_vars = matches!(scope.kind, ScopeKind::Function(_) | ScopeKind::Body);
            match declared {
                Some(declared) if declared.kind.is_lexical() => return VarHome::Blocked,
                // An `eval` among the parameters declares outside them, and may not clash with them.
                Some(declared) if holds_vars && declared.has_dead_zone => return VarHome::Blocked,
                Some(Declared { kind: VariableKind::Arguments, .. }) if scope.has_only_parameters => {
                    return VarHome::Blocked;
                }
                Some(declared) if holds_vars && declared.kind != VariableKind::FunctionName => {
                    return VarHome::Declared(Found { declared, environment, binding: None });
                }
                _ => {}
            }
            if holds_vars && let Some(slot) = scope.object_slot {
                return VarHome::Object(environment, slot);
            }
        }
        VarHome::Global
    }

    /// Reads `this`, as [`Self::read`] does.
    pub(super) fn this_value(&mut self, dst: Option<Register>) -> Register {
        let Some(found) = self.find(Atom::THIS) else {
            let dst = dst.unwrap_or_else(|| self.temporary());
            runtime!(self, dst => GlobalThis());
            return dst;
        };
        if self.is_ready(found) {
            return self.read(found, dst);
        }
        let (this, bound) = (self.read(found, None), self.code.label());
        jump!(self, bound, JumpIfUndefined { src: this, when: NO });
        self.throw_reference_error("Must call super constructor in derived class before accessing 'this'");
        self.code.bind(bound);
        this
    }

    /// Reads a variable that no source can spell, as [`Self::read`] does. It is `undefined` if nothing declares it.
    pub(super) fn hidden_value(&mut self, name: Atom, dst: Option<Register>) -> Register {
        match self.find(name) {
            Some(found) => self.read(found, dst),
            None => self.undefined(),
        }
    }
}

impl<'a> Generator<'a> {
    /// Each scope around the function with its environment, unless that is too far away to address.
    fn outer_scopes(&self) -> impl Iterator<Item = (&'a OuterScope, Option<Environment>)> + use<'a> {
        OuterScope::chain(self.template.outer.as_ref()).scan(0usize, |depth, scope| {
            let environment = u16::try_from(*depth).ok().map(Environment::Outer);
            *depth += usize::from(scope.has_environment);
            Some((scope, environment))
        })
    }
}

pub(super) enum VarHome {
    /// A lexical declaration is in the way.
    Blocked,
    Declared(Found),
    /// The object in this slot.
    Object(Environment, u32),
    Global,
}

impl NameReference {
    /// Whether an object may bind the name.
    pub fn is_dynamic(&self) -> bool {
        self.base.is_some()
    }
}

fn is_immutable(kind: VariableKind) -> bool {
    use VariableKind::*;
    matches!(kind, Const | Using | AwaitUsing | Import | FunctionName)
}
