//! The internal methods of any object, and <https://tc39.es/ecma262/#sec-operations-on-objects>.
//!
//! A method named `try_…` gives `false` where the standard's does. Its plain twin throws a `TypeError` instead.

use super::{Array, Descriptor, Exotic, Flags, KeyList, Object, Property, ShapeFlags};
use crate::{Completion, IntoKey, JsString, PropertyKey, Standard, Throw, Value, Vm, names, symbols};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Integrity {
    Sealed,
    Frozen,
}

impl Object {
    /// The methods that take the place of the ordinary ones for `key`.
    #[inline(always)]
    pub(crate) fn exotic_for(self, vm: &mut Vm, key: PropertyKey) -> Completion<Option<&'static dyn Exotic>> {
        match self.exotic() {
            // Proxies can be chained to any depth.
            Some(exotic) if !key.is_private() && exotic.intercepts(self, key) => {
                vm.check_native_stack().map(|()| Some(exotic))
            }
            _ => Ok(None),
        }
    }

    #[inline]
    fn checked_exotic(self, vm: &mut Vm) -> Completion<Option<&'static dyn Exotic>> {
        self.exotic().map(|exotic| vm.check_native_stack().map(|()| exotic)).transpose()
    }

    pub fn get_prototype_of(self, vm: &mut Vm) -> Completion<Option<Object>> {
        match self.checked_exotic(vm)? {
            Some(exotic) => exotic.get_prototype_of(vm, self),
            None => Ok(self.ordinary_prototype(vm)),
        }
    }

    pub fn try_set_prototype_of(self, vm: &mut Vm, prototype: Option<Object>) -> Completion<bool> {
        match self.checked_exotic(vm)? {
            Some(exotic) => exotic.set_prototype_of(vm, self, prototype),
            None => Ok(self.ordinary_set_prototype(vm, prototype)),
        }
    }

    pub fn is_extensible(self, vm: &mut Vm) -> Completion<bool> {
        match self.checked_exotic(vm)? {
            Some(exotic) => exotic.is_extensible(vm, self),
            None => Ok(self.ordinary_is_extensible(vm)),
        }
    }

    pub fn try_prevent_extensions(self, vm: &mut Vm) -> Completion<bool> {
        if let Some(exotic) = self.checked_exotic(vm)? {
            return exotic.prevent_extensions(vm, self);
        }
        self.ordinary_prevent_extensions(vm);
        Ok(true)
    }

    pub fn get_own_property(self, vm: &mut Vm, key: PropertyKey) -> Completion<Option<Property>> {
        match self.exotic_for(vm, key)? {
            Some(exotic) => exotic.get_own_property(vm, self, key),
            None => Ok(self.ordinary_own_property(vm, key)),
        }
    }

    pub fn try_define(self, vm: &mut Vm, key: PropertyKey, descriptor: &Descriptor) -> Completion<bool> {
        match self.exotic_for(vm, key)? {
            Some(exotic) => exotic.define(vm, self, key, descriptor),
            None => self.ordinary_define(vm, key, descriptor),
        }
    }

    #[inline]
    pub fn has_property(self, vm: &mut Vm, key: impl IntoKey) -> Completion<bool> {
        let key = key.into_key(vm);
        match self.exotic_for(vm, key)? {
            Some(exotic) => exotic.has(vm, self, key),
            None => self.ordinary_has(vm, key),
        }
    }

    #[inline]
    pub fn get(self, vm: &mut Vm, key: impl IntoKey) -> Completion<Value> {
        let key = key.into_key(vm);
        self.get_with_receiver(vm, key, self.value())
    }

    pub fn get_with_receiver(self, vm: &mut Vm, key: PropertyKey, receiver: Value) -> Completion<Value> {
        if key.as_index().is_some() { self.look_up(vm, key, receiver) } else { vm.get_named(self, key, receiver) }
    }

    /// `[[Get]]`, with no cache.
    #[inline(never)]
    pub(crate) fn look_up(self, vm: &mut Vm, key: PropertyKey, receiver: Value) -> Completion<Value> {
        match self.exotic_for(vm, key)? {
            Some(exotic) => exotic.get(vm, self, key, receiver),
            None => self.ordinary_get(vm, key, receiver),
        }
    }

    pub fn try_set(self, vm: &mut Vm, key: PropertyKey, value: Value, receiver: Value) -> Completion<bool> {
        match self.exotic_for(vm, key)? {
            Some(exotic) => exotic.set(vm, self, key, value, receiver),
            None => self.ordinary_set(vm, key, value, receiver),
        }
    }

    pub fn try_delete(self, vm: &mut Vm, key: PropertyKey) -> Completion<bool> {
        match self.exotic_for(vm, key)? {
            Some(exotic) => exotic.delete(vm, self, key),
            None => Ok(self.ordinary_delete(vm, key)),
        }
    }

    pub fn own_keys(self, vm: &mut Vm) -> Completion<KeyList> {
        match self.checked_exotic(vm)? {
            Some(exotic) => exotic.own_keys(vm, self),
            None => self.ordinary_own_keys(vm, 0),
        }
    }

    /// As [`Object::has_own_property`], unless finding out would run a script or change the object.
    #[inline]
    pub fn peek_has_own(self, vm: &mut Vm, key: PropertyKey) -> Option<bool> {
        let shape = self.shape(vm);
        if shape.has(ShapeFlags::UNTOUCHED.with(ShapeFlags::LAZY_FUNCTION)) || self.exotic().is_some() {
            return None;
        }
        let is_apart = key.as_index().is_some() || self.as_array().is_some();
        Some(if is_apart { self.ordinary_own_property(vm, key).is_some() } else { shape.lookup(key).is_some() })
    }

    pub fn has_own_property(self, vm: &mut Vm, key: PropertyKey) -> Completion<bool> {
        Ok(self.get_own_property(vm, key)?.is_some())
    }

    #[inline]
    pub fn set(self, vm: &mut Vm, key: impl IntoKey, value: Value) -> Completion<()> {
        let key = key.into_key(vm);
        self.value().set(vm, key, value, true)
    }

    pub fn define(self, vm: &mut Vm, key: PropertyKey, descriptor: &Descriptor) -> Completion<()> {
        if self.try_define(vm, key, descriptor)? {
            return Ok(());
        }
        Err(if self.exotic().is_none() && self.ordinary_own_property(vm, key).is_none() {
            vm.type_error(format_args!("Cannot define property {key}, object is not extensible"))
        } else {
            vm.type_error(format_args!("Cannot redefine property: {key}"))
        })
    }

    /// <https://tc39.es/ecma262/#sec-createdatapropertyorthrow>
    pub fn create_data_property(self, vm: &mut Vm, key: impl IntoKey, value: Value) -> Completion<()> {
        let key = key.into_key(vm);
        if key.as_index().is_none() && vm.try_set_named(self, key, value, true) {
            return Ok(());
        }
        let is_ordinary = self.exotic().is_none();
        if is_ordinary && let Some(found) = self.find(vm, key).filter(|found| found.flags == Flags::DEFAULT) {
            self.write(vm, key, found, value);
            return Ok(());
        }
        let is_new = is_ordinary && self.ordinary_own_property(vm, key).is_none();
        if is_new && self.try_add(vm, key, Property::data(value, Flags::DEFAULT))? {
            return Ok(());
        }
        self.define(vm, key, &Descriptor::data(value, Flags::DEFAULT))
    }

    pub fn delete(self, vm: &mut Vm, key: impl IntoKey) -> Completion<()> {
        let key = key.into_key(vm);
        if self.try_delete(vm, key)? {
            return Ok(());
        }
        Err(vm.type_error(format_args!("Cannot delete property '{key}' of {}", self.value().describe())))
    }

    /// <https://tc39.es/ecma262/#sec-lengthofarraylike>
    #[inline]
    pub fn length(self, vm: &mut Vm) -> Completion<u64> {
        match self.as_array() {
            Some(array) => Ok(array.len() as u64),
            None => self.get(vm, names::length)?.to_length(vm),
        }
    }

    /// A data property of the object or its ordinary prototypes, found without running any script.
    pub fn peek(self, vm: &mut Vm, key: PropertyKey) -> Option<Value> {
        let mut holder = self;
        loop {
            if let Some(property) = holder.ordinary_own_property(vm, key) {
                return property.value();
            }
            holder = holder.ordinary_prototype(vm)?;
        }
    }

    /// The first answer that `visit` gives for the object or one of its prototypes.
    #[inline]
    pub fn search_chain<T>(
        self,
        vm: &mut Vm,
        mut visit: impl FnMut(&mut Vm, Object) -> Completion<Option<T>>,
    ) -> Completion<Option<T>> {
        /// Proxies can make a chain endless.
        const MAX_EXOTIC_LINKS: u32 = 100_000;
        let (mut next, mut exotic_links) = (Some(self), 0);
        while let Some(holder) = next {
            if let Some(answer) = visit(vm, holder)? {
                return Ok(Some(answer));
            }
            if holder.exotic().is_some() {
                exotic_links += 1;
                if exotic_links > MAX_EXOTIC_LINKS {
                    return Err(vm.stack_overflow());
                }
            }
            vm.poll()?;
            next = holder.get_prototype_of(vm)?;
        }
        Ok(None)
    }

    pub fn inherits_from(self, vm: &mut Vm, prototype: Object) -> Completion<bool> {
        let Some(first) = self.get_prototype_of(vm)? else { return Ok(false) };
        Ok(first.search_chain(vm, |_, holder| Ok((holder == prototype).then_some(())))?.is_some())
    }

    /// Whether the shape alone shows that the object is at least this locked down.
    pub fn is_known_to_be(self, vm: &Vm, level: Integrity) -> bool {
        self.shape(vm).has(if level == Integrity::Frozen {
            ShapeFlags::ELEMENTS_FROZEN
        } else {
            ShapeFlags::ELEMENTS_SEALED
        })
    }

    /// <https://tc39.es/ecma262/#sec-setintegritylevel>
    pub fn try_set_integrity(self, vm: &mut Vm, level: Integrity) -> Completion<bool> {
        let frozen = level == Integrity::Frozen;
        self.complete(vm);
        let shape = self.shape(vm);
        let indirect =
            shape.has(ShapeFlags::GLOBAL) || shape.properties().any(|(.., flags)| flags.has(Flags::INDIRECT));
        if self.exotic().is_none() && !indirect {
            let (mut flags, mut removed) = (ShapeFlags::ELEMENTS_SEALED, Flags::CONFIGURABLE);
            if frozen {
                flags = flags.with(ShapeFlags::ELEMENTS_FROZEN).with(ShapeFlags::LENGTH_READ_ONLY);
                removed = removed.with(Flags::WRITABLE);
            }
            if shape.flags().with(flags) != shape.flags() {
                self.lock_down(vm, flags, removed);
            }
            return Ok(true);
        }
        if !self.try_prevent_extensions(vm)? {
            return Ok(false);
        }
        for key in self.own_keys(vm)?.iter() {
            let mut descriptor = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if frozen {
                let Some(current) = self.get_own_property(vm, key)? else { continue };
                descriptor.writable = current.value().map(|_| false);
            }
            self.define(vm, key, &descriptor)?;
        }
        Ok(true)
    }

    /// <https://tc39.es/ecma262/#sec-speciesconstructor>
    pub fn species_constructor(self, vm: &mut Vm, default: Standard) -> Completion<Value> {
        let constructor = self.get(vm, names::constructor)?;
        if !constructor.is_undefined() && !constructor.is_object() {
            return Err(vm.type_error("The .constructor property is not an object"));
        }
        let species = constructor.as_object().map(|constructor| constructor.get(vm, symbols::SPECIES)).transpose()?;
        match species.filter(|species| !species.is_nullish()) {
            None => Ok(vm.standard(default).value()),
            Some(species) if species.is_constructor() => Ok(species),
            Some(_) => Err(vm.type_error("object.constructor[Symbol.species] is not a constructor")),
        }
    }
}

