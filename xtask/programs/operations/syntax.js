class Point {
  #x;
  constructor(x) { this.#x = x; }
  get x() { return this.#x; }
}
class Pixel extends Point {
  color = 1;
}
function* upTo(n) { for (let i = 0; i < n; i++) yield i; }
const pair = [1, 2];
const rest = (...items) => items.length;
function all() { return arguments.length; }

measure(1000, {
  "classes": [count, (n) => sum(n, (i) => new Pixel(i).x)],
  "closures, bind": [count, (n) => sum(n, (i) => (() => i)() + rest.bind(null, i)())],
  "rest, spread, apply": [count, (n) => sum(n, (i) => rest(i, ...pair) + all.apply(null, [i, i]))],
  "destructuring": [users, (a) => sum(a.length, (i) => { const { id, tags: [first] } = a[i]; return id + first.length; })],
  "for of": [range, (a) => { let total = 0; for (const x of a) total += x; return total; }],
  "for of entries": [(n) => new Map(range(n).entries()), (m) => { let total = 0; for (const [k, v] of m) total += k + v; return total; }],
  "for in": [users, (a) => sum(a.length, (i) => { let total = 0; for (const key in a[i]) total += key.length; return total; })],
  "generators": [count, (n) => { let total = 0; for (const x of upTo(n)) total += x; return total; }],
  "iterator helpers": [count, (n) => upTo(n).map((x) => x * 3).filter((x) => x & 1).toArray().length],
  "throw, catch": [count, (n) => sum(n / 10, (i) => { try { throw new Error(`number ${i}`); } catch (error) { return error.message.length; } })],
  "await": [count, async (n) => { let total = 0; for (let i = 0; i < n; i++) total += await i; return total; }],
  "Promise.all": [range, async (a) => (await Promise.all(a.map((x) => Promise.resolve(x).then((y) => y + 1)))).length],
});
