//! Many runtimes come and go, and the process does not grow. `SOAK_RUNTIMES=1000000` gives the full run.
#![cfg(target_os = "linux")]

use std::ops::Range;

use tierce::{Runtime, Script, Stress};

const THREADS: usize = 8;
/// It ends while the optimizer's jobs are still queued or running.
const SOURCE: &str =
    "function sum(n) { let s = 0; for (let i = 0; i < n; i++) s += { i }.i; return s; } sum(40) + sum(40)";

/// The process's mappings that have one of `marks` in their line of `/proc/self/maps`.
fn mappings(marks: &[&str]) -> Vec<Range<usize>> {
    let range = |line: &str| {
        let (start, end) = line.split_once(' ')?.0.split_once('-')?;
        Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
    };
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    maps.lines().filter(|line| marks.iter().any(|mark| line.contains(mark))).filter_map(range).collect()
}

/// `VmRSS` would be simpler, but under an emulator it includes the emulator's growing cache of translated code.
fn resident_bytes(mapping: Range<usize>) -> usize {
    // SAFETY: `sysconf` has no preconditions.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let mut pages = vec![0u8; mapping.len().div_ceil(page)];
    // SAFETY: there is a byte for each page. If a worker has just unmapped some, they stay zero.
    unsafe { libc::mincore(mapping.start as *mut _, mapping.len(), pages.as_mut_ptr()) };
    pages.iter().filter(|&&state| state & 1 != 0).count() * page
}

/// Resident data and generated code, and executable mappings, in KiB.
fn footprint() -> (usize, usize) {
    let resident: usize = mappings(&[" rw-", "/memfd:"]).into_iter().map(resident_bytes).sum();
    assert!(resident > 1 << 20, "the measurement is broken");
    (resident >> 10, mappings(&[" r-x"]).iter().map(Range::len).sum::<usize>() >> 10)
}

fn churn(count: usize) -> (usize, usize) {
    let shared = Script::compile("shared.js", SOURCE).unwrap();
    let run = |index: usize| {
        let mut js = Runtime::builder().stress(Stress::Jit).build();
        // A script of its own has machine code of its own, which must go with it.
        let result = if index.is_multiple_of(16) { js.eval::<u32>(SOURCE) } else { js.run(&shared) };
        assert_eq!(result.unwrap(), 1560);
    };
    std::thread::scope(|scope| (0..THREADS).for_each(|_| drop(scope.spawn(|| (0..count / THREADS).for_each(run)))));
    footprint()
}

// One test, since another running beside it would change the footprint.
#[test]
fn memory_stays_flat() {
    let count: usize = std::env::var("SOAK_RUNTIMES").map_or(8000, |count| count.parse().unwrap());
    let (early, late) = (churn(count / 10), churn(count - count / 10));
    println!("KiB resident and executable: {early:?} after a tenth of {count} runtimes, {late:?} after all");
    assert!(late.0 < early.0 + (16 << 10) && late.1 <= early.1 + (4 << 10));

    let mut live: Vec<Runtime> = (0..10_000).map(|_| Runtime::new()).collect();
    (0..).zip(&mut live).for_each(|(index, js)| js.set_global("index", index).unwrap());
    assert!((0..).zip(&mut live).all(|(index, js)| js.eval::<u32>("index + 1").unwrap() == index + 1));
}
