//! The letters after a pattern.

use std::fmt::{self, Write};

use crate::SyntaxError;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

/// One letter per bit, in the order that `RegExp.prototype.flags` prints them.
const LETTERS: &str = "dgimsuvy";

impl Flags {
    pub const HAS_INDICES: Flags = Flags(1);
    pub const GLOBAL: Flags = Flags(1 << 1);
    pub const IGNORE_CASE: Flags = Flags(1 << 2);
    pub const MULTILINE: Flags = Flags(1 << 3);
    pub const DOT_ALL: Flags = Flags(1 << 4);
    pub const UNICODE: Flags = Flags(1 << 5);
    pub const UNICODE_SETS: Flags = Flags(1 << 6);
    pub const STICKY: Flags = Flags(1 << 7);

    pub fn parse(letters: &str) -> Result<Flags, SyntaxError> {
        letters
            .chars()
            .try_fold(Flags::default(), |flags, letter| {
                Flags::from_letter(letter).filter(|&flag| !flags.contains(flag)).map(|flag| flags.with(flag))
            })
            .filter(|flags| !flags.contains(Flags::UNICODE.with(Flags::UNICODE_SETS)))
            .ok_or_else(|| SyntaxError::in_flags(letters))
    }

    pub(crate) fn from_letter(letter: char) -> Option<Flags> {
        LETTERS.find(letter).map(|bit| Flags(1 << bit))
    }

    pub const fn contains(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }

    pub const fn with(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }

    pub const fn without(self, other: Flags) -> Flags {
        Flags(self.0 & !other.0)
    }

    /// Whether the pattern and the text are read as code points, as they are with `u` or `v`.
    pub const fn is_unicode_aware(self) -> bool {
        self.contains(Flags::UNICODE) || self.contains(Flags::UNICODE_SETS)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LETTERS
            .char_indices()
            .filter(|(bit, _)| self.0 >> bit & 1 != 0)
            .try_for_each(|(_, letter)| f.write_char(letter))
    }
}
