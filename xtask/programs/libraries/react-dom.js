import { createContext, createElement as h, useContext, useMemo, useState } from "react";
// The build that renders to a string. The package's entry also has streams, which need web APIs.
import { renderToString } from "./node_modules/react-dom/cjs/react-dom-server-legacy.browser.production.js";
import { records } from "./input.js";

const users = records(1000);
const Currency = createContext("$");

function Row({ user }) {
  const [open] = useState(user.active);
  const currency = useContext(Currency);
  const price = useMemo(() => currency + user.price.toFixed(2), [currency, user]);
  return h(
    "tr",
    { className: open ? "open" : "closed", style: { paddingLeft: user.id % 8, fontWeight: 400 } },
    h("td", null, h("a", { href: `mailto:${user.email}`, title: `<${user.name}>` }, user.name)),
    h("td", { "data-zip": user.address.zip }, price),
    h("td", null, ...user.tags.map((tag) => h("span", null, tag, " & "))),
  );
}

export function run() {
  const rows = users.map((user) => h(Row, { key: user.id, user }));
  return renderToString(h(Currency.Provider, { value: "€" }, h("table", null, h("tbody", null, rows))));
}
