//! <https://tc39.es/ecma262/#sec-array-iterator-objects>

use std::cell::Cell;

use tierce_vm::{Array, Builtin, Call, Completion, Member, Native, Object, Payload, Standard, Value, Vm, trace_fields};

use crate::binary::length_in_bounds;
use crate::iterator::{Yields, next_method, state_of};

pub static PROTOTYPE: Builtin =
    Builtin::object(&[next_method!(step, step_entry), Member::to_string_tag("Array Iterator")])
        .inheriting(Standard::IteratorPrototype);

pub static VALUES: Builtin =
    Builtin::function(Native::new("values", 0, |vm, call| over_this(vm, call, Yields::Values)), &[]);

struct ArrayIterator {
    /// `None` once the end is reached.
    source: Cell<Option<Object>>,
    index: Cell<u64>,
    yields: Yields,
}
trace_fields!(ArrayIterator: source);
impl Payload for ArrayIterator {}

pub fn over_this(vm: &mut Vm, call: Call, yields: Yields) -> Completion<Value> {
    let iterator = ArrayIterator { source: Cell::new(Some(call.this().to_object(vm)?)), index: Cell::new(0), yields };
    Ok(vm.new_standard_instance(Standard::ArrayIteratorPrototype, iterator).value())
}

pub fn values_from(vm: &mut Vm, array: Array, index: u32) -> Object {
    let (source, index) = (Cell::new(Some(array.object())), Cell::new(index.into()));
    vm.new_standard_instance(Standard::ArrayIteratorPrototype, ArrayIterator { source, index, yields: Yields::Values })
        .object()
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let iterator = state_of::<ArrayIterator>(vm, this)?;
    let (Some(source), index) = (iterator.source.get(), iterator.index.get()) else { return Ok(None) };
    let view = source.as_typed_array();
    let length = match view {
        Some(view) => length_in_bounds(vm, view)? as u64,
        None => source.length(vm)?,
    };
    if index >= length {
        iterator.source.set(None);
        return Ok(None);
    }
    iterator.index.set(index + 1);
    let value = match view {
        _ if iterator.yields == Yields::Keys => Value::UNDEFINED,
        Some(view) => view.get(vm, index as usize).unwrap_or_default(),
        None => super::element(vm, source, index)?,
    };
    Ok(Some(iterator.yields.pick(vm, index.into(), value)))
}

fn step_entry(this: Value) -> Option<Option<(Value, Value)>> {
    let iterator = this.as_instance::<ArrayIterator>().filter(|iterator| iterator.yields == Yields::Entries)?;
    let (Some(source), index) = (iterator.source.get(), iterator.index.get()) else { return Some(None) };
    let array = source.as_array()?;
    if index >= array.len() as u64 {
        iterator.source.set(None);
        return Some(None);
    }
    let value = array.get(index as usize)?;
    iterator.index.set(index + 1);
    Some(Some((index.into(), value)))
}
