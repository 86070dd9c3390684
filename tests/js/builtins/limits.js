// What is too large is refused at once.
const tooLarge = [
  () => "x".repeat(2 ** 32),
  () => "x".padEnd(2 ** 40),
  () => Array(2 ** 31).join("abc"),
  () => Array(2 ** 32),
  () => Array.from({ length: 2 ** 32 }),
  () => Array.prototype.toReversed.call({ length: 2 ** 31 }),
  () => new ArrayBuffer(2 ** 50),
  () => new Float64Array(2 ** 50),
  () => BigInt.asUintN(2 ** 40, -1n),
  () => Math.max.apply(null, { length: 2 ** 31 }),
];
for (const attempt of tooLarge) throws(attempt, RangeError);
throws(() => RegExp("(".repeat(100000)), SyntaxError);

// A buffer that shrinks in the middle of a method is never read or written past its end.
for (const method of ["fill", "copyWithin", "slice", "indexOf", "lastIndexOf", "includes", "with", "subarray"]) {
  const buffer = new ArrayBuffer(4096, { maxByteLength: 4096 });
  const view = new Float64Array(buffer);
  view[method](0, { valueOf: () => (buffer.resize(16), 1) });
  same(view.length, 2);
}

throws(() => JSON.stringify(Object.assign([], { length: 2 ** 31 })), RangeError, "Invalid string length");
