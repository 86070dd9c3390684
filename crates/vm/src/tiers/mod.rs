//! Choosing a function's tier, and moving between tiers.

use tierce_bytecode::{Bytecode, FunctionTemplate};
use tierce_feedback::Program;

use crate::interpreter::{self, Start};
use crate::stack::Frame;
use crate::{Closure, Code, CodePosition, Completion, Tracer, Value, Vm, trace_fields};

/// What a call and a loop iteration take from a function's budget.
pub(crate) const CALL_COST: i32 = 8;
pub(crate) const LOOP_COST: i32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Interpreter,
    Baseline,
    #[default]
    Optimized,
}

#[derive(Clone, Debug, Default)]
pub struct TierOptions {
    /// With `Interpreter`, no executable memory is used at all.
    pub max_tier: Tier,
    /// `None` for as many as suit the machine; 0 to compile on the script's thread.
    pub compile_threads: Option<usize>,
    /// Tiny thresholds, so that nearly every function goes through all tiers.
    pub stress_jit: bool,
    pub dump_bytecode: bool,
    pub dump_ir: bool,
    pub dump_machine_code: bool,
    pub perf_map: bool,
}

#[derive(Default)]
pub(crate) struct State {}

#[derive(Default)]
pub(crate) struct CodeState {}
trace_fields!(CodeState);

pub(crate) fn first_budget(_vm: &Vm, _bytecode: &Bytecode) -> i32 {
    i32::MAX
}

pub(crate) fn dump_bytecode(vm: &Vm, template: &FunctionTemplate, bytecode: &Bytecode) {
    if vm.options.tiers.dump_bytecode {
        eprintln!("function {}\n{}", crate::Units::from(&template.name), bytecode.disassemble());
    }
}

/// The interpreter is about to enter `function`, whose budget has run out. This must not collect.
pub(crate) fn on_budget(_vm: &mut Vm, function: Closure) {
    function.code.feedback.get().inspect(|feedback| feedback.budget.set(i32::MAX));
}

/// The budget ran out at the `Loop` at `pc` of a published frame. Gives the function's result if another tier ran it.
pub(crate) fn on_loop(_vm: &mut Vm, frame: Frame, _pc: u32) -> Option<Completion<Value>> {
    frame.feedback().budget.set(i32::MAX);
    None
}

/// Runs a coroutine's frame, which is whole again, from after the `Suspend` at `pc`.
pub(crate) fn on_resume(vm: &mut Vm, frame: Frame, pc: u32) -> Completion<Value> {
    interpreter::run(vm, frame, frame, Start::At(pc + tierce_bytecode::Opcode::Suspend.length()))
}

/// The machine code of a new case of `code`, or 0 if that function needs none yet.
pub(crate) fn case_stub(_vm: &mut Vm, _code: Code, _program: Program) -> usize {
    0
}

/// What was assumed about `cell`, which was watched, is no longer true. This must not collect.
pub(crate) fn invalidate(_vm: &mut Vm, _cell: Value) {}

pub(crate) fn install_finished(_vm: &mut Vm) {}

/// The functions at a site of optimized code, innermost first.
pub(crate) fn inlined_frames(_vm: &Vm, _code: u32, _site: u32) -> impl Iterator<Item = CodePosition> {
    std::iter::empty()
}

pub(crate) fn trace_roots(_vm: &Vm, _tracer: &mut Tracer) {}

/// Marking is done, and unmarked cells are about to go.
pub(crate) fn sweep(_vm: &mut Vm, _tracer: &Tracer) {}
