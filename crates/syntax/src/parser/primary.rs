//! Primary expressions: identifiers, parentheses, `new`, `super` and `import`.

use super::{Parsed, Parser};
use crate::ast::{Expr, ExprId, ExprKind, List};
use crate::lexer::token::TokenKind;
use crate::{Atom, FunctionKind};

impl Parser<'_> {
    /// `allows_call` is false for the callee of a `new`, whose parentheses belong to the `new`.
    pub(super) fn primary(&mut self, allows_call: bool) -> Parsed<ExprId> {
        let start = self.start();
        let kind = match self.kind() {
            TokenKind::Identifier if self.token().is_word(Atom::ASYNC) => return self.after_async(allows_call),
            TokenKind::Identifier => return self.identifier_reference(),
            TokenKind::Number | TokenKind::String | TokenKind::BigInt => return self.literal(),
            TokenKind::This => {
                self.scopes.read(Atom::THIS);
                ExprKind::This
            }
            TokenKind::Null => ExprKind::Null,
            TokenKind::True => ExprKind::Boolean(true),
            TokenKind::False => ExprKind::Boolean(false),
            TokenKind::LeftParen => return self.parenthesized(),
            TokenKind::LeftBracket => return self.allowing_in(Self::array_literal),
            TokenKind::LeftBrace => return self.allowing_in(Self::object_literal),
            TokenKind::Function => return self.function_expression(),
            TokenKind::Class => return self.class_expression(),
            TokenKind::New => return self.new_expression(),
            TokenKind::Super => return self.super_reference(allows_call),
            TokenKind::Import => return self.import_expression(allows_call),
            TokenKind::Slash | TokenKind::SlashAssign => return self.regular_expression(),
            TokenKind::TemplatePart | TokenKind::TemplateEnd => {
                let parts = self.template_parts(false)?;
                return Ok(self.node(start, ExprKind::Template(parts)));
            }
            TokenKind::Percent if self.options.allow_natives => return self.native_call(),
            _ => return self.unexpected(),
        };
        self.advance();
        Ok(self.node(start, kind))
    }

    #[inline(always)]
    pub(super) fn plain_identifier(&mut self) -> ExprId {
        let (start, name) = (self.start(), self.token().atom);
        self.scopes.read(name);
        self.advance();
        self.node(start, ExprKind::Identifier(name))
    }

    fn identifier_reference(&mut self) -> Parsed<ExprId> {
        self.check_reference(self.token().atom, self.start())?;
        Ok(self.plain_identifier())
    }

    pub(super) fn check_reference(&mut self, name: Atom, offset: u32) -> Parsed<()> {
        if name == Atom::ARGUMENTS {
            if let Some(FunctionKind::FieldInitializer | FunctionKind::StaticBlock) = self.context.this_function {
                let message = "'arguments' is not allowed in class field initializer or static initialization block";
                return self.fail(offset, message);
            }
            self.scopes.read(Atom::ARGUMENTS_ESCAPE);
        }
        self.check_identifier(name, offset)
    }

    /// Checks that a name that is not a keyword may be an identifier here.
    #[inline]
    pub(super) fn check_identifier(&mut self, name: Atom, offset: u32) -> Parsed<()> {
        if name.is_plain() {
            return Ok(());
        }
        if name == Atom::AWAIT {
            if self.context.is_async || self.context.is_static_block || self.is_module {
                return self.fail(offset, "Unexpected reserved word");
            }
            self.context.last_await_identifier = offset + 1;
        } else if name.is_reserved_when_strict() && self.context.is_strict {
            return self.fail(offset, "Unexpected strict mode reserved word");
        } else if name == Atom::YIELD && self.context.is_generator {
            return self.fail(offset, "Unexpected identifier 'yield'");
        }
        Ok(())
    }

    /// An async function, the parameters of an async arrow function, or just something called `async`.
    #[inline(never)]
    fn after_async(&mut self, allows_call: bool) -> Parsed<ExprId> {
        let start = self.start();
        let next = self.lexer.peek(1);
        match next.kind {
            _ if next.follows_newline => self.identifier_reference(),
            TokenKind::Function => self.function_expression(),
            TokenKind::Identifier if self.lexer.peek(2).kind == TokenKind::Arrow => {
                self.advance();
                let parameter = self.identifier_reference()?;
                let parameters = self.nodes.add_list(&[parameter.0]);
                Ok(self.node(start, ExprKind::ArrowParameters { parameters, is_async: true }))
            }
            TokenKind::LeftParen if allows_call => {
                let callee = self.plain_identifier();
                let mark = self.items.len();
                let cover = self.parenthesized_items()?;
                let arguments = self.finish_list(mark);
                if self.at(TokenKind::Arrow) {
                    return self.arrow_parameters(start, arguments, cover, true);
                }
                self.rule_out_pattern(start)?;
                Ok(self.node(start, ExprKind::Call { callee, arguments, is_optional: false }))
            }
            _ => self.identifier_reference(),
        }
    }

    /// Pushes the items between parentheses, which may yet be parameters, arguments or an expression.
    fn parenthesized_items(&mut self) -> Parsed<Cover> {
        self.advance();
        self.eager_start = self.start();
        let outer = std::mem::replace(&mut self.context.allows_in, true);
        let mut cover = Cover { first_spread: None, ends_without_item: true };
        while !self.at(TokenKind::RightParen) {
            if self.at(TokenKind::Ellipsis) {
                cover.first_spread.get_or_insert(self.start());
            }
            let item = self.element()?;
            self.items.push(item.0);
            if !self.eat(TokenKind::Comma) {
                cover.ends_without_item = false;
                break;
            }
        }
        self.context.allows_in = outer;
        self.expect(TokenKind::RightParen)?;
        Ok(cover)
    }

    fn arrow_parameters(&mut self, start: u32, parameters: List<Expr>, cover: Cover, is_async: bool) -> Parsed<ExprId> {
        if let Cover { first_spread: Some(offset), ends_without_item: true } = cover {
            return self.fail(offset, super::function::REST_MUST_BE_LAST);
        }
        self.accept_as_pattern(start);
        Ok(self.node(start, ExprKind::ArrowParameters { parameters, is_async }))
    }

    #[inline(never)]
    fn parenthesized(&mut self) -> Parsed<ExprId> {
        let start = self.start();
        let mark = self.items.len();
        let cover = self.parenthesized_items()?;
        if self.at(TokenKind::Arrow) {
            let parameters = self.finish_list(mark);
            return self.arrow_parameters(start, parameters, cover, false);
        }
        if let Some(offset) = cover.first_spread {
            return self.fail(offset, "Unexpected token '...'");
        } else if cover.ends_without_item {
            return self.fail(self.previous_end - 1, "Unexpected token ')'");
        }
        self.rule_out_pattern(start)?;
        let inner = if let [only] = self.items[mark..] {
            self.items.pop();
            ExprId::new(only)
        } else {
            let items = self.finish_list(mark);
            self.node(start, ExprKind::Sequence(items))
        };
        self.nodes[inner].is_parenthesized = true;
        Ok(inner)
    }

    #[inline(never)]
    fn new_expression(&mut self) -> Parsed<ExprId> {
        self.check_stack()?;
        let start = self.start();
        self.advance();
        if self.eat(TokenKind::Dot) {
            self.expect_word(Atom::TARGET)?;
            if self.context.this_function.is_none() {
                return self.fail(start, "new.target expression is not allowed here");
            }
            self.scopes.read(Atom::NEW_TARGET);
            return Ok(self.node(start, ExprKind::NewTarget));
        }
        let callee_start = self.start();
        self.eager_start = callee_start;
        let primary = self.primary(false)?;
        let callee = self.suffixes(callee_start, primary, false)?;
        self.rule_out_pattern(start)?;
        let arguments = if self.at(TokenKind::LeftParen) { self.arguments(false)? } else { List::EMPTY };
        Ok(self.node(start, ExprKind::New { callee, arguments }))
    }

    #[inline(never)]
    fn super_reference(&mut self, allows_call: bool) -> Parsed<ExprId> {
        let start = self.start();
        self.advance();
        match (self.kind(), self.context.this_function) {
            (TokenKind::LeftParen, Some(FunctionKind::DerivedConstructor)) if allows_call => {
                self.scopes.read(Atom::NEW_TARGET);
                self.scopes.read(Atom::ACTIVE_FUNCTION);
            }
            (TokenKind::Dot | TokenKind::LeftBracket, Some(function)) if function.has_home_object() => {
                self.scopes.read(Atom::HOME_OBJECT);
            }
            _ => return self.fail(start, "'super' keyword unexpected here"),
        }
        self.scopes.read(Atom::THIS);
        Ok(self.node(start, ExprKind::Super))
    }

    #[inline(never)]
    fn import_expression(&mut self, allows_call: bool) -> Parsed<ExprId> {
        let start = self.start();
        self.advance();
        if self.eat(TokenKind::Dot) {
            self.expect_word(Atom::META)?;
            if !self.is_module {
                return self.fail(start, "Cannot use 'import.meta' outside a module");
            }
            return Ok(self.node(start, ExprKind::ImportMeta));
        }
        if !self.at(TokenKind::LeftParen) && !self.is_module {
            return self.fail(start, "Cannot use import statement outside a module");
        } else if !allows_call {
            return self.fail(start, "Cannot use new with import");
        }
        let arguments = self.arguments(false)?;
        let has_spread =
            self.nodes.list(arguments).any(|argument| matches!(self.nodes[argument].kind, ExprKind::Spread(_)));
        if has_spread || !matches!(arguments.len(), 1 | 2) {
            return self.fail(start, "import() requires a specifier, and takes only options after it");
        }
        Ok(self.node(start, ExprKind::ImportCall(arguments)))
    }

    #[inline(never)]
    fn native_call(&mut self) -> Parsed<ExprId> {
        let start = self.start();
        self.advance();
        let name = self.token().atom;
        self.expect(TokenKind::Identifier)?;
        let arguments = self.arguments(false)?;
        Ok(self.node(start, ExprKind::Native { name, arguments }))
    }
}

/// What a parenthesized list held that an expression could not.
#[derive(Clone, Copy)]
struct Cover {
    first_spread: Option<u32>,
    /// It was empty, or had a trailing comma.
    ends_without_item: bool,
}
