//! Sets of code points, as a pattern describes them.

use crate::text::MAX_CODE_POINT;

/// Inclusive ranges that are sorted and neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CharSet(Vec<(u32, u32)>);

impl CharSet {
    pub fn new(mut ranges: Vec<(u32, u32)>) -> CharSet {
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let joins = next.0 <= kept.1 + 1;
            if joins {
                kept.1 = kept.1.max(next.1);
            }
            joins
        });
        CharSet(ranges)
    }

    pub fn single(c: u32) -> CharSet {
        CharSet(vec![(c, c)])
    }

    pub fn all() -> CharSet {
        CharSet(vec![(0, MAX_CODE_POINT)])
    }

    pub fn digits() -> CharSet {
        CharSet(vec![(0x30, 0x39)])
    }

    pub fn word_characters() -> CharSet {
        CharSet(vec![(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)])
    }

    pub fn line_terminators() -> CharSet {
        CharSet(vec![(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)])
    }

    pub fn white_space() -> CharSet {
        let singles = [0x20, 0xA0, 0x1680, 0x202F, 0x205F, 0x3000, 0xFEFF].map(|c| (c, c));
        CharSet::new([&singles[..], &[(0x09, 0x0D), (0x2000, 0x200A), (0x2028, 0x2029)]].concat())
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    pub fn as_single(&self) -> Option<u32> {
        match self.0[..] {
            [(first, last)] if first == last => Some(first),
            _ => None,
        }
    }

    pub fn contains(&self, c: u32) -> bool {
        self.overlaps(c, c)
    }

    pub fn overlaps(&self, first: u32, last: u32) -> bool {
        self.0.get(self.0.partition_point(|range| range.1 < first)).is_some_and(|range| range.0 <= last)
    }

    pub fn complement(&self) -> CharSet {
        let mut gaps = Vec::with_capacity(self.0.len() + 1);
        let mut next = 0;
        for &(first, last) in &self.0 {
            if first > next {
                gaps.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= MAX_CODE_POINT {
            gaps.push((next, MAX_CODE_POINT));
        }
        CharSet(gaps)
    }

    pub fn union(&self, other: &CharSet) -> CharSet {
        CharSet::new([self.ranges(), other.ranges()].concat())
    }

    pub fn difference(&self, other: &CharSet) -> CharSet {
        self.complement().union(other).complement()
    }

    pub fn intersection(&self, other: &CharSet) -> CharSet {
        self.difference(&other.complement())
    }
}
