//! `cargo xtask bench`: runs tierce and its peers in turns on the same scripts, and prints ratios.
//!
//! A suite only writes scripts and says how to read their figures. Running and reporting are the same for all.

mod install;
mod octane;
mod peers;
mod report;
mod startup;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use pico_args::Arguments;

use crate::process::{self, Finished, Launcher};
use crate::tierce;
use report::{Figure, Kind, Report};

struct Suite {
    name: &'static str,
    prepare: fn() -> Result<Vec<Program>>,
}

const SUITES: [Suite; 2] =
    [Suite { name: "octane", prepare: octane::prepare }, Suite { name: "startup", prepare: startup::prepare }];

struct Program {
    name: &'static str,
    script: PathBuf,
    /// The variant for `--check`.
    brief_script: PathBuf,
    /// What a correct run prints last.
    last_line: &'static str,
    /// Short programs run several times a round.
    runs_per_round: u32,
    figures: fn(&Program, &Finished) -> Vec<Figure>,
}

struct Engine {
    name: &'static str,
    launcher: Launcher,
}

pub fn run(mut arguments: Arguments) -> Result<bool> {
    let tierce = tierce::Options::take(&mut arguments)?;
    let peer_names: String = arguments.opt_value_from_str("--peers")?.unwrap_or_else(|| "v8,jsc".to_owned());
    let rounds = arguments.opt_value_from_str("--rounds")?.unwrap_or(3);
    let timeout = Duration::from_secs(arguments.opt_value_from_str("--timeout")?.unwrap_or(600));
    let (only_check, only_prepare) = (arguments.contains("--check"), arguments.contains("--prepare"));
    let (suite_name, filter) = crate::positionals(arguments)?;

    let mut suites = Vec::new();
    for suite in SUITES.iter().filter(|suite| suite_name.as_ref().is_none_or(|name| name == suite.name)) {
        let mut programs = (suite.prepare)()?;
        programs.retain(|program| filter.admits(program.name));
        suites.push((suite.name, programs));
    }
    ensure!(suites.iter().any(|suite| !suite.1.is_empty()), "no program matches; the suites are octane and startup");
    if only_prepare {
        return Ok(true);
    }

    let mut launcher = tierce.launcher()?;
    launcher.arguments.push("--script".to_owned());
    let mut engines = vec![Engine { name: "tierce", launcher }];
    if !only_check {
        engines.extend(peers::find(&peer_names)?);
    }
    let mut passed = true;
    for (name, programs) in &suites {
        passed &= if only_check {
            check(&engines[0], programs, timeout)?
        } else {
            measure(name, &engines, programs, rounds, timeout)?
        };
    }
    Ok(passed)
}

fn check(engine: &Engine, programs: &[Program], timeout: Duration) -> Result<bool> {
    let mut passed = true;
    for program in programs {
        let finished = process::capture(engine.launcher.command().arg(&program.brief_script), timeout)?;
        let fault = fault(program, &finished);
        passed &= fault.is_none();
        let verdict = fault.map_or("ok".to_owned(), |fault| format!("FAILED: {fault}"));
        println!("{:<16}{:>7.2} s  {verdict}", program.name, finished.elapsed.as_secs_f64());
    }
    Ok(passed)
}

/// Returns whether tierce, the first engine, ran every program correctly.
fn measure(suite: &str, engines: &[Engine], programs: &[Program], rounds: u32, timeout: Duration) -> Result<bool> {
    let mut report = Report::new(engines.iter().map(|engine| engine.name).collect());
    let mut passed = true;
    for program in programs {
        eprintln!("running {}", program.name);
        let mut running: Vec<_> = engines.iter().enumerate().collect();
        for _ in 0..rounds * program.runs_per_round {
            let mut survivors = Vec::new();
            for (column, engine) in running {
                let finished = process::capture(engine.launcher.command().arg(&program.script), timeout)?;
                if let Some(fault) = fault(program, &finished) {
                    eprintln!("{} FAILED on {}: {fault}", engine.name, program.name);
                    passed &= column != 0;
                } else {
                    (program.figures)(program, &finished).into_iter().for_each(|figure| report.add(column, figure));
                    survivors.push((column, engine));
                }
            }
            running = survivors;
        }
    }
    println!("\n{suite}\n{report}");
    Ok(passed)
}

fn fault(program: &Program, finished: &Finished) -> Option<String> {
    let last_line = finished.stdout.lines().last().unwrap_or_default();
    let wrong_output = || format!("printed {last_line:?} instead of {:?}", program.last_line);
    finished.failure().or_else(|| (last_line != program.last_line).then(wrong_output))
}
