//! Runs each file under `tests/js` through the command, in every tier and stress mode. A file passes by exiting with 0.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};

const MODES: &[(&str, &[&str])] = &[
    ("default", &[]),
    ("interpreter", &["--jitless"]),
    ("baseline", &["--max-tier=baseline", "--stress=jit"]),
    ("optimized", &["--compile-threads=0"]),
    ("eager", &["--compile-threads=0", "--stress=jit"]),
    ("exiting", &["--compile-threads=0", "--stress=deopt,osr"]),
    ("collecting", &["--compile-threads=0", "--stress=gc"]),
];

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn run(root: &Path, file: &Path, flags: &[&str]) -> Result<(), Failed> {
    let kind = if file.extension().is_some_and(|extension| extension == "mjs") { "--module" } else { "--script" };
    let output = Command::new(env!("CARGO_BIN_EXE_tierce"))
        .args(flags)
        .args(["--allow-natives-syntax", kind, "--include"])
        .args([&root.join("assert.js"), file])
        .output()?;
    if output.status.success() {
        return Ok(());
    }
    Err(format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into())
}

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/js");
    let mut trials = Vec::new();
    // Deeper folders hold what the tests import.
    for file in files_in(&root).iter().flat_map(|topic| files_in(topic)).filter(|file| file.is_file()) {
        for (mode, flags) in MODES {
            let name = format!("{} {mode}", file.strip_prefix(&root).unwrap().display());
            let (root, file) = (root.clone(), file.clone());
            trials.push(Trial::test(name, move || run(&root, &file, flags)));
        }
    }
    // These are large enough that quadratic time would look like a hang, and so too large for the stress modes.
    for file in files_in(&root.join("../scale")) {
        let (name, root) = (format!("scale/{}", file.file_name().unwrap().display()), root.clone());
        trials.push(Trial::test(name, move || run(&root, &file, &[])));
    }
    assert!(!trials.is_empty(), "no tests under {}", root.display());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
