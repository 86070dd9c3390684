//! The time of a whole process that does nothing, and of one that loads a large library.

use std::fs;

use anyhow::Result;

use super::{Figure, Kind, Program, install};
use crate::Filter;
use crate::process::Finished;

const TYPESCRIPT_VERSION: &str = "5.9.3";

pub fn prepare(filter: &Filter) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    if filter.admits("empty") {
        programs.push(program("empty", "", "", 10)?);
    }
    if filter.admits("load-typescript") {
        let typescript = fs::read_to_string(install::npm("typescript", TYPESCRIPT_VERSION)?.join("lib/typescript.js"))?;
        programs.push(program(
            "load-typescript",
            &format!("{typescript}\nprint(ts.version);\n"),
            TYPESCRIPT_VERSION,
            3,
        )?);
    }
    Ok(programs)
}

fn program(name: &'static str, source: &str, last_line: &'static str, runs_per_round: u32) -> Result<Program> {
    let script = install::write(&format!("startup/{name}.js"), source)?;
    Ok(Program { last_line: Some(last_line), runs_per_round, ..Program::new(name, script, wall_time) })
}

pub fn wall_time(program: &Program, finished: &Finished) -> Vec<Figure> {
    let value = finished.elapsed.as_secs_f64() * 1000.0;
    vec![Figure { name: program.name.to_owned(), kind: Kind::Milliseconds, value }]
}
