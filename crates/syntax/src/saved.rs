//! A checked script as bytes.
//!
//! What is saved is the source and what the first pass found, which is the part of loading that grows with the whole
//! text. With it, the top level is parsed again while stepping over every lazy function. No bytecode is saved, so none
//! is ever trusted.

use std::fmt;
use std::sync::Arc;

use crate::scope::{Reference, Writes};
use crate::script::RecordedFunction;
use crate::{Atom, FunctionKind, FunctionRecord, Names, Script};

const MAGIC: &[u8] = b"tierce script\0";
const BUILD: &[u8] = env!("TIERCE_SYNTAX_BUILD").as_bytes();

const KINDS: [FunctionKind; 7] = {
    use FunctionKind::*;
    [Normal, Arrow, Method, Getter, Setter, BaseConstructor, DerivedConstructor]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadError {
    NotAScript,
    OtherBuild,
    Damaged,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotAScript => "The bytes are not a saved script",
            Self::OtherBuild => "The script was saved by another build of the engine",
            Self::Damaged => "The saved script is damaged",
        })
    }
}

impl std::error::Error for LoadError {}

/// Each step is a bijection of the state, so a change within one word always shows. It is no defence against forgery.
fn checksum(bytes: &[u8]) -> [u8; 8] {
    let step = |state: u64, word: u64| (state.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let (words, rest) = bytes.as_chunks();
    let words = words.iter().map(|&word| u64::from_le_bytes(word));
    words.chain(rest.iter().map(|&byte| byte.into())).fold(bytes.len() as u64, step).to_le_bytes()
}

fn flags_of(record: &mut FunctionRecord) -> [&mut bool; 9] {
    [
        &mut record.is_async,
        &mut record.is_generator,
        &mut record.is_strict,
        &mut record.binds_name,
        &mut record.has_simple_parameters,
        &mut record.uses_home_object,
        &mut record.contains_eval,
        &mut record.is_eager,
        &mut record.allows_in,
    ]
}

struct Writer(Vec<u8>);

impl Writer {
    fn numbers(&mut self, numbers: &[u32]) {
        self.0.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.numbers(&[bytes.len() as u32]);
        self.0.extend_from_slice(bytes);
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn numbers<const N: usize>(&mut self) -> Option<[u32; N]> {
        let (words, _) = self.0.split_off(..4 * N)?.as_chunks();
        Some(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let [length] = self.numbers()?;
        self.0.split_off(..length as usize)
    }
}

impl Script {
    /// `label` comes back from [`Script::load`].
    pub fn save(&self, label: &str) -> Vec<u8> {
        let mut out = Writer([MAGIC, BUILD].concat());
        out.bytes(label.as_bytes());
        out.bytes(&self.source);
        let counts = [self.names.own().len(), self.free_references.len(), self.functions.len()];
        out.numbers(&counts.map(|count| count as u32));
        out.numbers(&[self.allow_natives.into()]);
        self.names.own().for_each(|name| out.bytes(name));
        // A reference in a record is always from an inner function, and has been written never or many times.
        for reference in &self.free_references {
            out.numbers(&[reference.name.index() << 1 | u32::from(reference.writes != Writes::Never)]);
        }
        for RecordedFunction { mut record, free } in self.functions.iter().cloned() {
            let flags = flags_of(&mut record).iter().rev().fold(0, |bits, flag| bits << 1 | u32::from(**flag));
            let FunctionRecord { kind, name, start, entry, end, length, parameter_count, .. } = record;
            let name = name.map_or(u32::MAX, Atom::index);
            out.numbers(&[kind as u32, flags, name, start, entry, end, length, parameter_count, free.start, free.end]);
        }
        let sum = checksum(&out.0);
        out.0.extend(sum);
        out.0
    }

    /// Gives the label and a classic script, for [`crate::parse_again`].
    pub fn load(bytes: &[u8]) -> Result<(String, Arc<Script>), LoadError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(LoadError::NotAScript)?;
        rest.strip_prefix(BUILD).ok_or(LoadError::OtherBuild)?;
        let (content, _) =
            bytes.split_last_chunk().filter(|(content, sum)| checksum(content) == **sum).ok_or(LoadError::Damaged)?;
        content.get(MAGIC.len() + BUILD.len()..).and_then(|content| read(Reader(content))).ok_or(LoadError::Damaged)
    }
}

fn read(mut input: Reader<'_>) -> Option<(String, Arc<Script>)> {
    let (label, source) = (String::from_utf8(input.bytes()?.into()).ok()?, input.bytes()?);
    let [name_count, reference_count, function_count, allow_natives] = input.numbers()?;
    let mut names = Names::clone(&Names::predefined());
    for _ in 0..name_count {
        names.insert(input.bytes()?);
    }
    let reference = |_| {
        let [word] = input.numbers()?;
        let writes = if word & 1 == 0 { Writes::Never } else { Writes::Many };
        Some(Reference { name: names.atom_at(word >> 1)?, writes, is_from_inner_function: true })
    };
    let free_references = (0..reference_count).map(reference).collect::<Option<_>>()?;
    let function = |_| {
        let [kind, flags, name, start, entry, end, length, parameter_count, free_start, free_end] = input.numbers()?;
        let (kind, name) = (*KINDS.get(kind as usize)?, names.atom_at(name));
        let mut record =
            FunctionRecord { kind, name, start, entry, end, length, parameter_count, ..Default::default() };
        flags_of(&mut record).into_iter().enumerate().for_each(|(bit, flag)| *flag = flags >> bit & 1 != 0);
        let is_in_range =
            [start, entry, end, source.len() as u32].is_sorted() && [free_start, free_end, reference_count].is_sorted();
        is_in_range.then_some(RecordedFunction { record, free: free_start..free_end })
    };
    let functions = (0..function_count).map(function).collect::<Option<_>>()?;
    let (source, names, allow_natives) = (source.into(), Arc::new(names), allow_natives != 0);
    Some((label, Arc::new(Script { source, names, is_module: false, allow_natives, functions, free_references })))
}
