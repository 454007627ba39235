// The row of filters above the task list and the search hits.

import { session } from "./api.js";
import { h } from "./dom.js";
import { labelled, select, statusNames } from "./parts.js";
import { remember } from "./router.js";

const named = (values, nameOf = (value) => value) => ({ "": "Any", ...Object.fromEntries(values.map((value) => [value, nameOf(value)])) });

export const bizTypeInput = (value, placeholder) => [
  h("input", { name: "bizType", value, placeholder, list: "biz-types", autocomplete: "off" }),
  h("datalist", { id: "biz-types" }, session.bizTypes.map((name) => h("option", { value: name }))),
];

const controls = {
  q: (value) => h("input", { type: "hidden", name: "q", value }),
  name: (value) => labelled("File name", h("input", { name: "name", value, type: "search", placeholder: "Any part of it", autocomplete: "off" })),
  status: (value) => labelled("Status", select("status", named(Object.keys(statusNames), (status) => statusNames[status]), value)),
  errorCode: (value) => labelled("Cause", select("errorCode", named(session.errorCodes), value)),
  bizType: (value) => labelled("Business type", bizTypeInput(value, "Any")),
  batchId: (value) => labelled("Batch", h("input", { name: "batchId", value, placeholder: "Any", autocomplete: "off" })),
  from: (value) => labelled("From", h("input", { name: "from", value, type: "date", max: "9999-12-30" })),
  to: (value) => labelled("To", h("input", { name: "to", value, type: "date", max: "9999-12-30" })),
};

// The start of a local day, some days after a date.
function midnight(date, days) {
  const start = new Date(`${date}T00:00`);
  start.setDate(start.getDate() + days);
  return start.toJSON();
}

// Returns the form. It calls onChange, now and after each edit, with the API's query parameters.
export function filterForm(names, query, onChange, signal) {
  let timer, applied;
  const apply = () => {
    const values = Object.fromEntries(new FormData(form));
    if (signal.aborted || applied === JSON.stringify(values)) return;
    applied = JSON.stringify(values);
    remember(values);
    const { from, to, ...rest } = values;
    onChange({ ...rest, since: from && midnight(from, 0), until: to && midnight(to, 1) });
  };
  const form = h("form.filters", {
    "aria-label": "Filters",
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(apply, 250);
    },
    onsubmit: (event) => event.preventDefault(),
  }, names.map((name) => controls[name](query.get(name))));
  apply();
  return form;
}
