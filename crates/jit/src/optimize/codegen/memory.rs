//! Loads, stores, allocation and strings.

use tierce_asm::Size::{B8, B32, B64};
use tierce_asm::regs::{FLOAT_SCRATCH, SCRATCH};
use tierce_asm::{Assembler, Cond, Gpr, Mem, Size};
use tierce_feedback::Helper;
use tierce_layout::Elements;
use tierce_layout::allocator::class_of;
use tierce_layout::header::string_flags;

use super::{Current, Generator};
use crate::emit::{CellOps, ValueOps, element, field, offset};
use crate::optimize::ExitReason;
use crate::optimize::ir::*;

fn size_of_field(field: Field) -> Size {
    if field.repr == Repr::Int32 { B32 } else { B64 }
}

impl Generator<'_> {
    pub(super) fn memory(&mut self, current: &Current) -> bool {
        let (asm, stubs) = (&mut self.asm, self.preserving);
        let typed = |kind: tierce_layout::TypedKind, index| {
            Mem::indexed(current.reg(0), current.reg(index), kind.size() as u8, 0)
        };
        match current.node.op {
            Op::Load(loaded) => asm.mov(size_of_field(loaded), current.dst(), field(current.reg(0), loaded.offset)),
            Op::LoadElement => asm.mov(B64, current.dst(), element(current.reg(0), current.reg(1))),
            Op::Store { field: stored, barrier, .. } => {
                self.store(current, size_of_field(stored), field(current.reg(0), stored.offset), barrier);
            }
            Op::StoreElement { barrier } => self.store(current, B64, element(current.reg(0), current.reg(3)), barrier),
            Op::LoadTyped(kind) if current.node.repr == Repr::Int32 => {
                asm.load_typed_int(kind, current.dst(), typed(kind, 1))
            }
            Op::LoadTyped(kind) => {
                let dst = current.float_dst();
                asm.load_typed_float(kind, dst, typed(kind, 1));
                let test = |asm: &mut Assembler, nan| asm.branch_f64(tierce_asm::FloatCond::Unordered, dst, dst, nan);
                self.with_slow_path(test, move |asm| asm.purify(dst));
            }
            op @ Op::StoreTyped(kind) if op.input(1) == Repr::Int32 => {
                asm.store_typed_int(kind, typed(kind, 3), current.src(1))
            }
            Op::StoreTyped(kind) => asm.store_typed_float(kind, typed(kind, 3), current.float(1)),
            Op::TypedLength => {
                let dst = current.dst();
                asm.mov(B64, dst, field(current.reg(0), offset::TYPED_LENGTH));
                let test = |asm: &mut Assembler, huge| asm.branch(B64, Cond::Above, dst, i32::MAX, huge);
                self.with_slow_path(test, move |asm| asm.mov(B32, dst, i32::MIN));
            }
            Op::Allocate { header, size } => {
                let (dst, class) = (current.dst(), class_of(size as usize));
                let refill = move |asm: &mut Assembler| {
                    stubs.call(asm, Helper::Allocate, class, SCRATCH);
                    asm.mov(B64, dst, SCRATCH);
                };
                self.with_slow_path(|asm, exhausted| asm.allocate(dst, class, exhausted), refill);
                self.asm.store(B64, field(dst, 0), header.bits());
            }
            Op::SetShape { to, .. } => asm.store(B32, field(current.reg(0), offset::SHAPE), to.0),
            Op::Widen(bits) => self.widen(current.reg(0), bits),
            Op::Admit => self.admit(current),
            Op::Reserve => {
                let (array, index, exit) = (current.reg(0), current.reg(1), self.exit(current, ExitReason::TooLarge));
                let grow = move |asm: &mut Assembler| {
                    stubs.call(asm, Helper::GrowElements, array, array);
                    asm.branch(B8, Cond::Eq, SCRATCH, 0, exit);
                };
                let capacity = field(array, offset::ARRAY_CAPACITY);
                self.with_slow_path(|asm, full| asm.branch(B32, Cond::AboveEq, index, capacity, full), grow);
            }
            Op::GrowOverflow(slots) => stubs.call(asm, Helper::GrowOverflow, current.reg(0), slots),
            Op::Prototype => asm.load_prototype(current.dst(), current.reg(0)),
            Op::HasInChain => {
                let exit = self.exit(current, ExitReason::ExoticObject);
                self.asm.has_in_chain(
                    current.dst(),
                    current.reg(0),
                    current.node.known & Type::VALUE,
                    current.reg(1),
                    exit,
                );
            }
            Op::Flatten => {
                let (string, flags) = (current.reg(0), field(current.reg(0), offset::FLAGS));
                let flatten = move |asm: &mut Assembler| stubs.call(asm, Helper::Flatten, string, string);
                self.with_slow_path(
                    |asm, rope| asm.branch(B8, Cond::AnyBits, flags, string_flags::ROPE, rope),
                    flatten,
                );
            }
            Op::CodeUnit => asm.load_code_unit(current.dst(), current.reg(0), current.reg(1)),
            Op::StringFromUnit => {
                let (dst, unit) = (current.dst(), current.reg(0));
                let wide = move |asm: &mut Assembler| {
                    stubs.call(asm, Helper::StringFromUnit, unit, unit);
                    asm.mov(B64, dst, SCRATCH);
                };
                self.with_slow_path(|asm, slow| asm.load_character(dst, unit, slow), wide);
            }
            _ => return false,
        }
        true
    }

    fn store(&mut self, current: &Current, size: Size, address: Mem, barrier: bool) {
        self.asm.store(size, address, current.src(1));
        if barrier {
            let (stubs, value) = (self.preserving, current.reg(1));
            let owner = current.reg(if current.inputs.len() > 2 { 2 } else { 0 });
            let is_storage = matches!(current.node.op, Op::Store { field: Field::ELEMENTS | Field::OVERFLOW, .. });
            let remember = move |asm: &mut Assembler| {
                if is_storage {
                    asm.mov(B64, SCRATCH, 0);
                } else {
                    asm.lea(SCRATCH, address);
                }
                stubs.call(asm, Helper::Remember, owner, SCRATCH);
            };
            self.with_slow_path(|asm, slow| asm.branch_if_remembered(owner, value, current.node.known, slow), remember);
        }
    }

    /// Sets the bits only if they are not there yet, since storing a byte of the header stalls the next load of it.
    fn widen(&mut self, array: Gpr, bits: Elements) {
        let kind = field(array, offset::ELEMENTS_KIND);
        let telling = if bits == Elements::ANY { Elements::OTHER } else { bits };
        let test = |asm: &mut Assembler, narrow| asm.branch(B8, Cond::NoBits, kind, telling.0, narrow);
        self.with_slow_path(test, move |asm| asm.or_to_memory(B8, kind, bits.0));
    }

    fn admit(&mut self, current: &Current) {
        let (dst, value, known) = (current.dst(), current.reg(1), current.node.known & Type::VALUE);
        let (asm, kind) = (&mut self.asm, field(current.reg(0), offset::ELEMENTS_KIND));
        let [int32, double, only_doubles, done] = [(); 4].map(|()| asm.label());
        asm.mov(B64, dst, value);
        asm.branch(B8, Cond::AnyBits, kind, Elements::OTHER.0, done);
        asm.branch_type(value, known, Type::INT32, true, int32);
        asm.branch_type(value, known - Type::INT32, Type::DOUBLE, true, double);
        asm.or_to_memory(B8, kind, Elements::ANY.0);
        asm.jump(done);
        asm.bind(int32);
        if known.may_be(Type::INT32) {
            asm.branch(B8, Cond::AnyBits, kind, Elements::INT32.0, done);
            asm.branch(B8, Cond::AnyBits, kind, Elements::DOUBLE.0, only_doubles);
            asm.or_to_memory(B8, kind, Elements::INT32.0);
            asm.jump(done);
            asm.bind(only_doubles);
            asm.int_to_f64(B32, FLOAT_SCRATCH, value);
            asm.box_double(dst, FLOAT_SCRATCH);
        }
        asm.bind(double);
        if known.may_be(Type::NUMBER) {
            asm.or_to_memory(B8, kind, Elements::DOUBLE.0);
        }
        asm.bind(done);
    }
}
