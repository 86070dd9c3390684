//! The queue of promise jobs.

use std::collections::VecDeque;

use crate::{Array, Completion, Payload, Trace, Tracer, Value, Vm, trace_fields};

/// A value, or what was thrown.
pub type Outcome = Result<Value, Value>;

/// Something to do once an outcome is known. It needs no function object, so awaiting allocates next to nothing.
#[derive(Clone, Copy)]
pub struct Reaction {
    pub run: fn(&mut Vm, [Value; 3], Outcome) -> Completion<()>,
    pub data: [Value; 3],
}
trace_fields!(Reaction: data);
impl Payload for Reaction {}

impl Reaction {
    /// A reaction that needs only one value.
    pub fn new(data: Value, run: fn(&mut Vm, [Value; 3], Outcome) -> Completion<()>) -> Reaction {
        Reaction { run, data: [data, Value::UNDEFINED, Value::UNDEFINED] }
    }
}

#[derive(Default)]
pub(super) struct Queue {
    jobs: VecDeque<(Reaction, Outcome)>,
    /// How many at the front have been through a collection, and so refer only to old cells.
    old_count: std::cell::Cell<usize>,
    /// Callbacks that run before the jobs or, if a job queued them, once the jobs have run out.
    ticks: VecDeque<Value>,
    /// The data of the job that is running, from which a stack finds who awaits it.
    pub running: [Value; 3],
}

impl Trace for Queue {
    fn trace(&self, tracer: &mut Tracer) {
        let first = if tracer.is_full() { 0 } else { self.old_count.get() };
        for (reaction, Ok(value) | Err(value)) in self.jobs.range(first..) {
            reaction.trace(tracer);
            value.trace(tracer);
        }
        self.old_count.set(self.jobs.len());
        self.ticks.trace(tracer);
        self.running.trace(tracer);
    }
}

impl Vm {
    /// Separates what a script could catch from a termination, which goes on.
    #[inline]
    pub fn outcome_of(&mut self, completion: Completion<Value>) -> Completion<Outcome> {
        match completion {
            Ok(value) => Ok(Ok(value)),
            Err(throw) => self.catch(throw).map(Err),
        }
    }

    #[inline(always)]
    pub fn enqueue_job(&mut self, reaction: Reaction, outcome: Outcome) {
        let jobs = &mut self.language.jobs.jobs;
        let capacity = jobs.capacity();
        jobs.push_back((reaction, outcome));
        let growth = jobs.capacity() - capacity;
        if growth > 0 {
            self.add_external_bytes(growth * size_of::<(Reaction, Outcome)>());
        }
    }

    /// `queueMicrotask`
    pub fn enqueue_call(&mut self, callback: Value) {
        let call = Reaction::new(callback, |vm, [callback, ..], _| vm.call(callback, Value::UNDEFINED, &[]).map(drop));
        self.enqueue_job(call, Ok(Value::UNDEFINED));
    }

    /// `process.nextTick`
    pub fn enqueue_tick(&mut self, callback: Value) {
        self.language.jobs.ticks.push_back(callback);
    }

    pub fn has_jobs(&self) -> bool {
        !self.language.jobs.jobs.is_empty() || !self.language.jobs.ticks.is_empty()
    }

    /// Drops the queued jobs, for when the script is being ended.
    pub fn discard_jobs(&mut self) {
        let queue = std::mem::take(&mut self.language.jobs);
        self.remove_external_bytes(queue.jobs.capacity() * size_of::<(Reaction, Outcome)>());
    }

    /// Runs jobs and the clean-ups of finalization registries until there are none. If one throws, the rest stay queued.
    #[inline]
    pub fn run_jobs(&mut self) -> Completion<()> {
        let is_idle = !self.has_jobs() && self.language.kept_alive.is_none() && self.pending_clean_ups.is_empty();
        if is_idle { Ok(()) } else { self.run_due_jobs() }
    }

    fn run_due_jobs(&mut self) -> Completion<()> {
        loop {
            while let Some(tick) = self.language.jobs.ticks.pop_front() {
                self.call(tick, Value::UNDEFINED, &[])?;
                self.poll()?;
            }
            let ran = self.run_promise_jobs();
            self.language.jobs.running = Default::default();
            ran?;
            self.language.kept_alive = None;
            if !self.run_clean_up()? && !self.has_jobs() {
                return Ok(());
            }
        }
    }

    /// Keeps the target of a weak reference alive until the jobs have run. `position` remembers where it is listed, so
    /// that a loop does not list it over and over.
    ///
    /// <https://tc39.es/ecma262/#sec-addtokeptobjects>
    pub fn keep_until_jobs_end(&mut self, target: Value, position: &std::cell::Cell<usize>) -> Completion<()> {
        let kept = self.language.kept_alive.unwrap_or_else(|| Array::list(self));
        self.language.kept_alive = Some(kept);
        if kept.get(position.get()) == Some(target) {
            return Ok(());
        }
        position.set(kept.len());
        kept.push(self, target)
    }

    fn run_promise_jobs(&mut self) -> Completion<()> {
        while let Some((reaction, outcome)) = self.language.jobs.jobs.pop_front() {
            self.language.jobs.old_count.update(|count| count.saturating_sub(1));
            self.language.jobs.running = reaction.data;
            (reaction.run)(self, reaction.data, outcome)?;
            self.poll()?;
        }
        let jobs = &mut self.language.jobs.jobs;
        let capacity = jobs.capacity();
        jobs.shrink_to(KEPT_CAPACITY);
        let freed = capacity - jobs.capacity();
        self.remove_external_bytes(freed * size_of::<(Reaction, Outcome)>());
        Ok(())
    }
}

/// The room for jobs that an empty queue keeps.
const KEPT_CAPACITY: usize = 256;
