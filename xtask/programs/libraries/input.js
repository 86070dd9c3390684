// Seeded input for the libraries. Each generator starts afresh, so it always gives the same result.

const WORDS = "order ship total price item user cart stock note label route batch queue event token layer".split(" ");

export function generator(seed) {
  const below = (limit) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return (seed >>> 8) % limit;
  };
  const word = () => WORDS[below(WORDS.length)];
  const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  return { below, word, many, sentence: (count) => many(count, word).join(" ") };
}

export function records(count) {
  const { below, word, many, sentence } = generator(1);
  return many(count, (id) => ({
    id,
    name: `${word()}-${below(1000)}`,
    email: `${word()}${id}@example.com`,
    active: below(3) > 0,
    price: below(100000) / 100,
    tags: many(below(4), word),
    address: { street: sentence(2), zip: String(10000 + below(89999)) },
  }));
}

export function program(units, typed = false) {
  const { below, word, many, sentence } = generator(2);
  const type = (name) => (typed ? `: ${name}` : "");
  return many(units, (n) => {
    const [a, b] = [`${word()}A`, `${word()}B`];
    return `
${typed ? `interface Shape${n} { ${a}: number; ${b}?: string[]; kind: "${word()}" | "${word()}${n}" }` : ""}
// ${sentence(8)}
export class Store${n} {
  #items${type("number[]")} = [${many(6, () => below(500))}];
  get size() { return this.#items.length }
  async load(${a}${type("number")}, { ${b} = "${sentence(2)}", ...rest }${type("any")} = {}) {
    for (const item of this.#items) if (item % ${2 + below(7)} === 0 && ${a} > item) await rest.send?.(\`\${${b}}: \${item}\`);
    try { return this.#items.map((x) => x * ${a} + ${below(99)}).filter((x) => /^[1-5]\\d+$/.test(String(x))) } catch (error) { throw new Error("${sentence(3)}") }
  }
}
export function ${word()}${n}(input${type(`Shape${n}`)}, limit = ${below(50)}) {
  switch (typeof input.${a}) { case "number": limit += input.${a} ** 2; break; default: limit-- }
  const [first, ...others] = input.${b} ?? [];
  return { first, count: others.length > limit ? limit : others.length, nested: { deep: [1, { limit }] } };
}`;
  }).join("\n");
}

export function markdown(sections) {
  const { below, word, many, sentence } = generator(3);
  return many(
    sections,
    (n) => `## ${sentence(3)} ${n}

${sentence(20)} **${sentence(2)}**, _${word()}_ and \`${word()}()\`; see [${sentence(2)}](https://example.com/${word()}).

${many(4, () => `${"  ".repeat(below(2))}- ${sentence(5)}`).join("\n")}

> ${sentence(12)}

| ${word()} | ${word()} |
|---|--:|
| ${sentence(2)} | ${below(1000)} |

\`\`\`js
const ${word()} = ${below(100)} < 5;
\`\`\`
`,
  ).join("\n");
}
