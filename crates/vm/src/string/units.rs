//! Borrowed code units of either width.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::Write;
use std::mem::MaybeUninit;
use std::ops::Range;

use tierce_bytecode::Text;

use super::hash_bytes;
use crate::PropertyKey;

/// `Utf16` may hold only Latin-1 characters, and is then equal to the same text as `Latin1`.
#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

pub(super) trait Unit: Copy + From<u8> {
    fn truncate(unit: u16) -> Self;

    /// `into` is as long as `bytes`.
    #[inline(always)]
    fn copy_latin1(bytes: &[u8], into: &mut [MaybeUninit<Self>]) {
        into.iter_mut().zip(bytes).for_each(|(to, &byte)| _ = to.write(byte.into()));
    }
}

impl Unit for u8 {
    fn truncate(unit: u16) -> u8 {
        unit as u8
    }

    /// Most strings are so short that two moves, which may overlap, beat a call.
    #[inline(always)]
    fn copy_latin1(bytes: &[u8], into: &mut [MaybeUninit<u8>]) {
        #[inline(always)]
        fn ends<Word: Copy>(bytes: &[u8], into: &mut [MaybeUninit<u8>]) {
            assert!(bytes.len() == into.len());
            let (from, to, last) = (bytes.as_ptr(), into.as_mut_ptr(), bytes.len() - size_of::<Word>());
            // SAFETY: both words lie within both slices. A copy of slices would be merged back into one call.
            unsafe {
                let words = [from, from.add(last)].map(|at| at.cast::<Word>().read_unaligned());
                to.cast::<Word>().write_unaligned(words[0]);
                to.add(last).cast::<Word>().write_unaligned(words[1]);
            }
        }
        match bytes.len() {
            0 => {}
            1 => ends::<u8>(bytes, into),
            2..4 => ends::<u16>(bytes, into),
            4..8 => ends::<u32>(bytes, into),
            8..16 => ends::<u64>(bytes, into),
            16..=32 => ends::<u128>(bytes, into),
            _ => _ = into.write_copy_of_slice(bytes),
        }
    }
}

impl Unit for u16 {
    fn truncate(unit: u16) -> u16 {
        unit
    }
}

