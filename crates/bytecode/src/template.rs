//! A function as its first parse left it, which becomes bytecode when first called.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use tierce_syntax::{FunctionRecord, Script, StackLimit};

use crate::generate::{self, OuterScope};
use crate::{Bytecode, CompileError, Source, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// Declared with `function`: the only kind that is both callable and a constructor.
    Ordinary,
    /// An arrow, method, accessor, field initializer, or the top level of a script, module or `eval`.
    Method,
    BaseConstructor,
    DerivedConstructor,
    Generator,
    Async,
    AsyncGenerator,
}

/// It owns all that compiling it needs, so any thread may do that.
pub struct FunctionTemplate {
    pub source: Arc<Source>,
    /// What `toString` shows.
    pub span: Range<u32>,
    pub name: Text,
    /// The `length` property.
    pub length: u32,
    pub kind: FunctionKind,
    pub strict: bool,
    pub(crate) script: Arc<Script>,
    pub(crate) outer: Option<Arc<OuterScope>>,
    /// Absent if the function has no text of its own to parse.
    pub(crate) record: Option<FunctionRecord>,
    /// How many fields a class constructor's instances get.
    pub(crate) field_count: u16,
    pub(crate) bytecode: OnceLock<Arc<Bytecode>>,
}

impl FunctionTemplate {
    /// The function's bytecode, compiled on first use.
    pub fn bytecode(&self, stack_limit: usize) -> Result<&Arc<Bytecode>, CompileError> {
        if let Some(bytecode) = self.bytecode.get() {
            return Ok(bytecode);
        }
        // Threads that race here each compile, and all use the first result.
        let bytecode = generate::deferred(self, StackLimit(stack_limit))?;
        Ok(self.bytecode.get_or_init(|| Arc::new(bytecode)))
    }

    /// The bytecode, if it has been compiled already.
    pub fn compiled(&self) -> Option<&Arc<Bytecode>> {
        self.bytecode.get()
    }
}

impl std::fmt::Debug for FunctionTemplate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "<function {:?}>", self.name)
    }
}
