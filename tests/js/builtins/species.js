// What has been learned about the builtins is forgotten when a script changes them.
class Other extends Array {}
warm(() => same([1, 2].slice(1), [2]));
Object.defineProperty(Array, Symbol.species, { value: Other });
same([1].map(String) instanceof Other, true);
Object.defineProperty(Array, Symbol.species, { value: undefined });
same([1].concat() instanceof Other, false);

const bound = [function first() {}, Object.setPrototypeOf(function second() {}, null)].map((f) => Function.bind.call(f));
same(bound.map((f) => [f.name, Object.getPrototypeOf(f)]), [["bound first", Function.prototype], ["bound second", null]]);
