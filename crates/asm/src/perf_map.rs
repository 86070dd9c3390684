//! The file from which Linux's `perf` learns the names of generated code.

use std::fs::OpenOptions;
use std::io::{self, Write};

use crate::ExecutableCode;

/// Appends `code` to `/tmp/perf-PID.map` under `name`.
pub fn record_in_perf_map(code: &ExecutableCode, name: &str) -> io::Result<()> {
    let line = format!("{:x} {:x} {}\n", code.address(), code.size(), name.replace('\n', " "));
    let path = format!("/tmp/perf-{}.map", std::process::id());
    OpenOptions::new().create(true).append(true).open(path)?.write_all(line.as_bytes())
}
