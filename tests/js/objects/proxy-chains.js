// What walks a prototype chain may meet proxies on it.
function keysIn(object) {
  const keys = [];
  for (const key in object) keys.push(key);
  return keys;
}

// These properties exist only through two traps, so `in` does not see them.
const virtual = new Proxy({}, {
  ownKeys: () => ["shown", "hidden", "absent", "toString"],
  getOwnPropertyDescriptor: (_, key) =>
    key === "shown" || key === "hidden" ? { value: 1, enumerable: key === "shown", configurable: true } : undefined,
});
const heir = Object.create(virtual, { own: { enumerable: true } });
warm(() => same([keysIn(virtual), keysIn(heir)], [["shown"], ["own", "shown"]]));

const calls = [];
const log = (_, trap) => (...parameters) => (calls.push(trap), Reflect[trap](...parameters));
const watched = new Proxy({ a: 1, b: 2, c: 3 }, new Proxy({}, { get: log }));
for (const key in watched) {
  calls.push(key);
  if (key === "a") delete watched.c;
}
const asks = "getOwnPropertyDescriptor";
same(calls, ["ownKeys", "getPrototypeOf", asks, "a", "deleteProperty", asks, "b", asks, "getPrototypeOf"]);

const endless = new Proxy({}, {});
Object.setPrototypeOf(endless, Object.create(endless));
throws(() => endless instanceof Date, RangeError);
throws(() => Date.prototype.isPrototypeOf(endless), RangeError);
throws(() => Object.prototype.__lookupGetter__.call(endless, "key"), RangeError);
throws(() => keysIn(endless), RangeError);
