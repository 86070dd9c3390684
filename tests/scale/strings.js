let text = "";
for (let i = 0; i < 300000; i++) text = i % 2 ? text + "ab" : "ba" + text;
let pieces = 0;
for (let rest = text; rest; rest = rest.slice(3)) pieces++;
same(pieces, 200000);

// Reading a string between appends must not copy it each time.
let grown = "";
for (let i = 0; i < 300000; i++) if ((grown += "xy").endsWith("z")) break;
same(grown.length, 600000);

for (const letter of ["a", "ж"]) {
  const haystack = letter.repeat(1000000);
  same([haystack.indexOf(`${letter.repeat(10000)}b`), haystack.lastIndexOf(`b${letter.repeat(10000)}`)], [-1, -1]);
  same([haystack.replace(/./g, "$&$&").length, haystack.split("").length, /.*b/.test(haystack)], [2000000, 1000000, false]);
}
same(/^(?:a|bc)*$/.test("abc".repeat(500000)), true);

let tokens = 0;
for (let rest = "ab ".repeat(100000); rest; rest = rest.replace(/^\w+ /, "")) tokens++;
same(tokens, 100000);
