import { produce } from "immer";
import { records } from "./input.js";

export function run() {
  let state = { users: records(100), log: [] };
  for (let step = 0; step < 400; step++) {
    state = produce(state, (draft) => {
      const user = draft.users[(step * 7) % 100];
      user.price += step;
      user.tags.push("seen");
      if (step % 10 === 0) draft.log.push({ step, name: user.name });
    });
  }
  return JSON.stringify(state);
}
