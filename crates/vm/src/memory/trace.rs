//! Finding the references in a cell.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use tierce_heap::{CellPointer, Marker, Scope};
use tierce_layout::{CellKind, ShapeId};

use super::{Class, Field, Gc, RecordCell, Reference};
use crate::caches::CaseCell;
use crate::code::{CodeCell, FeedbackCell};
use crate::environment::{BindingCell, EnvironmentCell};
use crate::object::{
    AccessorCell, ArrayCell, ClosureCell, InstanceCell, NativeCell, ObjectCell, Shape, ShapeCell, TableCell,
    TypedArrayCell, Validity, ValidityCell,
};
use crate::string::StringCell;
use crate::value::SymbolCell;
use crate::{Array, PropertyKey, Value};

/// Reports each reference in `self` to the collector. [`crate::trace_fields`] writes the usual implementation.
pub trait Trace {
    fn trace(&self, tracer: &mut Tracer);
}

/// `trace_fields!(Type: a, b)` implements [`Trace`] for a type whose references are in the fields `a` and `b`.
#[macro_export]
macro_rules! trace_fields {
    ($type:ty $(: $($field:tt),+)?) => {
        impl $crate::Trace for $type {
            fn trace(&self, _tracer: &mut $crate::Tracer) {
                $($($crate::Trace::trace(&self.$field, _tracer);)+)?
            }
        }
    };
}

pub(super) struct WeakCell {
    pub cell: Value,
    pub class: &'static Class,
    pub payload: usize,
}

/// Visiting no more values than this at once keeps the marker's stack short, and lets a collection be given up.
const ROW_STRETCH: usize = 256;
const ARRIVING_ARRAYS: usize = 8;

pub struct Tracer {
    pub(super) marker: Marker,
    /// The runtime's shape table, which does not change while marking.
    pub(super) shapes: *const Option<Shape>,
    /// Long rows of values that are yet to be visited, a stretch at a time.
    rows: Vec<(*const Value, usize)>,
    /// A ring of arrays whose elements are on their way from memory.
    arriving: [Option<Array>; ARRIVING_ARRAYS],
    next_arrival: usize,
    pub(super) weak_cells: Vec<WeakCell>,
    /// The values that are alive if their key turns out to be, by the address of the key.
    pub(super) waiting: hashbrown::HashMap<u64, Vec<Value>>,
    /// The validity cells that a full collection has reached.
    pub(crate) validities: Vec<Validity>,
}

impl Tracer {
    /// What a collection may need for each call of [`Tracer::visit_ephemeron`].
    pub const EPHEMERON_BYTES: usize = 128;

    pub(super) fn new(marker: Marker, shapes: *const Option<Shape>) -> Tracer {
        let (rows, weak_cells, waiting, validities) = Default::default();
        Tracer { marker, shapes, rows, arriving: [None; _], next_arrival: 0, weak_cells, waiting, validities }
    }

    /// Whether old cells can die in this collection.
    pub fn is_full(&self) -> bool {
        self.marker.scope() == Scope::Full
    }

    #[inline(always)]
    pub fn visit(&mut self, reference: impl Reference) {
        if let Some(cell) = reference.cell() {
            // SAFETY: references come from live cells and roots.
            unsafe { self.marker.mark(cell) };
        }
    }

    /// Visits `value` if and when `key`, an object or a symbol, is reached.
    pub fn visit_ephemeron(&mut self, key: Value, value: Value) {
        if self.is_alive(key) {
            self.visit(value);
        } else if !self.is_alive(value) {
            self.waiting.entry(key.bits()).or_default().push(value);
        }
    }

    /// Whether `reference` has been reached so far. What is no cell always has.
    #[inline]
    pub fn is_alive(&self, reference: impl Reference) -> bool {
        // SAFETY: dead cells keep their headers until the collection ends.
        reference.cell().is_none_or(|cell| self.marker.is_marked(unsafe { cell.as_ref() }))
    }

    #[inline(always)]
    pub(crate) fn visit_leaf<T>(&mut self, cell: Gc<T>) {
        self.marker.mark_leaf(cell.header());
    }

    #[inline(always)]
    pub(crate) fn shape(&self, id: ShapeId) -> Option<Shape> {
        // SAFETY: ids come from the table, which never shrinks.
        unsafe { self.shapes.add(id.0 as usize).read() }
    }

    /// # Safety
    /// `count` values must be readable from `first` until the collection ends.
    #[inline(always)]
    pub(crate) unsafe fn visit_values(&mut self, first: *const Value, count: usize) {
        if count > ROW_STRETCH {
            return self.rows.push((first, count));
        }
        for index in 0..count {
            // SAFETY: the caller vouches for the range.
            self.visit(unsafe { first.add(index).read() });
        }
    }

    /// Puts off an array's elements, which lie in another cell, while the next few cells are traced.
    #[inline(always)]
    pub(crate) fn visit_elements_soon(&mut self, array: Array) {
        if self.marker.is_idle() {
            return array.trace_elements(self);
        }
        self.next_arrival = (self.next_arrival + 1) % ARRIVING_ARRAYS;
        if let Some(arrived) = self.arriving[self.next_arrival].replace(array) {
            arrived.trace_elements(self);
        }
    }

    /// Visits the elements that were put off. Gives whether there were any.
    #[inline(never)]
    pub(super) fn visit_arriving(&mut self) -> bool {
        let arrays = std::mem::take(&mut self.arriving).into_iter().flatten();
        arrays.inspect(|array| array.trace_elements(self)).count() > 0
    }

