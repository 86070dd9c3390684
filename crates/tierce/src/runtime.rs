use std::ops::{Deref, DerefMut};
use std::time::Duration;

use crate::vm::Vm;
use crate::{Builder, Context};

/// A JavaScript world with a heap of its own. It reaches nothing outside itself but what the host defines.
///
/// All that can be done with one is a method of the [`Context`] that it dereferences to.
pub struct Runtime {
    pub(crate) vm: Box<Vm>,
}

// SAFETY: a runtime owns all of its cells, and borrows its thread's stacks only inside a call. What the host gives it
// must be `Send`, and handles reach a cell only through the runtime.
unsafe impl Send for Runtime {}

impl Runtime {
    /// A runtime with the default settings.
    pub fn new() -> Runtime {
        Runtime::builder().build()
    }

    pub(crate) fn around(mut vm: Box<Vm>, time_limit: Option<Duration>, yield_interval: Option<Duration>) -> Runtime {
        vm.reason_to_terminate = crate::limits::reason_to_terminate;
        vm.set_module_loader(std::rc::Rc::new(crate::modules::Bridge));
        vm.is_overdue = crate::limits::is_overdue;
        let limits = &mut vm.extension::<crate::context::Host>().limits;
        (limits.time_limit, limits.yield_interval) = (time_limit, yield_interval);
        Runtime { vm }
    }

    /// Starts a runtime with limits or other settings.
    pub fn builder() -> Builder {
        Builder::default()
    }
}

impl Default for Runtime {
    fn default() -> Runtime {
        Runtime::new()
    }
}

impl Deref for Runtime {
    type Target = Context;

    fn deref(&self) -> &Context {
        Context::of_ref(&self.vm)
    }
}

impl DerefMut for Runtime {
    #[inline]
    fn deref_mut(&mut self) -> &mut Context {
        Context::of(&mut self.vm)
    }
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Runtime").field("memory_used", &self.memory_used()).finish_non_exhaustive()
    }
}
