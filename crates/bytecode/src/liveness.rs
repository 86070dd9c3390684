//! Which registers may still be read, at each instruction.

use crate::{Bytecode, Instruction, Register};

/// A set of registers: bit `n % 64` of word `n / 64` stands for register `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterSet<'a>(pub &'a [u64]);

impl<'a> RegisterSet<'a> {
    #[inline]
    pub fn contains(self, register: Register) -> bool {
        self.0.get(register.index() / 64).is_some_and(|word| word >> (register.0 % 64) & 1 != 0)
    }

    /// In ascending order.
    pub fn iter(self) -> impl Iterator<Item = Register> + 'a {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let remaining = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
            remaining
                .take_while(|&word| word != 0)
                .map(move |word| Register(index as u16 * 64 + word.trailing_zeros() as u16))
        })
    }
}

/// The result of the analysis. Every instruction under a handler is taken to be able to throw.
#[derive(Debug)]
pub struct Liveness {
    /// The words of one set.
    width: usize,
    /// For each `pc`, which set is its own. Neighbours with equal sets share one.
    set_at: Vec<u32>,
    sets: Vec<u64>,
}

impl Liveness {
    pub fn of(bytecode: &Bytecode) -> Liveness {
        let starts: Vec<u32> = bytecode.instructions.iter().map(|(pc, _)| pc).collect();
        let end = bytecode.instructions.end() as usize;
        let mut handler_at = vec![u32::MAX; if bytecode.handlers.is_empty() { 0 } else { end }];
        for (index, handler) in bytecode.handlers.iter().enumerate().rev() {
            handler_at[handler.range.start as usize..handler.range.end as usize].fill(index as u32);
        }
        let width = usize::from(bytecode.register_count).div_ceil(64).max(1);
        let mut liveness = Liveness { width, set_at: vec![0; end + 1], sets: Vec::new() };
        // Only `Loop` jumps backwards, so a backward sweep meets every other target before the jump to it. What it
        // assumes about each loop's header comes from the sweep before.
        let mut loops = Vec::new();
        while liveness.sweep(bytecode, &starts, &handler_at, &mut loops) {}
        liveness
    }

    /// The registers whose values, just before the instruction at `pc`, may yet be read.
    #[inline]
    pub fn live_in(&self, pc: u32) -> RegisterSet<'_> {
        RegisterSet(&self.sets[self.set_at[pc as usize] as usize * self.width..][..self.width])
    }

    /// Returns whether what was assumed about some loop turned out too small.
    fn sweep(
        &mut self,
        bytecode: &Bytecode,
        starts: &[u32],
        handler_at: &[u32],
        loops: &mut Vec<(u32, Vec<u64>)>,
    ) -> bool {
        let mut live = vec![0; self.width];
        self.sets.clone_from(&live);
        let mut loops_met = 0;
        for &pc in starts.iter().rev() {
            let instruction = bytecode.instructions.at(pc);
            if instruction.falls_through() {
                instruction.for_each_write(|register| set(&mut live, register, false));
            } else {
                live.fill(0);
            }
            match instruction {
                Instruction::Loop(op) => {
                    if loops_met == loops.len() {
                        loops.push(({ op.target }.from(pc), vec![0; self.width]));
                    }
                    live.copy_from_slice(&loops[loops_met].1);
                    loops_met += 1;
                }
                Instruction::Switch(op) => {
                    for &target in &bytecode.switch_tables[op.table as usize].targets {
                        join(&mut live, self.live_in(target));
                    }
                }
                _ => {
                    if let Some(target) = instruction.target() {
                        join(&mut live, self.live_in(target.from(pc)));
                    }
                }
            }
            if let Some(handler) = handler_at.get(pc as usize).and_then(|&index| bytecode.handlers.get(index as usize))
            {
                debug_assert!(handler.target > pc);
                let was_live = RegisterSet(&live).contains(handler.exception);
                join(&mut live, self.live_in(handler.target));
                set(&mut live, handler.exception, was_live);
            }
            instruction.for_each_read(|register| set(&mut live, register, true));
            set(&mut live, Register::CALLEE, true);
            if !self.sets.ends_with(&live) {
                self.sets.extend_from_slice(&live);
            }
            self.set_at[pc as usize] = (self.sets.len() / self.width - 1) as u32;
        }
        let mut grew = false;
        for (header, assumed) in loops {
            let found = self.live_in(*header).0;
            grew |= found != assumed;
            assumed.copy_from_slice(found);
        }
        grew
    }
}

fn set(words: &mut [u64], register: Register, is_live: bool) {
    let (word, bit) = (&mut words[register.index() / 64], register.0 % 64);
    *word = *word & !(1 << bit) | u64::from(is_live) << bit;
}

fn join(words: &mut [u64], other: RegisterSet<'_>) {
    words.iter_mut().zip(other.0).for_each(|(word, other)| *word |= other);
}
