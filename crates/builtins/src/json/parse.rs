//! JSON text to values.
//!
//! The members of an object wait on a stack until its end, so that it can be made at once with its final shape.

use std::ops::Range;

use tierce_vm::{
    Array, Completion, IntoKey, JsString, Object, PropertyKey, Shape, StringBuilder, Throw, Units, Value, Vm,
};

/// Objects with more members than this are built one member at a time.
const MAX_SHAPED_MEMBERS: usize = 64;
const KEY_CACHE_SIZE: usize = 256;
const SHAPE_CACHE_SIZE: usize = 64;

/// Learns where each value came from. Members are reported before the value that holds them.
pub trait Observer {
    fn value(&mut self, _vm: &mut Vm, _value: Value, _source: Range<usize>) {}

    /// The value just reported is the member `key` of the innermost open array or object.
    fn member(&mut self, _vm: &mut Vm, _key: PropertyKey) {}
}

impl Observer for () {}

pub fn parse(vm: &mut Vm, text: JsString, observer: &mut impl Observer) -> Completion<Value> {
    match text.flat(vm).units() {
        Units::Latin1(units) => Parser::new(vm, units, observer).document(vm),
        Units::Utf16(units) => Parser::new(vm, units, observer).document(vm),
    }
}

/// It lives on the stack, which keeps what it caches alive.
struct Parser<'a, U, O> {
    text: &'a [U],
    at: usize,
    observer: &'a mut O,
    /// The finished elements, keys and values of every open array and object.
    pending: Array,
    unescaped: StringBuilder,
    /// Most documents repeat a few keys and a few shapes, and these spare looking them up each time.
    recent_keys: [Option<JsString>; KEY_CACHE_SIZE],
    recent_shapes: [Option<Shape>; SHAPE_CACHE_SIZE],
}

