//! The two encodings of text, and reading characters from either.

/// The text to search.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

pub(crate) const LEAD_SURROGATES: (u32, u32) = (0xD800, 0xDBFF);
pub(crate) const TRAIL_SURROGATES: (u32, u32) = (0xDC00, 0xDFFF);
pub(crate) const FIRST_ASTRAL: u32 = 0x10000;
pub(crate) const MAX_CODE_POINT: u32 = 0x10FFFF;

/// A code unit of either encoding.
pub(crate) trait Unit: Copy + Eq + Into<u32> {
    const IS_UTF16: bool;

    fn input(text: &[Self]) -> Input<'_>;
}

impl Unit for u8 {
    const IS_UTF16: bool = false;

    fn input(text: &[u8]) -> Input<'_> {
        Input::Latin1(text)
    }
}

impl Unit for u16 {
    const IS_UTF16: bool = true;

    fn input(text: &[u16]) -> Input<'_> {
        Input::Utf16(text)
    }
}

pub(crate) fn is_lead(unit: u32) -> bool {
    (LEAD_SURROGATES.0..=LEAD_SURROGATES.1).contains(&unit)
}

pub(crate) fn is_trail(unit: u32) -> bool {
    (TRAIL_SURROGATES.0..=TRAIL_SURROGATES.1).contains(&unit)
}

pub(crate) fn join_pair(lead: u32, trail: u32) -> u32 {
    FIRST_ASTRAL + ((lead - LEAD_SURROGATES.0) << 10) + (trail - TRAIL_SURROGATES.0)
}

/// Whether `at` lies between the halves of a surrogate pair.
#[inline]
pub(crate) fn splits_pair<U: Unit>(text: &[U], at: usize) -> bool {
    U::IS_UTF16 && at > 0 && at < text.len() && is_trail(text[at].into()) && is_lead(text[at - 1].into())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Direction {
    Forward,
    /// Inside a lookbehind.
    Backward,
}

/// The character next to `at`, and the position past it. With `pairs`, a surrogate pair is one character.
#[inline(always)]
pub(crate) fn read<U: Unit>(text: &[U], at: usize, direction: Direction, pairs: bool) -> Option<(u32, usize)> {
    match direction {
        Direction::Forward => {
            let unit = (*text.get(at)?).into();
            Some(if pairs && splits_pair(text, at + 1) {
                (join_pair(unit, text[at + 1].into()), at + 2)
            } else {
                (unit, at + 1)
            })
        }
        Direction::Backward => {
            let unit = (*text.get(at.wrapping_sub(1))?).into();
            Some(if pairs && splits_pair(text, at - 1) {
                (join_pair(text[at - 2].into(), unit), at - 2)
            } else {
                (unit, at - 1)
            })
        }
    }
}
