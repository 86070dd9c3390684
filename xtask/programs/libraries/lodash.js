import _ from "lodash";
import { records } from "./input.js";

const users = records(3000);

export function run() {
  const copy = _.cloneDeep(users);
  const byTag = _(copy)
    .filter({ active: true })
    .sortBy(["address.zip", "name"])
    .groupBy((user) => user.tags[0])
    .mapValues((group) => ({ total: _.round(_.sumBy(group, "price"), 2), top: _.maxBy(group, "price").name }))
    .value();
  const names = _.uniq(copy.map((user) => _.camelCase(user.address.street)));
  const merged = _.merge({}, _.keyBy(users.slice(0, 500), "name"), _.keyBy(copy.slice(250, 750), "name"));
  const text = _.template("<% users.forEach((u) => { %><%- u.email %>;<% }) %>")({ users: copy.slice(0, 300) });
  return JSON.stringify([_.isEqual(copy, users), byTag, names, _.size(merged), text]);
}
