//! The parts of a function's entry that both compilers share.

use tierce_asm::Size::{B32, B64};
use tierce_asm::regs::{ARGUMENT_COUNT, FRAME, VM};
use tierce_asm::{Assembler, Cond, Mem};
use tierce_feedback::Helper;
use tierce_layout::{frame, value};

use super::{offset, vm_field};
use crate::Stubs;

/// Fills the missing parameters with `undefined`. At least one must be missing.
pub fn pad_arguments(asm: &mut Assembler, parameter_count: u16) {
    let next = asm.here();
    asm.store(B64, Mem::indexed(FRAME, ARGUMENT_COUNT, 8, frame::FIRST_ARGUMENT as i32 * 8), value::UNDEFINED);
    asm.add(B32, ARGUMENT_COUNT, ARGUMENT_COUNT, 1);
    asm.branch(B32, Cond::Below, ARGUMENT_COUNT, parameter_count, next);
}

/// Throws on behalf of the caller, since the new frame does not fit.
pub fn throw_stack_overflow(asm: &mut Assembler, stubs: &Stubs) {
    asm.store(B64, vm_field(offset::TOP), FRAME);
    asm.call_c(stubs.helper(Helper::StackOverflow), &[VM.into()]);
}
