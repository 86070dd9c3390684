//! Identifiers, keywords and private names.

use std::sync::Arc;

use super::literal::{INVALID_UNICODE_ESCAPE, unicode_escape};
use super::token::TokenKind;
use super::{INVALID_TOKEN, Lexer};
use crate::Atom;

use crate::text::decode;

/// How many of eight bytes, from the first, are ASCII parts of a name. A loop over single bytes would end in a
/// mispredicted branch for nearly every name.
#[inline(always)]
fn leading_name_bytes(word: u64) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    const HIGH: u64 = ONES * 0x80;
    // Adding to seven-bit bytes cannot carry into a neighbour, and leaves each comparison in the byte's high bit.
    let within = |bytes: u64, low: u8, high: u8| {
        (bytes + ONES * u64::from(0x80 - low)) & !(bytes + ONES * u64::from(0x7F - high))
    };
    let bytes = word & !HIGH;
    let parts = within(bytes | (ONES * 0x20), b'a', b'z')
        | within(bytes, b'0', b'9')
        | within(bytes, b'_', b'_')
        | within(bytes, b'$', b'$');
    ((!parts | word) & HIGH).trailing_zeros() as usize / 8
}

pub(super) fn is_start(code: u32) -> bool {
    char::from_u32(code).is_some_and(|c| c == '$' || c == '_' || unicode_id_start::is_id_start(c))
}

pub(super) fn is_part(code: u32) -> bool {
    char::from_u32(code)
        .is_some_and(|c| matches!(c, '$' | '\u{200C}' | '\u{200D}') || unicode_id_start::is_id_continue(c))
}

impl Lexer<'_> {
    /// Reads a name that starts with an ASCII letter.
    #[inline(always)]
    pub(super) fn name(&mut self, start: usize) {
        let rest = &self.source[start..];
        let mut length = 0;
        loop {
            let Some((first, second)) = rest[length..].first_chunk::<16>().map(|chunk| {
                let both = u128::from_le_bytes(*chunk);
                (leading_name_bytes(both as u64), leading_name_bytes((both >> 64) as u64))
            }) else {
                return self.unusual_name(start);
            };
            let count = first + second * (first / 8);
            length += count;
            if count < 16 {
                break;
            }
        }
        let (Some(chunk), ..=b'[' | b']'..0x80) = (rest.first_chunk(), rest[length]) else {
            return self.unusual_name(start);
        };
        let name = &rest[..length];
        let prefix = u64::from_le_bytes(*chunk) & u64::MAX >> (64 - 8 * length.min(8));
        let atom = match self.names.find_with_prefix(name, prefix) {
            Some(atom) => atom,
            None => self.add_name(name),
        };
        self.token.atom = atom;
        self.finish(atom.token_kind(), start + length);
    }

    #[inline(never)]
    fn add_name(&mut self, name: &[u8]) -> Atom {
        Arc::make_mut(&mut self.names).insert(name)
    }

    /// Reads a name that is private, has escapes, is not ASCII or is at the very end of the source.
    #[inline(never)]
    pub(super) fn unusual_name(&mut self, start: usize) {
        let is_private = self.byte(start) == b'#';
        let first = start + usize::from(is_private);
        let mut at = first;
        // Filled only from the first escape on, since without one the source spells the name.
        let mut unescaped = Vec::new();
        loop {
            let is_escape = self.byte(at) == b'\\';
            let (code, width) = if is_escape {
                match unicode_escape(&self.source[at..]) {
                    Ok(escape) => escape,
                    Err(problem) => return self.reject(problem),
                }
            } else {
                decode(&self.source[at..])
            };
            let fits = if at == first { is_start(code) } else { is_part(code) };
            match char::from_u32(code).filter(|_| fits) {
                Some(c) if is_escape || self.token.has_escape => {
                    if !self.token.has_escape {
                        self.token.has_escape = true;
                        unescaped.extend_from_slice(&self.source[start..at]);
                    }
                    unescaped.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
                }
                Some(_) => {}
                None if is_escape => return self.reject(INVALID_UNICODE_ESCAPE),
                None if at == first => return self.reject(INVALID_TOKEN),
                None => break,
            }
            at += width;
        }
        let name = if self.token.has_escape { &unescaped } else { &self.source[start..at] };
        let atom = self.names.find(name).unwrap_or_else(|| self.add_name(name));
        self.token.atom = atom;
        let kind = match atom.token_kind() {
            _ if is_private => TokenKind::PrivateName,
            TokenKind::Identifier => TokenKind::Identifier,
            _ if self.token.has_escape => TokenKind::EscapedKeyword,
            keyword => keyword,
        };
        self.finish(kind, at);
    }
}
