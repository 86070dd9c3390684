//! What follows a backslash, and group names.

use super::class::Class;
use super::{Parsed, Parser, Purpose, as_ascii};
use crate::Flags;
use crate::char_set::CharSet;
use crate::text::{self, MAX_CODE_POINT};
use crate::tree::{Node, Reference};
use crate::unicode::properties::{self, Property};

impl Parser<'_> {
    /// An escape outside a class.
    pub(super) fn atom_escape(&mut self) -> Parsed<Node> {
        let ignore_case = self.ignores_case();
        match self.peek() {
            Some(letter @ (b'b' | b'B')) => {
                self.at += 1;
                return Ok(Node::WordBoundary { negated: letter == b'B', word: self.word_characters() });
            }
            Some(b'1'..=b'9') => {
                let total = self.total_groups.into();
                if let Some(group) = self.attempt(|parser| parser.number(10, usize::MAX).filter(|&n| n <= total)) {
                    return Ok(Node::Backreference { target: Reference::Number(group as u32), ignore_case });
                }
            }
            Some(b'k') if self.has_named_references => {
                if !self.eat("k<") {
                    return Err("Invalid named reference");
                }
                return Ok(Node::Backreference { target: Reference::Name(self.group_name()?), ignore_case });
            }
            _ => {}
        }
        if let Some(class) = self.class_escape()? {
            return Ok(self.class_node(class));
        }
        let c = self.character_escape(false)?;
        Ok(self.literal(c))
    }

    fn word_characters(&self) -> CharSet {
        self.with_other_cases(CharSet::word_characters())
    }

    /// Reads `d`, `s`, `w`, `p{…}` or a capital one of them, if one is next. The class holds all cases of its members.
    pub(super) fn class_escape(&mut self) -> Parsed<Option<Class>> {
        let Some(letter) = self.peek() else { return Ok(None) };
        let negated = letter.is_ascii_uppercase();
        let set = match letter.to_ascii_lowercase() {
            b'd' => CharSet::digits(),
            b's' => CharSet::white_space(),
            b'w' => self.word_characters(),
            b'p' if self.unicode => {
                self.at += 1;
                return self.property_escape(negated).map(Some);
            }
            _ => return Ok(None),
        };
        self.at += 1;
        Ok(Some(Class::of(if negated { set.complement() } else { set })))
    }

    fn property_escape(&mut self, negated: bool) -> Parsed<Class> {
        let has_sets = self.flags.contains(Flags::UNICODE_SETS);
        let property = self
            .property_name()
            .and_then(|name| Property::find(&name))
            .filter(|property| !property.is_of_strings() || (has_sets && !negated))
            .ok_or("Invalid property name")?;
        let mut class = Class { may_contain_strings: property.is_of_strings(), ..Class::default() };
        if self.purpose == Purpose::Compile {
            let members = property.characters();
            // `u` negates before it ignores case, and `v` after.
            class.characters = match (negated, has_sets) {
                (false, _) => self.with_other_cases(members),
                (true, false) => self.with_other_cases(members.complement()),
                (true, true) => self.with_other_cases(members).complement(),
            };
            class.strings = property.strings().into_iter().map(|string| self.folded(string)).collect();
        }
        Ok(class)
    }

    fn property_name(&mut self) -> Option<String> {
        self.eat("{").then_some(())?;
        let mut name = String::new();
        while !self.eat("}") {
            name.push(as_ascii(self.next()?).into());
        }
        Some(name)
    }

    /// An escape that stands for one character.
    pub(super) fn character_escape(&mut self, in_class: bool) -> Parsed<u32> {
        let c = self.next().ok_or("\\ at end of pattern")?;
        let before_digit = self.peek().is_some_and(|next| next.is_ascii_digit());
        Ok(match as_ascii(c) {
            b'b' if in_class => 0x08,
            b't' => 0x09,
            b'n' => 0x0A,
            b'v' => 0x0B,
            b'f' => 0x0C,
            b'r' => 0x0D,
            b'c' => self.control_escape(in_class)?,
            b'0' if !before_digit => 0,
            b'0'..=b'9' if self.unicode => return Err("Invalid decimal escape"),
            digit @ b'0'..=b'7' => {
                self.at -= 1;
                self.number(8, if digit <= b'3' { 3 } else { 2 }).unwrap_or_default() as u32
            }
            b'x' => match self.hex_digits(2) {
                None if self.unicode => return Err("Invalid escape"),
                value => value.unwrap_or(c),
            },
            b'u' if self.unicode => self.code_point_escape().ok_or("Invalid Unicode escape")?,
            b'u' => self.hex_digits(4).unwrap_or(c),
            b'-' if in_class => c,
            b'k' if self.has_named_references => return Err("Invalid escape"),
            other if self.unicode && !br"^$\.*+?()[]{}|/".contains(&other) => return Err("Invalid escape"),
            _ => c,
        })
    }

    fn control_escape(&mut self, in_class: bool) -> Parsed<u32> {
        let is_lenient = in_class && !self.unicode;
        match self.peek() {
            Some(c) if c.is_ascii_alphabetic() || (is_lenient && (c.is_ascii_digit() || c == b'_')) => {
                self.at += 1;
                Ok(u32::from(c % 32))
            }
            _ if self.unicode => Err("Invalid Unicode escape"),
            _ => {
                // The backslash stands for itself, and the `c` is read again.
                self.at -= 1;
                Ok(b'\\'.into())
            }
        }
    }

    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        let end = self.at + count;
        self.attempt(|parser| parser.number(16, count).filter(|_| parser.at == end)).map(|value| value as u32)
    }

    /// What follows `\u` where a code point is expected.
    fn code_point_escape(&mut self) -> Option<u32> {
        if self.eat("{") {
            let value = self.number(16, usize::MAX).filter(|&value| value <= MAX_CODE_POINT.into())?;
            return self.eat("}").then_some(value as u32);
        }
        let unit = self.hex_digits(4)?;
        let trail = self.attempt(|parser| {
            (text::is_lead(unit) && parser.eat("\\u")).then_some(())?;
            parser.hex_digits(4).filter(|&trail| text::is_trail(trail))
        });
        Some(trail.map_or(unit, |trail| text::join_pair(unit, trail)))
    }

    /// Reads `name>`.
    pub(super) fn group_name(&mut self) -> Parsed<String> {
        let mut name = String::new();
        while name.is_empty() || !self.eat(">") {
            let c = if self.eat("\\u") { self.code_point_escape() } else { self.next_character(true) };
            let is_allowed =
                if name.is_empty() { properties::is_identifier_start } else { properties::is_identifier_part };
            name.push(c.and_then(char::from_u32).filter(|&c| is_allowed(c)).ok_or("Invalid capture group name")?);
        }
        Ok(name)
    }
}
