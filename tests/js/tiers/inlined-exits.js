// Leaving optimized code from deep inside inlined calls rebuilds every frame, and repeats no effect.
let effects = 0;

class Box {
  constructor(value) {
    this.before = ++effects;
    this.value = value * 2;
  }
  get doubled() {
    return this.value + this.value;
  }
}

const innermost = (box, extra) => box.doubled + extra;

function middle(value, extra) {
  const pair = { value, extra };
  return innermost(new Box(pair.value), pair.extra) + pair.extra + arguments.length;
}

function outer(value, extra) {
  const local = value + 1;
  return [middle(value, extra, "surplus"), local];
}

function check(value, extra, expected) {
  warm((i) => same(outer(i, 1), [4 * i + 5, i + 1]));
  const before = effects;
  same(outer(value, extra), expected);
  same(effects, before + 1);
}

check(2 ** 29, 1, [2 ** 31 + 5, 2 ** 29 + 1]);
check(2 ** 30, 1, [2 ** 32 + 5, 2 ** 30 + 1]);
check(0.25, 1, [6, 1.25]);
check(1, "!", ["4!!3", 2]);
check("3", 0, [15, "31"]);

// An assumption ends while the code that made it is still running.
const limits = Object.create({ step: () => 1 });
function count(change) {
  let total = 0;
  for (let i = 0; i < 20000; i++) {
    total += limits.step();
    change(i);
  }
  return total;
}
same(count((i) => i === 14999 && (Object.getPrototypeOf(limits).step = () => 2)), 25000);
