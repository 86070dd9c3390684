import * as babel from "prettier/plugins/babel";
import * as estree from "prettier/plugins/estree";
import { format } from "prettier/standalone";
import { program } from "./input.js";

const source = program(20);

export const run = () => format(source, { parser: "babel", plugins: [babel, estree] });
