// One task: where it is, why it failed, its pages, its fields and its history.

import { get, taskPath } from "./api.js";
import { fill, h, refill } from "./dom.js";
import { count, counted, dateTime, nameOf, sentence, visible } from "./format.js";
import { live, successive } from "./live.js";
import { badge, facts, heading, notice, time } from "./parts.js";
import { stages } from "./pipeline.js";
import { link, taskLink } from "./router.js";
import { hasText, taskActions } from "./taskactions.js";
import { timeline } from "./timeline.js";
import { viewer } from "./viewer.js";

export function taskView({ id, signal }) {
  const pages = h("div.pages"), aside = h("aside");
  const nextSignal = successive(signal);
  let shown, shownResult;

  // The pages are shown anew only for a new result, so that a refresh leaves the reader where they are.
  function showPages(task) {
    const result = hasText(task) && task.finishedAt;
    if (result === shownResult) return;
    shownResult = result;
    const viewing = nextSignal();
    shown = result ? viewer(task, viewing) : null;
    fill(pages, shown?.element);
  }

  const [top, refresh] = live({
    load: () => get(taskPath(id), {}, signal),
    render(task) {
      document.title = `${nameOf(task)} · docmesh`;
      showPages(task);
      refill(aside, task, () => [fieldList(task, (name) => shown.showField(name)), card("Timeline", timeline(task.timeline)), card("Details", details(task))]);
      return [
        heading([h("bdi", nameOf(task)), badge(task.status)], summary(task), taskActions(task, () => refresh())),
        task.progress && whereabouts(task),
        task.error && failure(task),
      ];
    },
    pause: (task) => (task.ended ? 10_000 : 700),
    signal,
  });
  return [top, h("div.task", pages, aside)];
}

const card = (title, content) => h("section.card", h("h2", title), content);

const summary = (task) =>
  [task.docType.toUpperCase(), task.pageCount && counted(task.pageCount, "page"), visible(task.bizType), dateTime(task.createdAt)].filter(Boolean).join(" · ");

function failure({ error, status }) {
  return notice(status === "REJECTED" ? "warn" : "bad",
    h("p", h("code", error.code), " ", sentence(error.message)),
    status === "FAILED" && h("a", { href: link("dead-letters", { code: error.code }) }, "Dead letters like it"));
}

function whereabouts({ progress, run }) {
  const route = ["fetcher", "classifier", "ocr", "writer"];
  const here = progress.waitingFor === "order" ? route.length : route.indexOf(progress.waitingFor);
  return h("section.card.whereabouts", { "aria-label": "Where the task is now" },
    h("ol", route.map((stage, i) => h("li", { "aria-current": i === here && "step", "data-passed": i < here }, stages[stage].title))),
    h("p", run > 1 && `Run ${run}: `, progress.retryAt ? ["Waiting to be sent again at ", time(progress.retryAt)] : sentence(progress.description),
      progress.behindTaskId && [" ", h("a", { href: taskLink(progress.behindTaskId) }, "See the task ahead")]),
    progress.ocrPages > 0 && h("progress", { max: progress.ocrPages, value: progress.ocrPagesDone, "aria-label": "Pages recognised" }));
}

function fieldList(task, show) {
  const fields = Object.entries(task.fields).sort(([a], [b]) => a.localeCompare(b));
  if (!hasText(task) || !task.bizType) return null;
  if (!fields.length) {
    return card("Fields", h("p.muted", task.versions?.rules ? "The rules found no field." : `There are no rules for the business type ${visible(task.bizType)}.`));
  }
  return card("Fields", h("ul.fields", fields.map(([name, field]) => h("li",
    h("button", { type: "button", "data-key": `field ${name}`, disabled: !field.page, title: field.page > 0 && `Show it on page ${field.page}`, onclick: () => show(name) },
      h("span.muted", name),
      field.ambiguous ? h("span.warn", sentence(field.ambiguous), field.candidates.length > 0 && `: ${field.candidates.join(" or ")}`) : h("bdi", field.value))))));
}

function details(task) {
  const code = (text) => text && h("code", visible(text));
  return facts({
    "Task id": code(task.taskId),
    "Storage key": code(task.storageKey),
    "SHA-256": code(task.sha256),
    Batch: task.batchId && h("a", { href: link("tasks", { batchId: task.batchId }) }, visible(task.batchId)),
    "Order key": code(task.orderKey),
    Retries: task.retryCount && count(task.retryCount),
    Replays: task.replayCount && count(task.replayCount),
    Parsers: code(task.versions?.parser),
    OCR: code(task.versions?.ocr),
    Rules: code(task.versions?.rules),
  });
}
