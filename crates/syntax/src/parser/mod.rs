//! The recursive-descent parser: its entry points, its state, and the handling of tokens and errors.

mod class;
mod expression;
mod function;
mod literal;
mod module;
mod pattern;
mod primary;
mod scopes;
mod statement;

use std::sync::Arc;

use crate::ast::{Ast, Expr, ExprId, ExprKind, List, Nodes, Program, Root, Span, Stmt, StmtId, StmtKind};
use crate::lexer::Lexer;
use crate::lexer::token::{Token, TokenKind};
use crate::scope::{Reference, ScopeKind};
use crate::script::RecordedFunction;
use crate::{Atom, Error, ErrorKind, FunctionKind, FunctionRecord, Limits, Names, Script};
use scopes::Scopes;

/// Offsets are 32 bits, with room to spare for sums.
const MAX_SOURCE_LENGTH: usize = 1 << 30;

/// Before the first token, this comment says that every function is about to be called.
const CALLED_ON_LOAD: &[u8] = b"//# allFunctionsCalledOnLoad";

/// How much source is read between two questions to [`Limits::stop`].
const POLL_INTERVAL: u32 = 32 << 10;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub limits: Limits<'a>,
    /// Whether `%Name(arguments)` is an expression.
    pub allow_natives: bool,
}

/// What a source is to be read as.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    Script,
    /// A script in which `await` is an operator.
    AsyncScript,
    Module,
    Eval(EvalContext<'a>),
    /// A script whose one statement is the function, as an expression.
    DynamicFunction(DynamicFunction),
}

/// What the place of an `eval` call allows. The default is an indirect call's.
#[derive(Clone, Copy, Default)]
pub struct EvalContext<'a> {
    pub is_strict: bool,
    /// The nearest function that is not an arrow.
    pub function: Option<FunctionKind>,
    /// Whether a private name, given with its `#`, is in scope.
    pub has_private_name: Option<NameTest<'a>>,
}

type NameTest<'a> = &'a dyn Fn(&[u8]) -> bool;

/// A function made by `Function` or one of its relatives.
#[derive(Clone, Copy, Debug)]
pub struct DynamicFunction {
    /// Where the parameter list must close, or the parameters and the body have run into each other.
    parameters_end: u32,
}

impl DynamicFunction {
    /// Builds the source to parse.
    ///
    /// <https://tc39.es/ecma262/#sec-createdynamicfunction>
    pub fn assemble(is_async: bool, is_generator: bool, parameters: &[u8], body: &[u8]) -> (Arc<[u8]>, Self) {
        let prefix: &[u8] = if is_async { b"async " } else { b"" };
        let star: &[u8] = if is_generator { b"*" } else { b"" };
        let head = [prefix, b"function", star, b" anonymous(", parameters, b"\n)"].concat();
        ([&head, &b" {\n"[..], body, b"\n}"].concat().into(), Self { parameters_end: head.len() as u32 })
    }
}

/// Checks a whole source, and returns its top level with the functions that look about to be called.
pub fn parse(source: Arc<[u8]>, goal: Goal<'_>, options: Options<'_>) -> Result<Ast, Error> {
    if source.len() > MAX_SOURCE_LENGTH {
        return Err(Error::syntax(0, "Source text is longer than 1 GiB"));
    }
    let is_module = matches!(goal, Goal::Module);
    let mut parser = Parser::new(&source, Names::predefined(), is_module, options);
    parser.advance();
    parser.are_all_eager = memchr::memmem::find(&source[..parser.start() as usize], CALLED_ON_LOAD).is_some();
    let program = parser.program(goal);
    let program = parser.conclude(program)?;
    let Parser { lexer, nodes, mut functions, free_references, .. } = parser;
    functions.sort_unstable_by_key(|function| function.record.entry);
    let names = lexer.names;
    let script = Script { source, names, is_module, allow_natives: options.allow_natives, functions, free_references };
    Ok(Ast { script: Arc::new(script), nodes, root: Root::Program(program) })
}

/// Parses one function of a checked source again. Only a limit can make this fail.
pub fn parse_function(script: &Arc<Script>, record: &FunctionRecord, limits: Limits<'_>) -> Result<Ast, Error> {
    replay(script, limits, |parser| parser.function_again(record).map(Root::Function))
}

/// Parses the top level of a checked classic script again.
pub fn parse_again(script: &Arc<Script>, limits: Limits<'_>) -> Result<Ast, Error> {
    replay(script, limits, |parser| {
        parser.drop_records_before(0);
        parser.advance();
        parser.program(Goal::Script).map(Root::Program)
    })
}

