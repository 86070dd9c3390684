//! What patterns need from the Unicode character database.

pub(crate) mod case;
pub(crate) mod properties;
