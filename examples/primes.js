// Counts primes with a sieve. The loops start in the interpreter and finish in optimized code.
function countPrimes(limit) {
  const composite = new Uint8Array(limit);
  let count = 0;
  for (let n = 2; n < limit; n++) {
    if (composite[n]) continue;
    count++;
    for (let multiple = n * 2; multiple < limit; multiple += n) composite[multiple] = 1;
  }
  return count;
}

const start = performance.now();
const count = countPrimes(10_000_000);
console.log(`${count} primes below ten million, in ${Math.round(performance.now() - start)} ms`);
