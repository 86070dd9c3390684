// What optimized code takes for granted can end while it runs, even inside one of its own calls.

function Thing() { this.n = 1; }
function make(change) { change(); return new Thing(); }
function test(value, change) { change(); return value instanceof Thing; }
const old = new Thing();
warm(() => same(test(make(Object), Object), true));
const replacement = {};
same(Object.getPrototypeOf(make(() => { Thing.prototype = replacement; })), replacement);
warm(() => same(test(old, Object), false));
same(test(old, () => Object.defineProperty(Thing, "prototype", { value: Object.getPrototypeOf(old), writable: false })), true);

const bytes = new Uint8Array(8).fill(7);
function read(change) { const before = bytes[1]; change(); return [before, bytes[1]]; }
warm(() => same(read(Object), [7, 7]));
same(read(() => bytes.buffer.transfer()), [7, undefined]);

function scope(value) { return () => value; }
const first = scope(1);
warm(() => same(first(), 1));
same([scope(2)(), first()], [2, 1]);

function last(list) { return list[3]; }
warm(() => same(last([1]), undefined));
Object.prototype[3] = "inherited"; // oxlint-disable-line no-extend-native
same(last([1]), "inherited");
delete Object.prototype[3];
