// `then` and the combinators skip steps that no script can see, until one can.
/* oxlint-disable unicorn/no-thenable, unicorn/no-single-promise-in-promise-methods */
const values = () => [1, Promise.resolve(2), new Promise((resolve) => queueMicrotask(() => resolve(3)))];
const failures = () => [Promise.reject("first"), Promise.reject("second")];
const outcome = (promise) => promise.then((value) => ["value", value], (error) => ["error", error.errors ?? error]);

async function checkAll() {
  same(await outcome(Promise.all(values())), ["value", [1, 2, 3]]);
  same(await outcome(Promise.all([...values(), ...failures()])), ["error", "first"]);
  same(await outcome(Promise.any([...failures(), ...values()])), ["value", 1]);
  same(await outcome(Promise.any(failures())), ["error", ["first", "second"]]);
  same(await outcome(Promise.race([...failures(), ...values()])), ["error", "first"]);
  const settled = await Promise.allSettled([...failures(), 1]);
  same(settled.map((entry) => entry.reason ?? entry.value), ["first", "second", 1]);
}
for (let i = 0; i < 50; i++) await checkAll();

let uses = 0;
const { then } = Promise.prototype;
const countedThen = { value(...handlers) { return uses++, then.apply(this, handlers); } };
const countedConstructor = { get: () => (uses++, Promise) };
for (const [holder, key, descriptor] of [
  [Promise.prototype, "then", countedThen],
  [Promise.prototype, "constructor", countedConstructor],
  [Promise, Symbol.species, countedConstructor],
]) {
  const original = Object.getOwnPropertyDescriptor(holder, key);
  const single = Object.defineProperty(Promise.resolve(), "then", countedThen);
  uses = 0;
  Promise.all([single]);
  same(uses, 1);

  Object.defineProperty(holder, key, descriptor);
  uses = 0;
  Promise.all([1, 2]);
  same(uses, 2);
  await checkAll();
  Object.defineProperty(holder, key, original);
}
