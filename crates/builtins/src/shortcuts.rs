//! What a runtime has learned about its builtins, so that common calls need not look it up again.

use tierce_vm::{Flags, Object, PropertyKey, Shape, Validity, Value, Vm, trace_fields};

/// The kinds of object that builtins make with the same properties every time.
#[derive(Clone, Copy)]
pub enum Layout {
    RegExp,
    MatchResult,
    BoundFunction,
}

/// Something that holds for objects of a shape for as long as two builtins stay as they are.
#[derive(Clone, Copy)]
pub enum Fact {
    PristineRegExp,
    DefaultArraySpecies,
    PristinePromise,
}

#[derive(Default)]
pub struct Shortcuts {
    pub regexps: crate::regexp::Root,
    layouts: [Option<Shape>; 3],
    facts: [Option<(Shape, [Validity; 2])>; 3],
}
trace_fields!(Shortcuts: regexps, layouts, facts);

impl Layout {
    /// The first property of an object that has kept this layout.
    #[inline(always)]
    pub fn first_value(self, vm: &mut Vm, object: Object) -> Option<Value> {
        object.value_in(vm.library_state::<Shortcuts>().layouts[self as usize]?, 0)
    }

    /// Gives a new object its properties.
    #[inline]
    pub fn fill<const N: usize>(self, vm: &mut Vm, object: Object, properties: [(PropertyKey, Value, Flags); N]) {
        let mut known = vm.library_state::<Shortcuts>().layouts[self as usize];
        let before = known;
        object.put_all(vm, &mut known, properties);
        if known != before {
            vm.library_state::<Shortcuts>().layouts[self as usize] = known;
        }
    }
}

impl Fact {
    #[inline]
    pub fn is_known(self, vm: &mut Vm, object: Object) -> bool {
        let known = vm.library_state::<Shortcuts>().facts[self as usize];
        known.is_some_and(|(expected, [first, second])| {
            object.shape_id() == expected.id() && first.holds() && second.holds()
        }) && !vm.has_many_realms()
    }

    /// Notes that the fact holds for objects like `object`, until either of `builtins` changes.
    pub fn learn(self, vm: &mut Vm, object: Object, builtins: [Object; 2]) {
        let [first, second] = builtins.map(|builtin| {
            // A builtin changes when it is first touched, so get that over with.
            builtin.ordinary_own_property(vm, tierce_vm::names::constructor);
            builtin.shape(vm).validity(vm)
        });
        let shape = object.shape(vm);
        vm.library_state::<Shortcuts>().facts[self as usize] = first.zip(second).map(|both| (shape, both.into()));
    }
}
