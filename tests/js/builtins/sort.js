const doubles = [NaN, 1.5, -0, Infinity, -2, 0, -Infinity, -NaN, 0.25];
for (const Floats of [Float16Array, Float32Array, Float64Array]) {
  same([...Floats.from(doubles).sort()], [-Infinity, -2, -0, 0, 0.25, 1.5, Infinity, NaN, NaN]);
}
same([...Int8Array.of(5, -128, 127, -1).sort()], [-128, -1, 5, 127]);
same([...BigInt64Array.of(2n, -(2n ** 63n), -1n).sort()], [-(2n ** 63n), -1n, 2n]);

// Long arrays are sorted in pieces.
const many = new Int32Array(140000);
for (let i = 0; i < many.length; i++) many[i] = ((i * 7919) % many.length) - 70000;
many.sort();
for (let i = 0; i < many.length; i++) if (many[i] !== i - 70000) throw new Error(`out of order at ${i}`);

// Equal items keep their order, with a comparison function and without.
const pairs = Array.from({ length: 100 }, (_, id) => ({ id, toString: () => "ba"[id % 2] }));
const expected = [...pairs.filter(({ id }) => id % 2), ...pairs.filter(({ id }) => id % 2 === 0)];
same(pairs.toSorted(), expected);
same(pairs.toSorted((a, b) => (b.id % 2) - (a.id % 2)), expected);
