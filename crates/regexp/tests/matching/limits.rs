use tierce_regexp::{Input, MAX_GROUP_NESTING, MatchError, Scratch, validate};

use crate::{POLICIES, captures, compile, utf16};

#[test]
fn nesting_needs_no_native_stack() {
    let nested = |depth| format!("{}a{}", "(b|".repeat(depth), ")+".repeat(depth));
    let test = move || {
        assert!(captures(&compile(&nested(MAX_GROUP_NESTING), ""), &utf16("a"), 0).is_some());
        assert!(validate(&utf16(&nested(1_000_000)), "").is_err());
        assert!(validate(&utf16(&"[".repeat(1_000_000)), "v").is_err());
    };
    std::thread::Builder::new().stack_size(96 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn runaway_matches_can_be_stopped() {
    for pattern in ["(a*)*b", "(a|aa)+b", "(?:(?:){1000000}){1000000}", "(?=a*)a*a*a*a*a*a*a*a*a*b"] {
        for mut scratch in POLICIES.map(Scratch::new) {
            let mut polls = 0;
            let mut interrupted = || {
                polls += 1;
                polls > 20
            };
            let outcome = compile(pattern, "").find(Input::Latin1(&[b'a'; 200]), 0, &mut scratch, &mut interrupted);
            assert_eq!(outcome, Err(MatchError::Interrupted), "{pattern}");
        }
    }
}

#[test]
fn backtracking_memory_is_bounded() {
    for mut scratch in POLICIES.map(Scratch::new) {
        let outcome = compile("(?:){2000000000}", "").find(Input::Latin1(b""), 0, &mut scratch, &mut || false);
        assert_eq!(outcome, Err(MatchError::TooLarge));
    }
}

#[test]
fn long_texts_take_linear_time() {
    let text = utf16(&format!("{}.", " ".repeat(1_000_000)));
    assert_eq!(captures(&compile(r"\s+$", ""), &text, 0), None);
    assert_eq!(captures(&compile("(.*)x", ""), &text, 0), None);
    assert_eq!(captures(&compile(r"^(?:( )|ab)*\.", ""), &text, 0).unwrap()[1], 1_000_001);
}