impl Value {
    /// <https://tc39.es/ecma262/#sec-getv>
    #[inline]
    pub fn get(self, vm: &mut Vm, key: impl IntoKey) -> Completion<Value> {
        let key = key.into_key(vm);
        match self.as_object() {
            Some(object) => object.get_with_receiver(vm, key, self),
            None => self.get_from_primitive(vm, key, self),
        }
    }

    /// Gets a symbol's property from the value as an object. A primitive is wrapped only if a getter could tell.
    #[inline]
    pub fn get_as_object(self, vm: &mut Vm, symbol: PropertyKey) -> Completion<Value> {
        let prototype = if self.is_object() { None } else { self.primitive_prototype(vm) };
        let known = prototype.and_then(|prototype| vm.constant_property(prototype, symbol));
        known.map_or_else(|| self.to_object(vm)?.get(vm, symbol), Ok)
    }

    pub(crate) fn get_from_primitive(self, vm: &mut Vm, key: PropertyKey, receiver: Value) -> Completion<Value> {
        if let Some(property) = self.as_string().and_then(|string| string.own_property(vm, key)) {
            return Ok(property.stored);
        }
        match self.primitive_prototype(vm) {
            Some(prototype) => prototype.get_with_receiver(vm, key, receiver),
            None => Err(self.nullish_access(vm, key, false)),
        }
    }

