//! Analyses of a whole graph, and the rewrite that acts on them.

mod escape;
mod headers;
mod loops;
mod phis;
mod rewrite;
mod uses;

pub use escape::remove_allocations;
pub use headers::merge_shape_changes;
pub use loops::Loops;
pub use rewrite::rewrite;
pub use uses::{Use, find_uses};
