//! Properties and their descriptors.

use tierce_heap::CellHeader;
use tierce_layout::{CellKind, Header};

use crate::{Completion, Gc, Object, Value, Vm, names, trace_fields};

/// A property's attributes, and how its slot is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flags(pub(super) u8);

impl Flags {
    pub const NONE: Flags = Flags(0);
    pub const WRITABLE: Flags = Flags(1);
    pub const ENUMERABLE: Flags = Flags(2);
    pub const CONFIGURABLE: Flags = Flags(4);
    /// What an assignment creates.
    pub const DEFAULT: Flags = Flags(1 | 2 | 4);
    /// Writable and configurable, as builtin methods are.
    pub const HIDDEN: Flags = Flags(1 | 4);
    /// The slot holds an [`Accessor`].
    pub(crate) const ACCESSOR: Flags = Flags(8);
    pub(crate) const HAS_GETTER: Flags = Flags(16);
    /// The slot holds a binding or an [`super::Indirect`], which has the value.
    pub(crate) const INDIRECT: Flags = Flags(32);
    /// A builtin that is not made yet. The slot holds its index in the static table.
    pub(crate) const LAZY: Flags = Flags(64);
    /// A property of a watched shape that has changed, and so is no longer taken for a constant.
    pub(crate) const VOLATILE: Flags = Flags(128);

    #[inline(always)]
    pub const fn has(self, any: Flags) -> bool {
        self.0 & any.0 != 0
    }

    #[inline(always)]
    pub const fn with(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }

    #[inline(always)]
    pub const fn without(self, other: Flags) -> Flags {
        Flags(self.0 & !other.0)
    }

    const fn set(self, flag: Flags, on: Option<bool>) -> Flags {
        match on {
            Some(true) => self.with(flag),
            Some(false) => self.without(flag),
            None => self,
        }
    }

    /// Without the flags that only say how the value is stored.
    #[inline(always)]
    pub(super) const fn visible(self) -> Flags {
        self.without(Flags::INDIRECT.with(Flags::LAZY).with(Flags::VOLATILE))
    }
}

/// A getter and a setter, each callable or `undefined`.
#[repr(C)]
pub struct AccessorCell {
    header: CellHeader,
    pub getter: Value,
    pub setter: Value,
}
trace_fields!(AccessorCell: getter, setter);

pub type Accessor = Gc<AccessorCell>;

/// A property as it is: a complete descriptor.
#[derive(Clone, Copy)]
pub struct Property {
    /// The value, or the accessor cell.
    pub(crate) stored: Value,
    pub(crate) flags: Flags,
}

impl Property {
    #[inline(always)]
    pub fn data(value: Value, flags: Flags) -> Property {
        Property { stored: value, flags }
    }

    pub fn accessor(vm: &mut Vm, getter: Value, setter: Value, flags: Flags) -> Property {
        let cell = vm.allocate(Header::new(CellKind::Accessor), 0, |header| AccessorCell { header, getter, setter });
        let flags =
            flags.without(Flags::WRITABLE).with(Flags::ACCESSOR).set(Flags::HAS_GETTER, Some(getter.is_callable()));
        Property { stored: cell.value(), flags }
    }

    /// The value of a data property.
    #[inline(always)]
    pub fn value(self) -> Option<Value> {
        (!self.flags.has(Flags::ACCESSOR)).then_some(self.stored)
    }

    #[inline(always)]
    pub fn as_accessor(self) -> Option<Accessor> {
        // SAFETY: the flag says what is stored.
        self.flags.has(Flags::ACCESSOR).then(|| unsafe { self.stored.assume() })
    }

    pub fn is_writable(self) -> bool {
        self.flags.has(Flags::WRITABLE)
    }

    pub fn is_enumerable(self) -> bool {
        self.flags.has(Flags::ENUMERABLE)
    }

    pub fn is_configurable(self) -> bool {
        self.flags.has(Flags::CONFIGURABLE)
    }

    /// The value, or what the getter gives for `receiver`.
    #[inline(always)]
    pub fn read(self, vm: &mut Vm, receiver: Value) -> Completion<Value> {
        match self.as_accessor() {
            None => Ok(self.stored),
            Some(accessor) if accessor.getter.is_undefined() => Ok(Value::UNDEFINED),
            Some(accessor) => vm.call(accessor.getter, receiver, &[]),
        }
    }

