//! The eight bytes at the start of every cell.

/// An index into the runtime's shape table. Cells other than objects have [`ShapeId::NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct ShapeId(pub u32);

impl ShapeId {
    /// No cell has this one, so a zeroed cache matches nothing.
    pub const UNUSED: ShapeId = ShapeId(0);
    pub const NONE: ShapeId = ShapeId(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, align(8))]
pub struct Header {
    pub shape: ShapeId,
    pub kind: CellKind,
    /// See [`gc`].
    pub gc: u8,
    /// [`Elements::NOT_DENSE`] in everything but dense arrays and `arguments` objects.
    pub elements: Elements,
    /// Meaning depends on `kind`: see [`string_flags`], [`binding_flags`] and [`watch_flags`].
    pub flags: u8,
}

impl Header {
    #[inline(always)]
    pub const fn new(kind: CellKind) -> Header {
        Header::object(kind, ShapeId::NONE)
    }

    #[inline(always)]
    pub const fn object(kind: CellKind, shape: ShapeId) -> Header {
        Header { shape, kind, gc: 0, elements: Elements::NOT_DENSE, flags: 0 }
    }

    #[inline(always)]
    pub const fn with_elements(self, elements: Elements) -> Header {
        Header { elements, ..self }
    }

    #[inline(always)]
    pub const fn with_flags(self, flags: u8) -> Header {
        Header { flags, ..self }
    }

    /// The header as generated code stores it, in one little-endian word.
    pub const fn bits(self) -> u64 {
        let [a, b, c, d] = self.shape.0.to_le_bytes();
        u64::from_le_bytes([a, b, c, d, self.kind as u8, self.gc, self.elements.0, self.flags])
    }
}

/// What a cell is. The order lets one comparison recognize objects, callables or typed arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(u8)]
pub enum CellKind {
    /// Bytes or values that the collector does not look into, because their owner traces them.
    Storage,
    /// Stands in for the header of elements that `shift` moved. Never a cell of its own.
    ShiftedStorage,
    Shape,
    PropertyTable,
    Validity,
    Accessor,
    Environment,
    Binding,
    Code,
    Feedback,
    CacheCase,
    /// A Rust value that is not a JavaScript object.
    Record,

    String,
    Symbol,
    BigInt,

    /// An ordinary object: the only kind with inline slots.
    Object,
    Array,
    /// Laid out as an array, but its `length` property is an ordinary one.
    Arguments,
    /// An ordinary object that carries a Rust value.
    Instance,
    /// An `Instance` with its own internal methods, such as a proxy that cannot be called.
    Exotic,

    Int8Array,
    Uint8Array,
    Uint8ClampedArray,
    Int16Array,
    Uint16Array,
    Int32Array,
    Uint32Array,
    Float16Array,
    Float32Array,
    Float64Array,
    BigInt64Array,
    BigUint64Array,

    /// A function with bytecode.
    Closure,
    NativeFunction,
    /// Laid out as a native function.
    BoundFunction,
    /// Laid out as a native function.
    CallableProxy,
}

impl CellKind {
    pub const FIRST_OBJECT: CellKind = CellKind::Object;
    pub const FIRST_CALLABLE: CellKind = CellKind::Closure;

    #[inline(always)]
    pub const fn is_object(self) -> bool {
        self as u8 >= CellKind::FIRST_OBJECT as u8
    }

    #[inline(always)]
    pub const fn is_callable(self) -> bool {
        self as u8 >= CellKind::FIRST_CALLABLE as u8
    }

    #[inline(always)]
    pub const fn typed(self) -> Option<TypedKind> {
        let index = (self as u8).wrapping_sub(CellKind::Int8Array as u8) as usize;
        if index < TypedKind::ALL.len() { Some(TypedKind::ALL[index]) } else { None }
    }
}

/// The element type of a typed array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum TypedKind {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float32,
    Float64,
    BigInt64,
    BigUint64,
}

impl TypedKind {
    pub const ALL: [TypedKind; 12] = {
        use TypedKind::*;
        [Int8, Uint8, Uint8Clamped, Int16, Uint16, Int32, Uint32, Float16, Float32, Float64, BigInt64, BigUint64]
    };

    pub const fn cell_kind(self) -> CellKind {
        use CellKind::*;
        [
            Int8Array,
            Uint8Array,
            Uint8ClampedArray,
            Int16Array,
            Uint16Array,
            Int32Array,
            Uint32Array,
            Float16Array,
            Float32Array,
            Float64Array,
            BigInt64Array,
            BigUint64Array,
        ][self as usize]
    }

