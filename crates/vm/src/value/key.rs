use std::ptr::NonNull;

use tierce_heap::{CellHeader, CellPointer};
use tierce_layout::header::string_flags;

use super::{Symbol, Unpacked};
use crate::string::StringCell;
use crate::{Completion, Gc, JsString, PreferredType, Reference, Value, Vm};

/// An array index, an atom that is no array index, or a symbol. Equal keys have equal bits.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct PropertyKey(NonNull<CellHeader>);

impl PropertyKey {
    pub const MAX_INDEX: u32 = u32::MAX - 1;

    /// `cell` must be a symbol, or an atom that is no index.
    #[inline(always)]
    pub(crate) const fn from_cell<T>(cell: Gc<T>) -> PropertyKey {
        // SAFETY: a cell is not at null.
        PropertyKey(unsafe { NonNull::new_unchecked(cell.as_ptr().cast()) })
    }

    /// `index` must be at most [`PropertyKey::MAX_INDEX`].
    #[inline(always)]
    pub fn index(index: u32) -> PropertyKey {
        // SAFETY: the low bit is set.
        unsafe { PropertyKey::from_bits(u64::from(index) << 1 | 1) }
    }

    /// # Safety
    /// The bits must be those of a key that is alive.
    #[inline(always)]
    pub(crate) unsafe fn from_bits(bits: u64) -> PropertyKey {
        // SAFETY: no key is zero.
        PropertyKey(unsafe { NonNull::new_unchecked(bits as *mut CellHeader) })
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> u64 {
        self.0.as_ptr() as u64
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        (self.bits() & 1 != 0).then_some((self.bits() >> 1) as u32)
    }

    /// The key as a string, unless it is an index or a symbol.
    #[inline]
    pub fn as_name(self) -> Option<JsString> {
        self.to_raw_value().as_string()
    }

    #[inline]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.to_raw_value().as_symbol()
    }

    /// Private keys are invisible to proxies and reflection, and are never inherited.
    #[inline]
    pub fn is_private(self) -> bool {
        self.as_symbol().is_some_and(|symbol| symbol.is_private())
    }

    /// The key as a value that converts back to it: a number for an index.
    #[inline(always)]
    pub fn to_raw_value(self) -> Value {
        // SAFETY: a key that is no index is a live cell.
        self.as_index().map_or(unsafe { Value::from_bits(self.bits()) }, Value::from)
    }

    /// The key as scripts see it: a string or a symbol.
    pub fn to_value(self, vm: &mut Vm) -> Value {
        match self.as_index() {
            Some(index) => vm.integer_to_string(index.into()).value(),
            None => self.to_raw_value(),
        }
    }

    #[inline(always)]
    pub(crate) fn hash(self) -> u32 {
        match self.as_index() {
            Some(index) => (u64::from(index).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32,
            // SAFETY: atoms and symbols keep their hash at the same offset, and it never changes.
            None => unsafe { self.0.byte_add(std::mem::offset_of!(StringCell, hash)).cast().read() },
        }
    }
}

impl Reference for PropertyKey {
    #[inline(always)]
    fn cell(self) -> Option<CellPointer> {
        self.as_index().is_none().then_some(self.0)
    }
}

impl std::fmt::Display for PropertyKey {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.as_index(), self.as_name(), self.as_symbol()) {
            (Some(index), ..) => index.fmt(f),
            (_, Some(name), _) => name.fmt(f),
            (.., symbol) => symbol.map_or(Ok(()), |symbol| symbol.fmt(f)),
        }
    }
}

/// What can name a property with no conversion that scripts could observe.
pub trait IntoKey {
    fn into_key(self, vm: &mut Vm) -> PropertyKey;
}

impl IntoKey for PropertyKey {
    #[inline(always)]
    fn into_key(self, _vm: &mut Vm) -> PropertyKey {
        self
    }
}

impl IntoKey for JsString {
    #[inline(always)]
    fn into_key(self, vm: &mut Vm) -> PropertyKey {
        if self.header().flags.get() & (string_flags::ATOM | string_flags::INDEX) == string_flags::ATOM {
            PropertyKey::from_cell(self)
        } else {
            vm.key_of_string(self)
        }
    }
}

impl IntoKey for &str {
    fn into_key(self, vm: &mut Vm) -> PropertyKey {
        if self.is_ascii() { vm.key_of_units(self.as_bytes().into()) } else { vm.new_string(self).into_key(vm) }
    }
}

impl IntoKey for u64 {
    #[inline(always)]
    fn into_key(self, vm: &mut Vm) -> PropertyKey {
        match u32::try_from(self) {
            Ok(index) if index <= PropertyKey::MAX_INDEX => PropertyKey::index(index),
            _ => vm.number_to_string(self as f64).into_key(vm),
        }
    }
}

impl IntoKey for u32 {
    #[inline(always)]
    fn into_key(self, vm: &mut Vm) -> PropertyKey {
        u64::from(self).into_key(vm)
    }
}

impl Value {
    /// <https://tc39.es/ecma262/#sec-topropertykey>
    #[inline(always)]
    pub fn to_key(self, vm: &mut Vm) -> Completion<PropertyKey> {
        match (self.as_int32(), self.as_string()) {
            (Some(index @ 0..), _) => Ok(PropertyKey::index(index as u32)),
            (_, Some(string)) => Ok(string.into_key(vm)),
            _ => self.to_key_slowly(vm),
        }
    }

    #[inline(never)]
    fn to_key_slowly(self, vm: &mut Vm) -> Completion<PropertyKey> {
        match self.unpack() {
            Unpacked::Symbol(symbol) => Ok(symbol.key()),
            Unpacked::Number(number) if f64::from(number as u32) == number => Ok((number as u32).into_key(vm)),
            Unpacked::Object(_) => self.to_primitive(vm, PreferredType::String)?.to_key(vm),
            _ => Ok(self.to_string(vm)?.into_key(vm)),
        }
    }
}