impl<'a, U: Copy + Into<u16>, O: Observer> Parser<'a, U, O>
where
    &'a [U]: Into<Units<'a>>,
{
    fn new(vm: &mut Vm, text: &'a [U], observer: &'a mut O) -> Self {
        let (pending, unescaped) = (Array::list(vm), StringBuilder::default());
        Parser { text, at: 0, observer, pending, unescaped, recent_keys: [None; _], recent_shapes: [None; _] }
    }

    fn document(&mut self, vm: &mut Vm) -> Completion<Value> {
        let value = self.value(vm)?;
        self.skip_space();
        if self.at < self.text.len() { Err(self.unexpected(vm, "after the value")) } else { Ok(value) }
    }

    /// The next unit if it is Latin-1, with 0 for the end and 0xFF for any other.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.get(self.at).map_or(0, |&unit| unit.into().min(0xFF) as u8)
    }

    #[inline(always)]
    fn eat(&mut self, expected: u8) -> bool {
        let found = self.peek() == expected;
        // Not `+= usize::from(found)`, which rustc miscompiles. See `.ci/build-release`.
        if found {
            self.at += 1;
        }
        found
    }

    #[inline(always)]
    fn skip_space(&mut self) {
        while matches!(self.peek(), b' ' | b'\n' | b'\t' | b'\r') {
            self.at += 1;
        }
    }

    #[inline(always)]
    fn eat_after_space(&mut self, expected: u8) -> bool {
        self.skip_space();
        self.eat(expected)
    }

    fn units(&self, range: Range<usize>) -> Units<'a> {
        self.text[range].into()
    }

    #[cold]
    fn unexpected(&self, vm: &mut Vm, context: &str) -> Throw {
        if self.at >= self.text.len() {
            return vm.syntax_error("Unexpected end of JSON input");
        }
        let (at, before) = (self.at, self.units(0..self.at));
        let is_break = |unit: &u16| *unit == b'\n'.into();
        let (line, column) =
            (before.iter().filter(is_break).count() + 1, before.iter().rev().take_while(|u| !is_break(u)).count() + 1);
        let token = self.units(at..at + 1).to_string();
        let token = if token.contains(char::is_control) { token.escape_default().to_string() } else { token };
        vm.syntax_error(format_args!(
            "Unexpected token '{token}' {context} in JSON at position {at} (line {line} column {column})"
        ))
    }

    #[inline]
    fn value(&mut self, vm: &mut Vm) -> Completion<Value> {
        self.skip_space();
        let start = self.at;
        let value = match self.peek() {
            b'"' => match self.string(vm)? {
                Some(plain) => vm.new_string_of(plain),
                None => self.unescaped.finish(vm)?,
            }
            .value(),
            b'{' => self.object(vm)?,
            b'[' => self.array(vm)?,
            b't' => self.word(vm, "true", Value::TRUE)?,
            b'f' => self.word(vm, "false", Value::FALSE)?,
            b'n' => self.word(vm, "null", Value::NULL)?,
            _ => self.number(vm)?,
        };
        self.observer.value(vm, value, start..self.at);
        Ok(value)
    }

    fn word(&mut self, vm: &mut Vm, word: &str, value: Value) -> Completion<Value> {
        if word.bytes().all(|letter| self.eat(letter)) {
            Ok(value)
        } else {
            Err(self.unexpected(vm, "where a value belongs"))
        }
    }

    /// Adds the digits to `mantissa`, which is only meaningful while there are few, and gives their number.
    #[inline(always)]
    fn digits(&mut self, vm: &mut Vm, mantissa: &mut u64, context: &str) -> Completion<usize> {
        let start = self.at;
        while let digit @ b'0'..=b'9' = self.peek() {
            *mantissa = mantissa.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.at += 1;
        }
        if self.at == start { Err(self.unexpected(vm, context)) } else { Ok(self.at - start) }
    }

    fn number(&mut self, vm: &mut Vm) -> Completion<Value> {
        /// With this many digits, the mantissa and the power of ten are exact, and so their quotient rounds correctly.
        const EXACT_DIGITS: usize = 15;
        let (start, is_negative, mut mantissa) = (self.at, self.eat(b'-'), 0);
        let whole = if self.eat(b'0') { 1 } else { self.digits(vm, &mut mantissa, "where a value belongs")? };
        let decimals = if self.eat(b'.') { self.digits(vm, &mut mantissa, "in a fraction")? } else { 0 };
        if self.eat(b'e') || self.eat(b'E') {
            let _ = self.eat(b'+') || self.eat(b'-');
            self.digits(vm, &mut 0, "in an exponent")?;
        } else if whole + decimals <= EXACT_DIGITS {
            let magnitude =
                if decimals == 0 { mantissa as f64 } else { mantissa as f64 / 10u64.pow(decimals as u32) as f64 };
            return Ok(if is_negative { -magnitude } else { magnitude }.into());
        }
        Ok(self.units(start..self.at).as_ascii().and_then(|text| text.parse().ok()).unwrap_or(f64::NAN).into())
    }

    /// Reads up to a quote, a backslash or a control character.
    #[inline(always)]
    fn plain_run(&mut self) -> Units<'a> {
        let start = self.at;
        self.at += super::stringify::plain_length(self.units(start..self.text.len()), false);
        self.units(start..self.at)
    }

    /// The contents of a string. If it has escapes, they are in `unescaped` instead.
    #[inline(always)]
    fn string(&mut self, vm: &mut Vm) -> Completion<Option<Units<'a>>> {
        self.at += 1;
        let run = self.plain_run();
        if self.eat(b'"') { Ok(Some(run)) } else { self.escaped_string(vm, run).map(|()| None) }
    }

    fn escaped_string(&mut self, vm: &mut Vm, first_run: Units) -> Completion<()> {
        self.unescaped.truncate(0);
        self.unescaped.push(first_run);
        while self.eat(b'\\') {
            let unit = match self.peek() {
                same @ (b'"' | b'\\' | b'/') => same.into(),
                b'b' => 0x08,
                b't' => 0x09,
                b'n' => 0x0A,
                b'f' => 0x0C,
                b'r' => 0x0D,
                b'u' => (0..4).try_fold(0, |unit, _| {
                    self.at += 1;
                    let digit =
                        char::from(self.peek()).to_digit(16).ok_or_else(|| self.unexpected(vm, "in a Unicode escape"));
                    digit.map(|digit| unit * 16 + digit as u16)
                })?,
                _ => return Err(self.unexpected(vm, "in an escape")),
            };
            self.at += 1;
            self.unescaped.push_unit(unit);
            let run = self.plain_run();
            self.unescaped.push(run);
        }
        if self.eat(b'"') { Ok(()) } else { Err(self.unexpected(vm, "in a string")) }
    }

    fn key(&mut self, vm: &mut Vm) -> Completion<PropertyKey> {
        self.skip_space();
        if self.peek() != b'"' {
            return Err(self.unexpected(vm, "where a property name belongs"));
        }
        let Some(units) = self.string(vm)? else { return Ok(vm.key_of_units(self.unescaped.units())) };
        let sample = |at: usize| usize::from(units.get(at).unwrap_or(0));
        let hash =
            units.len() * 61 + sample(0) * 31 + sample(units.len() / 2) * 7 + sample(units.len().wrapping_sub(1));
        let recent = &mut self.recent_keys[hash % KEY_CACHE_SIZE];
        if let Some(name) = recent.filter(|name| name.flat(vm).units() == units) {
            return Ok(name.into_key(vm));
        }
        let key = vm.key_of_units(units);
        *recent = key.as_name();
        Ok(key)
    }

    /// Reads members up to `closer`, and gives where they start in `pending`.
    #[inline(always)]
    fn members(
        &mut self,
        vm: &mut Vm,
        closer: u8,
        member: impl Fn(&mut Self, &mut Vm, usize) -> Completion<PropertyKey>,
    ) -> Completion<usize> {
        vm.check_native_stack()?;
        self.at += 1;
        let base = self.pending.len();
        if !self.eat_after_space(closer) {
            for index in 0.. {
                let key = member(self, vm, index)?;
                let value = self.value(vm)?;
                self.observer.member(vm, key);
                self.pending.push(vm, value)?;
                vm.poll()?;
                if !self.eat_after_space(b',') {
                    break;
                }
            }
            if !self.eat(closer) {
                return Err(self.unexpected(vm, &format!("where ',' or '{}' belongs", char::from(closer))));
            }
        }
        Ok(base)
    }

    #[inline(never)]
    fn array(&mut self, vm: &mut Vm) -> Completion<Value> {
        let base = self.members(vm, b']', |_, _, index| Ok(PropertyKey::index(index as u32)))?;
        let (array, pending) = (Array::new(vm), self.pending);
        array.reserve(vm, pending.len() - base)?;
        (base..pending.len()).for_each(|index| array.push_unchecked(vm, pending.at(index)));
        pending.truncate(base);
        Ok(array.value())
    }

    #[inline(never)]
    fn object(&mut self, vm: &mut Vm) -> Completion<Value> {
        let base = self.members(vm, b'}', |parser, vm, _| {
            let key = parser.key(vm)?;
            if !parser.eat_after_space(b':') {
                return Err(parser.unexpected(vm, "where ':' belongs"));
            }
            parser.pending.push(vm, key.to_raw_value()).map(|()| key)
        })?;
        let object = self.build_object(vm, base)?;
        self.pending.truncate(base);
        Ok(object.value())
    }

    #[inline(never)]
    fn build_object(&mut self, vm: &mut Vm, base: usize) -> Completion<Object> {
        let (pending, count) = (self.pending, (self.pending.len() - base) / 2);
        let (key, value) = (|index| pending.at(base + index * 2), |index| pending.at(base + index * 2 + 1));
        if let Some(shape) = self.shape_for(vm, count, key) {
            let values: smallvec::SmallVec<[Value; MAX_SHAPED_MEMBERS]> = (0..count).map(value).collect();
            return Ok(Object::with_shape(vm, shape, &values));
        }
        let object = Object::new(vm);
        for index in 0..count {
            let key = key(index).to_key(vm)?;
            object.expect_computed_key(vm, key);
            object.create_data_property(vm, key, value(index))?;
        }
        Ok(object)
    }

    /// The shape with these keys, unless they are too many, or one is an index or comes twice.
    fn shape_for(&mut self, vm: &mut Vm, count: usize, key: impl Fn(usize) -> Value) -> Option<Shape> {
        if count > MAX_SHAPED_MEMBERS {
            return None;
        }
        let hash = (0..count).fold(0u64, |hash, index| (hash ^ key(index).bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let recent = &mut self.recent_shapes[(hash >> 32) as usize % SHAPE_CACHE_SIZE];
        if !recent.is_some_and(|shape| shape.keys().map(PropertyKey::to_raw_value).eq((0..count).map(&key))) {
            let mut keys = smallvec::SmallVec::<[PropertyKey; MAX_SHAPED_MEMBERS]>::new();
            for index in 0..count {
                keys.push(Some(key(index).as_string()?.into_key(vm)).filter(|key| !keys.contains(key))?);
            }
            *recent = Some(Shape::of_keys(vm, &keys));
        }
        *recent
    }
}
