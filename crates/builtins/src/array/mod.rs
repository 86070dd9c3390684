//! `Array`. The methods are generic, and each has a fast path for arrays that behave as their storage does.

pub mod copy;
mod edit;
pub mod iterator;
pub mod join;
pub mod search;
pub mod sort;
pub mod sorter;

use tierce_vm::{
    Array, Builtin, BuiltinKind, Call, CommonShape, Completion, Flags, Intrinsic, IteratorRecord, MAX_SAFE_INTEGER,
    Member, MemberValue, Native, Object, Standard, Value, Vm, names, symbols,
};

use crate::checks::{optional_callback, this_present};
use crate::iterator::Yields;
use crate::shortcuts::Fact;

pub static CONSTRUCTOR: Builtin = Builtin::function(
    Native::constructor("Array", 1, construct).known_as(Intrinsic::ArrayConstructor),
    &[
        Member::prototype(Standard::ArrayPrototype),
        Member::native(
            Native::new("isArray", 1, |vm, call| Ok(call.arg(0).is_array(vm)?.into()))
                .known_as(Intrinsic::ArrayIsArray),
        ),
        Member::method("from", 1, from),
        Member::script("fromAsync", include_str!("callbacks/from_async.js")),
        Member::method("of", 0, of),
        crate::SPECIES,
    ],
);

pub static PROTOTYPE: Builtin = Builtin {
    kind: BuiltinKind::Custom(|vm| Array::list(vm).object()),
    ..Builtin::object(&[
        Member::standard("constructor", Standard::Array),
        Member::method("at", 1, search::at),
        Member::method("concat", 1, copy::concat),
        Member::method("copyWithin", 2, edit::copy_within),
        Member::method("fill", 1, edit::fill),
        Member::script("find", include_str!("callbacks/find.js")),
        Member::script("findIndex", include_str!("callbacks/find_index.js")),
        Member::script("findLast", include_str!("callbacks/find_last.js")),
        Member::script("findLastIndex", include_str!("callbacks/find_last_index.js")),
        Member::method("lastIndexOf", 1, search::last_index_of),
        Member::native(Native::new("pop", 0, edit::pop).known_as(Intrinsic::ArrayPop)),
        Member::native(Native::new("push", 1, edit::push).known_as(Intrinsic::ArrayPush)),
        Member::method("reverse", 0, edit::reverse),
        Member::method("shift", 0, edit::shift),
        Member::method("unshift", 1, edit::unshift),
        Member::method("slice", 2, copy::slice),
        Member::method("sort", 1, sort::sort),
        Member::method("splice", 2, edit::splice),
        Member::method("includes", 1, search::includes),
        Member::method("indexOf", 1, search::index_of),
        Member::method("join", 1, join::join),
        Member::method("keys", 0, |vm, call| iterator::over_this(vm, call, Yields::Keys)),
        Member::method("entries", 0, |vm, call| iterator::over_this(vm, call, Yields::Entries)),
        Member::standard("values", Standard::ArrayValues),
        Member::script("forEach", include_str!("callbacks/for_each.js")),
        Member::script("filter", include_str!("callbacks/filter.js")),
        Member::method("flat", 0, copy::flat),
        Member::script("flatMap", include_str!("callbacks/flat_map.js")),
        Member::script("map", include_str!("callbacks/map.js")),
        Member::script("every", include_str!("callbacks/every.js")),
        Member::script("some", include_str!("callbacks/some.js")),
        Member::script("reduce", include_str!("callbacks/reduce.js")),
        Member::script("reduceRight", include_str!("callbacks/reduce_right.js")),
        Member::method("toReversed", 0, copy::to_reversed),
        Member::method("toSorted", 1, sort::to_sorted),
        Member::method("toSpliced", 2, copy::to_spliced),
        Member::method("with", 2, copy::with),
        Member::method("toLocaleString", 0, join::to_locale_string),
        Member::standard("toString", Standard::ArrayToString),
        Member::standard("[Symbol.iterator]", Standard::ArrayValues),
        Member::new("[Symbol.unscopables]", MemberValue::Computed(unscopables)).with_flags(Flags::CONFIGURABLE),
    ])
};