    /// The size of an element in bytes.
    pub const fn size(self) -> usize {
        use TypedKind::*;
        match self {
            Int8 | Uint8 | Uint8Clamped => 1,
            Int16 | Uint16 | Float16 => 2,
            Int32 | Uint32 | Float32 => 4,
            Float64 | BigInt64 | BigUint64 => 8,
        }
    }

    pub const fn is_bigint(self) -> bool {
        matches!(self, TypedKind::BigInt64 | TypedKind::BigUint64)
    }
}

/// The kind of an array's elements, as a set of what they *may* hold.
///
/// Dense elements are boxed values whatever their kind, so a site that meets several kinds still needs only one load,
/// and widening a kind only sets bits. A narrow kind spares the check of each element. Every guard is one bit test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Elements(pub u8);

impl Elements {
    pub const EMPTY: Elements = Elements(0);
    pub const HOLES: Elements = Elements(1);
    pub const INT32: Elements = Elements(2);
    /// Numbers boxed as doubles. While this is set without `INT32`, integers are stored as doubles too.
    pub const DOUBLE: Elements = Elements(4);
    /// Anything but numbers. Always set together with `INT32` and `DOUBLE`.
    pub const OTHER: Elements = Elements(8);
    pub const ANY: Elements = Elements(2 | 4 | 8);
    /// Not extensible, or with a read-only length: only the general path may write.
    pub const LOCKED: Elements = Elements(0x40);
    /// Not an array, or a sparse one, whose elements are kept as properties.
    pub const NOT_DENSE: Elements = Elements(0x80);

    #[inline(always)]
    pub const fn union(self, other: Elements) -> Elements {
        Elements(self.0 | other.0)
    }

    #[inline(always)]
    pub const fn intersects(self, other: Elements) -> bool {
        self.0 & other.0 != 0
    }

    /// The bits that must be clear in an array for it to be of this kind or a narrower one.
    #[inline(always)]
    pub const fn complement(self) -> Elements {
        Elements(!self.0)
    }
}

/// The collector's byte. A new cell has none of these bits.
///
/// The write barrier, after storing the cell `value` at `slot` in `owner` or in its overflow slots or elements, is
/// `if owner.gc & WATCH_STORES != 0 && value.gc & OLD == 0 { remember(owner, slot) }`. Giving an owner new storage
/// counts as a store of that cell, with a null slot. Changing to a shared shape needs no barrier.
pub mod gc {
    /// Each full collection uses the next mark. There are three, since an abandoned one leaves two in use.
    pub const MARK_A: u8 = 1;
    pub const MARK_B: u8 = 2;
    pub const MARK_C: u8 = 64;
    /// A static cell, shared by all runtimes and never written.
    pub const PERMANENT: u8 = 4;
    pub const OLD: u8 = MARK_A | MARK_B | MARK_C | PERMANENT;
    /// Old, and not yet in the remembered set.
    pub const WATCH_STORES: u8 = 8;
    /// Has so many slots that they are remembered one by one.
    pub const WIDE: u8 = 16;
    /// Allocated apart from the blocks.
    pub const LARGE: u8 = 32;
}

pub mod string_flags {
    /// UTF-16 rather than Latin-1. A rope has it if either half does. Equal strings may differ in it, atoms may not.
    pub const WIDE: u8 = 1;
    /// Not yet flattened: `chars` is the left half and `owner` the right one.
    pub const ROPE: u8 = 2;
    /// Interned: equal to another atom only if identical.
    pub const ATOM: u8 = 4;
    /// The characters follow `chars` in this cell, and there is no `owner`.
    pub const INLINE: u8 = 8;
    /// An atom that spells an array index, and so is no property name.
    pub const INDEX: u8 = 16;
}

/// Flags of the cells that optimized code makes assumptions about: validity cells, environments and bindings.
pub mod watch_flags {
    /// Some optimized code must be told when the assumption ends.
    pub const WATCHED: u8 = 0x80;
    /// A validity cell that still holds, or an environment that is still the only one that its site has made.
    pub const HOLDS: u8 = 1;
}

pub mod binding_flags {
    /// Writable, initialized and known to change: a store needs nothing but the barrier. Until this is set, the value
    /// is a constant to code that watches the binding. It is cleared again, and the value made a hole, when the
    /// binding is deleted, shadowed or reconfigured; watchers are told of that too.
    pub const MUTATED: u8 = 2;
    pub const READ_ONLY: u8 = 4;
}
