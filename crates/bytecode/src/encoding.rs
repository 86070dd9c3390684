//! Turns the op table into types that encode, decode and describe instructions.
//!
//! An instruction is a run of 16-bit words: its opcode, then its operands in order. A `pc` counts words.

use crate::Opcode;

/// The operands of one kind of instruction.
pub trait Op: Copy {
    const OPCODE: Opcode;
    /// The length of the instruction in words, opcode included.
    const LENGTH: usize = 1 + size_of::<Self>() / 2;

    /// Reads the operands of the instruction at `instruction`.
    ///
    /// # Safety
    /// That must be a whole instruction with this opcode.
    #[inline(always)]
    unsafe fn read(instruction: *const u16) -> Self {
        // SAFETY: the operands were written there from a `Self`, whose alignment is at most that of a word.
        unsafe { instruction.add(1).cast::<Self>().read() }
    }
}

/// A sequence of whole instructions.
#[derive(Clone, Debug, Default)]
pub struct Instructions {
    pub(crate) words: Vec<u16>,
}

impl Instructions {
    /// The `pc` of the next instruction to be pushed.
    pub fn end(&self) -> u32 {
        self.words.len() as u32
    }

    pub fn as_ptr(&self) -> *const u16 {
        self.words.as_ptr()
    }

    #[inline]
    pub(crate) fn push<O: Op>(&mut self, op: O) {
        self.words.push(O::OPCODE as u16);
        // SAFETY: an op is a packed struct of 16- and 32-bit fields, so it is whole words with no padding.
        let operands = unsafe { std::slice::from_raw_parts((&raw const op).cast::<u16>(), O::LENGTH - 1) };
        self.words.extend_from_slice(operands);
    }

    /// The instruction at `pc`, which must come from this sequence: from [`Self::iter`], a jump or a table.
    #[inline]
    pub fn at(&self, pc: u32) -> crate::Instruction {
        let words = &self.words[pc as usize..];
        assert!(usize::from(words[0]) < Opcode::COUNT);
        // SAFETY: only `push` adds words, and `pc` is the start of what one call added.
        unsafe { crate::Instruction::read(words.as_ptr()) }
    }

    /// Each instruction with its `pc`.
    pub fn iter(&self) -> impl Iterator<Item = (u32, crate::Instruction)> + '_ {
        let mut next = 0;
        std::iter::from_fn(move || {
            let pc = next;
            let instruction = (pc < self.end()).then(|| self.at(pc))?;
            next += instruction.opcode().length();
            Some((pc, instruction))
        })
    }
}

macro_rules! define_ops {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $role:ident),* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum Opcode { $($name),* }

        impl Opcode {
            pub const COUNT: usize = [$(Opcode::$name),*].len();

            /// The length of such an instruction in words.
            #[inline]
            pub const fn length(self) -> u32 {
                const LENGTHS: [u8; Opcode::COUNT] = [$(<op::$name as $crate::Op>::LENGTH as u8),*];
                LENGTHS[self as usize] as u32
            }
        }

        /// The operands of each instruction.
        pub mod op {
            $(
                $(#[$doc])*
                #[derive(Clone, Copy, Debug)]
                #[repr(C, packed(2))]
                pub struct $name { $(pub $field: $crate::operands::role::$role),* }

                impl $crate::Op for $name {
                    const OPCODE: super::Opcode = super::Opcode::$name;
                }
            )*
        }

        /// A decoded instruction. Each variant is laid out as it is encoded, so one can be matched in place.
        #[derive(Clone, Copy, Debug)]
        #[repr(u16)]
        pub enum Instruction { $($name(op::$name)),* }

        impl Instruction {
            /// # Safety
            /// `instruction` must point to a whole instruction.
            #[inline(always)]
            pub unsafe fn read(instruction: *const u16) -> Instruction {
                // SAFETY: an instruction starts with its opcode, which says what follows.
                unsafe {
                    match instruction.cast::<Opcode>().read() {
                        $(Opcode::$name => Instruction::$name($crate::Op::read(instruction))),*
                    }
                }
            }

            #[inline]
            pub fn opcode(&self) -> Opcode {
                match self { $(Instruction::$name(_) => Opcode::$name),* }
            }

            /// Calls `visit` with the name and value of each operand, in order.
            pub fn for_each_operand(&self, mut visit: impl FnMut(&'static str, $crate::Operand)) {
                match *self {
                    $(Instruction::$name(op::$name { $($field),* }) => {
                        $(visit(stringify!($field), $crate::Operand::$role($field));)*
                    })*
                }
            }
        }
    };
}
pub(crate) use define_ops;
