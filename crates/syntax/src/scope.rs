//! What scope analysis finds out about variables.
//!
//! The tree does not link a use to its variable: whoever walks it keeps the scopes it has entered and looks names up.
//! `this`, `new.target`, the active function and the object of a `with` are variables like any other, under atoms that
//! no source can spell, and are declared only where they are used.

use crate::{Atom, FunctionKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Script,
    Module,
    Eval,
    /// The parameters, and the body too if the parameters are simple.
    Function(FunctionKind),
    /// The body of a function whose parameters are not simple.
    Body,
    Block,
    /// Control can enter it past a declaration, so source order says nothing about initialization.
    Switch,
    Catch,
    CatchBody,
    With,
}

impl ScopeKind {
    /// Whether `var` declarations stop here.
    pub fn holds_vars(self) -> bool {
        matches!(self, Self::Script | Self::Module | Self::Eval | Self::Function(_) | Self::Body)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub start: u32,
    /// Whether a direct `eval` can see this scope.
    pub contains_eval: bool,
    /// Whether `super.name` is used under this function scope.
    pub uses_home_object: bool,
    /// Whether the `arguments` object of this function scope must alias the parameters.
    pub maps_arguments: bool,
    pub(crate) first_variable: u32,
    pub(crate) variable_count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    /// `var`, or a function declared at the top of a function or script.
    Var,
    /// A `var` that only Annex B declares, for a function in a block.
    BlockFunctionVar,
    Parameter,
    /// The function's `arguments` object.
    Arguments,
    /// `let`, a class declaration, or part of a `catch` pattern.
    Let,
    Const,
    Using,
    AwaitUsing,
    /// A function declared in a block or at the top of a module. Sloppy code may declare a plain one twice.
    LexicalFunction {
        is_plain: bool,
    },
    /// `catch (name)`, which a `var` may redeclare.
    CatchParameter,
    /// The name of a function expression, within it.
    FunctionName,
    Import,
    /// `this` and the others that no source can spell.
    Implicit,
    /// `this` in a derived constructor, which `super()` binds.
    DerivedThis,
    Private {
        kind: PrivateKind,
        is_static: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrivateKind {
    Field,
    Method,
    Getter,
    Setter,
    Accessors,
}

impl VariableKind {
    /// Whether a `var` of the same name may not be declared in or hoisted through its scope.
    pub fn is_lexical(self) -> bool {
        use VariableKind::*;
        matches!(self, Let | Const | Using | AwaitUsing | LexicalFunction { .. } | Import)
    }
}

/// How often a variable may be given a value while one instance of it exists. The `undefined` of a declaration without
/// an initializer does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Writes {
    Never,
    Once,
    Many,
}

impl Writes {
    #[inline]
    pub(crate) fn plus(self, other: Self) -> Self {
        match self as u8 + other as u8 {
            0 => Self::Never,
            1 => Self::Once,
            _ => Self::Many,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub name: Atom,
    pub kind: VariableKind,
    /// Whether anything but its own function's code can reach it, so that it cannot live in a register.
    pub is_captured: bool,
    pub writes: Writes,
}

/// A use of a name that no scope has claimed yet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference {
    pub name: Atom,
    pub writes: Writes,
    pub is_from_inner_function: bool,
}
