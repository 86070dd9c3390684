//! Interning. The well-known atoms are static and serve all runtimes; each runtime holds its others weakly.

use std::cell::Cell;
use std::mem::MaybeUninit;

use hashbrown::HashTable;
use tierce_heap::CellHeader;
use tierce_layout::header::string_flags::{ATOM, INDEX, INLINE};
use tierce_layout::{CellKind, Header};

use super::{Flat, JsString, StringCell, Units, names};
use crate::{PropertyKey, Tracer, Vm};

/// A static cell.
#[repr(transparent)]
pub(crate) struct Permanent<T>(pub T);

// SAFETY: a static cell is never written: it is flat, hashed and marked from the start.
unsafe impl<T> Sync for Permanent<T> {}

impl StringCell {
    pub(crate) const fn permanent(text: &'static [u8], flags: u8) -> Permanent<StringCell> {
        Permanent(StringCell {
            // It counts as inline because it is its own holder.
            header: CellHeader::permanent(Header::new(CellKind::String).with_flags(flags | INLINE)),
            length: text.len() as u32,
            hash: Cell::new(hash_bytes(text)),
            chars: Cell::new(text.as_ptr()),
            owner: Cell::new(MaybeUninit::zeroed()),
        })
    }
}

pub(crate) static CHARACTERS: [Permanent<StringCell>; 256] = {
    static BYTES: [u8; 256] = {
        let mut bytes = [0; 256];
        let mut unit = 0;
        while unit < 256 {
            bytes[unit] = unit as u8;
            unit += 1;
        }
        bytes
    };
    let mut cells = [const { StringCell::permanent(b"", 0) }; 256];
    let mut unit = 0;
    while unit < 256 {
        let flags = if (unit as u8).is_ascii_digit() { ATOM | INDEX } else { ATOM };
        cells[unit] = StringCell::permanent(std::slice::from_ref(&BYTES[unit]), flags);
        unit += 1;
    }
    cells
};

/// Never 0, which means "not yet hashed".
#[inline]
pub(crate) const fn hash_bytes(mut bytes: &[u8]) -> u32 {
    const fn mix(hash: u64, word: u64) -> u64 {
        let product = (hash ^ word) as u128 * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    }
    let mut hash = 0x243F_6A88_85A3_08D3 ^ (bytes.len() as u64) << 56;
    while let Some((word, rest)) = bytes.split_first_chunk() {
        hash = mix(hash, u64::from_le_bytes(*word));
        bytes = rest;
    }
    let rest = match (bytes.first_chunk(), bytes.last_chunk(), bytes) {
        (Some(first), Some(last), _) => (u32::from_le_bytes(*first) as u64) << 24 ^ u32::from_le_bytes(*last) as u64,
        (_, _, []) => 0,
        _ => bytes[0] as u64 | (bytes[bytes.len() / 2] as u64) << 8 | (bytes[bytes.len() - 1] as u64) << 16,
    };
    let hash = (mix(mix(hash, rest), 0) >> 16) as u32;
    if hash == 0 { 1 } else { hash }
}

#[derive(Default)]
pub(crate) struct Atoms {
    table: HashTable<JsString>,
    /// Those made since the last collection: all that a young one has to look at.
    recent: Vec<JsString>,
}

/// The table takes its tag from the top bits and its bucket from the bottom ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Atoms {
    #[inline]
    fn find(&self, units: Units, hash: u32) -> Option<JsString> {
        let matches = |atom: &JsString| atom.hash.get() == hash && Flat(*atom).units() == units;
        match (units.len(), units.get(0).map(u8::try_from)) {
            (1, Some(Ok(unit))) => Some(JsString::character(unit)),
            _ => self.table.find(spread(hash), matches).copied().or_else(|| names::find(hash, matches)),
        }
    }

    fn add(&mut self, string: JsString, hash: u32) -> JsString {
        let index = Flat(string).units().as_array_index().is_some();
        string.header.set_flag(if index { ATOM | INDEX } else { ATOM });
        string.hash.set(hash);
        self.table.insert_unique(spread(hash), string, |atom| spread(atom.hash.get()));
        self.recent.push(string);
        string
    }

    pub fn duplicate(&self, to: &crate::Relocation) -> Atoms {
        let mut table = self.table.clone();
        table.iter_mut().for_each(|atom| *atom = to.of(*atom));
        Atoms { table, recent: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        // The table may be half empty, and is there twice while it grows.
        (self.table.len() * 3 + self.recent.len()) * size_of::<JsString>()
    }

    pub fn sweep(&mut self, tracer: &Tracer) {
        if tracer.is_full() {
            self.recent.clear();
            self.table.retain(|atom| tracer.is_alive(*atom));
        }
        for dead in self.recent.drain(..).filter(|atom| !tracer.is_alive(*atom)) {
            if let Ok(entry) = self.table.find_entry(spread(dead.hash.get()), |atom| *atom == dead) {
                entry.remove();
            }
        }
    }
}

impl Vm {
    pub fn atom_of_units(&mut self, units: Units) -> JsString {
        let hash = units.hash();
        self.atoms.find(units, hash).unwrap_or_else(|| {
            let string = self.new_string_of(units);
            self.atoms.add(string, hash)
        })
    }

    pub fn atom_of_string(&mut self, string: JsString) -> JsString {
        if string.is_atom() {
            return string;
        }
        let (flat, hash) = (string.flat(self), string.hash(self));
        self.atoms.find(flat.units(), hash).unwrap_or_else(|| {
            // An atom has the narrowest form, and keeps no longer string alive. Static strings cannot be changed.
            let reusable = string.header.flags.get() == INLINE && string.chars.get() == string.owner.as_ptr().cast();
            let string = if reusable { string } else { self.new_string_of(flat.units()) };
            self.atoms.add(string, hash)
        })
    }

    pub fn key_of_units(&mut self, units: Units) -> PropertyKey {
        units.as_array_index().map_or_else(|| PropertyKey::from_cell(self.atom_of_units(units)), PropertyKey::index)
    }

    #[inline(never)]
    pub(crate) fn key_of_string(&mut self, string: JsString) -> PropertyKey {
        let index = string.flat(self).units().as_array_index();
        index.map_or_else(|| PropertyKey::from_cell(self.atom_of_string(string)), PropertyKey::index)
    }
}
