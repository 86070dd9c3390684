//! The lowering that every instruction has: the interpreter runs it, on the frame's natural place in the value stack.

use tierce_bytecode::{Instruction, Register};
use tierce_feedback::Helper;
use tierce_layout::frame;

use super::Builder;
use crate::optimize::ir::*;

impl Builder<'_> {
    pub(super) fn store_slot(&mut self, slot: u32, node: NodeId) {
        self.frame_slots = self.frame_slots.max(slot + 1);
        self.writer.emit(Op::StoreFrame(slot), &[node]);
    }

    fn store_register(&mut self, register: Register) {
        let node = self.get_or_hole(register);
        if !self.frame.untouched[register.index()] || self.graph()[node].op != Op::LoadFrame(register.0.into()) {
            self.store_slot(self.frame.base + u32::from(register.0), node);
        }
    }

    fn load_register(&mut self, register: Register) -> NodeId {
        self.writer.emit(Op::LoadFrame(self.frame.base + u32::from(register.0)), &[])
    }

    /// Runs the current instruction, and gives what [`Helper::Step`] does.
    pub(super) fn step(&mut self) -> NodeId {
        let (function, instruction, base) = (self.frame.function, self.frame.instruction, self.frame.base);
        let feedback = self.writer.constant(function.feedback);
        self.store_slot(base + frame::FEEDBACK as u32, feedback);
        self.store_register(Register::CALLEE);
        instruction.for_each_read(|register| self.store_register(register));
        if let Instruction::Suspend(op) = instruction {
            function.bytecode.resume_points[op.point as usize]
                .live
                .iter()
                .for_each(|&register| self.store_register(register));
        }
        let address = function.bytecode.instructions.as_ptr().wrapping_add(self.frame.pc as usize) as usize;
        let origin = self.origin_past_frame();
        self.arm_for_throw();
        self.writer.emit(Op::Step { origin, base, instruction: address }, &[])
    }

    /// Runs the current instruction, and gives what it writes to `output`.
    pub(super) fn step_for(&mut self, output: Option<Register>) -> NodeId {
        self.step();
        match output {
            Some(register) => self.load_register(register),
            None => self.writer.undefined(),
        }
    }

    pub(super) fn generic(&mut self) {
        let instruction = self.frame.instruction;
        let jumps = self.step();
        if let Some(target) = instruction.target() {
            let yes = self.writer.boolean(true);
            self.jump_if(Test::Same, &[jumps, yes], true, target);
        }
        instruction.for_each_write(|register| {
            let node = self.load_register(register);
            self.set(register, node);
        });
    }

    pub(super) fn call_helper(&mut self, helper: Helper, inputs: &[NodeId], ty: Type) -> NodeId {
        let origin = self.origin_past_frame();
        self.arm_for_throw();
        self.writer.emit_typed(Op::Helper(helper, origin), inputs, ty)
    }

    /// A small number for a helper, not boxed.
    pub(super) fn raw(&mut self, number: u64) -> NodeId {
        self.writer.constant(number)
    }
}
