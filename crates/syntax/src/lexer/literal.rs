//! Strings and templates. The lexer only checks them; their values are decoded on request.

use super::token::TokenKind;
use super::{INVALID_TOKEN, Lexer};
use crate::Text;
use crate::text::{decode, push_utf16};

pub(super) const INVALID_UNICODE_ESCAPE: &str = "Invalid Unicode escape sequence";

struct Escape {
    /// Absent for a line continuation.
    code: Option<u32>,
    width: usize,
    /// An octal escape, `\8` or `\9`.
    is_legacy: bool,
}

fn hexadecimal(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0u32, |value, &digit| Some(value.saturating_mul(16) | char::from(digit).to_digit(16)?))
}

/// Reads `\uXXXX` or `\u{X}`, and returns the code point and the width.
pub(super) fn unicode_escape(text: &[u8]) -> Result<(u32, usize), &'static str> {
    match text {
        [_, b'u', b'{', rest @ ..] => {
            let length = rest.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            match hexadecimal(&rest[..length]) {
                Some(0x110000..) => Err("Undefined Unicode code-point"),
                Some(code) if length > 0 && rest.get(length) == Some(&b'}') => Ok((code, length + 4)),
                _ => Err(INVALID_UNICODE_ESCAPE),
            }
        }
        [_, b'u', rest @ ..] => rest.get(..4).and_then(hexadecimal).map(|code| (code, 6)).ok_or(INVALID_UNICODE_ESCAPE),
        _ => Err(INVALID_UNICODE_ESCAPE),
    }
}

/// Reads the escape that `text` starts with.
fn escape(text: &[u8]) -> Result<Escape, &'static str> {
    let continuation = |width| Ok(Escape { code: None, width, is_legacy: false });
    let (code, width) = match text[1..] {
        [] => return Err(INVALID_TOKEN),
        [b'\r', b'\n', ..] => return continuation(3),
        [b'\r' | b'\n', ..] => return continuation(2),
        [0xE2, 0x80, 0xA8 | 0xA9, ..] => return continuation(4),
        [b'b', ..] => (8, 2),
        [b't', ..] => (9, 2),
        [b'n', ..] => (10, 2),
        [b'v', ..] => (11, 2),
        [b'f', ..] => (12, 2),
        [b'r', ..] => (13, 2),
        [b'x', ..] => (text.get(2..4).and_then(hexadecimal).ok_or("Invalid hexadecimal escape sequence")?, 4),
        [b'u', ..] => unicode_escape(text)?,
        [b'0', ..] if !text.get(2).is_some_and(u8::is_ascii_digit) => (0, 2),
        [digit @ (b'8' | b'9'), ..] => return Ok(Escape { code: Some(digit.into()), width: 2, is_legacy: true }),
        [first @ b'0'..=b'7', ..] => {
            let digits = text[1..].iter().take(if first < b'4' { 3 } else { 2 });
            let (code, width) = digits
                .take_while(|digit| matches!(digit, b'0'..=b'7'))
                .fold((0, 1), |(code, width), digit| (code * 8 + u32::from(digit - b'0'), width + 1));
            return Ok(Escape { code: Some(code), width, is_legacy: true });
        }
        _ => {
            let (code, width) = decode(&text[1..]);
            (code, width + 1)
        }
    };
    Ok(Escape { code: Some(code), width, is_legacy: false })
}

impl Lexer<'_> {
    #[inline(never)]
    pub(super) fn string(&mut self, start: usize, quote: u8) {
        let mut at = start + 1;
        loop {
            match self.source.get(at) {
                Some(&byte) if byte == quote => return self.finish(TokenKind::String, at + 1),
                None | Some(b'\n' | b'\r') => return self.reject(INVALID_TOKEN),
                Some(b'\\') => match escape(&self.source[at..]) {
                    Ok(escape) => {
                        self.token.has_escape = true;
                        self.token.is_legacy_octal |= escape.is_legacy;
                        at += escape.width;
                    }
                    Err(problem) => return self.reject(problem),
                },
                Some(_) => at += 1,
            }
        }
    }

    /// Reads template text from the backquote or `}` at the start of the current token.
    #[inline(never)]
    pub fn template(&mut self) {
        let mut at = self.token.start as usize + 1;
        loop {
            let Some(distance) = memchr::memchr3(b'`', b'$', b'\\', &self.source[at..]) else {
                return self.reject("Unterminated template literal");
            };
            at += distance;
            match self.source[at..] {
                [b'`', ..] => return self.finish(TokenKind::TemplateEnd, at + 1),
                [b'$', b'{', ..] => return self.finish(TokenKind::TemplatePart, at + 2),
                [b'$', ..] => at += 1,
                _ => match escape(&self.source[at..]) {
                    Ok(Escape { is_legacy: false, width, .. }) => at += width,
                    refused => {
                        self.token.has_escape = true;
                        self.problem =
                            refused.err().unwrap_or("Octal escape sequences are not allowed in template strings");
                        at += 1;
                    }
                },
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Escapes {
    All,
    NoLegacy,
    Kept,
}

fn unescape(text: &[u8], escapes: Escapes) -> Option<Text> {
    if memchr::memchr2(b'\\', b'\r', text).is_none() {
        return Some(Text::from_wtf8(text));
    }
    let mut units = Vec::with_capacity(text.len());
    let mut rest = text;
    loop {
        let (code, width) = match rest {
            [] => return Some(Text::from_utf16(&units)),
            [b'\\', ..] if escapes != Escapes::Kept => {
                let escape = escape(rest).ok().filter(|escape| !escape.is_legacy || escapes == Escapes::All)?;
                (escape.code, escape.width)
            }
            [b'\r', b'\n', ..] => (Some(10), 2),
            [b'\r', ..] => (Some(10), 1),
            _ => {
                let (code, width) = decode(rest);
                (Some(code), width)
            }
        };
        if let Some(code) = code {
            push_utf16(&mut units, code);
        }
        rest = &rest[width..];
    }
}

/// The value of a string literal that the lexer accepted, quotes included.
pub fn string_value(literal: &[u8]) -> Text {
    unescape(&literal[1..literal.len() - 1], Escapes::All).expect("the lexer checked the escapes")
}

/// The value of template text, unless it has an invalid escape.
pub fn cooked_template(text: &[u8]) -> Option<Text> {
    unescape(text, Escapes::NoLegacy)
}

pub fn raw_template(text: &[u8]) -> Text {
    unescape(text, Escapes::Kept).expect("only escapes can be invalid")
}

/// The radix and the bare digits of a BigInt literal.
pub fn bigint_digits(literal: &[u8]) -> (u32, String) {
    let (radix, digits) = match literal {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'o' | b'O', digits @ ..] => (8, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        digits => (10, digits),
    };
    (radix, digits.iter().filter(|byte| byte.is_ascii_hexdigit()).map(|&byte| char::from(byte)).collect())
}
