//! Prefixes, ModRM, SIB and displacements, each in its shortest form.

use super::{Assembler, link::Fixup, regs::SCRATCH};
use crate::{Fpr, Gpr, Label, Mem, Size, Src};

/// The register-or-memory operand of an instruction.
#[derive(Clone, Copy)]
pub(super) enum Rm {
    Reg(u8),
    Mem(Mem),
    /// Relative to the end of the instruction, which therefore cannot have an immediate.
    Label(Label),
}

impl From<Gpr> for Rm {
    fn from(reg: Gpr) -> Self {
        Rm::Reg(reg.0)
    }
}

impl From<Fpr> for Rm {
    fn from(reg: Fpr) -> Self {
        Rm::Reg(reg.0)
    }
}

impl From<Mem> for Rm {
    fn from(mem: Mem) -> Self {
        Rm::Mem(mem)
    }
}

/// A mandatory prefix, numbered as VEX numbers them.
#[derive(Clone, Copy)]
pub(super) enum Prefix {
    None,
    P66,
    PF3,
    PF2,
}

/// The X and B bits of a REX prefix.
fn extension_bits(rm: Rm) -> u8 {
    match rm {
        Rm::Reg(reg) => reg >> 3,
        Rm::Mem(mem) => mem.base.0 >> 3 | mem.index.map_or(0, |index| index.0 >> 3 << 1),
        Rm::Label(_) => 0,
    }
}

/// The immediate as an instruction of this width holds it, if it can.
pub(super) fn immediate(size: Size, value: i64) -> Option<i32> {
    match size {
        Size::B8 => Some(value as i8 as i32),
        Size::B16 => Some(value as i16 as i32),
        Size::B32 => Some(value as i32),
        Size::B64 => i32::try_from(value).ok(),
    }
}

impl Assembler {
    /// Emits an instruction. `opcode` holds up to three bytes, the first highest; `reg` is a register or an extension of
    /// the opcode.
    pub(super) fn emit(&mut self, size: Size, opcode: u32, reg: u8, rm: impl Into<Rm>) {
        let rm = rm.into();
        if size == Size::B16 {
            self.bytes.push(0x66);
        }
        let rex = u8::from(size == Size::B64) << 3 | reg >> 3 << 2 | extension_bits(rm);
        // Without a REX prefix, byte registers 4 to 7 are the second bytes of registers 0 to 3.
        if rex != 0 || size == Size::B8 && (reg >= 4 || matches!(rm, Rm::Reg(4..))) {
            self.bytes.push(0x40 | rex);
        }
        if opcode > 0xFF {
            if opcode > 0xFFFF {
                self.bytes.push((opcode >> 16) as u8);
            }
            self.bytes.push((opcode >> 8) as u8);
        }
        self.bytes.push(opcode as u8);
        self.emit_operands(reg, rm);
    }

    /// Emits an instruction whose byte form has the even opcode `opcode`, and whose wider forms the next one.
    pub(super) fn emit_sized(&mut self, size: Size, opcode: u32, reg: u8, rm: impl Into<Rm>) {
        self.emit(size, opcode + u32::from(size != Size::B8), reg, rm);
    }

    /// Like `emit_sized` for an opcode extension, which needs no REX prefix of its own.
    pub(super) fn emit_extended(&mut self, size: Size, opcode: u32, extension: u8, rm: Rm) {
        match (size, rm) {
            (Size::B8, Rm::Mem(_) | Rm::Reg(..4)) => self.emit(Size::B32, opcode, extension, rm),
            _ => self.emit_sized(size, opcode, extension, rm),
        }
    }

    /// Emits an instruction that has its register in the opcode.
    pub(super) fn emit_with_register(&mut self, wide: bool, opcode: u8, reg: Gpr) {
        let rex = u8::from(wide) << 3 | reg.0 >> 3;
        if rex != 0 {
            self.bytes.push(0x40 | rex);
        }
        self.bytes.push(opcode | reg.0 & 7);
    }

    pub(super) fn emit_prefixed(&mut self, prefix: Prefix, size: Size, opcode: u32, reg: u8, rm: Rm) {
        match prefix {
            Prefix::None => {}
            Prefix::P66 => self.bytes.push(0x66),
            Prefix::PF3 => self.bytes.push(0xF3),
            Prefix::PF2 => self.bytes.push(0xF2),
        }
        self.emit(size, opcode, reg, rm);
    }

    /// Emits the VEX form of `opcode`, with `extra` as its third register.
    pub(super) fn emit_vex(&mut self, prefix: Prefix, size: Size, opcode: u32, reg: u8, extra: u8, rm: Rm) {
        let map = match opcode >> 8 {
            0x0F => 1,
            0x0F38 => 2,
            _ => 3,
        };
        let (high, extension) = (!reg >> 3 << 7, extension_bits(rm));
        let tail = (!extra & 15) << 3 | prefix as u8;
        if map == 1 && extension == 0 && size != Size::B64 {
            self.bytes.extend([0xC5, high | tail]);
        } else {
            self.bytes.extend([0xC4, high | (!extension & 3) << 5 | map, u8::from(size == Size::B64) << 7 | tail]);
        }
        self.bytes.push(opcode as u8);
        self.emit_operands(reg, rm);
    }

    fn emit_operands(&mut self, reg: u8, rm: Rm) {
        let reg = (reg & 7) << 3;
        let mem = match rm {
            Rm::Reg(other) => return self.bytes.push(0xC0 | reg | other & 7),
            Rm::Label(label) => {
                self.bytes.push(reg | 5);
                return self.fixup(Fixup::Relative(label));
            }
            Rm::Mem(mem) => mem,
        };
        let base = mem.base.0 & 7;
        let mode = match mem.offset {
            0 if base != 5 => 0x00,
            -128..=127 => 0x40,
            _ => 0x80,
        };
        match mem.index {
            Some(index) => self.bytes.extend([mode | reg | 4, mem.shift << 6 | (index.0 & 7) << 3 | base]),
            None if base == 4 => self.bytes.extend([mode | reg | 4, 0x24]),
            None => self.bytes.push(mode | reg | base),
        }
        match mode {
            0x40 => self.bytes.push(mem.offset as u8),
            0x80 => self.bytes.extend(mem.offset.to_le_bytes()),
            _ => {}
        }
    }

    pub(super) fn emit_immediate(&mut self, size: Size, value: i32) {
        match size {
            Size::B8 => self.bytes.push(value as u8),
            Size::B16 => self.bytes.extend((value as u16).to_le_bytes()),
            _ => self.bytes.extend(value.to_le_bytes()),
        }
    }

    /// `src` as a register or memory operand; an immediate goes through the scratch register.
    pub(super) fn rm(&mut self, src: Src) -> Rm {
        match src {
            Src::Mem(mem) => mem.into(),
            _ => self.in_register(Size::B64, src).into(),
        }
    }

    /// `src` in a register, which is the scratch register unless it already is in one.
    pub(super) fn in_register(&mut self, size: Size, src: Src) -> Gpr {
        match src {
            Src::Reg(reg) => return reg,
            Src::Mem(mem) if size == Size::B8 => self.load(crate::Load::U8, SCRATCH, mem),
            Src::Mem(mem) if size == Size::B16 => self.load(crate::Load::U16, SCRATCH, mem),
            _ => self.mov(size.max(Size::B32), SCRATCH, src),
        }
        SCRATCH
    }
}
