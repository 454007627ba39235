// A document's pages, one at a time: the image beside the text.

import { bytesOf, get, taskPath } from "./api.js";
import { fill, h, shortcuts } from "./dom.js";
import { find, termsOf } from "./find.js";
import { count, percent, sentence, visible } from "./format.js";
import { successive } from "./live.js";
import { pageText } from "./pagetext.js";
import { loading, notice, problem } from "./parts.js";
import { current, remember } from "./router.js";
import { overlay } from "./sheet.js";

// Returns the element, and a function that turns to a field and points at it.
export function viewer(task, signal) {
  const { query } = current();
  const state = { page: Math.max(1, parseInt(query.get("page")) || 1), q: query.get("q") ?? "", also: query.getAll("also"), field: query.get("field") };
  const nextSignal = successive(signal);
  let page, picture, members = [];

  const number = h("input", { inputmode: "numeric", "aria-label": "Page", onchange: () => turnTo(parseInt(number.value) || 1) });
  const previous = h("button.quiet", { "aria-label": "Previous page", "aria-keyshortcuts": "[", title: "Previous page: [", onclick: () => turnTo(state.page - 1) }, "‹");
  const next = h("button.quiet", { "aria-label": "Next page", "aria-keyshortcuts": "]", title: "Next page: ]", onclick: () => turnTo(state.page + 1) }, "›");
  const total = h("span.muted"), about = h("span.muted.about"), remarks = h("div.remarks");
  const toggle = (name, label) => h("button.quiet.layout-only", { "aria-pressed": "false", onclick(event) {
    event.currentTarget.ariaPressed = String(element.classList.toggle(name));
  } }, label);
  const words = h("input", { type: "search", value: state.q, placeholder: "Mark words", "aria-label": "Mark words on the page", oninput() {
    Object.assign(state, { q: words.value, also: [] });
    if (page) mark();
  } });
  const sheet = h("div.sheet"), text = h("div.pane.words", { tabindex: 0, role: "region", "aria-label": "Page text" }, loading());
  const paper = h("div.pane.paper.layout-only", { tabindex: 0, role: "region", "aria-label": "Page image" }, sheet);
  const element = h("section.card.viewer.flowing", { onpointerover: pointAtLine, onclick: pointAtLine },
    h("div.toolbar", previous, number, total, next, about, toggle("outlined", "Lines"), toggle("zoomed", "Zoom"), words),
    remarks, h("div.panes", paper, text));

  function pointAtLine(event) {
    const { line } = event.target.dataset;
    for (const part of element.querySelectorAll(".pointed")) part.classList.remove("pointed");
    for (const part of line ? element.querySelectorAll(`[data-line="${line}"]`) : []) {
      part.classList.add("pointed");
      if (event.type === "click") reveal(part);
    }
  }

  // Scrolls the pane that holds part, and never the window.
  function reveal(part) {
    if (!part) return;
    const pane = part.closest(".pane"), outer = pane.getBoundingClientRect(), inner = part.getBoundingClientRect();
    if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 3;
    if (inner.left < outer.left || inner.right > outer.right) pane.scrollLeft += inner.left - outer.left - outer.width / 4;
  }

  function mark() {
    remember({ ...state, page: state.page > 1 && state.page });
    const terms = [...termsOf(state.q), ...state.also.filter((form) => !find(form, termsOf(state.q)).length)];
    const fields = Object.entries(task.fields).filter(([, field]) => field.page === page.number && field.box.length);
    const typeset = (line) => picture?.error || (picture?.textOmitted && !line.confidence);
    fill(text, pageText(page, terms));
    fill(sheet, picture?.image, page.aspect > 0 && overlay(page, { terms, fields, typeset }));
    sheet.ariaBusy = picture ? null : "true";
    fill(remarks,
      page.lowConfidence && notice("warn", h("p", "OCR was unsure of this page. Its doubtful lines are outlined in red.")),
      picture?.error && notice("info", h("p", `${sentence(picture.error.message)}. The lines are shown in their places instead.`)),
      members.filter((member) => member.error).slice(0, 5).map(({ path, error }) => notice("warn", h("p", h("bdi", visible(path)), " was not read: ", error.message))));
    const chosen = [...sheet.querySelectorAll(".value")].find((box) => box.dataset.field === state.field);
    chosen?.classList.add("chosen");
    reveal(chosen ?? sheet.querySelector(".hit"));
    reveal(text.querySelector("mark"));
  }

  async function turnTo(wanted, field = null) {
    // The page on the screen is not the last one asked for while another is on its way.
    const asked = state.page;
    Object.assign(state, { page: Math.max(wanted, 1), field });
    if (page?.number === state.page && asked === state.page) return mark();
    const turning = nextSignal();
    number.value = state.page;
    try {
      // Asking for the next page too shows whether there is one: attachments add to a file's own count.
      const result = await get(`${taskPath(task.taskId)}/result`, { pages: `${state.page}-${state.page + 1}` }, turning);
      [page, picture, members] = [{ lines: [], ...result.pages[0] }, null, result.members ?? []];
      describe(result.pages.length === 1);
      mark();
      if (!page.aspect) return;
      const drawn = await fetchPicture(task.taskId, page.number, turning);
      if (turning.aborted) return;
      picture = drawn;
      mark();
    } catch (error) {
      if (turning.aborted) return;
      page = null;
      element.classList.add("flowing");
      fill(text, problem(error, () => turnTo(error.reason === "no_such_page" ? 1 : wanted)));
    }
  }

  function describe(isLast) {
    [previous.disabled, next.disabled] = [page.number === 1, isLast];
    const known = isLast ? page.number : task.pageCount > page.number && task.pageCount;
    fill(total, known ? `of ${count(known)}` : "of more");
    const source = page.source === "ocr" ? `OCR, confidence ${percent(page.confidence ?? 0)}` : "The file's own text";
    fill(about, page.member && [h("bdi", visible(page.member)), " · "], source);
    element.classList.toggle("flowing", !page.aspect);
    sheet.style.aspectRatio = page.aspect ?? "";
    paper.scrollTop = text.scrollTop = 0;
  }

  shortcuts({ "[": () => previous.click(), "]": () => next.click() }, signal);
  turnTo(state.page, state.field);
  return { element, showField: (name) => turnTo(task.fields[name].page, name) };
}

// Gives {image, textOmitted}, or {error} with the reason why there is no image.
async function fetchPicture(taskId, number, signal) {
  try {
    const { jpeg, textOmitted } = await get(`${taskPath(taskId)}/pages/${number}/image`, {}, signal);
    const src = URL.createObjectURL(new Blob([bytesOf(jpeg)], { type: "image/jpeg" }));
    signal.addEventListener("abort", () => URL.revokeObjectURL(src));
    return { image: h("img", { src, alt: `Page ${number}` }), textOmitted };
  } catch (error) {
    return { error };
  }
}
