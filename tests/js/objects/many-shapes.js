// One site meets more shapes and keys than it keeps cases for.
const prototype = { inherited: 1 };
const objects = Array.from({ length: 40 }, (_, i) => Object.assign(Object.create(prototype), { [`own${i}`]: i, x: i }));
const sum = (key) => objects.reduce((total, object) => total + object[key], 0);

for (let round = 0; round < 200; round++) {
  prototype.inherited = round;
  same(sum("inherited"), 40 * round);
  for (const object of objects) object.x += 1;
  same(sum("x"), 780 + 40 * (round + 1));
  for (const object of objects) object[`extra${round % 50}`] = round;
  same(sum(`extra${round % 50}`), 40 * round);
}

// An object used as a hash table keeps its order through deletions.
const table = {};
for (let i = 0; i < 5000; i++) table[`k${i}`] = i;
for (let i = 0; i < 5000; i++) if (i % 1000 !== 0) delete table[`k${i}`];
table.k1 = 1;
table[7] = table[3] = 0;
same(Object.keys(table), ["3", "7", "k0", "k1000", "k2000", "k3000", "k4000", "k1"]);
same(table.k4000, 4000);
