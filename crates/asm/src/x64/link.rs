//! Labels, constants, and the final pass that gives each branch its shortest form.

use std::collections::BTreeMap;

use super::{Assembler, control::Flags};
use crate::Label;

/// A part of the code whose bytes depend on where labels land.
#[derive(Clone, Copy)]
pub(super) enum Fixup {
    Jump(Label),
    Branch(Flags, Label),
    /// The 32-bit distance from its own end.
    Relative(Label),
    Align(u8),
}

impl Fixup {
    fn longest(self) -> u8 {
        match self {
            Fixup::Jump(_) => 5,
            Fixup::Branch(..) => 6,
            Fixup::Relative(_) => 4,
            Fixup::Align(alignment) => alignment - 1,
        }
    }
}

/// A position, as the number of fixed bytes and of fixups before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Place {
    bytes: u32,
    fixups: u32,
}

const UNBOUND: Place = Place { bytes: u32::MAX, fixups: 0 };

/// The data that follows the instructions.
#[derive(Default)]
pub(super) struct ConstantPool {
    words: BTreeMap<u64, Label>,
    vectors: BTreeMap<u64, Label>,
    blobs: Vec<(Label, Vec<u8>)>,
}

/// Finished machine code, which runs at any address that is a multiple of 64.
pub struct Code {
    bytes: Vec<u8>,
    offsets: Vec<u32>,
    instructions_end: u32,
}

impl Code {
    /// The instructions, followed by their constants.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The instructions alone.
    pub fn instructions(&self) -> &[u8] {
        &self.bytes[..self.instructions_end as usize]
    }

    /// Where a bound label landed.
    pub fn offset(&self, label: Label) -> u32 {
        self.offsets[label.0 as usize]
    }
}

const NOPS: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0F, 0x1F, 0],
    &[0x0F, 0x1F, 0x40, 0],
    &[0x0F, 0x1F, 0x44, 0, 0],
    &[0x66, 0x0F, 0x1F, 0x44, 0, 0],
    &[0x0F, 0x1F, 0x80, 0, 0, 0, 0],
    &[0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0],
];

impl Assembler {
    /// A new label, not yet bound.
    pub fn label(&mut self) -> Label {
        self.labels.push(UNBOUND);
        Label(self.labels.len() as u32 - 1)
    }

    /// Puts `label` at the next instruction.
    pub fn bind(&mut self, label: Label) {
        debug_assert!(self.labels[label.0 as usize] == UNBOUND, "a label is bound twice");
        self.labels[label.0 as usize] = Place { bytes: self.bytes.len() as u32, fixups: self.fixups.len() as u32 };
    }

    /// A new label at the next instruction.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    /// Pads with instructions that do nothing, up to a multiple of `alignment`, which is a power of two up to 64.
    pub fn align(&mut self, alignment: u8) {
        self.fixup(Fixup::Align(alignment));
    }

    /// An upper bound on the size of the instructions so far.
    pub fn size_estimate(&self) -> usize {
        self.bytes.len() + 6 * self.fixups.len()
    }

    /// Puts read-only data after the code, aligned to 8 bytes. [`Assembler::lea_label`] gives its address.
    pub fn data(&mut self, bytes: &[u8]) -> Label {
        let label = self.label();
        self.constants.blobs.push((label, bytes.to_vec()));
        label
    }

    pub(super) fn constant(&mut self, word: u64) -> Label {
        let fresh = self.label();
        *self.constants.words.entry(word).or_insert(fresh)
    }

    /// An aligned 128-bit constant with `word` in both halves.
    pub(super) fn vector_constant(&mut self, word: u64) -> Label {
        let fresh = self.label();
        *self.constants.vectors.entry(word).or_insert(fresh)
    }

    pub(super) fn fixup(&mut self, fixup: Fixup) {
        self.fixups.push((self.bytes.len() as u32, fixup));
    }

