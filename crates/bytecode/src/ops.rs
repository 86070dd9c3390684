//! The op table: every instruction, with its operands and their roles.
//!
//! An operation is here if it is hot enough for a tier to treat it specially. The rest are [`crate::RuntimeFunction`]s.
//! A hole may be moved, stored in an environment or array literal, and checked; nothing else may read one.
//! A jump with a `when` operand is taken if its test gives that result. Only `Loop` jumps backwards.

crate::encoding::define_ops! {
    Move { dst: Out, src: In }
    LoadInt { dst: Out, value: Int }
    LoadConst { dst: Out, constant: Const }
    LoadUndefined { dst: Out }
    LoadNull { dst: Out }
    LoadBoolean { dst: Out, value: Flag }
    LoadHole { dst: Out }
    /// Throws a `ReferenceError` for a hole. The instruction's span names the variable, here and in the loads below.
    CheckInitialized { src: In }
    /// Makes `this` an object, as sloppy functions do.
    CoerceThis { this: InOut }

    /// The environment that the callee closed over, or `undefined`.
    LoadOuterEnvironment { dst: Out }
    /// The first `var_count` slots start as `undefined`, the others as holes. `first` remembers the environment for as
    /// long as this scope has made only one.
    NewEnvironment { dst: Out, parent: In, slot_count: Index, var_count: Index, first: Memo }
    /// Copies an environment for the next iteration. `first` is that of the instruction that made it.
    CloneEnvironment { environment: InOut, first: Memo }
    /// Reads an environment of this function, and throws on a hole. A `fixed` slot keeps the first value other than
    /// `undefined` that it gets.
    GetScoped { dst: Out, environment: In, slot: Index, fixed: Flag }
    SetScoped { environment: In, slot: Index, src: In }
    /// As `GetScoped`, for the environment `depth` parents above the one that the callee closed over.
    GetOuter { dst: Out, depth: Short, slot: Index, fixed: Flag }
    SetOuter { depth: Short, slot: Index, src: In }
    /// Reads a module's imported or exported variable from its binding cell, and throws on a hole.
    GetBinding { dst: Out, binding: In }
    SetBinding { binding: In, src: In }
    /// With `or_undefined`, as for `typeof`, a name that is not defined is no error.
    GetGlobal { dst: Out, name: Const, binding: Memo, or_undefined: Flag }
    SetGlobal { name: Const, src: In, binding: Memo }

    Add { dst: Out, lhs: In, rhs: In, hint: Hint }
    Sub { dst: Out, lhs: In, rhs: In, hint: Hint }
    Mul { dst: Out, lhs: In, rhs: In, hint: Hint }
    Div { dst: Out, lhs: In, rhs: In, hint: Hint }
    Mod { dst: Out, lhs: In, rhs: In, hint: Hint }
    Exp { dst: Out, lhs: In, rhs: In, hint: Hint }
    BitAnd { dst: Out, lhs: In, rhs: In, hint: Hint }
    BitOr { dst: Out, lhs: In, rhs: In, hint: Hint }
    BitXor { dst: Out, lhs: In, rhs: In, hint: Hint }
    Shl { dst: Out, lhs: In, rhs: In, hint: Hint }
    Shr { dst: Out, lhs: In, rhs: In, hint: Hint }
    UShr { dst: Out, lhs: In, rhs: In, hint: Hint }
    AddInt { dst: Out, lhs: In, rhs: Int, hint: Hint }
    SubInt { dst: Out, lhs: In, rhs: Int, hint: Hint }
    MulInt { dst: Out, lhs: In, rhs: Int, hint: Hint }
    BitAndInt { dst: Out, lhs: In, rhs: Int, hint: Hint }
    BitOrInt { dst: Out, lhs: In, rhs: Int, hint: Hint }
    ShlInt { dst: Out, lhs: In, rhs: Int, hint: Hint }
    ShrInt { dst: Out, lhs: In, rhs: Int, hint: Hint }
    UShrInt { dst: Out, lhs: In, rhs: Int, hint: Hint }
    Negate { dst: Out, src: In, hint: Hint }
    BitNot { dst: Out, src: In, hint: Hint }
    /// Converts to a number or BigInt and adds one.
    Increment { dst: Out, src: In, hint: Hint }
    Decrement { dst: Out, src: In, hint: Hint }
    ToNumber { dst: Out, src: In, hint: Hint }
    ToNumeric { dst: Out, src: In, hint: Hint }
    ToString { dst: Out, src: In, hint: Hint }
    /// Converts an object to a string or symbol. Other values stay, since converting them later cannot be observed.
    ToPropertyKey { dst: Out, src: In, hint: Hint }
    Not { dst: Out, src: In }
    TypeOf { dst: Out, src: In }
    /// Gives whether the comparison's result equals `when`.
    Compare { dst: Out, lhs: In, rhs: In, comparison: Comparison, when: Flag, hint: Hint }

    Jump { target: Target }
    /// The only back edge of a loop, which spans from `target` to here. Loops nest, and are entered at `target` only.
    /// It polls, counts towards the next tier, and may go on in it. `entry` remembers optimized code for that.
    Loop { target: Target, entry: Memo }
    JumpIfTruthy { src: In, when: Flag, target: Target }
    JumpIfUndefined { src: In, when: Flag, target: Target }
    JumpIfNull { src: In, when: Flag, target: Target }
    JumpIfNullish { src: In, when: Flag, target: Target }
    JumpIfTypeOf { src: In, name: TypeName, when: Flag, target: Target }
    /// Tests for any object, functions included.
    JumpIfObject { src: In, when: Flag, target: Target }
    JumpIfEqual { lhs: In, rhs: In, when: Flag, hint: Hint, target: Target }
    JumpIfStrictEqual { lhs: In, rhs: In, when: Flag, hint: Hint, target: Target }
    JumpIfLess { lhs: In, rhs: In, when: Flag, hint: Hint, target: Target }
    JumpIfLessEqual { lhs: In, rhs: In, when: Flag, hint: Hint, target: Target }
    JumpIfGreater { lhs: In, rhs: In, when: Flag, hint: Hint, target: Target }
    JumpIfGreaterEqual { lhs: In, rhs: In, when: Flag, hint: Hint, target: Target }
    JumpIfEqualInt { lhs: In, rhs: Int, when: Flag, hint: Hint, target: Target }
    JumpIfStrictEqualInt { lhs: In, rhs: Int, when: Flag, hint: Hint, target: Target }
    JumpIfLessInt { lhs: In, rhs: Int, when: Flag, hint: Hint, target: Target }
    JumpIfLessEqualInt { lhs: In, rhs: Int, when: Flag, hint: Hint, target: Target }
    JumpIfGreaterInt { lhs: In, rhs: Int, when: Flag, hint: Hint, target: Target }
    JumpIfGreaterEqualInt { lhs: In, rhs: Int, when: Flag, hint: Hint, target: Target }
    /// Jumps through a [`crate::SwitchTable`] if `src` is a number, in either form, that it covers. Else goes on.
    Switch { src: In, table: Index, hint: Hint }
    Return { src: In }
    Throw { src: In }

    /// `name` is never an array index, here and below.
    GetProperty { dst: Out, object: In, name: Const, site: Site }
    /// As `GetProperty`, and also copies the object to `this`, to start a call's window.
    GetMethod { dst: Out, this: Out, object: In, name: Const, site: Site }
    /// As `GetProperty`, but a getter runs on `this`.
    GetSuperProperty { dst: Out, object: In, this: In, name: Const, site: Site }
    /// Stores fail loudly if the function is strict.
    SetProperty { object: In, name: Const, src: In, site: Site }
    /// Creates an own data property, as literals and class fields do, or throws.
    DefineProperty { object: In, name: Const, src: In, site: Site }
    GetElement { dst: Out, object: In, key: In, site: Site }
    SetElement { object: In, key: In, src: In, site: Site }
    DefineElement { object: In, key: In, src: In, site: Site }
    /// `key` is a private symbol. Throws unless the object has it, which makes this a brand check too.
    GetPrivate { dst: Out, object: In, key: In, site: Site }
    SetPrivate { object: In, key: In, src: In, site: Site }
    /// Throws if the object already has the key.
    DefinePrivate { object: In, key: In, src: In, site: Site }
    /// `key in object`, where `key` may be a private symbol.
    HasElement { dst: Out, object: In, key: In, site: Site }
    InstanceOf { dst: Out, value: In, constructor: In, site: Site }
    /// The prototype of a home object or class constructor, which is never a proxy.
    GetPrototype { dst: Out, object: In }

    /// An object whose properties are the entry `keys` of [`crate::Bytecode::literal_keys`], with these values.
    NewObject { dst: Out, values: Registers, keys: Index, shape: Memo }
    /// `values` holds no hole.
    NewArray { dst: Out, values: Registers }
    /// A copy of a [`crate::Constant::List`].
    NewArrayFrom { dst: Out, list: Const }
    /// Adds an element, or a hole, to an array literal that is being built.
    AppendElement { array: In, src: In }
    /// Adds the values of an iterable in the same way.
    AppendSpread { array: In, src: In, hint: Hint }
    /// `environment` may be `undefined`. `code` is a [`crate::Constant::Function`].
    NewClosure { dst: Out, environment: In, code: Const }
    NewRegExp { dst: Out, pattern: Const, flags: Const, compiled: Memo }

    /// The span of a call is its callee, which the error names if it cannot be called.
    Call { dst: Out, window: Window, site: Site }
    /// A call whose `this` is `undefined`.
    CallPlain { dst: Out, window: BareWindow, site: Site }
    /// The first of the three steps of `new`, after the arguments. Throws unless `callee` is a constructor. Gives the
    /// new object for a base constructor with bytecode, and `undefined` for the others, which make their own.
    CreateThis { dst: Out, callee: In, new_target: In, site: Site }
    Construct { dst: Out, window: Window, site: Site, new_target: In }
    /// Replaces `result` by `this` unless it is an object.
    ConstructResult { result: InOut, this: In }
    /// `Call`, or `Construct` if `new_target` is not `undefined`. The window's one argument is an array of them all.
    CallSpread { dst: Out, window: Window, site: Site, new_target: In }
    Runtime { dst: Out, function: Runtime, arguments: Registers }

    /// Starts `for…of` or array destructuring. For an array that iterates in the standard way, `iterator` is the array
    /// itself and `next` the int32 0. Otherwise they are the iterator and its `next` method, which is never an int32.
    GetIterator { iterator: Out, next: Out, src: In, hint: Hint }
    /// Gives the next value, or jumps if there is none. An int32 `next` counts up.
    IteratorStep { dst: Out, iterator: In, next: InOut, hint: Hint, target: Target }
    /// Jumps if `next` is an int32, and array iterators still have no `return` method. `validity` remembers a cell that
    /// holds for as long as that is so.
    JumpIfNothingToClose { next: In, validity: Memo, target: Target }
    /// Starts `for…in`. `object` becomes an object unless it is nullish, `keys` an array, and `cursor` the int32 0.
    /// `shape` is the shape id, as an int32, under which no key needs checking again, or else -1.
    ForInStart { keys: Out, shape: Out, cursor: Out, object: InOut }
    /// Gives the next key that the object still has, or jumps.
    ForInStep { dst: Out, object: In, keys: In, shape: In, cursor: InOut, target: Target }

    /// Saves the registers of entry `point` of [`crate::Bytecode::resume_points`] in the coroutine, and returns
    /// `value`. Resuming makes a new frame with those registers and goes on after this instruction, with what was sent
    /// in `received` and a [`crate::ResumeMode`] in `mode`. `entry` remembers optimized code that starts there.
    Suspend { received: Out, mode: Out, coroutine: In, value: In, point: Index, entry: Memo }
}
