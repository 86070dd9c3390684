//! Conversions between Rust's types and JavaScript's. None coerces, rounds or truncates.

use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;

use crate::vm::{self, Array, BigInt, MAX_SAFE_INTEGER, Units};
use crate::{Context, Error, Result, Value};

/// A value that is not rooted. Other crates cannot name this type, or get one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Raw(pub(crate) vm::Value);

/// Other crates cannot name this type either, and so cannot call the hidden methods that give a [`Raw`].
pub struct Inside;

impl Raw {
    pub(crate) fn values(raw: &[Raw]) -> &[vm::Value] {
        // SAFETY: the type is a transparent wrapper.
        unsafe { std::slice::from_raw_parts(raw.as_ptr().cast(), raw.len()) }
    }
}

/// A Rust type that a JavaScript value can be read as.
///
/// | Rust | JavaScript |
/// |---|---|
/// | `()` | anything, which is ignored |
/// | `bool`, `f64`, `String`, `char` | that type; a string with a lone surrogate needs [`Lossy`] or [`Utf16`] |
/// | `f32` and the integers | a number, or for integers a BigInt, that fits exactly |
/// | `Option<T>` | `undefined`, `null` or a `T` |
/// | `Vec<T>`, tuples | an array; a `Vec` also takes a typed array |
/// | `HashMap<String, T>`, `BTreeMap<String, T>` | an object |
///
/// ```
/// struct Even(u32);
///
/// impl tierce::FromJs for Even {
///     fn from_js(cx: &mut tierce::Context, value: tierce::Value) -> tierce::Result<Even> {
///         let even = Some(value.to::<u32>(cx)?).filter(|number| number % 2 == 0);
///         even.map(Even).ok_or_else(|| tierce::Error::conversion("expected an even number"))
///     }
/// }
///
/// assert_eq!(tierce::Runtime::new().eval::<Vec<Even>>("[2, 3]").err().unwrap().path(), "[1]");
/// # Ok::<(), tierce::Error>(())
/// ```
pub trait FromJs: Sized {
    /// Converts, or gives an [`Error::conversion`].
    fn from_js(cx: &mut Context, value: Value) -> Result<Self>;

    #[doc(hidden)]
    #[inline]
    fn from_raw(cx: &mut Context, value: Raw) -> Result<Self> {
        let value = cx.root(value.0);
        Self::from_js(cx, value)
    }
}

/// A Rust type that can become a JavaScript value: the reverse of [`FromJs`].
///
/// `()` and `None` become `undefined`. `i128` and `u128` become BigInts, and other integers numbers, which is an error
/// beyond 2^53. An `Err` is thrown.
pub trait IntoJs: Sized {
    /// Converts.
    fn into_js(self, cx: &mut Context) -> Result<Value>;

    #[doc(hidden)]
    #[inline]
    fn into_raw(self, cx: &mut Context, _: Inside) -> Result<Raw> {
        let value = self.into_js(cx)?;
        cx.raw(&value).map(Raw)
    }
}

/// Implements [`FromJs`] on values that are not rooted, which is all that our own conversions need.
macro_rules! from_raw_only {
    (|$cx:ident, $value:ident| $body:expr) => {
        fn from_js(cx: &mut $crate::Context, value: $crate::Value) -> $crate::Result<Self> {
            value.to(cx)
        }

        #[inline]
        fn from_raw($cx: &mut $crate::Context, value: $crate::convert::Raw) -> $crate::Result<Self> {
            let $value = value.0;
            $body
        }
    };
}

macro_rules! into_raw_only {
    (|$this:pat_param, $cx:ident| $body:expr) => {
        fn into_js(self, cx: &mut $crate::Context) -> $crate::Result<$crate::Value> {
            cx.evaluate(|cx| Ok(self.into_raw(cx, $crate::convert::Inside)?.0))
        }

        #[inline]
        fn into_raw(
            self,
            $cx: &mut $crate::Context,
            _: $crate::convert::Inside,
        ) -> $crate::Result<$crate::convert::Raw> {
            let $this = self;
            let value: $crate::Result<$crate::vm::Value> = $body;
            value.map($crate::convert::Raw)
        }
    };
}
pub(crate) use {from_raw_only, into_raw_only};

