// An error names the thing at fault.
/* oxlint-disable no-unused-vars, no-unassigned-vars, no-unused-private-class-members */
const nothing = () => undefined;
let missing, total;

throws(() => { const [value, setValue] = nothing(); }, TypeError, "nothing() is not iterable");
throws(() => { for (const [key, value] of [1]); }, TypeError, "1 is not iterable");
throws(() => ({ total } = missing), TypeError, "Cannot read properties of undefined (reading 'total')");
throws((key = "total") => (missing[key] += 1), TypeError, "Cannot read properties of undefined (reading 'total')");

class Pair {
  #first() {}
  #second() {}
  static call = (object) => object.#second();
}
same(throws(() => Pair.call({}), TypeError).message.includes("#first"), false);
