// Each operator gives the same for edge values after it has been compiled for integers or doubles as it did at first.
const edges = [0, -0, 1, -1, 3, 31, 32, 2 ** 31 - 1, -(2 ** 31), 2 ** 32 - 1, 0.5, -1.5, 2 ** 53, NaN, Infinity, "7", true, null];
const forms = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>", "<", "<=", "==", "==="].map((op) => `a ${op} b`);
forms.push("-a", "~a", "++a", "(a + b) | 0", "(a * b) | 0", "(a / b) | 0", "(a % b) | 0", "a * 0", "a % 4", "a >>> 0", "a / 2");
forms.push("Math.floor(a)", "Math.round(a)", "Math.abs(a)", "Math.min(a, b)", "Math.max(a, b)", "Math.imul(a, b)");

for (const form of forms) {
  const compile = () => new Function("a", "b", `return ${form}`);
  const table = (operate) => edges.map((a) => edges.map((b) => operate(a, b)));
  const expected = table(compile());
  for (const step of [1, 0.5]) {
    const operate = compile();
    warm((i) => operate(4 * i + 4 + step, 1));
    same([form, table(operate)], [form, expected]);
  }
}
same([-1 % 1, edges[0] * -1, 2 ** 31 | 0, -1 >>> 0, -(2 ** 31) / -1], [-0, -0, -(2 ** 31), 2 ** 32 - 1, 2 ** 31]);
