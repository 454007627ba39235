// The list of tasks, newest first.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { filterForm } from "./filters.js";
import { count, duration } from "./format.js";
import { successive } from "./live.js";
import { paged } from "./paged.js";
import { badge, empty, heading } from "./parts.js";
import { link } from "./router.js";
import { taskTable } from "./tasktable.js";

export function tasksView({ query, signal }) {
  const results = h("div");
  const nextSignal = successive(signal);
  const form = filterForm(["name", "status", "errorCode", "bizType", "batchId", "from", "to"], query, (filter) => fill(results, taskList(filter, nextSignal())), signal);
  return [heading("Tasks"), form, results];
}

function taskList(filter, signal) {
  const filtered = Object.values(filter).some(Boolean);
  const [list] = paged({
    async load(pageToken) {
      const found = await get("tasks", { ...filter, pageSize: 50, pageToken }, signal);
      return { ...found, batch: filter.batchId && found.tasks.length ? await get(`batches/${encodeURIComponent(filter.batchId)}`, {}, signal) : null };
    },
    render: ({ tasks, batch }) => (filtered && !tasks.length
      ? empty("No task matches", h("a", { href: link("tasks") }, "Clear the filters"))
      : [batch && batchProgress(batch), taskTable(tasks)]),
    // A search by name may read the whole table, so it is not repeated for nothing.
    pause: ({ tasks }) => (tasks.some((task) => !task.ended) ? 2000 : !filtered && 5000),
    signal,
  });
  return list;
}

function batchProgress({ batchId, total, unfinished, counts, timeLeft }) {
  return h("div.card.batch",
    h("strong", `${count(total - unfinished)} of ${count(total)} ended`),
    h("progress", { max: total, value: total - unfinished, "aria-label": "The batch's progress" }),
    timeLeft && h("span.muted", `about ${duration(parseFloat(timeLeft))} left`),
    counts.map(({ status, errorCode, count: tasks }) =>
      h("a", { href: link("tasks", { batchId, status, errorCode }) }, badge(status), errorCode && h("code.cause", errorCode), ` ${count(tasks)}`)));
}
