import ts from "typescript";
import { program } from "./input.js";

const source = program(40, true);
const options = { target: ts.ScriptTarget.ES2017, module: ts.ModuleKind.CommonJS, strict: true, noLib: true };

export function run() {
  let output = "";
  const host = {
    getSourceFile: (name, target) => (name === "main.ts" ? ts.createSourceFile(name, source, target) : undefined),
    writeFile: (_, text) => (output += text),
    getDefaultLibFileName: () => "lib.d.ts",
    getCurrentDirectory: () => "/",
    getCanonicalFileName: (name) => name,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
    fileExists: (name) => name === "main.ts",
    readFile: () => undefined,
  };
  const compiled = ts.createProgram(["main.ts"], options, host);
  const errors = compiled.getSemanticDiagnostics().map((error) => error.code);
  compiled.emit();
  return output + errors;
}
