// Finds words in text by the rules of the search index, its stemming apart.

const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const kindOf = (letter) => (unspaced.test(letter) && "character") || (/\p{Nd}/u.test(letter) && "digit") || (/\p{L}/u.test(letter) && "letter");
const isSpelled = (letter = "") => ["digit", "letter"].includes(kindOf(letter));

// Reduces text to plain letters and digits, with a space between words and numbers, and a stop between Chinese clauses.
// starts and ends give, for each unit of the result, where its character lies in text.
function fold(text) {
  const units = [], starts = [], ends = [];
  let at = 0, gap = "", last;
  const push = (letter, end) => {
    for (const unit of letter.split("")) {
      units.push(unit);
      starts.push(at);
      ends.push(end);
    }
  };
  // The commas between thousands become soft hyphens, which count for nothing and keep every position.
  for (const character of text.replace(/(?<=\d),(?=\d{3}(?!\d))/g, "\u00AD")) {
    for (const letter of character.normalize("NFKD").toLowerCase().replace(/[\p{M}\p{Cf}]/gu, "")) {
      const kind = kindOf(letter);
      if (!kind) {
        gap += letter;
        continue;
      }
      if (kind === "character" && last === kind && /[,;!?。、]/.test(gap)) push(".", at);
      if (kind !== "character" && last !== "character" && last && (gap || last !== kind)) push(" ", at);
      push(letter, at + character.length);
      [gap, last] = ["", kind];
    }
    at += character.length;
  }
  return { folded: units.join(""), starts, ends };
}

// The words and quoted phrases of a query.
export const termsOf = (query) => query.split(/["“”＂「」]/).flatMap((piece, i) => (i % 2 ? piece : piece.split(/[\s;!?，；！？。、]|,(?!\d{3})/)));

// Returns each [start, end] in text where a term stands as whole words, in order.
export function find(text, terms) {
  if (!terms.length) return [];
  const { folded, starts, ends } = fold(text);
  const joins = (at) => isSpelled(folded[at - 1]) && isSpelled(folded[at]);
  const found = [];
  for (const term of new Set(terms.map((one) => fold(one).folded))) {
    for (let at = -1; term && (at = folded.indexOf(term, at + 1)) >= 0;) {
      if (!joins(at) && !joins(at + term.length)) found.push([starts[at], ends[at + term.length - 1]]);
    }
  }
  return found.sort(([a], [b]) => a - b);
}

// Returns the [start, end] of each line in the page's text, or null for one that the text spells otherwise.
export function locate(text, lines) {
  const squeeze = (spaced) => spaced.replace(/\s/g, "");
  const places = Array.from(text.matchAll(/\S/g), (match) => match.index);
  let unclaimed = squeeze(text), next = 0;
  return lines.map((line) => {
    // A word that was broken at the line's end is whole in the text.
    const wanted = squeeze(line.text).replace(/(?<=.)[-\u00AD]$/, "");
    let at = unclaimed.indexOf(wanted, next);
    if (at < 0) at = unclaimed.indexOf(wanted);
    if (at < 0 || !wanted) return null;
    next = at + wanted.length;
    unclaimed = unclaimed.slice(0, at) + " ".repeat(wanted.length) + unclaimed.slice(next);
    return [places[at], places[next - 1] + 1];
  });
}
