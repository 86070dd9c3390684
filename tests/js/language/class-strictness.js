// All of a class is strict, also the parts that run in a sloppy function.
/* oxlint-disable no-global-assign, no-undef */
throws(() => class extends (undeclared = Object) {}, ReferenceError, "undeclared is not defined");
throws(() => class { [(NaN = 1)]() {} }, TypeError);
throws(() => class { [([undeclared] = [1])]() {} }, ReferenceError);
throws(() => class { [(Object.freeze({}).key = 1)]() {} }, TypeError);
same("undeclared" in globalThis, false);

var declared;
same(typeof class extends (declared = Object) {}, "function");
same(declared, Object);
