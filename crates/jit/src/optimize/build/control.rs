//! The walk over a function's instructions: jumps, loops, switches and iteration.

use std::ops::Bound;

use tierce_asm::Cond;
use tierce_bytecode::{Instruction, Register, Target, op};
use tierce_feedback::{Assumption, Helper, Seen};
use tierce_layout::cells::{Instance, Record};
use tierce_layout::{CellKind, Elements};

use super::Builder;
use crate::optimize::ir::*;
use crate::optimize::writer::{Edge, Label, Mixture};

/// A loop of more words than this is not peeled, and no loop is in a graph of more nodes.
const MAX_PEELED_WORDS: u32 = 900;
const MAX_NODES_FOR_PEELING: usize = 12_000;

/// Each loop around the entry repeats the code of those inside it, so only this many are compiled.
const MAX_ENCLOSING_LOOPS: u32 = 3;

/// A frame with more live registers is suspended by the runtime.
const MAX_INLINE_SAVES: usize = 12;

pub struct OpenLoop {
    /// The `pc` of the back edge.
    end: u32,
    kind: LoopKind,
}

enum LoopKind {
    /// The first iteration, with the inlining budget that was spent before it.
    Peeled {
        inlined_nodes: u32,
    },
    Real {
        header: BlockId,
        assigned: Vec<Register>,
    },
}

