//! Classes.

use super::literal::PropertyHead;
use super::{Parsed, Parser};
use crate::ast::{Class, ExprId, ExprKind, Function, Id, Initializer, Key, Property, PropertyKind, ScopeId, Span};
use crate::ast::{StmtId, StmtKind};
use crate::lexer::token::TokenKind;
use crate::scope::{PrivateKind, ScopeKind, VariableKind};
use crate::{Atom, FunctionKind, FunctionRecord};

impl Parser<'_> {
    #[inline(never)]
    pub(super) fn class_expression(&mut self) -> Parsed<ExprId> {
        let start = self.start();
        let class = self.class(true)?;
        Ok(self.node(start, ExprKind::Class(class)))
    }

    /// Only `export default` may leave out the name.
    #[inline(never)]
    pub(super) fn class_declaration(&mut self, may_be_anonymous: bool) -> Parsed<StmtId> {
        let start = self.start();
        let class = self.class(may_be_anonymous)?;
        let name = self.nodes[class].name.unwrap_or(Atom::DEFAULT_EXPORT);

        self.declare(name, VariableKind::Let, start)?;

        Ok(self.statement_node(start, StmtKind::Class { name, class }))
    }

    fn class(&mut self, may_be_anonymous: bool) -> Parsed<Id<Class>> {
        self.check_stack()?;
        let start = self.start();
        let was_strict = std::mem::replace(&mut self.context.is_strict, true);
        self.advance();
        self.scopes.open(ScopeKind::Block, start);
        let name = if may_be_anonymous && !self.at(TokenKind::Identifier) { None } else { Some(self.binding_name()?) };
        if let Some(name) = name {
            self.declare(name, VariableKind::Const, start)?;
        }
        let heritage = if self.eat(TokenKind::Extends) { Some(self.left_hand_side()?) } else { None };
        self.rule_out_pattern(start)?;

        self.scopes.open(ScopeKind::Block, self.start());
        self.expect(TokenKind::LeftBrace)?;
        let (mark, first_private_use) = (self.items.len(), self.private_uses.len());
        let mut constructor = None;
        while !self.eat(TokenKind::RightBrace) {
            if !self.eat(TokenKind::Semicolon) {
                self.class_member(heritage.is_some(), &mut constructor)?;
            }
        }
        let members = self.finish_list(mark);
        let scope = self.scopes.current();
        self.private_uses
            .extract_if(first_private_use.., |&mut (name, _)| scope.kind_of(name).is_some())
            .for_each(drop);
        let private_scope = self.close_block_scope()?;

        let name_scope = self.close_block_scope()?;
        self.context.is_strict = was_strict;
        let span = Span { start, end: self.previous_end };
        Ok(self.nodes.add(Class { name, span, heritage, constructor, members, name_scope, private_scope }))
    }

    /// Pushes a member, unless it is the constructor.
    fn class_member(&mut self, is_derived: bool, constructor: &mut Option<Id<Function>>) -> Parsed<()> {
        use TokenKind::{Assign, LeftBrace, LeftParen, RightBrace, Semicolon};
        let start = self.start();
        let is_static = self.token().is_word(Atom::STATIC)
            && !matches!(self.lexer.peek(1).kind, LeftParen | Assign | Semicolon | RightBrace);
        if is_static {
            self.advance();
        }
        let (key, kind) = if is_static && self.at(LeftBrace) {
            let (body, scope) = self.as_method(FunctionKind::StaticBlock, |parser| {
                parser.advance();
                let body = parser.statements_until(RightBrace, parser.items.len())?;
                parser.advance();
                Ok(body)
            })?;
            (Key::None, PropertyKind::StaticBlock { body, scope })
        } else {
            let head = self.property_head()?;
            let is_method = head.has_modifier() || self.at(LeftParen);
            self.check_member_key(&head, is_static, is_method)?;
            if !is_method {
                (head.key, self.field()?)
            } else if is_static || !self.key_is(head.key, Atom::CONSTRUCTOR) {
                (head.key, PropertyKind::Method(self.function(head.record())?))
            } else if head.has_modifier() {
                return self.fail(start, "Class constructor may not be an accessor, a generator or an async method");
            } else if constructor.is_some() {
                return self.fail(start, "A class may only have one constructor");
            } else {
                let kind = if is_derived { FunctionKind::DerivedConstructor } else { FunctionKind::BaseConstructor };
                *constructor = Some(self.function(FunctionRecord { kind, ..head.record() })?);
                return Ok(());
            }
        };
        let member = self.nodes.add(Property { key, kind, is_static, start });
        self.items.push(member.0);
        Ok(())
    }

    fn check_member_key(&mut self, head: &PropertyHead, is_static: bool, is_method: bool) -> Parsed<()> {
        let offset = head.token.start;
        match head.key {
            Key::Private(Atom::PRIVATE_CONSTRUCTOR) => {
                self.fail(offset, "Classes may not have a field named '#constructor'")
            }
            Key::Private(name) => {
                let kind = match head.kind {
                    FunctionKind::Getter => PrivateKind::Getter,
                    FunctionKind::Setter => PrivateKind::Setter,
                    _ if is_method => PrivateKind::Method,
                    _ => PrivateKind::Field,
                };
                self.declare_private(name, kind, is_static, offset)
            }
            key if is_static && self.key_is(key, Atom::PROTOTYPE) => {
                self.fail(offset, "Classes may not have a static property named 'prototype'")
            }
            key if !is_method && self.key_is(key, Atom::CONSTRUCTOR) => {
                self.fail(offset, "Classes may not have a field named 'constructor'")
            }
            _ => Ok(()),
        }
    }

    fn field(&mut self) -> Parsed<PropertyKind> {
        let mut initializer = None;
        if self.eat(TokenKind::Assign) {
            let (value, scope) = self.as_method(FunctionKind::FieldInitializer, Self::assignment)?;
            initializer = Some(Initializer { value, scope });
        }
        self.semicolon()?;
        Ok(PropertyKind::Field(initializer))
    }

    /// Parses code that runs as if it were the body of a method.
    fn as_method<T>(&mut self, kind: FunctionKind, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<(T, ScopeId)> {
        let outer = self.enter_function(&FunctionRecord { kind, entry: self.start(), ..FunctionRecord::default() });
        let parsed = parse(self)?;
        let scope = self.close_function_scope(kind, None, true);
        self.context = outer;
        Ok((parsed, scope))
    }
}
