let [list, proxy, bound, helper] = [[], {}, () => 1, [1].values()];
for (let i = 0; i < 200000; i++) [list, proxy, bound, helper] = [[list], new Proxy(proxy, {}), bound.bind(), helper.drop(0)];
const endless = { toJSON: () => [endless] };
const recurse = {
  sort: () => [1, 2].sort(recurse.sort),
  map: () => [1].map(recurse.map),
  replace: () => "a".replace(/a/, recurse.replace),
  toString: () => `${recurse}`,
  parse: () => JSON.parse("[".repeat(1000000)),
  revive: () => JSON.parse("1", recurse.revive),
  stringify: () => JSON.stringify(list),
  toJSON: () => JSON.stringify(endless),
  join: () => list.join(),
  flat: () => list.flat(Infinity),
  proxy: () => proxy.x,
  keys: () => Object.keys(proxy),
  bound,
  helper: () => helper.next(),
};
for (const attempt of Object.values(recurse)) throws(attempt, RangeError);

const nested = `${"[".repeat(2000)}${"]".repeat(2000)}`;
same(JSON.stringify(JSON.parse(nested)), nested);
