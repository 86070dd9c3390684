//! Targets: parsing binding patterns, and checking expressions that turn out to be targets or parameters.

use super::{Parsed, Parser};
use crate::Atom;
use crate::ast::{Expr, ExprId, ExprKind, Key, PropertyKind};
use crate::lexer::token::TokenKind;
use crate::scope::VariableKind;

const INVALID_TARGET: &str = "Invalid destructuring assignment target";
const REST_MUST_BE_LAST: &str = "Rest element must be last element";
const STRICT_EVAL_OR_ARGUMENTS: &str = "Unexpected eval or arguments in strict mode";

/// What an expression is being reinterpreted as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    AssignmentTarget,
    Parameter,
}

impl Parser<'_> {
    /// Checks that a name may be declared or assigned here.
    #[inline]
    pub(super) fn check_binding(&mut self, name: Atom, offset: u32) -> Parsed<()> {
        if name.is_eval_or_arguments() && self.context.is_strict {
            return self.fail(offset, STRICT_EVAL_OR_ARGUMENTS);
        }
        self.check_identifier(name, offset)
    }

    /// Parses a name that is about to be declared.
    pub(super) fn binding_name(&mut self) -> Parsed<Atom> {
        let (name, offset) = (self.token().atom, self.start());
        self.expect(TokenKind::Identifier)?;
        self.check_binding(name, offset)?;
        Ok(name)
    }

    /// Declares the name that was the last token.
    fn bind(&mut self, name: Atom, start: u32, kind: VariableKind) -> Parsed<ExprId> {
        if kind == VariableKind::Var {
            self.declare_var(name, start)?;
        } else {
            self.declare(name, kind, start)?;
        }
        Ok(self.node(start, ExprKind::Identifier(name)))
    }

    /// Parses an identifier or a pattern, and declares its names. The caller notes the assignment to a lone `var`.
    #[inline]
    pub(super) fn binding(&mut self, kind: VariableKind) -> Parsed<ExprId> {
        if matches!(self.kind(), TokenKind::LeftBracket | TokenKind::LeftBrace) {
            return self.allowing_in(|parser| parser.binding_pattern(kind));
        }
        let start = self.start();
        let name = self.binding_name()?;
        self.bind(name, start, kind)
    }

    #[inline(never)]
    fn binding_pattern(&mut self, kind: VariableKind) -> Parsed<ExprId> {
        self.check_stack()?;
        if self.at(TokenKind::LeftBrace) {
            return self.object_of(|parser| parser.binding_property(kind));
        }
        self.array_of(|parser| {
            let start = parser.start();
            if !parser.eat(TokenKind::Ellipsis) {
                return parser.binding_element(kind);
            }
            let rest = parser.rest_binding(kind)?;
            Ok(parser.node(start, ExprKind::Spread(rest)))
        })
    }

    fn rest_binding(&mut self, kind: VariableKind) -> Parsed<ExprId> {
        let rest = self.binding(kind)?;
        self.note_var_initialization(rest, kind);
        if self.at(TokenKind::Comma) { self.fail(self.start(), REST_MUST_BE_LAST) } else { Ok(rest) }
    }

    fn binding_property(&mut self, kind: VariableKind) -> Parsed<(Key, PropertyKind)> {
        if self.eat(TokenKind::Ellipsis) {
            if !self.at(TokenKind::Identifier) {
                return self.fail(self.start(), "`...` must be followed by an identifier in declaration contexts");
            }
            return Ok((Key::None, PropertyKind::Spread(self.rest_binding(kind)?)));
        }
        if self.at(TokenKind::PrivateName) {
            return self.unexpected();
        }
        let token = *self.token();
        let key = self.key()?;
        let value = if self.eat(TokenKind::Colon) {
            self.binding_element(kind)?
        } else if token.kind == TokenKind::Identifier {
            self.check_binding(token.atom, token.start)?;
            let target = self.bind(token.atom, token.start, kind)?;
            self.note_var_initialization(target, kind);
            self.with_default(token.start, target)?
        } else {
            return self.unexpected();
        };
        Ok((key, PropertyKind::Value(value)))
    }

    pub(super) fn binding_element(&mut self, kind: VariableKind) -> Parsed<ExprId> {
        let start = self.start();
        let target = self.binding(kind)?;
        self.note_var_initialization(target, kind);
        self.with_default(start, target)
    }

    /// Giving a `var` its value is an ordinary assignment.
    pub(super) fn note_var_initialization(&mut self, target: ExprId, kind: VariableKind) {
        if kind == VariableKind::Var
            && let Expr { kind: ExprKind::Identifier(name), span, .. } = self.nodes[target]
        {
            self.note_assignment(name, span.start);
        }
    }

    /// Parses `= value` after a target, if it is there.
    #[inline]
    pub(super) fn with_default(&mut self, start: u32, target: ExprId) -> Parsed<ExprId> {
        if !self.eat(TokenKind::Assign) {
            return Ok(target);
        }
        let value = self.assignment()?;
        Ok(self.node(start, ExprKind::Assign { target, value }))
    }

    /// Checks a target that must be a variable or a property.
    pub(super) fn simple_target(&mut self, target: ExprId, message: &str) -> Parsed<()> {
        let Expr { kind, span, .. } = self.nodes[target];
        match kind {
            ExprKind::Identifier(name) => {
                self.check_binding(name, span.start)?;
                self.note_assignment(name, span.start);
                Ok(())
            }
            ExprKind::Member { .. } | ExprKind::Index { .. } | ExprKind::PrivateMember { .. } => {
                self.note_harmful_use(target);
                Ok(())
            }
            _ => self.fail(span.start, message),
        }
    }

    /// Sloppy code may assign to a call, which throws when it runs.
    pub(super) fn target_or_call(&mut self, target: ExprId, message: &str) -> Parsed<()> {
        match self.nodes[target].kind {
            ExprKind::Call { .. } if !self.context.is_strict => Ok(()),
            _ => self.simple_target(target, message),
        }
    }

    /// Checks the left of `=`, `in` or `of`.
    pub(super) fn target_or_pattern(&mut self, target: ExprId, message: &str) -> Parsed<()> {
        match self.nodes[target] {
            Expr { kind: ExprKind::Array { .. } | ExprKind::Object { .. }, is_parenthesized: false, span } => {
                self.accept_as_pattern(span.start);
                self.reinterpret(target, Role::AssignmentTarget)
            }
            _ => self.target_or_call(target, message),
        }
    }

    /// Checks an element of a pattern that was parsed as an expression, which may have a default.
    pub(super) fn reinterpret_element(&mut self, element: ExprId, role: Role) -> Parsed<()> {
        match self.nodes[element] {
            // The left of an assignment has been checked as such already.
            Expr { kind: ExprKind::Assign { target, .. }, is_parenthesized: false, .. } => {
                let is_call = matches!(self.nodes[target].kind, ExprKind::Call { .. });
                if role == Role::Parameter || is_call { self.reinterpret(target, role) } else { Ok(()) }
            }
            _ => self.reinterpret(element, role),
        }
    }

    pub(super) fn reinterpret(&mut self, target: ExprId, role: Role) -> Parsed<()> {
        self.check_stack()?;
        let Expr { kind, span, is_parenthesized } = self.nodes[target];
        match kind {
            ExprKind::Array { elements, has_trailing_comma } if !is_parenthesized => {
                for index in 0..elements.len() {
                    let element = self.nodes.item(elements, index);
                    match self.nodes[element].kind {
                        ExprKind::Hole => {}
                        ExprKind::Spread(_) if has_trailing_comma || index + 1 < elements.len() => {
                            return self.fail(self.nodes[element].span.start, REST_MUST_BE_LAST);
                        }
                        ExprKind::Spread(rest) => self.reinterpret(rest, role)?,
                        _ => self.reinterpret_element(element, role)?,
                    }
                }
                Ok(())
            }
            ExprKind::Object { properties, has_trailing_comma } if !is_parenthesized => {
                for index in 0..properties.len() {
                    let property = self.nodes[self.nodes.item(properties, index)];
                    match property.kind {
                        PropertyKind::Value(value) | PropertyKind::Prototype(value) => {
                            self.reinterpret_element(value, role)?;
                        }
                        PropertyKind::Spread(_) if has_trailing_comma || index + 1 < properties.len() => {
                            return self.fail(property.start, REST_MUST_BE_LAST);
                        }
                        PropertyKind::Spread(rest)
                            if !matches!(self.nodes[rest].kind, ExprKind::Array { .. } | ExprKind::Object { .. }) =>
                        {
                            self.reinterpret(rest, role)?;
                        }
                        _ => return self.fail(property.start, INVALID_TARGET),
                    }
                }
                Ok(())
            }
            _ if role == Role::AssignmentTarget => self.simple_target(target, INVALID_TARGET),
            ExprKind::Identifier(name) if !is_parenthesized => {
                self.check_binding(name, span.start)?;
                self.declare(name, VariableKind::Parameter, span.start)
            }
            _ => self.fail(span.start, INVALID_TARGET),
        }
    }
}
