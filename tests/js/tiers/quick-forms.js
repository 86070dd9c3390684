// A builtin's quick form gives way to the real one for any argument that needs converting.

const slice = (text, start) => text.slice(start, -1);
warm(i => same(slice("abcdef", i & 1), i & 1 ? "bcde" : "abcde"));
same([slice("abcdef", { valueOf: () => 3 }), slice("abcdef", -2.5), slice("abcdef", "4")], ["de", "e", "e"]);

const has = (object, key) => Object.hasOwn(object, key);
warm(() => same(has({ a: 1 }, "a"), true));
same([has(() => {}, "name"), has([7], 0), has([], "length"), has("ab", 1), has(Math, "abs"), has({}, 0.5)], [true, true, true, true, true, false]);
throws(() => has(null, "a"), TypeError);

const bytes = new Uint8Array(8);
const view = new DataView(bytes.buffer);
function poke(at, value) {
  const before = bytes[3];
  view.setUint32(at, value);
  return bytes[3] - before;
}
warm(() => same(poke(0, 5) + poke(0, 0), 0));
same(poke(0, 9), 9);
throws(() => poke(5, 1), RangeError);
bytes.buffer.transfer();
throws(() => poke(0, 1), TypeError);

// Each evaluation of a literal is an object of its own.
const literal = () => /a/g;
warm(() => {
  const regexp = literal();
  same([regexp.lastIndex, regexp.test("ba"), regexp.lastIndex, regexp === literal()], [0, true, 2, false]);
});

// A bound function has the name and length that its target had when it was bound.
function target(a, b, c) { return [a, b, c]; }
const bound = target.bind(null, 1);
Object.defineProperty(target, "name", { value: "other" });
same([bound.name, bound.length, target.bind().name, bound(2)], ["bound target", 2, "bound other", [1, 2, undefined]]);

// What builtins have learned about a shape ends when its prototype changes.
class Tagged {}
const tag = () => Object.prototype.toString.call(new Tagged()) + Object.prototype.toString.call(1);
for (let i = 0; i < 3000; i++) same(tag(), "[object Object][object Number]");
Tagged.prototype[Symbol.toStringTag] = "Tagged";
Object.defineProperty(Number.prototype, Symbol.toStringTag, { get() { "use strict"; return typeof this; } });
same(tag(), "[object Tagged][object object]");
const copy = () => Object.assign(new Tagged(), { x: 1 });
warm(() => same(copy().x, 1));
Object.defineProperty(Tagged.prototype, "x", { get: () => 2, set() {} });
same(copy().x, 2);

for (const [a, b] of [[2 ** 53 - 1, 3], [2 ** 53 - 2, 2 ** 53 - 1], [9007199254740989, 10000000], [5e15 - 1, 1e7]]) {
  same(a % b, Number(BigInt(a) % BigInt(b)));
}

const characterAt = (text, index) => text[index];
warm(i => same(characterAt("ab", i & 3), ["a", "b"][i & 3]));
warm(i => same(((i & 1 ? undefined : true) << 1) | (null >> 0), i & 1 ? 0 : 2));
Object.defineProperty(String.prototype, 3, { value: "inherited" });
Object.defineProperty(String.prototype, -1, { value: "negative" });
same([characterAt("ab", 3), characterAt("ab", -1), characterAt("ab", 2)], ["inherited", "negative", undefined]);

const ends = (text, needle, end) => text.endsWith(needle, end);
warm((i) => same([ends("abc", "bc"), ends("abc", "b", i & 3), ends("c", "bc")], [true, (i & 3) === 2, false]));
same(ends("ab1", 1), true);
throws(() => ends("abc", /c/), TypeError);
