//! Pattern text to [`Tree`]: <https://tc39.es/ecma262/#sec-patterns>, with Annex B.
//!
//! Open groups are kept on an explicit stack. This file reads the structure, `escape` what follows a backslash, and
//! `class` what stands in brackets.

mod class;
mod escape;

use std::collections::HashMap;
use std::mem;

use crate::Flags;
use crate::char_set::CharSet;
use crate::text::{self, Direction};
use crate::tree::{Anchor, NamedGroup, Node, NodeId, Quantifier, Reference, Tree, UNBOUNDED};
use crate::unicode::case;

/// The most capturing groups that a pattern may have.
pub const MAX_GROUPS: u32 = 65_535;
/// How deeply groups may nest.
pub const MAX_GROUP_NESTING: usize = 2_000;
/// How deeply the classes of a `v` pattern may nest.
pub const MAX_CLASS_NESTING: u32 = 64;
/// Bounds the nodes and ranges of a tree, which a property escape can add by the thousand.
const MAX_TREE_SIZE: usize = 1 << 23;

/// The error is the reason that the message ends with.
type Parsed<T> = Result<T, &'static str>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Only errors matter, so properties stay empty and case is not folded.
    Validate,
    Compile,
}

pub(crate) fn parse(pattern: &[u16], flags: Flags, purpose: Purpose) -> Parsed<Tree> {
    let (total_groups, has_names) = survey_groups(pattern, flags);
    let parser = Parser {
        pattern,
        at: 0,
        flags,
        unicode: flags.is_unicode_aware(),
        purpose,
        total_groups,
        has_named_references: has_names || flags.is_unicode_aware(),
        tree: Tree { nodes: Vec::new(), group_count: 1, names: Vec::new(), name_index: HashMap::new() },
        tree_size: 0,
        current: OpenGroup::new(GroupKind::Plain, flags, 1),
        enclosing: Vec::new(),
    };
    parser.pattern()
}

/// Counts the capturing groups and sees whether any is named, since both change what an earlier escape means.
fn survey_groups(pattern: &[u16], flags: Flags) -> (u32, bool) {
    let ascii = |at: usize| pattern.get(at).and_then(|&unit| u8::try_from(unit).ok());
    let (mut count, mut has_names, mut class_depth, mut at) = (0, false, 0u32, 0);
    while at < pattern.len() {
        match ascii(at) {
            Some(b'\\') => at += 1,
            Some(b'[') if class_depth == 0 || flags.contains(Flags::UNICODE_SETS) => class_depth += 1,
            Some(b']') => class_depth = class_depth.saturating_sub(1),
            Some(b'(') if class_depth == 0 => {
                let is_special = ascii(at + 1) == Some(b'?');
                let is_named = is_special && ascii(at + 2) == Some(b'<') && !matches!(ascii(at + 3), Some(b'=' | b'!'));
                count += u32::from(is_named || !is_special);
                has_names |= is_named;
            }
            _ => {}
        }
        at += 1;
    }
    (count, has_names)
}

struct Parser<'a> {
    pattern: &'a [u16],
    at: usize,
    /// The flags in force, after modifiers.
    flags: Flags,
    unicode: bool,
    purpose: Purpose,
    total_groups: u32,
    has_named_references: bool,
    tree: Tree,
    tree_size: usize,
    current: OpenGroup,
    enclosing: Vec<OpenGroup>,
}

enum GroupKind {
    Plain,
    Capture(u32),
    Look { direction: Direction, negated: bool },
}

struct OpenGroup {
    kind: GroupKind,
    outer_flags: Flags,
    /// The number of the first capturing group inside this one, and inside its current alternative.
    first_group: u32,
    first_group_of_alternative: u32,
    alternatives: Vec<NodeId>,
    terms: Vec<NodeId>,
}

impl OpenGroup {
    fn new(kind: GroupKind, outer_flags: Flags, first_group: u32) -> OpenGroup {
        let (alternatives, terms) = (Vec::new(), Vec::new());
        OpenGroup { kind, outer_flags, first_group, first_group_of_alternative: first_group, alternatives, terms }
    }
}

