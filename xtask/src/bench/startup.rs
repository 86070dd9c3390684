//! The time of a whole process that does nothing, and of one that loads a large library.

use std::fs;

use anyhow::Result;

use super::{Figure, Kind, Program, install};
use crate::process::Finished;

const TYPESCRIPT_VERSION: &str = "5.9.3";

pub fn prepare() -> Result<Vec<Program>> {
    let typescript = fs::read_to_string(install::npm("typescript", TYPESCRIPT_VERSION)?.join("lib/typescript.js"))?;
    Ok(vec![
        program("empty", "", "", 10)?,
        program("load-typescript", &format!("{typescript}\nprint(ts.version);\n"), TYPESCRIPT_VERSION, 3)?,
    ])
}

fn program(name: &'static str, source: &str, last_line: &'static str, runs_per_round: u32) -> Result<Program> {
    let script = install::write(&format!("startup/{name}.js"), source)?;
    Ok(Program { name, brief_script: script.clone(), script, last_line, runs_per_round, figures: wall_time })
}

fn wall_time(program: &Program, finished: &Finished) -> Vec<Figure> {
    let value = finished.elapsed.as_secs_f64() * 1000.0;
    vec![Figure { name: program.name.to_owned(), kind: Kind::Milliseconds, value }]
}
