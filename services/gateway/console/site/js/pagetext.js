// A page's text, with its lines tied to their boxes and the words that were looked for marked.

import { h } from "./dom.js";
import { find, locate } from "./find.js";

export function pageText({ text, lines }, terms) {
  if (!text.trim()) return h("p.muted", "This page has no text.");
  const lineAt = new Int32Array(text.length).fill(-1), markedAt = new Uint8Array(text.length);
  locate(text, lines).forEach((range, line) => range && lineAt.fill(line, ...range));
  for (const range of find(text, terms)) markedAt.fill(1, ...range);

  const pieces = [];
  for (let start = 0, end = 1; start < text.length; end++) {
    if (lineAt[end] === lineAt[start] && markedAt[end] === markedAt[start]) continue;
    pieces.push(h(markedAt[start] ? "mark" : "span", { "data-line": lineAt[start] >= 0 && lineAt[start] }, text.slice(start, end)));
    start = end;
  }
  return h("div.text", pieces);
}
