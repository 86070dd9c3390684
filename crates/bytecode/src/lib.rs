//! The bytecode of the tierce JavaScript engine, and its generator.

mod encoding;
mod families;
mod function;
mod liveness;
mod operands;
mod ops;
mod runtime_function;
mod template;

pub use encoding::{Instructions, Op};
pub use families::*;
pub use function::*;
pub use liveness::{Liveness, RegisterSet};
pub use operands::{Comparison, Const, Flag, Hint, Memo, Operand, Register, Registers, Site, Target, TypeName, Window};
pub use ops::{Instruction, Opcode, op};
pub use runtime_function::*;
pub use template::*;