    pub fn descriptor(self) -> Descriptor {
        Descriptor {
            value: self.value(),
            writable: self.value().map(|_| self.is_writable()),
            getter: self.as_accessor().map(|accessor| accessor.getter),
            setter: self.as_accessor().map(|accessor| accessor.setter),
            enumerable: Some(self.is_enumerable()),
            configurable: Some(self.is_configurable()),
        }
    }
}

/// <https://tc39.es/ecma262/#sec-property-descriptor-specification-type>
#[derive(Clone, Copy, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub writable: Option<bool>,
    pub getter: Option<Value>,
    pub setter: Option<Value>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl Descriptor {
    #[inline]
    pub fn data(value: Value, flags: Flags) -> Descriptor {
        Property::data(value, flags).descriptor()
    }

    /// One that changes nothing but the value.
    pub fn of_value(value: Value) -> Descriptor {
        Descriptor { value: Some(value), ..Descriptor::default() }
    }

    pub fn is_accessor(&self) -> bool {
        self.getter.is_some() || self.setter.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// <https://tc39.es/ecma262/#sec-iscompatiblepropertydescriptor>, for a property that exists.
    pub fn is_compatible_with(&self, vm: &mut Vm, current: Property) -> bool {
        if current.is_configurable() {
            return true;
        }
        if self.configurable == Some(true) || self.enumerable == Some(!current.is_enumerable()) {
            return false;
        }
        match current.as_accessor() {
            Some(accessor) => {
                !self.is_data()
                    && self.getter.is_none_or(|getter| getter == accessor.getter)
                    && self.setter.is_none_or(|setter| setter == accessor.setter)
            }
            None if self.is_accessor() => false,
            None if current.is_writable() => true,
            None => self.writable != Some(true) && self.value.is_none_or(|value| value.same_value(vm, current.stored)),
        }
    }

    /// The property that results from applying this to `current`, or from completing it.
    pub fn applied_to(&self, vm: &mut Vm, current: Option<Property>) -> Property {
        let current = current.unwrap_or(Property::data(Value::UNDEFINED, Flags::NONE));
        let flags = current.flags.set(Flags::ENUMERABLE, self.enumerable).set(Flags::CONFIGURABLE, self.configurable);
        if self.is_accessor() {
            let old = current.descriptor();
            let (getter, setter) = (self.getter.or(old.getter), self.setter.or(old.setter));
            Property::accessor(vm, getter.unwrap_or_default(), setter.unwrap_or_default(), flags)
        } else if self.is_data() {
            let flags = flags.without(Flags::ACCESSOR.with(Flags::HAS_GETTER)).set(Flags::WRITABLE, self.writable);
            Property::data(self.value.or(current.value()).unwrap_or_default(), flags)
        } else {
            Property { stored: current.stored, flags }
        }
    }

    /// <https://tc39.es/ecma262/#sec-topropertydescriptor>
    pub fn from_object(vm: &mut Vm, value: Value) -> Completion<Descriptor> {
        let Some(object) = value.as_object() else {
            return Err(vm.type_error(format_args!("Property description must be an object: {}", value.describe())));
        };
        let field =
            |vm: &mut Vm, key| if object.has_property(vm, key)? { object.get(vm, key).map(Some) } else { Ok(None) };
        let function = |vm: &mut Vm, key, role| match field(vm, key)? {
            Some(value) if !value.is_callable() && !value.is_undefined() => {
                Err(vm.type_error(format_args!("{role} must be a function: {}", value.describe())))
            }
            function => Ok(function),
        };
        let descriptor = Descriptor {
            enumerable: field(vm, names::enumerable)?.map(Value::to_boolean),
            configurable: field(vm, names::configurable)?.map(Value::to_boolean),
            value: field(vm, names::value)?,
            writable: field(vm, names::writable)?.map(Value::to_boolean),
            getter: function(vm, names::get, "Getter")?,
            setter: function(vm, names::set, "Setter")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            return Err(vm.type_error(
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
            ));
        }
        Ok(descriptor)
    }

    /// <https://tc39.es/ecma262/#sec-frompropertydescriptor>
    pub fn to_object(&self, vm: &mut Vm) -> Object {
        let object = Object::new(vm);
        let fields = [
            (names::value, self.value),
            (names::writable, self.writable.map(Value::boolean)),
            (names::get, self.getter),
            (names::set, self.setter),
            (names::enumerable, self.enumerable.map(Value::boolean)),
            (names::configurable, self.configurable.map(Value::boolean)),
        ];
        for (key, value) in fields {
            if let Some(value) = value {
                object.put(vm, key, value, Flags::DEFAULT);
            }
        }
        object
    }
}
