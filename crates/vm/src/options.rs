//! A runtime's settings.

use crate::tiers::TierOptions;

#[derive(Clone, Debug)]
pub struct Options {
    pub memory_limit: usize,
    /// Collect constantly, poison what dies, and verify the write barrier.
    pub stress_gc: bool,
    /// Accept `%Name(…)` in scripts.
    pub allow_natives: bool,
    pub random_seed: Option<u64>,
    pub tiers: TierOptions,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            memory_limit: usize::try_from(8u64 << 30).unwrap_or(usize::MAX),
            stress_gc: false,
            allow_natives: false,
            random_seed: None,
            tiers: TierOptions::default(),
        }
    }
}
