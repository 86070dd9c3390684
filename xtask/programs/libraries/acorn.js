import { parse } from "acorn";
import { program } from "./input.js";

const source = program(200);

export function run() {
  const tree = parse(source, { ecmaVersion: "latest", sourceType: "module", locations: true });
  return JSON.stringify(tree.body.slice(-2));
}
