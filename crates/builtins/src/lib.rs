//! The standard library, as static tables that a realm turns into objects when a script first needs them.
//!
//! Each module is one family of builtins: its tables come first, and then the functions that they name. Those that
//! call back in a loop are JavaScript, so that the optimizer can inline them; `private` lists what they may use.

mod array;
mod bigint;
mod binary;
mod boolean;
mod checks;
mod collections;
mod control;
mod date;
mod error;
mod function;
mod global;
pub mod inspect;
mod iterator;
mod json;
mod locale;
mod math;
mod number;
mod object;
mod private;
mod proxy;
mod reflect;
mod regexp;
mod shortcuts;
mod string;
mod symbol;
mod test262;

pub use json::{parse_json, stringify_json};
pub use test262::define_test262;
#[cfg(feature = "intl")]
pub use tierce_intl::is_locale;
use tierce_vm::{Builtin, Library, Member, Standard};
pub use tierce_zones::is_time_zone;

pub static LIBRARY: Library = Library {
    describe,
    new_regexp: regexp::evaluate_literal,
    array_iterator: array::iterator::values_from,
    private_global: private::find,
    combined_promise: control::combined_promise,
    localize_temporal: locale::LOCALIZE_TEMPORAL,
};

/// The getter that lets a subclass make instances of itself.
const SPECIES: Member = Member::getter("[Symbol.species]", |_, call| Ok(call.this()));

