// Builtins that optimized code does itself, at the edges of what it handles.

function isLetter(c) { return c >= "a" && c <= "z"; }
warm(i => same(isLetter("a0z"[i % 3]), i % 3 !== 1));
same(["", "ab", "zz", "z", "\u0161", 5].map(isLetter), [false, true, false, true, false, false]);

function label(n) { return `${n}:` + n; }
warm(i => same(label(i).length, 2 * String(i).length + 1));
same([-0, 0.5, "s", null].map(label), ["0:0", "0.5:0.5", "s:s", "null:null"]);

function ownKeys(object, other) {
  let count = 0;
  for (const key in object) if (Object.prototype.hasOwnProperty.call(other, key)) count++;
  return count;
}
const point = { x: 1, y: 2 }, child = Object.create(point);
warm(() => same(ownKeys(point, point), 2));
same([ownKeys(child, child), ownKeys(point, { x: 1 }), ownKeys([1, 2], [1])], [0, 1, 1]);

const bound = function (a, b) { return this.k + a + b; }.bind({ k: 1 }, 2);
warm(i => same(bound(i), i + 3));

function pushed(a, b) { const list = Array.from([]); list.push(a); list.push(b); return list; }
warm(i => same(pushed(i, 1), [i, 1]));
same([pushed(0.5, 1), pushed(1, 0.5), pushed(1, "s")], [[0.5, 1], [1, 0.5], [1, "s"]]);

function remainders(n) { return [n % 7, n % 8, (n & 0x7fffffff) % 1000003]; }
warm(i => same(remainders(i)[0], i - 7 * Math.floor(i / 7)));
same([2147483647, -9, -56].map(remainders), [[1, 7, 477206], [-2, -1, 477198], [-0, -0, 477151]]);
