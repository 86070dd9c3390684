//! Sets of the kinds of value that one test can tell apart.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use tierce_bytecode::TypeName;
use tierce_layout::{CellKind, value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u16);

impl Type {
    pub const NONE: Type = Type(0);
    pub const INT32: Type = Type(1);
    /// A number that is boxed as a double, whatever its value.
    pub const DOUBLE: Type = Type(1 << 1);
    pub const UNDEFINED: Type = Type(1 << 2);
    pub const NULL: Type = Type(1 << 3);
    pub const BOOLEAN: Type = Type(1 << 4);
    pub const HOLE: Type = Type(1 << 5);
    pub const STRING: Type = Type(1 << 6);
    pub const SYMBOL: Type = Type(1 << 7);
    pub const BIGINT: Type = Type(1 << 8);
    /// An object that cannot be called.
    pub const PLAIN_OBJECT: Type = Type(1 << 9);
    pub const FUNCTION: Type = Type(1 << 10);
    /// A cell that scripts never see, such as an environment.
    pub const INTERNAL: Type = Type(1 << 11);

    pub const NUMBER: Type = Type::INT32.or(Type::DOUBLE);
    pub const NULLISH: Type = Type::UNDEFINED.or(Type::NULL);
    pub const ODDBALL: Type = Type::NULLISH.or(Type::BOOLEAN);
    pub const OBJECT: Type = Type::PLAIN_OBJECT.or(Type::FUNCTION);
    pub const CELL: Type = Type::STRING.or(Type::SYMBOL).or(Type::BIGINT).or(Type::OBJECT).or(Type::INTERNAL);
    /// Values that are strictly equal only to the same bits.
    pub const IDENTITY: Type = Type::ODDBALL.or(Type::SYMBOL).or(Type::OBJECT).or(Type::INTERNAL);
    /// Anything but a hole.
    pub const VALUE: Type = Type::NUMBER.or(Type::ODDBALL).or(Type::CELL);
    pub const ANY: Type = Type::VALUE.or(Type::HOLE);

    pub const fn or(self, other: Type) -> Type {
        Type(self.0 | other.0)
    }

    pub fn is(self, other: Type) -> bool {
        self - other == Type::NONE
    }

    pub fn may_be(self, other: Type) -> bool {
        self & other != Type::NONE
    }

    /// The type of a boxed value, as far as its bits tell.
    pub fn of_bits(bits: u64) -> Type {
        match bits {
            value::HOLE => Type::HOLE,
            value::NULL => Type::NULL,
            value::UNDEFINED => Type::UNDEFINED,
            value::TRUE | value::FALSE => Type::BOOLEAN,
            _ if value::is_int32(bits) => Type::INT32,
            _ if value::is_number(bits) => Type::DOUBLE,
            _ => Type::CELL,
        }
    }

    pub fn of_kind(kind: CellKind) -> Type {
        match kind {
            CellKind::String => Type::STRING,
            CellKind::Symbol => Type::SYMBOL,
            CellKind::BigInt => Type::BIGINT,
            _ if kind.is_callable() => Type::FUNCTION,
            _ if kind.is_object() => Type::PLAIN_OBJECT,
            _ => Type::INTERNAL,
        }
    }

    /// The values for which `typeof` gives `name`.
    pub fn named(name: TypeName) -> Type {
        match name {
            TypeName::Undefined => Type::UNDEFINED,
            TypeName::Object => Type::PLAIN_OBJECT | Type::NULL,
            TypeName::Boolean => Type::BOOLEAN,
            TypeName::Number => Type::NUMBER,
            TypeName::String => Type::STRING,
            TypeName::Symbol => Type::SYMBOL,
            TypeName::Function => Type::FUNCTION,
            TypeName::BigInt => Type::BIGINT,
        }
    }
}

impl BitOr for Type {
    type Output = Type;

    fn bitor(self, other: Type) -> Type {
        self.or(other)
    }
}

impl BitAnd for Type {
    type Output = Type;

    fn bitand(self, other: Type) -> Type {
        Type(self.0 & other.0)
    }
}

impl Sub for Type {
    type Output = Type;

    fn sub(self, other: Type) -> Type {
        Type(self.0 & !other.0)
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        macro_rules! named {
            ($($name:ident)*) => { [$((Type::$name, stringify!($name))),*] };
        }
        let names = named!(VALUE CELL NUMBER OBJECT INT32 DOUBLE UNDEFINED NULL BOOLEAN HOLE STRING SYMBOL BIGINT
            PLAIN_OBJECT FUNCTION INTERNAL);
        let (mut left, mut parts) = (*self, Vec::new());
        for (part, name) in names {
            if part.is(left) {
                left = left - part;
                parts.push(name.to_lowercase());
            }
        }
        f.write_str(&parts.join("|"))
    }
}
