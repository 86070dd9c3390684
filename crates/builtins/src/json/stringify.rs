//! Values to JSON text: <https://tc39.es/ecma262/#sec-json.stringify>

use std::collections::HashSet;
use std::fmt::Write;

use tierce_vm::{
    CellKind, Completion, Flags, Flat, IntoKey, JsString, KeyList, Object, PropertyKey, StringBuilder, Units, Unpacked,
    Value, Vm, names,
};

use super::RawJson;
use crate::array::element;
use crate::array::join::push_text;

/// How much of one string is written between two polls.
const STRETCH: usize = 1 << 20;

const MAX_INDENT: usize = 10;

struct Writer {
    text: StringBuilder,
    replacer: Option<Value>,
    allowed_keys: Option<KeyList>,
    indent: Option<Flat>,
    /// The arrays and objects being written. Callers' frames keep them alive.
    open: Vec<Object>,
}

pub fn stringify(vm: &mut Vm, value: Value, filter: Value, space: Value) -> Completion<Option<JsString>> {
    let replacer = Some(filter).filter(|replacer| replacer.is_callable());
    let allowed_keys = match filter.as_object() {
        Some(list) if replacer.is_none() && filter.is_array(vm)? => Some(key_list(vm, list)?),
        _ => None,
    };
    let indent = match unwrap(vm, space, false)?.unpack() {
        Unpacked::Number(count) => vm.new_string_of(&[b' '; MAX_INDENT][..(count as usize).min(MAX_INDENT)]),
        Unpacked::String(string) => string.substring(vm, 0, string.len().min(MAX_INDENT)),
        _ => JsString::EMPTY,
    };
    let text = StringBuilder::with_capacity(128);
    let mut writer = Writer {
        text,
        replacer,
        allowed_keys,
        indent: (!indent.is_empty()).then(|| indent.flat(vm)),
        open: Vec::new(),
    };
    let holder = Object::new(vm);
    if replacer.is_some() {
        holder.put(vm, names::EMPTY, value, Flags::DEFAULT);
    }
    let Some(value) = writer.prepare(vm, holder, names::EMPTY, value)? else { return Ok(None) };
    writer.value(vm, names::EMPTY, value)?;
    writer.text.finish(vm).map(Some)
}

fn key_list(vm: &mut Vm, list: Object) -> Completion<KeyList> {
    let (keys, mut seen) = (KeyList::new(vm), HashSet::new());
    for index in 0..list.length(vm)? {
        let item = element(vm, list, index)?;
        if matches!(item.unwrapped().unpack(), Unpacked::String(_) | Unpacked::Number(_)) {
            let key = item.to_string(vm)?.into_key(vm);
            if seen.insert(key.to_raw_value().bits()) {
                keys.push(vm, key)?;
            }
        }
    }
    Ok(keys)
}

/// The primitive that a wrapper object stands for. Booleans and BigInts count only if `all`.
#[inline(always)]
fn unwrap(vm: &mut Vm, value: Value, all: bool) -> Completion<Value> {
    if !matches!(value.cell_kind(), Some(CellKind::Instance | CellKind::Exotic)) {
        return Ok(value);
    }
    Ok(match value.unwrapped().unpack() {
        Unpacked::Number(_) => value.to_number(vm)?.into(),
        Unpacked::String(_) => value.to_string(vm)?.value(),
        Unpacked::Boolean(_) | Unpacked::BigInt(_) if all => value.unwrapped(),
        _ => value,
    })
}

/// How many units come before the first quote, backslash or control character, or surrogate if those count.
#[inline(always)]
pub fn plain_length(text: Units, stop_at_surrogates: bool) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    let is_plain = |unit: u16| unit >= 0x20 && unit != b'"'.into() && unit != b'\\'.into();
    match text {
        Units::Latin1(bytes) => {
            // Eight bytes at a time. A borrow can mark later bytes too, but never an earlier one.
            let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
            let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
            let (words, rest) = bytes.as_chunks::<8>();
            for (index, word) in words.iter().map(|&word| u64::from_le_bytes(word)).enumerate() {
                let stops = below(word, 0x20) | equal(word, b'"') | equal(word, b'\\');
                if stops != 0 {
                    return index * 8 + stops.trailing_zeros() as usize / 8;
                }
            }
            words.len() * 8 + rest.iter().take_while(|&&byte| is_plain(byte.into())).count()
        }
        Units::Utf16(units) => units
            .iter()
            .take_while(|&&unit| is_plain(unit) && !(stop_at_surrogates && (0xD800..0xE000).contains(&unit)))
            .count(),
    }
}

impl Writer {
    /// What is to be written for a property, after `toJSON` and the replacer. `None` if JSON has no form for it.
    #[inline(always)]
    fn prepare(&mut self, vm: &mut Vm, holder: Object, key: PropertyKey, value: Value) -> Completion<Option<Value>> {
        if self.replacer.is_none() && matches!(value.cell_kind(), None | Some(CellKind::String)) {
            return Ok(value.defined());
        }
        self.transform(vm, holder, key, value)
    }

