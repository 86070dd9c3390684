//! Character classes: the classic kind, and the `v` flag's kind with nesting, set operations and strings.
//!
//! When case is ignored, each operand gains the other cases of its members first. Unions, intersections and
//! complements keep that property, so the result needs no more folding.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{MAX_CLASS_NESTING, Parsed, Parser, as_ascii, set_node};
use crate::Flags;
use crate::char_set::CharSet;
use crate::tree::Node;
use crate::unicode::case;

const UNTERMINATED: &str = "Unterminated character class";
const BAD_RANGE_END: &str = "Invalid character class";
const BAD_OPERATION: &str = "Invalid set operation in character class";

#[derive(Default)]
pub(super) struct Class {
    pub characters: CharSet,
    /// Members whose length is not one.
    pub strings: BTreeSet<Vec<u32>>,
    /// Decided by syntax alone, whatever `strings` turns out to hold.
    pub may_contain_strings: bool,
}

impl Class {
    pub fn of(characters: CharSet) -> Class {
        Class { characters, ..Class::default() }
    }
}

enum Operand {
    Character(u32),
    Class(Class),
}

/// The members of a union, gathered unsorted so that a long class takes no quadratic time.
#[derive(Default)]
struct Union {
    /// These still lack their other cases.
    spelled_out: Vec<(u32, u32)>,
    from_classes: Vec<(u32, u32)>,
    strings: BTreeSet<Vec<u32>>,
    may_contain_strings: bool,
}

impl Union {
    fn add(&mut self, operand: Operand) {
        match operand {
            Operand::Character(c) => self.spelled_out.push((c, c)),
            Operand::Class(class) => {
                if self.from_classes.len() + class.characters.ranges().len() > self.from_classes.capacity() {
                    self.from_classes = CharSet::new(std::mem::take(&mut self.from_classes)).ranges().to_vec();
                    self.from_classes.reserve(self.from_classes.len());
                }
                self.from_classes.extend_from_slice(class.characters.ranges());
                self.strings.extend(class.strings);
                self.may_contain_strings |= class.may_contain_strings;
            }
        }
    }

    fn add_range(&mut self, first: u32, last: u32) -> Parsed<()> {
        self.spelled_out.push((first, last));
        if first > last { Err("Range out of order in character class") } else { Ok(()) }
    }
}

