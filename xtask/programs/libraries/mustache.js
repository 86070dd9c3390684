import Mustache from "mustache";
import { records } from "./input.js";

const users = records(4000);
const page = "<ul>{{#users}}{{>row}}{{/users}}</ul>";
const row = `<li id="{{id}}">{{name}} &lt;{{email}}&gt; {{#active}}on{{/active}}{{^active}}off{{/active}}
{{#tags}}<b>{{.}}</b>{{/tags}} {{address.street}}, {{address.zip}} {{title}}</li>`;

export const run = () => Mustache.render(page, { users, title: "Q&A <all>" }, { row });
