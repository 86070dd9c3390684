//! What the tiers show of themselves: dumps on standard error, and names for `perf`.

use std::fmt;

use tierce_asm::ExecutableCode;
use tierce_bytecode::{Bytecode, FunctionTemplate};
use tierce_jit::optimize::{ExitReason, Optimized};

use crate::{Code, Units, Vm};

/// The file and line of a byte of a function's source.
fn place(code: Code, offset: u32) -> String {
    let source = &code.template().source;
    let (line, _) = source.line_column(offset);
    format!("{}:{line}", source.name.rsplit('/').next().unwrap_or_default())
}

pub(super) fn name_of(code: Code) -> String {
    format!("{} ({})", Units::from(&code.template().name), place(code, code.template().span.start))
}

pub(crate) fn dump_bytecode(vm: &Vm, template: &FunctionTemplate, bytecode: &Bytecode) {
    if vm.options.tiers.dump_bytecode {
        eprintln!("function {}\n{}", Units::from(&template.name), bytecode.disassemble());
    }
}

fn dump_machine_code(tier: &str, code: Code, machine_code: &tierce_asm::Code, notes: &[(u32, String)]) {
    #[cfg(feature = "disassemble")]
    let listing = tierce_asm::disassemble(machine_code.instructions(), notes);
    #[cfg(not(feature = "disassemble"))]
    let listing =
        format!("{} bytes for {} operations; this build has no disassembler", machine_code.bytes().len(), notes.len());
    eprintln!("{tier} code of {}\n{listing}", name_of(code));
}

pub(super) fn dump_baseline(vm: &Vm, code: Code, machine_code: &tierce_asm::Code, offsets: &[(u32, u32)]) {
    if let Some(feedback) = code.feedback.get().filter(|_| vm.options.tiers.dump_machine_code) {
        let note = |&(pc, offset)| (offset, format!("{pc}: {:?}", feedback.bytecode().instructions.at(pc).opcode()));
        dump_machine_code("baseline", code, machine_code, &offsets.iter().map(note).collect::<Vec<_>>());
    }
}

pub(super) fn dump_optimized(vm: &Vm, code: Code, optimized: &Optimized) {
    if vm.options.tiers.dump_machine_code {
        dump_machine_code("optimized", code, &optimized.code, &optimized.notes);
    }
}

pub(super) fn name_code(vm: &Vm, code: Code, tier: &str, machine_code: &ExecutableCode) {
    if vm.options.tiers.perf_map {
        // A profile with fewer names is no reason to stop the script.
        let _ = tierce_asm::record_in_perf_map(machine_code, &format!("{tier}: {}", name_of(code)));
    }
}

pub(super) fn report(vm: &Vm, code: Code, event: fmt::Arguments) {
    if vm.options.tiers.dump_tiers {
        eprintln!("{}: {event}", name_of(code));
    }
}

/// `code` was discarded after an exit at `pc` of `inner`.
pub(super) fn report_exit(vm: &Vm, code: Code, reason: ExitReason, inner: Code, pc: u32) {
    if let Some(feedback) = inner.feedback.get().filter(|_| vm.options.tiers.dump_tiers) {
        let (opcode, position) =
            (feedback.bytecode().instructions.at(pc).opcode(), feedback.bytecode().position_at(pc));
        let place = place(inner, position.map_or(inner.template().span.start, |position| position.start));
        report(vm, code, format_args!("discarded for {reason:?} at {opcode:?} {pc} ({place})"));
    }
}
