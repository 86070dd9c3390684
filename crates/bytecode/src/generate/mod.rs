//! Syntax trees to bytecode, one function at a time and in one walk.
//!
//! Registers are a stack: variables of the open scopes at the bottom, temporaries above. Failures are rare and sticky:
//! the walk notes the first one and unwinds without emitting more, which keeps results out of every signature.

/// Emits an instruction. Its operands are evaluated first, so they may use the generator too.
macro_rules! emit {
    ($generator:expr, $op:ident $operands:tt) => {{
        let op = $crate::op::$op $operands;
        $generator.code.emit(op)
    }};
}

/// Emits an instruction that may jump to a label.
macro_rules! jump {
    ($generator:expr, $label:expr, $op:ident { $($operands:tt)* }) => {{
        let op = $crate::op::$op { $($operands)*, target: $crate::Target(0) };
        $generator.code.emit_jump(op, $label)
    }};
}

/// Calls a runtime function with anything that converts to an [`Argument`]. The result may be dropped.
macro_rules! runtime {
    ($generator:expr, $function:ident($($argument:expr),*)) => {{
        let arguments = [$($crate::generate::Argument::from($argument)),*];
        $generator.runtime(None, $crate::RuntimeFunction::$function, &arguments)
    }};
    ($generator:expr, $dst:expr => $function:ident($($argument:expr),*)) => {{
        let arguments = [$($crate::generate::Argument::from($argument)),*];
        $generator.runtime(Some($dst), $crate::RuntimeFunction::$function, &arguments)
    }};
}

mod assignment;
mod call;
mod class;
mod condition;
mod control;
mod coroutine;
mod emitter;
mod expression;
mod function;
mod iteration;
mod literal;
mod outer;
mod pattern;
mod program;
mod scopes;
mod statement;
mod variables;

use std::sync::{Arc, LazyLock};

use hashbrown::HashMap;
use tierce_syntax::Atom;
use tierce_syntax::ast::{Ast, ExprId, Nodes, Span};

use crate::{
    Bytecode, CompileError, CompileOptions, Const, Constant, Flag, FunctionTemplate, Memo, Prologue, Register,
    Registers,
};
use crate::{RuntimeFunction, Task, Text};
use emitter::{Emitter, Label};
pub(crate) use function::{function, lone_function};
pub(crate) use outer::OuterScope;
pub(crate) use program::{exported_variables, program};

/// How many steps of the walk lie between two questions to [`CompileOptions::stop`].
const POLL_INTERVAL: u32 = 4096;

const YES: Flag = Flag::new(true);
const NO: Flag = Flag::new(false);

struct Generator<'a> {
    template: &'a FunctionTemplate,
    /// Absent for code that has no source.
    ast: Option<&'a Arc<Ast>>,
    nodes: &'a Nodes,
    options: &'a CompileOptions<'a>,
    /// Inner functions that are about to be called, and the length of their source.
    batch: Vec<Arc<FunctionTemplate>>,
    batch_bytes: usize,
    code: Emitter,
    prologue: Prologue,
    /// A class body is strict inside a sloppy function, so this may differ from the template's.
    is_strict: bool,
    scopes: scopes::Scopes,
    controls: Vec<control::Control>,
    /// The labels of the statement about to be generated.
    pending_labels: Vec<Atom>,
    coroutine: Option<coroutine::Coroutine>,
    /// Holds the completion value of a script or an `eval`.
    completion: Option<Register>,
    /// What the innermost `using` declarations add to.
    disposables: Option<Register>,
    /// Where the innermost optional chain goes when it is cut short.
    chain_exit: Option<Label>,
    /// The chains being walked, outermost link first.
    spine: Vec<ExprId>,
    /// A link of a chain that has been evaluated, for the next link to pick up.
    evaluated: Option<(ExprId, Register)>,
    names: HashMap<Atom, Const>,
    /// By name, and by whether it is for a store.
    global_memos: HashMap<(Atom, bool), Memo>,
    iteration_memo: Option<Memo>,
    this_properties: Vec<Atom>,

    steps: u32,
    failure: Option<CompileError>,
}

/// An argument of a runtime function.
#[derive(Clone, Copy)]
enum Argument {
    Register(Register),
    Const(Const),
    Int(i32),
    Boolean(bool),
    Undefined,
}