impl Parser<'_> {
    fn pattern(mut self) -> Parsed<Tree> {
        while let Some(c) = self.next() {
            let next_group = self.tree.group_count;
            let multiline = self.flags.contains(Flags::MULTILINE);
            let atom = match as_ascii(c) {
                b'|' => {
                    self.end_alternative();
                    continue;
                }
                b'(' => {
                    self.open_group()?;
                    continue;
                }
                b')' => {
                    self.close_group()?;
                    continue;
                }
                b'^' => Node::Anchor(if multiline { Anchor::LineStart } else { Anchor::TextStart }),
                b'$' => Node::Anchor(if multiline { Anchor::LineEnd } else { Anchor::TextEnd }),
                b'.' if self.flags.contains(Flags::DOT_ALL) => Node::Set(CharSet::all()),
                b'.' => Node::Set(CharSet::line_terminators().complement()),
                b'[' => self.class()?,
                b'\\' => self.atom_escape()?,
                b'*' | b'+' | b'?' => return Err("Nothing to repeat"),
                b'{' if self.unicode || self.braced_bounds().is_some() => return Err("Nothing to repeat"),
                b'}' | b']' if self.unicode => return Err("Lone quantifier brackets"),
                _ => self.literal(c),
            };
            let is_quantifiable = !matches!(atom, Node::Anchor(_) | Node::WordBoundary { .. });
            let atom = self.add(atom);
            self.end_term(atom, is_quantifiable, next_group)?;
        }
        if !self.enclosing.is_empty() {
            return Err("Unterminated group");
        }
        let body = self.end_disjunction();
        self.add(Node::Sequence(vec![body]));
        let is_dangling = |node: &Node| {
            matches!(node, Node::Backreference { target: Reference::Name(name), .. }
                if !self.tree.name_index.contains_key(name))
        };
        if self.tree.nodes.iter().any(is_dangling) {
            return Err("Invalid named capture referenced");
        }
        Ok(self.tree)
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.tree_size += if let Node::Set(set) = &node { 1 + set.ranges().len() / 4 } else { 1 };
        self.tree.nodes.push(node);
        self.tree.nodes.len() - 1
    }

    fn ignores_case(&self) -> bool {
        self.flags.contains(Flags::IGNORE_CASE) && self.purpose == Purpose::Compile
    }

    fn with_other_cases(&self, set: CharSet) -> CharSet {
        if self.ignores_case() { case::close(&set, self.unicode) } else { set }
    }

    fn literal(&self, c: u32) -> Node {
        if self.ignores_case() { set_node(self.with_other_cases(CharSet::single(c))) } else { Node::Char(c) }
    }

    /// Reads the quantifier, if any, of an atom whose groups start at `first_group`.
    fn end_term(&mut self, mut term: NodeId, is_quantifiable: bool, first_group: u32) -> Parsed<()> {
        if is_quantifiable && let Some(quantifier) = self.quantifier()? {
            term = self.add(Node::Repeat { body: term, quantifier, groups: first_group..self.tree.group_count });
        }
        self.current.terms.push(term);
        if self.tree_size > MAX_TREE_SIZE { Err("Regular expression too large") } else { Ok(()) }
    }

    fn end_alternative(&mut self) {
        let terms = mem::take(&mut self.current.terms);
        let alternative = if let [only] = terms[..] { only } else { self.add(Node::Sequence(terms)) };
        self.current.alternatives.push(alternative);
        self.current.first_group_of_alternative = self.tree.group_count;
    }

    fn end_disjunction(&mut self) -> NodeId {
        self.end_alternative();
        let alternatives = mem::take(&mut self.current.alternatives);
        if let [only] = alternatives[..] {
            return only;
        }
        // `a|b|[cd]` is a set, which needs no backtracking and makes a tight loop.
        let mut ranges = Vec::new();
        for &alternative in &alternatives {
            match &self.tree.nodes[alternative] {
                &Node::Char(c) => ranges.push((c, c)),
                Node::Set(set) => ranges.extend_from_slice(set.ranges()),
                _ => return self.add(Node::Alternation(alternatives)),
            }
        }
        self.add(set_node(CharSet::new(ranges)))
    }

    fn open_group(&mut self) -> Parsed<()> {
        if self.enclosing.len() >= MAX_GROUP_NESTING {
            return Err("Groups are nested too deeply");
        }
        let outer_flags = self.flags;
        let look = |direction, negated| GroupKind::Look { direction, negated };
        let kind = if !self.eat("?") {
            GroupKind::Capture(self.new_capture()?)
        } else if self.eat("=") {
            look(Direction::Forward, false)
        } else if self.eat("!") {
            look(Direction::Forward, true)
        } else if self.eat("<=") {
            look(Direction::Backward, false)
        } else if self.eat("<!") {
            look(Direction::Backward, true)
        } else if self.eat("<") {
            let (name, index) = (self.group_name()?, self.new_capture()?);
            self.declare_name(name, index)?;
            GroupKind::Capture(index)
        } else {
            self.modifiers()?;
            GroupKind::Plain
        };
        let group = OpenGroup::new(kind, outer_flags, self.tree.group_count);
        self.enclosing.push(mem::replace(&mut self.current, group));
        Ok(())
    }

    fn close_group(&mut self) -> Parsed<()> {
        let outer = self.enclosing.pop().ok_or("Unmatched ')'")?;
        let body = self.end_disjunction();
        let OpenGroup { kind, outer_flags, first_group, .. } = mem::replace(&mut self.current, outer);
        self.flags = outer_flags;
        match kind {
            GroupKind::Plain => self.end_term(body, true, first_group),
            GroupKind::Capture(index) => {
                let group = self.add(Node::Group { index, body });
                self.end_term(group, true, index)
            }
            GroupKind::Look { direction, negated } => {
                let groups = first_group..self.tree.group_count;
                let look = self.add(Node::Look { body, direction, negated, groups });
                self.end_term(look, direction == Direction::Forward && !self.unicode, first_group)
            }
        }
    }

    fn new_capture(&mut self) -> Parsed<u32> {
        if self.tree.group_count > MAX_GROUPS {
            return Err("Too many captures");
        }
        self.tree.group_count += 1;
        Ok(self.tree.group_count - 1)
    }

    fn declare_name(&mut self, name: String, index: u32) -> Parsed<()> {
        let Some(&position) = self.tree.name_index.get(&name) else {
            self.tree.name_index.insert(name.clone(), self.tree.names.len());
            self.tree.names.push(NamedGroup { name, groups: vec![index] });
            return Ok(());
        };
        // Namesakes exclude each other if neighbours do, so only the latest one needs a look.
        let groups = &mut self.tree.names[position].groups;
        let previous = groups[groups.len() - 1];
        let common = self.enclosing.iter().chain([&self.current]).rfind(|open| open.first_group <= previous);
        if common.is_some_and(|open| previous >= open.first_group_of_alternative) {
            return Err("Duplicate capture group name");
        }
        groups.push(index);
        Ok(())
    }

    /// Reads `ims-ims:`, where every part but the colon is optional.
    fn modifiers(&mut self) -> Parsed<()> {
        let (mut seen, mut removing) = (Flags::default(), false);
        loop {
            match self.next().map(as_ascii) {
                Some(b':') if removing && seen == Flags::default() => return Err("Invalid flag group"),
                Some(b':') => return Ok(()),
                Some(b'-') if !removing => removing = true,
                Some(letter @ (b'i' | b'm' | b's')) => {
                    let flag = Flags::from_letter(letter.into()).filter(|&flag| !seen.contains(flag));
                    let flag = flag.ok_or("Repeated flag in flag group")?;
                    seen = seen.with(flag);
                    self.flags = if removing { self.flags.without(flag) } else { self.flags.with(flag) };
                }
                _ => return Err("Invalid group"),
            }
        }
    }

    fn quantifier(&mut self) -> Parsed<Option<Quantifier>> {
        let start = self.at;
        let bounds = match self.next().map(as_ascii) {
            Some(b'*') => Some((0, u64::MAX)),
            Some(b'+') => Some((1, u64::MAX)),
            Some(b'?') => Some((0, 1)),
            Some(b'{') if self.unicode => Some(self.braced_bounds().ok_or("Incomplete quantifier")?),
            Some(b'{') => self.braced_bounds(),
            _ => None,
        };
        let Some((min, max)) = bounds else {
            self.at = start;
            return Ok(None);
        };
        if min > max {
            return Err("numbers out of order in {} quantifier");
        }
        // No text is as long as this, so larger bounds all mean the same.
        let limit = i32::MAX as u64;
        let max = if max >= limit { UNBOUNDED } else { max as u32 };
        Ok(Some(Quantifier { min: min.min(limit) as u32, max, greedy: !self.eat("?") }))
    }

    /// Reads `n}`, `n,}` or `n,m}`, or nothing.
    fn braced_bounds(&mut self) -> Option<(u64, u64)> {
        self.attempt(|parser| {
            let min = parser.number(10, usize::MAX)?;
            let max = if parser.eat(",") { parser.number(10, usize::MAX).unwrap_or(u64::MAX) } else { min };
            parser.eat("}").then_some((min, max))
        })
    }

    /// Reads at least one digit and at most `max_digits`.
    fn number(&mut self, radix: u32, max_digits: usize) -> Option<u64> {
        let (start, mut value) = (self.at, 0u64);
        while self.at - start < max_digits
            && let Some(digit) = self.peek().and_then(|c| char::from(c).to_digit(radix))
        {
            value = value.saturating_mul(radix.into()).saturating_add(digit.into());
            self.at += 1;
        }
        (self.at > start).then_some(value)
    }

    /// Runs `read`, and consumes nothing if it finds nothing.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let result = read(self);
        if result.is_none() {
            self.at = start;
        }
        result
    }

    fn next(&mut self) -> Option<u32> {
        self.next_character(self.unicode)
    }

    fn next_character(&mut self, pairs: bool) -> Option<u32> {
        let (c, next) = text::read(self.pattern, self.at, Direction::Forward, pairs)?;
        self.at = next;
        Some(c)
    }

    fn peek(&self) -> Option<u8> {
        self.peek_ahead(0)
    }

    fn peek_ahead(&self, distance: usize) -> Option<u8> {
        self.pattern.get(self.at + distance).map(|&unit| as_ascii(unit.into()))
    }

    fn sees(&self, expected: &str) -> bool {
        expected.bytes().enumerate().all(|(distance, byte)| self.peek_ahead(distance) == Some(byte))
    }

    fn eat(&mut self, expected: &str) -> bool {
        let found = self.sees(expected);
        if found {
            self.at += expected.len();
        }
        found
    }
}

/// All syntax is ASCII, so every other character can stand as one byte that means nothing.
fn as_ascii(c: u32) -> u8 {
    c.min(0x80) as u8
}

fn set_node(set: CharSet) -> Node {
    set.as_single().map_or(Node::Set(set), Node::Char)
}
