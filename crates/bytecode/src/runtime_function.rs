//! Operations too rare or too large to be instructions. Each takes values and gives one.

macro_rules! runtime_functions {
    ($($(#[$doc:meta])* $name:ident($($parameter:ident),*))*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum RuntimeFunction {
            $(#[doc = concat!("`(", stringify!($($parameter),*), ")`")] $(#[$doc])* $name),*
        }

        impl RuntimeFunction {
            pub const ALL: &[RuntimeFunction] = &[$(RuntimeFunction::$name),*];

            pub fn name(self) -> &'static str {
                [$(stringify!($name)),*][self as usize]
            }

            /// How many arguments it takes. The generator never passes more or fewer.
            pub fn arity(self) -> usize {
                [$(<[&str]>::len(&[$(stringify!($parameter)),*])),*][self as usize]
            }
        }
    };
}

runtime_functions! {
    NewTypeError(message)
    NewReferenceError(message)
    /// What a derived constructor throws for its result, which belongs to the caller's realm.
    NewResultError(result)
    ToObject(value)
    /// The method, or `undefined` if the property is nullish.
    GetMethod(object, key)
    DeleteProperty(object, key, strict)
    GetSuperElement(object, key, this)
    SetSuperElement(object, key, value, this, strict)

    /// Checks and creates a script's or an `eval`'s globals. Each of the first five is a list of names.
    DeclareGlobals(functions, vars, block_functions, lets, consts, deletable)
    InitializeGlobalLexical(name, value)
    /// Assigns the `var` of a function in a block, unless a lexical global kept it from being declared.
    SetBlockFunctionGlobal(name, value)
    /// `SetGlobal` for the keys and heritage of a class, which are strict even if their function is not.
    SetGlobalStrictly(name, value)
    DeleteGlobal(name)
    GlobalThis()

    /// The object that holds the variables that a function's sloppy `eval`s declare.
    NewEvalVariables()
    DeclareEvalVariable(variables, name)
    /// Whether the object of a `with`, or of `NewEvalVariables`, binds the name.
    HasBinding(object, name)
    GetBindingValue(object, name, strict)
    SetBindingValue(object, name, value, strict)
    /// Whether it is the realm's own `eval`.
    IsEval(callee)
    /// `site` is a closure that is never called: it carries the scopes and the environment of the call.
    DirectEval(site, source)
    /// `slots` lists for each parameter its slot in the environment, or `undefined` if a later one has its name.
    MapArguments(arguments, environment, slots)

    /// `excluded` is an array of keys, or `undefined`.
    CopyProperties(target, source, excluded)
    SetLiteralPrototype(object, prototype)
    /// `site` is a list of a place for the result, the cooked strings and the raw ones.
    GetTemplateObject(site)
    /// `role` is a [`MethodRole`], here and below.
    SetFunctionName(function, key, role)
    DefineMethod(object, key, function, role, enumerable)

    NewPrivateSymbol(description)
    NewClassPrototype(has_heritage, heritage)
    /// `heritage` is `undefined` if there is none.
    LinkClass(constructor, prototype, heritage)

    /// The iterator object itself, which `GetIterator` avoids making for an array.
    OpenIterator(iterable)
    OpenAsyncIterator(iterable)
    /// Steps without reading the value, and gives whether there was one.
    SkipIteratorValue(iterator, next)
    /// `next` is as `GetIterator` and `IteratorStep` left it, here and below, or any other value but an int32.
    CloseIterator(iterator, next)
    /// Closes on the way out of an exception, which nothing may replace.
    CloseIteratorQuietly(iterator, next)

    NewDisposables()
    AddDisposable(disposables, value, is_async)
    NoteDisposalError(disposables, error)
    /// Disposes until there is something to await, and gives that, or `disposables` itself at the end.
    DisposeNext(disposables)
    /// Throws the errors that were noted, if any.
    FinishDisposal(disposables)

    /// The generator object, which is its own coroutine.
    NewGenerator(callee)
    NewAsyncGenerator(callee)
    /// The coroutine of an async function or a module.
    NewAsync(callee)
    /// Arranges for the coroutine to be resumed, and gives its promise if it has one. A `Suspend` follows.
    Await(coroutine, value)
    /// Says that the next value suspended with is already an iterator result.
    Delegate(generator)
    /// Settles the coroutine's promise, and gives it.
    ResolveAsync(coroutine, value)
    RejectAsync(coroutine, error)

    ImportMeta(module)
    /// `referrer` is the running function.
    Import(referrer, specifier, options)

    /// This and those after it are for tests, with the meanings that they have in V8.
    PrepareFunctionForOptimization(function)
    OptimizeFunctionOnNextCall(function)
    /// `%OptimizeFunctionOnNextCall` with two arguments.
    OptimizeFunctionInMode(function, mode)
    OptimizeOsr()
    NeverOptimizeFunction(function)
    DeoptimizeFunction(function)
    DeoptimizeNow()
    DisableOptimizationFinalization()
    WaitForBackgroundOptimization()
    FinalizeOptimization()
    CollectGarbage(ignored)
    /// `"uncompiled"`, `"interpreter"`, `"baseline"` or `"optimized"`.
    GetTier(function)
}

/// What a function is to the property that it is defined as, as an int32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodRole {
    Value,
    Getter,
    Setter,
}

impl MethodRole {
    /// What the function's name starts with.
    pub fn prefix(self) -> &'static str {
        ["", "get ", "set "][self as usize]
    }
}
