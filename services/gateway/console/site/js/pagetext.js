// A page's text, with its lines tied to their boxes and the words that were looked for marked.

import { h } from "./dom.js";
import { find, locate } from "./find.js";

export function pageText({ text, lines }, terms) {
  if (!text.trim()) return h("p.muted", "This page has no text.");
  const lineAt = new Int32Array(text.length).fill(-1), markedAt = new Uint8Array(text.length);
  locate(text, lines).forEach((range, line) => range && lineAt.fill(line, ...range));
  for (const range of find(text, terms)) markedAt.fill(1, ...range);

  // Draws the next cell of the text, and passes the tab or line end after it.
  let at = 0;
  function take(cell) {
    const pieces = [], last = at + cell.length;
    for (let end = at + 1; at < last; end++) {
      if (end < last && lineAt[end] === lineAt[at] && markedAt[end] === markedAt[at]) continue;
      const plain = !markedAt[at] && lineAt[at] < 0, piece = text.slice(at, end);
      pieces.push(plain ? piece : h(markedAt[at] ? "mark" : "span", { "data-line": lineAt[at] >= 0 && lineAt[at] }, piece));
      at = end;
    }
    at++;
    return pieces;
  }

  // Rows with tabs are set as a table: left as text, "400" and "21.50" could run together.
  const blocks = [];
  let rows;
  for (const cells of text.split("\n").map((row) => row.split("\t"))) {
    if (cells.length === 1) {
      rows = null;
      blocks.push(h("p", take(cells[0])));
      continue;
    }
    if (rows?.lastChild.cells.length !== cells.length) blocks.push(h("table", (rows = h("tbody"))));
    rows.append(h("tr", cells.map((cell) => h("td", take(cell)))));
  }
  return h("div.text", blocks);
}