impl From<Register> for Argument {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl From<Option<Register>> for Argument {
    fn from(register: Option<Register>) -> Self {
        register.map_or(Self::Undefined, Self::Register)
    }
}

impl From<Const> for Argument {
    fn from(constant: Const) -> Self {
        Self::Const(constant)
    }
}

impl From<bool> for Argument {
    fn from(value: bool) -> Self {
        Self::Boolean(value)
    }
}

impl From<crate::MethodRole> for Argument {
    fn from(role: crate::MethodRole) -> Self {
        Self::Int(role as i32)
    }
}

impl<'a> Generator<'a> {
    /// Runs `body` on a new generator for `template`, whose code is in `ast`.
    fn run(
        template: &'a FunctionTemplate,
        ast: Option<&'a Arc<Ast>>,
        options: &'a CompileOptions<'a>,
        body: impl FnOnce(&mut Self),
    ) -> Result<Bytecode, CompileError> {
        static NO_NODES: LazyLock<Nodes> = LazyLock::new(Nodes::default);
        // Boxed, since functions that are compiled at once nest on the native stack.
        let mut generator = Box::new(Generator {
            template,
            ast,
            nodes: ast.map_or_else(|| &*NO_NODES, |ast| &ast.nodes),
            options,
            batch: Vec::new(),
            batch_bytes: 0,
            code: Emitter::new(),
            prologue: Prologue::default(),
            is_strict: template.strict,
            scopes: scopes::Scopes::default(),
            controls: Vec::new(),
            pending_labels: Vec::new(),
            coroutine: None,
            completion: None,
            disposables: None,
            chain_exit: None,
            spine: Vec::new(),
            evaluated: None,
            names: HashMap::new(),
            global_memos: HashMap::new(),
            iteration_memo: None,
            this_properties: Vec::new(),
            steps: 0,
            failure: None,
        });
        generator.code.at(Span { start: template.span.start, end: template.span.start });
        body(&mut generator);
        generator.finish()
    }

    #[inline(never)]
    fn finish(mut self: Box<Self>) -> Result<Bytecode, CompileError> {
        self.must_stop();
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        debug_assert!(!self.code.is_reachable());

        Task::Functions(self.batch).run(self.options);

        Ok(self.code.finish(Bytecode {
            prologue: self.prologue,
            strict: self.template.strict,
            this_property_count: self.template.field_count.saturating_add(self.this_properties.len() as u16),
            ..Bytecode::default()
        }))
    }

    fn fail(&mut self, failure: CompileError) {
        self.failure.get_or_insert(failure);
    }

    #[cold]
    fn fail_as_too_deep(&mut self) {
        self.fail(CompileError::TooDeep { offset: self.code.point().max(self.template.span.start) });
    }

    /// Every cycle of the walk asks this.
    #[inline]
    fn must_stop(&mut self) -> bool {
        if self.options.limits().stack.is_reached() || self.code.is_out_of_registers {
            self.fail_as_too_deep();
        }
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(POLL_INTERVAL) && self.options.stop.is_some_and(|stop| stop(self.nodes.size())) {
            self.fail(CompileError::Stopped);
        }
        self.failure.is_some()
    }

    fn source(&self, span: Span) -> &'a [u8] {
        span.of(&self.template.script.source)
    }

    fn text(&self, name: Atom) -> Text {
        Text::from_wtf8(self.template.script.names.bytes(name))
    }

    fn name(&mut self, name: Atom) -> Const {
        if let Some(&constant) = self.names.get(&name) {
            return constant;
        }
        let constant = self.string(self.text(name));
        self.names.insert(name, constant);
        constant
    }

    fn string(&mut self, text: impl Into<Text>) -> Const {
        self.code.constant(Constant::String(text.into()))
    }

    #[inline]
    fn temporary(&mut self) -> Register {
        self.code.registers(1)
    }

    /// Gives back the registers that `body` takes.
    #[inline(always)]
    fn with_temporaries<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let top = self.code.top;
        let result = body(self);
        self.code.top = top;
        result
    }

    fn copy(&mut self, dst: Register, src: Register) {
        if dst != src {
            emit!(self, Move { dst, src });
        }
    }

    fn undefined(&mut self) -> Register {
        let dst = self.temporary();
        emit!(self, LoadUndefined { dst });
        dst
    }

    fn load_argument(&mut self, dst: Register, argument: Argument) {
        match argument {
            Argument::Register(src) => self.copy(dst, src),
            Argument::Const(constant) => emit!(self, LoadConst { dst, constant }),
            Argument::Int(value) => emit!(self, LoadInt { dst, value }),
            Argument::Boolean(value) => emit!(self, LoadBoolean { dst, value: Flag::new(value) }),
            Argument::Undefined => emit!(self, LoadUndefined { dst }),
        }
    }

    fn runtime(&mut self, dst: Option<Register>, function: RuntimeFunction, arguments: &[Argument]) {
        debug_assert_eq!(arguments.len(), function.arity(), "{function:?}");
        let top = self.code.top;
        let dst = dst.unwrap_or_else(|| self.temporary());
        let first = if let [Argument::Register(only)] = *arguments {
            only
        } else {
            let first = self.code.registers(arguments.len());
            (first.0..).zip(arguments).for_each(|(index, &argument)| self.load_argument(Register(index), argument));
            first
        };
        emit!(self, Runtime { dst, function, arguments: Registers { first, count: arguments.len() as u16 } });
        self.code.top = top;
    }

    fn throw_error(&mut self, constructor: RuntimeFunction, message: &str) {
        self.with_temporaries(|this| {
            let (error, constant) = (this.temporary(), this.string(message));
            emit!(this, LoadConst { dst: error, constant });
            this.runtime(Some(error), constructor, &[error.into()]);
            emit!(this, Throw { src: error });
        });
    }

    fn throw_type_error(&mut self, message: &str) {
        self.throw_error(RuntimeFunction::NewTypeError, message);
    }

    fn throw_reference_error(&mut self, message: &str) {
        self.throw_error(RuntimeFunction::NewReferenceError, message);
    }
}
