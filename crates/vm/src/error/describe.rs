//! Values as error messages show them, without running any script.

use std::fmt::{self, Display};

use crate::{Unpacked, Value, number};

const MAX_QUOTED_LENGTH: usize = 100;

pub struct Description(Value);

impl Value {
    pub fn describe(self) -> Description {
        Description(self)
    }
}

impl Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.unpack() {
            Unpacked::Undefined => f.write_str("undefined"),
            Unpacked::Null => f.write_str("null"),
            Unpacked::Boolean(boolean) => boolean.fmt(f),
            Unpacked::Number(number) => number::with_text(number, |text| f.write_str(text)),
            Unpacked::String(string) if string.len() > MAX_QUOTED_LENGTH => {
                write!(f, "a string of length {}", string.len())
            }
            Unpacked::String(string) => write!(f, "\"{string}\""),
            Unpacked::Symbol(symbol) => symbol.fmt(f),
            Unpacked::BigInt(bigint) => write!(f, "{}n", bigint.digits),
            Unpacked::Object(object) => match (object.as_closure(), object.as_native()) {
                (Some(closure), _) => write!(f, "function {}", crate::Units::from(&closure.code.template().name)),
                (_, Some(function)) => write!(f, "function {}", function.native.name),
                _ if object.as_array().is_some() => f.write_str("[object Array]"),
                _ => f.write_str("#<Object>"),
            },
        }
    }
}
