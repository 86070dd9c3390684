//! Declaring the globals of a script or an `eval`.

use crate::{Array, Completion, Descriptor, Flags, PropertyKey, Throw, Value, Vm};

fn for_each_name(
    vm: &mut Vm,
    names: Array,
    mut visit: impl FnMut(&mut Vm, PropertyKey) -> Completion<()>,
) -> Completion<()> {
    (0..names.len()).try_for_each(|index| names.at(index).to_key(vm).and_then(|name| visit(vm, name)))
}

fn redeclared(vm: &mut Vm, name: PropertyKey) -> Throw {
    vm.syntax_error(format_args!("Identifier '{name}' has already been declared"))
}

/// <https://tc39.es/ecma262/#sec-globaldeclarationinstantiation>. Functions get their values afterwards.
pub(super) fn declare(
    vm: &mut Vm,
    [functions, vars, block_functions, lets, consts]: [Array; 5],
    deletable: bool,
) -> Completion<()> {
    let realm = vm.realm();
    let global = realm.global(vm);
    for (names, is_lexical) in [(lets, true), (consts, true), (functions, false), (vars, false)] {
        for_each_name(vm, names, |vm, name| {
            let is_restricted =
                is_lexical && global.get_own_property(vm, name)?.is_some_and(|own| !own.is_configurable());
            if is_restricted || realm.lexical(vm, name).is_some() { Err(redeclared(vm, name)) } else { Ok(()) }
        })?;
    }
    let is_extensible = global.is_extensible(vm)?;
    for (names, is_function) in [(functions, true), (vars, false)] {
        for_each_name(vm, names, |vm, name| {
            let is_allowed = match global.get_own_property(vm, name)? {
                Some(own) => !is_function || own.is_configurable() || own.is_writable() && own.is_enumerable(),
                None => is_extensible,
            };
            if is_allowed { Ok(()) } else { Err(vm.type_error(format_args!("Cannot declare global '{name}'"))) }
        })?;
    }

    let flags = if deletable { Flags::DEFAULT } else { Flags::WRITABLE.with(Flags::ENUMERABLE) };
    let fresh = Descriptor::data(Value::UNDEFINED, flags);
    for (names, is_function) in [(block_functions, false), (functions, true), (vars, false)] {
        for_each_name(vm, names, |vm, name| {
            let replaces = global.get_own_property(vm, name)?.is_none_or(|own| is_function && own.is_configurable());
            // Only the `var` of a function in a block can still be refused, and is then silently left out.
            if replaces && realm.lexical(vm, name).is_none() {
                global.try_define(vm, name, &fresh)?;
            }
            Ok(())
        })?;
    }
    for (names, read_only) in [(lets, false), (consts, true)] {
        for_each_name(vm, names, |vm, name| {
            realm.declare_lexical(vm, name, read_only);
            Ok(())
        })?;
    }
    Ok(())
}

pub(super) fn initialize_lexical(vm: &mut Vm, name: Value, value: Value) -> Completion<()> {
    let name = name.to_key(vm)?;
    if let Some(binding) = vm.realm().lexical(vm, name) {
        binding.set(vm, value);
    }
    Ok(())
}

pub(super) fn set_block_function(vm: &mut Vm, name: Value, function: Value) -> Completion<()> {
    let name = name.to_key(vm)?;
    if vm.realm().lexical(vm, name).is_some() { Ok(()) } else { vm.set_global(name, function, false) }
}

pub(super) fn delete(vm: &mut Vm, name: Value) -> Completion<bool> {
    let (name, realm) = (name.to_key(vm)?, vm.realm());
    Ok(realm.lexical(vm, name).is_none() && realm.global(vm).try_delete(vm, name)?)
}