#[cold]
pub(crate) fn mismatch(expected: &str, found: vm::Value) -> Error {
    Error::conversion(format_args!("expected {expected}, found {}", found.describe()))
}

/// `null`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Null;

/// A string in which each lone surrogate has become U+FFFD.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lossy(pub String);

/// A string as JavaScript has it, lone surrogates and all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Utf16(pub Vec<u16>);

/// Any number of arguments: the last parameter of a host function, or all the arguments of a call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rest<T>(pub Vec<T>);

pub(crate) fn with_units<T>(cx: &mut Context, value: vm::Value, read: impl FnOnce(Units) -> Result<T>) -> Result<T> {
    read(value.as_string().ok_or_else(|| mismatch("a string", value))?.flat(cx.vm()).units())
}

pub(crate) fn new_string(cx: &mut Context, text: &str) -> Result<vm::Value> {
    cx.attempt(|vm| vm.check_string_length(text.len() as u64).map(|_| vm.new_string(text).value()))
}

macro_rules! conversions {
    ($(from $from:ty: |$cx:ident, $value:ident| $read:expr;)* $(into $into:ty: |$this:pat_param, $into_cx:ident| $write:expr;)*) => {
        $(impl FromJs for $from { from_raw_only!(|$cx, $value| $read); })*
        $(impl IntoJs for $into { into_raw_only!(|$this, $into_cx| $write); })*
    };
}

conversions! {
    from (): |_cx, _value| Ok(());
    from Value: |cx, value| Ok(cx.root(value));
    from bool: |_cx, value| value.as_boolean().ok_or_else(|| mismatch("a boolean", value));
    from f64: |_cx, value| value.as_number().ok_or_else(|| mismatch("a number", value));
    from f32: |_cx, value| {
        let exact = value.as_number().filter(|&number| f64::from(number as f32) == number || number.is_nan());
        exact.map(|number| number as f32).ok_or_else(|| mismatch("a number that fits f32", value))
    };
    from String: |cx, value| with_units(cx, value, |units| match units {
        Units::Utf16(units) => String::from_utf16(units).map_err(|_| Error::conversion("the string has a lone surrogate")),
        Units::Latin1(_) => Ok(units.to_string()),
    });
    from char: |cx, value| String::from_raw(cx, Raw(value))?.parse().map_err(|_| mismatch("one character", value));
    from Lossy: |cx, value| with_units(cx, value, |units| Ok(Lossy(units.to_string())));
    from Utf16: |cx, value| with_units(cx, value, |units| Ok(Utf16(units.iter().collect())));

    into (): |(), _cx| Ok(vm::Value::UNDEFINED);
    into Null: |Null, _cx| Ok(vm::Value::NULL);
    into Value: |value, cx| cx.raw(&value);
    into &Value: |value, cx| cx.raw(value);
    into bool: |boolean, _cx| Ok(boolean.into());
    into f64: |number, _cx| Ok(number.into());
    into f32: |number, _cx| Ok(f64::from(number).into());
    into &str: |text, cx| new_string(cx, text);
    into &String: |text, cx| new_string(cx, text);
    into String: |text, cx| new_string(cx, &text);
    into std::borrow::Cow<'_, str>: |text, cx| new_string(cx, &text);
    into char: |character, cx| new_string(cx, character.encode_utf8(&mut [0; 4]));
    into Lossy: |Lossy(text), cx| new_string(cx, &text);
    into Utf16: |Utf16(units), cx| {
        cx.attempt(|vm| vm.check_string_length(units.len() as u64).map(|_| vm.new_string_of(&units[..]).value()))
    };
    into i128: |integer, cx| cx.attempt(|vm| Ok(BigInt::new(vm, integer.into())?.value()));
    into u128: |integer, cx| cx.attempt(|vm| Ok(BigInt::new(vm, integer.into())?.value()));
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl FromJs for $integer {
            from_raw_only!(|_cx, value| {
                let whole = |number: f64| Some(number as i64).filter(|&int| int as f64 == number && int.unsigned_abs() <= MAX_SAFE_INTEGER);
                let exact = match value.as_bigint() {
                    Some(bigint) => <$integer>::try_from(&bigint.digits).ok(),
                    None => value.as_number().and_then(whole).and_then(|int| int.try_into().ok()),
                };
                exact.ok_or_else(|| mismatch(concat!("an integer that fits ", stringify!($integer)), value))
            });
        }
    )*};
}
from_integers!(i8, u8, i16, u16, i32, u32, i64, u64, isize, usize, i128, u128);

