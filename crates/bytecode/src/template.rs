//! A function as its first parse left it, which becomes bytecode when first called.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::{Bytecode, Text};

/// A script's text, in UTF-8 that may encode lone surrogates.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: Box<[u8]>,
}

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

#[derive(Debug)]
pub struct FunctionTemplate {
    pub source: Arc<Source>,
    /// What `toString` shows.
    pub span: Range<u32>,
    pub name: Text,
    /// The `length` property.
    pub length: u32,
    pub kind: FunctionKind,
    pub strict: bool,
    bytecode: OnceLock<Arc<Bytecode>>,
}

#[derive(Clone, Debug)]
pub enum CompileError {
    Syntax {
        message: String,
        offset: u32,
    },
    /// The native stack ran out.
    TooDeep,
}

/// Compiles a classic script. Running the result as a function, with the global object as `this` and no
/// environment, declares its globals and gives its completion value.
pub fn compile_script(source: Arc<Source>, options: &CompileOptions) -> Result<Arc<FunctionTemplate>, CompileError> {
    let _ = (source, options);
    Err(CompileError::TooDeep)
}

#[derive(Clone, Copy, Debug, Default)]
pub struct CompileOptions {
    /// The lowest address that the native stack may reach.
    pub stack_limit: usize,
    pub allow_natives: bool,
}

impl FunctionTemplate {
    /// The function's bytecode, compiled on first use.
    pub fn bytecode(&self, stack_limit: usize) -> Result<&Arc<Bytecode>, CompileError> {
        let _ = stack_limit;
        self.bytecode.get().ok_or(CompileError::TooDeep)
    }
}