impl Parser<'_> {
    /// Reads a class, from after its opening bracket.
    pub(super) fn class(&mut self) -> Parsed<Node> {
        let class = self.nested_class(0)?;
        Ok(self.class_node(class))
    }

    /// A class with strings is an alternation that tries the longest first.
    pub(super) fn class_node(&mut self, class: Class) -> Node {
        if class.strings.is_empty() {
            return set_node(class.characters);
        }
        let mut strings: Vec<_> = class.strings.into_iter().collect();
        strings.sort_by_key(|string| Reverse(string.len()));
        let longer_than_one = strings.partition_point(|string| !string.is_empty());
        let mut alternatives = Vec::new();
        for string in strings {
            let characters = string.into_iter().map(|c| self.add(self.literal(c))).collect();
            alternatives.push(self.add(Node::Sequence(characters)));
        }
        alternatives.insert(longer_than_one, self.add(set_node(class.characters)));
        Node::Alternation(alternatives)
    }

    pub(super) fn folded(&self, string: Vec<u32>) -> Vec<u32> {
        if self.ignores_case() { string.into_iter().map(|c| case::canonicalize(c, true)).collect() } else { string }
    }

    fn nested_class(&mut self, depth: u32) -> Parsed<Class> {
        if depth >= MAX_CLASS_NESTING {
            return Err("Character classes are nested too deeply");
        }
        let negated = self.eat("^");
        let has_sets = self.flags.contains(Flags::UNICODE_SETS);
        let class = if has_sets { self.set_expression(depth)? } else { self.class_ranges()? };
        match negated {
            true if class.may_contain_strings => Err("Negated character class may contain strings"),
            true => Ok(Class::of(class.characters.complement())),
            false => Ok(class),
        }
    }

    fn finish_union(&self, union: Union) -> Class {
        let Union { spelled_out, mut from_classes, strings, may_contain_strings } = union;
        from_classes.extend_from_slice(self.with_other_cases(CharSet::new(spelled_out)).ranges());
        Class { characters: CharSet::new(from_classes), strings, may_contain_strings }
    }

    fn class_ranges(&mut self) -> Parsed<Class> {
        let mut union = Union::default();
        while !self.eat("]") {
            let first = self.class_atom()?;
            if self.sees("-]") || !self.eat("-") {
                union.add(first);
                continue;
            }
            match (first, self.class_atom()?) {
                (Operand::Character(first), Operand::Character(last)) => union.add_range(first, last)?,
                _ if self.unicode => return Err(BAD_RANGE_END),
                (first, last) => [first, Operand::Character(b'-'.into()), last].into_iter().for_each(|o| union.add(o)),
            }
        }
        Ok(self.finish_union(union))
    }

    fn class_atom(&mut self) -> Parsed<Operand> {
        if !self.eat("\\") {
            return self.next().map(Operand::Character).ok_or(UNTERMINATED);
        }
        match self.class_escape()? {
            Some(class) => Ok(Operand::Class(class)),
            None => self.character_escape(true).map(Operand::Character),
        }
    }

    fn set_expression(&mut self, depth: u32) -> Parsed<Class> {
        if self.eat("]") {
            return Ok(Class::default());
        }
        let mut operand = self.set_operand(depth)?;
        if let Some(operator) = self.set_operator() {
            return self.set_operation(operand, operator, depth);
        }
        let mut union = Union::default();
        loop {
            if !self.sees("--") && self.eat("-") {
                let (Operand::Character(first), Operand::Character(last)) = (operand, self.set_operand(depth)?) else {
                    return Err(BAD_RANGE_END);
                };
                union.add_range(first, last)?;
            } else {
                union.add(operand);
            }
            if self.eat("]") {
                return Ok(self.finish_union(union));
            }
            if self.set_operator().is_some() {
                return Err(BAD_OPERATION);
            }
            operand = self.set_operand(depth)?;
        }
    }

    fn set_operator(&self) -> Option<&'static str> {
        ["&&", "--"].into_iter().find(|operator| self.sees(operator))
    }

    fn set_operation(&mut self, first: Operand, operator: &str, depth: u32) -> Parsed<Class> {
        let is_intersection = operator == "&&";
        let mut result = self.operand_class(first);
        while !self.eat("]") {
            if !self.eat(operator) || (is_intersection && self.sees("&")) {
                return Err(if self.peek().is_none() { UNTERMINATED } else { BAD_OPERATION });
            }
            let operand = self.set_operand(depth)?;
            let other = self.operand_class(operand);
            result.strings.retain(|string| other.strings.contains(string) == is_intersection);
            if is_intersection {
                result.characters = result.characters.intersection(&other.characters);
                result.may_contain_strings &= other.may_contain_strings;
            } else {
                result.characters = result.characters.difference(&other.characters);
            }
        }
        Ok(result)
    }

    fn operand_class(&self, operand: Operand) -> Class {
        match operand {
            Operand::Character(c) => Class::of(self.with_other_cases(CharSet::single(c))),
            Operand::Class(class) => class,
        }
    }

    fn set_operand(&mut self, depth: u32) -> Parsed<Operand> {
        if self.eat("[") {
            return self.nested_class(depth + 1).map(Operand::Class);
        }
        if self.eat("\\q{") {
            return self.string_disjunction().map(Operand::Class);
        }
        if self.eat("\\") {
            if let Some(class) = self.class_escape()? {
                return Ok(Operand::Class(class));
            }
            self.at -= 1;
        }
        self.set_character().map(Operand::Character)
    }

    /// Reads `ab|c}`.
    fn string_disjunction(&mut self) -> Parsed<Class> {
        let mut union = Union::default();
        loop {
            let mut string = Vec::new();
            while !self.sees("|") && !self.sees("}") {
                string.push(self.set_character()?);
            }
            if let [only] = string[..] {
                union.add(Operand::Character(only));
            } else {
                union.strings.insert(self.folded(string));
                union.may_contain_strings = true;
            }
            if !self.eat("|") && self.eat("}") {
                return Ok(self.finish_union(union));
            }
        }
    }

    fn set_character(&mut self) -> Parsed<u32> {
        let c = self.next().ok_or(UNTERMINATED)?;
        match as_ascii(c) {
            b'\\' => match self.peek() {
                Some(punctuator) if b"&-!#%,:;<=>@`~".contains(&punctuator) => {
                    self.at += 1;
                    Ok(punctuator.into())
                }
                _ => self.character_escape(true),
            },
            syntax if b"()[]{}/-|".contains(&syntax) => Err("Invalid character in character class"),
            doubled if b"&!#$%*+,.:;<=>?@^`~".contains(&doubled) && self.peek() == Some(doubled) => Err(BAD_OPERATION),
            _ => Ok(c),
        }
    }
}
