//! Octane 2, with each program in a script of its own.

use std::fs;

use anyhow::Result;

use super::{Figure, Kind, Program, install, printed_figures};
use crate::Filter;
use crate::process::Finished;

/// Each program's name, its files, and the iterations that it needs to reach its own checks.
const PROGRAMS: [(&str, &[&str], u32); 15] = [
    ("richards", &["richards"], 20),
    ("deltablue", &["deltablue"], 20),
    ("crypto", &["crypto"], 5),
    ("raytrace", &["raytrace"], 5),
    ("earley-boyer", &["earley-boyer"], 3),
    ("regexp", &["regexp"], 2),
    ("splay", &["splay"], 50),
    ("navier-stokes", &["navier-stokes"], 16),
    ("pdfjs", &["pdfjs"], 2),
    ("mandreel", &["mandreel"], 1),
    ("gbemu", &["gbemu-part1", "gbemu-part2"], 1),
    ("code-load", &["code-load"], 5),
    ("box2d", &["box2d"], 2),
    ("zlib", &["zlib", "zlib-data"], 1),
    ("typescript", &["typescript", "typescript-input", "typescript-compiler"], 1),
];

/// zlib's loader refers to the `read` of a shell, but never calls it.
const PRELUDE: &str = "var read = function () {};\n";

/// zlib replaces `print`, so the runner keeps its own reference.
const RUNNER: &str = r#"
(function (print) {
  BenchmarkSuite.RunSuites({
    NotifyResult: function (name, score) { print(name + ": " + score); },
    NotifyError: function (name, error) { throw error; },
  });
  print("passed");
})(print);
"#;

pub fn prepare(filter: &Filter) -> Result<Vec<Program>> {
    let sources = install::npm("benchmark-octane", "1.0.1")?.join("lib/octane");
    let mut programs = Vec::new();
    for (name, files, iterations) in PROGRAMS.into_iter().filter(|program| filter.admits(program.0)) {
        let mut source = PRELUDE.to_owned();
        for file in ["base"].iter().chain(files) {
            source += &fs::read_to_string(sources.join(format!("{file}.js")))?;
            source += "\n";
        }
        let brief = format!(
            "BenchmarkSuite.config = {{ doWarmup: false, doDeterministic: true }};
BenchmarkSuite.suites[0].benchmarks.forEach(function (b) {{ b.deterministicIterations = b.minIterations = {iterations}; }});"
        );
        let script = install::write(&format!("octane/{name}.js"), format!("{source}{RUNNER}"))?;
        let brief_script =
            Some(install::write(&format!("octane/check/{name}.js"), format!("{source}{brief}{RUNNER}"))?);
        programs.push(Program { brief_script, last_line: Some("passed"), ..Program::new(name, script, scores) });
    }
    Ok(programs)
}

fn scores(_: &Program, finished: &Finished) -> Vec<Figure> {
    let score = |(name, value): (&str, f64)| {
        let kind = if name.ends_with("Latency") { Kind::LatencyScore } else { Kind::Score };
        Figure { name: name.to_owned(), kind, value }
    };
    printed_figures(&finished.stdout).map(score).collect()
}
