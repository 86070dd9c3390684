//! Tests on the text in machine code. Each one leaves the position alone when it fails.

use tierce_asm::Size::{B8, B16, B32, B64};
use tierce_asm::{Cond, Label, Load, Mem, regs};

use super::control::{AT, COUNT, Generator, LENGTH, MARK, SHARED, TEMP, TEXT, UNIT};
use super::runtime::NO_POSITION;
use crate::char_set::CharSet;
use crate::program::{Guard, Latin1Bits, SetId};
use crate::text::{Direction, LEAD_SURROGATES, TRAIL_SURROGATES};
use crate::tree::Anchor;

/// A set with more ranges than this beyond Latin-1 is searched by a helper.
const MAX_INLINE_RANGES: usize = 8;
const LAST_LATIN1: u32 = 0xFF;
const LAST_UNIT: u32 = 0xFFFF;

impl Generator<'_> {
    fn unit_size(&self) -> i32 {
        1 + i32::from(self.is_utf16)
    }

    /// The address of the unit `offset` after the position.
    fn unit_at(&self, offset: i32) -> Mem {
        Mem::indexed(TEXT, AT, self.unit_size() as u8, offset * self.unit_size())
    }

    fn load_unit(&mut self, offset: i32) {
        self.asm.load(if self.is_utf16 { Load::U16 } else { Load::U8 }, UNIT, self.unit_at(offset));
    }

    /// Loads the unit next to the position, or goes to `at_edge`.
    fn peek(&mut self, direction: Direction, at_edge: Label) {
        if direction == Direction::Forward {
            self.asm.branch(B64, Cond::AboveEq, AT, LENGTH, at_edge);
            self.load_unit(0);
        } else {
            self.asm.branch(B64, Cond::Eq, AT, 0, at_edge);
            self.load_unit(-1);
        }
    }

    fn advance(&mut self, direction: Direction, units: i32) {
        self.asm.add(B64, AT, AT, if direction == Direction::Forward { units } else { -units });
    }

    /// Goes to `target` if whether the loaded unit is in the range equals `inside`.
    fn branch_on_range(&mut self, (first, last): (u32, u32), inside: bool, target: Label) {
        let oriented = |cond: Cond| if inside { cond } else { cond.negated() };
        if first == last {
            self.asm.branch(B32, oriented(Cond::Eq), UNIT, first, target);
        } else {
            self.asm.add(B32, TEMP, UNIT, -(first as i32));
            self.asm.branch(B32, oriented(Cond::BelowEq), TEMP, last - first, target);
        }
    }

    /// Goes to `fail` unless the loaded unit is one of `bits`. The unit is Latin-1 if `is_latin1`.
    fn require_bits(&mut self, bits: Latin1Bits, is_latin1: bool, fail: Label) {
        let (members, gaps) = (bits.ranges(true), bits.ranges(false));
        match members[..] {
            [] => return self.asm.jump(fail),
            [only] if !(is_latin1 && gaps.is_empty()) => return self.branch_on_range(only, false, fail),
            _ => {}
        }
        if !is_latin1 {
            self.asm.branch(B32, Cond::Above, UNIT, LAST_LATIN1, fail);
        }
        if gaps.len() <= 1 {
            return gaps.into_iter().for_each(|gap| self.branch_on_range(gap, true, fail));
        }
        let bytes = || std::array::from_fn::<u8, 256, _>(|c| bits.contains(c as u8).into());
        let table = *self.tables.entry(bits).or_insert_with(|| self.asm.data(&bytes()));
        self.asm.lea_label(TEMP, table);
        self.asm.branch(B8, Cond::Eq, Mem::indexed(TEMP, UNIT, 1, 0), 0, fail);
    }

    pub fn require_guard(&mut self, guard: &Guard, fail: Label) {
        if *guard == Guard::ANYTHING {
            return;
        }
        let passed = self.asm.label();
        self.asm.branch(B64, Cond::AboveEq, AT, LENGTH, if guard.end { passed } else { fail });
        self.require_unit_of(guard, fail);
        self.asm.bind(passed);
    }

    /// Tests a guard at a position that is not the end of the text.
    pub fn require_unit_of(&mut self, guard: &Guard, fail: Label) {
        let passed = self.asm.label();
        self.load_unit(0);
        if self.is_utf16 && guard.others {
            self.asm.branch(B32, Cond::Above, UNIT, LAST_LATIN1, passed);
        }
        self.require_bits(guard.latin1, !self.is_utf16 || guard.others, fail);
        self.asm.bind(passed);
    }

    /// Steps over these units, comparing up to four bytes at a time.
    pub fn literal(&mut self, units: &[u16], direction: Direction, fail: Label) {
        let bytes: Option<Vec<u8>> = if self.is_utf16 {
            Some(units.iter().flat_map(|unit| unit.to_le_bytes()).collect())
        } else {
            units.iter().map(|&unit| u8::try_from(unit).ok()).collect()
        };
        let Some(bytes) = bytes else { return self.asm.jump(fail) };
        let count = units.len() as i32;
        if direction == Direction::Backward {
            self.asm.branch(B64, Cond::Below, AT, count, fail);
        } else if count == 1 {
            self.asm.branch(B64, Cond::AboveEq, AT, LENGTH, fail);
        } else {
            self.asm.add(B64, TEMP, AT, count);
            self.asm.branch(B64, Cond::Above, TEMP, LENGTH, fail);
        }
        let (mut address, mut rest) =
            (self.unit_at(if direction == Direction::Forward { 0 } else { -count }), &bytes[..]);
        while !rest.is_empty() {
            let (size, width, expected) = match *rest {
                [a, b, c, d, ..] => (B32, 4, u32::from_le_bytes([a, b, c, d])),
                [a, b, ..] => (B16, 2, u16::from_le_bytes([a, b]).into()),
                _ => (B8, 1, rest[0].into()),
            };
            if size == B16 {
                // A 16-bit immediate stalls the instruction decoder of some CPUs.
                self.asm.load(Load::U16, UNIT, address);
                self.asm.branch(B32, Cond::Ne, UNIT, expected, fail);
            } else {
                self.asm.branch(size, Cond::Ne, address, expected, fail);
            }
            (address, rest) = (address.plus(width), &rest[width as usize..]);
        }
        self.advance(direction, count);
    }

    /// Steps over one member of a set.
    pub fn step(&mut self, id: SetId, direction: Direction, fail: Label) {
        let set = self.program.set(id);
        let has_others = self.is_utf16 && set.members.ranges().last().is_some_and(|range| range.1 > LAST_LATIN1);
        let (matched, done) = (self.asm.label(), self.asm.label());
        self.peek(direction, fail);
        if has_others {
            let other =
                self.out_of_line(move |generator| generator.step_beyond_latin1(id, direction, matched, done, fail));
            self.asm.branch(B32, Cond::Above, UNIT, LAST_LATIN1, other);
        }
        self.require_bits(set.latin1, !self.is_utf16 || has_others, fail);
        self.asm.bind(matched);
        self.advance(direction, 1);
        self.asm.bind(done);
    }

    /// Goes to `matched` if the loaded unit is a member by itself, or to `done` with the position already moved.
    fn step_beyond_latin1(&mut self, id: SetId, direction: Direction, matched: Label, done: Label, fail: Label) {
        let set = self.program.set(id);
        let ranges = set.members.ranges().iter().filter(|range| range.1 > LAST_LATIN1 && range.0 <= LAST_UNIT);
        if ranges.clone().nth(MAX_INLINE_RANGES).is_none() {
            let surrogate = self.asm.label();
            if set.reads_pairs {
                self.branch_on_range((LEAD_SURROGATES.0, TRAIL_SURROGATES.1), true, surrogate);
            }
            ranges.for_each(|&range| self.branch_on_range(range, true, matched));
            self.asm.jump(fail);
            if !set.reads_pairs {
                return;
            }
            self.asm.bind(surrogate);
        }
        self.asm.push_pair(MARK, COUNT);
        self.asm.call_c(self.helpers.step, &[SHARED.into(), AT.into(), id.into(), (direction as u32).into()]);
        self.asm.pop_pair(MARK, COUNT);
        self.asm.branch(B64, Cond::Eq, regs::RESULT, NO_POSITION as i64, fail);
        self.asm.mov(B64, AT, regs::RESULT);
        self.asm.jump(done);
    }

    pub fn branch_if_inside_pair(&mut self, target: Label) {
        let outside = self.asm.label();
        self.peek(Direction::Forward, outside);
        self.branch_on_range(TRAIL_SURROGATES, false, outside);
        self.peek(Direction::Backward, outside);
        self.branch_on_range(LEAD_SURROGATES, true, target);
        self.asm.bind(outside);
    }

    /// Goes to `fail` unless the loaded unit is in a set that has few members beyond Latin-1.
    fn require_member(&mut self, members: &CharSet, fail: Label) {
        let passed = self.asm.label();
        if self.is_utf16 {
            for &range in members.ranges().iter().filter(|range| range.1 > LAST_LATIN1) {
                self.branch_on_range(range, true, passed);
            }
        }
        self.require_bits(Latin1Bits::of(members.ranges()), !self.is_utf16, fail);
        self.asm.bind(passed);
    }

    pub fn anchor(&mut self, anchor: Anchor, fail: Label) {
        let direction = match anchor {
            Anchor::TextStart => return self.asm.branch(B64, Cond::Ne, AT, 0, fail),
            Anchor::TextEnd => return self.asm.branch(B64, Cond::Ne, AT, LENGTH, fail),
            Anchor::LineStart => Direction::Backward,
            Anchor::LineEnd => Direction::Forward,
        };
        let passed = self.asm.label();
        self.peek(direction, passed);
        self.require_member(&CharSet::line_terminators(), fail);
        self.asm.bind(passed);
    }

    pub fn word_boundary(&mut self, word: SetId, negated: bool, fail: Label) {
        // Counts the word characters on the two sides.
        self.asm.mov(B32, COUNT, 0);
        for direction in [Direction::Backward, Direction::Forward] {
            let counted = self.asm.label();
            self.peek(direction, counted);
            self.require_member(&self.program.set(word).members, counted);
            self.asm.add(B32, COUNT, COUNT, 1);
            self.asm.bind(counted);
        }
        self.asm.branch(B32, if negated { Cond::Eq } else { Cond::Ne }, COUNT, 1, fail);
    }
}
