//! The x86-64 back end.
//!
//! It encodes instructions itself. With registers chosen at run time, `dynasmrt` always emits the longest form (eight
//! bytes for a load that needs three) and cannot shorten branches, and the size of code decides the speed of large
//! programs.

mod control;
mod encode;
mod float;
mod integer;
mod link;
pub mod regs;

pub use link::Code;
use link::{Fixup, Place};

/// Builds one piece of position-independent machine code.
///
/// The destination comes first, and may be the same register as any input.
pub struct Assembler {
    /// The instructions, without the parts that depend on where labels land.
    bytes: Vec<u8>,
    /// Those parts, each with the offset in `bytes` that it precedes.
    fixups: Vec<(u32, Fixup)>,
    labels: Vec<Place>,
    constants: link::ConstantPool,
    has_avx: bool,
    has_bmi2: bool,
}

macro_rules! cpu_has {
    ($feature:tt) => {{
        #[cfg(target_arch = "x86_64")]
        let present = std::arch::is_x86_feature_detected!($feature);
        #[cfg(not(target_arch = "x86_64"))]
        let present = false;
        present
    }};
}

pub(crate) fn is_supported() -> bool {
    cpu_has!("sse4.1")
}

impl Assembler {
    /// An assembler that uses what this CPU offers.
    pub fn new() -> Self {
        Self { has_avx: cpu_has!("avx"), has_bmi2: cpu_has!("bmi2"), ..Self::for_oldest_cpu() }
    }

    /// An assembler that uses only what every supported CPU has.
    pub fn for_oldest_cpu() -> Self {
        Self {
            bytes: Vec::with_capacity(1024),
            fixups: Vec::with_capacity(64),
            labels: Vec::with_capacity(64),
            constants: Default::default(),
            has_avx: false,
            has_bmi2: false,
        }
    }
}

impl Default for Assembler {
    fn default() -> Self {
        Self::new()
    }
}
