import { deflate, inflate } from "pako";
import { markdown } from "./input.js";

const bytes = Uint8Array.from(markdown(600), (character) => character.charCodeAt(0));

export function run() {
  const packed = deflate(bytes);
  return `${packed.subarray(-2000).join()} ${inflate(packed).length}`;
}
