//! Flags, a pattern and a text, one to a line. The checker must agree with the compiler, and the two matchers with each
//! other.
#![no_main]

use tierce_regexp::{Flags, Input, NativePolicy, Regex, Scratch, validate};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let data = String::from_utf8_lossy(data);
    let mut lines = data.splitn(3, '\n');
    let letters = lines.next().unwrap_or_default();
    let [pattern, text]: [Vec<u16>; 2] = [(); 2].map(|()| lines.next().unwrap_or_default().encode_utf16().collect());
    let is_valid = validate(&pattern, letters).is_ok();
    let Ok(regex) = Flags::parse(letters).and_then(|flags| Regex::new(&pattern, flags)) else { return };
    assert!(is_valid);
    let narrow: Vec<u8> = text.iter().map(|&unit| unit as u8).collect();
    for input in [Input::Utf16(&text), Input::Latin1(&narrow)] {
        // A match that lasts until the first question is given up, since backtracking can take for ever.
        let [interpreted, native] = [NativePolicy::Never, NativePolicy::Always].map(|policy| {
            let mut scratch = Scratch::new(policy);
            let found = regex.find(input, 0, &mut scratch, &mut || true).ok()?;
            Some(found.then(|| scratch.captures().to_vec()))
        });
        if let (Some(interpreted), Some(native)) = (interpreted, native) {
            assert_eq!(interpreted, native);
        }
    }
});
