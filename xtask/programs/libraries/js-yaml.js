import { dump, load } from "js-yaml";
import { records } from "./input.js";

const users = records(600);

export const run = () => JSON.stringify(load(dump(users)));
