//! The objects that wrap primitives.

use super::{Descriptor, Exotic, Flags, KeyList, Object, Property};
use crate::{Completion, JsString, Payload, PropertyKey, Value, Vm, names, trace_fields};

struct Wrapper(Value);
trace_fields!(Wrapper: 0);
impl Payload for Wrapper {}

/// A string that has characters. The empty one needs no exotic methods, which keeps `String.prototype` ordinary.
struct StringWrapper(JsString);
trace_fields!(StringWrapper: 0);

impl Payload for StringWrapper {
    const EXOTIC: Option<&'static dyn Exotic> = Some(&StringMethods);
}

impl Vm {
    pub fn new_wrapper(&mut self, primitive: Value, prototype: Object) -> Object {
        let object = match primitive.as_string().filter(|string| !string.is_empty()) {
            Some(string) => self.new_instance(prototype, StringWrapper(string)).object(),
            None => self.new_instance(prototype, Wrapper(primitive)).object(),
        };
        if let Some(string) = primitive.as_string() {
            object.put(self, names::length, string.len().into(), Flags::NONE);
        }
        object
    }

    /// The bare object for a prototype that is a wrapper itself. Its table gives `String.prototype` its `length`.
    pub fn new_wrapper_prototype(&mut self, primitive: Value) -> Object {
        self.new_instance(None, Wrapper(primitive)).object()
    }
}

impl Value {
    /// The primitive in a wrapper object. Any other value gives itself.
    pub fn unwrapped(self) -> Value {
        let string = || self.as_instance::<StringWrapper>().map(|wrapper| wrapped_string(wrapper.object()).value());
        self.as_instance::<Wrapper>().map(|wrapper| (*wrapper).0).or_else(string).unwrap_or(self)
    }
}

fn wrapped_string(object: Object) -> JsString {
    object.as_instance::<StringWrapper>().map_or(JsString::EMPTY, |wrapper| (*wrapper).0)
}

/// <https://tc39.es/ecma262/#sec-string-exotic-objects>
struct StringMethods;

impl Exotic for StringMethods {
    fn intercepts(&self, object: Object, key: PropertyKey) -> bool {
        key.as_index().is_some_and(|index| (index as usize) < wrapped_string(object).len())
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<Option<Property>> {
        Ok(wrapped_string(object).own_property(vm, key))
    }

    fn define(&self, vm: &mut Vm, object: Object, key: PropertyKey, descriptor: &Descriptor) -> Completion<bool> {
        Ok(self.get_own_property(vm, object, key)?.is_some_and(|current| descriptor.is_compatible_with(vm, current)))
    }

    fn delete(&self, _vm: &mut Vm, _object: Object, _key: PropertyKey) -> Completion<bool> {
        Ok(false)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<KeyList> {
        object.ordinary_own_keys(vm, wrapped_string(object).len())
    }
}
