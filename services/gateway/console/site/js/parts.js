// Small pieces that several views show.

import { h } from "./dom.js";
import { dateTime, moment, sentence } from "./format.js";

export const statusNames = {
  NEW: "New", PROCESSING: "Processing", SUCCESS: "Success", REJECTED: "Rejected", FAILED: "Failed", CANCELLED: "Cancelled",
};

export const badge = (status) => h("span.badge", { "data-status": status }, statusNames[status] ?? status);

export const time = (stamp) => h("time", { datetime: stamp, title: dateTime(stamp) }, moment(stamp));

export const heading = (title, note, ...aside) => h("div.heading", h("div", h("h1", title), note && h("p", note)), aside);

export const loading = () => h("p.loading", { role: "status" }, "Loading…");

export const empty = (title, ...advice) => h("div.empty", h("h2", title), h("p", advice));

export const notice = (tone, ...content) => h("div.notice", { "data-tone": tone, role: tone === "bad" && "alert" }, content);

export const problem = (error, retry) =>
  notice("bad", h("p", sentence(error.message)), retry && h("button", { type: "button", onclick: retry }, "Try again"));

export const table = (columns, rows) =>
  h("div.table", h("table", h("thead", h("tr", columns.map((name) => h("th", { scope: "col" }, name)))), h("tbody", rows)));

export const labelled = (label, control) => h("label.field", h("span", label), control);

export const select = (name, choices, chosen) =>
  h("select", { name }, Object.entries(choices).map(([value, text]) => h("option", { value, selected: value === chosen }, text)));

export const facts = (entries) =>
  h("dl.facts", Object.entries(entries).filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]));
