//! `xtask peak-memory COMMAND…` runs a command and prints its peak resident memory last on standard error.
//!
//! It is a process of its own because a child starts out with the peak of its parent, and this one is tiny.

use std::ffi::OsString;

use anyhow::Result;

#[cfg(unix)]
pub fn run(command: &[OsString]) -> Result<bool> {
    let (program, arguments) = anyhow::Context::context(command.split_first(), "expected a command")?;
    let status = std::process::Command::new(program).args(arguments).status()?;
    // SAFETY: the structure holds only integers, and the call does no more than fill it in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let units_per_mebibyte = if cfg!(target_os = "macos") { 1 << 20 } else { 1 << 10 };
    eprintln!("peak MiB: {}", usage.ru_maxrss as f64 / f64::from(units_per_mebibyte));
    Ok(status.success())
}

#[cfg(not(unix))]
pub fn run(_: &[OsString]) -> Result<bool> {
    anyhow::bail!("peak memory is only measured on Unix")
}
