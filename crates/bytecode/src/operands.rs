//! The types of operands. An operand's type is its role, from which liveness and disassembly follow.

use crate::RuntimeFunction;

/// An index from the start of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Register(pub u16);

impl Register {
    /// The running function. Always live, never written.
    pub const CALLEE: Register = Register(2);
    pub const THIS: Register = Register(3);
    pub const FIRST_PARAMETER: Register = Register(4);

    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The registers `first..first + count`, all read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Registers {
    pub first: Register,
    pub count: u16,
}

/// The start of a callee's frame: two reserved registers at `base`, then the callee, `this` and the arguments.
///
/// The call destroys every register from `base` up, except the callee and a `this` that is an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Window {
    pub base: Register,
    pub argument_count: u16,
}

impl Window {
    #[inline(always)]
    pub const fn callee(self) -> Register {
        Register(self.base.0 + Register::CALLEE.0)
    }

    #[inline(always)]
    pub const fn this(self) -> Register {
        Register(self.base.0 + Register::THIS.0)
    }

    #[inline(always)]
    pub const fn argument(self, index: u16) -> Register {
        Register(self.base.0 + Register::FIRST_PARAMETER.0 + index)
    }
}

/// A jump, in 16-bit words from the start of its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Target(pub i32);

impl Target {
    pub const fn from(self, pc: u32) -> u32 {
        pc.wrapping_add_signed(self.0)
    }
}

macro_rules! feedback_offsets {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        ///
        /// This is a byte offset into the function's feedback.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(transparent)]
        pub struct $name(pub u32);
    )*};
}

feedback_offsets! {
    /// One word that holds a [`crate::Constant`] as a value.
    Const,
    /// One byte of facts about an operation's operands.
    Hint,
    /// One word that holds a value, at first a hole.
    Memo,
    /// Two words: one of plain bits, then one that holds a value. Both start as zero.
    Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u16)]
pub enum Comparison {
    Equal,
    StrictEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

/// A result of `typeof`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u16)]
pub enum TypeName {
    Undefined,
    Object,
    Boolean,
    Number,
    String,
    Symbol,
    Function,
    BigInt,
}

/// A boolean in a whole word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Flag(u16);

impl Flag {
    pub const fn new(value: bool) -> Flag {
        Flag(value as u16)
    }

    #[inline(always)]
    pub const fn get(self) -> bool {
        self.0 != 0
    }
}

/// Any operand, with its role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// Written, after all reads, and only if the instruction neither throws nor jumps.
    Out(Register),
    In(Register),
    /// Read, and written as `Out` is.
    InOut(Register),
    Registers(Registers),
    /// A window that is read whole.
    Window(Window),
    /// A window whose `this` is not read.
    BareWindow(Window),
    Target(Target),
    Const(Const),
    Hint(Hint),
    Memo(Memo),
    Site(Site),
    Int(i32),
    Short(u16),
    Index(u32),
    Flag(Flag),
    Comparison(Comparison),
    TypeName(TypeName),
    Runtime(RuntimeFunction),
}

/// The type that stores each role.
pub(crate) mod role {
    pub use super::{Comparison, Const, Flag, Hint, Memo, Registers, Site, Target, TypeName, Window};
    pub type Out = super::Register;
    pub type In = super::Register;
    pub type InOut = super::Register;
    pub type BareWindow = super::Window;
    pub type Int = i32;
    pub type Short = u16;
    pub type Index = u32;
    pub type Runtime = crate::RuntimeFunction;
}
