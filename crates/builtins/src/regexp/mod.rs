//! `RegExp`: <https://tc39.es/ecma262/#sec-regexp-regular-expression-objects>
//!
//! `pattern` runs the engine, `exec` turns its matches into objects, and `protocol` has the methods that strings call.

mod exec;
mod legacy;
mod pattern;
pub mod protocol;
mod text;

use pattern::Pattern;
use tierce_vm::regexp::Flags as Letters;
use tierce_vm::{
    Builtin, Call, Completion, Field, Flags, Instance, JsString, Member, Native, Object, Payload, PropertyKey, Realm,
    Record, Standard, Value, Vm, names, symbols, trace_fields,
};

use crate::checks::{this_instance, this_object, wrong_receiver};
use crate::shortcuts::{Fact, Layout};

pub use pattern::Root;

pub static CONSTRUCTOR: Builtin = Builtin::function(
    Native::constructor("RegExp", 2, construct),
    &[
        Member::prototype(Standard::RegExpPrototype),
        Member::method("escape", 1, text::escape),
        Member::accessor(Native::new("input", 0, legacy::input), Some(legacy::set_input)),
        Member::accessor(Native::new("$_", 0, legacy::input), Some(legacy::set_input)),
        Member::getter("lastMatch", legacy::group::<0>),
        Member::getter("$&", legacy::group::<0>),
        Member::getter("lastParen", legacy::last_group),
        Member::getter("$+", legacy::last_group),
        Member::getter("leftContext", legacy::left_context),
        Member::getter("$`", legacy::left_context),
        Member::getter("rightContext", legacy::right_context),
        Member::getter("$'", legacy::right_context),
        Member::getter("$1", legacy::group::<1>),
        Member::getter("$2", legacy::group::<2>),
        Member::getter("$3", legacy::group::<3>),
        Member::getter("$4", legacy::group::<4>),
        Member::getter("$5", legacy::group::<5>),
        Member::getter("$6", legacy::group::<6>),
        Member::getter("$7", legacy::group::<7>),
        Member::getter("$8", legacy::group::<8>),
        Member::getter("$9", legacy::group::<9>),
        crate::SPECIES,
    ],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::standard("constructor", Standard::RegExp),
    Member::native(exec::EXEC),
    Member::getter("dotAll", |vm, call| flag(vm, call, Letters::DOT_ALL)),
    Member::getter("flags", |vm, call| this_object(vm, call, "RegExp").and_then(|this| text::flags(vm, this))),
    Member::getter("global", |vm, call| flag(vm, call, Letters::GLOBAL)),
    Member::getter("hasIndices", |vm, call| flag(vm, call, Letters::HAS_INDICES)),
    Member::getter("ignoreCase", |vm, call| flag(vm, call, Letters::IGNORE_CASE)),
    Member::getter("multiline", |vm, call| flag(vm, call, Letters::MULTILINE)),
    Member::getter("source", text::source),
    Member::getter("sticky", |vm, call| flag(vm, call, Letters::STICKY)),
    Member::getter("unicode", |vm, call| flag(vm, call, Letters::UNICODE)),
    Member::getter("unicodeSets", |vm, call| flag(vm, call, Letters::UNICODE_SETS)),
    Member::method("compile", 2, compile),
    Member::method("toString", 0, text::to_string),
    Member::method("test", 1, exec::test),
    Member::method("[Symbol.match]", 1, |vm, call| protocol::method(vm, call, symbols::MATCH)),
    Member::method("[Symbol.matchAll]", 1, |vm, call| protocol::method(vm, call, symbols::MATCH_ALL)),
    Member::method("[Symbol.replace]", 2, |vm, call| protocol::method(vm, call, symbols::REPLACE)),
    Member::method("[Symbol.search]", 1, |vm, call| protocol::method(vm, call, symbols::SEARCH)),
    Member::method("[Symbol.split]", 2, |vm, call| protocol::method(vm, call, symbols::SPLIT)),
]);

/// The property for each flag, in the order of their letters.
const FLAG_PROPERTIES: [(PropertyKey, u8); 8] = [
    (names::hasIndices, b'd'),
    (names::global, b'g'),
    (names::ignoreCase, b'i'),
    (names::multiline, b'm'),
    (names::dotAll, b's'),
    (names::unicode, b'u'),
    (names::unicodeSets, b'v'),
    (names::sticky, b'y'),
];

pub struct RegExpData {
    pattern: Field<Record<Pattern>>,
    /// The realm in which `compile` works on it. There is none for an instance of a subclass.
    legacy_realm: Option<Realm>,
}
trace_fields!(RegExpData: pattern, legacy_realm);
impl Payload for RegExpData {}

type RegExp = Instance<RegExpData>;

#[inline]
pub fn as_regexp(value: Value) -> Option<RegExp> {
    value.as_instance()
}

/// The regular expression, if using it runs no script: it has no property of its own but a writable, numeric
/// `lastIndex`, and its prototype is as it was made.
#[inline(always)]
pub fn as_pristine(vm: &mut Vm, value: Value) -> Option<RegExp> {
    let regexp = as_regexp(value)?;
    let has_no_additions = Fact::PristineRegExp.is_known(vm, regexp.object()) || check_pristine(vm, regexp);
    (has_no_additions && exec::last_index(vm, regexp.object()).is_ok_and(Value::is_number)).then_some(regexp)
}