    fn emit_constants(&mut self) {
        let pool = std::mem::take(&mut self.constants);
        for (word, label) in pool.vectors {
            self.emit_data(16, label, [word.to_le_bytes(); 2].as_flattened());
        }
        for (word, label) in pool.words {
            self.emit_data(8, label, &word.to_le_bytes());
        }
        for (label, bytes) in pool.blobs {
            self.emit_data(8, label, &bytes);
        }
    }

    fn emit_data(&mut self, alignment: u8, label: Label, bytes: &[u8]) {
        self.align(alignment);
        self.bind(label);
        self.bytes.extend(bytes);
    }

    /// For each number of fixups, the bytes that so many take.
    ///
    /// Every fixup starts at its longest. Shortening one brings all labels nearer, so no decision is ever undone, and two
    /// rounds find nearly all that can be short.
    fn choose_sizes(&self) -> Vec<u32> {
        let mut sizes: Vec<u8> = self.fixups.iter().map(|(_, fixup)| fixup.longest()).collect();
        let mut before = vec![0; sizes.len() + 1];
        for _ in 0..2 {
            for (index, &size) in sizes.iter().enumerate() {
                before[index + 1] = before[index] + u32::from(size);
            }
            for (index, &(at, fixup)) in self.fixups.iter().enumerate() {
                let (Fixup::Jump(label) | Fixup::Branch(_, label)) = fixup else { continue };
                let place = self.labels[label.0 as usize];
                assert!(place != UNBOUND, "a jump to an unbound label");
                let target = i64::from(place.bytes + before[place.fixups as usize]);
                let is_forward = place.fixups as usize > index;
                let end = i64::from(at + if is_forward { before[index + 1] } else { before[index] + 2 });
                match target - end {
                    0 if is_forward && matches!(fixup, Fixup::Jump(_)) => sizes[index] = 0,
                    -128..=127 => sizes[index] = sizes[index].min(2),
                    _ => {}
                }
            }
        }
        for (index, &(at, fixup)) in self.fixups.iter().enumerate() {
            let start = at + before[index];
            let size = match fixup {
                Fixup::Align(alignment) => start.next_multiple_of(alignment.into()) - start,
                _ => sizes[index].into(),
            };
            before[index + 1] = before[index] + size;
        }
        before
    }

    /// Lays the code out. Panics if it refers to a label that was never bound.
    pub fn finish(mut self) -> Code {
        let instructions_end = self.here();
        self.emit_constants();
        let before = self.choose_sizes();
        let offsets: Vec<u32> = self.labels.iter().map(|place| place.bytes + before[place.fixups as usize]).collect();
        let offset = |label: Label| {
            let offset = offsets[label.0 as usize];
            assert!(offset != u32::MAX, "a reference to an unbound label");
            offset
        };
        let mut bytes = Vec::with_capacity(self.bytes.len() + before[self.fixups.len()] as usize);
        let mut copied = 0;
        for (index, &(at, fixup)) in self.fixups.iter().enumerate() {
            bytes.extend_from_slice(&self.bytes[copied..at as usize]);
            copied = at as usize;
            let size = before[index + 1] - before[index];
            let distance = |label| offset(label).wrapping_sub(at + before[index + 1]).to_le_bytes();
            match fixup {
                _ if size == 0 => {}
                Fixup::Jump(label) if size == 2 => bytes.extend([0xEB, distance(label)[0]]),
                Fixup::Branch(flags, label) if size == 2 => bytes.extend([0x70 + flags.0, distance(label)[0]]),
                Fixup::Jump(label) => bytes.extend([0xE9].into_iter().chain(distance(label))),
                Fixup::Branch(flags, label) => bytes.extend([0x0F, 0x80 + flags.0].into_iter().chain(distance(label))),
                Fixup::Relative(label) => bytes.extend(distance(label)),
                Fixup::Align(_) => {
                    for left in (1..=size as usize).rev().step_by(NOPS.len()) {
                        bytes.extend(NOPS[left.min(NOPS.len()) - 1]);
                    }
                }
            }
        }
        bytes.extend_from_slice(&self.bytes[copied..]);
        Code { bytes, instructions_end: offset(instructions_end), offsets }
    }
}
