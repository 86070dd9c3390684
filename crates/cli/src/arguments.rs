//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, ValueEnum};
use tierce::{Builder, Dump, Runtime, Stress, Tier};

const ENGINE: &str = "Engine";

/// Runs JavaScript.
#[derive(Parser)]
#[command(name = "tierce", version)]
pub struct Arguments {
    /// The script to run
    pub file: PathBuf,
    /// Run the file as a classic script
    #[arg(long)]
    pub script: bool,
    /// Run the file as a module
    #[arg(long, conflicts_with = "script")]
    pub module: bool,
    /// End the whole run after this long, as in 300ms or 2s
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub timeout: Option<Duration>,
    /// End the run when it needs more memory than this, as in 64MiB [default: 4GiB]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_size::parse_size(text))]
    max_memory: Option<u64>,
    /// First run this classic script in the same realm (repeatable)
    #[arg(long, value_name = "FILE")]
    pub include: Vec<PathBuf>,
    /// Define $262, and ignore unhandled rejections
    #[arg(long)]
    pub test262: bool,

    /// Use no executable memory at all
    #[arg(long, help_heading = ENGINE)]
    jitless: bool,
    /// The highest tier that functions may reach
    #[arg(long, value_name = "TIER", default_value = "optimized", help_heading = ENGINE)]
    max_tier: TierName,
    /// Threads that compile beside the script; with 0, the script's own thread does it
    #[arg(long, value_name = "N", help_heading = ENGINE)]
    compile_threads: Option<usize>,
    /// How many functions may wait for the optimizer
    #[arg(long, value_name = "N", default_value = "8", help_heading = ENGINE)]
    compile_queue: usize,
    /// Make compile threads pause before each job
    #[arg(long, value_name = "MS", default_value = "0", help_heading = ENGINE)]
    compile_delay: u32,
    /// Whether a hot loop waits for its optimized code or runs on
    #[arg(long, value_name = "MODE", default_value = "concurrent", help_heading = ENGINE)]
    osr: OsrName,
    /// Optimize only functions whose names match; * is any text, and a leading - negates
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true, help_heading = ENGINE)]
    optimize_filter: Option<String>,
    /// Write compiles, collections and changes of tier to this file, as trace-event JSON
    #[arg(long, value_name = "FILE", help_heading = ENGINE)]
    pub trace: Option<PathBuf>,
    /// Sum the same up on standard error
    #[arg(long, help_heading = ENGINE)]
    pub stats: bool,
    /// Choose what the stress modes do at random
    #[arg(long, value_name = "N", default_value = "0", help_heading = ENGINE)]
    seed: u64,
    /// Make rare events common, to test the engine
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = ENGINE)]
    stress: Vec<StressName>,
    /// Print these stages on standard error
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = ENGINE)]
    dump: Vec<DumpName>,
    /// Name generated code for perf, in /tmp/perf-PID.map
    #[arg(long, help_heading = ENGINE)]
    perf_map: bool,
    /// Let scripts call the engine's internals as %Name()
    #[arg(long, help_heading = ENGINE)]
    allow_natives_syntax: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum TierName {
    Interpreter,
    Baseline,
    Optimized,
}

#[derive(Clone, Copy, ValueEnum)]
enum StressName {
    Gc,
    Jit,
    Force,
    Deopt,
    Osr,
    Pipeline,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum OsrName {
    Sync,
    Concurrent,
}

#[derive(Clone, Copy, ValueEnum)]
enum DumpName {
    Bytecode,
    Ir,
    Asm,
    Tiers,
}

impl Arguments {
    pub fn runtime_settings(&self, timeline: &tierce::Timeline) -> Builder {
        let mut builder = Runtime::builder()
            .perf_map(self.perf_map)
            .compile_queue(self.compile_queue)
            .compile_delay(Duration::from_millis(self.compile_delay.into()))
            .sync_osr(self.osr == OsrName::Sync)
            .stress_seed(self.seed)
            .allow_natives_syntax(self.allow_natives_syntax)
            .max_tier(match self.max_tier {
                _ if self.jitless => Tier::Interpreter,
                TierName::Interpreter => Tier::Interpreter,
                TierName::Baseline => Tier::Baseline,
                TierName::Optimized => Tier::Optimized,
            });
        if let Some(bytes) = self.max_memory {
            builder = builder.memory_limit(usize::try_from(bytes).unwrap_or(usize::MAX));
        }
        if let Some(pattern) = &self.optimize_filter {
            builder = builder.optimize_filter(pattern);
        }
        if self.stats || self.trace.is_some() {
            builder = builder.timeline(timeline);
        }
        if let Some(count) = self.compile_threads {
            builder = builder.compile_threads(count);
        }
        for stress in &self.stress {
            builder = builder.stress(match stress {
                StressName::Gc => Stress::Gc,
                StressName::Deopt => Stress::Deopt,
                StressName::Osr => Stress::Osr,
                StressName::Pipeline => Stress::Pipeline,
                StressName::Force => Stress::Force,
                StressName::Jit => Stress::Jit,
            });
        }
        for dump in &self.dump {
            builder = builder.dump(match dump {
                DumpName::Bytecode => Dump::Bytecode,
                DumpName::Ir => Dump::Ir,
                DumpName::Tiers => Dump::Tiers,
                DumpName::Asm => Dump::MachineCode,
            });
        }
        builder
    }
}
