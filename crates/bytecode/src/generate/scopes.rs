//! Entering and leaving scopes: giving each variable a register or a slot, and making environments.

use std::sync::Arc;

use hashbrown::HashMap;
use tierce_syntax::ast::{ExprId, List, ScopeId, Span, Stmt, StmtKind};
use tierce_syntax::scope::{PrivateKind, ScopeKind, Variable, VariableKind, Writes};
use tierce_syntax::{Atom, FunctionKind};

use super::Generator;
use super::emitter::Waypoint;
use super::function::Naming;
use super::outer::{Declared, OuterScope, Storage};
use crate::{Memo, Register};

/// Variables past this many registers go to environments, which bounds frames and the cost of liveness.
const MAX_VARIABLE_REGISTERS: u16 = 2048;

/// A private method or accessor has three slots: its class's brand, then the method or getter, then the setter.
pub(super) const PRIVATE_METHOD_SLOTS: u32 = 3;

/// What is known, where code is being generated, of whether a variable has a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Readiness {
    Ready,
    /// Its declaration lies ahead, and is the only way to the code after it.
    Undeclared,
    /// It has one past the waypoint. Elsewhere it may hold a hole, or `undefined` if it is `this`.
    Checked(Option<Waypoint>),
    /// A `var` in a register that has one past the waypoint. If it is read elsewhere, it must be cleared on entry.
    Unwritten(Option<Waypoint>),
}

pub(super) struct Binding {
    pub name: Atom,
    pub declared: Declared,
    pub readiness: Readiness,
    /// An index into `Scopes::open`.
    pub scope: usize,
    /// The binding of the same name that this one hides.
    pub hidden: Option<u32>,
}

pub(super) struct OpenScope {
    pub kind: ScopeKind,
    pub environment: Option<(Register, Memo)>,
    /// The environment of this scope or of the nearest one around it in the function.
    nearest_environment: Option<Register>,
    pub object_slot: Option<u32>,
    first_binding: usize,
    first_register: u16,
    outer_first_temporary: u16,
    is_seen_by_eval: bool,
    has_only_parameters: bool,
    /// Made when the first function inside needs it.
    description: Option<Option<Arc<OuterScope>>>,
}

#[derive(Default)]
pub(super) struct Scopes {
    pub open: Vec<OpenScope>,
    pub bindings: Vec<Binding>,
    pub innermost: HashMap<Atom, u32>,
    /// The open scopes that have an `object_slot`.
    pub with_objects: Vec<usize>,
    /// Registers from here up are never read by name or after an exception.
    pub first_temporary: u16,
    /// The variable in each register below that, if there is one.
    register_names: Vec<Atom>,
}

/// What the caller of [`Generator::enter_scope_with`] decides about a variable.
#[derive(Clone, Copy)]
pub(super) enum Placement {
    Anywhere,
    /// Its first value arrives in this register, where it stays unless it is captured.
    Arrives(Register),
    Cell,
    /// It belongs to the global object or to the function around an `eval`.
    Elsewhere,
}

