//! Source text to syntax trees, scopes and early errors.
//!
//! [`parse`] reads a whole source once. It finds every early error and leaves a [`FunctionRecord`] for each function,
//! but keeps only the bodies that will surely run at once. [`parse_function`] reads one body again when it is needed,
//! and steps over the functions inside it by their records. Both are the same parser.
//!
//! A tree ([`ast::Ast`]) is a set of flat arenas whose nodes name each other by index. Dropping a body is therefore a
//! truncation, no walk is needed to free a tree however deep, and a tree is owned and `Send`.

pub mod ast;
mod error;
mod lexer;
mod names;
mod parser;
mod saved;
pub mod scope;
mod script;
mod text;

pub use error::{Error, ErrorKind, Limits, Location, StackLimit, locate};
pub use lexer::literal::{bigint_digits, cooked_template, raw_template, string_value};
pub use names::{Atom, Names};
pub use parser::{DynamicFunction, EvalContext, Goal, Options, parse, parse_again, parse_function};
pub use saved::LoadError;
pub use script::{
    Export, FunctionKind, FunctionRecord, Import, ImportName, ModuleRecord, ModuleRequest, ReExport, Script,
};
pub use text::{Text, utf16_to_wtf8};
