// A page of a little over 200 elements, for the embedding suite.
import { createElement as h } from "react";
import { renderToString } from "./node_modules/react-dom/cjs/react-dom-server-legacy.browser.production.js";

const products = Array.from({ length: 40 }, (_, id) => ({ id, name: `Product <${id}>`, price: id * 1.25 + 3 }));

const Price = ({ amount }) => h("span", { className: "price", style: { fontWeight: 600 } }, `€${amount.toFixed(2)}`);

const Product = ({ id, name, price }) =>
  h(
    "li",
    { className: id % 2 ? "odd" : "even", "data-id": id },
    h("a", { href: `/products/${id}` }, h("h2", null, name)),
    h(Price, { amount: price }),
    h("button", { type: "button", disabled: id % 7 === 0 }, "Add"),
  );

const Page = () =>
  h("main", null, h("h1", null, "Shop"), h("ul", null, products.map((product) => h(Product, { key: product.id, ...product }))));

globalThis.run = () => renderToString(h(Page));
