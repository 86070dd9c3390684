const queue = Array.from({ length: 200000 }, (_, i) => i);
for (let i = 0; i < 400000; i++) queue.push(queue.shift());
for (let i = 0; i < 200000; i++) queue.unshift(queue.pop());
same(queue[5], 5);

const cache = new Map();
for (let i = 0; i < 400000; i++) if (cache.set(i, i).size > 100000) cache.delete(cache.keys().next().value);
same(cache.keys().next().value, 300000);

const [set, table] = [new Set(), {}];
for (let i = 0; i < 100000; i++) {
  set.add(i * 2 ** 14).add(i * 2 ** 32).add(BigInt(i) << 64n);
  table[i * 2 ** 14] = table[`key${i}`] = i;
}
for (let i = 0; i < 100000; i++) delete table[`key${i}`];
same([set.size, Object.keys(table).length], [299999, 100000]);

const sparse = [];
sparse[1e9] = 1;
same(Object.keys(sparse.concat([2])), ["1000000000", "1000000001"]);
