//! Functions, and the recording and skipping that make parsing lazy.

use super::literal::OCTAL_ESCAPE;
use super::pattern::Role;
use super::{Context, Parsed, Parser};
use crate::ast::{Body, Checkpoint, Expr, ExprId, ExprKind, Function, Id, List, Stmt, StmtId, StmtKind};
use crate::lexer::token::TokenKind;
use crate::scope::{ScopeKind, VariableKind};
use crate::script::RecordedFunction;
use crate::{Atom, FunctionKind, FunctionRecord, Script};

pub(super) const REST_MUST_BE_LAST: &str = "Rest parameter must be last formal parameter";

/// The records that a second parse steps through.
pub(super) struct Replay<'s> {
    pub script: &'s Script,
    /// Those that start after the current token.
    pub ahead: &'s [RecordedFunction],
}

impl Parser<'_> {
    pub(super) fn function_again(&mut self, record: &FunctionRecord) -> Parsed<Id<Function>> {
        self.next_poll += record.entry;
        self.drop_records_before(record.entry + 1);
        self.scopes.is_sparse = true;
        self.scopes.open(ScopeKind::Script, 0);
        self.context.is_strict = record.is_strict;
        // The first pass has refused what the real surroundings forbid, so these allow the most.
        self.context.this_function = Some(FunctionKind::DerivedConstructor);
        self.context.allows_in = record.allows_in;
        self.lexer.token.end = record.entry;
        self.advance();
        if record.kind != FunctionKind::Arrow {
            return self.function(*record);
        }
        let arrow = self.assignment()?;
        match self.nodes[arrow].kind {
            ExprKind::Function(function) => Ok(function),
            _ => self.unexpected(),
        }
    }

    pub(super) fn drop_records_before(&mut self, offset: u32) {
        if let Some(Replay { ahead, .. }) = &mut self.replay {
            // Most functions hold few others, so look nearby first.
            let near = ahead.get(8).filter(|function| function.record.entry >= offset).map_or(*ahead, |_| &ahead[..8]);
            *ahead = &ahead[near.partition_point(|function| function.record.entry < offset)..];
            self.next_entry = ahead.first().map_or(u32::MAX, |function| function.record.entry);
        }
    }

    /// Steps over the recorded function whose entry is the current token, unless its body is wanted.
    #[inline(never)]
    pub(super) fn skip_recorded_function(&mut self) -> Option<Id<Function>> {
        let replay = self.replay.as_ref()?;
        let RecordedFunction { record, free } = replay.ahead.first()?.clone();
        if record.is_eager {
            self.drop_records_before(record.entry + 1);
            return None;
        }
        self.scopes
            .references
            .extend_from_slice(&replay.script.free_references[free.start as usize..free.end as usize]);
        if record.contains_eval {
            self.scopes.last_eval = record.end;
        }
        self.drop_records_before(record.end);
        self.lexer.token.end = record.end;
        self.advance();
        Some(self.nodes.add(Function { record, body: None }))
    }

    /// Parses `async function *` or what there is of it.
    fn function_keywords(&mut self) -> Parsed<FunctionRecord> {
        let start = self.start();
        let is_async = self.eat_word(Atom::ASYNC);
        self.expect(TokenKind::Function)?;
        let is_generator = self.eat(TokenKind::Star);
        Ok(FunctionRecord { start, is_async, is_generator, ..FunctionRecord::default() })
    }

    #[inline(never)]
    pub(super) fn function_expression(&mut self) -> Parsed<ExprId> {
        let mut record = self.function_keywords()?;
        record.is_eager = record.start == self.eager_start;
        if !self.at(TokenKind::LeftParen) {
            // The name belongs to the function's own scope, and follows its rules.
            let outer = self.context;
            self.context = Context {
                is_async: record.is_async,
                is_generator: record.is_generator,
                is_static_block: false,
                ..outer
            };
            record.name = Some(self.binding_name()?);
            record.binds_name = true;
            self.context = outer;
        }
        let function = self.function(record)?;
        Ok(self.node(record.start, ExprKind::Function(function)))
    }

    pub(super) fn dynamic_function(&mut self) -> Parsed<ExprId> {
        let record = self.function_keywords()?;
        self.expect_word(Atom::ANONYMOUS)?;
        let function = self.function(FunctionRecord { name: Some(Atom::ANONYMOUS), is_eager: true, ..record })?;
        Ok(self.node(record.start, ExprKind::Function(function)))
    }

    /// Only `export default` may leave out the name.
    #[inline(never)]
    pub(super) fn function_declaration(&mut self, may_be_anonymous: bool) -> Parsed<StmtId> {
        let mut record = self.function_keywords()?;
        let name_start = self.start();
        if !self.at(TokenKind::LeftParen) {
            record.name = Some(self.binding_name()?);
        } else if !may_be_anonymous {
            return self.fail(name_start, "Function statements require a function name");
        }
        let name = record.name.unwrap_or(Atom::DEFAULT_EXPORT);
        let function = self.function(record)?;
        let statement = self.statement_node(record.start, StmtKind::Function { name, function, sets_var: false });
        self.declare_function(name, name_start, !record.is_async && !record.is_generator, statement)?;
        Ok(statement)
    }

    /// Opens a function's scope and context, and returns the context to go back to.
    pub(super) fn enter_function(&mut self, record: &FunctionRecord) -> Context {
        let outer = self.context;
        self.scopes.open(ScopeKind::Function(record.kind), record.entry);
        self.context = Context {
            is_strict: outer.is_strict,
            is_generator: record.is_generator,
            is_async: record.is_async,
            is_static_block: record.kind == FunctionKind::StaticBlock,
            allows_in: true,
            allows_return: record.kind != FunctionKind::StaticBlock,
            this_function: if record.kind == FunctionKind::Arrow { outer.this_function } else { Some(record.kind) },
            first_label: self.labels.len(),
            var_scope: self.scopes.level(),
            ..Context::default()
        };
        if record.kind == FunctionKind::DerivedConstructor {
            // It returns `this`, whether or not it mentions it.
            self.scopes.read(Atom::THIS);
        }
        outer
    }

    /// Parses from the parameter list on. `record` holds what came before it.
    #[inline(never)]
    pub(super) fn function(&mut self, mut record: FunctionRecord) -> Parsed<Id<Function>> {
        self.check_stack()?;
        record.entry = self.start();
        if record.entry == self.next_entry
            && let Some(function) = self.skip_recorded_function()
        {
            return Ok(function);
        }
        let checkpoint = self.nodes.checkpoint();
        let outer = self.enter_function(&record);
        let parameters = self.parameters()?;
        if self.scopes.level() == 1 {
            self.outermost_parameters_end = self.previous_end;
        }
        self.check_no_suspension(record.entry, self.context)?;
        self.describe_parameters(&mut record, parameters);
        match record.kind {
            FunctionKind::Getter if !parameters.is_empty() => {
                return self.fail(record.entry, "Getter must not have any formal parameters.");
            }
            FunctionKind::Setter if parameters.len() != 1 || record.parameter_count != 1 => {
                return self.fail(record.entry, "Setter must have exactly one formal parameter.");
            }
            _ => {}
        }
        self.function_body(record, parameters, outer, &checkpoint)
    }

    fn parameters(&mut self) -> Parsed<List<Expr>> {
        self.expect(TokenKind::LeftParen)?;
        let mark = self.items.len();
        while !self.at(TokenKind::RightParen) {
            let start = self.start();
            let parameter = if self.eat(TokenKind::Ellipsis) {
                let rest = self.binding(VariableKind::Parameter)?;
                if self.at(TokenKind::Comma) {
                    return self.fail(start, REST_MUST_BE_LAST);
                }
                self.node(start, ExprKind::Spread(rest))
            } else {
                self.binding_element(VariableKind::Parameter)?
            };
            self.items.push(parameter.0);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::RightParen)?;
        Ok(self.finish_list(mark))
    }

    /// Checks the parameters that began at `start` and were parsed in `context`.
    fn check_no_suspension(&mut self, start: u32, context: Context) -> Parsed<()> {
        if context.last_yield > start {
            return self.fail(context.last_yield - 5, "Yield expression not allowed in formal parameter");
        } else if context.last_await > start {
            return self
                .fail(context.last_await - 5, "Illegal await-expression in formal parameters of an async function");
        }
        Ok(())
    }

    fn describe_parameters(&self, record: &mut FunctionRecord, parameters: List<Expr>) {
        let kinds = self.nodes.list(parameters).map(|parameter| self.nodes[parameter].kind);
        let is_rest = |kind: &ExprKind| matches!(kind, ExprKind::Spread(_));
        record.has_simple_parameters = kinds.clone().all(|kind| matches!(kind, ExprKind::Identifier(_)));
        record.parameter_count = kinds.clone().filter(|kind| !is_rest(kind)).count() as u32;
        record.length =
            kinds.take_while(|kind| !is_rest(kind) && !matches!(kind, ExprKind::Assign { .. })).count() as u32;
    }

    /// Parses from `=>` on. `head` is the expression before it, whose uses of names began at `first_reference`.
    #[inline(never)]
    pub(super) fn arrow_function(
        &mut self,
        start: u32,
        head: ExprId,
        first_reference: usize,
        is_eager: bool,
    ) -> Parsed<ExprId> {
        let (parameters, is_async) = match self.nodes[head].kind {
            ExprKind::ArrowParameters { parameters, is_async } => (parameters, is_async),
            ExprKind::Identifier(_) => (self.nodes.add_list(&[head.0]), false),
            _ => return self.fail(start, "Malformed arrow function parameter list"),
        };
        if self.token().follows_newline {
            return self.unexpected();
        } else if is_async && self.context.last_await_identifier > start {
            return self.fail(self.context.last_await_identifier - 1, "Unexpected reserved word");
        }
        self.check_no_suspension(start, self.context)?;
        let allows_in = self.context.allows_in;
        let kind = FunctionKind::Arrow;
        let mut record =
            FunctionRecord { kind, start, entry: start, is_async, is_eager, allows_in, ..Default::default() };
        let checkpoint = self.nodes.checkpoint();
        let outer = self.enter_function(&record);
        self.scopes.current().first_reference = first_reference;
        self.context.last_own_eval = outer.last_own_eval;
        for index in 0..parameters.len() {
            let parameter = self.nodes.item(parameters, index);
            match self.nodes[parameter].kind {
                ExprKind::Spread(rest) if index + 1 == parameters.len() => self.reinterpret(rest, Role::Parameter)?,
                ExprKind::Spread(_) => return self.fail(self.nodes[parameter].span.start, REST_MUST_BE_LAST),
                _ => self.reinterpret_element(parameter, Role::Parameter)?,
            }
        }
        self.describe_parameters(&mut record, parameters);
        self.advance();
        let function = self.function_body(record, parameters, outer, &checkpoint)?;
        Ok(self.node(start, ExprKind::Function(function)))
    }

    /// Parses the body of the function that has been entered, leaves it, and records it.
    fn function_body(
        &mut self,
        mut record: FunctionRecord,
        parameters: List<Expr>,
        outer: Context,
        checkpoint: &Checkpoint,
    ) -> Parsed<Id<Function>> {
        let is_simple = record.has_simple_parameters;
        let body_start = self.start();
        if !is_simple {
            self.scopes.open(ScopeKind::Body, body_start);
            self.context.var_scope = self.scopes.level();
        }
        let statements = if record.kind == FunctionKind::Arrow && !self.at(TokenKind::LeftBrace) {
            self.context.allows_in = record.allows_in;
            let value = self.assignment()?;
            let statement = self.statement_node(body_start, StmtKind::Return(Some(value)));
            self.nodes.add_list(&[statement.0])
        } else {
            self.expect(TokenKind::LeftBrace)?;
            let statements = self.statements_with_directives(TokenKind::RightBrace, is_simple)?;
            self.advance();
            statements
        };
        record.end = self.previous_end;
        record.is_strict = self.context.is_strict;
        if record.is_strict && !outer.is_strict {
            self.check_head_as_strict(&record, parameters)?;
        }
        if let Some(offset) = self.context.duplicate_parameter
            && (record.is_strict || !is_simple || record.kind != FunctionKind::Normal)
        {
            return self.fail(offset, "Duplicate parameter name not allowed in this context");
        }
        let body_scope = (!is_simple).then(|| self.close_body_scope());
        let first_free = self.scopes.current().first_reference;
        let scope = self.close_function_scope(record.kind, record.name.filter(|_| record.binds_name), is_simple);
        self.context = outer;
        record.uses_home_object = self.nodes[scope].uses_home_object;
        record.contains_eval = self.nodes[scope].contains_eval;
        let mut body = Some(Body { parameters, statements, scope, body_scope });
        if self.replay.is_none() {
            record.is_eager |= self.are_all_eager;
            let free_start = self.free_references.len() as u32;
            self.free_references.extend_from_slice(&self.scopes.references[first_free..]);
            self.functions.push(RecordedFunction { record, free: free_start..self.free_references.len() as u32 });
            if !record.is_eager {
                self.nodes.rewind(checkpoint);
                body = None;
            }
        }
        Ok(self.nodes.add(Function { record, body }))
    }

    /// `"use strict"` in a body applies to the name and the parameters before it.
    fn check_head_as_strict(&mut self, record: &FunctionRecord, parameters: List<Expr>) -> Parsed<()> {
        for index in 0..parameters.len() {
            if let Expr { kind: ExprKind::Identifier(name), span, .. } = self.nodes[self.nodes.item(parameters, index)]
            {
                self.check_binding(name, span.start)?;
            }
        }
        match record.name {
            Some(name) if name != Atom::AWAIT => self.check_binding(name, record.start),
            _ => Ok(()),
        }
    }

    /// Parses a directive prologue and the statements after it, up to `end`.
    pub(super) fn statements_with_directives(&mut self, end: TokenKind, may_turn_strict: bool) -> Parsed<List<Stmt>> {
        let mark = self.items.len();
        let mut octal_escape = None;
        while self.at(TokenKind::String) {
            let token = *self.token();
            let statement = self.statement_list_item()?;
            self.items.push(statement.0);
            let StmtKind::Expression(expression) = self.nodes[statement].kind else { break };
            if !matches!(self.nodes[expression].kind, ExprKind::String) {
                break;
            }
            if token.is_legacy_octal {
                octal_escape = Some(token.start);
            }
            if matches!(token.span().of(self.lexer.source), b"'use strict'" | b"\"use strict\"") {
                if !may_turn_strict {
                    return self.fail(
                        token.start,
                        "Illegal 'use strict' directive in function with non-simple parameter list",
                    );
                } else if let Some(offset) = octal_escape {
                    return self.fail(offset, OCTAL_ESCAPE);
                }
                self.context.is_strict = true;
            }
        }
        self.statements_until(end, mark)
    }
}
