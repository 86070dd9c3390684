//! Global variables. Each lives in a binding cell, which an instruction links to when it first runs.

use super::Realm;
use crate::environment::Binding;
use crate::{Code, Completion, Flags, Object, PropertyKey, Throw, Value, Vm};

impl Realm {
    /// The binding of a global `let`, `const` or `class`.
    pub fn lexical(self, vm: &mut Vm, name: PropertyKey) -> Option<Binding> {
        self.lexicals.get()?.ordinary_own_property(vm, name)?.stored.as_binding()
    }

    /// Declares a global `let`, `const` or `class`, not yet initialized.
    pub fn declare_lexical(self, vm: &mut Vm, name: PropertyKey, read_only: bool) -> Binding {
        let lexicals = self.lexicals.get().unwrap_or_else(|| Object::with_prototype(vm, None));
        self.lexicals.set(vm, self, Some(lexicals));
        let binding = Binding::new(vm, Value::HOLE, read_only);
        lexicals.expect_computed_key(vm, name);
        lexicals.put(vm, name, binding.value(), Flags::DEFAULT);
        // Code that is linked to a property of that name must link again.
        self.global(vm).rebind(vm, name);
        binding
    }

    fn global_binding(self, vm: &mut Vm, name: PropertyKey) -> Option<Binding> {
        self.lexical(vm, name).or_else(|| {
            let global = self.global(vm);
            global.stored(global.find(vm, name)?).as_binding()
        })
    }
}

impl Code {
    /// The binding of a global that this function names. Some properties of the global object have none.
    pub(crate) fn link_global(self, vm: &mut Vm, name: PropertyKey) -> Option<Binding> {
        let realm = self.script.realm;
        if !self.script.is_builtin {
            return realm.global_binding(vm, name);
        }
        let value = match (vm.library.private_global)(&name.to_string()) {
            Some(member) => realm.shared_member(vm, member),
            // Of the real globals, only those that cannot change are safe: `undefined` and its kin.
            None => realm.global(vm).ordinary_own_property(vm, name).filter(|global| !global.is_configurable())?.stored,
        };
        Some(Binding::new(vm, value, true))
    }
}

impl Vm {
    /// The global variable `name`, or `undefined` if there is none.
    pub fn global_variable(&mut self, name: impl crate::IntoKey) -> Completion<Value> {
        let name = name.into_key(self);
        let binding = self.realm().lexical(self, name);
        self.get_global(name, binding, true)
    }

    /// Reads the global `name`, whose binding is given if it has one.
    pub(crate) fn get_global(
        &mut self,
        name: PropertyKey,
        binding: Option<Binding>,
        or_undefined: bool,
    ) -> Completion<Value> {
        if let Some(binding) = binding {
            return binding.get().present().ok_or_else(|| self.uninitialized(name));
        }
        let global = self.realm().global(self);
        match global.has_property(self, name)? {
            true => global.get(self, name),
            false if or_undefined => Ok(Value::UNDEFINED),
            false => Err(self.not_defined(name)),
        }
    }

    pub(crate) fn set_global(&mut self, name: PropertyKey, value: Value, strict: bool) -> Completion<()> {
        let realm = self.realm();
        if let Some(binding) = realm.lexical(self, name) {
            return match (binding.get().is_hole(), binding.is_read_only()) {
                (true, _) => Err(self.uninitialized(name)),
                (_, true) => Err(self.type_error("Assignment to constant variable.")),
                _ => {
                    binding.set(self, value);
                    Ok(())
                }
            };
        }
        let global = realm.global(self);
        if strict && !global.has_property(self, name)? {
            return Err(self.not_defined(name));
        }
        global.value().set(self, name, value, strict)
    }

    pub(crate) fn not_defined(&mut self, name: PropertyKey) -> Throw {
        self.reference_error(format_args!("{name} is not defined"))
    }

    pub(crate) fn uninitialized(&mut self, name: impl std::fmt::Display) -> Throw {
        self.reference_error(format_args!("Cannot access '{name}' before initialization"))
    }
}
