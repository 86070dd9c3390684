// Iterators keep their place while the table under them is compacted or cleared.
const map = new Map(Array.from({ length: 100 }, (_, i) => [i, i]));
const [early, late] = [map.keys(), map.keys().drop(60)];
same([early.next().value, late.next().value], [0, 60]);
for (let i = 0; i < 95; i++) if (i !== 30 && i !== 70) map.delete(i);
map.set("new", 1);
same([early.next().value, early.next().value], [30, 70]);
same([...late], [70, 95, 96, 97, 98, 99, "new"]);
map.clear();
map.set("last", 1);
same([...early], ["last"]);

// Keys are compared by value, in small tables and in indexed ones.
for (const filler of [0, 50]) {
  const set = new Set(Array.from({ length: filler }, () => ({})));
  for (const key of [0, -0, NaN, 0 / 0, 1.5 + 1.5, 3, "ab".repeat(20), "abab".repeat(10), 2n ** 70n, 4n ** 35n]) set.add(key);
  same([...set].slice(filler), [0, NaN, 3, "ab".repeat(20), 2n ** 70n]);
}

// A value lives as long as its key, through any number of weak maps.
const links = new WeakMap();
const head = {};
let key = head;
for (let i = 0; i < 200; i++) links.set(key, (key = { i }));
for (let i = 0; i < 2000; i++) key = { garbage: [i] };
for (key = head; links.has(key); ) key = links.get(key);
same(key.i, 199);
