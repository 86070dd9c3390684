//! Real npm packages at their real jobs. Each has a driver in `xtask/programs/libraries`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{Figure, Kind, Program, install, printed_figures, startup};
use crate::Filter;
use crate::process::require;

const LIBRARIES: [&str; 18] = [
    "typescript",
    "acorn",
    "babel",
    "prettier",
    "marked",
    "lodash",
    "react-dom",
    "decimal",
    "diff",
    "highlight",
    "immer",
    "immutable",
    "js-yaml",
    "moment",
    "mustache",
    "pako",
    "semver",
    "zod",
];

/// Some libraries look for a console as they load, and JavaScriptCore's shell has none.
const BANNER: &str = "--banner:js=globalThis.console ??= { log: print, warn: print, error: print };";

pub fn prepare(filter: &Filter) -> Result<Vec<Program>> {
    let project = install::npm_project(&crate::workspace().join("xtask/programs/libraries"), "libraries")?;
    let mut programs = Vec::new();
    for name in LIBRARIES.into_iter().filter(|name| filter.admits(name)) {
        let once = Program::new(name, bundle(&project, name, false)?, startup::wall_time);
        let memory = Program {
            measures_memory: true,
            brief_script: None,
            ..Program::new(name, once.script.clone(), peak_memory)
        };
        let warm = Program { brief_script: None, ..Program::new(name, bundle(&project, name, true)?, warm_time) };
        programs.extend([once, warm, memory]);
    }
    Ok(programs)
}

fn bundle(project: &Path, name: &str, warm: bool) -> Result<PathBuf> {
    let directory = project.join(if warm { "warm" } else { "once" });
    fs::create_dir_all(&directory)?;
    let output = directory.join(format!("{name}.js"));
    let mut esbuild = Command::new(project.join("node_modules/.bin/esbuild"));
    esbuild.current_dir(project).args(["harness.js", "--bundle", "--log-level=error", BANNER]);
    esbuild.arg("--define:process.env.NODE_ENV=\"production\"").arg(format!("--define:WARM={warm}"));
    require(esbuild.arg(format!("--alias:library=./{name}.js")).arg(format!("--outfile={}", output.display())))?;
    Ok(output)
}

fn warm_time(program: &Program, finished: &crate::process::Finished) -> Vec<Figure> {
    let figure = |(_, value)| Figure { name: program.name.to_owned(), kind: Kind::WarmMilliseconds, value };
    printed_figures(&finished.stdout).map(figure).collect()
}

fn peak_memory(program: &Program, finished: &crate::process::Finished) -> Vec<Figure> {
    let figure = |(_, value)| Figure { name: program.name.to_owned(), kind: Kind::Mebibytes, value };
    printed_figures(&finished.stderr).last().map(figure).into_iter().collect()
}