fn unscopables(vm: &mut Vm) -> Value {
    const NAMES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
                         toReversed toSorted toSpliced values";
    let object = Object::with_prototype(vm, None);
    NAMES.split(' ').for_each(|name| object.put(vm, name, Value::TRUE, Flags::DEFAULT));
    object.value()
}

/// The receiver and its length.
#[inline]
fn this_array_like(vm: &mut Vm, call: Call) -> Completion<(Object, u64)> {
    let object = call.this().as_object().map_or_else(|| this_present(vm, call, "Array")?.to_object(vm), Ok)?;
    Ok((object, object.length(vm)?))
}

/// The array, if it still has `length` and its storage can stand in for it.
#[inline]
fn as_plain(vm: &Vm, object: Object, length: u64) -> Option<Array> {
    object.as_array().filter(|array| array.len() as u64 == length && array.is_plain(vm))
}

/// `object[index]`. It polls, since it is the body of most generic loops.
#[inline]
pub fn element(vm: &mut Vm, object: Object, index: u64) -> Completion<Value> {
    vm.poll()?;
    object.as_array().and_then(|array| array.get(index as usize)).map_or_else(|| object.get(vm, index), Ok)
}

/// As [`element`], with `None` for a hole.
#[inline]
fn present_element(vm: &mut Vm, object: Object, index: u64) -> Completion<Option<Value>> {
    vm.poll()?;
    match object.as_array().and_then(|array| array.get(index as usize)) {
        None if object.has_property(vm, index)? => object.get(vm, index).map(Some),
        dense => Ok(dense),
    }
}

/// Adds an element to a result that is being built.
#[inline]
fn define_element(vm: &mut Vm, object: Object, index: u64, value: Value) -> Completion<()> {
    match as_plain(vm, object, index) {
        Some(array) => array.push(vm, value),
        None => object.create_data_property(vm, index, value),
    }
}

fn set_length(vm: &mut Vm, object: Object, length: u64) -> Completion<()> {
    if as_plain(vm, object, length).is_some() { Ok(()) } else { object.set(vm, names::length, length.into()) }
}

fn check_safe_length(vm: &mut Vm, length: u64) -> Completion<u64> {
    if length > MAX_SAFE_INTEGER { Err(vm.type_error("The array would be longer than 2^53 - 1")) } else { Ok(length) }
}

fn check_array_length(vm: &mut Vm, length: f64) -> Completion<u32> {
    if f64::from(length as u32) == length { Ok(length as u32) } else { Err(vm.range_error("Invalid array length")) }
}

/// <https://tc39.es/ecma262/#sec-arraycreate>
fn create(vm: &mut Vm, length: u64) -> Completion<Object> {
    let (length, array) = (check_array_length(vm, length as f64)?, Array::new(vm));
    array.preallocate(vm, length)?;
    Ok(array.object())
}

/// Whether [`species_create`] is sure to make an ordinary array and run no script.
#[inline]
fn has_default_species(vm: &mut Vm, object: Object) -> bool {
    Fact::DefaultArraySpecies.is_known(vm, object) || check_default_species(vm, object)
}

fn check_default_species(vm: &mut Vm, object: Object) -> bool {
    let (realm, shape) = (vm.realm(), vm.common_shape(CommonShape::Array));
    let holds = object.shape(vm) == shape
        && realm.is_original(vm, Standard::ArrayPrototype, names::constructor)
        && realm.is_original(vm, Standard::Array, symbols::SPECIES);
    if holds {
        let builtins = [vm.standard(Standard::ArrayPrototype), vm.standard(Standard::Array)];
        Fact::DefaultArraySpecies.learn(vm, object, builtins);
    }
    holds
}

/// <https://tc39.es/ecma262/#sec-arrayspeciescreate>, where `None` means an ordinary array.
fn species(vm: &mut Vm, original: Object) -> Completion<Option<Value>> {
    if has_default_species(vm, original) || !original.value().is_array(vm)? {
        return Ok(None);
    }
    let mut constructor = original.get(vm, names::constructor)?;
    if let Some(object) = constructor.as_object() {
        if constructor.is_constructor() {
            let realm = object.function_realm(vm)?;
            if realm != vm.realm() && realm.standard(vm, Standard::Array) == object {
                return Ok(None);
            }
        }
        constructor = object.get(vm, symbols::SPECIES)?;
        if constructor.is_null() || constructor == vm.standard(Standard::Array).value() {
            return Ok(None);
        }
    }
    constructor.defined().map(|constructor| crate::checks::require_constructor(vm, constructor)).transpose()
}

