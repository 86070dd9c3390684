//! Code sequences that both compilers emit: all that knows the bits of a value or the layout of a cell.

mod cells;
mod frames;
pub mod offset;
mod types;
mod values;

pub use cells::{CellOps, element, field, vm_field};
pub use frames::{pad_arguments, throw_stack_overflow};
pub use types::Type;
pub use values::{ValueOps, conditions, holds};