fn describe(standard: Standard) -> &'static Builtin {
    use Standard::*;
    match standard {
        Global => &global::GLOBAL,
        Eval => &global::EVAL,
        ParseFloat => &global::PARSE_FLOAT,
        ParseInt => &global::PARSE_INT,
        Math => &math::MATH,
        Json => &json::JSON,
        Reflect => &reflect::REFLECT,
        Proxy => &proxy::CONSTRUCTOR,
        Object => &object::CONSTRUCTOR,
        ObjectPrototype => &object::prototype::PROTOTYPE,
        Function => &function::CONSTRUCTOR,
        FunctionPrototype => &function::PROTOTYPE,
        ThrowTypeError => &function::THROW_TYPE_ERROR,
        Boolean => &boolean::CONSTRUCTOR,
        BooleanPrototype => &boolean::PROTOTYPE,
        Number => &number::CONSTRUCTOR,
        NumberPrototype => &number::PROTOTYPE,
        BigInt => &bigint::CONSTRUCTOR,
        BigIntPrototype => &bigint::PROTOTYPE,
        String => &string::CONSTRUCTOR,
        StringPrototype => &string::PROTOTYPE,
        StringIteratorPrototype => &string::iterator::PROTOTYPE,
        Symbol => &symbol::CONSTRUCTOR,
        SymbolPrototype => &symbol::PROTOTYPE,
        Date => &date::CONSTRUCTOR,
        DatePrototype => &date::PROTOTYPE,
        RegExp => &regexp::CONSTRUCTOR,
        RegExpPrototype => &regexp::PROTOTYPE,
        RegExpStringIteratorPrototype => &regexp::protocol::ITERATOR_PROTOTYPE,
        Array => &array::CONSTRUCTOR,
        ArrayPrototype => &array::PROTOTYPE,
        ArrayIteratorPrototype => &array::iterator::PROTOTYPE,
        ArrayValues => &array::iterator::VALUES,
        ArrayToString => &array::join::TO_STRING,

        Error => &error::CONSTRUCTOR,
        ErrorPrototype => &error::PROTOTYPE,
        EvalError => &error::EVAL.0,
        EvalErrorPrototype => &error::EVAL.1,
        RangeError => &error::RANGE.0,
        RangeErrorPrototype => &error::RANGE.1,
        ReferenceError => &error::REFERENCE.0,
        ReferenceErrorPrototype => &error::REFERENCE.1,
        SyntaxError => &error::SYNTAX.0,
        SyntaxErrorPrototype => &error::SYNTAX.1,
        TypeError => &error::TYPE.0,
        TypeErrorPrototype => &error::TYPE.1,
        UriError => &error::URI.0,
        UriErrorPrototype => &error::URI.1,
        AggregateError => &error::AGGREGATE.0,
        AggregateErrorPrototype => &error::AGGREGATE.1,
        SuppressedError => &error::SUPPRESSED.0,
        SuppressedErrorPrototype => &error::SUPPRESSED.1,

        ArrayBuffer => &binary::buffer::CONSTRUCTOR,
        ArrayBufferPrototype => &binary::buffer::PROTOTYPE,
        SharedArrayBuffer => &binary::buffer::SHARED_CONSTRUCTOR,
        SharedArrayBufferPrototype => &binary::buffer::SHARED_PROTOTYPE,
        DataView => &binary::data_view::CONSTRUCTOR,
        DataViewPrototype => &binary::data_view::PROTOTYPE,
        TypedArray => &binary::typed_array::CONSTRUCTOR,
        TypedArrayPrototype => &binary::typed_methods::PROTOTYPE,
        Int8Array
        | Int8ArrayPrototype
        | Uint8Array
        | Uint8ArrayPrototype
        | Uint8ClampedArray
        | Uint8ClampedArrayPrototype
        | Int16Array
        | Int16ArrayPrototype
        | Uint16Array
        | Uint16ArrayPrototype
        | Int32Array
        | Int32ArrayPrototype
        | Uint32Array
        | Uint32ArrayPrototype
        | Float16Array
        | Float16ArrayPrototype
        | Float32Array
        | Float32ArrayPrototype
        | Float64Array
        | Float64ArrayPrototype
        | BigInt64Array
        | BigInt64ArrayPrototype
        | BigUint64Array
        | BigUint64ArrayPrototype => binary::typed_array::describe(standard),

        Atomics => &binary::atomics::ATOMICS,

        Map => &collections::map::CONSTRUCTOR,
        MapPrototype => &collections::map::PROTOTYPE,
        MapIteratorPrototype => &collections::map::ITERATOR_PROTOTYPE,
        Set => &collections::set::CONSTRUCTOR,
        SetPrototype => &collections::set::PROTOTYPE,
        SetIteratorPrototype => &collections::set::ITERATOR_PROTOTYPE,
        WeakMap => &collections::weak::MAP_CONSTRUCTOR,
        WeakMapPrototype => &collections::weak::MAP_PROTOTYPE,
        WeakSet => &collections::weak::SET_CONSTRUCTOR,
        WeakSetPrototype => &collections::weak::SET_PROTOTYPE,
        WeakRef => &collections::weak_ref::CONSTRUCTOR,
        WeakRefPrototype => &collections::weak_ref::PROTOTYPE,
        FinalizationRegistry => &collections::weak_ref::REGISTRY_CONSTRUCTOR,
        FinalizationRegistryPrototype => &collections::weak_ref::REGISTRY_PROTOTYPE,

        Iterator => &iterator::CONSTRUCTOR,
        IteratorPrototype => &iterator::PROTOTYPE,
        IteratorHelperPrototype => &iterator::helper::PROTOTYPE,
        WrapForValidIteratorPrototype => &iterator::WRAPPER_PROTOTYPE,
        AsyncIteratorPrototype => &control::generators::ASYNC_ITERATOR_PROTOTYPE,
        AsyncFromSyncIteratorPrototype => &tierce_vm::language::ASYNC_FROM_SYNC_ITERATOR_PROTOTYPE,
        GeneratorFunction => &control::generators::GENERATOR_FUNCTION,
        GeneratorFunctionPrototype => &control::generators::GENERATOR_FUNCTION_PROTOTYPE,
        GeneratorPrototype => &control::generators::GENERATOR_PROTOTYPE,
        AsyncGeneratorFunction => &control::generators::ASYNC_GENERATOR_FUNCTION,
        AsyncGeneratorFunctionPrototype => &control::generators::ASYNC_GENERATOR_FUNCTION_PROTOTYPE,
        AsyncGeneratorPrototype => &control::generators::ASYNC_GENERATOR_PROTOTYPE,
        AsyncFunction => &control::generators::ASYNC_FUNCTION,
        AsyncFunctionPrototype => &control::generators::ASYNC_FUNCTION_PROTOTYPE,
        Promise => &control::promise::CONSTRUCTOR,
        PromisePrototype => &control::promise::PROTOTYPE,
        DisposableStack => &control::disposable_stack::CONSTRUCTOR,
        DisposableStackPrototype => &control::disposable_stack::PROTOTYPE,
        AsyncDisposableStack => &control::disposable_stack::ASYNC_CONSTRUCTOR,
        AsyncDisposableStackPrototype => &control::disposable_stack::ASYNC_PROTOTYPE,

        _ => describe_optional(standard),
    }
}

fn describe_optional(standard: Standard) -> &'static Builtin {
    #[cfg(feature = "intl")]
    if let Some(builtin) = tierce_intl::describe(standard) {
        return builtin;
    }
    #[cfg(feature = "temporal")]
    if let Some(builtin) = tierce_temporal::describe(standard) {
        return builtin;
    }
    unreachable!("only its own feature names {standard:?}")
}