    #[cold]
    pub(crate) fn nullish_access(self, vm: &mut Vm, key: impl std::fmt::Display, writing: bool) -> Throw {
        let (verb, doing) = if writing { ("set", "setting") } else { ("read", "reading") };
        vm.type_error(format_args!("Cannot {verb} properties of {} ({doing} '{key}')", self.describe()))
    }

    /// An assignment to a property of any value. If it fails, it throws only when `strict`.
    pub fn set(self, vm: &mut Vm, key: PropertyKey, value: Value, strict: bool) -> Completion<()> {
        if let (Some(object), None) = (self.as_object(), key.as_index())
            && vm.try_set_named(object, key, value, false)
        {
            return Ok(());
        }
        let Some(start) = self.as_object().or_else(|| self.primitive_prototype(vm)) else {
            return Err(self.nullish_access(vm, key, true));
        };
        let is_character = self.as_string().is_some_and(|string| string.own_property(vm, key).is_some());
        if !is_character && start.try_set(vm, key, value, self)? || !strict {
            return Ok(());
        }
        Err(self.failed_assignment(vm, start, key))
    }

    #[cold]
    fn failed_assignment(self, vm: &mut Vm, start: Object, key: PropertyKey) -> Throw {
        let target = self.describe();
        let mut next = Some(start);
        while let Some(holder) = next.filter(|holder| holder.exotic().is_none()) {
            match holder.ordinary_own_property(vm, key) {
                Some(property) if property.as_accessor().is_some() => {
                    return vm
                        .type_error(format_args!("Cannot set property {key} of {target} which has only a getter"));
                }
                Some(property) if !property.is_writable() => {
                    return vm.type_error(format_args!("Cannot assign to read only property '{key}' of {target}"));
                }
                _ => next = holder.ordinary_prototype(vm),
            }
        }
        match (self.is_object(), next) {
            (false, _) => vm.type_error(format_args!("Cannot create property '{key}' on {target}")),
            (true, None) => vm.type_error(format_args!("Cannot add property {key}, object is not extensible")),
            (true, Some(_)) => vm.type_error(format_args!("Cannot assign to property '{key}' of {target}")),
        }
    }

