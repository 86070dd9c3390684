//! Statements and declarations.

use super::{Label, Parsed, Parser};
use crate::Atom;
use crate::ast::{DeclarationKind, Expr, ExprId, ExprKind, Iteration, List, Stmt, StmtId, StmtKind};
use crate::lexer::token::TokenKind;
use crate::scope::{ScopeKind, VariableKind, Writes};

const LEXICAL_AS_BODY: &str = "Lexical declaration cannot appear in a single-statement context";

impl Parser<'_> {
    /// Parses up to `end`, and returns a list that starts with the items pushed since there were `mark`.
    pub(super) fn statements_until(&mut self, end: TokenKind, mark: usize) -> Parsed<List<Stmt>> {
        while !self.at(end) {
            let statement = self.statement_list_item()?;
            self.items.push(statement.0);
        }
        Ok(self.finish_list(mark))
    }

    #[inline]
    pub(super) fn statement_list_item(&mut self) -> Parsed<StmtId> {
        match self.kind() {
            TokenKind::Function => self.function_declaration(false),
            TokenKind::Class => self.class_declaration(false),
            TokenKind::Identifier if self.at_async_function() => self.function_declaration(false),
            _ => match self.declaration_ahead(false) {
                Some(kind) => self.declaration_statement(kind),
                None => self.statement(true),
            },
        }
    }

    #[inline]
    pub(super) fn at_async_function(&mut self) -> bool {
        self.token().is_word(Atom::ASYNC) && {
            let next = self.lexer.peek(1);
            next.kind == TokenKind::Function && !next.follows_newline
        }
    }

    /// The kind of variable declaration that starts here, if one does.
    #[inline]
    pub(super) fn declaration_ahead(&mut self, is_loop_head: bool) -> Option<DeclarationKind> {
        match self.kind() {
            TokenKind::Var => Some(DeclarationKind::Var),
            TokenKind::Const => Some(DeclarationKind::Const),
            TokenKind::Identifier if matches!(self.token().atom, Atom::LET | Atom::USING | Atom::AWAIT) => {
                self.contextual_declaration_ahead(is_loop_head)
            }
            _ => None,
        }
    }

    fn contextual_declaration_ahead(&mut self, is_loop_head: bool) -> Option<DeclarationKind> {
        use TokenKind::{Assign, EscapedKeyword, Identifier, LeftBrace, LeftBracket};
        let (token, next) = (*self.token(), self.lexer.peek(1));
        if token.is_word(Atom::LET) {
            matches!(next.kind, Identifier | EscapedKeyword | LeftBracket | LeftBrace).then_some(DeclarationKind::Let)
        } else if next.kind != Identifier || next.follows_newline {
            None
        } else if token.is_word(Atom::USING) {
            let is_loop_target = is_loop_head && next.is_word(Atom::OF) && self.lexer.peek(2).kind != Assign;
            (!is_loop_target).then_some(DeclarationKind::Using)
        } else if token.is_word(Atom::AWAIT) && self.context.is_async && next.is_word(Atom::USING) {
            let name = self.lexer.peek(2);
            (name.kind == Identifier && !name.follows_newline).then_some(DeclarationKind::AwaitUsing)
        } else {
            None
        }
    }

    pub(super) fn declaration_statement(&mut self, kind: DeclarationKind) -> Parsed<StmtId> {
        if matches!(kind, DeclarationKind::Using | DeclarationKind::AwaitUsing)
            && matches!(self.scopes.current().kind, ScopeKind::Script | ScopeKind::Eval | ScopeKind::Switch)
        {
            return self.fail(self.start(), "A using declaration must be in a block, a function or a module");
        }
        let declaration = self.declaration(kind, false)?;
        self.semicolon()?;
        Ok(declaration)
    }

    fn at_in_or_of(&self) -> bool {
        self.at(TokenKind::In) || self.token().is_word(Atom::OF)
    }

    fn declaration(&mut self, kind: DeclarationKind, is_loop_head: bool) -> Parsed<StmtId> {
        let start = self.start();
        let variable_kind = match kind {
            DeclarationKind::Var => VariableKind::Var,
            DeclarationKind::Let => VariableKind::Let,
            DeclarationKind::Const => VariableKind::Const,
            DeclarationKind::Using => VariableKind::Using,
            DeclarationKind::AwaitUsing => {
                self.context.last_await = self.token().end;
                self.advance();
                VariableKind::AwaitUsing
            }
        };
        let mark = self.items.len();
        loop {
            self.advance();
            let declarator = self.declarator(variable_kind, is_loop_head)?;
            self.items.push(declarator.0);
            if !self.at(TokenKind::Comma) {
                break;
            }
        }
        let declarators = self.finish_list(mark);
        Ok(self.statement_node(start, StmtKind::Declaration { kind, declarators }))
    }

    fn declarator(&mut self, kind: VariableKind, is_loop_head: bool) -> Parsed<ExprId> {
        let start = self.start();
        let is_pattern = !self.at(TokenKind::Identifier);
        if is_pattern && matches!(kind, VariableKind::Using | VariableKind::AwaitUsing) {
            return self.unexpected();
        }
        let count = self.scopes.current().variables.len();
        let target = self.binding(kind)?;
        if self.at(TokenKind::Assign) || (is_loop_head && self.at_in_or_of()) {
            self.note_var_initialization(target, kind);
        } else if is_pattern {
            return self.fail(start, "Missing initializer in destructuring declaration");
        } else if kind == VariableKind::Let {
            self.scopes.current().variables[count].writes = Writes::Never;
        } else if kind != VariableKind::Var {
            return self.fail(start, "Missing initializer in const declaration");
        }
        let declarator = self.with_default(start, target)?;
        if kind != VariableKind::Var
            && self.scopes.current().variables[count..].iter().any(|variable| variable.name == Atom::LET)
        {
            return self.fail(start, "let is disallowed as a lexically bound name");
        }
        Ok(declarator)
    }

    /// `is_list_item` says whether a label here may stand before a function.
    fn statement(&mut self, is_list_item: bool) -> Parsed<StmtId> {
        self.check_stack()?;
        let start = self.start();
        let kind = match self.kind() {
            TokenKind::LeftBrace => return self.block(ScopeKind::Block),
            TokenKind::Var => return self.declaration_statement(DeclarationKind::Var),
            TokenKind::If => return self.if_statement(),
            TokenKind::For | TokenKind::While | TokenKind::Do => return self.loop_statement(),
            TokenKind::Switch => return self.switch_statement(),
            TokenKind::Try => return self.try_statement(),
            TokenKind::With => return self.with_statement(),
            TokenKind::Break | TokenKind::Continue => self.jump()?,
            TokenKind::Semicolon => StmtKind::Empty,
            TokenKind::Debugger => {
                self.advance();
                StmtKind::Debugger
            }
            TokenKind::Return if !self.context.allows_return => return self.fail(start, "Illegal return statement"),
            TokenKind::Return => {
                self.advance();
                StmtKind::Return(if self.at_statement_end() { None } else { Some(self.expression()?) })
            }
            TokenKind::Throw => {
                self.advance();
                if self.token().follows_newline {
                    return self.fail(start, "Illegal newline after throw");
                }
                StmtKind::Throw(self.expression()?)
            }
            TokenKind::Function => return self.misplaced_function(),
            TokenKind::Class => return self.unexpected(),
            _ => {
                if !self.token().atom.is_plain() {
                    self.check_not_declaration()?;
                }
                let expression = self.expression()?;
                if self.at(TokenKind::Colon)
                    && let Expr { kind: ExprKind::Identifier(label), is_parenthesized: false, .. } =
                        self.nodes[expression]
                {
                    self.scopes.references.pop();
                    return self.labelled(start, label, is_list_item);
                }
                StmtKind::Expression(expression)
            }
        };
        self.semicolon()?;
        Ok(self.statement_node(start, kind))
    }

    fn check_not_declaration(&mut self) -> Parsed<()> {
        if self.at_async_function() {
            return self.fail(self.start(), "Async functions can only be declared at the top level or inside a block.");
        } else if self.token().is_word(Atom::LET) {
            let next = self.lexer.peek(1);
            let would_declare =
                matches!(next.kind, TokenKind::Identifier | TokenKind::LeftBrace) && !next.follows_newline;
            if would_declare || next.kind == TokenKind::LeftBracket {
                return self.fail(self.start(), LEXICAL_AS_BODY);
            }
        }
        Ok(())
    }

    fn misplaced_function<T>(&mut self) -> Parsed<T> {
        let message = if self.context.is_strict {
            "In strict mode code, functions can only be declared at top level or inside a block."
        } else {
            "In non-strict mode code, functions can only be declared at top level, inside a block, \
             or as the body of an if statement."
        };
        self.fail(self.start(), message)
    }

    /// A function after a label or as the branch of an `if`, which Annex B allows.
    fn legacy_function(&mut self) -> Parsed<StmtId> {
        if self.context.is_strict {
            return self.misplaced_function();
        } else if self.lexer.peek(1).kind == TokenKind::Star {
            return self.fail(self.start(), "Generators can only be declared at the top level or inside a block.");
        }
        self.function_declaration(false)
    }

    fn block(&mut self, kind: ScopeKind) -> Parsed<StmtId> {
        let start = self.start();
        self.expect(TokenKind::LeftBrace)?;
        self.scopes.open(kind, start);
        let body = self.statements_until(TokenKind::RightBrace, self.items.len())?;
        self.advance();
        let scope = self.close_block_scope()?;
        Ok(self.statement_node(start, StmtKind::Block { body, scope }))
    }

    /// Steps over a keyword and parses the parenthesized expression after it.
    fn condition(&mut self) -> Parsed<ExprId> {
        self.advance();
        self.expect(TokenKind::LeftParen)?;
        let test = self.expression()?;
        self.expect(TokenKind::RightParen)?;
        Ok(test)
    }

    #[inline(never)]
    fn if_statement(&mut self) -> Parsed<StmtId> {
        let first = self.if_without_else()?;
        let mut last = first;
        while self.eat(TokenKind::Else) {
            let is_chained = self.at(TokenKind::If);
            let next = if is_chained { self.if_without_else()? } else { self.branch()? };
            if let StmtKind::If { otherwise, .. } = &mut self.nodes[last].kind {
                *otherwise = Some(next);
            }
            if !is_chained {
                break;
            }
            last = next;
        }
        Ok(first)
    }

    fn if_without_else(&mut self) -> Parsed<StmtId> {
        let start = self.start();
        let test = self.condition()?;
        let then = self.branch()?;
        Ok(self.statement_node(start, StmtKind::If { test, then, otherwise: None }))
    }

    fn branch(&mut self) -> Parsed<StmtId> {
        if !self.at(TokenKind::Function) {
            return self.statement(false);
        }
        let start = self.start();
        self.scopes.open(ScopeKind::Block, start);
        let function = self.legacy_function()?;
        let body = self.nodes.add_list(&[function.0]);
        let scope = self.close_block_scope()?;
        Ok(self.statement_node(start, StmtKind::Block { body, scope }))
    }

    #[inline(never)]
    fn loop_statement(&mut self) -> Parsed<StmtId> {
        let start = self.start();
        let mut labelled = start;
        for label in self.labels.iter_mut().rev() {
            if label.body_start != labelled {
                break;
            }
            (label.is_loop, labelled) = (true, label.start);
        }
        let context = &mut self.context;
        let outer = (context.may_repeat, context.allows_break, context.allows_continue);
        (context.may_repeat, context.allows_break, context.allows_continue) = (true, true, true);
        let kind = match self.kind() {
            TokenKind::While => {
                let test = Some(self.condition()?);
                StmtKind::For { init: None, test, update: None, body: self.statement(false)?, scope: None }
            }
            TokenKind::Do => {
                self.advance();
                let body = self.statement(false)?;
                if !self.at(TokenKind::While) {
                    return self.unexpected();
                }
                let test = self.condition()?;
                self.eat(TokenKind::Semicolon);
                StmtKind::DoWhile { body, test }
            }
            _ => self.for_statement()?,
        };
        (self.context.may_repeat, self.context.allows_break, self.context.allows_continue) = outer;
        Ok(self.statement_node(start, kind))
    }

    fn for_statement(&mut self) -> Parsed<StmtKind> {
        self.scopes.open(ScopeKind::Block, self.start());
        self.advance();
        let is_await = self.context.is_async && self.eat_word(Atom::AWAIT);
        if is_await {
            self.context.last_await = self.previous_end;
        }
        self.expect(TokenKind::LeftParen)?;
        self.context.allows_in = false;
        let init = if self.at(TokenKind::Semicolon) { None } else { Some(self.for_head(is_await)?) };
        self.context.allows_in = true;
        if let Some(head) = init
            && self.at_in_or_of()
        {
            return self.for_each(head, is_await);
        } else if is_await {
            return self.unexpected();
        }
        self.expect(TokenKind::Semicolon)?;
        let test = if self.at(TokenKind::Semicolon) { None } else { Some(self.expression()?) };
        self.expect(TokenKind::Semicolon)?;
        let update = if self.at(TokenKind::RightParen) { None } else { Some(self.expression()?) };
        self.expect(TokenKind::RightParen)?;
        let body = self.statement(false)?;
        Ok(StmtKind::For { init, test, update, body, scope: self.close_block_scope()? })
    }

    fn for_head(&mut self, is_await: bool) -> Parsed<StmtId> {
        if let Some(kind) = self.declaration_ahead(true) {
            return self.declaration(kind, true);
        }
        let first = *self.token();
        let mut expression = self.assignment_or_pattern()?;
        if self.at_in_or_of() {
            let is_lone_async = first.is_word(Atom::ASYNC) && self.previous_end == first.end && !is_await;
            if !self.at(TokenKind::In) && (first.is_word(Atom::LET) || is_lone_async) {
                return self.fail_naming(
                    first.start,
                    "The left-hand side of a for-of loop may not be '{}'",
                    first.atom,
                );
            }
            self.target_or_pattern(expression, "Invalid left-hand side in for-loop")?;
        } else {
            self.rule_out_pattern(first.start)?;
            if self.at(TokenKind::Comma) {
                expression = self.sequence(first.start, expression)?;
                if self.at_in_or_of() {
                    return self.fail(first.start, "Invalid left-hand side in for-loop");
                }
            }
        }
        Ok(self.statement_node(first.start, StmtKind::Expression(expression)))
    }

    fn for_each(&mut self, head: StmtId, is_await: bool) -> Parsed<StmtKind> {
        let iteration = match (self.at(TokenKind::In), is_await) {
            (true, true) => return self.unexpected(),
            (true, false) => Iteration::In,
            (false, false) => Iteration::Of,
            (false, true) => Iteration::AwaitOf,
        };
        if let Stmt { kind: StmtKind::Declaration { kind, declarators }, start } = self.nodes[head] {
            let is_in = iteration == Iteration::In;
            if declarators.len() > 1 {
                return self.fail(start, "Invalid left-hand side in for-loop: Must have a single binding.");
            } else if is_in && matches!(kind, DeclarationKind::Using | DeclarationKind::AwaitUsing) {
                return self.fail(start, "A for-in loop may not have a using declaration");
            } else if let ExprKind::Assign { target, .. } = self.nodes[self.nodes.item(declarators, 0)].kind {
                let is_simple_var =
                    kind == DeclarationKind::Var && matches!(self.nodes[target].kind, ExprKind::Identifier(_));
                if !is_in || !is_simple_var || self.context.is_strict {
                    return self.fail(start, "for-in or for-of loop variable declaration may not have an initializer.");
                }
            }
        }
        self.advance();
        let subject = if iteration == Iteration::In { self.expression()? } else { self.assignment()? };

        self.expect(TokenKind::RightParen)?;
        let body = self.statement(false)?;
        Ok(StmtKind::ForEach { iteration, head, subject, body, scope: self.close_block_scope()? })
    }

    fn find_label(&self, name: Atom) -> Option<&Label> {
        self.labels[self.context.first_label..].iter().rev().find(|label| label.name == name)
    }

    fn jump(&mut self) -> Parsed<StmtKind> {
        let (start, is_break) = (self.start(), self.at(TokenKind::Break));
        self.advance();
        let mut label = None;
        if !self.at_statement_end() {
            let (name, offset) = (self.token().atom, self.start());
            self.expect(TokenKind::Identifier)?;
            match self.find_label(name) {
                None => return self.fail_naming(offset, "Undefined label '{}'", name),
                Some(Label { is_loop: false, .. }) if !is_break => {
                    let message = "Illegal continue statement: '{}' does not denote an iteration statement";
                    return self.fail_naming(offset, message, name);
                }
                Some(_) => label = Some(name),
            }
        } else if is_break && !self.context.allows_break {
            return self.fail(start, "Illegal break statement");
        } else if !is_break && !self.context.allows_continue {
            return self.fail(start, "Illegal continue statement: no surrounding iteration statement");
        }
        Ok(if is_break { StmtKind::Break(label) } else { StmtKind::Continue(label) })
    }

    #[inline(never)]
    fn labelled(&mut self, start: u32, label: Atom, is_list_item: bool) -> Parsed<StmtId> {
        if self.find_label(label).is_some() {
            return self.fail_naming(start, "Label '{}' has already been declared", label);
        }
        self.advance();
        if is_list_item && self.at(TokenKind::Function) {
            // Nothing can jump to this label.
            return self.legacy_function();
        }
        self.labels.push(Label { name: label, is_loop: false, start, body_start: self.start() });
        let body = self.statement(is_list_item)?;
        self.labels.pop();
        if matches!(self.nodes[body].kind, StmtKind::Function { .. }) {
            return Ok(body);
        }
        Ok(self.statement_node(start, StmtKind::Labelled { label, body }))
    }

    #[inline(never)]
    fn switch_statement(&mut self) -> Parsed<StmtId> {
        let start = self.start();
        let subject = self.condition()?;
        self.scopes.open(ScopeKind::Switch, self.start());
        self.expect(TokenKind::LeftBrace)?;
        let allowed_break = std::mem::replace(&mut self.context.allows_break, true);
        let mark = self.items.len();
        let mut has_default = false;
        while !self.eat(TokenKind::RightBrace) {
            let case_start = self.start();
            let test = if self.eat(TokenKind::Default) {
                if std::mem::replace(&mut has_default, true) {
                    return self.fail(case_start, "More than one default clause in switch statement");
                }
                None
            } else {
                self.expect(TokenKind::Case)?;
                Some(self.expression()?)
            };
            self.expect(TokenKind::Colon)?;
            let body_mark = self.items.len();
            while !matches!(self.kind(), TokenKind::Case | TokenKind::Default | TokenKind::RightBrace) {
                let statement = self.statement_list_item()?;
                self.items.push(statement.0);
            }
            let body = self.finish_list(body_mark);
            let case = self.statement_node(case_start, StmtKind::Case { test, body });
            self.items.push(case.0);
        }
        self.context.allows_break = allowed_break;
        let cases = self.finish_list(mark);
        let scope = self.close_block_scope()?;
        Ok(self.statement_node(start, StmtKind::Switch { subject, cases, scope }))
    }

    #[inline(never)]
    fn try_statement(&mut self) -> Parsed<StmtId> {
        let start = self.start();
        self.advance();
        let block = self.block(ScopeKind::Block)?;
        let handler = if self.at(TokenKind::Catch) { Some(self.catch_clause()?) } else { None };
        let finalizer = if self.eat(TokenKind::Finally) { Some(self.block(ScopeKind::Block)?) } else { None };
        if handler.is_none() && finalizer.is_none() {
            return self.fail(self.start(), "Missing catch or finally after try");
        }
        Ok(self.statement_node(start, StmtKind::Try { block, handler, finalizer }))
    }

    fn catch_clause(&mut self) -> Parsed<StmtId> {
        let start = self.start();
        self.advance();
        self.scopes.open(ScopeKind::Catch, start);
        let mut parameter = None;
        if self.eat(TokenKind::LeftParen) {
            let kind = if self.at(TokenKind::Identifier) { VariableKind::CatchParameter } else { VariableKind::Let };
            parameter = Some(self.binding(kind)?);
            self.expect(TokenKind::RightParen)?;
        }
        let body = self.block(ScopeKind::CatchBody)?;
        let scope = self.close_block_scope()?;
        Ok(self.statement_node(start, StmtKind::Catch { parameter, body, scope }))
    }

    #[inline(never)]
    fn with_statement(&mut self) -> Parsed<StmtId> {
        let start = self.start();
        if self.context.is_strict {
            return self.fail(start, "Strict mode code may not include a with statement");
        }
        let object = self.condition()?;
        self.scopes.open(ScopeKind::With, self.start());
        self.scopes.current().add(Atom::WITH_OBJECT, VariableKind::Implicit, Writes::Once).is_captured = true;
        let body = self.statement(false)?;
        let scope = self.close_declaring_block_scope()?;
        Ok(self.statement_node(start, StmtKind::With { object, body, scope }))
    }
}
