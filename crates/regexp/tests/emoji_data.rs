//! Checks the table of emoji sequences against the `emojis` crate. `UPDATE_EMOJI=1 cargo test` rewrites it.

use std::collections::BTreeMap;

use emojis::{Emoji, UnicodeVersion};

const UNICODE_VERSION: u32 = 17;

fn property_of(sequence: &str) -> Option<&'static str> {
    let has = |first: char, last: char| sequence.chars().any(|c| (first..=last).contains(&c));
    [
        (has('\u{200D}', '\u{200D}'), "RGI_Emoji_ZWJ_Sequence"),
        (has('\u{20E3}', '\u{20E3}'), "Emoji_Keycap_Sequence"),
        (has('\u{1F1E6}', '\u{1F1FF}'), "RGI_Emoji_Flag_Sequence"),
        (has('\u{E007F}', '\u{E007F}'), "RGI_Emoji_Tag_Sequence"),
        (has('\u{1F3FB}', '\u{1F3FF}'), "RGI_Emoji_Modifier_Sequence"),
    ]
    .into_iter()
    .find_map(|(applies, name)| applies.then_some(name))
}

#[test]
fn table_is_current() {
    let mut members: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let with_skin_tones = |emoji: &'static Emoji| emoji.skin_tones().map_or(vec![emoji], Iterator::collect);
    for emoji in emojis::iter().flat_map(with_skin_tones) {
        if emoji.unicode_version() <= UnicodeVersion::new(UNICODE_VERSION, 0)
            && let Some(property) = property_of(emoji.as_str())
        {
            members.entry(property).or_default().push(emoji.as_str());
        }
    }
    let mut table = format!(
        "# Unicode {UNICODE_VERSION} data, (c) Unicode, Inc., Unicode-3.0 licence. Written by tests/emoji_data.rs.\n"
    );
    for (property, mut sequences) in members {
        sequences.sort_unstable();
        table += &format!("{property} {}\n", sequences.join(" "));
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/unicode/emoji_sequences.txt");
    if std::env::var_os("UPDATE_EMOJI").is_some() {
        std::fs::write(path, &table).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == table, "the table of emoji sequences is out of date");
}
