//! From Rust to JavaScript.

use serde::ser::{self, Serialize};

use crate::convert::Inside;
use crate::vm::{self, Array, IntoKey};
use crate::{Bytes, Context, Error, IntoJs, Null, Result};

pub(super) fn write(cx: &mut Context, value: &impl Serialize) -> Result<vm::Value> {
    let mut writer = Writer { stack: Array::list(cx.vm()), cx };
    writer.convert(value)
}

/// A serializer's state may be moved to where the collector does not look, so all that is being built is on `stack`.
struct Writer<'a> {
    cx: &'a mut Context,
    stack: Array,
}

impl Writer<'_> {
    fn convert<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<vm::Value> {
        self.cx.attempt(|vm| vm.check_native_stack().and_then(|()| vm.poll()))?;
        value.serialize(&mut *self)?;
        Ok(self.stack.pop().unwrap_or_default())
    }

    fn push(&mut self, value: impl IntoJs) -> Result<()> {
        let value = value.into_raw(self.cx, Inside)?.0;
        self.stack.push_unchecked(self.cx.vm(), value);
        Ok(())
    }

    fn top(&self) -> vm::Value {
        self.stack.at(self.stack.len().wrapping_sub(1))
    }

    /// Gives the object on top a property.
    fn define(&mut self, key: vm::PropertyKey, value: &(impl Serialize + ?Sized)) -> Result<()> {
        let (value, object) = (self.convert(value).map_err(|error| error.inside(&key.to_string()))?, self.top());
        self.cx.attempt(|vm| {
            let object = object.to_object(vm)?;
            object.expect_computed_key(vm, key);
            object.create_data_property(vm, key, value)
        })
    }

    /// Replaces the value on top by `{ [variant]: value }`.
    fn wrap(&mut self, variant: &str) -> Result<()> {
        let (vm, content) = (self.cx.vm(), self.stack.pop().unwrap_or_default());
        let object = vm::Object::new(vm);
        self.stack.push_unchecked(vm, object.value());
        self.cx.attempt(|vm| object.create_data_property(vm, variant, content))
    }
}

/// An array or object that is on top of the stack.
struct Compound<'w, 'a> {
    writer: &'w mut Writer<'a>,
    variant: Option<&'static str>,
}

impl<'w, 'a> Compound<'w, 'a> {
    fn start(writer: &'w mut Writer<'a>, is_array: bool, variant: Option<&'static str>) -> Result<Compound<'w, 'a>> {
        let vm = writer.cx.vm();
        let value = if is_array { Array::new(vm).value() } else { vm::Object::new(vm).value() };
        writer.stack.push_unchecked(vm, value);
        Ok(Compound { writer, variant })
    }

    fn element(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        let array =
            self.writer.top().as_array().ok_or_else(|| Error::conversion("an element came outside a sequence"))?;
        let value = self.writer.convert(value).map_err(|error| error.at_index(array.len()))?;
        self.writer.cx.attempt(|vm| array.push(vm, value))
    }

    fn finish(self) -> Result<()> {
        self.variant.map_or(Ok(()), |variant| self.writer.wrap(variant))
    }
}

macro_rules! primitives {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(self, value: $type) -> Result<()> {
            self.push(value)
        }
    )*};
}

macro_rules! compounds {
    ($($associated:ident = $method:ident($($parameter:tt: $type:ty),*) $is_array:literal $variant:expr;)*) => {$(
        type $associated = Compound<'w, 'a>;

        fn $method(self, $($parameter: $type),*) -> Result<Compound<'w, 'a>> {
            Compound::start(self, $is_array, $variant)
        }
    )*};
}

impl<'w, 'a> ser::Serializer for &'w mut Writer<'a> {
    type Ok = ();
    type Error = Error;

    primitives! {
        serialize_bool: bool, serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_i128: i128, serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64,
        serialize_u128: u128, serialize_f32: f32, serialize_f64: f64, serialize_char: char, serialize_str: &str
    }

    compounds! {
        SerializeSeq = serialize_seq(_: Option<usize>) true None;
        SerializeTuple = serialize_tuple(_: usize) true None;
        SerializeTupleStruct = serialize_tuple_struct(_: &'static str, _: usize) true None;
        SerializeTupleVariant = serialize_tuple_variant(_: &'static str, _: u32, variant: &'static str, _: usize) true Some(variant);
        SerializeMap = serialize_map(_: Option<usize>) false None;
        SerializeStruct = serialize_struct(_: &'static str, _: usize) false None;
        SerializeStructVariant = serialize_struct_variant(_: &'static str, _: u32, variant: &'static str, _: usize) false Some(variant);
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<()> {
        self.push(Bytes(bytes.to_vec()))
    }

    fn serialize_none(self) -> Result<()> {
        self.push(Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<()> {
        self.push(Null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<()> {
        self.push(Null)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<()> {
        self.push(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<()> {
        value.serialize(&mut *self).map_err(|error| error.inside(variant))?;
        self.wrap(variant)
    }
}

macro_rules! sequences {
    ($($trait:ident $method:ident),*) => {$(
        impl ser::$trait for Compound<'_, '_> {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
                self.element(value)
            }

            fn end(self) -> Result<()> {
                self.finish()
            }
        }
    )*};
}
sequences!(
    SerializeSeq serialize_element, SerializeTuple serialize_element, SerializeTupleStruct serialize_field,
    SerializeTupleVariant serialize_field
);

macro_rules! structs {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Compound<'_, '_> {
            type Ok = ();
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
                let key = name.into_key(self.writer.cx.vm());
                self.writer.define(key, value)
            }

            fn end(self) -> Result<()> {
                self.finish()
            }
        }
    )*};
}
structs!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Compound<'_, '_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        key.serialize(&mut *self.writer)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let key = self.writer.stack.pop().unwrap_or_default();
        if key.is_object() || key.is_nullish() {
            return Err(crate::convert::mismatch("a string, number or boolean as a key", key));
        }
        let key = self.writer.cx.attempt(|vm| key.to_key(vm))?;
        self.writer.define(key, value)
    }

    fn end(self) -> Result<()> {
        self.finish()
    }
}
