//! `Proxy`: <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots>

use std::cell::Cell;
use std::collections::HashSet;

use tierce_vm::{
    Array, Builtin, Call, CellKind, Completion, Descriptor, Exotic, Flags, KeyList, Member, Native, NativeFunction,
    Object, Payload, Property, PropertyKey, Throw, Value, Vm, names, trace_fields,
};

use crate::checks::require_new;

pub static CONSTRUCTOR: Builtin =
    Builtin::function(Native::constructor("Proxy", 2, construct), &[Member::method("revocable", 2, revocable)]);

/// The target and the handler, until the proxy is revoked.
struct Proxy(Cell<Option<(Object, Object)>>);
trace_fields!(Proxy: 0);

impl Payload for Proxy {
    const EXOTIC: Option<&'static dyn Exotic> = Some(&Traps);
}

fn with_proxy<R>(value: Value, read: impl FnOnce(&Proxy) -> R) -> Option<R> {
    match value.as_native().filter(|function| function.kind() == CellKind::CallableProxy) {
        Some(function) => function.data().as_record::<Proxy>().map(|proxy| read(&proxy)),
        None => value.as_instance::<Proxy>().map(|proxy| read(&proxy)),
    }
}

fn construct(vm: &mut Vm, call: Call) -> Completion<Value> {
    require_new(vm, call)?;
    create(vm, call)
}

/// <https://tc39.es/ecma262/#sec-proxycreate>
fn create(vm: &mut Vm, call: Call) -> Completion<Value> {
    static FUNCTION: Native = Native::new("", 0, invoke);
    static CONSTRUCTOR: Native = Native::constructor("", 0, invoke);
    let Some(parts) = call.arg(0).as_object().zip(call.arg(1).as_object()) else {
        return Err(vm.type_error("Cannot create proxy with a non-object as target or handler"));
    };
    let proxy = Proxy(Cell::new(Some(parts)));
    if !call.arg(0).is_callable() {
        return Ok(vm.new_instance(None, proxy).value());
    }
    let data = vm.new_record(proxy);
    Ok(NativeFunction::new_proxy(vm, if call.arg(0).is_constructor() { &CONSTRUCTOR } else { &FUNCTION }, data).value())
}

/// <https://tc39.es/ecma262/#sec-proxy.revocable>
fn revocable(vm: &mut Vm, call: Call) -> Completion<Value> {
    static REVOKE: Native = Native::new("", 0, |_, call| {
        with_proxy(call.callee().data(), |proxy| proxy.0.set(None));
        Ok(Value::UNDEFINED)
    });
    let (proxy, result) = (create(vm, call)?, Object::new(vm));
    let revoke = NativeFunction::new(vm, &REVOKE, proxy);
    result.put(vm, "proxy", proxy, Flags::DEFAULT);
    result.put(vm, "revoke", revoke.value(), Flags::DEFAULT);
    Ok(result.value())
}

/// One operation on a proxy, with the handler's function for it, if there is one.
struct Trap {
    name: PropertyKey,
    target: Object,
    handler: Object,
    function: Option<Value>,
}

impl Trap {
    #[inline(always)]
    fn find(vm: &mut Vm, proxy: Object, name: PropertyKey) -> Completion<Trap> {
        let Some((target, handler)) = with_proxy(proxy.value(), |proxy| proxy.0.get()).flatten() else {
            return Err(vm.type_error(format_args!("Cannot perform '{name}' on a proxy that has been revoked")));
        };
        Ok(Trap { name, target, handler, function: handler.value().get_method(vm, name)? })
    }

    /// Calls the function with the target, the key and `rest`. `None` if there is no function.
    #[inline(always)]
    fn call<const N: usize>(
        &self,
        vm: &mut Vm,
        key: Option<PropertyKey>,
        rest: [Value; N],
    ) -> Completion<Option<Value>> {
        let Some(function) = self.function else { return Ok(None) };
        let mut arguments = [self.target.value(); 4];
        let start = 1 + usize::from(key.is_some());
        arguments[1] = key.map_or(Value::UNDEFINED, |key| key.to_value(vm));
        arguments[start..start + N].copy_from_slice(&rest);
        vm.call(function, self.handler.value(), &arguments[..start + N]).map(Some)
    }

    #[cold]
    fn violation(&self, vm: &mut Vm, what: impl std::fmt::Display) -> Throw {
        vm.type_error(format_args!("'{}' on proxy: trap {what}", self.name))
    }

    /// A trap may deny that the target has `key` only if the target could lose it.
    fn require_removable(&self, vm: &mut Vm, key: PropertyKey) -> Completion<()> {
        match self.target.get_own_property(vm, key)? {
            Some(property) if !property.is_configurable() => Err(self
                .violation(vm, format_args!("reported '{key}' as absent, but it is non-configurable in the target"))),
            Some(_) if !self.target.is_extensible(vm)? => {
                Err(self
                    .violation(vm, format_args!("reported '{key}' as absent, but the non-extensible target has it")))
            }
            _ => Ok(()),
        }
    }

