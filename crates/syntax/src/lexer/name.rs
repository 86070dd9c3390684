//! Identifiers, keywords and private names.

use std::sync::Arc;

use super::literal::{INVALID_UNICODE_ESCAPE, unicode_escape};
use super::token::TokenKind;
use super::{INVALID_TOKEN, Lexer};
use crate::Atom;
use crate::names::prefix_of;
use crate::text::decode;

static ASCII_NAME_PART: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'$' || byte == b'_';
        byte += 1;
    }
    table
};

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
        let mut length = 1;
        while length < rest.len() && ASCII_NAME_PART[usize::from(rest[length])] {
            length += 1;
        }
        if matches!(rest.get(length), Some(b'\\' | 0x80..)) {
            return self.unusual_name(start);
        }
        let name = &rest[..length];
        let prefix = match rest.first_chunk() {
            Some(chunk) => u64::from_le_bytes(*chunk) & u64::MAX >> (64 - 8 * length.min(8)),
            None => prefix_of(name),
        };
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

    /// Reads a name that is private, has escapes or is not ASCII.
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
