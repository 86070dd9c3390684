import { marked } from "marked";
import { markdown } from "./input.js";

const source = markdown(200);

export const run = () => marked.parse(source);
