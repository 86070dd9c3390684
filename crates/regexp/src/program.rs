//! The backtracking program that every matcher runs.
//!
//! The machine has a position in the text, numbered registers and a stack. The first registers are the start and end of
//! each group, and the rest belong to loops and lookarounds. An instruction that fails pops the stack, undoing changes to
//! registers, until it finds a choice that has another option.

use crate::char_set::CharSet;
use crate::text::{Direction, Unit};
use crate::tree::Anchor;

/// An index into [`Program::ops`].
pub(crate) type Pc = u32;
/// An index into [`Program::sets`].
pub(crate) type SetId = u32;
pub(crate) type Register = u32;

pub(crate) struct Program {
    pub ops: Vec<Op>,
    pub sets: Vec<Set>,
    /// For each instruction, what has to come next in the text for it to lead anywhere.
    pub guard_ids: Vec<u32>,
    pub guards: Vec<Guard>,
    pub group_count: u32,
    pub register_count: u32,
    pub unicode: bool,
    pub start: Start,
}

impl Program {
    #[inline]
    pub fn guard(&self, pc: Pc) -> &Guard {
        &self.guards[self.guard_ids[pc as usize] as usize]
    }

    #[inline]
    pub fn set(&self, id: SetId) -> &Set {
        &self.sets[id as usize]
    }
}

/// What is known about where a match can start.
#[derive(Default)]
pub(crate) struct Start {
    /// Only at position 0.
    pub is_anchored: bool,
    /// The fewest code units in a match.
    pub min_length: u32,
    /// Finds the Latin-1 characters that every match begins with.
    pub prefix: Option<Box<memchr::memmem::Finder<'static>>>,
    /// The pattern opens with an unbounded run of this set. An attempt has then tried every way to go on that a later
    /// attempt within the same run would, so the search can skip the run. This keeps `\s+$` and `.*x` linear.
    pub leading_run: Option<SetId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Unit {
        unit: u16,
        direction: Direction,
    },
    Set {
        set: SetId,
        direction: Direction,
    },
    Run(Run),
    /// Goes to `first`, and to `second` if that fails. A branch that its guard rules out is neither taken nor pushed.
    Fork {
        first: Pc,
        second: Pc,
    },
    Jump(Pc),
    /// Stores the position. Without `undo`, every path to a match stores it again, and nothing reads it before.
    Save {
        register: Register,
        undo: bool,
    },
    /// Unsets the registers from `first` up to `end`.
    Clear {
        first: Register,
        end: Register,
    },
    ResetCounter(Register),
    IncrementCounter(Register),
    JumpIfCounterBelow {
        counter: Register,
        bound: u32,
        target: Pc,
    },
    /// Fails if the position is still the one in the register.
    RequireProgress(Register),
    Anchor(Anchor),
    WordBoundary {
        word: SetId,
        negated: bool,
    },
    Backreference {
        group: u32,
        ignore_case: bool,
        direction: Direction,
    },
    /// Stores the position in `state` and the height of the stack in the register after it. A lookaround is never
    /// backtracked into, so neither needs undoing. `after` is the instruction that follows the lookaround.
    EnterLook {
        state: Register,
        after: Pc,
        is_positive_lookahead: bool,
    },
    /// Restores both, which drops the choices made inside. If `negated`, it then fails.
    LeaveLook {
        state: Register,
        negated: bool,
    },
    Match,
}

impl Op {
    /// The instructions that this one jumps to.
    pub fn targets(&self) -> impl Iterator<Item = Pc> {
        let targets = match *self {
            Op::Fork { first, second } => [Some(first), Some(second)],
            Op::Jump(target) | Op::JumpIfCounterBelow { target, .. } => [Some(target), None],
            _ => [None, None],
        };
        targets.into_iter().flatten()
    }
}

/// A greedy repetition of one character. It takes all it can, and one stack entry stands for every shorter option.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub set: SetId,
    pub min: u32,
    pub max: u32,
    pub direction: Direction,
    /// For Latin-1 and for UTF-16 text: false when what follows could never match a character of the run.
    pub gives_back: [bool; 2],
}

/// One bit for each Latin-1 character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Latin1Bits([u64; 4]);

impl Latin1Bits {
    pub const ALL: Latin1Bits = Latin1Bits([u64::MAX; 4]);

    pub fn of(ranges: &[(u32, u32)]) -> Latin1Bits {
        let mut words = [0; 4];
        for &(first, last) in ranges.iter().take_while(|range| range.0 < 256) {
            for index in first / 64..=last.min(255) / 64 {
                let (low, high) = (first.saturating_sub(index * 64), (last - index * 64).min(63));
                words[index as usize] |= (u64::MAX << low) & (u64::MAX >> (63 - high));
            }
        }
        Latin1Bits(words)
    }

    #[inline(always)]
    pub fn contains(&self, c: u8) -> bool {
        self.0[usize::from(c / 64)] >> (c % 64) & 1 != 0
    }

    /// The ranges of the characters that are in the set, or of those that are not.
    pub fn ranges(&self, of_members: bool) -> Vec<(u32, u32)> {
        let mut ranges: Vec<(u32, u32)> = Vec::new();
        for c in (0..=u8::MAX).filter(|&c| self.contains(c) == of_members).map(u32::from) {
            match ranges.last_mut() {
                Some(range) if range.1 + 1 == c => range.1 = c,
                _ => ranges.push((c, c)),
            }
        }
        ranges
    }

    pub fn union(self, other: Latin1Bits) -> Latin1Bits {
        Latin1Bits(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    pub fn intersects(&self, other: &Latin1Bits) -> bool {
        self.0.iter().zip(other.0).any(|(a, b)| a & b != 0)
    }
}

pub(crate) struct Set {
    pub latin1: Latin1Bits,
    pub members: CharSet,
    /// Whether a surrogate pair has to be read as one character. If no member is astral or a surrogate, a pair fails
    /// on its first unit anyway.
    pub reads_pairs: bool,
}

impl Set {
    #[inline(always)]
    pub fn contains(&self, c: u32) -> bool {
        u8::try_from(c).map_or_else(|_| self.members.contains(c), |c| self.latin1.contains(c))
    }
}

/// What may come next in the text. It may admit too much, never too little.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Guard {
    pub latin1: Latin1Bits,
    /// Any unit beyond Latin-1.
    pub others: bool,
    pub end: bool,
}

impl Guard {
    pub const ANYTHING: Guard = Guard { latin1: Latin1Bits::ALL, others: true, end: true };

    pub fn union(self, other: Guard) -> Guard {
        Guard { latin1: self.latin1.union(other.latin1), others: self.others | other.others, end: self.end | other.end }
    }

    /// Whether some code unit passes both guards.
    pub fn shares_unit(&self, other: &Guard, is_utf16: bool) -> bool {
        self.latin1.intersects(&other.latin1) || (is_utf16 && self.others && other.others)
    }

    #[inline(always)]
    pub fn admits_unit(&self, unit: u32) -> bool {
        u8::try_from(unit).map_or(self.others, |c| self.latin1.contains(c))
    }

    #[inline(always)]
    pub fn admits<U: Unit>(&self, text: &[U], at: usize) -> bool {
        text.get(at).map_or(self.end, |&unit| self.admits_unit(unit.into()))
    }
}
