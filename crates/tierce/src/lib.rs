//! An embeddable JavaScript engine with an optimizing compiler.
//!
//! ```
//! use tierce::{Function, Runtime};
//!
//! let mut js = Runtime::new();
//! js.define("add", |a: f64, b: f64| a + b)?;
//! let twice: Function = js.eval("x => add(x, x)")?;
//! assert_eq!(twice.call::<f64>(&mut js, (21,))?, 42.0);
//! # Ok::<(), tierce::Error>(())
//! ```
#![warn(missing_docs)]

mod builder;
mod context;
mod convert;
mod error;
mod fiber;
mod handles;
mod host;
mod limits;
mod modules;
mod promise;
mod runtime;
mod script;
mod tasks;
mod watchdog;

pub use builder::{Builder, Dump, Stress, Tier};
pub use context::Context;
pub use convert::{Arguments, FromJs, IntoJs, Lossy, Null, Rest, Utf16};
pub use error::{Error, ErrorKind, Position, Result};
pub use handles::{Function, Object, Value};
pub use host::{HostFunction, This};
pub use limits::InterruptHandle;
pub use modules::{Attributes, Module, ModuleLoader, ModuleSource};
pub use promise::Promise;
pub use runtime::Runtime;
pub use script::Script;
use tierce_vm as vm;
