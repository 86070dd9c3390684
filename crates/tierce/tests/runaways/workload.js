// A little of everything that a program does. It keeps what it makes, so that with enough rounds it meets any limit.
class Entry {
  constructor(word, position) {
    this.word = word;
    this.positions = [position];
  }
}

function* words(text) {
  for (const match of text.matchAll(/\w+/g)) yield [match[0].toLowerCase(), match.index];
}

function index(text) {
  const entries = new Map();
  for (const [word, position] of words(text)) {
    if (entries.has(word)) entries.get(word).positions.push(position);
    else entries.set(word, new Entry(word, position));
  }
  return [...entries.values()].sort((a, b) => b.positions.length - a.positions.length);
}

globalThis.work = (rounds) => {
  const kept = [];
  for (let round = 0; round < rounds; round++) {
    const entries = JSON.parse(JSON.stringify(index(`The cat and the hat, and round ${round} of the rest. `.repeat(4))));
    const totals = Object.fromEntries(entries.map(({ word, positions }) => [word, Float64Array.from(positions)]));
    const weigh = new Function("totals", "return Object.values(totals).map((all) => BigInt(all.at(-1)) ** 20n)");
    kept.push(entries, totals, Promise.resolve(round).then(String), weigh(totals).join());
  }
  return kept.at(-1);
};
