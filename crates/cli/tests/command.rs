//! The command's output and exit codes.

use std::process::Command;

struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn run(source: impl AsRef<[u8]>, flags: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.js"), source).unwrap();
    let output =
        Command::new(env!("CARGO_BIN_EXE_tierce")).current_dir(&folder).args(flags).arg("main.js").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[test]
fn prints_and_tells_the_time() {
    let outcome = run("print('a', 1); console.log(performance.now() >= 0, '\\ud800é')", &[]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(0), "a 1\ntrue \u{FFFD}é\n"));
}

#[test]
fn a_syntax_error_gives_its_place() {
    let outcome = run("print('never');\nlet x = ;\n", &[]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(1), ""));
    assert!(
        outcome.stderr.starts_with("SyntaxError: Unexpected token ';'\n    at main.js:2:9\n"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn an_uncaught_error_gives_its_stack() {
    let outcome = run("function total(order) {\n  return order.total;\n}\ntotal();\n", &[]);
    let expected = "TypeError: Cannot read properties of undefined (reading 'total')\n    at total (main.js:2:16)\n    at main.js:4:1\n";
    assert_eq!(outcome.status, Some(1));
    assert!(outcome.stderr.starts_with(expected), "{}", outcome.stderr);
}

#[test]
fn a_thrown_primitive_gives_its_place() {
    let outcome = run("\nthrow 'no';", &[]);
    assert_eq!(outcome.status, Some(1));
    assert!(outcome.stderr.starts_with("Uncaught no\n    at main.js:2:1"), "{}", outcome.stderr);
}

#[test]
fn a_wrong_command_line_or_missing_file_exits_with_2() {
    assert_eq!(run("", &["--max-tier=fastest"]).status, Some(2));
    let outcome = run("", &["--include", "absent.js"]);
    assert_eq!(outcome.status, Some(2));
    assert!(outcome.stderr.contains("absent.js"), "{}", outcome.stderr);
}

#[test]
fn files_run_as_editors_save_them() {
    let sources: [&[u8]; 5] = [
        b"\xEF\xBB\xBFprint(`a\nb`.length)",
        b"#!/usr/bin/env tierce\r\nprint(`a\r\nb`.length)\r\n",
        b"\xEF\xBB\xBF#!/usr/bin/env tierce\nprint(3)",
        b"print('a\0b'.length)",
        b"// caf\xE9\nprint(3)",
    ];
    for source in sources {
        let outcome = run(source, &[]);
        assert_eq!(outcome.stdout, "3\n", "{}", outcome.stderr);
    }
}

#[test]
fn each_stage_can_be_printed() {
    let source = "function add(a, b) { return a + b; }\nfor (let i = 0; i < 20000; i++) add(i, 1);";
    for (stage, expected) in [("bytecode", "Return"), ("ir", "add"), ("asm", "ret")] {
        let outcome = run(source, &["--compile-threads=0", "--dump", stage]);
        assert!(outcome.stderr.contains(expected), "{stage}: {}", outcome.stderr);
    }
}

#[test]
fn a_limit_is_named_and_exits_with_3() {
    let limits = [
        ("--timeout=30ms", "for (;;);", "TimeLimit: The time limit"),
        ("--max-memory=8MiB", "for (let list; ; ) list = { list };", "MemoryLimit: The memory limit"),
    ];
    for (flag, source, expected) in limits {
        let outcome = run(source, &[flag]);
        assert!(outcome.status == Some(3) && outcome.stderr.starts_with(expected), "{}", outcome.stderr);
    }
}
