// Stores at a site that has met too many shapes, and the keys that `for…in` remembers.
function store(object, value) {
  object.length = value;
}
const classes = Array.from({ length: 12 }, () => class {
  set length(value) {
    this.seen = value;
  }
});
const instances = classes.map((Class) => new Class());
const own = { set length(value) { this.seen = -value; } };
warm((i) => {
  const [instance, list] = [instances[i % 12], [1, 2, 3]];
  [instance, own, list, globalThis].forEach((object) => store(object, i % 5));
  same([instance.seen, own.seen, list.length, globalThis.length], [i % 5, -(i % 5), i % 5, i % 5]);
});
Object.defineProperty(classes[0].prototype, "length", { value: 0, writable: true });
store(instances[0], 9);
same(Object.getOwnPropertyDescriptor(instances[0], "length").value, 9);
for (const list of [Object.freeze([1]), Object.seal([1]), Object.defineProperty([1], "length", { writable: false })]) {
  store(list, 0);
  same(list, [1]);
}
throws(() => store([], -1), RangeError);

function keysIn(object) {
  let keys = "";
  for (const key in object) keys += key;
  return keys;
}
const base = { c: 1 }, middle = { __proto__: base, b: 1 }, leaf = Object.assign(Object.create(middle), { a: 1 });
warm(() => same(keysIn(leaf), "abc"));
for (const [change, expected] of [
  [() => (base.d = 1), "abcd"],
  [() => (base[0] = 1), "ab0cd"],
  [() => delete base[0], "abcd"],
  [() => Object.defineProperty(middle, "c", { value: 1 }), "abd"],
  [() => Object.defineProperty(base, "d", { enumerable: false }), "ab"],
  [() => Object.setPrototypeOf(base, { e: 1 }), "abe"],
  [() => (leaf[1] = 1), "1abe"],
]) {
  change();
  same([keysIn(leaf), keysIn(leaf)], [expected, expected]);
}
