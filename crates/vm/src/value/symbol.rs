use std::cell::Cell;

use tierce_heap::CellHeader;
use tierce_layout::{CellKind, Header};

use crate::memory::same_layout;
use crate::string::StringCell;
use crate::{Gc, JsString, PropertyKey, Vm, trace_fields};

#[repr(C)]
pub struct SymbolCell {
    header: CellHeader,
    private: bool,
    /// Made by `Symbol.for`.
    pub registered: Cell<bool>,
    hash: u32,
    pub description: Option<JsString>,
}
same_layout!(SymbolCell, StringCell: hash);
trace_fields!(SymbolCell: description);

pub type Symbol = Gc<SymbolCell>;

impl Symbol {
    pub fn new(vm: &mut Vm, description: Option<JsString>) -> Symbol {
        Symbol::create(vm, description, false)
    }

    /// A private name. Its description includes the `#`.
    pub fn new_private(vm: &mut Vm, description: JsString) -> Symbol {
        Symbol::create(vm, Some(description), true)
    }

    fn create(vm: &mut Vm, description: Option<JsString>, private: bool) -> Symbol {
        let hash = vm.next_hash();
        vm.allocate(Header::new(CellKind::Symbol), 0, |header| SymbolCell {
            header,
            private,
            registered: Cell::new(false),
            hash,
            description,
        })
    }

    pub fn is_private(self) -> bool {
        self.private
    }

    pub fn hash(self) -> u32 {
        self.hash
    }

    pub fn key(self) -> PropertyKey {
        PropertyKey::from_cell(self)
    }
}

impl std::fmt::Display for Symbol {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.description {
            Some(name) if self.private => name.fmt(f),
            Some(description) => write!(f, "Symbol({description})"),
            None => f.write_str("Symbol()"),
        }
    }
}

/// The symbols that all runtimes share, as keys.
pub mod symbols {
    use super::{Cell, CellHeader, CellKind, Gc, Header, PropertyKey, StringCell, SymbolCell};
    use crate::string::Permanent;

    macro_rules! symbols {
        ($($name:ident = $description:literal,)*) => {
            $(pub const $name: PropertyKey = {
                static DESCRIPTION: Permanent<StringCell> = StringCell::permanent($description.as_bytes(), 0);
                static SYMBOL: Permanent<SymbolCell> = Permanent(SymbolCell {
                    header: CellHeader::permanent(Header::new(CellKind::Symbol)),
                    private: $description.as_bytes()[0] == b'#',
                    registered: Cell::new(false),
                    hash: crate::string::hash_bytes($description.as_bytes()),
                    description: Some(Gc::from_static(&DESCRIPTION.0)),
                });
                PropertyKey::from_cell(Gc::from_static(&SYMBOL.0))
            };)*

            /// The symbol with this description, such as `Symbol.iterator`.
            pub fn described(description: &str) -> Option<PropertyKey> {
                match description {
                    $($description => Some($name),)*
                    _ => None,
                }
            }
        };
    }

    symbols! {
        ASYNC_DISPOSE = "Symbol.asyncDispose",
        ASYNC_ITERATOR = "Symbol.asyncIterator",
        DISPOSE = "Symbol.dispose",
        HAS_INSTANCE = "Symbol.hasInstance",
        IS_CONCAT_SPREADABLE = "Symbol.isConcatSpreadable",
        ITERATOR = "Symbol.iterator",
        MATCH = "Symbol.match",
        MATCH_ALL = "Symbol.matchAll",
        REPLACE = "Symbol.replace",
        SEARCH = "Symbol.search",
        SPECIES = "Symbol.species",
        SPLIT = "Symbol.split",
        TO_PRIMITIVE = "Symbol.toPrimitive",
        TO_STRING_TAG = "Symbol.toStringTag",
        UNSCOPABLES = "Symbol.unscopables",
        HIDDEN_ELEMENTS = "#elements",
    }
}
