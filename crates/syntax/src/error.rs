//! What parsing can fail with, and where.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The source is not a program: a `SyntaxError`.
    Syntax,
    /// The source nests deeper than the native stack allows: a `RangeError`.
    TooDeep,
    /// [`Limits::stop`] said so.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// In bytes from the start of the source. See [`locate`].
    pub offset: u32,
}

impl Error {
    pub fn syntax(offset: u32, message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Syntax, message: message.into(), offset }
    }

    pub fn too_deep(offset: u32) -> Self {
        Self { kind: ErrorKind::TooDeep, message: "Maximum call stack size exceeded".into(), offset }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// What bounds a parse.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub stack: StackLimit,
    /// Asked every so often, with about how many bytes the work holds, whether to give up.
    pub stop: Option<&'a dyn Fn(usize) -> bool>,
}

/// The lowest address of this thread's stack that recursion may reach.
#[derive(Clone, Copy, Debug)]
pub struct StackLimit(pub usize);

impl StackLimit {
    /// A limit that leaves `bytes` of stack below the caller.
    pub fn below_here(bytes: usize) -> Self {
        Self(stack_address().saturating_sub(bytes))
    }

    #[inline(always)]
    pub fn is_reached(self) -> bool {
        stack_address() < self.0
    }
}

#[inline(always)]
fn stack_address() -> usize {
    let probe = std::mem::MaybeUninit::<u8>::uninit();
    probe.as_ptr() as usize
}

/// A place in a source, counted from 1. Columns count UTF-16 code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub line: u32,
    pub column: u32,
}

/// Finds the line and column of a byte offset, in time linear in the offset.
pub fn locate(source: &[u8], offset: u32) -> Location {
    let before = &source[..source.len().min(offset as usize)];
    let (mut line, mut line_start) = (1, 0);
    for at in memchr::memchr3_iter(b'\n', b'\r', 0xE2, before) {
        let width = match before[at..] {
            [b'\r', b'\n', ..] => continue,
            [0xE2, 0x80, 0xA8 | 0xA9, ..] => 3,
            [0xE2, ..] => continue,
            _ => 1,
        };
        line += 1;
        line_start = at + width;
    }
    let units = |&byte: &u8| match byte {
        0x80..=0xBF => 0,
        0xF0.. => 2,
        _ => 1,
    };
    Location { line, column: 1 + before[line_start..].iter().map(units).sum::<u32>() }
}
