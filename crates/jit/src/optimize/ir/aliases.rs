//! Classes of memory. Two accesses can touch the same place only if their classes overlap.

use std::ops::BitOr;

use tierce_layout::{Elements, ShapeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Aliases(pub u64);

impl Aliases {
    /// What never changes once it is initialized.
    pub const NONE: Aliases = Aliases(0);
    pub const ALL: Aliases = Aliases(!0);
    /// What only the runtime changes, such as where a typed array's elements are.
    pub const RUNTIME: Aliases = Aliases(1);
    /// Which cells are young.
    pub const AGE: Aliases = Aliases(1 << 1);
    pub const ELEMENT: Aliases = Aliases(1 << 2);
    pub const ARRAY_LENGTH: Aliases = Aliases(1 << 3);
    /// An array's elements pointer and capacity.
    pub const ELEMENTS: Aliases = Aliases(1 << 4);
    pub const OVERFLOW: Aliases = Aliases(1 << 5);
    pub const TYPED_ELEMENT: Aliases = Aliases(1 << 6);
    pub const ANY_SHAPE: Aliases = Aliases(1 << 7);

    /// One class for each bit of the elements byte that optimized code sets.
    pub fn elements_kind(bits: Elements) -> Aliases {
        Aliases(u64::from(bits.0 & Elements::ANY.0) << 7)
    }

    /// Whether an object has this shape.
    pub fn shape(shape: ShapeId) -> Aliases {
        Aliases(1 << (11 + shape.0 % 13))
    }

    pub fn environment_slot(slot: u32) -> Aliases {
        Aliases(1 << (24 + slot % 11))
    }

    /// Every binding, for one that is not a constant.
    pub const BINDINGS: Aliases = Aliases(0x3F << 35);

    pub fn binding(cell: u64) -> Aliases {
        Aliases(1 << (35 + scatter(cell) % 6))
    }

    pub fn property(name: u64) -> Aliases {
        Aliases(1 << (41 + scatter(name) % 23))
    }

    pub fn classes(self) -> impl Iterator<Item = usize> {
        let nonzero = |bits: u64| (bits != 0).then_some(bits);
        std::iter::successors(nonzero(self.0), move |bits| nonzero(bits & (bits - 1)))
            .map(|bits| bits.trailing_zeros() as usize)
    }
}

fn scatter(address: u64) -> u64 {
    address.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40
}

impl BitOr for Aliases {
    type Output = Aliases;

    fn bitor(self, other: Aliases) -> Aliases {
        Aliases(self.0 | other.0)
    }
}
