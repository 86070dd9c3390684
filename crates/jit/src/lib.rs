//! The baseline and optimizing compilers of the tierce JavaScript engine.
//!
//! Neither can see the heap. [`baseline`] turns bytecode into code that reads its feedback as it runs, and so serves
//! every runtime. [`optimize`] speculates from a snapshot of one runtime. Both build on `emit`, the code sequences that know how values and cells are laid out, and on
//! [`Stubs`], the code that the whole process shares.

pub mod baseline;
mod emit;
pub mod optimize;
mod stubs;

pub use stubs::{SavedRegisters, Stubs};
