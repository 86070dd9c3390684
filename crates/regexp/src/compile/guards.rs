//! Works out, for each instruction, which code units may come next. With that, most choices are made by looking at one
//! character, and leave nothing on the stack.

use std::collections::HashMap;

use crate::char_set::CharSet;
use crate::program::{Guard, Latin1Bits, Op, Program, Run, Set};
use crate::text::Direction::{Backward, Forward};
use crate::text::MAX_CODE_POINT;
use crate::tree::Anchor;

/// Each nested loop may need one more pass. Past this, the program goes without guards.
const MAX_PASSES: usize = 12;

pub(super) fn attach(program: &mut Program) {
    let of_sets: Vec<Guard> = program.sets.iter().map(set_guard).collect();
    let guards = solve(&program.ops, &of_sets).unwrap_or_else(|| vec![Guard::ANYTHING; program.ops.len()]);

    // Only the guards that a matcher consults are kept.
    let mut ids = HashMap::from([(Guard::ANYTHING, 0)]);
    program.guards = vec![Guard::ANYTHING];
    program.guard_ids = vec![0; guards.len()];
    let mut keep = |pc: usize| {
        program.guard_ids[pc] = *ids.entry(guards[pc]).or_insert_with(|| {
            program.guards.push(guards[pc]);
            program.guards.len() as u32 - 1
        });
    };
    keep(0);
    for (pc, op) in program.ops.iter_mut().enumerate() {
        match op {
            Op::Fork { first, second } => [*first as usize, *second as usize].into_iter().for_each(&mut keep),
            Op::Run(Run { set, direction: Forward, gives_back, .. }) => {
                keep(pc + 1);
                for is_utf16 in [false, true] {
                    gives_back[usize::from(is_utf16)] &= guards[pc + 1].shares_unit(&of_sets[*set as usize], is_utf16);
                }
            }
            _ => {}
        }
    }
}

fn set_guard(set: &Set) -> Guard {
    Guard { latin1: set.latin1, others: set.members.overlaps(256, MAX_CODE_POINT), end: false }
}

/// Grows the guards from nothing until they stop changing.
fn solve(ops: &[Op], of_sets: &[Guard]) -> Option<Vec<Guard>> {
    let line_end = Guard { latin1: Latin1Bits::of(CharSet::line_terminators().ranges()), others: true, end: true };
    let mut guards = vec![Guard::default(); ops.len()];
    for _ in 0..MAX_PASSES {
        let mut changed = false;
        for (pc, op) in ops.iter().enumerate().rev() {
            let guard = match *op {
                Op::Unit { unit, direction: Forward } => {
                    Guard { latin1: Latin1Bits::of(&[(unit.into(), unit.into())]), others: unit > 255, end: false }
                }
                Op::Run(Run { set, min: 0, direction: Forward, .. }) => of_sets[set as usize].union(guards[pc + 1]),
                Op::Set { set, direction: Forward } | Op::Run(Run { set, direction: Forward, .. }) => {
                    of_sets[set as usize]
                }
                Op::Anchor(Anchor::TextEnd) => Guard { end: true, ..Guard::default() },
                Op::Anchor(Anchor::LineEnd) => line_end,
                Op::Fork { first, second } => guards[first as usize].union(guards[second as usize]),
                Op::JumpIfCounterBelow { target, .. } => guards[target as usize].union(guards[pc + 1]),
                Op::Jump(target) | Op::EnterLook { after: target, is_positive_lookahead: false, .. } => {
                    guards[target as usize]
                }
                Op::Save { .. }
                | Op::Clear { .. }
                | Op::ResetCounter(_)
                | Op::IncrementCounter(_)
                | Op::RequireProgress(_)
                | Op::Anchor(Anchor::TextStart | Anchor::LineStart)
                | Op::WordBoundary { .. }
                | Op::EnterLook { is_positive_lookahead: true, .. } => guards[pc + 1],
                Op::Unit { direction: Backward, .. }
                | Op::Set { direction: Backward, .. }
                | Op::Run(Run { direction: Backward, .. })
                | Op::Backreference { .. }
                | Op::LeaveLook { .. }
                | Op::Match => Guard::ANYTHING,
            };
            changed |= guard != guards[pc];
            guards[pc] = guard;
        }
        if !changed {
            return Some(guards);
        }
    }
    None
}
