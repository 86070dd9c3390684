//! Any text, through `Date.parse`. What it accepts must be a time that survives being written and read again.
#![no_main]

mod check;

libfuzzer_sys::fuzz_target!(|data: &[u8]| check::run(
    "(text) => {
        const time = Date.parse(text);
        return Number.isNaN(time) || Date.parse(new Date(time).toISOString()) === time;
    }",
    data,
));