/// An object from `constructor`, or else an ordinary array.
fn create_with(vm: &mut Vm, constructor: Option<Value>, length: u64) -> Completion<Object> {
    match constructor {
        Some(constructor) => vm.construct(constructor, &[length.into()], constructor),
        None => create(vm, length),
    }
}

pub fn species_create(vm: &mut Vm, original: Object, length: u64) -> Completion<Object> {
    let constructor = species(vm, original)?;
    create_with(vm, constructor, length)
}

/// <https://tc39.es/ecma262/#sec-array>
fn construct(vm: &mut Vm, call: Call) -> Completion<Value> {
    let array = match call.new_target().defined().filter(|&target| target != call.callee().value()) {
        Some(new_target) => {
            let prototype = vm.prototype_from_constructor(new_target, Standard::ArrayPrototype)?;
            Array::with_prototype(vm, prototype)
        }
        None => Array::new(vm),
    };
    match call.arg(0).as_number().filter(|_| call.args().len() == 1) {
        Some(length) => check_array_length(vm, length).and_then(|length| array.preallocate(vm, length))?,
        None => array.extend_unchecked(vm, call.args()),
    }
    Ok(array.value())
}

/// The receiver of a static method, unless the result is to be an ordinary array.
fn custom_constructor(vm: &mut Vm, call: Call) -> Option<Value> {
    Some(call.this()).filter(|&this| this.is_constructor() && this != vm.standard(Standard::Array).value())
}

/// <https://tc39.es/ecma262/#sec-array.from>
fn from(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (items, mapper, constructor) = (call.arg(0), optional_callback(vm, call.arg(1))?, custom_constructor(vm, call));
    if mapper.is_none() && constructor.is_none() && items.as_plainly_iterable_array(vm).is_some() {
        let array = Array::new(vm);
        return vm.append_all(array, items).map(|()| array.value());
    }
    if items.is_nullish() {
        return Err(vm.type_error(format_args!("{} is not iterable", items.describe())));
    }
    let map = |vm: &mut Vm, value, index: u64| match mapper {
        Some(mapper) => vm.call(mapper, call.arg(2), &[value, index.into()]),
        None => Ok(value),
    };
    let mut count = 0u64;
    let mut add = |vm: &mut Vm, result, value| {
        let value = map(vm, value, count)?;
        count += 1;
        define_element(vm, result, count - 1, value)
    };
    let result;
    if let Some(method) = items.get_method(vm, symbols::ITERATOR)? {
        let Some(constructor) = constructor else {
            let array = Array::new(vm);
            IteratorRecord::from_method(vm, items, method)?.for_each(vm, |vm, value| {
                let value = map(vm, value, array.len() as u64)?;
                array.push(vm, value)
            })?;
            return Ok(array.value());
        };
        result = vm.construct(constructor, &[], constructor)?;
        IteratorRecord::from_method(vm, items, method)?.for_each(vm, |vm, value| add(vm, result, value))?;
    } else {
        let source = items.to_object(vm)?;
        let length = source.length(vm)?;
        result = match constructor {
            Some(_) => create_with(vm, constructor, length)?,
            None => copy::with_room(vm, length)?.object(),
        };
        (0..length).try_for_each(|index| element(vm, source, index).and_then(|value| add(vm, result, value)))?;
    }
    set_length(vm, result, count).map(|()| result.value())
}

/// <https://tc39.es/ecma262/#sec-array.of>
fn of(vm: &mut Vm, call: Call) -> Completion<Value> {
    let Some(constructor) = custom_constructor(vm, call) else { return Ok(Array::of(vm, call.args()).value()) };
    let length = call.args().len() as u64;
    let result = create_with(vm, Some(constructor), length)?;
    (0..).zip(call.args()).try_for_each(|(index, &value)| define_element(vm, result, index, value))?;
    set_length(vm, result, length).map(|()| result.value())
}
