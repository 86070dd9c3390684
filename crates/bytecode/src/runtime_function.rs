//! Operations too rare or too large to be instructions. Each takes values and gives one.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u16)]
pub enum RuntimeFunction {
    /// `(object, key)`
    DeleteProperty,
}
