//! Moves that happen all at once, and the C calls built on them.

use crate::{Assembler, Gpr, Size, Src, regs};

impl Assembler {
    /// Gives each register its source's 64 bits as they were before any of the moves. The registers must differ. Uses
    /// [`regs::SCRATCH`] when the moves form a cycle.
    pub fn mov_parallel(&mut self, moves: &[(Gpr, Src)]) {
        let mut pending: Vec<_> = moves.iter().copied().filter(|&(dst, src)| src != Src::Reg(dst)).collect();
        while !pending.is_empty() {
            let is_read = |reg| pending.iter().any(|&(dst, src)| dst != reg && src.reads(reg));
            if let Some(ready) = pending.iter().position(|&(dst, _)| !is_read(dst)) {
                let (dst, src) = pending.swap_remove(ready);
                self.mov(Size::B64, dst, src);
                continue;
            }
            assert!(!is_read(regs::SCRATCH), "the moves need more than one scratch register");
            let saved = pending[0].0;
            self.mov(Size::B64, regs::SCRATCH, saved);
            let rename = |reg: Gpr| if reg == saved { regs::SCRATCH } else { reg };
            for (_, src) in &mut pending {
                match src {
                    Src::Reg(reg) => *reg = rename(*reg),
                    Src::Mem(mem) => (mem.base, mem.index) = (rename(mem.base), mem.index.map(rename)),
                    Src::Imm(_) => {}
                }
            }
        }
    }

    /// Puts the integer arguments of a C call in place.
    pub fn pass_c_arguments(&mut self, arguments: &[Src]) {
        assert!(arguments.len() <= regs::C_ARGUMENTS.len());
        let moves: Vec<_> = regs::C_ARGUMENTS.into_iter().zip(arguments.iter().copied()).collect();
        self.mov_parallel(&moves);
    }

    /// Calls the C function at `address`. The stack must be aligned, as [`Assembler::enter_frame`] leaves it.
    pub fn call_c(&mut self, address: usize, arguments: &[Src]) {
        self.pass_c_arguments(arguments);
        self.call(address);
    }

    /// Starts a function that C calls and that may use every register: saves [`regs::C_CALLEE_SAVED`] and makes a frame
    /// with `bytes` of room at [`regs::SP`].
    pub fn enter_from_c(&mut self, bytes: u32) {
        self.enter_frame(bytes + 8 * regs::C_CALLEE_SAVED.len() as u32);
        for (reg, slot) in saved_registers(bytes) {
            self.store(Size::B64, slot, reg);
        }
    }

    /// Undoes [`Assembler::enter_from_c`] and returns.
    pub fn return_to_c(&mut self, bytes: u32) {
        for (reg, slot) in saved_registers(bytes) {
            self.mov(Size::B64, reg, slot);
        }
        self.leave_frame(bytes + 8 * regs::C_CALLEE_SAVED.len() as u32);
        self.ret();
    }
}

fn saved_registers(offset: u32) -> impl Iterator<Item = (Gpr, crate::Mem)> {
    regs::C_CALLEE_SAVED.into_iter().zip((offset as i32..).step_by(8).map(|at| crate::Mem::new(regs::SP, at)))
}