fn replay(
    script: &Arc<Script>,
    limits: Limits<'_>,
    parse: impl FnOnce(&mut Parser<'_>) -> Parsed<Root>,
) -> Result<Ast, Error> {
    let options = Options { limits, allow_natives: script.allow_natives };
    let mut parser = Parser::new(&script.source, script.names.clone(), script.is_module, options);
    parser.replay = Some(function::Replay { script, ahead: &script.functions });
    let root = parse(&mut parser);
    Ok(Ast { script: script.clone(), root: parser.conclude(root)?, nodes: parser.nodes })
}

/// The parser holds the error, which keeps every result small enough for registers.
struct Failed;

type Parsed<T> = Result<T, Failed>;

/// What changes from one function to the next. An offset of zero means "nowhere".
#[derive(Clone, Copy, Default)]
struct Context {
    is_strict: bool,
    /// Whether `yield` is an operator.
    is_generator: bool,
    /// Whether `await` is an operator.
    is_async: bool,
    is_static_block: bool,
    allows_in: bool,
    allows_return: bool,
    /// The nearest function that is not an arrow, which decides on `new.target`, `super` and `arguments`.
    this_function: Option<FunctionKind>,
    /// Whether this code may run more than once in one call of its function.
    may_repeat: bool,
    allows_break: bool,
    allows_continue: bool,
    first_label: usize,
    var_scope: usize,
    duplicate_parameter: Option<u32>,
    /// The ends of the last of each, to tell afterwards whether a parameter list held one.
    last_yield: u32,
    last_await: u32,
    last_await_identifier: u32,
    last_own_eval: u32,
}

struct Label {
    name: Atom,
    is_loop: bool,
    start: u32,
    /// Where the labelled statement starts.
    body_start: u32,
}

struct Parser<'s> {
    lexer: Lexer<'s>,
    previous_end: u32,
    nodes: Nodes,
    /// The items of all the lists being parsed, innermost last.
    items: Vec<u32>,
    context: Context,
    scopes: Scopes,
    labels: Vec<Label>,
    /// Uses of private names that no class has claimed yet, with their offsets.
    private_uses: Vec<(Atom, u32)>,
    /// Faults of the literals being parsed, which stand unless a literal turns out to be a pattern.
    unless_pattern: Vec<(u32, &'static str)>,
    /// A function that starts here looks about to be called.
    eager_start: u32,
    are_all_eager: bool,
    /// Where the last `)` of a function's parameters ended, for the function at the top.
    outermost_parameters_end: u32,
    functions: Vec<RecordedFunction>,
    free_references: Vec<Reference>,
    /// Set when parsing a function again.
    replay: Option<function::Replay<'s>>,
    /// The entry of the next recorded function, when parsing again.
    next_entry: u32,
    is_module: bool,
    options: Options<'s>,
    next_poll: u32,
    is_stopped: bool,
    error: Option<Error>,
}

impl<'s> Parser<'s> {
    fn new(source: &'s [u8], names: Arc<Names>, is_module: bool, options: Options<'s>) -> Self {
        Self {
            lexer: Lexer::new(source, names, !is_module),
            previous_end: 0,
            nodes: Nodes::default(),
            items: Vec::new(),
            context: Context { allows_in: true, ..Context::default() },
            scopes: Scopes::default(),
            labels: Vec::new(),
            private_uses: Vec::new(),
            unless_pattern: Vec::new(),
            eager_start: u32::MAX,
            are_all_eager: false,
            outermost_parameters_end: 0,
            functions: Vec::new(),
            free_references: Vec::new(),
            replay: None,
            next_entry: u32::MAX,
            is_module,
            options,
            next_poll: POLL_INTERVAL,
            is_stopped: false,
            error: None,
        }
    }

    fn conclude<T>(&mut self, parsed: Parsed<T>) -> Result<T, Error> {
        if self.is_stopped {
            return Err(Error {
                kind: ErrorKind::Stopped,
                message: "Parsing was stopped".into(),
                offset: self.start(),
            });
        }
        let parsed = parsed.map_err(|Failed| self.error.take().expect("a failure records its error"))?;
        self.nodes.assignments.sort_unstable();
        Ok(parsed)
    }

    fn program(&mut self, goal: Goal<'_>) -> Parsed<Program> {
        let mut module = None;
        let statements = match goal {
            Goal::Script | Goal::AsyncScript => {
                self.context.is_async = matches!(goal, Goal::AsyncScript);
                self.scopes.open(ScopeKind::Script, 0);
                self.statements_with_directives(TokenKind::End, true)?
            }
            Goal::Eval(context) => {
                self.scopes.open(ScopeKind::Eval, 0);
                self.context.is_strict = context.is_strict;
                self.context.this_function = context.function;
                let statements = self.statements_with_directives(TokenKind::End, true)?;
                if let Some(has_private_name) = context.has_private_name {
                    self.private_uses.retain(|&(name, _)| !has_private_name(self.lexer.names.bytes(name)));
                }
                statements
            }
            Goal::Module => {
                self.scopes.open(ScopeKind::Module, 0);
                let (statements, record) = self.module()?;
                module = Some(record);
                statements
            }
            Goal::DynamicFunction(DynamicFunction { parameters_end }) => {
                self.scopes.open(ScopeKind::Script, 0);
                let function = self.dynamic_function()?;
                if self.outermost_parameters_end != parameters_end {
                    return self.fail(self.outermost_parameters_end, "Arg string terminates parameters early");
                }
                self.expect(TokenKind::End)?;
                let statement = self.statement_node(0, StmtKind::Expression(function));
                self.nodes.add_list(&[statement.0])
            }
        };
        if let Some(&(name, offset)) = self.private_uses.first() {
            return self.fail_naming(offset, "Private field '{}' must be declared in an enclosing class", name);
        }
        Ok(Program { statements, scope: self.close_program_scope(), is_strict: self.context.is_strict, module })
    }

    #[inline(always)]
    fn token(&self) -> &Token {
        &self.lexer.token
    }

    #[inline(always)]
    fn kind(&self) -> TokenKind {
        self.lexer.token.kind
    }

    #[inline(always)]
    fn start(&self) -> u32 {
        self.lexer.token.start
    }

    #[inline(always)]
    fn at(&self, kind: TokenKind) -> bool {
        self.kind() == kind
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.previous_end = self.lexer.token.end;
        self.lexer.advance();
        if self.previous_end >= self.next_poll {
            self.poll();
        }
    }

    /// Stopping makes every further token invalid, which unwinds the parse.
    #[cold]
    fn poll(&mut self) {
        let size = self.nodes.size()
            + self.lexer.names.size()
            + size_of_val(&*self.scopes.references)
            + size_of_val(&*self.functions)
            + size_of_val(&*self.free_references);
        self.is_stopped = self.is_stopped || self.options.limits.stop.is_some_and(|stop| stop(size));
        if self.is_stopped {
            self.lexer.reject("");
        } else {
            self.next_poll = self.previous_end + POLL_INTERVAL;
        }
    }

    #[inline(always)]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    fn eat_word(&mut self, word: Atom) -> bool {
        self.token().is_word(word) && self.eat(TokenKind::Identifier)
    }

    #[inline(always)]
    fn expect(&mut self, kind: TokenKind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { self.unexpected() }
    }

    fn expect_word(&mut self, word: Atom) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.unexpected() }
    }

    /// Whether a semicolon is here, or may be inserted.
    #[inline]
    fn at_statement_end(&self) -> bool {
        matches!(self.kind(), TokenKind::Semicolon | TokenKind::RightBrace | TokenKind::End)
            || self.token().follows_newline
    }

    #[inline]
    fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) || self.at_statement_end() { Ok(()) } else { self.unexpected() }
    }

    #[inline(always)]
    fn check_stack(&mut self) -> Parsed<()> {
        if self.options.limits.stack.is_reached() { self.too_deep() } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn too_deep(&mut self) -> Parsed<()> {
        self.error = Some(Error::too_deep(self.start()));
        Err(Failed)
    }

    #[cold]
    #[inline(never)]
    fn fail<T>(&mut self, offset: u32, message: &str) -> Parsed<T> {
        self.error = Some(Error::syntax(offset, message));
        Err(Failed)
    }

    /// Fails with `name` in place of the `{}` in the message.
    #[cold]
    #[inline(never)]
    fn fail_naming<T>(&mut self, offset: u32, message: &str, name: Atom) -> Parsed<T> {
        self.fail(offset, &message.replace("{}", &self.lexer.names.display(name)))
    }

    #[cold]
    #[inline(never)]
    fn unexpected<T>(&mut self) -> Parsed<T> {
        let token = *self.token();
        let text = String::from_utf8_lossy(token.span().of(self.lexer.source));
        let message = match token.kind {
            TokenKind::Invalid => self.lexer.problem,
            TokenKind::End => "Unexpected end of input",
            TokenKind::Number | TokenKind::BigInt => "Unexpected number",
            TokenKind::String => "Unexpected string",
            TokenKind::TemplatePart | TokenKind::TemplateEnd => "Unexpected template string",
            TokenKind::EscapedKeyword => "Keyword must not contain escaped characters",
            TokenKind::Enum => "Unexpected reserved word",
            TokenKind::Identifier | TokenKind::PrivateName => &format!("Unexpected identifier '{text}'"),
            _ => &format!("Unexpected token '{text}'"),
        };
        self.fail(token.start, message)
    }

    /// Makes an expression that ends with the last token.
    #[inline(always)]
    fn node(&mut self, start: u32, kind: ExprKind) -> ExprId {
        self.nodes.add(Expr { kind, span: Span { start, end: self.previous_end }, is_parenthesized: false })
    }

    #[inline(always)]
    fn statement_node(&mut self, start: u32, kind: StmtKind) -> StmtId {
        self.nodes.add(Stmt { kind, start })
    }

    /// Makes a list of the items pushed since there were `mark`.
    #[inline]
    fn finish_list<T>(&mut self, mark: usize) -> List<T> {
        let list = self.nodes.add_list(&self.items[mark..]);
        self.items.truncate(mark);
        list
    }

    /// Parses with `in` as an operator again, as it is inside any brackets.
    #[inline(always)]
    fn allowing_in<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.context.allows_in, true);
        let parsed = parse(self);
        self.context.allows_in = outer;
        parsed
    }
}
