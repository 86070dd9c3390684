use std::sync::Arc;

use crate::vm::bytecode::{CompileError, CompileOptions, FunctionTemplate, compile_script, load_script, save_script};
use crate::vm::{self, Source};
use crate::{Context, Error, Result};

/// A classic script, compiled once for any number of runtimes on any threads.
///
/// ```
/// use tierce::{Runtime, Script};
///
/// let mut saved = Script::compile("answer.js", "6 * 7")?.to_bytes();
/// assert_eq!(Runtime::new().run::<u32>(&Script::from_bytes(&saved)?)?, 42);
/// saved.pop();
/// assert!(Script::from_bytes(&saved).is_err());
/// # Ok::<(), tierce::Error>(())
/// ```
#[derive(Clone)]
pub struct Script {
    pub(crate) template: Arc<FunctionTemplate>,
}

impl Script {
    /// Checks all of `source`. The functions in it become bytecode when they are first called, in any runtime.
    pub fn compile(name: &str, source: impl AsRef<str>) -> Result<Script> {
        compile_with(name, source.as_ref(), compile_script).map(|template| Script { template })
    }

    /// The script as bytes, source included, for [`Script::from_bytes`].
    pub fn to_bytes(&self) -> Vec<u8> {
        save_script(&self.template)
    }

    /// Gets a script back without checking all of its source again. Bytes that are damaged, or that another build of
    /// the engine saved, are refused. That is no defence against forgery: trust the bytes as you would the source.
    pub fn from_bytes(bytes: &[u8]) -> Result<Script> {
        let options = CompileOptions { stack_limit: vm::native_stack_limit(), ..CompileOptions::default() };
        let (source, compiled) = load_script(bytes, &options).map_err(|error| Error::named("TypeError", error))?;
        compiled.map(|template| Script { template }).map_err(|error| Error::from_compile(source, error))
    }

    /// The name that it was compiled with.
    pub fn name(&self) -> &str {
        &self.template.source.name
    }
}

impl Context {
    /// As [`Script::compile`], but within this runtime's limits of time and memory.
    pub fn compile(&mut self, name: &str, source: impl AsRef<str>) -> Result<Script> {
        let source = Source::new(name, source.as_ref().as_bytes());
        self.enter(|cx| {
            cx.attempt(|vm| {
                let compiled = vm.compile(|options| compile_script(source.clone(), options));
                compiled.map(|template| Script { template }).map_err(|error| vm.compile_error(&source, error))
            })
        })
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
