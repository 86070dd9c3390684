//! Typed arrays. A view caches its address and length, so that an access is one comparison and one load.

use std::cell::Cell;

use hashbrown::HashMap;
use tierce_layout::{Header, TypedKind, cells};

use super::{Buffer, Descriptor, Exotic, Flags, KeyList, Object, ObjectCell, Property, RootUse, Shape, object_type};
use crate::memory::same_layout;
use crate::number::{self, to_int32};
use crate::{BigInt, Completion, Gc, PropertyKey, Tracer, Value, Vm};

#[repr(C)]
pub struct TypedArrayCell {
    object: ObjectCell,
    data: Cell<*mut u8>,
    length: Cell<usize>,
    pub buffer: Buffer,
    pub byte_offset: usize,
    /// `None` if the view follows the length of a resizable buffer.
    pub fixed_length: Option<usize>,
}
same_layout!(TypedArrayCell, cells::TypedArray: data, length, buffer, byte_offset);

pub type TypedArray = Gc<TypedArrayCell>;
object_type!(TypedArray, as_typed_array, |kind| kind.typed().is_some());

impl TypedArray {
    /// `byte_offset` must be a multiple of the element size.
    pub fn new(
        vm: &mut Vm,
        prototype: Object,
        kind: TypedKind,
        buffer: Buffer,
        byte_offset: usize,
        fixed_length: Option<usize>,
    ) -> TypedArray {
        assert!(byte_offset.is_multiple_of(kind.size()));
        let shape = Shape::root(vm, Some(prototype), kind.cell_kind(), RootUse::Capacity(0));
        let view = vm.allocate(Header::object(kind.cell_kind(), shape.id), 0, |header| TypedArrayCell {
            object: ObjectCell::new(header),
            data: Cell::new(std::ptr::null_mut()),
            length: Cell::new(0),
            buffer,
            byte_offset,
            fixed_length,
        });
        view.register(vm);
        view
    }

    pub(crate) fn register(self, vm: &mut Vm) {
        self.refresh();
        vm.views.recent.push(self);
    }

    #[inline(always)]
    pub fn element_kind(self) -> TypedKind {
        self.kind().typed().unwrap_or(TypedKind::Uint8)
    }

    /// The length, which is 0 when the view is out of bounds.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.length.get()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The length, or `None` if the buffer is detached or too short.
    pub fn length_in_bounds(self) -> Option<usize> {
        let room = self.buffer.byte_length().checked_sub(self.byte_offset)? / self.element_kind().size();
        Some(self.fixed_length.unwrap_or(room)).filter(|&length| length <= room && !self.buffer.is_detached())
    }

    /// Catches up with the buffer. Only a shared one that another thread grows can be ahead.
    pub fn refresh(self) {
        let length = self.length_in_bounds();
        self.length.set(length.unwrap_or(0));
        self.data.set(self.buffer.data().wrapping_add(length.map_or(0, |_| self.byte_offset)));
    }

    pub fn bytes(self, _vm: &Vm) -> &[u8] {
        // SAFETY: the view is within its buffer, which nothing changes or collects while the runtime is borrowed.
        unsafe { std::slice::from_raw_parts(self.data.get(), self.len() * self.element_kind().size()) }
    }

    pub fn bytes_mut(self, _vm: &mut Vm) -> &mut [u8] {
        // SAFETY: as for `bytes`, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.data.get(), self.len() * self.element_kind().size()) }
    }

    #[inline(always)]
    pub fn get(self, vm: &mut Vm, index: usize) -> Option<Value> {
        let (kind, data) = (self.element_kind(), self.data.get());
        // SAFETY: the index is in range, and the data is aligned.
        let bits = (index < self.len()).then(|| unsafe {
            match kind.size() {
                1 => data.add(index).read().into(),
                2 => data.cast::<u16>().add(index).read().into(),
                4 => data.cast::<u32>().add(index).read().into(),
                _ => data.cast::<u64>().add(index).read(),
            }
        })?;
        Some(Value::from_element_bits(vm, kind, bits))
    }

