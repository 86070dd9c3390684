// A long search goes in stretches, and finds a match that lies across two of them.
for (const filler of ["a", "€"]) {
  for (const at of [0, 2 ** 18 - 2, 2 ** 18 - 1, 2 ** 18, 2 ** 18 + 1, 600000 - 2 ** 18, 599997]) {
    const text = `${filler.repeat(at)}xyz${filler.repeat(599997 - at)}`;
    same([text.indexOf("xyz"), text.lastIndexOf("xyz"), text.split("xyz")[0].length], [at, at, at]);
    same([text.indexOf("xyz", at + 1), text.lastIndexOf("xz"), text.lastIndexOf("")], [-1, -1, 600000]);
  }
}
