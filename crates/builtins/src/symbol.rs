//! `Symbol`: <https://tc39.es/ecma262/#sec-symbol-objects>

use tierce_vm::{
    Builtin, Call, Completion, Flags, IntoKey, JsString, Member, MemberValue, Native, Object, Standard, Symbol, Value,
    Vm, symbols,
};

use crate::checks::wrong_receiver;

macro_rules! well_known {
    ($name:literal, $symbol:ident) => {
        Member::new($name, MemberValue::Computed(|_| symbols::$symbol.to_raw_value())).with_flags(Flags::NONE)
    };
}

pub static CONSTRUCTOR: Builtin = Builtin::function(
    Native::constructor("Symbol", 0, create),
    &[
        Member::prototype(Standard::SymbolPrototype),
        Member::method("for", 1, registered),
        Member::method("keyFor", 1, key_for),
        well_known!("asyncIterator", ASYNC_ITERATOR),
        well_known!("hasInstance", HAS_INSTANCE),
        well_known!("isConcatSpreadable", IS_CONCAT_SPREADABLE),
        well_known!("iterator", ITERATOR),
        well_known!("match", MATCH),
        well_known!("matchAll", MATCH_ALL),
        well_known!("replace", REPLACE),
        well_known!("search", SEARCH),
        well_known!("species", SPECIES),
        well_known!("split", SPLIT),
        well_known!("toPrimitive", TO_PRIMITIVE),
        well_known!("toStringTag", TO_STRING_TAG),
        well_known!("unscopables", UNSCOPABLES),
        well_known!("dispose", DISPOSE),
        well_known!("asyncDispose", ASYNC_DISPOSE),
    ],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::standard("constructor", Standard::Symbol),
    Member::method("toString", 0, |vm, call| {
        this_symbol(vm, call).and_then(|symbol| descriptive_string(vm, symbol)).map(Value::from)
    }),
    Member::method("valueOf", 0, value_of),
    Member::getter("description", |vm, call| {
        Ok(this_symbol(vm, call)?.description.map_or(Value::UNDEFINED, Value::from))
    }),
    Member::to_string_tag("Symbol"),
    Member::method("[Symbol.toPrimitive]", 1, value_of).with_flags(Flags::CONFIGURABLE),
]);

/// The symbols of `Symbol.for`, by their descriptions. All realms use that of the first.
static REGISTRY: Member = Member::new("", MemberValue::Computed(|vm| Object::with_prototype(vm, None).value()));

fn create(vm: &mut Vm, call: Call) -> Completion<Value> {
    if !call.new_target().is_undefined() {
        return Err(vm.type_error("Symbol is not a constructor"));
    }
    let description = call.arg(0).defined().map(|description| description.to_string(vm)).transpose()?;
    Ok(Symbol::new(vm, description).value())
}

/// <https://tc39.es/ecma262/#sec-symbol.for>
fn registered(vm: &mut Vm, call: Call) -> Completion<Value> {
    let key = call.arg(0).to_string(vm)?;
    let (registry, name) = (vm.main_realm().shared_member(vm, &REGISTRY).to_object(vm)?, key.into_key(vm));
    if let Some(symbol) = registry.get(vm, name)?.defined() {
        return Ok(symbol);
    }
    let symbol = Symbol::new(vm, Some(key));
    symbol.registered.set(true);
    registry.expect_computed_key(vm, name);
    registry.set(vm, name, symbol.value())?;
    Ok(symbol.value())
}

/// <https://tc39.es/ecma262/#sec-symbol.keyfor>
fn key_for(vm: &mut Vm, call: Call) -> Completion<Value> {
    let Some(symbol) = call.arg(0).as_symbol() else {
        return Err(vm.type_error(format_args!("{} is not a symbol", call.arg(0).describe())));
    };
    Ok(symbol.description.filter(|_| symbol.registered.get()).map_or(Value::UNDEFINED, Value::from))
}

fn this_symbol(vm: &mut Vm, call: Call) -> Completion<Symbol> {
    call.this().unwrapped().as_symbol().ok_or_else(|| wrong_receiver(vm, call, "Symbol"))
}

fn value_of(vm: &mut Vm, call: Call) -> Completion<Value> {
    this_symbol(vm, call).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-symboldescriptivestring>
pub fn descriptive_string(vm: &mut Vm, symbol: Symbol) -> Completion<JsString> {
    vm.new_string("Symbol(")
        .concat(vm, symbol.description.unwrap_or(JsString::EMPTY))?
        .concat(vm, JsString::character(b')'))
}