    /// Stores what [`Value::to_element_bits`] gave. An index out of range is ignored.
    #[inline(always)]
    pub fn put_bits(self, index: usize, bits: u64) {
        let data = self.data.get();
        if index < self.len() {
            // SAFETY: the index is in range, and the data is aligned.
            unsafe {
                match self.element_kind().size() {
                    1 => data.add(index).write(bits as u8),
                    2 => data.cast::<u16>().add(index).write(bits as u16),
                    4 => data.cast::<u32>().add(index).write(bits as u32),
                    _ => data.cast::<u64>().add(index).write(bits),
                }
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-typedarraysetelement>
    #[inline]
    pub fn set(self, vm: &mut Vm, index: usize, value: Value) -> Completion<()> {
        let bits = value.to_element_bits(vm, self.element_kind())?;
        self.put_bits(index, bits);
        Ok(())
    }

    pub(crate) fn trace_view(self, tracer: &mut Tracer) {
        self.object().trace_slots(tracer);
        tracer.visit(self.buffer);
    }
}

impl Value {
    /// <https://tc39.es/ecma262/#sec-rawbytestonumeric>
    #[inline(always)]
    pub fn from_element_bits(vm: &mut Vm, kind: TypedKind, bits: u64) -> Value {
        match kind {
            TypedKind::Int8 => Value::int32((bits as i8).into()),
            TypedKind::Uint8 | TypedKind::Uint8Clamped => Value::int32((bits as u8).into()),
            TypedKind::Int16 => Value::int32((bits as i16).into()),
            TypedKind::Uint16 => Value::int32((bits as u16).into()),
            TypedKind::Int32 => Value::int32(bits as i32),
            TypedKind::Uint32 => (bits as u32).into(),
            TypedKind::Float16 => Value::double(number::from_half(bits as u16)),
            TypedKind::Float32 => Value::double(f32::from_bits(bits as u32).into()),
            TypedKind::Float64 => Value::double(f64::from_bits(bits)),
            TypedKind::BigInt64 => BigInt::from_integer(vm, (bits as i64).into()).value(),
            TypedKind::BigUint64 => BigInt::from_integer(vm, bits.into()).value(),
        }
    }

    /// Converts the value, and gives the element's bytes in the low end of a word.
    #[inline(always)]
    pub fn to_element_bits(self, vm: &mut Vm, kind: TypedKind) -> Completion<u64> {
        Ok(match kind {
            TypedKind::BigInt64 | TypedKind::BigUint64 => self.to_bigint(vm)?.low_bits(),
            TypedKind::Uint8Clamped => (self.to_number(vm)?.round_ties_even() as u8).into(),
            TypedKind::Float16 => number::to_half(self.to_number(vm)?).into(),
            TypedKind::Float32 => (self.to_number(vm)? as f32).to_bits().into(),
            TypedKind::Float64 => self.to_number(vm)?.to_bits(),
            _ => self.as_int32().map_or_else(|| self.to_number(vm).map(|number| to_int32(number)), Ok)? as u64,
        })
    }
}

/// The views of each buffer, held weakly, so that detaching or resizing it can update them.
#[derive(Default)]
pub(crate) struct Views {
    /// Those made since the last collection, most of which will not survive it.
    recent: Vec<TypedArray>,
    /// Recent ones that had to be sorted before a collection came.
    young: ByBuffer,
    old: ByBuffer,
}

type ByBuffer = HashMap<usize, Vec<TypedArray>>;

fn file(views: impl Iterator<Item = TypedArray>, into: &mut ByBuffer) {
    views.for_each(|view| into.entry(view.buffer.address()).or_default().push(view));
}

impl Views {
    pub(super) fn refresh(&mut self, buffer: Buffer) {
        file(self.recent.drain(..), &mut self.young);
        let lists = [&self.young, &self.old].map(|views| views.get(&buffer.address()));
        lists.into_iter().flatten().flatten().for_each(|view| view.refresh());
    }

    pub fn sweep(&mut self, tracer: &Tracer) {
        if tracer.is_full() {
            self.old.retain(|_, views| {
                views.retain(|&view| tracer.is_alive(view));
                !views.is_empty()
            });
        }
        let young = std::mem::take(&mut self.young).into_values().flatten().chain(self.recent.drain(..));
        file(young.filter(|&view| tracer.is_alive(view)), &mut self.old);
    }
}

/// <https://tc39.es/ecma262/#sec-typedarray-exotic-objects>
pub(super) struct TypedArrayMethods;

/// <https://tc39.es/ecma262/#sec-canonicalnumericindexstring>. A number that is no index gives `usize::MAX`.
fn numeric_key(key: PropertyKey) -> Option<usize> {
    if let Some(index) = key.as_index() {
        return Some(index as usize);
    }
    let name =
        key.as_name().filter(|name| matches!(name.first_unit_of_atom(), Some(b'0'..=b'9' | b'-' | b'I' | b'N')))?;
    let text = name.to_string();
    let number = number::parse(&text);
    let canonical = text == "-0" || number::with_text(number, |spelling| spelling == text);
    canonical.then(|| if number > 0.0 && number.fract() == 0.0 { number as usize } else { usize::MAX })
}

/// The view and the index of a key that [`TypedArrayMethods`] intercepts.
fn element(object: Object, key: PropertyKey) -> (TypedArray, usize) {
    let view = object.as_typed_array().expect("these are the methods of typed arrays");
    if view.buffer.shared && view.fixed_length.is_none() {
        view.refresh();
    }
    (view, numeric_key(key).unwrap_or(usize::MAX))
}

impl Exotic for TypedArrayMethods {
    fn intercepts(&self, _object: Object, key: PropertyKey) -> bool {
        numeric_key(key).is_some()
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> Completion<bool> {
        let fixed = |view: TypedArray| view.fixed_length.is_some() && (view.buffer.shared || !view.buffer.resizable);
        let allowed = object.as_typed_array().is_some_and(fixed);
        if allowed {
            object.ordinary_prevent_extensions(vm);
        }
        Ok(allowed)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<Option<Property>> {
        let (view, index) = element(object, key);
        Ok(view.get(vm, index).map(|value| Property::data(value, Flags::DEFAULT)))
    }

    fn define(&self, vm: &mut Vm, object: Object, key: PropertyKey, descriptor: &Descriptor) -> Completion<bool> {
        let (view, index) = element(object, key);
        let attributes = [descriptor.configurable, descriptor.enumerable, descriptor.writable];
        let allowed = index < view.len() && !descriptor.is_accessor() && !attributes.contains(&Some(false));
        if let (true, Some(value)) = (allowed, descriptor.value) {
            view.set(vm, index, value)?;
        }
        Ok(allowed)
    }

    fn has(&self, _vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool> {
        let (view, index) = element(object, key);
        Ok(index < view.len())
    }

    fn get(&self, vm: &mut Vm, object: Object, key: PropertyKey, _receiver: Value) -> Completion<Value> {
        let (view, index) = element(object, key);
        Ok(view.get(vm, index).unwrap_or_default())
    }

    fn set(&self, vm: &mut Vm, object: Object, key: PropertyKey, value: Value, receiver: Value) -> Completion<bool> {
        let (view, index) = element(object, key);
        if receiver == object.value() {
            return view.set(vm, index, value).map(|()| true);
        }
        Ok(index >= view.len() || Object::set_through(vm, None, key, value, receiver)?)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool> {
        Ok(!self.has(vm, object, key)?)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<KeyList> {
        object.ordinary_own_keys(vm, element(object, PropertyKey::index(0)).0.len())
    }
}
