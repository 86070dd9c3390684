// Cells that optimized code never made must appear, with their identity, when it exits.

function cycle(x) {
  const a = { other: null, list: [x, 0.5] };
  const b = { other: a };
  a.other = b;
  const get = () => b;
  const sum = x + 1;
  return typeof sum === "string" ? [get().other === a, a.other.other.list, sum] : sum;
}
warm(i => same(cycle(i), i + 1));
same(cycle("x"), [true, ["x", 0.5], "x1"]);

function inner(a) {
  const twice = a * 2;
  return Number.isInteger(twice) ? arguments.length : [twice, ...arguments];
}
function outer(x) { return inner(x, "b"); }
warm(i => same(outer(i), 2));
same(outer(0.25), [0.5, 0.25, "b"]);

// A sum that is about to be truncated is not computed in full, unless an exit comes first.
function wrap(a, b, c) { return (a + b + c.n) | 0; }
warm(i => same(wrap(2 ** 31 - 1, i, { n: 1 }), (2 ** 31 + i) | 0));
same(wrap(2 ** 31 - 1, 2, { m: 0, n: -0.5 }), -(2 ** 31));
same(wrap(2 ** 31 - 1, 2, { n: "0" }), 21474836490 | 0);
