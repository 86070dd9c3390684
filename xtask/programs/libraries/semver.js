import semver from "semver";
import { generator } from "./input.js";

const { below, many } = generator(5);
const versions = many(300, () => `${below(6)}.${below(20)}.${below(30)}${below(5) ? "" : `-beta.${below(9)}`}`);
const ranges = many(40, () => `^${below(6)}.${below(20)}.0 || >=${below(6)}.${below(9)} <${below(6)}.x || ~1.${below(9)}`);

export function run() {
  const best = ranges.map((range) => semver.maxSatisfying(versions, range));
  return JSON.stringify([best, semver.sort([...versions]), versions.map((version) => semver.inc(version, "minor"))]);
}