macro_rules! into_numbers {
    ($($integer:ty),*) => {$(
        impl IntoJs for $integer {
            into_raw_only!(|integer, _cx| match (integer as i128).unsigned_abs() <= MAX_SAFE_INTEGER.into() {
                true => Ok((integer as i64).into()),
                false => Err(Error::conversion(format_args!("{integer} does not fit a number; pass an i128 for a BigInt"))),
            });
        }
    )*};
}
into_numbers!(i8, u8, i16, u16, i32, u32, i64, u64, isize, usize);

impl<T: FromJs> FromJs for Option<T> {
    from_raw_only!(|cx, value| (!value.is_nullish()).then(|| T::from_raw(cx, Raw(value))).transpose());
}

impl<T: IntoJs> IntoJs for Option<T> {
    into_raw_only!(|option, cx| option.map_or(Ok(vm::Value::UNDEFINED), |value| Ok(value.into_raw(cx, Inside)?.0)));
}

impl<T: IntoJs, E: Into<Error>> IntoJs for Result<T, E> {
    into_raw_only!(|result, cx| Ok(result.map_err(Into::into)?.into_raw(cx, Inside)?.0));
}

/// An array or typed array that is being read.
pub(crate) struct Elements {
    object: vm::Object,
    pub length: usize,
}

impl Elements {
    pub fn of(cx: &mut Context, value: vm::Value) -> Result<Elements> {
        let is_array = value.as_typed_array().is_some() || cx.attempt(|vm| value.is_array(vm))?;
        let object = value.as_object().filter(|_| is_array).ok_or_else(|| mismatch("an array", value))?;
        // A sparse array costs the script nothing, so its length is held against the memory limit.
        let length = cx.attempt(|vm| {
            let length = usize::try_from(object.length(vm)?).unwrap_or(usize::MAX);
            if object.as_array().is_none_or(|array| !array.is_dense()) {
                vm.reserve(length)?;
            }
            Ok(length)
        })?;
        Ok(Elements { object, length })
    }

    #[inline]
    pub fn get(&self, cx: &mut Context, index: usize) -> Result<Raw> {
        let dense = self.object.as_array().and_then(|array| array.get(index));
        cx.attempt(|vm| vm.poll().and_then(|()| dense.map_or_else(|| self.object.get(vm, index as u64), Ok))).map(Raw)
    }

    fn convert<T: FromJs>(&self, cx: &mut Context, index: usize) -> Result<T> {
        self.get(cx, index).and_then(|element| T::from_raw(cx, element)).map_err(|error| error.at_index(index))
    }
}

impl<T: FromJs> FromJs for Vec<T> {
    from_raw_only!(|cx, value| {
        let elements = Elements::of(cx, value)?;
        (0..elements.length).map(|index| elements.convert(cx, index)).collect()
    });
}

fn new_array<T: IntoJs>(cx: &mut Context, items: impl IntoIterator<Item = T>) -> Result<Array> {
    let array = Array::new(cx.vm());
    for (index, item) in items.into_iter().enumerate() {
        let value = item.into_raw(cx, Inside).map_err(|error| error.at_index(index))?.0;
        cx.attempt(|vm| array.push(vm, value))?;
    }
    Ok(array)
}

impl<T: IntoJs> IntoJs for Vec<T> {
    into_raw_only!(|items, cx| Ok(new_array(cx, items)?.value()));
}

impl<T: IntoJs, const N: usize> IntoJs for [T; N] {
    into_raw_only!(|items, cx| Ok(new_array(cx, items)?.value()));
}

impl<T: IntoJs + Clone> IntoJs for &[T] {
    into_raw_only!(|items, cx| Ok(new_array(cx, items.iter().cloned())?.value()));
}

