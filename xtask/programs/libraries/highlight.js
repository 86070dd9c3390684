import hljs from "highlight.js/lib/core";
import javascript from "highlight.js/lib/languages/javascript";
import { program } from "./input.js";

hljs.registerLanguage("javascript", javascript);
const source = program(50);

export const run = () => hljs.highlight(source, { language: "javascript" }).value;
