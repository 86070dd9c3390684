// Objects that only compiled frames refer to, in registers or spill slots, survive the collections under them.
function churn(depth) {
  const a = { value: depth };
  const b = [depth + 0.5, a];
  const c = () => a.value;
  let garbage;
  for (let i = 0; i < 40; i++) garbage = [i, { a }];
  const inner = depth === 0 ? 0 : churn(depth - 1);
  return inner + a.value + b[0] + c() + garbage[1].a.value + b[1].value;
}
warm(() => same(churn(6), 5 * 21 + 3.5));

// The loop keeps using the elements of an array that nothing else mentions any more.
function sum(length) {
  const items = Array.from({ length }, (_, i) => ({ i }));
  let total = 0;
  for (let i = 0; i < length; i++) total += { copy: items[i], text: `item ${i}` }.copy.i;
  return total;
}
for (let round = 0; round < 5; round++) same(sum(20000), 199990000);
