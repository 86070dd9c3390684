// Source as tools write it: very long, and fairly deep.
/* oxlint-disable no-new-func, no-eval */
const COUNT = 30000;
const each = (item, separator) => Array.from({ length: COUNT }, (_, i) => item(i)).join(separator);

same(Function("a", `return ${each(() => "a", " + ")}`)(2), 2 * COUNT);
same(Function("a", `return a${".self()".repeat(COUNT)}.id`)({ id: 7, self() { return this; } }), 7);
same(Function(`${each((i) => `let v${i} = ${i};`, "")} return () => v0 + v${COUNT - 1}`)()(), COUNT - 1);
same(Function(`var ${each((i) => `v${i} = ${i ? `v${i - 1}` : 0} + 1`, ",")}; return v${COUNT - 1}`)(), COUNT);
same(Function("a", `switch (a) { ${each((i) => `case ${i}: return ${-i};`, "")} }`)(COUNT - 1), 1 - COUNT);
same(Function("a", `switch (a) { ${each((i) => `case "${i}": return ${i};`, "")} }`)("29999"), 29999);
same(Function("a", each((i) => `if (a === ${i}) return ${i};`, " else "))(COUNT - 1), COUNT - 1);
same(Function("a", `return ${each((i) => `a === ${i} ? ${i} :`, "")} -1`)(COUNT), -1);
same(Function("f", `return f(${each((i) => i, ",")})`)((...all) => all.length), COUNT);

const DEPTH = 500;
for (const [open, close] of [["(", ")"], ["[", "][0]"], ["(() => ", ")()"], ["({ a: ", " }).a"], ["`${", "}` | 0"]]) {
  same((0, eval)(`${open.repeat(DEPTH)}1${close.repeat(DEPTH)}`), 1);
  throws(() => (0, eval)(`${open.repeat(1e6)}1${close.repeat(1e6)}`), RangeError);
}
