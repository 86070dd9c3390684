//! What an embedder pays, beside `rquickjs`. The measuring is done by the two programs in `comparison/`.

use std::process::Command;

use anyhow::Result;

use super::{Engine, Figure, Kind, Program, install, libraries};
use crate::Filter;
use crate::process::{Finished, Launcher, require};

pub const SUITE: &str = "embedding";

const ONE_LINE: &str = "JSON.stringify([3, 1, 2].sort().map((x) => Math.max(x, 2)).join('-').toUpperCase())";
const CALL_LOOP: &str =
    "function run() { let sum = 0; for (let i = 0; i < 10000; i++) sum = add(sum, 1); return sum; }";
const IDENTITY: &str = "function run(value) { return value; }";

pub fn prepare(filter: &Filter) -> Result<Vec<Program>> {
    let bundle = install::write("embedding/page.js", "")?;
    require(&mut libraries::esbuild(&libraries::project()?, "react-page.js", &bundle))?;
    let page = std::fs::read_to_string(bundle)?;
    let scripts = [
        ("fresh-runtime", ONE_LINE),
        ("runtime-memory", ONE_LINE),
        ("call-to-rust", CALL_LOOP),
        ("call-from-rust", "function run(x) { return x + 1; }"),
        ("serde-small", IDENTITY),
        ("serde-large", IDENTITY),
        ("react-fresh", &page),
        ("react-reused", &page),
    ];
    let program = |(name, source)| {
        let script = install::write(&format!("embedding/{name}.js"), source)?;
        Ok(Program { last_line: Some("done"), ..Program::new(name, script, figures) })
    };
    scripts.into_iter().filter(|script| filter.admits(script.0)).map(program).collect()
}

pub fn engines() -> Result<Vec<Engine>> {
    let (manifest, target) =
        (crate::workspace().join("comparison/Cargo.toml"), crate::target_directory().join("comparison"));
    require(
        Command::new(env!("CARGO"))
            .args(["build", "--release", "--manifest-path"])
            .arg(manifest)
            .arg("--target-dir")
            .arg(&target),
    )?;
    let engine = |name| Engine {
        name,
        launcher: Launcher { program: target.join(format!("release/with-{name}")), arguments: Vec::new() },
    };
    Ok(vec![engine("tierce"), engine("rquickjs")])
}

fn figures(program: &Program, finished: &Finished) -> Vec<Figure> {
    let kind = match program.name {
        "runtime-memory" => Kind::Kibibytes,
        name if name.starts_with("call") => Kind::Nanoseconds,
        _ => Kind::Microseconds,
    };
    let value = finished.stdout.lines().next().and_then(|line| line.parse().ok());
    value.map(|value| Figure { name: program.name.to_owned(), kind, value }).into_iter().collect()
}
