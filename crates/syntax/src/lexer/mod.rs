//! Bytes to tokens, one at a time and without allocating.
//!
//! The lexer does not know the grammar. It reads `/` and `}` as punctuation, and the parser asks for a second reading
//! where they start a regular expression or resume a template.

pub(crate) mod literal;
mod name;
mod number;
pub(crate) mod token;

use std::sync::Arc;

use crate::text::decode;
use crate::{Atom, Names};
use token::{Token, TokenKind};

pub(crate) const INVALID_TOKEN: &str = "Invalid or unexpected token";

pub(crate) struct Lexer<'s> {
    pub source: &'s [u8],
    /// The current token. The next one starts at or after its end.
    pub token: Token,
    /// The value of the current token, if it is a number.
    pub number: f64,
    /// Why the current token is invalid, if it is.
    pub problem: &'static str,
    pub names: Arc<Names>,
    allows_html_comments: bool,
}

impl<'s> Lexer<'s> {
    pub fn new(source: &'s [u8], names: Arc<Names>, allows_html_comments: bool) -> Self {
        let token = Token {
            kind: TokenKind::End,
            follows_newline: false,
            has_escape: false,
            is_legacy_octal: false,
            start: 0,
            end: 0,
            atom: Atom::EMPTY,
        };
        Self { source, token, number: 0.0, problem: INVALID_TOKEN, names, allows_html_comments }
    }

