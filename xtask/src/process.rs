//! Running other programs.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait_timeout::ChildExt;

/// Only this much of a runaway program's output is read.
const MAX_OUTPUT_BYTES: u64 = 1 << 20;

/// A program and the arguments that every run of it starts with.
pub struct Launcher {
    pub program: PathBuf,
    pub arguments: Vec<String>,
}

impl Launcher {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command
    }
}

pub struct Finished {
    /// `None` if the process ran out of time.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
    pub elapsed: Duration,
}

impl Finished {
    /// One line on what went wrong, unless the process succeeded.
    pub fn failure(&self) -> Option<String> {
        let mut lines = self.stderr.lines().chain(self.stdout.lines()).filter(|line| !line.is_empty());
        match self.status {
            None => Some("timeout".to_owned()),
            Some(status) if status.success() => None,
            Some(status) if status.code() == Some(1) => Some(lines.next().unwrap_or("failed silently").to_owned()),
            Some(status) => Some(format!("crash ({status}) {}", lines.take(2).collect::<Vec<_>>().join(" "))),
        }
    }
}

/// Runs `command` to its end, or kills it at `timeout`. Output goes to files, which cannot fill up as pipes do.
pub fn capture(command: &mut Command, timeout: Duration) -> Result<Finished> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let start = Instant::now();
    let mut child = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let status = child.wait_timeout(timeout)?;
    let elapsed = start.elapsed();
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    Ok(Finished { status, stdout: contents(stdout)?, stderr: contents(stderr)?, elapsed })
}

fn contents(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Runs a tool that has to succeed, with its output on standard error.
pub fn require(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let status = command.stdout(std::io::stderr()).status().with_context(|| format!("cannot run {name}"))?;
    ensure!(status.success(), "{name} failed ({status})");
    Ok(())
}
