//! A parsed pattern. Flags and modifiers are already applied: a letter under `i` is a set of its cases.

use std::collections::HashMap;
use std::ops::Range;

use crate::char_set::CharSet;
use crate::text::Direction;

/// An index into [`Tree::nodes`].
pub(crate) type NodeId = usize;

/// The `max` of a repetition without an upper bound.
pub(crate) const UNBOUNDED: u32 = u32::MAX;

/// Children come before their parents and the root is last, so one loop computes any bottom-up fact.
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    /// Counts the whole match as group 0.
    pub group_count: u32,
    pub names: Vec<NamedGroup>,
    /// The position of each name in `names`.
    pub name_index: HashMap<String, usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedGroup {
    pub name: String,
    /// The groups with this name. They are in different alternatives, so at most one takes part in a match.
    pub groups: Vec<u32>,
}

pub(crate) enum Node {
    Char(u32),
    Set(CharSet),
    Sequence(Vec<NodeId>),
    Alternation(Vec<NodeId>),
    Group { index: u32, body: NodeId },
    Repeat { body: NodeId, quantifier: Quantifier, groups: Range<u32> },
    Look { body: NodeId, direction: Direction, negated: bool, groups: Range<u32> },
    Anchor(Anchor),
    WordBoundary { negated: bool, word: CharSet },
    Backreference { target: Reference, ignore_case: bool },
}

#[derive(Clone, Copy)]
pub(crate) struct Quantifier {
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
}

pub(crate) enum Reference {
    Number(u32),
    Name(String),
}
