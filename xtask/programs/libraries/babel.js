import { transform } from "@babel/standalone";
import { program } from "./input.js";

const source = program(12);

export const run = () => transform(source, { presets: ["env"] }).code;