    /// # Safety
    /// `payload` must be the address of the payload of `cell`, which is of that class.
    pub(crate) unsafe fn visit_payload(&mut self, cell: Value, class: &'static Class, payload: usize) {
        // SAFETY: the caller vouches for the class.
        unsafe { (class.trace)(payload, self) };
        if class.weak {
            self.weak_cells.push(WeakCell { cell, class, payload });
        }
    }

    /// Visits some of the values that were put off. Gives whether there were any.
    #[inline(never)]
    pub(super) fn visit_stretch(&mut self) -> bool {
        let Some((first, count)) = self.rows.pop() else { return false };
        // SAFETY: both parts are within a row that was given to `visit_values`.
        unsafe {
            self.visit_values(first.add(ROW_STRETCH), count - ROW_STRETCH);
            self.visit_values(first, ROW_STRETCH);
        }
        true
    }

    /// Traces for a fraction of a millisecond. Gives whether no marked cell is left untraced.
    pub(super) fn drain_some(&mut self) -> bool {
        const CELLS_AT_A_TIME: usize = 4096;
        for _ in 0..CELLS_AT_A_TIME {
            let Some(cell) = self.marker.pop() else {
                if self.visit_arriving() {
                    continue;
                }
                return !self.visit_stretch();
            };
            self.trace_cell(cell);
            // Waking the values that wait for each cell lets a chain of them take linear time.
            if !self.waiting.is_empty() {
                self.waiting.remove(&(cell.as_ptr() as u64)).into_iter().flatten().for_each(|value| self.visit(value));
            }
        }
        false
    }

    #[inline(always)]
    pub(super) fn trace_cell(&mut self, cell: CellPointer) {
        macro_rules! cell {
            ($type:ty) => {
                Gc::<$type>::from_address(cell.as_ptr() as usize)
            };
        }
        // SAFETY: the marker gives whole cells, and a cell's kind says what it is.
        unsafe {
            match cell.as_ref().kind {
                CellKind::Object => cell!(ObjectCell).trace_slots(self),
                CellKind::Array | CellKind::Arguments => cell!(ArrayCell).trace_array(self),
                CellKind::String => cell!(StringCell).trace_string(self),
                CellKind::Closure => cell!(ClosureCell).trace_closure(self),
                CellKind::Environment => cell!(EnvironmentCell).trace_environment(self),
                CellKind::Storage | CellKind::ShiftedStorage | CellKind::BigInt => {}
                CellKind::Shape => Trace::trace(&*cell!(ShapeCell), self),
                CellKind::PropertyTable => cell!(TableCell).trace_keys(self),
                CellKind::Validity => cell!(ValidityCell).trace_validity(self),
                CellKind::Accessor => Trace::trace(&*cell!(AccessorCell), self),
                CellKind::Binding => Trace::trace(&*cell!(BindingCell), self),
                CellKind::Code => Trace::trace(&*cell!(CodeCell), self),
                CellKind::Feedback => cell!(FeedbackCell).trace_feedback(self),
                CellKind::CacheCase => Trace::trace(&*cell!(CaseCell), self),
                CellKind::Symbol => Trace::trace(&*cell!(SymbolCell), self),
                CellKind::Record => {
                    let record = cell!(RecordCell<()>);
                    self.visit_payload(record.value(), record.class, record.tail::<u8>() as usize);
                }
                CellKind::Instance | CellKind::Exotic => cell!(InstanceCell<()>).trace_instance(self),
                CellKind::NativeFunction | CellKind::BoundFunction | CellKind::CallableProxy => {
                    cell!(NativeCell).trace_native(self);
                }
                CellKind::Int8Array
                | CellKind::Uint8Array
                | CellKind::Uint8ClampedArray
                | CellKind::Int16Array
                | CellKind::Uint16Array
                | CellKind::Int32Array
                | CellKind::Uint32Array
                | CellKind::Float16Array
                | CellKind::Float32Array
                | CellKind::Float64Array
                | CellKind::BigInt64Array
                | CellKind::BigUint64Array => cell!(TypedArrayCell).trace_view(self),
            }
        }
    }
}

impl<T> Trace for Gc<T> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(*self);
    }
}

impl Trace for Value {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(*self);
    }
}

impl Trace for PropertyKey {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(*self);
    }
}

impl<R: Reference> Trace for Field<R> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(self.get());
    }
}

/// The owner must call [`crate::Vm::remember`] after a change, as for a `RefCell`.
impl<T: Trace + Copy> Trace for Cell<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.get().trace(tracer);
    }
}

/// It must not be mutably borrowed across anything that can collect.
impl<T: Trace> Trace for RefCell<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.borrow().trace(tracer);
    }
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self, tracer: &mut Tracer) {
        (**self).trace(tracer);
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
        self.1.trace(tracer);
    }
}

impl<T: Trace, const N: usize> Trace for [T; N] {
    fn trace(&self, tracer: &mut Tracer) {
        self[..].trace(tracer);
    }
}

macro_rules! trace_items {
    ($($container:ty),*) => {$(
        impl<T: Trace> Trace for $container {
            fn trace(&self, tracer: &mut Tracer) {
                self.iter().for_each(|item| item.trace(tracer));
            }
        }
    )*};
}
trace_items!(Option<T>, [T], Vec<T>, VecDeque<T>);
