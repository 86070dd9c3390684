//! From JavaScript to Rust.

use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};

use crate::convert::{Elements, Raw, mismatch, with_units};
use crate::vm::{self, Array, MAX_SAFE_INTEGER, Unpacked, symbols};
use crate::{Context, Error, FromJs, Result, bytes};

pub(super) fn read<'de, S: DeserializeSeed<'de>>(cx: &mut Context, value: vm::Value, seed: S) -> Result<S::Value> {
    if value.is_object() {
        // This also ends a value that contains itself.
        cx.attempt(vm::Vm::check_native_stack)?;
    }
    let result = seed.deserialize(Reader { cx, value, is_key: false });
    // The seed may have moved the reader to where the collector does not look.
    std::hint::black_box(value);
    result
}

struct Reader<'a> {
    cx: &'a mut Context,
    value: vm::Value,
    /// A key is a string in JavaScript, whatever it is in Rust.
    is_key: bool,
}

impl Reader<'_> {
    fn convert<T: FromJs>(mut self) -> Result<T> {
        if self.is_key {
            let key = self.value;
            self.value = self.cx.attempt(|vm| key.to_number(vm))?.into();
        }
        T::from_raw(self.cx, Raw(self.value))
    }

    /// The values of a `Set`, the entries of a `Map`, or `None` for what is not iterable.
    fn iterated(&mut self, object: vm::Object) -> Result<Option<Array>> {
        self.cx.attempt(|vm| {
            if object.kind() == vm::CellKind::Object || object.value().get_method(vm, symbols::ITERATOR)?.is_none() {
                return Ok(None);
            }
            let list = Array::list(vm);
            vm.append_all(list, object.value()).map(|()| Some(list))
        })
    }

    fn object(&self, expected: &str) -> Result<vm::Object> {
        self.value
            .as_object()
            .filter(|object| !object.kind().is_callable())
            .ok_or_else(|| mismatch(expected, self.value))
    }
}

