// Seeded random operations on an array agree with a plain model of it, whatever form its elements take.
let seed = 1;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const values = [() => random(9), () => random(9) + 0.5, () => `s${random(9)}`, () => -0];

for (let round = 0; round < 60; round++) {
  const array = [];
  let model = new Map();
  let length = 0;
  const value = () => values[random(1 + (round % values.length))]();
  const move = (by) => (model = new Map([...model].map(([i, v]) => [i + by, v]).filter(([i]) => i >= 0)));
  const set = (i, v) => {
    model.set(i, v);
    length = Math.max(length, i + 1);
  };
  for (let step = 0; step < 80; step++) {
    const v = value();
    const choice = random(round % 3 === 0 ? 8 : 5);
    if (choice === 0) {
      array.push(v);
      set(length, v);
    } else if (choice === 1) {
      same(array.shift(), model.get(0));
      move(-1);
      length = Math.max(length - 1, 0);
    } else if (choice === 2) {
      array.unshift(v);
      move(1);
      length++;
      set(0, v);
    } else if (choice === 5) {
      const i = random(length + 1);
      delete array[i];
      model.delete(i);
    } else if (choice === 6) {
      array.length = length = random(length + 3);
      model = new Map([...model].filter(([i]) => i < length));
    } else {
      const i = random(choice === 7 ? 3000 : length + 1);
      array[i] = v;
      set(i, v);
    }
    same(array.length, length);
  }
  const indices = [...model.keys()].sort((a, b) => a - b);
  same(Object.keys(array), indices.map(String));
  same(Object.values(array), indices.map((i) => model.get(i)));
}

const backwards = [];
for (let i = 4999; i >= 0; i--) backwards[i] = i;
same(backwards.reduce((a, b) => a + b), 12497500);

// A table keyed by a counter stays as small as what is in it.
const pending = {};
for (let id = 0; id < 30000; id++) {
  pending[id] = id;
  for (const key in pending) if (key < id - 1) delete pending[key];
}
same(Object.entries(pending), [["29998", 29998], ["29999", 29999]]);
