same([Math.hypot(1, 1, 1, 1), Math.hypot(3 * 2 ** 900, 0, 4 * 2 ** 900), Math.hypot(0, NaN, 0)], [2, 5 * 2 ** 900, NaN]);
same([(2.5).toPrecision(1), (0.5).toString(2), (-0).toLocaleString()], ["3", "0.1", "-0"]);
same(Date.parse("1/5/2020 10:00:00:123 UTC"), Date.UTC(2020, 0, 5, 10, 0, 0, 123));

// Converting a whole typed array agrees with converting each element.
const kinds = [Int8Array, Uint8ClampedArray, Int16Array, Uint32Array, Float16Array, Float32Array, Float64Array];
for (const From of kinds) {
  const source = From.of(-1.5, 2.5, 300, 2 ** 32 + 7, -0, NaN);
  for (const To of kinds) same([...new To(source)], [...To.of(...source)]);
}

same(Math.exp(1), Math.E);
same([0, -0, 255, 2 ** 32 - 1, 2 ** 32, -1].map((number) => number.toString(16)), ["0", "0", "ff", "ffffffff", "100000000", "-1"]);
same((2 ** 32 - 1).toString(2), "1".repeat(32));
same([2 ** 63, -(2 ** 63), 2 ** 53].map(BigInt), [1n << 63n, -1n << 63n, 1n << 53n]);
for (const value of [0n, -1n, 1n << 63n, -(1n << 64n), (1n << 130n) + 5n, -(3n ** 90n)]) {
  for (const bits of [1n, 32n, 63n, 64n, 65n]) {
    const low = value & ((1n << bits) - 1n);
    same(BigInt.asUintN(Number(bits), value), low);
    same(BigInt.asIntN(Number(bits), value), low >> (bits - 1n) ? low - (1n << bits) : low);
  }
}