macro_rules! exact_numbers {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.convert()?)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value.unpack() {
            Unpacked::Undefined | Unpacked::Null => visitor.visit_unit(),
            Unpacked::Boolean(boolean) => visitor.visit_bool(boolean),
            Unpacked::Number(number) => match number as i64 {
                int if (int as f64).to_bits() != number.to_bits() || int.unsigned_abs() > MAX_SAFE_INTEGER => {
                    visitor.visit_f64(number)
                }
                int @ 0.. => visitor.visit_u64(int as u64),
                int => visitor.visit_i64(int),
            },
            Unpacked::BigInt(bigint) => match (u64::try_from(&bigint.digits), i64::try_from(&bigint.digits)) {
                (Ok(int), _) => visitor.visit_u64(int),
                (_, Ok(int)) => visitor.visit_i64(int),
                _ => visitor.visit_i128(self.convert()?),
            },
            Unpacked::String(_) => self.deserialize_str(visitor),
            Unpacked::Symbol(_) => Err(mismatch("data", self.value)),
            Unpacked::Object(object) => {
                if object.as_typed_array().is_some() || self.cx.attempt(|vm| object.value().is_array(vm))? {
                    return self.deserialize_seq(visitor);
                }
                // A date, say, has no properties, and would silently become an empty map.
                let to_json = self.cx.attempt(|vm| object.get(vm, vm::names::toJSON))?;
                if !to_json.is_callable() {
                    return self.deserialize_map(visitor);
                }
                let value = self.cx.attempt(|vm| vm.call(to_json, object.value(), &[]))?;
                read(self.cx, value, Any(visitor))
            }
        }
    }

    exact_numbers! {
        deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32 deserialize_i64 visit_i64
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32 deserialize_u64 visit_u64
        deserialize_i128 visit_i128 deserialize_u128 visit_u128 deserialize_f32 visit_f32 deserialize_f64 visit_f64
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let Some(string) = self.value.as_string() else { return self.deserialize_any(visitor) };
        match string.flat(self.cx.vm()).units().as_ascii() {
            Some(text) => visitor.visit_str(&text),
            None => visitor.visit_string(String::from_raw(self.cx, Raw(self.value))?),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match bytes::window(self.value) {
            Some((buffer, range)) => visitor.visit_bytes(&buffer.bytes(self.cx.vm())[range]),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.value.is_nullish() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        let object = self.object("an array")?;
        let is_array = object.as_array().is_some() || object.as_typed_array().is_some();
        let source = if is_array { self.value } else { self.iterated(object)?.map_or(self.value, Array::value) };
        let mut sequence = Sequence { elements: Elements::of(self.cx, source)?, cx: self.cx, next: 0 };
        let result = visitor.visit_seq(&mut sequence)?;
        if sequence.next < sequence.elements.length {
            return Err(Error::conversion(format_args!(
                "expected {} elements, found {}",
                sequence.next, sequence.elements.length
            )));
        }
        Ok(result)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &'static str, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        let object = self.object("an object")?;
        let (iterated, pairs) = (self.iterated(object)?, Array::list(self.cx.vm()));
        self.cx.attempt(|vm| {
            let push = |vm: &mut vm::Vm, key, value| pairs.push(vm, key).and_then(|()| pairs.push(vm, value));
            let Some(entries) = iterated else {
                return object.for_each_enumerable(
                    vm,
                    |key| key.as_symbol().is_none(),
                    |vm, key, value| {
                        let key = key.to_value(vm);
                        push(vm, key, value)
                    },
                );
            };
            (0..entries.len()).map(|index| entries.at(index)).try_for_each(|entry| {
                if entry.as_array().is_none() {
                    return Err(vm.type_error("An iterable that is read as a map must give [key, value] pairs"));
                }
                let (key, value) = (entry.get(vm, 0u32)?, entry.get(vm, 1u32)?);
                push(vm, key, value)
            })
        })?;
        visitor.visit_map(&mut Entries { cx: self.cx, pairs, next: 0 })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        if self.value.as_string().is_some() {
            return visitor
                .visit_enum(with_units(self.cx, self.value, |units| Ok(units.to_string()))?.into_deserializer());
        }
        self.deserialize_map(Variant(visitor))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any!(bool char string unit unit_struct identifier);
}

struct Any<V>(V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for Any<V> {
    type Value = V::Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_any(self.0)
    }
}

/// Reads `{ Name: content }` as an enum.
struct Variant<V>(V);

impl<'de, V: Visitor<'de>> Visitor<'de> for Variant<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.expecting(f)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        if map.size_hint() != Some(1) {
            return Err(de::Error::custom("expected an object with one property, named after the variant"));
        }
        self.0.visit_enum(de::value::MapAccessDeserializer::new(map))
    }
}

struct Sequence<'a> {
    cx: &'a mut Context,
    elements: Elements,
    next: usize,
}

impl<'de> de::SeqAccess<'de> for Sequence<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.next >= self.elements.length {
            return Ok(None);
        }
        self.next += 1;
        let element = self.elements.get(self.cx, self.next - 1)?.0;
        read(self.cx, element, seed).map(Some).map_err(|error| error.at_index(self.next - 1))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.elements.length - self.next)
    }
}

struct Entries<'a> {
    cx: &'a mut Context,
    /// Keys and values in turn.
    pairs: Array,
    next: usize,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(value) = self.pairs.get(self.next) else { return Ok(None) };
        self.next += 2;
        seed.deserialize(Reader { cx: self.cx, value, is_key: value.as_string().is_some() }).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (key, value) = (self.pairs.at(self.next.wrapping_sub(2)), self.pairs.at(self.next.wrapping_sub(1)));
        let name = || key.as_string().map_or_else(|| format!("[{}]", key.describe()), |name| name.to_string());
        read(self.cx, value, seed).map_err(|error| error.inside(&name()))
    }

    fn size_hint(&self) -> Option<usize> {
        Some((self.pairs.len() - self.next) / 2)
    }
}
