//! The top level of scripts, `eval` code and modules.

use std::sync::Arc;

use hashbrown::HashSet;
use tierce_syntax::ast::{Ast, Program, Root, Span, StmtId, StmtKind};
use tierce_syntax::scope::{ScopeKind, Variable, VariableKind};
use tierce_syntax::{Atom, ModuleRecord};

use super::coroutine::CoroutineKind;
use super::outer::Storage;
use super::scopes::Placement;
use super::variables::VarHome;
use super::{Generator, OuterScope, YES};
use crate::{CompileError, CompileOptions, Constant, FunctionTemplate, Register, Source};

pub(crate) fn program(
    ast: &Arc<Ast>,
    source: Arc<Source>,
    outer: Option<Arc<OuterScope>>,
    is_async: bool,
    options: &CompileOptions,
) -> Result<Arc<FunctionTemplate>, CompileError> {
    let Root::Program(program) = &ast.root else { unreachable!("a whole source parses to a program") };
    let span = Span { start: 0, end: source.text.len() as u32 };
    let template =
        FunctionTemplate { outer, ..FunctionTemplate::synthetic(source, ast.script.clone(), span, program.is_strict) };
    let bytecode = Generator::run(&template, Some(ast), options, |generator| match &program.module {
        Some(record) => generator.module(program, record),
        None if is_async => {
            let coroutine = generator.create_coroutine(CoroutineKind::Async);
            generator.settling(coroutine, |generator| generator.script_or_eval(program));
        }
        None => generator.script_or_eval(program),
    })?;
    template.set_bytecode(bytecode);
    Ok(Arc::new(template))
}

/// A module's own variables that it exports, in the order of their cells.
pub(crate) fn exported_variables(record: &ModuleRecord) -> Vec<Atom> {
    let mut names: Vec<Atom> = record.exports.iter().map(|export| export.local).collect();
    names.sort_unstable();
    names.dedup();
    names
}

impl Generator<'_> {
    fn script_or_eval(&mut self, program: &Program) {
        let is_script = self.nodes[program.scope].kind == ScopeKind::Script;
        let lives_elsewhere = |variable: &Variable| is_script || (!program.is_strict && !variable.kind.is_lexical());
        self.completion = Some(self.undefined());
        self.enter_scope_with(program.scope, false, 0, &|variable| {
            if lives_elsewhere(variable) { Placement::Elsewhere } else { Placement::Anywhere }
        });
        let variables: Vec<&Variable> =
            self.nodes.variables(program.scope).iter().filter(|v| lives_elsewhere(v)).collect();
        self.declare_outside(program, &variables, is_script);
        self.hoist_functions(program.statements);
        self.body_and_return(program.scope, program.statements);
    }

    /// Declares the variables that outlive a script or an `eval`.
    fn declare_outside(&mut self, program: &Program, variables: &[&Variable], is_script: bool) {
        let function_name = |statement: StmtId| match self.nodes[statement].kind {
            StmtKind::Function { name, .. } => Some(name),
            _ => None,
        };
        let function_names: HashSet<Atom> = self.nodes.list(program.statements).filter_map(function_name).collect();
        let mut globals: [Vec<Constant>; 5] = Default::default();
        for &&Variable { name, kind, .. } in variables {
            match self.eval_var_home(name) {
                VarHome::Blocked if kind == VariableKind::Var => {
                    let message = format!("Identifier '{}' has already been declared", self.text(name));
                    return self.fail(CompileError::Syntax { message, offset: 0 });
                }
                VarHome::Blocked | VarHome::Declared(_) => {}
                VarHome::Object(environment, slot) => self.with_temporaries(|this| {
                    let object = this.temporary();
                    this.load_slot(object, environment, slot, YES);
                    runtime!(this, DeclareEvalVariable(object, this.name(name)));
                }),
                VarHome::Global => {
                    let [functions, vars, block_functions, lets, consts] = &mut globals;
                    let list = match kind {
                        VariableKind::Var if function_names.contains(&name) => functions,
                        VariableKind::Var => vars,
                        VariableKind::BlockFunctionVar => block_functions,
                        VariableKind::Const => consts,
                        _ => lets,
                    };
                    list.push(Constant::String(self.text(name)));
                }
            }
        }
        if globals.iter().any(|names| !names.is_empty()) {
            let [functions, vars, block_functions, lets, consts] =
                globals.map(|names| self.code.constant(Constant::List(names.into())));
            runtime!(self, DeclareGlobals(functions, vars, block_functions, lets, consts, !is_script));
        }
    }

    /// See [`crate::ModuleTemplate::body`].
    fn module(&mut self, program: &Program, record: &ModuleRecord) {
        self.prologue.parameter_count = 2;
        let (cells, module) = (self.temporary(), self.temporary());
        let exported = exported_variables(record);
        self.enter_scope_with(program.scope, false, 1, &|variable| {
            let is_shared = variable.kind == VariableKind::Import || exported.binary_search(&variable.name).is_ok();
            if is_shared { Placement::Cell } else { Placement::Anywhere }
        });
        self.add_hidden(Atom::THIS, Storage::Absent);
        self.add_hidden(Atom::MODULE, Storage::Slot(0));
        self.initialize(Atom::MODULE, module);
        let imported = record.imports.iter().map(|import| import.local);
        for (index, name) in exported.iter().copied().chain(imported).enumerate() {
            self.with_temporaries(|this| this.receive_cell(name, cells, index as i32));
        }
        self.hoist_functions(program.statements);
        let coroutine = self.create_coroutine(CoroutineKind::Async);
        self.suspend_at_start(coroutine);
        let run = |this: &mut Self| this.body_and_return(program.scope, program.statements);
        if record.has_top_level_await { self.settling(coroutine, run) } else { run(self) }
    }

    fn receive_cell(&mut self, name: Atom, cells: Register, index: i32) {
        let Some(found) = self.find(name) else { return };
        let Storage::Cell(slot) = found.declared.storage else { return };
        let cell = self.temporary();
        emit!(self, LoadInt { dst: cell, value: index });
        emit!(self, GetElement { dst: cell, object: cells, key: cell, site: self.code.site() });
        self.store_slot(found.environment, slot, cell);
        if found.declared.kind == VariableKind::Var {
            emit!(self, SetBinding { binding: cell, src: self.undefined() });
        }
    }
}
