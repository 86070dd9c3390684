use std::sync::Arc;

use crate::vm::bytecode::{CompileError, CompileOptions, FunctionTemplate, compile_script};
use crate::vm::{self, Source};
use crate::{Error, Result};

/// A classic script, compiled once for any number of runtimes on any threads.
#[derive(Clone)]
pub struct Script {
    pub(crate) template: Arc<FunctionTemplate>,
}

impl Script {
    /// Checks all of `source`. The functions in it become bytecode when they are first called, in any runtime.
    pub fn compile(name: &str, source: impl AsRef<str>) -> Result<Script> {
        compile_with(name, source.as_ref(), compile_script).map(|template| Script { template })
    }

    /// The name that it was compiled with.
    pub fn name(&self) -> &str {
        &self.template.source.name
    }
}

impl std::fmt::Debug for Script {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Script").field(&self.name()).finish()
    }
}

/// Compiles outside any runtime.
pub(crate) fn compile_with<T>(
    name: &str,
    text: &str,
    compile: fn(Arc<Source>, &CompileOptions) -> Result<T, CompileError>,
) -> Result<T> {
    let source = Source::new(name, text.as_bytes());
    let options = CompileOptions { stack_limit: vm::native_stack_limit(), ..CompileOptions::default() };
    compile(source.clone(), &options).map_err(|error| Error::from_compile(source, error))
}
