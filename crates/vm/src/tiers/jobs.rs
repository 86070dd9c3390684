//! An optimizing compile in three steps: prepare here, execute anywhere, install here at a safe point.

use std::cell::Cell;
use std::time::{Duration, Instant};

use tierce_asm::ExecutableCode;
use tierce_dispatch::{Cancellation, Config, Job, Outcome, Queue, Ticket};
use tierce_feedback::Snapshot;
use tierce_heap::Request;
use tierce_jit::Stubs;
use tierce_jit::optimize::{self, Failure};

use super::function::{Compiled, EntryPoint};
use super::optimized::{self, Reservation};
use super::policy::{self, History};
use super::{TierOptions, inspect, snapshot, stubs};
use crate::stack::Frame;
use crate::{Closure, Record, Trace, Tracer, Vm};

const MAX_DEFAULT_THREADS: usize = 4;
const QUEUE_CAPACITY: usize = 8;

struct OptimizeJob {
    snapshot: Snapshot,
    stubs: &'static Stubs,
    options: TierOptions,
    /// For dumps.
    name: String,
}

/// What a job makes, with the time that it took.
type Output = (Result<(optimize::Optimized, ExecutableCode), Failure>, Duration);

impl Job for OptimizeJob {
    type Output = Output;

    fn execute(self, cancellation: &Cancellation) -> Option<Output> {
        let start = Instant::now();
        let dump =
            |pass: &str, graph: &dyn std::fmt::Display| eprintln!("graph of {} after {pass}\n{graph}", self.name);
        let options = optimize::Options {
            cancelled: cancellation.flag(),
            dump: self.options.dump_ir.then_some(&dump),
            annotate: self.options.dump_machine_code,
            verify: self.options.stress_jit || cfg!(debug_assertions),
        };
        let result = optimize::optimize(&self.snapshot, self.stubs, &options).and_then(|optimized| {
            let code = ExecutableCode::publish(optimized.code.bytes()).map_err(|_| Failure::TooLarge)?;
            Ok((optimized, code))
        });
        (!matches!(result, Err(Failure::Cancelled))).then(|| (result, start.elapsed()))
    }
}

#[derive(Default)]
pub(super) struct Jobs {
    queue: Option<Queue<OptimizeJob>>,
    pending: Vec<(Ticket, Reservation)>,
}

impl Trace for Jobs {
    fn trace(&self, tracer: &mut Tracer) {
        self.pending.iter().for_each(|(_, reservation)| reservation.trace(tracer));
    }
}

impl TierOptions {
    pub(crate) fn thread_count(&self) -> usize {
        let spare_cores =
            || std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1).min(MAX_DEFAULT_THREADS);
        self.compile_threads.unwrap_or_else(spare_cores)
    }
}

fn queue(vm: &mut Vm) -> &Queue<OptimizeJob> {
    vm.tiers.jobs.queue.get_or_insert_with(|| {
        let threads = vm.options.tiers.thread_count();
        let signal = vm.shared_signal.clone();
        Queue::new(Config { threads, capacity: QUEUE_CAPACITY, ..Config::default() }, move || {
            signal.raise(Request::Install)
        })
    })
}

/// Asks for optimized code, which for an entry other than a call starts from a frame like `frame`. This never collects.
pub(super) fn request(vm: &mut Vm, function: Closure, entry: EntryPoint, frame: Option<Frame>) {
    let (Some(compiled), Some(stubs)) = (function.code.compiled(), stubs()) else { return };
    compiled.renew_budget(vm);
    let Ok(caution) = policy::decide(&vm.options.tiers, compiled.feedback.bytecode(), compiled.history.get()) else {
        return;
    };
    // Code for one loop serves the loops around and after it, so one such job at a time is enough.
    let is_alike = |other| other == entry || matches!((other, entry), (EntryPoint::Loop(_), EntryPoint::Loop(_)));
    let is_pending = vm.tiers.jobs.pending.iter().any(|(_, job)| job.function == compiled && is_alike(job.entry));
    if is_pending || compiled.code_for(entry).is_some() || !queue(vm).has_room() {
        return;
    }
    let Some(number) = vm.tiers.codes.reserve_number() else { return };
    let invalidated = Box::new(Cell::new(false));
    let request =
        snapshot::Request { function, entry, frame, caution, number, invalidated: invalidated.as_ptr() as usize };
    let (snapshot, cells) = vm.in_realm(function.code.script.realm, |vm| snapshot::take(vm, request));

    let options = vm.options.tiers.clone();
    let name = if options.dump_ir { inspect::name_of(function.code) } else { String::new() };
    // Small functions first: they are done soonest, and their callers' code is not needed to run them.
    let priority = u32::MAX - compiled.feedback.bytecode().instructions.end();
    match queue(vm).submit(OptimizeJob { snapshot, stubs, options, name }, priority) {
        Ok(ticket) => {
            vm.tiers.jobs.pending.push((ticket, Reservation { function: compiled, entry, number, invalidated, cells }))
        }
        Err(_) => vm.tiers.codes.release_number(number),
    }
    if vm.options.tiers.compile_threads == Some(0) {
        install_finished(vm);
    }
}

/// This never collects.
pub(crate) fn install_finished(vm: &mut Vm) {
    for (ticket, outcome) in vm.tiers.jobs.queue.as_ref().map(Queue::take_finished).unwrap_or_default() {
        let Some(index) = vm.tiers.jobs.pending.iter().position(|(pending, _)| *pending == ticket) else { continue };
        let (_, reservation) = vm.tiers.jobs.pending.swap_remove(index);
        let (function, entry, number) = (reservation.function, reservation.entry, reservation.number);
        let code = function.feedback.code;
        let problem = match outcome {
            Outcome::Done((Ok((made, machine_code)), time)) => {
                let size = machine_code.size();
                if optimized::install(vm, reservation, made, machine_code) {
                    inspect::report(vm, code, format_args!("optimized at {entry:?}: {size} bytes in {time:.2?}"));
                    continue;
                }
                note_history(vm, function, |history| history.discards += 1);
                "went stale"
            }
            Outcome::Cancelled => "was cancelled",
            Outcome::Done((Err(_), _)) | Outcome::Panicked => {
                assert!(
                    !matches!(outcome, Outcome::Panicked) || !vm.options.tiers.stress_jit,
                    "the optimizer panicked"
                );
                note_history(vm, function, |history| history.was_too_large = true);
                "failed"
            }
        };
        inspect::report(vm, code, format_args!("the compile at {entry:?} {problem}"));
        vm.tiers.codes.release_number(number);
    }
}

pub(super) fn note_history(vm: &Vm, function: Record<Compiled>, change: impl FnOnce(&mut History)) {
    let mut history = function.history.get();
    change(&mut history);
    function.history.set(history);
    function.renew_budget(vm);
}
