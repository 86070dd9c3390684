// A cached access must notice every change that gives it another meaning.
function check(read, receiver, before, change, after) {
  warm(() => same(read(receiver), before));
  change();
  same(read(receiver), after);
  same(read(receiver), after);
}

function chain() {
  const top = { x: 1 };
  const middle = Object.create(top);
  return [top, middle, Object.create(middle)];
}

let [top, middle, object] = chain();
check((o) => o.x, object, 1, () => (top.x = 2), 2);
check((o) => o.x, object, 2, () => (top.x = 3), 3);
check((o) => o.x, object, 3, () => (middle.x = 4), 4);
check((o) => o.x, object, 4, () => delete middle.x, 3);
check((o) => o.x, object, 3, () => Object.defineProperty(top, "x", { get: () => 5 }), 5);
check((o) => o.x, object, 5, () => Object.defineProperty(top, "x", { get: () => 6 }), 6);
check((o) => o.x, object, 6, () => Object.setPrototypeOf(middle, { x: 7 }), 7);
check((o) => o.y, object, undefined, () => (middle.y = 8), 8);
check((o) => "z" in o, object, false, () => (middle.z = 0), true);
check((o) => o.w, object, undefined, () => Object.setPrototypeOf(middle, new Proxy({}, { get: () => 9 })), 9);

[top, middle, object] = chain();
const add = () => {
  const fresh = Object.create(middle);
  fresh.added = 1;
  return Object.keys(fresh).length;
};
check(add, null, 1, () => Object.defineProperty(top, "added", { set() {}, configurable: true }), 0);
check(add, null, 0, () => delete top.added, 1);
check(add, null, 1, () => Object.defineProperty(top, "added", { value: 0 }), 0);

const store = (o) => ((o.x = 2), o.x);
const frozen = { x: 1 };
check(store, frozen, 2, () => Object.freeze(Object.assign(frozen, { x: 1 })), 1);

const holey = [1, 2, 3];
delete holey[1];
const base = Object.create(Array.prototype);
Object.setPrototypeOf(holey, base);
check((a) => a[1], holey, undefined, () => (base[1] = "inherited"), "inherited");

function Point() {}
const point = new Point();
check((o) => o instanceof Point, point, true, () => (Point.prototype = {}), false);
check(() => Object.getPrototypeOf(new Point()) === top, null, false, () => (Point.prototype = top), true);
check((o) => o instanceof Point, point, false, () => Object.defineProperty(Point, Symbol.hasInstance, { value: () => 1 }), true);

check((s) => s.shout, "a", undefined, () => (Reflect.getPrototypeOf(Object("")).shout = "A"), "A");

const bytes = new Uint8Array([7]);
check((a) => a[0], bytes, 7, () => bytes.buffer.transfer(), undefined);

globalThis.setting = 1;
const setting_ = () => (typeof setting === "undefined" ? "gone" : setting);
check(setting_, null, 1, () => (globalThis.setting = 2), 2);
check(setting_, null, 2, () => delete globalThis.setting, "gone");
check(setting_, null, "gone", () => Object.defineProperty(globalThis, "setting", { get: () => 3 }), 3);

const borrower = {
  length() {
    return super.length;
  },
};
Object.setPrototypeOf(borrower, new Uint8Array(5));
warm(() => same(borrower.length.call(new Uint8Array(9)), 9));
