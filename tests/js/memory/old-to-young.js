// Every way of storing a new cell in an old one keeps it alive.
function churn() {
  let last;
  for (let i = 0; i < 30000; i++) last = { i, text: `garbage ${i}` };
  return last;
}

class Private {
  #value;
  set(value) {
    this.#value = value;
  }
  get() {
    return this.#value;
  }
}

let captured;
const small = { field: null };
const short = [null];
const long = Array.from({ length: 5000 }, () => null);
const table = Object.fromEntries(long.map((_, i) => [`k${i}`, null]));
const indexed = { 0: null };
const hidden = new Private();
const map = new Map();
let rope = "a rope needs at least this many characters";

for (let round = 0; round < 8; round++) {
  churn();
  const fresh = () => ({ round });
  captured = fresh();
  globalThis.shared = fresh();
  small.field = fresh();
  small[`added${round}`] = fresh();
  short[0] = fresh();
  short.push(fresh());
  long[round * 500] = fresh();
  long.unshift(long.pop());
  table[`k${round * 500}`] = fresh();
  indexed[0] = fresh();
  hidden.set(fresh());
  map.set(round, fresh());
  rope += round;
  churn();
  same(rope[rope.length - 1], String(round));
  churn();
  const stored = [
    (() => captured)(),
    globalThis.shared,
    small.field,
    small[`added${round}`],
    short[0],
    short[round + 1],
    long[round * 500 + 1],
    table[`k${round * 500}`],
    indexed[0],
    hidden.get(),
    map.get(round),
  ];
  same(stored.map((object) => object.round), stored.map(() => round));
}
same(rope.slice(-9), "s01234567");
