// Runs the library that the bundler puts behind the name "library". Its `run` gives a string, or a promise of one.
import { run } from "library";

function checksum(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  return `${text.length} characters, hash ${hash >>> 0}`;
}

/** Runs for at least `milliseconds`, and gives the last result and the time of one run. */
async function repeat(milliseconds) {
  const start = Date.now();
  for (let count = 1; ; count++) {
    const result = await run();
    const elapsed = Date.now() - start;
    if (elapsed >= milliseconds) return [result, elapsed / count];
  }
}

async function main() {
  if (!WARM) return print(checksum(await run()));
  await repeat(1500);
  const [result, time] = await repeat(1000);
  print(`time: ${time}`);
  print(checksum(result));
}

main();
