//! Systems on which the engine only interprets.

use std::io;
use std::ops::Range;

pub const HAS_EXECUTABLE_MEMORY: bool = false;

pub enum Mapping {}

impl Mapping {
    pub fn new(_size: usize, _for_perf: bool) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn address(&self) -> usize {
        match *self {}
    }

    pub fn size(&self) -> usize {
        match *self {}
    }

    pub fn write(&self, _offset: usize, _bytes: &[u8]) -> io::Result<()> {
        match *self {}
    }
}

pub fn around_fork(_before: extern "C" fn(), _after: extern "C" fn()) {}

pub fn stack_bounds() -> Option<Range<usize>> {
    None
}
