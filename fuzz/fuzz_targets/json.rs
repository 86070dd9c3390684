//! Any text, through `JSON.parse`. What it accepts must survive being written and read again, with a reviver too.
#![no_main]

mod check;

libfuzzer_sys::fuzz_target!(|data: &[u8]| check::run(
    "(text) => {
        let written;
        try {
            written = JSON.stringify(JSON.parse(text));
        } catch (error) {
            return error instanceof SyntaxError || error instanceof RangeError;
        }
        const revived = JSON.parse(text, (key, value) => value);
        return JSON.stringify(revived) === written && JSON.stringify(JSON.parse(written)) === written;
    }",
    data,
));
