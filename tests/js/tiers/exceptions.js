// An exception passes through frames of every tier, and through native ones, running each `finally` once.
const log = [];

function thrower(n) {
  if (n < 0) throw new RangeError("negative");
  return n;
}

function guarded(n) {
  let state = "started";
  try {
    const result = thrower(n);
    state = "returned";
    return result;
  } finally {
    if (n < 0) log.push(state);
  }
}

const throughNative = (n) => JSON.parse(String(n), (_, value) => guarded(value));

function catcher(n) {
  let half = n / 2;
  try {
    half += throughNative(n);
  } catch (error) {
    return [error.name, half];
  }
  return ["none", half];
}

warm((i) => same(catcher(i), ["none", i * 1.5]));
same(catcher(-1), ["RangeError", -0.5]);
same(log, ["started"]);

// Throwing is now the usual case.
warm((i) => same(catcher(-i - 1)[1], (-i - 1) / 2));
same(log.length, 3001);

// The stack names inlined functions too.
const names = throws(() => guarded(-1), RangeError).stack.match(/at \w+/g);
same(names.slice(0, 2), ["at thrower", "at guarded"]);

const endless = (n) => (n === 0 ? 0 : endless(n - 1) + 1);
warm(() => endless(5));
throws(() => endless(-1), RangeError, "Maximum call stack size exceeded");
same(endless(9000), 9000);
