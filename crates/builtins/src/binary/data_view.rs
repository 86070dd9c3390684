//! `DataView`: <https://tc39.es/ecma262/#sec-dataview-objects>

use std::ops::Range;

use tierce_vm::{
    Buffer, Builtin, Call, Completion, Instance, Member, Native, Payload, Standard, TypedKind, Value, Vm, trace_fields,
};

use super::buffer::{as_buffer, attached_length};
use super::out_of_bounds;
use crate::checks::{require_new, this_instance};

pub static CONSTRUCTOR: Builtin =
    Builtin::function(Native::constructor("DataView", 1, construct), &[Member::prototype(Standard::DataViewPrototype)]);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::standard("constructor", Standard::DataView),
    Member::getter("buffer", |vm, call| Ok(this_view(vm, call)?.buffer.value())),
    Member::getter("byteLength", |vm, call| Ok(this_view(vm, call)?.extent(vm)?.len().into())),
    Member::getter("byteOffset", |vm, call| Ok(this_view(vm, call)?.extent(vm)?.start.into())),
    Member::method("getInt8", 1, |vm, call| get(vm, call, TypedKind::Int8)),
    Member::method("setInt8", 2, |vm, call| set(vm, call, TypedKind::Int8)),
    Member::method("getUint8", 1, |vm, call| get(vm, call, TypedKind::Uint8)),
    Member::method("setUint8", 2, |vm, call| set(vm, call, TypedKind::Uint8)),
    Member::method("getInt16", 1, |vm, call| get(vm, call, TypedKind::Int16)),
    Member::method("setInt16", 2, |vm, call| set(vm, call, TypedKind::Int16)),
    Member::method("getUint16", 1, |vm, call| get(vm, call, TypedKind::Uint16)),
    Member::method("setUint16", 2, |vm, call| set(vm, call, TypedKind::Uint16)),
    Member::method("getInt32", 1, |vm, call| get(vm, call, TypedKind::Int32)),
    Member::method("setInt32", 2, |vm, call| set(vm, call, TypedKind::Int32)),
    Member::method("getUint32", 1, |vm, call| get(vm, call, TypedKind::Uint32)),
    Member::method("setUint32", 2, |vm, call| set(vm, call, TypedKind::Uint32)),
    Member::method("getFloat16", 1, |vm, call| get(vm, call, TypedKind::Float16)),
    Member::method("setFloat16", 2, |vm, call| set(vm, call, TypedKind::Float16)),
    Member::method("getFloat32", 1, |vm, call| get(vm, call, TypedKind::Float32)),
    Member::method("setFloat32", 2, |vm, call| set(vm, call, TypedKind::Float32)),
    Member::method("getFloat64", 1, |vm, call| get(vm, call, TypedKind::Float64)),
    Member::method("setFloat64", 2, |vm, call| set(vm, call, TypedKind::Float64)),
    Member::method("getBigInt64", 1, |vm, call| get(vm, call, TypedKind::BigInt64)),
    Member::method("setBigInt64", 2, |vm, call| set(vm, call, TypedKind::BigInt64)),
    Member::method("getBigUint64", 1, |vm, call| get(vm, call, TypedKind::BigUint64)),
    Member::method("setBigUint64", 2, |vm, call| set(vm, call, TypedKind::BigUint64)),
    Member::to_string_tag("DataView"),
]);

pub struct DataView {
    buffer: Buffer,
    offset: usize,
    /// `None` if the view follows the length of a resizable buffer.
    fixed_length: Option<usize>,
}
trace_fields!(DataView: buffer);
impl Payload for DataView {}

impl DataView {
    /// The part of the buffer that the view covers.
    #[inline]
    fn extent(&self, vm: &mut Vm) -> Completion<Range<usize>> {
        let available = self.buffer.byte_length();
        let end = self.fixed_length.map_or(available, |length| self.offset + length);
        let fits = self.offset <= end && end <= available && (available > 0 || !self.buffer.is_detached());
        if fits { Ok(self.offset..end) } else { Err(out_of_bounds(vm)) }
    }

    /// Where in the buffer `size` bytes at `index` are.
    #[inline(always)]
    fn locate(&self, vm: &mut Vm, index: u64, size: usize) -> Completion<Range<usize>> {
        if index + size as u64 > self.extent(vm)?.len() as u64 {
            return Err(vm.range_error("Offset is outside the bounds of the DataView"));
        }
        Ok(self.offset + index as usize..self.offset + index as usize + size)
    }
}

#[inline]
fn this_view(vm: &mut Vm, call: Call) -> Completion<Instance<DataView>> {
    this_instance(vm, call, "DataView")
}

/// <https://tc39.es/ecma262/#sec-dataview-buffer-byteoffset-bytelength>
fn construct(vm: &mut Vm, call: Call) -> Completion<Value> {
    let new_target = require_new(vm, call)?;
    let buffer = as_buffer(call.arg(0))
        .ok_or_else(|| vm.type_error("First argument to DataView constructor must be an ArrayBuffer"))?;
    let offset = call.arg(1).to_index(vm, "DataView offset")?;
    let check = |vm: &mut Vm, available: usize, length: Option<u64>| match offset + length.unwrap_or(0) {
        end if end > available as u64 => {
            Err(vm.range_error(format_args!("A DataView up to byte {end} does not fit its buffer")))
        }
        _ => Ok(()),
    };
    let available = attached_length(vm, buffer)?;
    check(vm, available, None)?;
    let length = call.arg(2).defined().map(|length| length.to_index(vm, "DataView length")).transpose()?;
    check(vm, available, length)?;
    let prototype = vm.prototype_from_constructor(new_target, Standard::DataViewPrototype)?;
    let available = attached_length(vm, buffer)?;
    check(vm, available, length)?;
    let fixed_length =
        length.map(|length| length as usize).or((!buffer.resizable).then(|| available - offset as usize));
    Ok(vm.new_instance(prototype, DataView { buffer, offset: offset as usize, fixed_length }).value())
}

/// Converts between little-endian bits and those in the order that `little_endian` asks for.
#[inline(always)]
fn ordered(bits: u64, kind: TypedKind, little_endian: Value) -> u64 {
    if little_endian.to_boolean() { bits } else { bits.swap_bytes() >> (64 - 8 * kind.size()) }
}

/// <https://tc39.es/ecma262/#sec-getviewvalue>
#[inline(always)]
fn get(vm: &mut Vm, call: Call, kind: TypedKind) -> Completion<Value> {
    let (view, index) = (this_view(vm, call)?, call.arg(0).to_index(vm, "DataView offset")?);
    let (range, mut bytes) = (view.locate(vm, index, kind.size())?, [0; 8]);
    bytes[..kind.size()].copy_from_slice(&view.buffer.bytes(vm)[range]);
    Ok(Value::from_element_bits(vm, kind, ordered(u64::from_le_bytes(bytes), kind, call.arg(1))))
}

/// <https://tc39.es/ecma262/#sec-setviewvalue>
#[inline(always)]
fn set(vm: &mut Vm, call: Call, kind: TypedKind) -> Completion<Value> {
    let (view, index) = (this_view(vm, call)?, call.arg(0).to_index(vm, "DataView offset")?);
    let bytes = ordered(call.arg(1).to_element_bits(vm, kind)?, kind, call.arg(2)).to_le_bytes();
    let range = view.locate(vm, index, kind.size())?;
    view.buffer.bytes_mut(vm)[range].copy_from_slice(&bytes[..kind.size()]);
    Ok(Value::UNDEFINED)
}
