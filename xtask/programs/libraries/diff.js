import { applyPatch, createPatch, diffWords } from "diff";
import { markdown } from "./input.js";

const before = markdown(120);
const after = before.replaceAll("cart stock", "basket").replaceAll("- note", "- remark\n- note");

export function run() {
  const patch = createPatch("notes.md", before, after);
  const words = diffWords(before.slice(0, 20000), after.slice(0, 20000));
  return `${patch} ${applyPatch(before, patch) === after} ${words.length}`;
}
