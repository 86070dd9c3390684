//! Jumps, loops, iteration and leaving the function.

use tierce_asm::Size::{B8, B32, B64};
use tierce_asm::regs::{FRAME, RESULT, VM};
use tierce_asm::{Cond, Label, Mem};
use tierce_bytecode::{Instruction, Memo, Register, Target, op};
use tierce_feedback::Helper;
use tierce_layout::header::watch_flags;
use tierce_layout::{Elements, value};

use super::{A, B, C, Compiler, D, FEEDBACK, Routine, feedback, slot};
use crate::emit::{CellOps, Type, ValueOps, element, field, offset};

impl Compiler<'_> {
    pub(super) fn control(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        match instruction {
            Jump(op) => self.asm.jump(self.target(op.target)),
            Loop(op) => self.back_edge(self.target(op.target), op.entry),
            JumpIfTruthy(op) => {
                let (target, when) = (self.target(op.target), op.when.get());
                self.get(A, op.src);
                self.asm.branch(B64, Cond::Eq, A, value::from_bool(!when), self.current.next);
                self.asm.call(Routine::Truthy.address());
                self.asm.branch(B32, Cond::Eq, A, value::from_bool(when), target);
            }
            JumpIfUndefined(op) => self.jump_on_type(op.src, Type::UNDEFINED, op.when.get(), op.target),
            JumpIfNull(op) => self.jump_on_type(op.src, Type::NULL, op.when.get(), op.target),
            JumpIfNullish(op) => self.jump_on_type(op.src, Type::NULLISH, op.when.get(), op.target),
            JumpIfObject(op) => self.jump_on_type(op.src, Type::OBJECT, op.when.get(), op.target),
            JumpIfTypeOf(op) => self.jump_on_type(op.src, Type::named(op.name), op.when.get(), op.target),
            Switch(op) => {
                let slow = self.slow();
                let table = &self.bytecode.switch_tables[op.table as usize];
                let targets: Vec<_> = table.targets.iter().map(|&pc| self.label_at(pc)).collect();
                self.get(A, op.src);
                self.asm.require(A, Type::INT32, slow);
                self.asm.sub(B32, A, A, table.first_case);
                self.asm.branch(B32, Cond::AboveEq, A, targets.len(), self.current.next);
                self.asm.jump_table(A, &targets);
            }
            Return(op) => {
                self.get(RESULT, op.src);
                self.leave();
            }
            Suspend(op) => {
                self.general_path();
                self.get(RESULT, op.value);
                self.leave();
            }
            IteratorStep(op) => self.iterator_step(op),
            JumpIfNothingToClose(op) => {
                let (slow, target) = (self.slow(), self.target(op.target));
                self.get(A, op.next);
                self.asm.require(A, Type::INT32, self.current.next);
                self.asm.mov(B64, B, feedback(op.validity.0));
                self.asm.branch(B64, Cond::Eq, B, value::HOLE, slow);
                self.asm.branch(B8, Cond::NoBits, field(B, offset::FLAGS), watch_flags::HOLDS, slow);
                self.asm.jump(target);
            }
            ForInStep(op) => self.for_in_step(op),
            _ => return false,
        }
        true
    }

    fn target(&self, target: Target) -> Label {
        self.label_at(target.from(self.current.pc))
    }

    fn jump_on_type(&mut self, src: Register, wanted: Type, when: bool, target: Target) {
        let target = self.target(target);
        self.get(A, src);
        self.asm.branch_type(A, Type::VALUE, wanted, when, target);
    }

    /// Goes to the case of the current `Switch` whose `pc` the general path gave.
    pub(super) fn switch_on_pc(&mut self) {
        let Instruction::Switch(op) = self.current.instruction else { return };
        let mut targets = self.bytecode.switch_tables[op.table as usize].targets.to_vec();
        targets.sort_unstable();
        targets.dedup();
        for pc in targets {
            self.asm.branch(B32, Cond::Eq, RESULT, pc, self.label_at(pc));
        }
    }

    fn back_edge(&mut self, header: Label, entry: Memo) {
        let poll = self.defer(move |compiler| {
            compiler.poll(false);
            compiler.asm.jump(header);
        });
        let hot = self.defer(move |compiler| {
            let arguments = [VM.into(), FRAME.into(), compiler.current.pc.into()];
            compiler.asm.call_c(compiler.stubs.helper(Helper::HotLoop), &arguments);
            compiler.asm.branch(B64, Cond::Eq, RESULT, 0, header);
            compiler.asm.leave_frame(0);
            compiler.asm.jump_to(RESULT);
        });
        self.asm.branch_on_signal(poll);
        self.asm.count_down(B32, Mem::new(FEEDBACK, offset::BUDGET), 1, hot);
        self.asm.branch(B64, Cond::Eq, feedback(entry.0), value::HOLE, header);
        self.asm.jump(hot);
    }

    pub(super) fn poll(&mut self, on_entry: bool) {
        self.link_frame();
        self.asm.call_c(self.stubs.helper(Helper::Poll), &[VM.into(), u8::from(on_entry).into()]);
        self.check_result();
    }

    fn iterator_step(&mut self, op: op::IteratorStep) {
        let slow = self.slow();
        self.get(C, op.next);
        self.asm.require(C, Type::INT32, slow);
        self.get(B, op.iterator);
        self.asm.branch(B8, Cond::AnyBits, field(B, offset::ELEMENTS_KIND), Elements::NOT_DENSE.0, slow);
        self.next_element(op.dst, op.next, self.target(op.target));
    }

    fn for_in_step(&mut self, op: op::ForInStep) {
        let slow = self.slow();
        self.get(B, op.object);
        self.asm.require(B, Type::CELL, slow);
        self.asm.branch(B32, Cond::Ne, field(B, offset::SHAPE), slot(op.shape), slow);
        self.get(B, op.keys);
        self.get(C, op.cursor);
        self.next_element(op.dst, op.cursor, self.target(op.target));
    }

    /// Reads the element of the dense array in `B` at the boxed index in `C`, and counts `cursor` up.
    fn next_element(&mut self, dst: Register, cursor: Register, finished: Label) {
        let slow = self.slow();
        self.asm.mov(B32, D, C);
        self.asm.branch(B32, Cond::AboveEq, D, field(B, offset::ARRAY_LENGTH), finished);
        self.asm.mov(B64, B, field(B, offset::ELEMENTS));
        self.asm.mov(B64, A, element(B, D));
        self.asm.branch(B64, Cond::Eq, A, value::HOLE, slow);
        self.asm.add(B64, C, C, 1);
        self.set(cursor, C);
        self.set(dst, A);
    }
}
