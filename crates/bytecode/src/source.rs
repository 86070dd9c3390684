//! Source text, and finding lines in it.

use std::sync::{Arc, OnceLock};

use tierce_syntax::{Location, locate};

/// About how many bytes lie between two milestones.
const STRIDE: usize = 512;

/// A script's text, in UTF-8 that may encode lone surrogates.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: Arc<[u8]>,
    /// Known locations, by offset rather than by line, since a minified script is one line.
    milestones: OnceLock<Vec<(u32, Location)>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<Arc<[u8]>>) -> Arc<Source> {
        Arc::new(Source { name: name.into(), text: text.into(), milestones: OnceLock::new() })
    }

    /// The line and the column, in UTF-16 code units, of a byte offset. Both count from 1.
    pub fn line_column(&self, offset: u32) -> (u32, u32) {
        let milestones = self.milestones.get_or_init(|| {
            let start = (0, Location { line: 1, column: 1 });
            std::iter::successors(Some(start), |&last| {
                // A milestone must split neither a character nor a CR LF.
                let can_split = |&at: &usize| !matches!(self.text[at], b'\n' | 0x80..=0xBF);
                let next = (last.0 as usize + STRIDE..self.text.len()).find(can_split)? as u32;
                Some((next, self.locate_from(last, next)))
            })
            .collect()
        });
        let nearest = milestones[milestones.partition_point(|milestone| milestone.0 <= offset) - 1];
        let Location { line, column } = self.locate_from(nearest, offset);
        (line, column)
    }

    fn locate_from(&self, (start, base): (u32, Location), offset: u32) -> Location {
        match locate(&self.text[start as usize..], offset - start) {
            Location { line: 1, column } => Location { line: base.line, column: base.column + column - 1 },
            Location { line, column } => Location { line: base.line + line - 1, column },
        }
    }
}
