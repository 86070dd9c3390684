//! The measurements, written once for both engines. A binary takes a file, whose name chooses the measurement and whose
//! contents are its script, and prints one figure and then `done`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

const MEASURING_TIME: Duration = Duration::from_secs(1);
const LIVE_RUNTIMES: usize = 2000;
const CALLS_PER_BATCH: u32 = 10_000;

#[derive(Serialize, Deserialize, PartialEq, Debug)]
pub struct Item {
    id: u32,
    name: String,
    price: f64,
    tags: Vec<String>,
}

pub trait Engine {
    /// Scripts in the form that starts a runtime fastest.
    type Prepared;

    /// A new runtime that has run `source`.
    fn start(source: &str) -> Self;
    fn prepare(source: &str) -> Self::Prepared;
    fn start_prepared(prepared: &Self::Prepared) -> Self;
    /// Defines the global function `add` in Rust.
    fn define_add(&mut self);
    /// Calls the global function `run` with each number below `count`, and gives the sum of the results.
    fn call_run(&mut self, count: u32) -> f64;
    /// Calls the global function `run` for its text.
    fn render(&mut self) -> String;
    /// Passes the items through the global function `run`.
    fn round_trip(&mut self, items: &[Item]) -> Vec<Item>;
}

/// The mean time of `action` in microseconds, after as long a warm-up.
fn time<T>(mut action: impl FnMut() -> T) -> f64 {
    let mut phase = || {
        let (start, mut count) = (Instant::now(), 0);
        while start.elapsed() < MEASURING_TIME {
            black_box(action());
            count += 1;
        }
        start.elapsed().as_secs_f64() * 1e6 / f64::from(count)
    };
    phase();
    phase()
}

fn resident_kibibytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok()).unwrap()
}

fn convert<E: Engine>(source: &str, count: u32) -> f64 {
    let item = |id| Item { id, name: format!("item {id}"), price: f64::from(id) + 0.5, tags: vec!["new".into(), "sale".into()] };
    let (mut engine, items) = (E::start(source), (0..count).map(item).collect::<Vec<_>>());
    assert_eq!(engine.round_trip(&items), items);
    time(|| engine.round_trip(&items))
}

fn check_page(page: String) {
    assert!(page.matches("</").count() >= 200, "{page}");
}

pub fn run<E: Engine>() {
    let path = std::path::PathBuf::from(std::env::args_os().next_back().unwrap());
    let source = &std::fs::read_to_string(&path).unwrap();
    let figure = match path.file_stem().unwrap().to_str().unwrap() {
        "fresh-runtime" => time(|| E::start(source)),
        "runtime-memory" => {
            let (_first, before) = (E::start(source), resident_kibibytes());
            let live: Vec<E> = (0..LIVE_RUNTIMES).map(|_| E::start(source)).collect();
            (resident_kibibytes() - before) / live.len() as f64
        }
        "call-to-rust" => {
            let mut engine = E::start(source);
            engine.define_add();
            assert_eq!(engine.call_run(1), f64::from(CALLS_PER_BATCH));
            time(|| engine.call_run(1)) * 1e3 / f64::from(CALLS_PER_BATCH)
        }
        "call-from-rust" => {
            let mut engine = E::start(source);
            assert_eq!(engine.call_run(3), 6.0);
            time(|| engine.call_run(CALLS_PER_BATCH)) * 1e3 / f64::from(CALLS_PER_BATCH)
        }
        "serde-small" => convert::<E>(source, 1),
        "serde-large" => convert::<E>(source, 10_000),
        "react-fresh" => {
            let prepared = E::prepare(source);
            check_page(E::start_prepared(&prepared).render());
            time(|| E::start_prepared(&prepared).render())
        }
        "react-reused" => {
            let mut engine = E::start(source);
            check_page(engine.render());
            time(|| engine.render())
        }
        other => panic!("no measurement is called {other}"),
    };
    println!("{figure}\ndone");
}
