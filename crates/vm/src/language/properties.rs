//! Operations on properties that have no instruction.

use hashbrown::HashSet;

use crate::{Array, Completion, Flags, Integrity, Object, PropertyKey, Value, Vm, names};

pub(super) fn delete(vm: &mut Vm, base: Value, key: Value, strict: bool) -> Completion<bool> {
    let (object, key) = (base.to_object(vm)?, key.to_key(vm)?);
    if strict { object.delete(vm, key).map(|()| true) } else { object.try_delete(vm, key) }
}

pub(super) fn get_super(vm: &mut Vm, base: Value, key: Value, this: Value) -> Completion<Value> {
    let (object, key) = (base.to_object(vm)?, key.to_key(vm)?);
    object.get_with_receiver(vm, key, this)
}

pub(super) fn set_super(
    vm: &mut Vm,
    base: Value,
    key: Value,
    value: Value,
    this: Value,
    strict: bool,
) -> Completion<()> {
    let (object, key) = (base.to_object(vm)?, key.to_key(vm)?);
    if object.try_set(vm, key, value, this)? || !strict {
        return Ok(());
    }
    Err(vm.type_error(format_args!("Cannot assign to property '{key}' of {}", this.describe())))
}

/// <https://tc39.es/ecma262/#sec-copydataproperties>
pub(super) fn copy(vm: &mut Vm, target: Object, source: Value, excluded: Option<Array>) -> Completion<()> {
    if source.is_nullish() {
        return Ok(());
    }
    let mut left_out = HashSet::new();
    if let Some(excluded) = excluded {
        for index in 0..excluded.len() {
            // The keys are primitives already. Putting them back keeps new atoms alive while the set has their bits.
            let key = excluded.at(index).to_key(vm)?;
            excluded.put(vm, index, key.to_raw_value());
            left_out.insert(key.bits());
        }
    }
    let wanted = |key: PropertyKey| !left_out.contains(&key.bits());
    source.to_object(vm)?.for_each_enumerable(vm, wanted, |vm, key, value| target.create_data_property(vm, key, value))
}

/// <https://tc39.es/ecma262/#sec-gettemplateobject>
pub(super) fn template_object(vm: &mut Vm, site: Array) -> Completion<Value> {
    if let Some(made) = site.at(0).defined() {
        return Ok(made);
    }
    let [cooked, raw] = [1, 2].map(|index| site.at(index).as_array().expect("a template site holds two lists"));
    let (cooked, raw) = (cooked.copy(vm, 0..cooked.len())?.object(), raw.copy(vm, 0..raw.len())?.object());
    raw.try_set_integrity(vm, Integrity::Frozen)?;
    cooked.put(vm, names::raw, raw.value(), Flags::NONE);
    cooked.try_set_integrity(vm, Integrity::Frozen)?;
    site.put(vm, 0, cooked.value());
    Ok(cooked.value())
}
