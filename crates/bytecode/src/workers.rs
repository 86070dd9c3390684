//! Compiling on other threads what is about to be needed.
//!
//! Nothing waits for a task as such. Whoever needs a function or a module takes its lock: if no worker has started on it,
//! the caller compiles it there and then, and the task later finds nothing to do. A worker that fails, even for lack of
//! stack, leaves no trace, so the outcome never depends on who came first.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use crate::{CompileError, CompileOptions, FunctionTemplate, ModuleTemplate, Source, compile_module};

/// Less source than this is compiled sooner than a worker wakes up.
pub(crate) const MIN_TASK_BYTES: usize = 4096;

/// Threads that can run tasks.
pub trait Workers: Send + Sync {
    /// Takes a task to run some time or never, or gives it back.
    fn offer(self: Arc<Self>, task: Task) -> Result<(), Task>;
}

pub enum Task {
    Functions(Vec<Arc<FunctionTemplate>>),
    Module(Arc<ModuleCompilation>),
}

impl Task {
    /// Compiles whatever nobody else has started on. `options` are those of the thread that calls this.
    pub fn run(self, options: &CompileOptions) {
        match self {
            Task::Functions(templates) => templates.iter().for_each(|template| template.compile_ahead(options)),
            Task::Module(module) => module.compile_ahead(options),
        }
    }

    /// Hands the task to a worker, or gives it back.
    pub(crate) fn offer(self, options: &CompileOptions) -> Result<(), Task> {
        match &options.workers {
            Some(workers) => workers.clone().offer(self),
            None => Err(self),
        }
    }
}

/// A compile that panicked has changed nothing, so a poisoned lock is as good as any.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn lock_if_free<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

/// A module that a worker may be compiling.
pub struct ModuleCompilation {
    pub source: Arc<Source>,
    compiled: Mutex<Option<Arc<ModuleTemplate>>>,
}

impl ModuleCompilation {
    pub fn start(source: Arc<Source>, options: &CompileOptions) -> Arc<ModuleCompilation> {
        let compilation = Arc::new(ModuleCompilation { source, compiled: Mutex::new(None) });
        if compilation.source.text.len() >= MIN_TASK_BYTES {
            // If no worker takes it, `finish` does the work.
            let _ = Task::Module(compilation.clone()).offer(options);
        }
        compilation
    }

    /// Compiles the module, unless another thread is at it.
    pub fn compile_ahead(&self, options: &CompileOptions) {
        if let Some(mut compiled) = lock_if_free(&self.compiled).filter(|compiled| compiled.is_none()) {
            *compiled = compile_module(self.source.clone(), options).ok();
        }
    }

    pub fn finish(&self, options: &CompileOptions) -> Result<Arc<ModuleTemplate>, CompileError> {
        let mut compiled = lock(&self.compiled);
        let template = compiled.take().map_or_else(|| compile_module(self.source.clone(), options), Ok)?;
        Ok(compiled.insert(template).clone())
    }
}
