//! Numeric literals.

use super::token::TokenKind;
use super::{INVALID_TOKEN, Lexer, name};
use crate::text::decode;

/// Integers of up to this many digits are exact in a double.
const EXACT_DIGITS: usize = 15;

impl Lexer<'_> {
    #[inline]
    pub(super) fn number(&mut self, start: usize) {
        let (mut at, mut value) = (start, 0u64);
        while self.byte(at).is_ascii_digit() && at - start < EXACT_DIGITS {
            value = value * 10 + u64::from(self.byte(at) - b'0');
            at += 1;
        }
        let next = self.byte(at);
        let may_continue = next.is_ascii_alphanumeric() || matches!(next, b'.' | b'_' | b'$' | b'\\' | 0x80..);
        if may_continue || (self.byte(start) == b'0' && at - start > 1) {
            return match self.any_number(start) {
                Ok((kind, end)) => self.finish(kind, end),
                Err(problem) => self.reject(problem),
            };
        }
        self.number = value as f64;
        self.finish(TokenKind::Number, at);
    }

    #[inline(never)]
    fn any_number(&mut self, start: usize) -> Result<(TokenKind, usize), &'static str> {
        let (mut end, is_integer) = match self.source[start..] {
            [b'0', b'x' | b'X', ..] => (self.binary_number(start + 2, 4)?, true),
            [b'0', b'o' | b'O', ..] => (self.binary_number(start + 2, 3)?, true),
            [b'0', b'b' | b'B', ..] => (self.binary_number(start + 2, 1)?, true),
            [b'0', b'0'..=b'9' | b'_', ..] => {
                self.token.is_legacy_octal = true;
                let length = self.source[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                if self.byte(start + length) == b'_' {
                    return Err("Numeric separator can not be used after leading 0");
                }
                let is_octal = self.source[start..start + length].iter().all(|&digit| digit < b'8');
                (if is_octal { self.binary_number(start, 3)? } else { self.decimal_number(start)?.0 }, false)
            }
            _ => self.decimal_number(start)?,
        };
        let mut kind = TokenKind::Number;
        if is_integer && self.byte(end) == b'n' {
            kind = TokenKind::BigInt;
            end += 1;
        }
        if matches!(self.byte(end), b'0'..=b'9' | b'\\') || name::is_start(decode(&self.source[end..]).0) {
            return Err(INVALID_TOKEN);
        }
        Ok((kind, end))
    }

    /// The end of a run of digits and separators, which may be empty.
    fn digits(&self, start: usize, radix: u32) -> Result<usize, &'static str> {
        let is_digit = |at| char::from(self.byte(at)).is_digit(radix);
        let mut at = start;
        while is_digit(at) {
            at += 1;
            if self.byte(at) == b'_' {
                at += 1;
                if self.byte(at) == b'_' {
                    return Err("Only one underscore is allowed as numeric separator");
                } else if !is_digit(at) {
                    return Err("Numeric separators are not allowed at the end of numeric literals");
                }
            }
        }
        Ok(at)
    }

    /// Reads digits of `bits` bits each, and rounds once.
    fn binary_number(&mut self, start: usize, bits: u32) -> Result<usize, &'static str> {
        let end = self.digits(start, 1 << bits)?;
        if end == start {
            return Err(INVALID_TOKEN);
        }
        let (mut leading, mut scale) = (0u64, 1.0);
        for digit in self.source[start..end].iter().filter_map(|&byte| char::from(byte).to_digit(16)) {
            if leading.leading_zeros() >= bits {
                leading = leading << bits | u64::from(digit);
            } else {
                // Digits this far down can only break a tie.
                leading |= u64::from(digit != 0);
                scale *= f64::from(1 << bits);
            }
        }
        self.number = leading as f64 * scale;
        Ok(end)
    }

    /// Returns the end, and whether there was neither a fraction nor an exponent.
    fn decimal_number(&mut self, start: usize) -> Result<(usize, bool), &'static str> {
        let integer_end = self.digits(start, 10)?;
        let mut end = integer_end;
        if self.byte(end) == b'.' {
            end = self.digits(end + 1, 10)?;
        }
        if matches!(self.byte(end), b'e' | b'E') {
            end = self.digits(end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-')), 10)?;
        }
        let text = std::str::from_utf8(&self.source[start..end]).map_err(|_| INVALID_TOKEN)?;
        self.number = text.parse().or_else(|_| text.replace('_', "").parse()).map_err(|_| INVALID_TOKEN)?;
        Ok((end, end == integer_end))
    }
}
