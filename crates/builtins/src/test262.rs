//! `$262`, the host object that the conformance suite expects.

use tierce_vm::{Call, Completion, Flags, Member, Object, Realm, Source, Value, Vm};

use crate::binary::buffer::as_buffer;

static METHODS: [Member; 4] = [
    Member::method("createRealm", 0, |vm, _| {
        let realm = Realm::new(vm);
        Ok(vm.in_realm(realm, install).value())
    }),
    Member::method("detachArrayBuffer", 1, detach_array_buffer),
    Member::method("evalScript", 1, |vm, call| {
        let text = call.arg(0).to_string(vm)?.flat(vm).units().to_wtf8();
        vm.run_source(Source::new("evalScript", text))
    }),
    Member::method("gc", 0, |vm, _| {
        vm.collect_garbage();
        Ok(Value::UNDEFINED)
    }),
];

/// Defines `$262` in the current realm.
pub fn define_test262(vm: &mut Vm) -> Completion<()> {
    install(vm);
    Ok(())
}

fn install(vm: &mut Vm) -> Object {
    let (host, global) = (Object::new(vm), vm.realm().global(vm));
    for member in &METHODS {
        let function = member.instantiate(vm).value().unwrap_or_default();
        host.put(vm, member.name, function, Flags::HIDDEN);
    }
    host.put(vm, "global", global.value(), Flags::HIDDEN);
    global.put(vm, "$262", host.value(), Flags::HIDDEN);
    host
}

fn detach_array_buffer(vm: &mut Vm, call: Call) -> Completion<Value> {
    let buffer = as_buffer(call.arg(0)).filter(|buffer| !buffer.shared);
    buffer.ok_or_else(|| vm.type_error("Only an ArrayBuffer can be detached"))?.detach(vm);
    Ok(Value::UNDEFINED)
}
