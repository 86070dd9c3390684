//! Views that let a compiler treat a family of instructions as one.

use crate::{Comparison, Hint, Instruction, Operand, Register, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Exp,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    UShr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RightOperand {
    Register(Register),
    Int(i32),
}

#[derive(Clone, Copy, Debug)]
pub struct Binary {
    pub operator: Arithmetic,
    pub dst: Register,
    pub lhs: Register,
    pub rhs: RightOperand,
    pub hint: Hint,
}

#[derive(Clone, Copy, Debug)]
pub struct CompareJump {
    pub comparison: Comparison,
    pub lhs: Register,
    pub rhs: RightOperand,
    pub when: bool,
    pub hint: Hint,
    pub target: Target,
}

impl Instruction {
    #[inline(always)]
    pub fn as_binary(&self) -> Option<Binary> {
        macro_rules! family {
            ($($name:ident = $operator:ident $rhs:ident),*) => {
                match *self {
                    $(Instruction::$name(op) => Some(Binary {
                        operator: Arithmetic::$operator,
                        dst: op.dst,
                        lhs: op.lhs,
                        rhs: RightOperand::$rhs(op.rhs),
                        hint: op.hint,
                    }),)*
                    _ => None,
                }
            };
        }
        family! {
            Add = Add Register, Sub = Sub Register, Mul = Mul Register, Div = Div Register, Mod = Mod Register,
            Exp = Exp Register, BitAnd = BitAnd Register, BitOr = BitOr Register, BitXor = BitXor Register,
            Shl = Shl Register, Shr = Shr Register, UShr = UShr Register, AddInt = Add Int, SubInt = Sub Int,
            MulInt = Mul Int, BitAndInt = BitAnd Int, BitOrInt = BitOr Int, ShlInt = Shl Int, ShrInt = Shr Int,
            UShrInt = UShr Int
        }
    }

    #[inline(always)]
    pub fn as_compare_jump(&self) -> Option<CompareJump> {
        macro_rules! family {
            ($($name:ident = $comparison:ident $rhs:ident),*) => {
                match *self {
                    $(Instruction::$name(op) => Some(CompareJump {
                        comparison: Comparison::$comparison,
                        lhs: op.lhs,
                        rhs: RightOperand::$rhs(op.rhs),
                        when: op.when.get(),
                        hint: op.hint,
                        target: op.target,
                    }),)*
                    _ => None,
                }
            };
        }
        family! {
            JumpIfEqual = Equal Register, JumpIfStrictEqual = StrictEqual Register, JumpIfLess = Less Register,
            JumpIfLessEqual = LessEqual Register, JumpIfGreater = Greater Register,
            JumpIfGreaterEqual = GreaterEqual Register, JumpIfEqualInt = Equal Int,
            JumpIfStrictEqualInt = StrictEqual Int, JumpIfLessInt = Less Int, JumpIfLessEqualInt = LessEqual Int,
            JumpIfGreaterInt = Greater Int, JumpIfGreaterEqualInt = GreaterEqual Int
        }
    }

    /// Where the instruction may jump, apart from a `Switch`.
    pub fn target(&self) -> Option<Target> {
        let mut found = None;
        self.for_each_operand(|_, operand| {
            if let Operand::Target(target) = operand {
                found = Some(target);
            }
        });
        found
    }

    /// Whether the next instruction can run after this one. It can after `Suspend`, on resumption.
    pub fn falls_through(&self) -> bool {
        !matches!(self, Instruction::Jump(_) | Instruction::Loop(_) | Instruction::Return(_) | Instruction::Throw(_))
    }

    /// Calls `visit` for each register operand that the instruction reads.
    pub fn for_each_read(&self, mut visit: impl FnMut(Register)) {
        self.for_each_operand(|_, operand| match operand {
            Operand::In(register) | Operand::InOut(register) => visit(register),
            Operand::Registers(range) => (0..range.count).for_each(|i| visit(Register(range.first.0 + i))),
            Operand::Window(window) | Operand::BareWindow(window) => {
                visit(window.callee());
                if matches!(operand, Operand::Window(_)) {
                    visit(window.this());
                }
                (0..window.argument_count).for_each(|i| visit(window.argument(i)));
            }
            _ => {}
        });
    }

    /// Calls `visit` for each register that the instruction writes when it neither throws nor jumps.
    pub fn for_each_write(&self, mut visit: impl FnMut(Register)) {
        self.for_each_operand(|_, operand| {
            if let Operand::Out(register) | Operand::InOut(register) = operand {
                visit(register);
            }
        });
    }
}
