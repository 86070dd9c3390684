//! The runtime's view of the heap: typed pointers, fields with barriers, tracing and collection.
//!
//! Stacks are scanned conservatively, so a [`Gc`] or a value in a local keeps its cell alive. One in Rust's own heap (a
//! `Vec`, a `Box`) does not, unless that container is traced. Use [`crate::Array::list`] for a growing list.

mod collect;
mod image;
mod pointer;
mod record;
mod trace;

pub use image::{Image, Relocation, Unfreezable};
pub use pointer::{Field, Gc, Reference};
pub(crate) use record::{Class, RecordCell};
pub use record::{Payload, Record};
pub use trace::{Trace, Tracer};

/// Checks at build time that the named fields of a cell are where generated code expects them.
macro_rules! same_layout {
    ($ours:ty, $theirs:ty: $($field:ident),*) => {
        const _: () = {
            $(assert!(std::mem::offset_of!($ours, $field) == std::mem::offset_of!($theirs, $field));)*
        };
    };
}
pub(crate) use same_layout;
