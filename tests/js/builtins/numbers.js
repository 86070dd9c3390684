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