    /// A trap may claim that `key` is as `claimed` only if the target's `current` property could be made so.
    fn require_compatible(
        &self,
        vm: &mut Vm,
        key: PropertyKey,
        claimed: &Descriptor,
        current: Option<Property>,
        is_extensible: bool,
    ) -> Completion<()> {
        let problem = match current {
            None if !is_extensible => "does not exist in the non-extensible target",
            Some(current) if !claimed.is_compatible_with(vm, current) => "is incompatible with the target's",
            _ if claimed.configurable == Some(false) && current.is_none_or(Property::is_configurable) => {
                "is non-configurable, but missing or configurable in the target"
            }
            Some(current) if !current.is_configurable() && current.is_writable() && claimed.writable == Some(false) => {
                "is non-configurable and non-writable, but writable in the target"
            }
            _ => return Ok(()),
        };
        Err(self.violation(vm, format_args!("reported a property '{key}' that {problem}")))
    }

    /// The target's property, if it can never change its kind.
    #[inline(always)]
    fn fixed_property(&self, vm: &mut Vm, key: PropertyKey) -> Completion<Option<Property>> {
        Ok(self.target.get_own_property(vm, key)?.filter(|property| !property.is_configurable()))
    }

    fn require_actual_prototype(&self, vm: &mut Vm, prototype: Option<Object>) -> Completion<()> {
        if self.target.is_extensible(vm)? || self.target.get_prototype_of(vm)? == prototype {
            return Ok(());
        }
        Err(self.violation(vm, "reported a prototype that the non-extensible target does not have"))
    }
}

fn invoke(vm: &mut Vm, call: Call) -> Completion<Value> {
    vm.check_native_stack()?;
    let new_target = call.new_target();
    let trap = Trap::find(
        vm,
        call.callee().object(),
        if new_target.is_undefined() { names::apply } else { names::construct },
    )?;
    if trap.function.is_none() {
        return vm.call_parts(trap.target.value(), call.this(), None, call.args(), new_target);
    }
    let arguments = Array::of(vm, call.args()).value();
    let rest = if new_target.is_undefined() { [call.this(), arguments] } else { [arguments, new_target] };
    let result = trap.call(vm, None, rest)?.unwrap_or_default();
    if new_target.is_undefined() || result.is_object() {
        Ok(result)
    } else {
        Err(trap.violation(vm, "returned a non-object"))
    }
}

struct Traps;

impl Exotic for Traps {
    fn proxy_target(&self, vm: &mut Vm, proxy: Object) -> Completion<Option<Object>> {
        match with_proxy(proxy.value(), |proxy| proxy.0.get()).flatten() {
            Some((target, _)) => Ok(Some(target)),
            None => Err(vm.type_error("Cannot use a proxy that has been revoked")),
        }
    }

    fn get_prototype_of(&self, vm: &mut Vm, proxy: Object) -> Completion<Option<Object>> {
        let trap = Trap::find(vm, proxy, names::getPrototypeOf)?;
        let Some(result) = trap.call(vm, None, [])? else { return trap.target.get_prototype_of(vm) };
        if !result.is_object() && !result.is_null() {
            return Err(trap.violation(vm, "returned neither an object nor null"));
        }
        trap.require_actual_prototype(vm, result.as_object()).map(|()| result.as_object())
    }

