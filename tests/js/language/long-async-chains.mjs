// None of these may recurse, in running or in being collected.
const LENGTH = 100000;

let start;
let chain = new Promise((resolve) => (start = resolve));
for (let i = 0; i < LENGTH; i++) chain = chain.then((count) => count + 1);
start(0);
same(await chain, LENGTH);

let nested = Promise.resolve("inner");
for (let i = 0; i < LENGTH; i++) nested = new Promise((resolve) => resolve(nested));
same(await nested, "inner");

async function* endless() {
  for (let i = 0; ; i++) yield i;
}
const generator = endless();
const answers = await Promise.all(Array.from({ length: LENGTH }, () => generator.next()));
same(answers.at(-1).value, LENGTH - 1);

function* delegate(depth) {
  yield* delegate(depth + 1);
}
throws(() => delegate(0).next(), RangeError);
