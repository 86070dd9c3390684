// Times each operation alone, at its usual size and at ten times that.
/* oxlint-disable no-unused-vars */

let checksum = 0;

const range = (n) => Array.from({ length: n }, (_, i) => i);
const shuffled = (n) => range(n).map((i) => (Math.imul(i, 2654435761) >>> 8) % (n * 4));
const words = (n) => shuffled(n).map((i) => `word${i.toString(36)}`);
const users = (n) => words(n).map((name, id) => ({ id, name, price: id / 8, tags: ["a", "b"], active: id % 3 > 0 }));

/** The microseconds of one call, from calls that take `milliseconds` in all. */
async function time(run, milliseconds) {
  const start = Date.now();
  let count = 0;
  for (let batch = 1; Date.now() - start < milliseconds; batch += 1 + (count >> 3)) {
    for (let i = 0; i < batch; i++) {
      const result = run();
      if (result instanceof Promise) await result;
    }
    count += batch;
  }
  return ((Date.now() - start) * 1000) / count;
}

/** Each operation is `[input, run]`: `input(size)` makes what `run` takes, and `run` gives a number. */
async function measure(size, operations) {
  for (const [name, [input, run]] of Object.entries(operations)) {
    for (const n of [size, size * 10]) {
      const data = input(n);
      checksum = (Math.imul(checksum, 31) + (await run(data))) | 0;
      if (BRIEF) continue;
      await time(() => run(data), 40);
      print(`${name} ${n}: ${await time(() => run(data), 60)}`);
    }
  }
  print(`checksum ${checksum}`);
}

const count = (n) => n;

function sum(n, term) {
  let total = 0;
  for (let i = 0; i < n; i++) total += term(i);
  return total;
}