impl Builder<'_> {
    /// Builds the current frame's function from its `pc` on.
    pub(super) fn run(&mut self) {
        let mut pc = self.frame.pc;
        // The back edge that has just sent the builder round again.
        let mut repeating = None;
        while !self.is_too_large() {
            if !self.writer.is_reachable() {
                let Some((&next, _)) = self.frame.jumps.first_key_value() else { break };
                pc = next;
            }
            while self.frame.loops.last().is_some_and(|open| open.end < pc) {
                self.pop_loop();
            }
            self.frame.move_to(pc);
            self.merge_jumps();
            self.open_loops_here(repeating.take());

            let instruction = self.frame.instruction;
            pc = self.frame.next_pc();
            if let Instruction::Loop(op) = instruction {
                if !self.back_edge() {
                    (repeating, pc) = (Some(self.frame.pc), op.target.from(self.frame.pc));
                }
            } else if self.writer.is_reachable() {
                self.instruction(instruction);
            }
        }
        while self.pop_loop().is_some() {}
    }

    fn merge_jumps(&mut self) {
        let pc = self.frame.pc;
        if !self.frame.jumps.contains_key(&pc) {
            return;
        }
        self.jump(pc);
        let label = self.frame.jumps.remove(&pc).unwrap_or_default();
        for (register, node) in self.frame.live_at(pc).zip(self.writer.bind(label).unwrap_or_default()) {
            self.set(register, node);
        }
    }

    pub(super) fn send(&mut self, edge: Option<Edge>, pc: u32) {
        if edge.is_some() {
            let values = self.frame.live_at(pc).map(|register| self.get_or_hole(register)).collect();
            self.frame.jumps.entry(pc).or_default().add(edge, values);
        }
    }

    pub(super) fn jump(&mut self, pc: u32) {
        let edge = self.writer.leave();
        self.send(edge, pc);
    }

    pub(super) fn jump_if(&mut self, test: Test, inputs: &[NodeId], when: bool, target: Target) {
        let (taken, other) = self.writer.branch(test, inputs, when);
        self.send(taken, target.from(self.frame.pc));
        self.writer.follow(other);
    }

    fn open_loops_here(&mut self, repeating: Option<u32>) {
        let (pc, outline) = (self.frame.pc, self.frame.outline.clone());
        let Some(ends) = outline.loops.get(&pc) else { return };
        // Of the loops that share this header, those around a repeated one are open already.
        for &end in ends.iter().rev().filter(|&&end| repeating.is_none_or(|repeated| end <= repeated)) {
            let has_inner =
                end != ends[0] || outline.loops.range((Bound::Excluded(pc), Bound::Included(end))).next().is_some();
            let is_small = end - pc <= MAX_PEELED_WORDS && self.graph().nodes.len() <= MAX_NODES_FOR_PEELING;
            if repeating != Some(end) && !has_inner && is_small && !self.is_peeling {
                self.is_peeling = true;
                self.frame.loops.push(OpenLoop { end, kind: LoopKind::Peeled { inlined_nodes: self.inlined_nodes() } });
            } else {
                self.open_loop(end);
            }
        }
    }

    fn open_loop(&mut self, end: u32) {
        self.check_assumptions();
        let mut is_written = vec![false; self.frame.registers.len()];
        for instruction in self.frame.instructions(self.frame.pc..=end) {
            instruction.for_each_write(|register| is_written[register.index()] = true);
        }
        let assigned: Vec<_> =
            self.frame.live_at(self.frame.pc).filter(|register| is_written[register.index()]).collect();

        let values: Vec<_> = assigned.iter().map(|&register| (self.get_or_hole(register), Mixture::ANY)).collect();
        let Some(header) = self.writer.open_loop(&values, Aliases::ALL) else { return };
        for (register, &phi) in assigned.iter().zip(&self.writer.graph[header].phis) {
            self.frame.registers[register.index()] = phi;
        }
        self.frame.state = None;
        self.frame.loops.push(OpenLoop { end, kind: LoopKind::Real { header, assigned } });
        self.open_loops += 1;
    }

    fn pop_loop(&mut self) -> Option<LoopKind> {
        let kind = self.frame.loops.pop()?.kind;
        match kind {
            LoopKind::Peeled { .. } => self.is_peeling = false,
            LoopKind::Real { .. } => {
                self.open_loops -= 1;
                self.note_loop_closed();
            }
        }
        Some(kind)
    }

    /// Returns false if the loop is yet to be opened.
    fn back_edge(&mut self) -> bool {
        let is_open = self.frame.loops.last().is_some_and(|open| open.end == self.frame.pc);
        match is_open.then(|| self.pop_loop()).flatten() {
            Some(LoopKind::Real { header, assigned }) => {
                self.check_assumptions();
                let origin = self.origin_past_frame();
                self.writer.emit(Op::Poll { origin, on_entry: false }, &[]);
                let values: Vec<_> = assigned.into_iter().map(|register| self.get_or_hole(register)).collect();
                self.writer.close_loop(header, &values);
                return true;
            }
            Some(LoopKind::Peeled { inlined_nodes }) => self.peeled_nodes += self.inlined_nodes() - inlined_nodes,
            None if self.enclosing_loops == MAX_ENCLOSING_LOOPS => {
                self.arm();
                self.writer.terminate(Op::Exit(crate::optimize::ExitReason::OuterLoop), &[]);
            }
            None => self.enclosing_loops += 1,
        }
        false
    }

    pub(super) fn control(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        let mut jump_on = |test, src, when: tierce_bytecode::Flag, target| {
            let node = self.get(src);
            self.jump_if(test, &[node], when.get(), target);
        };
        match instruction {
            JumpIfTruthy(op) => jump_on(Test::Truthy, op.src, op.when, op.target),
            JumpIfUndefined(op) => jump_on(Test::Is(Type::UNDEFINED), op.src, op.when, op.target),
            JumpIfNull(op) => jump_on(Test::Is(Type::NULL), op.src, op.when, op.target),
            JumpIfNullish(op) => jump_on(Test::Is(Type::NULLISH), op.src, op.when, op.target),
            JumpIfObject(op) => jump_on(Test::Is(Type::OBJECT), op.src, op.when, op.target),
            JumpIfTypeOf(op) => jump_on(Test::Is(Type::named(op.name)), op.src, op.when, op.target),
            Jump(op) => self.jump(op.target.from(self.frame.pc)),
            Switch(op) => self.switch(op),
            Return(op) => self.finish(op.src),
            Suspend(op) => {
                self.suspend(op);
                self.finish(op.value);
            }
            Throw(_) => {
                self.step();
                // The step has thrown, so this is never reached.
                let nothing = self.writer.undefined();
                self.writer.terminate(Op::Return, &[nothing]);
            }
            GetIterator(op) => return self.get_iterator(op),
            IteratorStep(op) if self.frame.function.seen(op.hint) == Seen::NOTHING && !self.is_cautious() => {
                let (array, next) = (self.get(op.iterator), self.get(op.next));
                self.require_type(next, Type::INT32);
                self.writer.narrow(array, Type::PLAIN_OBJECT);
                self.require(Test::Lacks(Elements::NOT_DENSE), &[array], true);
                self.next_element(array, op.next, op.dst, op.target, Type::ANY);
            }
            IteratorStep(op) if self.frame.function.seen(op.hint) == Seen::ENTRY && !self.is_cautious() => {
                self.next_entry(op);
            }
            IteratorStep(op) => self.step_any_iterator(op),
            // Going on is always right, since closing then checks for itself.
            JumpIfNothingToClose(op) => {
                if let Some([_, of_iterators]) = self.snapshot.realm.standard_iteration {
                    self.assume(Assumption::Holds(of_iterators));
                    let next = self.get(op.next);
                    self.jump_if(Test::Is(Type::INT32), &[next], true, op.target);
                }
            }
            ForInStart(op) => self.for_in_start(op),
            ForInStep(op) => self.for_in_step(op),
            _ => return false,
        }
        true
    }

    fn finish(&mut self, result: Register) {
        let result = self.get(result);
        if self.callers.is_empty() {
            self.writer.terminate(Op::Return, &[result]);
        } else {
            self.writer.goto(&mut self.frame.returns, &[result]);
        }
    }

    /// Takes the registers out of the coroutine that the `Suspend` at `pc` saved them in.
    pub(super) fn resume(&mut self, pc: u32) {
        let bytecode = &self.frame.function.bytecode;
        let Instruction::Suspend(op) = bytecode.instructions.at(pc) else { unreachable!("it is a resume point") };
        let mut given =
            |offset, ty| self.writer.emit_typed(Op::LoadFrame(u32::from(Register::THIS.0) + offset), &[], ty);
        let (saved, received, mode) = (given(0, Type::ANY), given(1, Type::VALUE), given(2, Type::INT32));
        let undefined = self.writer.undefined();
        for (slot, &register) in (1..).zip(&bytecode.resume_points[op.point as usize].live) {
            let value = self.writer.load(saved, Field::environment_slot(slot));
            self.set(register, value);
            self.writer.store(saved, Field::environment_slot(slot), undefined);
        }
        self.set(op.received, received);
        self.set(op.mode, mode);
    }

    fn suspend(&mut self, op: op::Suspend) {
        let live = &self.frame.function.bytecode.resume_points[op.point as usize].live;
        if live.len() > MAX_INLINE_SAVES {
            self.step();
            return;
        }
        let coroutine = self.get(op.coroutine);
        let after = |head: usize| {
            move |builder: &mut Self| builder.writer.load(coroutine, Field::word(head as i32, Aliases::NONE))
        };
        let saved = self.choose(
            Test::Kind(CellKind::Record),
            &[coroutine],
            after(size_of::<Record>()),
            after(size_of::<Instance>()),
        );
        let point = self.writer.int(op.point as i32);
        self.writer.store(saved, Field::environment_slot(0), point);
        for (slot, &register) in (1..).zip(live) {
            let value = self.get_or_hole(register);
            self.writer.store(saved, Field::environment_slot(slot), value);
        }
    }

    /// The pair is made here, so that destructuring can do without it.
    fn next_entry(&mut self, op: op::IteratorStep) {
        let (iterator, next, forms) = (self.get(op.iterator), self.get(op.next), self.snapshot.quick_forms);
        let (key, end) =
            (self.writer.emit(Op::Quick(forms.next_entry), &[iterator, next]), self.raw(tierce_layout::value::MARKER));
        // A stress mode can fail any guard, and the step would then be taken twice.
        let (declined, stepped) = self.writer.branch(Test::Is(Type::HOLE), &[key], true);
        self.writer.follow(declined);
        self.arm();
        self.writer.terminate(Op::Exit(crate::optimize::ExitReason::WrongValue), &[]);
        self.writer.follow(stepped);
        self.jump_if(Test::Same, &[key, end], true, op.target);
        let value = self.writer.emit_typed(Op::Quick(forms.entry_value), &[], Type::VALUE);
        let pair = self.new_list(&[key, value]);
        self.set(op.dst, pair);
    }

    /// A step at a site that has met other things than the elements of plain arrays.
    fn step_any_iterator(&mut self, op: op::IteratorStep) {
        let (iterator, next, before) = (self.get(op.iterator), self.get(op.next), self.frame.registers.clone());
        let (is_array, is_object) = self.writer.branch(Test::Is(Type::INT32), &[next], true);
        self.writer.follow(is_object);
        let (value, end) = (
            self.call_helper(Helper::IteratorStep, &[iterator, next], Type::VALUE),
            self.raw(tierce_layout::value::MARKER),
        );
        self.jump_if(Test::Same, &[value, end], true, op.target);
        self.set(op.dst, value);
        self.jump(self.frame.next_pc());

        self.frame.registers.clone_from(&before);
        self.writer.follow(is_array);
        self.fallback = Some(Label::default());
        self.writer.narrow(iterator, Type::PLAIN_OBJECT);
        self.require(Test::Lacks(Elements::NOT_DENSE), &[iterator], true);
        self.next_element(iterator, op.next, op.dst, op.target, Type::ANY);
        let irregular = self.fallback.take().unwrap_or_default();
        self.jump(self.frame.next_pc());

        self.frame.registers = before;
        self.writer.bind(irregular);
        self.generic();
    }

    fn switch(&mut self, op: op::Switch) {
        let table = &self.frame.function.bytecode.switch_tables[op.table as usize];
        let value = self.get(op.src);
        let is_int32 = self.frame.function.seen(op.hint) == Seen::NOTHING && !self.is_cautious();
        let first = self.writer.int(table.first_case);
        let offset = |builder: &mut Self| {
            let case = builder.index(value);
            builder.writer.emit(Op::Wrapping(IntOp::Sub), &[case, first])
        };
        let index = self.speculate(!is_int32, offset, |builder| builder.writer.int(-1));
        let mut targets = table.targets.to_vec();
        targets.sort_unstable();
        targets.dedup();
        let cases = table.targets.iter().map(|pc| targets.partition_point(|target| target < pc) as u32).collect();
        targets.push(self.frame.next_pc());
        for (edge, pc) in self.writer.switch(index, cases, targets.len()).into_iter().zip(targets) {
            self.send(edge, pc);
        }
    }

    fn get_iterator(&mut self, op: op::GetIterator) -> bool {
        let is_array = self.frame.function.seen(op.hint) == Seen::NOTHING && !self.is_cautious();
        let Some(validity) = self.snapshot.realm.standard_iteration.filter(|_| is_array) else { return false };
        let array = self.get(op.src);
        validity.into_iter().for_each(|cell| self.assume(Assumption::Holds(cell)));
        self.require_shapes(array, Shapes::of([self.snapshot.realm.array_shape]));
        let zero = self.writer.int(0);
        self.set(op.iterator, array);
        self.set(op.next, zero);
        true
    }

    /// Reads the element of a dense array at the int32 in `cursor` and counts that up, or jumps at the end.
    fn next_element(&mut self, array: NodeId, cursor: Register, dst: Register, finished: Target, ty: Type) {
        let index = self.get(cursor);
        self.writer.narrow(index, Type::INT32);
        let length = self.writer.load(array, Field::ARRAY_LENGTH);
        self.jump_if(Test::Int(Cond::Below), &[index, length], false, finished);
        let elements = self.writer.load(array, Field::ELEMENTS);
        let element = self.writer.emit_typed(Op::LoadElement, &[elements, index, array], ty);
        self.require(Test::Is(Type::HOLE), &[element], false);
        let next = self.writer.emit(Op::Increment, &[index]);
        self.set(cursor, next);
        self.set(dst, element);
    }

    fn for_in_start(&mut self, op: op::ForInStart) {
        let (object, before) = (self.get(op.object), self.frame.registers.clone());
        self.fallback = Some(Label::default());
        self.require_type(object, Type::CELL);
        let keys = self.writer.emit(Op::Quick(self.snapshot.quick_forms.for_in_keys), &[object]);
        self.require(Test::Is(Type::HOLE), &[keys], false);
        let unknown = self.fallback.take().unwrap_or_default();
        let (shape, zero) = (self.writer.load(object, Field::SHAPE), self.writer.int(0));
        [(op.keys, keys), (op.shape, shape), (op.cursor, zero)].into_iter().for_each(|(dst, node)| self.set(dst, node));
        self.jump(self.frame.next_pc());

        self.frame.registers = before;
        self.writer.bind(unknown);
        self.generic();
    }

    fn for_in_step(&mut self, op: op::ForInStep) {
        let (object, keys, shape) = (self.get(op.object), self.get(op.keys), self.get(op.shape));
        let before = self.frame.registers.clone();
        self.writer.narrow(shape, Type::INT32);
        self.fallback = Some(Label::default());
        self.require_type(object, Type::CELL);
        let current = self.writer.load(object, Field::SHAPE);
        self.require(Test::Int(Cond::Eq), &[current, shape], true);
        let changed = self.fallback.take().unwrap_or_default();
        self.next_element(keys, op.cursor, op.dst, op.target, Type::VALUE);
        self.jump(self.frame.next_pc());

        self.frame.registers = before;
        self.writer.bind(changed);
        self.generic();
    }
}
