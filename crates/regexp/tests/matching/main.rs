//! Behaviour of the matchers, through the public interface.

mod against_regress;
mod examples;
mod limits;

use tierce_regexp::{Flags, Input, NativePolicy, Regex, Scratch};

fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn compile(pattern: &str, flags: &str) -> Regex {
    Regex::new(&utf16(pattern), Flags::parse(flags).unwrap()).unwrap()
}

const POLICIES: [NativePolicy; 2] = [NativePolicy::Never, NativePolicy::Always];

/// The captures of the first match, which have to be the same for both matchers and every encoding that holds the text.
fn captures(regex: &Regex, text: &[u16], start: usize) -> Option<Vec<u32>> {
    let latin1: Option<Vec<u8>> = text.iter().map(|&unit| u8::try_from(unit).ok()).collect();
    let mut results = Vec::new();
    for input in latin1.as_deref().map(Input::Latin1).into_iter().chain([Input::Utf16(text)]) {
        for mut scratch in POLICIES.map(Scratch::new) {
            let found = regex.find(input, start, &mut scratch, &mut || false).unwrap();
            results.push(found.then(|| scratch.captures().to_vec()));
        }
    }
    assert!(results.iter().all(|result| *result == results[0]), "the matchers disagree on {text:x?}: {results:?}");
    results.swap_remove(0)
}
