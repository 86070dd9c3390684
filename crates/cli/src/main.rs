//! The `tierce` command.

mod arguments;
mod files;
mod globals;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use arguments::Arguments;
use clap::Parser;
use tierce::{Context, ErrorKind, ModuleSource};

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
    let (arguments, timeline) = (Arguments::parse(), tierce::Timeline::default());
    // The process is about to end, which frees the runtime faster than dropping it would.
    let mut js = std::mem::ManuallyDrop::new(arguments.runtime_settings(&timeline).build());
    let result = run(&mut js, &arguments);
    let (report, status) = match result.and(show_timeline(&timeline, &arguments)) {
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

fn show_timeline(timeline: &tierce::Timeline, arguments: &Arguments) -> Result<(), Failure> {
    if arguments.stats {
        let _ = write!(std::io::stderr(), "{}", timeline.summary());
    }
    let Some(file) = &arguments.trace else { return Ok(()) };
    std::fs::write(file, timeline.to_json())
        .map_err(|error| Failure::Unreadable(format!("tierce: cannot write {}: {error}", file.display())))
}

fn run(js: &mut Context, arguments: &Arguments) -> Result<(), Failure> {
    js.set_deadline(arguments.timeout.and_then(|timeout| std::time::Instant::now().checked_add(timeout)));
    globals::define(js)?;
    js.set_module_loader(files::FileLoader);
    if arguments.test262 {
        js.define_test262()?;
    }
    let read = |file: &Path| {
        files::read(file)
            .map_err(|error| Failure::Unreadable(format!("tierce: cannot read {}: {error}", file.display())))
    };
    for file in &arguments.include {
        js.eval_named::<()>(&file.to_string_lossy(), &read(file)?)?;
    }
    let (file, source) = (&arguments.file, read(&arguments.file)?);
    if arguments.module || !arguments.script && file.extension().is_some_and(|extension| extension == "mjs") {
        let name = files::module_name(file)?;
        js.define_module(&name, ModuleSource::Text(source))?;
        js.import(&name).block::<()>(js)?;
    } else {
        js.eval_named::<()>(&file.to_string_lossy(), &source)?;
    }
    js.block_until_idle()?;
    js.take_unhandled_rejection().filter(|_| !arguments.test262).map_or(Ok(()), |error| Err(error.into()))
}