/// White space or a line terminator.
pub fn is_white_space(unit: u16) -> bool {
    matches!(unit, 9..=13 | 32 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

impl<'a> Units<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Units::Latin1(units) => units.len(),
            Units::Utf16(units) => units.len(),
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Units::Latin1(units) => units.get(index).map(|&unit| unit.into()),
            Units::Utf16(units) => units.get(index).copied(),
        }
    }

    /// The code point that starts at `index`. A lone surrogate stands for itself.
    pub fn code_point_at(self, index: usize) -> Option<u32> {
        let first = self.get(index)?;
        let pair = char::decode_utf16([first, self.get(index + 1).unwrap_or(0)]).next();
        Some(pair.and_then(Result::ok).map_or(first.into(), u32::from))
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Units<'a> {
        match self {
            Units::Latin1(units) => Units::Latin1(&units[range]),
            Units::Utf16(units) => Units::Utf16(&units[range]),
        }
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.get(index).unwrap_or_default())
    }

    pub fn trim_start(self) -> Units<'a> {
        self.slice(self.iter().take_while(|&unit| is_white_space(unit)).count()..self.len())
    }

    pub fn trim_end(self) -> Units<'a> {
        self.slice(0..self.len() - self.iter().rev().take_while(|&unit| is_white_space(unit)).count())
    }

    pub fn trim(self) -> Units<'a> {
        self.trim_start().trim_end()
    }

    pub fn as_ascii(self) -> Option<Cow<'a, str>> {
        match self {
            Units::Latin1(units) => std::str::from_utf8(units).ok().filter(|text| text.is_ascii()).map(Cow::Borrowed),
            Units::Utf16(units) => String::from_utf16(units).ok().filter(|text| text.is_ascii()).map(Cow::Owned),
        }
    }

    #[inline]
    pub fn fits_latin1(self) -> bool {
        match self {
            Units::Latin1(_) => true,
            Units::Utf16(units) => units.iter().fold(0, |all, unit| all | unit) <= 0xFF,
        }
    }

    /// The array index that this spells in the canonical way.
    #[inline]
    pub fn as_array_index(self) -> Option<u32> {
        let digit = |unit: u16| Some(u32::from(unit).wrapping_sub(b'0'.into())).filter(|&digit| digit < 10);
        if digit(self.get(0)?)? == 0 && self.len() > 1 {
            return None;
        }
        let index = self.iter().try_fold(0u32, |index, unit| index.checked_mul(10)?.checked_add(digit(unit)?))?;
        (index <= PropertyKey::MAX_INDEX).then_some(index)
    }

    pub fn compare(self, other: Units) -> Ordering {
        match (self, other) {
            // Most comparisons end within a few characters, sooner than a call would return.
            (Units::Latin1(a), Units::Latin1(b)) => {
                a.iter().zip(b).take(8).find(|(a, b)| a != b).map_or_else(|| a.cmp(b), |(a, b)| a.cmp(b))
            }
            (Units::Utf16(a), Units::Utf16(b)) => a.cmp(b),
            _ => self.iter().cmp(other.iter()),
        }
    }

    /// UTF-8, with each lone surrogate encoded as if it were a character.
    pub fn to_wtf8(self) -> Vec<u8> {
        if let Units::Latin1(units) = self
            && units.is_ascii()
        {
            return units.to_vec();
        }
        let mut bytes = Vec::with_capacity(self.len());
        for decoded in char::decode_utf16(self.iter()) {
            match decoded.map_err(|error| error.unpaired_surrogate()) {
                Ok(character) => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(unit) => bytes.extend([0xED, 0x80 | (unit >> 6 & 0x3F) as u8, 0x80 | (unit & 0x3F) as u8]),
            }
        }
        bytes
    }

    pub(super) fn as_bytes(self) -> &'a [u8] {
        match self {
            Units::Latin1(units) => units,
            // SAFETY: any memory can be read as bytes.
            Units::Utf16(units) => unsafe { std::slice::from_raw_parts(units.as_ptr().cast(), size_of_val(units)) },
        }
    }

    #[inline]
    pub(super) fn hash(self) -> u32 {
        match self {
            Units::Utf16(units) if self.fits_latin1() => {
                hash_bytes(&units.iter().map(|&unit| unit as u8).collect::<Vec<_>>())
            }
            _ => hash_bytes(self.as_bytes()),
        }
    }

    /// Writes the units at the start of `into`, whose type they must fit.
    #[inline(always)]
    pub(super) fn copy_to<U: Unit>(self, into: &mut [MaybeUninit<U>]) {
        let into = &mut into[..self.len()];
        match self {
            Units::Latin1(units) => U::copy_latin1(units, into),
            Units::Utf16(units) => into.iter_mut().zip(units).for_each(|(to, &unit)| _ = to.write(U::truncate(unit))),
        }
    }
}

/// Compares short strings by their two ends, which may overlap, and so without a call.
#[inline(always)]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            ..2 => a.first() == b.first(),
            2..4 => ends::<2>(a, b),
            4..8 => ends::<4>(a, b),
            8..=16 => ends::<8>(a, b),
            _ => a == b,
        }
}

impl PartialEq for Units<'_> {
    #[inline]
    fn eq(&self, other: &Units) -> bool {
        match (*self, *other) {
            (Units::Latin1(a), Units::Latin1(b)) => same_bytes(a, b),
            (Units::Utf16(a), Units::Utf16(b)) => a == b,
            (Units::Latin1(a), Units::Utf16(b)) | (Units::Utf16(b), Units::Latin1(a)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| u16::from(a) == b)
            }
        }
    }
}

impl<'a> From<&'a [u8]> for Units<'a> {
    fn from(units: &'a [u8]) -> Units<'a> {
        Units::Latin1(units)
    }
}

impl<'a> From<&'a [u16]> for Units<'a> {
    fn from(units: &'a [u16]) -> Units<'a> {
        Units::Utf16(units)
    }
}

impl<'a> From<&'a Text> for Units<'a> {
    fn from(text: &'a Text) -> Units<'a> {
        match text {
            Text::Latin1(units) => Units::Latin1(units),
            Text::Utf16(units) => Units::Utf16(units),
        }
    }
}

/// Lone surrogates come out as U+FFFD.
impl std::fmt::Display for Units<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if let (Units::Latin1(_), Some(text)) = (self, self.as_ascii()) {
            return f.write_str(&text);
        }
        char::decode_utf16(self.iter())
            .try_for_each(|decoded| f.write_char(decoded.unwrap_or(char::REPLACEMENT_CHARACTER)))
    }
}
