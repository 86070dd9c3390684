//! `xtask/test262-known-failures.txt`: one line for each test that is known to fail, with the cause.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::case::Verdict;
use crate::Filter;

const HEADER: &str = "# The test262 tests that are known to fail, as `test: cause`. `cargo xtask test262 DIR --update` rewrites the list.\n";
const MAX_CAUSE_CHARACTERS: usize = 160;

pub struct KnownFailures(BTreeMap<String, String>);

fn path() -> PathBuf {
    crate::workspace().join("xtask/test262-known-failures.txt")
}

impl KnownFailures {
    pub fn load() -> Result<KnownFailures> {
        let text = fs::read_to_string(path()).with_context(|| format!("cannot read {}", path().display()))?;
        let entry = |line: &str| {
            let (name, cause) =
                line.split_once(": ").with_context(|| format!("a known failure has no cause: {line}"))?;
            Ok((name.to_owned(), cause.to_owned()))
        };
        let entries = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(entry);
        entries.collect::<Result<_>>().map(KnownFailures)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Makes the entries that `filter` admits agree with a run. A test that still fails keeps its cause, which someone
    /// may have explained.
    pub fn update(&mut self, filter: &Filter, verdicts: &BTreeMap<&str, Verdict>) -> Result<()> {
        self.0
            .retain(|name, _| !filter.admits(name) || matches!(verdicts.get(name.as_str()), Some(Verdict::Failed(_))));
        for (&name, verdict) in verdicts {
            if let Verdict::Failed(cause) = verdict {
                let printable = cause.chars().filter(|c| !c.is_control()).take(MAX_CAUSE_CHARACTERS);
                self.0.entry(name.to_owned()).or_insert_with(|| printable.collect());
            }
        }
        let lines: String = self.0.iter().map(|(name, cause)| format!("{name}: {cause}\n")).collect();
        Ok(fs::write(path(), format!("{HEADER}{lines}"))?)
    }
}
