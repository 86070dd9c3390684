import { Map, Set, fromJS } from "immutable";
import { records } from "./input.js";

const users = records(1500);

export function run() {
  const list = fromJS(users);
  let byName = list.reduce((map, user) => map.set(user.get("name"), user), Map());
  for (const { name, id } of users) byName = byName.updateIn([name, "address", "zip"], (zip) => zip + (id % 10));
  const tags = Set(list.flatMap((user) => user.get("tags")));
  const dearest = byName.valueSeq().sortBy((user) => -user.get("price") - user.get("id") / 1e6);
  return JSON.stringify([tags.sort(), dearest.take(50), list.equals(fromJS(users))]);
}
