// Loops and patterns over an array make no iterator, until one has a `return` method to call.
const ArrayIterator = Object.getPrototypeOf([].values());
const closed = [];

function logRest() {
  closed.push([...this]);
  return {};
}

function breaking(list, during) {
  for (const value of list) {
    during();
    if (value === 2) break;
  }
}

function throwing(list, during) {
  try {
    for (const value of list) {
      during();
      if (value === 2) throw value;
    }
  } catch (thrown) {
    same(thrown, 2);
  }
}

function destructuring(list, during) {
  const [first = during(), second] = [undefined, ...list.slice(1)];
  return [first, second];
}

function gathering(list, during) {
  throws(() => Map.groupBy(list, (value) => (during(), value === 2 ? null.key : value)), TypeError);
}

for (const holder of [ArrayIterator, Iterator.prototype, Object.prototype]) {
  for (const run of [breaking, throwing, destructuring, gathering]) {
    let isArmed = false;
    const during = () => {
      if (isArmed) Reflect.defineProperty(holder, "return", { __proto__: null, value: logRest, configurable: true });
    };
    warm(() => run([1, 2, 3, 4], during));
    isArmed = true;
    run([1, 2, 3, 4], during);
    delete holder.return;
    same(closed.splice(0), [[3, 4]]);
  }
}

// A `next` that is a number does not make an iterator pass for an array.
let closes = 0;
const odd = { [Symbol.iterator]: () => ({ next: 1, return: () => (closes++, {}) }) };
warm(() => {
  // oxlint-disable-next-line no-empty-pattern
  [] = odd;
});
same(closes, 3000);
