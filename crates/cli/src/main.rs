//! The `tierce` command.

mod arguments;
mod globals;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use arguments::Arguments;
use clap::Parser;
use tierce::{Context, ErrorKind};

enum Failure {
    Unreadable(String),
    Script(tierce::Error),
}

impl From<tierce::Error> for Failure {
    fn from(error: tierce::Error) -> Failure {
        Failure::Script(error)
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // The process is about to end, which frees the runtime faster than dropping it would.
    let mut js = std::mem::ManuallyDrop::new(arguments.runtime_settings().build());
    let (report, status) = match run(&mut js, &arguments) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Unreadable(problem)) => (problem, 2),
        Err(Failure::Script(error)) => match error.kind() {
            ErrorKind::MemoryLimit | ErrorKind::TimeLimit => (error.report(), 3),
            _ => (error.report(), 1),
        },
    };
    let _ = writeln!(std::io::stderr(), "{report}");
    ExitCode::from(status)
}

fn run(js: &mut Context, arguments: &Arguments) -> Result<(), Failure> {
    globals::define(js)?;
    for file in arguments.include.iter().chain([&arguments.file]) {
        js.eval_named::<()>(&file.to_string_lossy(), &read(file)?)?;
    }
    Ok(())
}

fn read(file: &Path) -> Result<String, Failure> {
    let bytes = std::fs::read(file)
        .map_err(|error| Failure::Unreadable(format!("tierce: cannot read {}: {error}", file.display())))?;
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}