    /// The byte at an offset, or zero past the end.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.source.get(at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn finish(&mut self, kind: TokenKind, end: usize) {
        self.token.kind = kind;
        self.token.end = end as u32;
    }

    #[cold]
    pub fn reject(&mut self, problem: &'static str) {
        self.problem = problem;
        self.finish(TokenKind::Invalid, self.token.start as usize);
    }

    /// The token `distance` places after the current one.
    pub fn peek(&mut self, distance: usize) -> Token {
        let saved = (self.token, self.number, self.problem);
        (0..distance).for_each(|_| self.advance());
        let token = self.token;
        (self.token, self.number, self.problem) = saved;
        token
    }

    pub fn advance(&mut self) {
        use TokenKind::*;
        let mut at = self.token.end as usize;
        self.token.follows_newline = false;
        self.token.has_escape = false;
        self.token.is_legacy_octal = false;
        loop {
            // Taking the usual single space without a branch saves a trip through the jump table.
            at += usize::from(self.byte(at) == b' ');
            self.token.start = at as u32;
            let (kind, width) = match self.byte(at) {
                b'a'..=b'z' | b'A'..=b'Z' | b'$' | b'_' => return self.name(at),
                b'\n' | b'\r' => {
                    self.token.follows_newline = true;
                    at = self.skip_indentation(at + 1);
                    continue;
                }
                b' ' | b'\t' | 0x0B | 0x0C => {
                    at += 1;
                    continue;
                }
                b'(' => (LeftParen, 1),
                b')' => (RightParen, 1),
                b'[' => (LeftBracket, 1),
                b']' => (RightBracket, 1),
                b'{' => (LeftBrace, 1),
                b'}' => (RightBrace, 1),
                b',' => (Comma, 1),
                b';' => (Semicolon, 1),
                b':' => (Colon, 1),
                b'~' => (Tilde, 1),
                b'0'..=b'9' => return self.number(at),
                quote @ (b'"' | b'\'') => return self.string(at, quote),
                b'`' => return self.template(),
                b'.' => match self.source[at + 1..] {
                    [b'0'..=b'9', ..] => return self.number(at),
                    [b'.', b'.', ..] => (Ellipsis, 3),
                    _ => (Dot, 1),
                },
                b'=' => match self.source[at + 1..] {
                    [b'=', b'=', ..] => (StrictEqual, 3),
                    [b'=', ..] => (Equal, 2),
                    [b'>', ..] => (Arrow, 2),
                    _ => (Assign, 1),
                },
                b'!' => match self.source[at + 1..] {
                    [b'=', b'=', ..] => (StrictNotEqual, 3),
                    [b'=', ..] => (NotEqual, 2),
                    _ => (Bang, 1),
                },
                b'+' => match self.byte(at + 1) {
                    b'+' => (PlusPlus, 2),
                    b'=' => (PlusAssign, 2),
                    _ => (Plus, 1),
                },
                b'-' => match self.source[at + 1..] {
                    [b'-', b'>', ..]
                        if self.allows_html_comments && (self.token.follows_newline || self.token.end == 0) =>
                    {
                        at = self.line_end(at);
                        continue;
                    }
                    [b'-', ..] => (MinusMinus, 2),
                    [b'=', ..] => (MinusAssign, 2),
                    _ => (Minus, 1),
                },
                b'*' => match self.source[at + 1..] {
                    [b'*', b'=', ..] => (StarStarAssign, 3),
                    [b'*', ..] => (StarStar, 2),
                    [b'=', ..] => (StarAssign, 2),
                    _ => (Star, 1),
                },
                b'/' => match self.byte(at + 1) {
                    b'/' => {
                        at = self.line_end(at);
                        continue;
                    }
                    b'*' => {
                        let Some(end) = self.block_comment_end(at) else { return self.reject(INVALID_TOKEN) };
                        at = end;
                        continue;
                    }
                    b'=' => (SlashAssign, 2),
                    _ => (Slash, 1),
                },
                b'%' if self.byte(at + 1) == b'=' => (PercentAssign, 2),
                b'%' => (Percent, 1),
                b'^' if self.byte(at + 1) == b'=' => (CaretAssign, 2),
                b'^' => (Caret, 1),
                b'<' => match self.source[at + 1..] {
                    [b'!', b'-', b'-', ..] if self.allows_html_comments => {
                        at = self.line_end(at);
                        continue;
                    }
                    [b'<', b'=', ..] => (ShiftLeftAssign, 3),
                    [b'<', ..] => (ShiftLeft, 2),
                    [b'=', ..] => (LessEqual, 2),
                    _ => (Less, 1),
                },
                b'>' => match self.source[at + 1..] {
                    [b'>', b'>', b'=', ..] => (ShiftRightUnsignedAssign, 4),
                    [b'>', b'>', ..] => (ShiftRightUnsigned, 3),
                    [b'>', b'=', ..] => (ShiftRightAssign, 3),
                    [b'>', ..] => (ShiftRight, 2),
                    [b'=', ..] => (GreaterEqual, 2),
                    _ => (Greater, 1),
                },
                b'&' => match self.source[at + 1..] {
                    [b'&', b'=', ..] => (AndAssign, 3),
                    [b'&', ..] => (And, 2),
                    [b'=', ..] => (AmpersandAssign, 2),
                    _ => (Ampersand, 1),
                },
                b'|' => match self.source[at + 1..] {
                    [b'|', b'=', ..] => (OrAssign, 3),
                    [b'|', ..] => (Or, 2),
                    [b'=', ..] => (BarAssign, 2),
                    _ => (Bar, 1),
                },
                b'?' => match self.source[at + 1..] {
                    [b'?', b'=', ..] => (CoalesceAssign, 3),
                    [b'?', ..] => (Coalesce, 2),
                    [b'.', b'0'..=b'9', ..] => (Question, 1),
                    [b'.', ..] => (QuestionDot, 2),
                    _ => (Question, 1),
                },
                b'#' if at == 0 && self.byte(1) == b'!' => {
                    at = self.line_end(at);
                    continue;
                }
                b'#' | b'\\' => return self.unusual_name(at),
                0x80.. => {
                    let (code, width) = decode(&self.source[at..]);
                    match code {
                        0x2028 | 0x2029 => self.token.follows_newline = true,
                        0xA0 | 0x1680 | 0x2000..=0x200A | 0x202F | 0x205F | 0x3000 | 0xFEFF => {}
                        _ => return self.unusual_name(at),
                    }
                    at += width;
                    continue;
                }
                _ if at >= self.source.len() => (End, 0),
                _ => return self.reject(INVALID_TOKEN),
            };
            return self.finish(kind, at + width);
        }
    }

    #[inline(always)]
    fn skip_indentation(&self, mut at: usize) -> usize {
        while let Some(chunk) = self.source[at..].first_chunk() {
            let others = u64::from_le_bytes(*chunk) ^ u64::from_le_bytes([b' '; 8]);
            at += others.trailing_zeros() as usize / 8;
            if others != 0 {
                break;
            }
        }
        at
    }

    fn line_end(&self, from: usize) -> usize {
        find_line_terminator(&self.source[from..]).map_or(self.source.len(), |length| from + length)
    }

    fn block_comment_end(&mut self, start: usize) -> Option<usize> {
        let text = &self.source[start + 2..];
        // Slashes are rarer in comments than stars.
        let length = memchr::memchr_iter(b'/', text).find(|&slash| slash > 0 && text[slash - 1] == b'*')?;
        self.token.follows_newline = self.token.follows_newline || find_line_terminator(&text[..length]).is_some();
        Some(start + 3 + length)
    }

    /// Reads the current `/` or `/=` again as a regular expression, and returns where its flags start.
    pub fn regular_expression(&mut self) -> Option<u32> {
        let mut at = self.token.start as usize + 1;
        let (mut in_class, mut is_escaped) = (false, false);
        loop {
            match self.source[at..] {
                [] | [b'\n' | b'\r', ..] | [0xE2, 0x80, 0xA8 | 0xA9, ..] => return None,
                _ if is_escaped => is_escaped = false,
                [b'\\', ..] => is_escaped = true,
                [b'[', ..] => in_class = true,
                [b']', ..] => in_class = false,
                [b'/', ..] if !in_class => break,
                _ => {}
            }
            at += 1;
        }
        let flags_start = at + 1;
        at = flags_start;
        while let (code, width) = decode(&self.source[at..])
            && name::is_part(code)
        {
            at += width;
        }
        self.token.end = at as u32;
        Some(flags_start as u32)
    }
}

fn find_line_terminator(text: &[u8]) -> Option<usize> {
    memchr::memchr3_iter(b'\n', b'\r', 0xE2, text)
        .find(|&at| matches!(text[at..], [b'\n' | b'\r', ..] | [_, 0x80, 0xA8 | 0xA9, ..]))
}
