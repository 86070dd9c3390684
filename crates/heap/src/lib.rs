//! Allocation and collection. This crate knows cells and their headers, and nothing of what they hold.
//!
//! The heap never moves a cell. It is generational by sticky marks: a cell that survives one collection stays marked,
//! and so old, until a full collection. A young collection marks from the roots and from the old cells that the write
//! barrier remembered. Nothing is swept: the allocator finds free runs between the marks as it goes.
//!
//! The owner drives a collection: [`Heap::begin`], mark the roots, trace what [`Marker::pop`] gives, clear weak
//! references, [`Heap::finish`].

mod block;
mod collection;
mod header;
mod image;
mod large;
mod marker;
mod pool;
mod signal;
mod space;
mod starter;

pub use collection::Scope;
pub use header::{CellHeader, CellPointer};
pub use image::{CellImage, Place};
pub use marker::{Marker, prefetch};
pub use signal::{Request, Signal};
pub use space::{Finalizer, Heap};
