//! What a function knows of the scopes around it. It is immutable and shared, and outlives the compilation of those.

use std::sync::Arc;

use hashbrown::HashMap;
use tierce_syntax::scope::{ScopeKind, VariableKind};
use tierce_syntax::{Atom, FunctionKind, Names};

use crate::Register;

/// Where a variable's value is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Storage {
    Register(Register),
    /// A slot of its scope's environment.
    Slot(u32),
    /// A module's binding cell, which is in this slot.
    Cell(u32),
    /// Nowhere: it is always `undefined`.
    Absent,
}

#[derive(Clone, Copy)]
pub(crate) struct Declared {
    pub(super) kind: VariableKind,
    pub(super) storage: Storage,
    /// Whether it keeps the first value other than `undefined` that it gets.
    pub(super) is_fixed: bool,
    pub(super) has_dead_zone: bool,
}

/// A scope with something that inner functions can reach. The others are left out of the chain.
pub(crate) struct OuterScope {
    pub(super) parent: Option<Arc<OuterScope>>,
    pub(super) kind: ScopeKind,
    pub(super) has_environment: bool,
    /// Whether it is a function's scope that has the body's inside it.
    pub(super) has_only_parameters: bool,
    /// The table that the keys belong to. Code in an `eval` has another.
    pub(super) names: Arc<Names>,
    pub(super) variables: HashMap<Atom, Declared>,
    /// The slot of the object of a `with`, or of the variables that `eval` has declared.
    pub(super) object_slot: Option<u32>,
}

impl OuterScope {
    pub fn chain(innermost: Option<&Arc<OuterScope>>) -> impl Iterator<Item = &OuterScope> {
        std::iter::successors(innermost.map(|scope| &**scope), |scope| scope.parent.as_deref())
    }

    /// The kind of function, if this is the scope of one that is not an arrow.
    pub fn this_function(&self) -> Option<FunctionKind> {
        match self.kind {
            ScopeKind::Function(kind) if kind != FunctionKind::Arrow => Some(kind),
            _ => None,
        }
    }

    pub(super) fn find(&self, name: Atom, names: &Arc<Names>) -> Option<Declared> {
        if Arc::ptr_eq(names, &self.names) || name.is_predefined() {
            self.variables.get(&name).copied()
        } else {
            self.find_by_text(names.bytes(name))
        }
    }

    pub fn find_by_text(&self, name: &[u8]) -> Option<Declared> {
        self.variables.get(&self.names.find(name)?).copied()
    }
}

/// `eval` can make a chain of any length, so it is freed by a loop.
impl Drop for OuterScope {
    fn drop(&mut self) {
        let mut next = self.parent.take();
        while let Some(mut scope) = next.and_then(Arc::into_inner) {
            next = scope.parent.take();
        }
    }
}
