//! Memory layouts that the runtime and generated code must agree on.
//!
//! The structs here are made of plain words and are never instantiated: compilers take `offset_of!` from them, and
//! the runtime asserts at build time that its typed structs match. That lets a compiler know where a field is
//! without being able to read one.

pub mod allocator;
pub mod cells;
pub mod frame;
pub mod header;
pub mod value;

pub use header::{CellKind, Elements, Header, ShapeId, TypedKind};