impl Generator<'_> {
    pub(super) fn open_scope(&mut self, kind: ScopeKind) {
        let scopes = &mut self.scopes;
        scopes.open.push(OpenScope {
            kind,
            environment: None,
            nearest_environment: scopes.open.last().and_then(|scope| scope.nearest_environment),
            object_slot: None,
            first_binding: scopes.bindings.len(),
            first_register: self.code.top,
            outer_first_temporary: scopes.first_temporary,
            is_seen_by_eval: false,
            has_only_parameters: false,
            description: None,
        });
    }

    pub(super) fn current_scope(&mut self) -> &mut OpenScope {
        self.scopes.open.last_mut().expect("a scope is open")
    }

    pub(super) fn add_binding(&mut self, name: Atom, declared: Declared, readiness: Readiness) {
        let scopes = &mut self.scopes;
        let hidden = scopes.innermost.insert(name, scopes.bindings.len() as u32);
        scopes.bindings.push(Binding { name, declared, readiness, scope: scopes.open.len() - 1, hidden });
    }

    /// Adds a variable that the generator itself needs.
    pub(super) fn add_hidden(&mut self, name: Atom, storage: Storage) {
        let declared = Declared { kind: VariableKind::Implicit, storage, is_fixed: true, has_dead_zone: false };
        self.add_binding(name, declared, Readiness::Ready);
    }

    /// Keeps the registers taken so far from being treated as temporaries, until the current scope is left.
    pub(super) fn pin_registers(&mut self) {
        self.scopes.first_temporary = self.code.top;
    }

    pub(super) fn create_environment(&mut self, slot_count: u32, var_count: u32) -> Register {
        let (dst, first) = (self.temporary(), self.code.memo());
        let parent = self.environment(dst);
        emit!(self, NewEnvironment { dst, parent, slot_count, var_count, first });
        let scope = self.current_scope();
        (scope.environment, scope.nearest_environment) = (Some((dst, first)), Some(dst));
        self.pin_registers();
        dst
    }

    /// The current environment, loaded into `spare` if it is the one that the function closed over.
    pub(super) fn environment(&mut self, spare: Register) -> Register {
        self.scopes.open.last().and_then(|scope| scope.nearest_environment).unwrap_or_else(|| {
            emit!(self, LoadOuterEnvironment { dst: spare });
            spare
        })
    }

    /// Runs `body` inside a scope, if there is one.
    #[inline]
    pub(super) fn in_scope(&mut self, scope: Option<ScopeId>, body: impl FnOnce(&mut Self)) {
        if let Some(scope) = scope {
            self.enter_scope(scope);
        }
        body(self);
        if scope.is_some() {
            self.leave_scope();
        }
    }

    pub(super) fn enter_scope(&mut self, scope: ScopeId) {
        self.enter_scope_with(scope, false, 0, &|_| Placement::Anywhere);
    }

    /// The first `reserved_slots` of the environment are the caller's.
    pub(super) fn enter_scope_with(
        &mut self,
        scope: ScopeId,
        has_only_parameters: bool,
        reserved_slots: u32,
        place: &dyn Fn(&Variable) -> Placement,
    ) {
        let kind = self.nodes[scope].kind;
        self.open_scope(kind);
        self.current_scope().is_seen_by_eval = self.nodes[scope].contains_eval;
        self.current_scope().has_only_parameters = has_only_parameters;
        let has_dead_zone = |variable: &Variable| match variable.kind {
            VariableKind::Let | VariableKind::Const | VariableKind::Using | VariableKind::AwaitUsing => true,
            VariableKind::Parameter => has_only_parameters,
            _ => false,
        };
        // Slots that start as `undefined` come before those that start as holes.
        let mut slot_count = reserved_slots;
        let mut var_count = 0;
        for in_dead_zone in [false, true] {
            var_count = slot_count;
            for variable in
                self.nodes.variables(scope).iter().filter(|variable| has_dead_zone(variable) == in_dead_zone)
            {
                self.declare(variable, place(variable), in_dead_zone, &mut slot_count);
            }
        }
        if slot_count > 0 {
            self.create_environment(slot_count, var_count);
        }
        self.pin_registers();
        if self.current_scope().object_slot.is_some() && kind != ScopeKind::With {
            self.with_temporaries(|this| {
                let variables = this.temporary();
                runtime!(this, variables => NewEvalVariables());
                this.initialize(Atom::EVAL_VARIABLES, variables);
            });
        }
    }

    fn declare(&mut self, variable: &Variable, placement: Placement, has_dead_zone: bool, slot_count: &mut u32) {
        let Variable { name, kind, is_captured, writes } = *variable;
        let slot = *slot_count;
        let storage = match placement {
            Placement::Elsewhere => return,
            Placement::Cell => Storage::Cell(slot),
            _ if is_captured => Storage::Slot(slot),
            Placement::Arrives(register) => Storage::Register(register),
            Placement::Anywhere if self.code.top >= MAX_VARIABLE_REGISTERS => Storage::Slot(slot),
            Placement::Anywhere => Storage::Register(self.temporary()),
        };
        let scope_kind = self.current_scope().kind;
        let mut readiness = match kind {
            VariableKind::DerivedThis => Readiness::Checked(None),
            _ if has_dead_zone && scope_kind == ScopeKind::Switch => Readiness::Checked(None),
            _ if has_dead_zone => Readiness::Undeclared,
            _ => Readiness::Ready,
        };
        if let Storage::Register(dst) = storage {
            let names = &mut self.scopes.register_names;
            names.resize(names.len().max(dst.index() + 1), Atom::EMPTY);
            names[dst.index()] = name;
            match kind {
                // Nothing can have used the register between the function's entry and its first scope.
                VariableKind::Var | VariableKind::BlockFunctionVar
                    if self.scopes.open.len() == 1 && scope_kind != ScopeKind::Function(FunctionKind::StaticBlock) =>
                {
                    readiness = Readiness::Unwritten(None);
                }
                VariableKind::Var | VariableKind::BlockFunctionVar | VariableKind::DerivedThis => {
                    emit!(self, LoadUndefined { dst });
                }
                _ if readiness == Readiness::Checked(None) => emit!(self, LoadHole { dst }),
                _ => {}
            }
        } else {
            let is_method = matches!(kind, VariableKind::Private { kind, .. } if kind != PrivateKind::Field);
            *slot_count += if is_method { PRIVATE_METHOD_SLOTS } else { 1 };
        }
        if name == Atom::WITH_OBJECT || name == Atom::EVAL_VARIABLES {
            self.current_scope().object_slot = Some(slot);
            self.scopes.with_objects.push(self.scopes.open.len() - 1);
        }
        let is_fixed = writes != Writes::Many || matches!(kind, VariableKind::Const | VariableKind::FunctionName);
        self.add_binding(name, Declared { kind, storage, is_fixed, has_dead_zone }, readiness);
    }

    pub(super) fn leave_scope(&mut self) {
        let scopes = &mut self.scopes;
        let scope = scopes.open.pop().expect("a scope is open");
        for binding in scopes.bindings.drain(scope.first_binding..).rev() {
            match binding.hidden {
                Some(hidden) => scopes.innermost.insert(binding.name, hidden),
                None => scopes.innermost.remove(&binding.name),
            };
        }
        if scope.object_slot.is_some() {
            scopes.with_objects.pop();
        }
        scopes.first_temporary = scope.outer_first_temporary;
        scopes.register_names.truncate(scope.first_register.into());
        self.code.top = scope.first_register;
    }

    /// Creates the functions that a list of statements declares.
    pub(super) fn hoist_functions(&mut self, statements: List<Stmt>) {
        for statement in self.nodes.list(statements) {
            match self.nodes[statement].kind {
                StmtKind::Function { name, function, .. } => self.with_temporaries(|this| {
                    let dst = this.register_to_initialize(name);
                    this.closure(function, &Naming::Variable(name), None, dst);
                    if this.current_scope().kind.holds_vars() {
                        this.store_var(name, dst, false);
                    } else {
                        this.initialize(name, dst);
                    }
                }),
                StmtKind::Case { body, .. } => self.hoist_functions(body),
                _ => {}
            }
        }
    }

    /// Describes the open scopes, for a function made here.
    pub(super) fn describe_scopes(&mut self) -> Option<Arc<OuterScope>> {
        let Scopes { open, bindings, .. } = &mut self.scopes;
        let first_new = open.iter().rposition(|scope| scope.description.is_some()).map_or(0, |index| index + 1);
        let mut chain = match first_new.checked_sub(1) {
            Some(described) => open[described].description.clone().flatten(),
            None => self.template.outer.clone(),
        };
        for index in first_new..open.len() {
            let end = open.get(index + 1).map_or(bindings.len(), |next| next.first_binding);
            let scope = &mut open[index];
            let variables: HashMap<Atom, Declared> = bindings[scope.first_binding..end]
                .iter()
                .filter(|binding| !matches!(binding.declared.storage, Storage::Register(_)))
                .map(|binding| (binding.name, binding.declared))
                .collect();
            if !variables.is_empty() || scope.environment.is_some() || scope.is_seen_by_eval {
                chain = Some(Arc::new(OuterScope {
                    parent: chain,
                    kind: scope.kind,
                    has_environment: scope.environment.is_some(),
                    has_only_parameters: scope.has_only_parameters,
                    names: self.template.script.names.clone(),
                    variables,
                    object_slot: scope.object_slot,
                }));
            }
            scope.description = Some(chain.clone());
        }
        chain
    }

    /// A register to build a value in over several steps: `dst` itself, unless something could see it half done.
    pub(super) fn scratch_for(&mut self, dst: Register) -> Register {
        if dst.0 >= self.scopes.first_temporary { dst } else { self.temporary() }
    }

    /// Keeps the value in `register` through the evaluation of the code in `span`, which may assign to its variable.
    pub(super) fn hold(&mut self, register: Register, span: Span) -> Register {
        match self.scopes.register_names.get(register.index()) {
            Some(&name) if self.nodes.assigns_within(name, span) => {
                let dst = self.temporary();
                self.copy(dst, register);
                dst
            }
            _ => register,
        }
    }

    /// Evaluates an expression into a register that evaluating `later` leaves alone.
    pub(super) fn value_before(&mut self, expression: ExprId, later: Span) -> Register {
        let register = self.value(expression);
        self.hold(register, later)
    }
}
