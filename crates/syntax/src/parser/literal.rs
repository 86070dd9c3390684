//! Literals, and the property keys and methods that object literals share with classes.

use super::{Parsed, Parser};
use crate::ast::{Expr, ExprId, ExprKind, Key, List, Property, PropertyKind, Span};
use crate::lexer::token::{Token, TokenKind};
use crate::{Atom, FunctionKind, FunctionRecord, Text, string_value};

pub(super) const OCTAL_ESCAPE: &str = "Octal escape sequences are not allowed in strict mode.";

/// What stands before a property's value or parameters.
pub(super) struct PropertyHead {
    pub start: u32,
    pub key: Key,
    /// The first token of the key.
    pub token: Token,
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
}

impl PropertyHead {
    pub fn has_modifier(&self) -> bool {
        self.kind != FunctionKind::Method || self.is_async || self.is_generator
    }

    pub fn record(&self) -> FunctionRecord {
        let Self { start, kind, is_async, is_generator, .. } = *self;
        FunctionRecord { start, kind, is_async, is_generator, ..FunctionRecord::default() }
    }
}

impl Parser<'_> {
    /// A number, a BigInt or a string.
    #[inline]
    pub(super) fn literal(&mut self) -> Parsed<ExprId> {
        let start = self.start();
        let kind = match self.kind() {
            TokenKind::Number => ExprKind::Number(self.lexer.number),
            TokenKind::BigInt => ExprKind::BigInt,
            TokenKind::String => ExprKind::String,
            _ => return self.unexpected(),
        };
        if self.token().is_legacy_octal && self.context.is_strict {
            let is_string = self.at(TokenKind::String);
            return self
                .fail(start, if is_string { OCTAL_ESCAPE } else { "Octal literals are not allowed in strict mode." });
        }
        self.advance();
        Ok(self.node(start, kind))
    }

    #[inline(never)]
    pub(super) fn regular_expression(&mut self) -> Parsed<ExprId> {
        let start = self.start();
        let Some(flags_start) = self.lexer.regular_expression() else {
            return self.fail(start, "Invalid regular expression: missing /");
        };
        if self.replay.is_none() {
            let pattern = Text::from_wtf8(Span { start: start + 1, end: flags_start - 1 }.of(self.lexer.source));
            let flags =
                String::from_utf8_lossy(Span { start: flags_start, end: self.token().end }.of(self.lexer.source));
            if let Err(error) = tierce_regexp::validate(&pattern.to_utf16(), &flags) {
                return self.fail(start, &error.to_string());
            }
        }
        self.advance();
        Ok(self.node(start, ExprKind::RegExp { flags_start }))
    }

    pub(super) fn template_parts(&mut self, is_tagged: bool) -> Parsed<List<Expr>> {
        let mark = self.items.len();
        loop {
            let token = *self.token();
            let is_last = token.kind == TokenKind::TemplateEnd;
            if token.kind == TokenKind::Invalid || (token.has_escape && !is_tagged) {
                return self.fail(token.start, self.lexer.problem);
            }
            let span = Span { start: token.start + 1, end: token.end - if is_last { 1 } else { 2 } };
            let text = self.nodes.add(Expr { kind: ExprKind::TemplateText, span, is_parenthesized: false });
            self.items.push(text.0);
            self.advance();
            if is_last {
                return Ok(self.finish_list(mark));
            }
            let substitution = self.allowing_in(Self::expression)?;
            self.items.push(substitution.0);
            if !self.at(TokenKind::RightBrace) {
                return self.fail(self.start(), "Missing } in template expression");
            }
            self.lexer.template();
        }
    }

    /// An item of a list that may become a pattern or parameters.
    #[inline]
    pub(super) fn element(&mut self) -> Parsed<ExprId> {
        let start = self.start();
        if self.eat(TokenKind::Ellipsis) {
            let spread = self.assignment_or_pattern()?;
            return Ok(self.node(start, ExprKind::Spread(spread)));
        }
        self.assignment_or_pattern()
    }

    #[inline(never)]
    pub(super) fn array_literal(&mut self) -> Parsed<ExprId> {
        self.array_of(Self::element)
    }

    /// Parses brackets around elements and elisions.
    #[inline(always)]
    pub(super) fn array_of(&mut self, mut element: impl FnMut(&mut Self) -> Parsed<ExprId>) -> Parsed<ExprId> {
        let start = self.start();
        self.advance();
        let mark = self.items.len();
        let mut has_trailing_comma = true;
        while has_trailing_comma && !self.at(TokenKind::RightBracket) {
            let item =
                if self.at(TokenKind::Comma) { self.node(self.previous_end, ExprKind::Hole) } else { element(self)? };
            self.items.push(item.0);
            has_trailing_comma = self.eat(TokenKind::Comma);
        }
        self.expect(TokenKind::RightBracket)?;
        let elements = self.finish_list(mark);
        Ok(self.node(start, ExprKind::Array { elements, has_trailing_comma }))
    }

    /// Parses braces around properties.
    #[inline(always)]
    pub(super) fn object_of(
        &mut self,
        mut property: impl FnMut(&mut Self) -> Parsed<(Key, PropertyKind)>,
    ) -> Parsed<ExprId> {
        let start = self.start();
        self.advance();
        let mark = self.items.len();
        let mut has_trailing_comma = true;
        while has_trailing_comma && !self.at(TokenKind::RightBrace) {
            let start = self.start();
            let (key, kind) = property(self)?;
            let item = self.nodes.add(Property { key, kind, is_static: false, start });
            self.items.push(item.0);
            has_trailing_comma = self.eat(TokenKind::Comma);
        }
        self.expect(TokenKind::RightBrace)?;
        let properties = self.finish_list(mark);
        Ok(self.node(start, ExprKind::Object { properties, has_trailing_comma }))
    }

    #[inline(never)]
    pub(super) fn object_literal(&mut self) -> Parsed<ExprId> {
        let mut has_prototype = false;
        self.object_of(|parser| parser.object_property(&mut has_prototype))
    }

    fn object_property(&mut self, has_prototype: &mut bool) -> Parsed<(Key, PropertyKind)> {
        if self.eat(TokenKind::Ellipsis) {
            return Ok((Key::None, PropertyKind::Spread(self.assignment()?)));
        }
        let head = self.property_head()?;
        let PropertyHead { start, key, token, .. } = head;
        if let Key::Private(name) = key {
            return self.fail_naming(token.start, "Unexpected identifier '{}'", name);
        }
        if head.has_modifier() || self.at(TokenKind::LeftParen) {
            return Ok((key, PropertyKind::Method(self.function(head.record())?)));
        }
        if self.eat(TokenKind::Colon) {
            let is_prototype = self.key_is(key, Atom::PROTO);
            if is_prototype && std::mem::replace(has_prototype, true) {
                self.unless_pattern.push((start, "Duplicate __proto__ fields are not allowed in object literals"));
            }
            let value = self.assignment_or_pattern()?;
            return Ok((key, if is_prototype { PropertyKind::Prototype(value) } else { PropertyKind::Value(value) }));
        }
        if token.kind != TokenKind::Identifier {
            return self.unexpected();
        }
        self.check_reference(token.atom, start)?;
        self.scopes.read(token.atom);
        let target = self.node(start, ExprKind::Identifier(token.atom));
        if self.at(TokenKind::Assign) {
            self.unless_pattern.push((self.start(), "Invalid shorthand property initializer"));
            self.simple_target(target, "Invalid destructuring assignment target")?;
        }
        Ok((key, PropertyKind::Value(self.with_default(start, target)?)))
    }

    /// Whether a key is spelled as the given ASCII name or as a string with that value.
    pub(super) fn key_is(&self, key: Key, name: Atom) -> bool {
        match key {
            Key::Name(atom) => atom == name,
            Key::Literal(literal) if matches!(self.nodes[literal].kind, ExprKind::String) => {
                let (text, name) = (self.nodes[literal].span.of(self.lexer.source), self.lexer.names.bytes(name));
                &text[1..text.len() - 1] == name
                    || (text.contains(&b'\\') && string_value(text) == Text::from_wtf8(name))
            }
            _ => false,
        }
    }

    pub(super) fn at_key(&self) -> bool {
        use TokenKind::*;
        self.token().is_name() || matches!(self.kind(), String | Number | BigInt | LeftBracket | PrivateName)
    }

    #[inline]
    pub(super) fn property_head(&mut self) -> Parsed<PropertyHead> {
        let start = self.start();
        let mut is_generator = self.eat(TokenKind::Star);
        let (mut kind, mut is_async) = (FunctionKind::Method, false);
        let mut token = *self.token();
        let mut key = self.key()?;
        if !is_generator && token.kind == TokenKind::Identifier && !token.has_escape {
            match token.atom {
                Atom::GET if self.at_key() => kind = FunctionKind::Getter,
                Atom::SET if self.at_key() => kind = FunctionKind::Setter,
                Atom::ASYNC if !self.token().follows_newline => {
                    is_generator = self.eat(TokenKind::Star);
                    is_async = is_generator || self.at_key();
                }
                _ => {}
            }
            if is_async || kind != FunctionKind::Method {
                token = *self.token();
                key = self.key()?;
            }
        }
        Ok(PropertyHead { start, key, token, kind, is_async, is_generator })
    }

    #[inline]
    pub(super) fn key(&mut self) -> Parsed<Key> {
        let name = self.token().atom;
        if self.token().is_name() {
            self.advance();
            Ok(Key::Name(name))
        } else if self.eat(TokenKind::PrivateName) {
            Ok(Key::Private(name))
        } else if self.eat(TokenKind::LeftBracket) {
            let key = self.allowing_in(Self::assignment)?;
            self.expect(TokenKind::RightBracket)?;
            Ok(Key::Computed(key))
        } else {
            self.literal().map(Key::Literal)
        }
    }
}
