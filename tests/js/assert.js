// What every behaviour test may use. The harness runs this first, in the same realm.
/* oxlint-disable no-unused-vars */

function show(value) {
  if (typeof value === "string") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${Array.from(value, show).join(", ")}]`;
  return Object.is(value, -0) ? "-0" : String(value);
}

function isSame(actual, expected) {
  if (!Array.isArray(actual) || !Array.isArray(expected)) return Object.is(actual, expected);
  if (actual.length !== expected.length) return false;
  for (let i = 0; i < actual.length; i++) {
    if (i in actual !== i in expected || !isSame(actual[i], expected[i])) return false;
  }
  return true;
}

/** Compares as `Object.is` does, and arrays element by element. */
function same(actual, expected) {
  if (!isSame(actual, expected)) throw new Error(`expected ${show(expected)}, got ${show(actual)}`);
}

/** Checks that `run` throws an instance of `type`, with this message if one is given. Gives the error. */
function throws(run, type, message) {
  try {
    run();
  } catch (error) {
    if (!(error instanceof type)) throw new Error(`expected a ${type.name}, got ${show(error)}`, { cause: error });
    if (message !== undefined) same(error.message, message);
    return error;
  }
  throw new Error(`expected a ${type.name}, but nothing was thrown`);
}

/** Calls `run` often enough for what it calls to reach the highest tier, when compiling is not left to a thread. */
function warm(run) {
  for (let i = 0; i < 3000; i++) run(i);
}
