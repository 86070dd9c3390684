//! Random patterns and texts, with `regress` as the second opinion.

use fastrand::Rng;
use tierce_regexp::{Flags, Regex, UNSET};

use crate::{captures, compile, utf16};

const ATOMS: &str = r"a a a b b c A é É 😀 . . \w \W \d \s \S [ab] [^a] [b-é] [^\w😀] \n";
const ASSERTIONS: &str = r"^ $ \b \B";
const QUANTIFIERS: &str = "* * + + ? {2} {0,2} {1,3} {2,} {0}";

fn pick<'a>(rng: &mut Rng, options: &'a str) -> &'a str {
    rng.choice(options.split(' ').collect::<Vec<_>>()).unwrap()
}

/// `closed_groups` lists the groups that a backreference may name.
fn pattern(rng: &mut Rng, depth: u32, groups: &mut u32, closed_groups: &mut Vec<u32>) -> String {
    let mut source = String::new();
    for _ in 0..rng.u32(1..4) {
        let mut is_quantifiable = true;
        match rng.u32(0..if depth == 0 { 10 } else { 16 }) {
            0 => (source, is_quantifiable) = (source + pick(rng, ASSERTIONS), false),
            1 => (source, is_quantifiable) = (source + "|", false),
            2 if !closed_groups.is_empty() => source += &format!(r"\{}", rng.choice(&*closed_groups).unwrap()),
            2..10 => source += pick(rng, ATOMS),
            _ => {
                let opener = pick(rng, "( ( ( (?: (?: (?= (?! (?<= (?<!");
                is_quantifiable = matches!(opener, "(" | "(?:");
                *groups += u32::from(opener == "(");
                let group = *groups;
                let body = pattern(rng, depth - 1, groups, closed_groups);
                // `regress` never finishes on some nested loops that can match nothing.
                let filler = if depth == 1 && is_quantifiable { pick(rng, ATOMS) } else { "" };
                source += &format!("{opener}(?:{body}){filler})");
                closed_groups.extend((opener == "(").then_some(group));
            }
        }
        if is_quantifiable && rng.bool() {
            source += pick(rng, QUANTIFIERS);
            source += if rng.u32(0..4) == 0 { "?" } else { "" };
        }
    }
    source
}

#[test]
fn matches_agree() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..10_000 {
        let source = pattern(&mut rng, 2, &mut 0, &mut Vec::new());
        let flags: String = "imsu".chars().filter(|_| rng.u32(0..3) == 0).collect();
        let is_unicode = flags.contains('u');
        let ours = compile(&source, &flags);
        let characters: Vec<u32> = if is_unicode {
            source.chars().map(u32::from).collect()
        } else {
            source.encode_utf16().map(u32::from).collect()
        };
        let theirs = regress::Regex::from_unicode(characters.into_iter(), flags.as_str()).unwrap();
        for _ in 0..8 {
            let text: String = (0..rng.u32(0..8)).map(|_| pick(&mut rng, "a a a a b b b c A 1 \n \t é É 😀")).collect();
            let units = utf16(&text);
            let found = if is_unicode {
                theirs.find_from_utf16(&units, 0).next()
            } else {
                theirs.find_from_ucs2(&units, 0).next()
            };
            let bounds = |group: Option<regress::Range>| group.map_or([UNSET; 2], |g| [g.start as u32, g.end as u32]);
            let expected = found.map(|found| found.groups().flat_map(bounds).collect::<Vec<_>>());
            assert_eq!(captures(&ours, &units, 0), expected, "/{source}/{flags} on {text:?}");
        }
    }
}

#[test]
fn both_matchers_agree_on_longer_texts_with_lone_surrogates() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..4_000 {
        let source = pattern(&mut rng, 1, &mut 0, &mut Vec::new()).replace('c', r"\p{L}").replace('A', r"\ude00");
        let regex = compile(&source, pick(&mut rng, " u iu uy m"));
        let units = [0x61, 0x62, 0x20, 0x0A, 0xE9, 0x3B1, 0x2028, 0xD83D, 0xDE00];
        let alphabet = &units[..rng.usize(5..=units.len())];
        let text: Vec<u16> = (0..rng.u32(0..12)).map(|_| *rng.choice(alphabet).unwrap()).collect();
        captures(&regex, &[&text[..], &[0x2D; 3], &text[..]].concat(), rng.usize(0..4));
    }
}

#[test]
fn any_source_is_compiled_or_refused() {
    const PIECES: &str = r"( ) (? (?< (?<a> [ [^ ] { } {1 , \ \k<a> \q{ \p{L} \u \c 0 1 a i - -- && : = ! | * ? ^ 😀";
    let mut rng = Rng::with_seed(2);
    for _ in 0..50_000 {
        let source: String = (0..rng.u32(0..8)).map(|_| pick(&mut rng, PIECES)).collect();
        let flags = pick(&mut rng, " i u v");
        let regex = Regex::new(&utf16(&source), Flags::parse(flags).unwrap());
        assert_eq!(tierce_regexp::validate(&utf16(&source), flags).err().as_ref(), regex.as_ref().err());
        if let Ok(regex) = regex {
            captures(&regex, &utf16("a1-a"), 0);
        }
    }
}