pub fn is_pristine_and_global(vm: &mut Vm, value: Value) -> bool {
    as_pristine(vm, value).is_some_and(|regexp| regexp.pattern.get().has(Letters::GLOBAL))
}

#[cold]
fn check_pristine(vm: &mut Vm, regexp: RegExp) -> bool {
    use symbols::{MATCH, MATCH_ALL, REPLACE, SEARCH, SPLIT};
    let (fresh, realm) = (instantiate_standard(vm, regexp.pattern.get()), vm.realm());
    let (shape, prototype) = (fresh.shape(vm), vm.standard(Standard::RegExpPrototype));
    let mut keys = [names::constructor, names::exec, names::flags, MATCH, MATCH_ALL, REPLACE, SEARCH, SPLIT]
        .into_iter()
        .chain(FLAG_PROPERTIES.map(|flag| flag.0));
    let holds =
        regexp.object().shape(vm) == shape && keys.all(|key| realm.is_original(vm, Standard::RegExpPrototype, key));
    if holds {
        Fact::PristineRegExp.learn(vm, fresh, [prototype; 2]);
    }
    holds
}

/// <https://tc39.es/ecma262/#sec-isregexp>
pub fn is_regexp(vm: &mut Vm, value: Value) -> Completion<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    Ok(object.get(vm, symbols::MATCH)?.defined().map_or(as_regexp(value).is_some(), Value::to_boolean))
}

fn instantiate(vm: &mut Vm, prototype: Object, pattern: Record<Pattern>, legacy_realm: Option<Realm>) -> Object {
    let object = vm.new_instance(prototype, RegExpData { pattern: Field::new(pattern), legacy_realm }).object();
    Layout::RegExp.fill(vm, object, [(names::lastIndex, Value::int32(0), Flags::WRITABLE)]);
    object
}

fn instantiate_standard(vm: &mut Vm, pattern: Record<Pattern>) -> Object {
    let (prototype, realm) = (vm.standard(Standard::RegExpPrototype), vm.realm());
    instantiate(vm, prototype, pattern, Some(realm))
}

pub fn evaluate_literal(vm: &mut Vm, source: JsString, flags: JsString) -> Completion<Object> {
    create(vm, source.value(), flags.value())
}

/// <https://tc39.es/ecma262/#sec-regexpcreate>
pub fn create(vm: &mut Vm, source: Value, flags: Value) -> Completion<Object> {
    Pattern::new(vm, source, flags).map(|pattern| instantiate_standard(vm, pattern))
}

/// <https://tc39.es/ecma262/#sec-regexp-pattern-flags>
fn construct(vm: &mut Vm, call: Call) -> Completion<Value> {
    let (mut source, mut flags, callee) = (call.arg(0), call.arg(1), call.callee().value());
    let source_is_regexp = is_regexp(vm, source)?;
    if call.new_target().is_undefined()
        && source_is_regexp
        && flags.is_undefined()
        && source.get(vm, names::constructor)? == callee
    {
        return Ok(source);
    }
    let original = as_regexp(source).map(|regexp| regexp.pattern.get());
    if let Some(original) = original {
        source = original.source.value();
    } else if source_is_regexp {
        source = source.get(vm, names::source)?;
        flags = flags.defined().map_or_else(|| call.arg(0).get(vm, names::flags), Ok)?;
    }
    let prototype = vm.prototype_from_constructor(call.new_target(), Standard::RegExpPrototype)?;
    let pattern = original.filter(|_| flags.is_undefined()).map_or_else(|| Pattern::new(vm, source, flags), Ok)?;
    let legacy_realm = call.new_target().defined().is_none_or(|target| target == callee).then(|| vm.realm());
    Ok(instantiate(vm, prototype, pattern, legacy_realm).value())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.compile>
fn compile(vm: &mut Vm, call: Call) -> Completion<Value> {
    let regexp: RegExp = this_instance(vm, call, "RegExp")?;
    if regexp.legacy_realm != Some(vm.realm()) {
        return Err(wrong_receiver(vm, call, "RegExp"));
    }
    let pattern = match as_regexp(call.arg(0)) {
        Some(other) if call.arg(1).is_undefined() => other.pattern.get(),
        Some(_) => return Err(vm.type_error("Cannot supply flags when compiling one RegExp from another")),
        None => Pattern::new(vm, call.arg(0), call.arg(1))?,
    };
    regexp.pattern.set(vm, regexp, pattern);
    exec::set_last_index(vm, regexp.object(), 0).map(|()| call.this())
}

/// The pattern for an accessor, or `None` if the receiver is the prototype itself.
fn this_pattern(vm: &mut Vm, call: Call) -> Completion<Option<Record<Pattern>>> {
    match as_regexp(call.this()) {
        Some(regexp) => Ok(Some(regexp.pattern.get())),
        None if call.this() == vm.standard(Standard::RegExpPrototype).value() => Ok(None),
        None => Err(wrong_receiver(vm, call, "RegExp")),
    }
}

/// <https://tc39.es/ecma262/#sec-regexphasflag>
fn flag(vm: &mut Vm, call: Call, letter: Letters) -> Completion<Value> {
    Ok(this_pattern(vm, call)?.map_or(Value::UNDEFINED, |pattern| pattern.has(letter).into()))
}
