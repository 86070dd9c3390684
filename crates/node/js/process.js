// https://nodejs.org/api/process.html
"use strict";

const EventEmitter = require("node:events");
const native = require("node:internal/native/process");
const { checkFunction, hide } = require("web:interface");
const { queueTick } = require("web:native/timers");
const { now } = require("web:native/clock");

// Packages choose features by this. It is the release of Node whose language and module rules tierce has.
const NODE_VERSION = "24.0.0";
const [system, architecture, pid, version] = native.system();

const process = Object.create(EventEmitter.prototype, { [Symbol.toStringTag]: { value: "process", writable: true } });
EventEmitter.call(process);

function defineLazy(name, make) {
  const settle = (value) => Object.defineProperty(process, name, { value, writable: true })[name];
  Object.defineProperty(process, name, {
    get: () => settle(make()),
    set: settle,
    enumerable: true,
    configurable: true,
  });
}
defineLazy("env", () => require("node:internal/environment"));
defineLazy("execPath", native.executable);
defineLazy("argv", () => [process.execPath, ...native.scriptArguments()]);
defineLazy("stdin", () => new (require("node:tty").ReadStream)(0));
defineLazy("stdout", () => new (require("node:tty").WriteStream)(1));
defineLazy("stderr", () => new (require("node:tty").WriteStream)(2));

function hrtime([seconds, nanoseconds] = [0, 0]) {
  const total = Math.round(now() * 1e6) - seconds * 1e9 - nanoseconds;
  return [Math.floor(total / 1e9), total % 1e9];
}
hrtime.bigint = () => BigInt(Math.round(now() * 1e6));

function memoryUsage() {
  const used = native.memoryUsed();
  return { rss: used, heapTotal: used, heapUsed: used, external: 0, arrayBuffers: 0 };
}
memoryUsage.rss = native.memoryUsed;

let isEnding = false;

function end() {
  if (!isEnding) {
    isEnding = true;
    process.emit("exit", process.exitCode ?? 0);
  }
  return process.exitCode | 0;
}

Object.assign(process, {
  title: "tierce",
  argv0: "tierce",
  execArgv: [],
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION, tierce: version },
  release: { name: "node" },
  features: {},
  config: { variables: {} },
  platform: { macos: "darwin", windows: "win32" }[system] ?? system,
  arch: { x86_64: "x64", aarch64: "arm64", x86: "ia32" }[architecture] ?? architecture,
  pid,
  exitCode: undefined,
  hrtime,
  memoryUsage,
  uptime: () => now() / 1000,
  cwd: () => require("node:internal/native/files").cwd(),
  chdir: (path) => require("node:internal/files").onPath("chdir", path, require("node:internal/native/files").chdir),
  getBuiltinModule: (name) => (native.isBuiltin(name) ? native.builtin(name) : undefined),

  nextTick(callback, ...args) {
    checkFunction("callback", callback);
    queueTick(() => callback(...args));
  },

  exit(status) {
    process.exitCode = status ?? process.exitCode;
    native.exit(end());
  },

  emitWarning(warning, type, code) {
    const options = typeof type === "object" && type ? type : { type, code };
    const name = typeof options.type === "string" ? options.type : "Warning";
    const error = typeof warning === "string" ? hide(new Error(warning), "name", name) : warning;
    if (typeof options.code === "string") error.code = options.code;
    if (error.name === "DeprecationWarning" && process.noDeprecation) return;
    queueTick(() => {
      process.stderr.write(`(tierce:${pid}) ${error.code ? `[${error.code}] ` : ""}${error.name}: ${error.message}\n`);
      process.emit("warning", error);
    });
  },
});

module.exports = process;

// The host calls these as a program ends.
module.onIdle = () => process.emit("beforeExit", process.exitCode ?? 0);
module.hasWork = () => require("web:timers").isHeld();
module.onUncaught = (thrown, promise) =>
  (promise && process.emit("unhandledRejection", thrown, promise)) ||
  process.emit("uncaughtException", thrown, promise ? "unhandledRejection" : "uncaughtException");
module.onEnd = (hasFailed) => {
  if (hasFailed) process.exitCode = 1;
  return end();
};
