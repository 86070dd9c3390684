//! Why a pattern is refused, and why a match stops without an answer.

use std::fmt;

use crate::Flags;

/// A malformed pattern or set of flags. It displays as the message of the JavaScript `SyntaxError`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    message: String,
}

impl SyntaxError {
    pub(crate) fn in_pattern(pattern: &[u16], flags: Flags, reason: &str) -> SyntaxError {
        const MAX_QUOTED_UNITS: usize = 1000;
        let quoted = String::from_utf16_lossy(&pattern[..pattern.len().min(MAX_QUOTED_UNITS)]);
        let ellipsis = if pattern.len() > MAX_QUOTED_UNITS { "..." } else { "" };
        SyntaxError { message: format!("Invalid regular expression: /{quoted}{ellipsis}/{flags}: {reason}") }
    }

    pub(crate) fn in_flags(flags: &str) -> SyntaxError {
        SyntaxError { message: format!("Invalid regular expression flags '{flags}'") }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatchError {
    /// The caller's interrupt check asked to stop.
    Interrupted,
    /// The match needs more than [`crate::MAX_BACKTRACK_BYTES`], or the text has 2^31 units or more.
    TooLarge,
}

impl fmt::Display for MatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            MatchError::Interrupted => "Regular expression was interrupted",
            MatchError::TooLarge => "Regular expression needs too much memory for this input",
        })
    }
}

impl std::error::Error for MatchError {}