fn read_entries<T: FromJs, Map: FromIterator<(String, T)>>(cx: &mut Context, value: vm::Value) -> Result<Map> {
    let object = value.as_object().ok_or_else(|| mismatch("an object", value))?;
    let keys = cx.attempt(|vm| object.enumerable_own_keys(vm))?;
    let entry = |key: vm::PropertyKey| {
        let (name, value) = cx.attempt(|vm| Ok((key.to_value(vm), object.get(vm, key)?)))?;
        let name = String::from_raw(cx, Raw(name))?;
        let value = T::from_raw(cx, Raw(value)).map_err(|error| error.inside(&name))?;
        Ok((name, value))
    };
    keys.iter().map(entry).collect()
}

fn write_entries<T: IntoJs>(
    cx: &mut Context,
    entries: impl IntoIterator<Item = (impl AsRef<str>, T)>,
) -> Result<vm::Value> {
    let object = vm::Object::new(cx.vm());
    for (name, value) in entries {
        let (key, value) =
            (new_string(cx, name.as_ref())?, value.into_raw(cx, Inside).map_err(|error| error.inside(name.as_ref()))?);
        cx.attempt(|vm| {
            let key = key.to_key(vm)?;
            object.expect_computed_key(vm, key);
            object.create_data_property(vm, key, value.0)
        })?;
    }
    Ok(object.value())
}

impl<T: FromJs, S: BuildHasher + Default> FromJs for HashMap<String, T, S> {
    from_raw_only!(|cx, value| read_entries(cx, value));
}

impl<T: FromJs> FromJs for BTreeMap<String, T> {
    from_raw_only!(|cx, value| read_entries(cx, value));
}

impl<K: AsRef<str>, T: IntoJs, S> IntoJs for HashMap<K, T, S> {
    into_raw_only!(|entries, cx| write_entries(cx, entries));
}

impl<K: AsRef<str>, T: IntoJs> IntoJs for BTreeMap<K, T> {
    into_raw_only!(|entries, cx| write_entries(cx, entries));
}

/// The arguments of a call: a tuple of up to eight [`IntoJs`] values, or a [`Rest`].
pub trait Arguments {
    #[doc(hidden)]
    fn with_raw<R>(
        self,
        cx: &mut Context,
        _: Inside,
        call: impl FnOnce(&mut Context, &[Raw]) -> Result<R>,
    ) -> Result<R>;
}

impl Arguments for () {
    fn with_raw<R>(
        self,
        cx: &mut Context,
        _: Inside,
        call: impl FnOnce(&mut Context, &[Raw]) -> Result<R>,
    ) -> Result<R> {
        call(cx, &[])
    }
}

impl<T: IntoJs> Arguments for Rest<T> {
    fn with_raw<R>(
        self,
        cx: &mut Context,
        _: Inside,
        call: impl FnOnce(&mut Context, &[Raw]) -> Result<R>,
    ) -> Result<R> {
        let array = new_array(cx, self.0)?;
        let values: Vec<Raw> = array.values(cx.vm()).iter().copied().map(Raw).collect();
        let result = call(cx, &values);
        // The collector does not see the list, so the array must outlive it.
        std::hint::black_box(array);
        result
    }
}

macro_rules! tuples {
    ($(($($name:ident $index:tt),+))*) => {$(
        impl<$($name: IntoJs),+> Arguments for ($($name,)+) {
            #[inline]
            fn with_raw<R>(self, cx: &mut Context, _: Inside, call: impl FnOnce(&mut Context, &[Raw]) -> Result<R>) -> Result<R> {
                let values = [$(self.$index.into_raw(cx, Inside).map_err(|error| error.at_index($index))?),+];
                call(cx, &values)
            }
        }

        impl<$($name: IntoJs),+> IntoJs for ($($name,)+) {
            into_raw_only!(|tuple, cx| tuple.with_raw(cx, Inside, |cx, values| Ok(Array::of(cx.vm(), Raw::values(values)).value())));
        }

        impl<$($name: FromJs),+> FromJs for ($($name,)+) {
            from_raw_only!(|cx, value| {
                let (elements, length) = (Elements::of(cx, value)?, [$($index),+].len());
                if elements.length != length {
                    return Err(Error::conversion(format_args!("expected {length} elements, found {}", elements.length)));
                }
                Ok(($(elements.convert::<$name>(cx, $index)?,)+))
            });
        }
    )*};
}

tuples! {
    (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6) (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
