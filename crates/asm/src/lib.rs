//! The portable macro assembler and executable memory of the tierce JavaScript engine.
//!
//! An [`Assembler`] takes three-address operations and fused compare-and-branch, so its users never see a flags
//! register or an instruction that insists on a particular register. [`Assembler::finish`] returns position-independent
//! [`Code`], which [`ExecutableCode::publish`] makes runnable. Registers are named by role in [`regs`].
//!
//! ```
//! use tierce_asm::{Assembler, ExecutableCode, Size, regs};
//!
//! let mut asm = Assembler::new();
//! asm.add(Size::B64, regs::RESULT, regs::C_ARGUMENTS[0], 1);
//! asm.ret();
//! if tierce_asm::is_supported() {
//!     let code = ExecutableCode::publish(asm.finish().bytes()).unwrap();
//!     // SAFETY: the code above follows the C convention for this signature.
//!     let next: extern "C" fn(u64) -> u64 = unsafe { std::mem::transmute(code.address()) };
//!     assert_eq!(next(41), 42);
//! }
//! ```

#[cfg(feature = "disassemble")]
mod disassemble;
mod entry;
mod memory;
mod moves;
mod operand;
mod os;
mod perf_map;
mod x64;

#[cfg(feature = "disassemble")]
pub use disassemble::disassemble;
pub use entry::{ScriptFunction, enter, with_registers_on_stack};
pub use memory::ExecutableCode;
pub use operand::{Cond, FloatCond, Fpr, Gpr, Label, Load, Mem, Rounding, Size, Src};
pub use os::stack_bounds;
pub use perf_map::{prepare_for_perf, record_in_perf_map};
pub use x64::{Assembler, Code, regs};

/// Whether there is a back end for this CPU and executable memory on this system. Where there is not, the assembler
/// still works, but its output must not be run.
pub fn is_supported() -> bool {
    os::HAS_EXECUTABLE_MEMORY && x64::is_supported()
}
