//! Property sites: the own-slot check inline, then the chain of case stubs, then the general path.

use tierce_asm::Size::{B32, B64};
use tierce_asm::regs::RESULT;
use tierce_asm::{Cond, Label, Mem};
use tierce_bytecode::{Const, Instruction, Register, Site};
use tierce_layout::value;

use super::cases::{CASE, KEY, RECEIVER, VALUE};
use super::{A, Compiler, E, feedback, slot};
use crate::emit::{Type, ValueOps, field, offset};

impl Compiler<'_> {
    pub(super) fn property(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        match instruction {
            GetProperty(op) => {
                self.get_named(op.object, op.name, op.site);
                self.set(op.dst, RESULT);
            }
            GetMethod(op) => {
                self.get_named(op.object, op.name, op.site);
                self.set(op.this, RECEIVER);
                self.set(op.dst, RESULT);
            }
            SetProperty(op) => self.set_named(op.object, op.src, op.site),
            DefineProperty(op) => self.set_named(op.object, op.src, op.site),
            GetElement(op) => self.get_keyed(op.dst, op.object, op.key, op.site),
            GetPrivate(op) => self.get_keyed(op.dst, op.object, op.key, op.site),
            HasElement(op) => self.get_keyed(op.dst, op.object, op.key, op.site),
            CreateThis(op) => self.get_keyed(op.dst, op.new_target, op.callee, op.site),
            SetElement(op) => self.set_keyed(op.object, op.key, op.src, op.site),
            DefineElement(op) => self.set_keyed(op.object, op.key, op.src, op.site),
            SetPrivate(op) => self.set_keyed(op.object, op.key, op.src, op.site),
            DefinePrivate(op) => self.set_keyed(op.object, op.key, op.src, op.site),
            InstanceOf(op) => {
                self.get(VALUE, op.value);
                self.get_keyed(op.dst, op.constructor, op.constructor, op.site);
            }
            _ => return false,
        }
        true
    }

    fn run_cases(&mut self, site: Site) {
        let slow = self.slow();
        self.asm.mov(B64, CASE, feedback(site.0).plus(offset::SITE_CASES));
        self.asm.branch(B64, Cond::Eq, CASE, 0, slow);
        self.asm.call(field(CASE, offset::CASE_STUB));
        self.asm.branch(B64, Cond::Eq, RESULT, value::HOLE, slow);
    }

    /// Gives the address of the site's own slot in the receiver, if that has the site's shape.
    fn own_slot(&mut self, site: Site, miss: Label) -> Mem {
        let (site, inline) = (feedback(site.0), self.asm.label());
        self.asm.require(RECEIVER, Type::CELL, miss);
        self.asm.mov(B32, A, field(RECEIVER, offset::SHAPE));
        self.asm.branch(B32, Cond::Ne, A, site.plus(offset::SITE_SHAPE), miss);
        self.asm.mov(B32, A, site.plus(offset::SITE_SLOT));
        self.asm.mov(B64, E, RECEIVER);
        self.asm.branch(B32, Cond::NoBits, A, 1, inline);
        self.asm.mov(B64, E, field(RECEIVER, offset::OVERFLOW));
        self.asm.sub(B32, A, A, 1);
        self.asm.bind(inline);
        Mem::indexed(E, A, 1, 0)
    }

    fn get_named(&mut self, object: Register, name: Const, site: Site) {
        let (miss, done) = (self.asm.label(), self.asm.label());
        self.get(RECEIVER, object);
        // A method is seldom an own property.
        if !matches!(self.current.instruction, Instruction::GetMethod(_)) {
            let address = self.own_slot(site, miss);
            self.asm.mov(B64, RESULT, address);
            self.asm.jump(done);
        }
        self.asm.bind(miss);
        self.asm.mov(B64, KEY, feedback(name.0));
        self.run_cases(site);
        self.asm.bind(done);
    }

    fn set_named(&mut self, object: Register, src: Register, site: Site) {
        let miss = self.asm.label();
        self.get(RECEIVER, object);
        self.get(VALUE, src);
        let address = self.own_slot(site, miss);
        self.store_in_cell(RECEIVER, address, VALUE);
        self.asm.jump(self.current.next);
        self.asm.bind(miss);
        self.run_cases(site);
    }

    fn get_keyed(&mut self, dst: Register, object: Register, key: Register, site: Site) {
        self.get(RECEIVER, object);
        self.get(KEY, key);
        self.run_cases(site);
        self.set(dst, RESULT);
    }

    fn set_keyed(&mut self, object: Register, key: Register, src: Register, site: Site) {
        self.asm.mov(B64, RECEIVER, slot(object));
        self.get(KEY, key);
        self.get(VALUE, src);
        self.run_cases(site);
    }
}