    fn set_prototype_of(&self, vm: &mut Vm, proxy: Object, prototype: Option<Object>) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::setPrototypeOf)?;
        match trap.call(vm, None, [prototype.map_or(Value::NULL, Object::value)])?.map(Value::to_boolean) {
            None => trap.target.try_set_prototype_of(vm, prototype),
            Some(true) => trap.require_actual_prototype(vm, prototype).map(|()| true),
            Some(false) => Ok(false),
        }
    }

    fn is_extensible(&self, vm: &mut Vm, proxy: Object) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::isExtensible)?;
        let (result, actual) = (trap.call(vm, None, [])?, trap.target.is_extensible(vm)?);
        if result.is_some_and(|result| result.to_boolean() != actual) {
            return Err(trap.violation(vm, "result does not reflect the extensibility of the target"));
        }
        Ok(actual)
    }

    fn prevent_extensions(&self, vm: &mut Vm, proxy: Object) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::preventExtensions)?;
        match trap.call(vm, None, [])?.map(Value::to_boolean) {
            None => trap.target.try_prevent_extensions(vm),
            Some(true) if trap.target.is_extensible(vm)? => {
                Err(trap.violation(vm, "returned true, but the target is extensible"))
            }
            Some(result) => Ok(result),
        }
    }

    fn get_own_property(&self, vm: &mut Vm, proxy: Object, key: PropertyKey) -> Completion<Option<Property>> {
        let trap = Trap::find(vm, proxy, names::getOwnPropertyDescriptor)?;
        let Some(result) = trap.call(vm, Some(key), [])? else { return trap.target.get_own_property(vm, key) };
        if result.is_undefined() {
            return trap.require_removable(vm, key).map(|()| None);
        }
        if !result.is_object() {
            return Err(trap.violation(vm, format_args!("returned neither an object nor undefined for '{key}'")));
        }
        let (current, is_extensible) = (trap.target.get_own_property(vm, key)?, trap.target.is_extensible(vm)?);
        let claimed = Descriptor::from_object(vm, result)?.applied_to(vm, None);
        trap.require_compatible(vm, key, &claimed.descriptor(), current, is_extensible).map(|()| Some(claimed))
    }

    fn define(&self, vm: &mut Vm, proxy: Object, key: PropertyKey, descriptor: &Descriptor) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::defineProperty)?;
        if trap.function.is_none() {
            return trap.target.try_define(vm, key, descriptor);
        }
        let described = descriptor.to_object(vm).value();
        if !trap.call(vm, Some(key), [described])?.is_some_and(Value::to_boolean) {
            return Ok(false);
        }
        let (current, is_extensible) = (trap.target.get_own_property(vm, key)?, trap.target.is_extensible(vm)?);
        trap.require_compatible(vm, key, descriptor, current, is_extensible).map(|()| true)
    }

    fn has(&self, vm: &mut Vm, proxy: Object, key: PropertyKey) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::has)?;
        match trap.call(vm, Some(key), [])?.map(Value::to_boolean) {
            None => trap.target.has_property(vm, key),
            Some(false) => trap.require_removable(vm, key).map(|()| false),
            Some(true) => Ok(true),
        }
    }

    fn get(&self, vm: &mut Vm, proxy: Object, key: PropertyKey, receiver: Value) -> Completion<Value> {
        let trap = Trap::find(vm, proxy, names::get)?;
        let Some(result) = trap.call(vm, Some(key), [receiver])? else {
            return trap.target.get_with_receiver(vm, key, receiver);
        };
        let required = trap.fixed_property(vm, key)?.and_then(|property| match property.as_accessor() {
            Some(accessor) => accessor.getter.is_undefined().then_some(Value::UNDEFINED),
            None => property.value().filter(|_| !property.is_writable()),
        });
        if required.is_some_and(|required| !required.same_value(vm, result)) {
            return Err(
                trap.violation(vm, format_args!("did not return the value of '{key}', which is fixed in the target"))
            );
        }
        Ok(result)
    }

    fn set(&self, vm: &mut Vm, proxy: Object, key: PropertyKey, value: Value, receiver: Value) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::set)?;
        match trap.call(vm, Some(key), [value, receiver])?.map(Value::to_boolean) {
            None => return trap.target.try_set(vm, key, value, receiver),
            Some(false) => return Ok(false),
            Some(true) => {}
        }
        let is_impossible = trap.fixed_property(vm, key)?.is_some_and(|property| match property.as_accessor() {
            Some(accessor) => accessor.setter.is_undefined(),
            None => !property.is_writable() && !property.value().unwrap_or_default().same_value(vm, value),
        });
        if is_impossible {
            return Err(trap.violation(vm, format_args!("returned true for '{key}', which is read-only in the target")));
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, proxy: Object, key: PropertyKey) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, names::deleteProperty)?;
        match trap.call(vm, Some(key), [])?.map(Value::to_boolean) {
            None => trap.target.try_delete(vm, key),
            Some(true) => trap.require_removable(vm, key).map(|()| true),
            Some(false) => Ok(false),
        }
    }

    fn own_keys(&self, vm: &mut Vm, proxy: Object) -> Completion<KeyList> {
        let trap = Trap::find(vm, proxy, names::ownKeys)?;
        let Some(result) = trap.call(vm, None, [])? else { return trap.target.own_keys(vm) };
        let Some(result) = result.as_object() else { return Err(trap.violation(vm, "returned a non-object")) };
        let keys = KeyList::new(vm);
        for index in 0..result.length(vm)? {
            let item = result.get(vm, index)?;
            if item.as_string().is_none() && item.as_symbol().is_none() {
                return Err(trap.violation(vm, format_args!("listed {}, which is no property name", item.describe())));
            }
            let key = item.to_key(vm)?;
            keys.push(vm, key)?;
            vm.poll()?;
        }
        let identity = |key: PropertyKey| key.to_raw_value().bits();
        let mut listed = HashSet::new();
        if let Some(key) = keys.iter().find(|&key| !listed.insert(identity(key))) {
            return Err(trap.violation(vm, format_args!("listed '{key}' twice")));
        }
        let (is_extensible, actual) = (trap.target.is_extensible(vm)?, trap.target.own_keys(vm)?);
        let mut missing = None;
        for key in actual.iter() {
            let is_required = trap.fixed_property(vm, key)?.is_some() || !is_extensible;
            missing = missing.or((is_required && !listed.contains(&identity(key))).then_some(key));
        }
        match missing {
            Some(key) => Err(trap.violation(vm, format_args!("result did not include '{key}'"))),
            None if !is_extensible && keys.len() != actual.len() => {
                Err(trap.violation(vm, "listed keys that the non-extensible target does not have"))
            }
            None => Ok(keys),
        }
    }
}

/// For a proxy, its target and its handler unless it is revoked.
pub fn parts(value: Value) -> Option<Option<(Object, Object)>> {
    with_proxy(value, |proxy| proxy.0.get())
}
