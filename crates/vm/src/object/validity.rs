//! Validity cells. One stands for "this object and its prototype chain have not changed", so that a cache checks one
//! flag in place of the chain, and optimized code checks nothing.

use std::cell::Cell;

use tierce_heap::CellHeader;
use tierce_layout::header::watch_flags::{HOLDS, WATCHED};
use tierce_layout::{CellKind, Header};

use super::{Shape, ShapeFlags};
use crate::{Field, Gc, Tracer, Vm, tiers};

/// No object of the chain has an enumerable property.
const NOTHING_ENUMERABLE: u8 = 2;

#[repr(C)]
pub struct ValidityCell {
    header: CellHeader,
    /// That of the object's prototype.
    parent: Option<Validity>,
    /// The list of children is weak: a full collection drops it, and links the survivors again.
    first_child: Field<Option<Validity>>,
    next_sibling: Cell<Option<Validity>>,
}

pub type Validity = Gc<ValidityCell>;

impl Validity {
    #[inline(always)]
    pub fn holds(self) -> bool {
        self.header.has_flag(HOLDS)
    }

    pub(crate) fn has_nothing_enumerable(self) -> bool {
        self.header.has_flag(NOTHING_ENUMERABLE)
    }

    pub(crate) fn note_nothing_enumerable(self) {
        self.header.set_flag(NOTHING_ENUMERABLE);
    }

    pub(crate) fn new(vm: &mut Vm, parent: Option<Validity>) -> Validity {
        let validity = vm.allocate(Header::new(CellKind::Validity).with_flags(HOLDS), 0, |header| ValidityCell {
            header,
            parent,
            first_child: Field::new(None),
            next_sibling: Cell::new(parent.and_then(|parent| parent.first_child.get())),
        });
        if let Some(parent) = parent {
            parent.first_child.set(vm, parent, Some(validity));
        }
        validity
    }

    pub(crate) fn invalidate(self, vm: &mut Vm) {
        let mut pending = vec![self];
        while let Some(validity) = pending.pop() {
            validity.header.clear_flag(HOLDS);
            if validity.header.has_flag(WATCHED) {
                tiers::invalidate(vm, validity.value());
            }
            let children = std::iter::successors(validity.first_child.get(), |child| child.next_sibling.get());
            pending.extend(children.filter(|child| child.holds()));
            validity.first_child.set_unbarriered(None);
        }
    }

    pub(crate) fn trace_validity(self, tracer: &mut Tracer) {
        tracer.visit(self.parent);
        if tracer.is_full() {
            return tracer.validities.push(self);
        }
        tracer.visit(self.first_child.get());
        tracer.visit(self.next_sibling.get());
    }

    /// Makes the lists of children again from the survivors of a full collection.
    pub(super) fn relink(survivors: &[Validity]) {
        survivors.iter().for_each(|validity| validity.first_child.set_unbarriered(None));
        for &validity in survivors {
            let parent = validity.parent.filter(|_| validity.holds());
            validity.next_sibling.set(parent.and_then(|parent| parent.first_child.get()));
            parent.inspect(|parent| parent.first_child.set_unbarriered(Some(validity)));
        }
    }
}

impl Shape {
    /// Holds while lookups on an object of this shape would find what they find now. `None` if the shape alone says so.
    pub fn validity(self, vm: &mut Vm) -> Option<Validity> {
        let prototype_shape = |shape: Shape, vm: &Vm| shape.prototype().map(|prototype| prototype.shape(vm));
        let mut next = if self.has(ShapeFlags::UNIQUE) { Some(self) } else { prototype_shape(self, vm) };
        let mut lacking = Vec::new();
        let mut validity = None;
        while let Some(shape) = next {
            validity = shape.validity.get().filter(|validity| validity.holds());
            if validity.is_some() {
                break;
            }
            lacking.push(shape);
            next = prototype_shape(shape, vm);
        }
        for shape in lacking.into_iter().rev() {
            validity = Some(Validity::new(vm, validity));
            shape.validity.set(vm, shape, validity);
        }
        validity
    }

    /// Ends what was assumed about the one object of a unique shape, and about the chains that it is part of.
    #[inline]
    pub(super) fn invalidate(self, vm: &mut Vm) {
        self.enumerable_keys.set_unbarriered(None);
        if let Some(validity) = self.validity.get() {
            self.validity.set_unbarriered(None);
            self.count_churn();
            validity.invalidate(vm);
        }
    }
}
