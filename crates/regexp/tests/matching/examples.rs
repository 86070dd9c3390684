use tierce_regexp::{UNSET, validate};

use crate::{captures, compile, utf16};

/// `expected` is the groups joined by commas, with `-` for one that is unset, or `none`.
#[track_caller]
fn check(pattern: &str, flags: &str, text: &str, expected: &str) {
    let text = utf16(text);
    let show = |group: &[u32]| match *group {
        [start, end] if start != UNSET => String::from_utf16_lossy(&text[start as usize..end as usize]),
        _ => "-".to_owned(),
    };
    let found = captures(&compile(pattern, flags), &text, 0);
    assert_eq!(found.map_or("none".to_owned(), |all| all.chunks(2).map(show).collect::<Vec<_>>().join(",")), expected);
}

#[test]
fn repetition() {
    check("(z)((a+)?(b+)?(c))*", "", "zaacbbbcac", "zaacbbbcac,z,ac,a,-,c");
    check("(a*)*", "", "b", ",-");
    check(r"(a*)b\1+", "", "baaaac", "b,");
    check("a[a-z]{2,4}?", "", "abcdefghi", "abc");
    check("(?:ab){20,21}", "", &"ab".repeat(30), &"ab".repeat(21));
    check("(?:a|){100}b", "", "aab", "aab");
    check("a{0}b{99999999999999999999}", "", "ab", "none");
}

#[test]
fn prefixes_are_found_in_long_texts() {
    let filler = "needless ".repeat(20);
    check(r"needle\d+", "", &format!("{filler}needle12{filler}"), "needle12");
    check(r"needle\d+", "", &format!("{filler}needle"), "none");
    check("needless", "y", &format!(" {filler}"), "none");
}

#[test]
fn lookarounds() {
    check(r"(?=(a+))a*b\1", "", "baaabac", "aba,a");
    check(r"(.*?)a(?!(a+)b\2c)\2(.*)", "", "baaabaac", "baaabaac,ba,-,abaac");
    check(r"(?<=(\d+)(\d+))$", "", "1053", ",1,053");
    check(r"(?<=\1d(o))r", "", "hodor", "r,o");
    check("(?=(a))b|a", "", "a", "a,-");
}

#[test]
fn names_and_modifiers() {
    check(r"(?:(?<x>a)|(?<x>b))\k<x>", "", "abb", "bb,-,b");
    check("a(?i:b(?-i:c))", "", "aBC aBc", "aBc");
    check("(?m:^)b(?s:.)", "", "a\nb\n", "b\n");
    assert_eq!(compile(r"(?<\u{1d4d0}>.)", "").named_groups()[0].name, "𝓐");
}

#[test]
fn unicode() {
    check("^.$", "u", "😀", "😀");
    check("^.$", "", "😀", "none");
    check(r"\ude00", "u", "😀", "none");
    check(r"\w\b", "iu", "\u{212A}", "\u{212A}");
    check("k", "i", "\u{212A}", "none");
    check("µ", "i", "Μ", "Μ");
    check(r"\p{scx=Greek}+", "u", "abγδ", "γδ");
    check(r"\P{Lu}", "iu", "A", "A");
    check(r"\P{Lu}", "iv", "A", "none");
    check(r"[\p{L}--[a-z]]+", "v", "abCD", "CD");
    check(r"[[\q{ab|abc|d}]&&\q{abc|d}]", "v", "ab abc", "abc");
    check(r"\p{RGI_Emoji}", "v", "a👩🏽‍🚀", "👩🏽‍🚀");
}

#[test]
fn annex_b() {
    check(r"\c\8\101a{,]}\k\p{L}", "", r"\c8Aa{,]}kp{L}", r"\c8Aa{,]}kp{L}");
    check(r"[\d-a\c_]+", "", "1-a\x1f", "1-a\x1f");
    check("(?=a)*a", "", "a", "a");
}

#[test]
fn errors() {
    let message = |pattern: &str, flags| validate(&utf16(pattern), flags).unwrap_err().to_string();
    assert_eq!(message("(a", "g"), "Invalid regular expression: /(a/g: Unterminated group");
    assert_eq!(message("a", "uv"), "Invalid regular expression flags 'uv'");
    for (flags, patterns) in [
        ("", r"* a** ) [b-a] [ \ (?<a>.)(?<a>.) (?<a>.)\k<b> (?<=a)* (?ii:a) (?-:a) (?i) a{2,1} {1} ^*"),
        ("u", r"\- \1 ] { \u{110000} [\d-a] \p{ascii} \p{sc=Zmth} \p{RGI_Emoji} (?=a)* \c \00"),
        ("v", r"[(] [a&&&b] [ab--c] [a--b&&c] [^\q{ab}] \P{RGI_Emoji} [a!!] [a-\d]"),
    ] {
        for pattern in patterns.split(' ') {
            assert!(validate(&utf16(pattern), flags).is_err(), "/{pattern}/{flags}");
        }
    }
}