    fn transform(
        &mut self,
        vm: &mut Vm,
        holder: Object,
        key: PropertyKey,
        mut value: Value,
    ) -> Completion<Option<Value>> {
        if value.is_object() || value.as_bigint().is_some() {
            let method = value.get(vm, names::toJSON)?;
            if method.is_callable() {
                let key = key.to_value(vm);
                value = vm.call(method, value, &[key])?;
            }
        }
        if let Some(replacer) = self.replacer {
            let key = key.to_value(vm);
            value = vm.call(replacer, holder.value(), &[key, value])?;
        }
        let value = unwrap(vm, value, true)?;
        Ok(value.defined().filter(|value| !value.is_callable() && value.as_symbol().is_none()))
    }

    #[inline(always)]
    fn push(&mut self, ascii: &str) {
        self.text.push(ascii.as_bytes());
    }

    fn value(&mut self, vm: &mut Vm, key: PropertyKey, value: Value) -> Completion<()> {
        match value.unpack() {
            Unpacked::String(string) => self.quoted(vm, string)?,
            Unpacked::Number(number) if number.is_finite() => push_text(vm, &mut self.text, value)?,
            Unpacked::Boolean(boolean) => self.push(if boolean { "true" } else { "false" }),
            Unpacked::BigInt(_) => return Err(vm.type_error("Do not know how to serialize a BigInt")),
            Unpacked::Object(object) => match object.as_instance::<RawJson>() {
                Some(raw) => self.text.push_string(vm, raw.text),
                None => self.container(vm, key, object)?,
            },
            _ => self.push("null"),
        }
        self.text.check(vm)
    }

    /// <https://tc39.es/ecma262/#sec-quotejsonstring>
    #[inline(always)]
    fn quoted(&mut self, vm: &mut Vm, string: JsString) -> Completion<()> {
        let flat = string.flat(vm);
        if let units @ Units::Latin1(bytes) = flat.units()
            && bytes.len() <= STRETCH
            && plain_length(units, true) == bytes.len()
        {
            self.text.push_byte(b'"');
            self.text.push(bytes);
            self.text.push_byte(b'"');
            return Ok(());
        }
        self.quoted_with_escapes(vm, flat.units())
    }

    #[inline(never)]
    fn quoted_with_escapes(&mut self, vm: &mut Vm, mut rest: Units) -> Completion<()> {
        self.push("\"");
        loop {
            let plain = plain_length(rest.slice(0..rest.len().min(STRETCH)), true);
            self.text.push(rest.slice(0..plain));
            if plain == STRETCH {
                rest = rest.slice(plain..rest.len());
                self.text.check(vm)?;
                continue;
            }
            let Some(code_point) = rest.code_point_at(plain) else { break };
            match code_point {
                0x22 => self.push("\\\""),
                0x5C => self.push("\\\\"),
                0x08 => self.push("\\b"),
                0x09 => self.push("\\t"),
                0x0A => self.push("\\n"),
                0x0C => self.push("\\f"),
                0x0D => self.push("\\r"),
                0x10000.. => self.text.push_code_point(code_point),
                _ => _ = write!(self.text, "\\u{code_point:04x}"),
            }
            rest = rest.slice(plain + 1 + usize::from(code_point >= 0x10000)..rest.len());
            self.text.check(vm)?;
        }
        self.push("\"");
        Ok(())
    }

    #[inline(always)]
    fn new_line(&mut self) {
        if let Some(indent) = &self.indent {
            self.text.push_byte(b'\n');
            (0..self.open.len()).for_each(|_| self.text.push(indent.units()));
        }
    }

    fn container(&mut self, vm: &mut Vm, key: PropertyKey, object: Object) -> Completion<()> {
        vm.check_native_stack()?;
        if self.open.contains(&object) {
            return Err(vm.type_error(format_args!(
                "Converting circular structure to JSON: property '{key}' closes the circle"
            )));
        }
        let is_array = object.value().is_array(vm)?;
        self.open.push(object);
        self.push(if is_array { "[" } else { "{" });
        let start = self.text.len();
        if is_array { self.elements(vm, object) } else { self.properties(vm, object) }?;
        self.open.pop();
        if self.text.len() > start {
            self.new_line();
        }
        self.push(if is_array { "]" } else { "}" });
        std::hint::black_box(object);
        Ok(())
    }

    fn elements(&mut self, vm: &mut Vm, array: Object) -> Completion<()> {
        let length = array.length(vm)?;
        // Each element takes a character and a comma, so a length that cannot fit is refused at once.
        if length > 1 << 20 {
            vm.check_string_length(length.saturating_mul(2))?;
        }
        for index in 0..length {
            if index > 0 {
                self.push(",");
            }
            self.new_line();
            let (value, key) = (element(vm, array, index)?, index.into_key(vm));
            let value = self.prepare(vm, array, key, value)?;
            self.value(vm, key, value.unwrap_or(Value::NULL))?;
        }
        Ok(())
    }

    fn properties(&mut self, vm: &mut Vm, object: Object) -> Completion<()> {
        let start = self.text.len();
        for (position, key) in (0..).zip(self.allowed_keys.map_or_else(|| object.enumerable_own_keys(vm), Ok)?.iter()) {
            let value = object.get_near(vm, position, key)?;
            let Some(value) = self.prepare(vm, object, key, value)? else { continue };
            if self.text.len() > start {
                self.push(",");
            }
            self.new_line();
            match key.as_name() {
                Some(name) => self.quoted(vm, name)?,
                None => _ = write!(self.text, "\"{key}\""),
            }
            self.push(":");
            if self.indent.is_some() {
                self.push(" ");
            }
            self.value(vm, key, value)?;
        }
        Ok(())
    }
}
