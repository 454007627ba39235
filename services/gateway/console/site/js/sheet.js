// What is drawn over a page's image: its lines, its fields and the words that were looked for.

import { svg } from "./dom.js";
import { find } from "./find.js";
import { percent } from "./format.js";

const height = 1000;
const ruler = new OffscreenCanvas(1, 1).getContext("2d");
const em = 100;
ruler.font = `${em}px Arial, sans-serif`;

// Chinese characters are square whatever fonts the browser has.
const square = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\uFF01-\uFF60]/gu;
const widthOf = (text) => em * (text.match(square)?.length ?? 0) + ruler.measureText(text.replace(square, "")).width;

// Lines have boxes and characters do not, so a word's place is worked out from the widths of the letters before it.
function sliceOf({ text, box: [left, top, right, bottom] }, start, end, aspect) {
  // A box ends with the ink, and a full-width stop leaves most of its square blank.
  const whole = widthOf(text) - (/[。，、；：！）]$/.test(text) ? em / 2 : 0);
  const [from, to] = [start, end].map((at) => Math.min(widthOf(text.slice(0, at)) / whole, 1));
  const upright = (right - left) * aspect >= bottom - top || text.length < 3;
  return upright
    ? [left + from * (right - left), top, left + to * (right - left), bottom]
    : [left, top + from * (bottom - top), right, top + to * (bottom - top)];
}

// A phrase that runs over a line's end gets a box on each line.
function hitBoxes({ lines, aspect }, terms) {
  const hits = find(lines.map((line) => line.text).join("\n"), terms);
  let offset = 0;
  return lines.flatMap((line) => {
    const [first, last] = [offset, offset + line.text.length];
    offset = last + 1;
    return hits.filter(([start, end]) => start < last && end > first)
      .map(([start, end]) => sliceOf(line, Math.max(start - first, 0), end - first, aspect));
  });
}

// A field's own box is a rougher estimate, where its value follows a label on one line.
function fieldBox({ lines, aspect }, { value, box }) {
  const [x, y] = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
  const slices = lines.filter((line) => value && line.text.endsWith(`: ${value}`))
    .map((line) => sliceOf(line, line.text.length - value.length, line.text.length, aspect));
  return slices.find(([left, top, right, bottom]) => left < x && x < right && top < y && y < bottom) ?? box;
}

// typeset chooses the lines whose text the image lacks. fields are [name, field] pairs.
export function overlay(page, { terms, fields, typeset }) {
  const width = height * page.aspect;
  const place = ([left, top, right, bottom], margin = 0) => ({
    x: left * width - margin, y: top * height - margin, width: (right - left) * width + 2 * margin, height: (bottom - top) * height + 2 * margin,
  });
  return svg("svg.overlay", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    page.lines.filter(typeset).map(({ text, box }) => {
      const at = place(box);
      return svg("text", { x: at.x, y: at.y + 0.8 * at.height, "font-size": 0.9 * at.height, textLength: at.width, lengthAdjust: "spacingAndGlyphs" }, text);
    }),
    page.lines.map((line, i) => svg("rect.line", { ...place(line.box), rx: 2, "data-line": i, "data-unsure": line.confidence < 0.85 },
      svg("title", line.text, line.confidence ? ` (confidence ${percent(line.confidence)})` : ""))),
    hitBoxes(page, terms).map((box) => svg("rect.hit", { ...place(box, 1), rx: 2 })),
    fields.map(([name, field]) => svg("rect.value", { ...place(fieldBox(page, field), 2.5), rx: 3, "data-field": name })));
}
