// A function that starts with the stack nearly full either throws before it does anything, or runs its handlers.

let started = 0, finished = 0;
function leaf(count) {
  started++;
  try {
    let sum = 0;
    for (let i = 0; i < count; i++) sum += i;
    return sum;
  } finally {
    finished++;
  }
}
const callees = [leaf, () => 0];
warm(i => callees[i & 1](3));
function descend(depth) {
  try {
    descend(depth + 1);
  } catch {
    for (const callee of callees) callee(3);
  }
}
for (let i = 0; i < 3; i++) descend(0);
same(started, finished);
