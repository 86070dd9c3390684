//! String values, and the WTF-8 that sources are written in.

use std::fmt;

/// A JavaScript string. It is Latin-1 whenever it can be, so equal strings are equal values.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Text {
    Latin1(Box<[u8]>),
    Utf16(Box<[u16]>),
}

impl Text {
    /// Bytes that are not WTF-8 become U+FFFD.
    pub fn from_wtf8(bytes: &[u8]) -> Self {
        if bytes.is_ascii() {
            return Self::Latin1(bytes.into());
        }
        let mut units = Vec::with_capacity(bytes.len());
        let mut at = 0;
        while at < bytes.len() {
            let (code, width) = decode(&bytes[at..]);
            push_utf16(&mut units, code);
            at += width;
        }
        Self::from_utf16(&units)
    }

    pub fn from_utf16(units: &[u16]) -> Self {
        if units.iter().all(|&unit| unit < 0x100) {
            Self::Latin1(units.iter().map(|&unit| unit as u8).collect())
        } else {
            Self::Utf16(units.into())
        }
    }

    pub fn to_utf16(&self) -> Vec<u16> {
        match self {
            Self::Latin1(bytes) => bytes.iter().map(|&byte| byte.into()).collect(),
            Self::Utf16(units) => units.to_vec(),
        }
    }

    /// Compares with an ASCII string.
    pub fn is(&self, ascii: &str) -> bool {
        matches!(self, Self::Latin1(bytes) if **bytes == *ascii.as_bytes())
    }

    pub fn is_empty(&self) -> bool {
        self.is("")
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::from_wtf8(text.as_bytes())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf16_lossy(&self.to_utf16()))
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_string().fmt(f)
    }
}

/// Encodes a string as source text, keeping its lone surrogates.
pub fn utf16_to_wtf8(units: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let units = units.into_iter();
    let mut bytes = Vec::with_capacity(units.size_hint().0);
    for decoded in char::decode_utf16(units) {
        match decoded {
            Ok(c) => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            Err(lone) => {
                let unit = lone.unpaired_surrogate();
                bytes.extend([0xED, 0x80 | (unit >> 6 & 0x3F) as u8, 0x80 | (unit & 0x3F) as u8]);
            }
        }
    }
    bytes
}

/// The first code point of `bytes`, and its width. A malformed byte is U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> (u32, usize) {
    let tail = |byte: u8| u32::from(byte & 0x3F);
    match *bytes {
        [a @ ..0x80, ..] => (a.into(), 1),
        [a @ 0xC2..=0xDF, b @ 0x80..=0xBF, ..] => (u32::from(a & 0x1F) << 6 | tail(b), 2),
        [a @ 0xE0..=0xEF, b @ 0x80..=0xBF, c @ 0x80..=0xBF, ..] if (a, b) >= (0xE0, 0xA0) => {
            (u32::from(a & 0x0F) << 12 | tail(b) << 6 | tail(c), 3)
        }
        [a, b @ 0x80..=0xBF, c @ 0x80..=0xBF, d @ 0x80..=0xBF, ..]
            if ((0xF0, 0x90)..(0xF4, 0x90)).contains(&(a, b)) =>
        {
            (u32::from(a & 0x07) << 18 | tail(b) << 12 | tail(c) << 6 | tail(d), 4)
        }
        _ => (0xFFFD, 1),
    }
}

pub(crate) fn push_utf16(units: &mut Vec<u16>, code: u32) {
    match code.checked_sub(0x10000) {
        Some(astral) => units.extend([0xD800 | (astral >> 10) as u16, 0xDC00 | (astral & 0x3FF) as u16]),
        None => units.push(code as u16),
    }
}
