//! Compiles a [`Program`] to machine code once it is hot, separately for each encoding of text.
//!
//! The code holds the whole search loop, and uses the same registers and stack entries as the interpreter. An entry's
//! origin is the address at which to resume, so failing is one indirect jump. `control` lays out the search and the
//! choices, `characters` the tests on the text, and `runtime` is what the code calls.

mod characters;
mod control;
mod runtime;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use tierce_asm::ExecutableCode;

use crate::program::{Op, Program};
use crate::text::Unit;

/// A search adds 1 to the heat, and 1 more for each `UNITS_PER_HEAT` of text ahead of it.
const HOT: usize = 24;
const UNITS_PER_HEAT: usize = 128;

/// Larger programs are always interpreted.
const MAX_OPS: usize = 1 << 16;
const MAX_ENTRIES_PER_PASS: usize = 1 << 14;

/// When a pattern becomes machine code. It never does where the platform has no support for that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NativePolicy {
    /// No executable memory is mapped or run.
    Never,
    #[default]
    WhenHot,
    Always,
}

#[derive(Default)]
pub(crate) struct LazyMatchers {
    heat: AtomicUsize,
    /// For Latin-1 and for UTF-16. `None` records that there can be no code.
    matchers: [OnceLock<Option<Matcher>>; 2],
}

pub(crate) struct Matcher {
    code: ExecutableCode,
    /// The most entries that the code pushes between two checks of the stack.
    headroom: usize,
}

impl LazyMatchers {
    /// The code for a search of `length` units, if it is worth having. `program` is the same at every call.
    #[inline]
    pub fn get<U: Unit>(&self, program: &Program, policy: NativePolicy, length: usize) -> Option<&Matcher> {
        if policy == NativePolicy::Never {
            return None;
        }
        let slot = &self.matchers[usize::from(U::IS_UTF16)];
        if let Some(matcher) = slot.get() {
            return matcher.as_ref();
        }
        let added = 1 + length / UNITS_PER_HEAT;
        if policy == NativePolicy::WhenHot && self.heat.fetch_add(added, Ordering::Relaxed).saturating_add(added) < HOT
        {
            return None;
        }
        slot.get_or_init(|| Matcher::compile::<U>(program)).as_ref()
    }
}

impl Matcher {
    #[cold]
    fn compile<U: Unit>(program: &Program) -> Option<Matcher> {
        // The stack is checked at the head of each loop, and between two of those no instruction runs twice.
        let entries = |op: &Op| match *op {
            Op::Clear { first, end } => (end - first) as usize,
            Op::Run(_) | Op::Fork { .. } | Op::Save { .. } | Op::ResetCounter(_) | Op::IncrementCounter(_) => 1,
            _ => 0,
        };
        let headroom = 1 + program.ops.iter().map(entries).sum::<usize>();
        if !tierce_asm::is_supported() || program.ops.len() > MAX_OPS || headroom > MAX_ENTRIES_PER_PASS {
            return None;
        }
        let code = control::generate(program, U::IS_UTF16, runtime::Helpers::new::<U>());
        Some(Matcher { code: ExecutableCode::publish(code.bytes()).ok()?, headroom })
    }
}
