// Pages that match a query, with their snippets.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { filterForm } from "./filters.js";
import { counted, nameOf, visible } from "./format.js";
import { successive } from "./live.js";
import { paged } from "./paged.js";
import { badge, empty, heading, notice, time } from "./parts.js";
import { link, taskLink } from "./router.js";

const advice = "All words must be on one page. Chinese without spaces, and anything in quotes, is a phrase.";

export function searchView({ query, signal }) {
  if (!query.get("q")) return [heading("Search"), empty("Type some words in the box above", advice)];
  const results = h("div");
  const nextSignal = successive(signal);
  const form = filterForm(["q", "bizType", "batchId", "from", "to"], query, (filter) => fill(results, hitList(filter, nextSignal())), signal);
  return [heading(["Pages with ", h("q", query.get("q"))]), form, results];
}

function hitList(filter, signal) {
  const [list] = paged({
    // A round that runs out of time can be empty while older pages match.
    async load(pageToken) {
      let found = { nextPageToken: pageToken };
      do found = await get("search", { ...filter, pageToken: found.nextPageToken }, signal);
      while (!found.hits.length && found.nextPageToken);
      return found;
    },
    render: ({ hits, total, more, indexing }) => [
      indexing && notice("info", h("p", "Some new pages are not in the index yet.")),
      hits.length
        ? [h("p.muted", counted(total, "page"), more && ", and older ones after them"), h("ol.hits", hits.map((hit) => drawHit(hit, filter.q)))]
        : empty("No page matches", advice, " ", h("a", { href: link("tasks", { name: filter.q }) }, "Look in file names instead")),
    ],
    pause: ({ indexing }) => indexing && 1000,
    signal,
  });
  return list;
}

function drawHit(hit, q) {
  const characters = Array.from(hit.snippet);
  const piece = (start, end) => characters.slice(start, end).join("");
  const snippet = hit.matches.map(({ start, end }, i) => [piece(hit.matches[i - 1]?.end ?? 0, start), h("mark", piece(start, end))]);
  // The index also finds other forms of a word, which the page could not tell from the query.
  const forms = new Set(hit.matches.map(({ start, end }) => piece(start, end).toLowerCase()));
  const also = [...forms].filter((form) => form !== q.toLowerCase());
  return h("li.card",
    h("header",
      h("a", { href: taskLink(hit.taskId, { page: hit.page, q, also }) }, h("bdi", nameOf(hit)), h("span.muted", ` · page ${hit.page}`)),
      hit.status !== "SUCCESS" && badge(hit.status),
      h("span.muted", visible(hit.bizType)), h("span.muted", time(hit.createdAt))),
    h("p.snippet", hit.snippetStart > 0 && "… ", snippet, piece(hit.matches.at(-1)?.end ?? 0)));
}
