//! What a runtime lends the bytecode generator: the pool's threads, and its limits.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock, Weak};

use tierce_bytecode::{CompileOptions, Task, Workers};
use tierce_dispatch::{Cancellation, Config, Job, Queue};

use crate::tiers::TierOptions;
use crate::{Request, Termination, Throw, Vm, native_stack_limit};

const QUEUE_CAPACITY: usize = 1024;

pub(super) struct BytecodeWorkers {
    tiers: TierOptions,
    allow_natives: bool,
    /// Made for the first task, since counting the cores takes a system call. `None` if there are no threads.
    queue: OnceLock<Option<Queue<BytecodeJob>>>,
}

struct BytecodeJob {
    task: Task,
    /// Weak, so that dropping the runtime drops the queue and its jobs.
    workers: Weak<BytecodeWorkers>,
}

impl Job for BytecodeJob {
    type Output = ();

    fn execute(self, _: &Cancellation) -> Option<()> {
        self.task.run(&self.workers.upgrade()?.options(native_stack_limit()));
        Some(())
    }
}

impl BytecodeWorkers {
    fn options(self: Arc<Self>, stack_limit: usize) -> CompileOptions<'static> {
        CompileOptions {
            stack_limit,
            allow_natives: self.allow_natives,
            workers: Some(self),
            ..CompileOptions::default()
        }
    }
}

impl Workers for BytecodeWorkers {
    fn offer(self: Arc<Self>, task: Task) -> Result<(), Task> {
        let queue = self.queue.get_or_init(|| {
            let threads = self.tiers.thread_count();
            (threads > 0).then(|| Queue::new(Config { threads, capacity: QUEUE_CAPACITY, ..Config::default() }, || {}))
        });
        let Some(queue) = queue else { return Err(task) };
        // The results are in the templates, so the outcomes only need clearing away.
        queue.take_finished();
        queue.submit(BytecodeJob { task, workers: Arc::downgrade(&self) }, 0).map(drop).map_err(|job| job.task)
    }
}

impl Vm {
    /// Runs a compile that the runtime's limits can stop. [`Vm::compile_error`] then ends the script. This never collects.
    pub fn compile<T>(&mut self, compile: impl FnOnce(&CompileOptions) -> T) -> T {
        let _span = crate::tiers::span(self, "parse", None);
        let (options, memory_limit) = (self.compile_options(), self.options.memory_limit);
        let vm = RefCell::new(self);
        let stop = |bytes: usize| bytes > memory_limit || vm.borrow_mut().must_end();
        compile(&CompileOptions { stop: Some(&stop), ..options })
    }

    fn must_end(&mut self) -> bool {
        self.signal().is_requested(Request::Terminate) && (self.is_overdue)(self)
    }

    /// Ends the script whose compile was stopped.
    pub(crate) fn end_stopped_compile(&mut self) -> Throw {
        let reason = self.must_end().then(|| (self.reason_to_terminate)(self)).flatten();
        self.terminate(reason.unwrap_or(Termination::MemoryLimit))
    }

    pub fn compile_options(&self) -> CompileOptions<'static> {
        let workers = self.language.workers.get_or_init(|| {
            let (tiers, allow_natives) = (self.options.tiers.clone(), self.options.allow_natives);
            Arc::new(BytecodeWorkers { tiers, allow_natives, queue: OnceLock::new() })
        });
        workers.clone().options(self.native_stack_limit())
    }
}