    /// <https://tc39.es/ecma262/#sec-getmethod>
    pub fn get_method(self, vm: &mut Vm, key: PropertyKey) -> Completion<Option<Value>> {
        let method = self.get(vm, key)?;
        if method.is_nullish() { Ok(None) } else { method.require_callable(vm).map(Some) }
    }

    /// <https://tc39.es/ecma262/#sec-invoke>
    pub fn invoke(self, vm: &mut Vm, key: PropertyKey, arguments: &[Value]) -> Completion<Value> {
        let method = self.get(vm, key)?;
        vm.call(method, self, arguments)
    }

    #[inline]
    pub fn require_callable(self, vm: &mut Vm) -> Completion<Value> {
        if self.is_callable() {
            Ok(self)
        } else {
            Err(vm.type_error(format_args!("{} is not a function", self.describe())))
        }
    }

    /// <https://tc39.es/ecma262/#sec-isarray>
    pub fn is_array(self, vm: &mut Vm) -> Completion<bool> {
        let mut object = self.as_object();
        while let Some(current) = object {
            let Some(exotic) = current.exotic() else { return Ok(current.as_array().is_some()) };
            object = exotic.proxy_target(vm, current)?;
        }
        Ok(false)
    }

    /// <https://tc39.es/ecma262/#sec-createlistfromarraylike>. The result is dense with no holes, and may be the
    /// object itself, so it must be used before any script runs.
    pub fn to_argument_list(self, vm: &mut Vm) -> Completion<Array> {
        let Some(object) = self.as_object() else {
            return Err(vm.type_error("CreateListFromArrayLike called on non-object"));
        };
        let length = object.length(vm)?;
        let packed = |array: &Array| array.is_dense() && !array.may_have_holes() && array.len() as u64 == length;
        if let Some(array) = object.as_array_layout().filter(packed) {
            return Ok(array);
        }
        vm.check_argument_count(length)?;
        let list = Array::list(vm);
        list.reserve(vm, length as usize)?;
        for index in 0..length {
            let value = match object.as_typed_array() {
                Some(view) => view.get(vm, index as usize).unwrap_or_default(),
                None => object.get(vm, index)?,
            };
            list.push(vm, value)?;
        }
        Ok(list)
    }
}

impl JsString {
    /// A character or the length.
    pub(super) fn own_property(self, vm: &mut Vm, key: PropertyKey) -> Option<Property> {
        if key == names::length {
            return Some(Property::data(self.len().into(), Flags::NONE));
        }
        let unit = self.unit_at(vm, key.as_index()? as usize)?;
        Some(Property::data(vm.string_of_unit(unit).value(), Flags::ENUMERABLE))
    }
}
