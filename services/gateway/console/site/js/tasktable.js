// A table of tasks.

import { may } from "./api.js";
import { h } from "./dom.js";
import { count, duration, nameOf, secondsBetween, visible } from "./format.js";
import { badge, empty, table, time } from "./parts.js";
import { link, taskLink } from "./router.js";

export function taskTable(tasks) {
  if (!tasks.length) {
    return empty("No tasks yet", may("submit") && [h("a", { href: link("upload") }, "Upload a file"), ", or "], "run ", h("code", "docmesh submit FOLDER"), ".");
  }
  return table(["File", "Status", "Type", "Pages", "Business type", "Batch", "Created", "Took"], tasks.map((task) => h("tr",
    h("td.name", h("a", { href: taskLink(task.taskId), title: nameOf(task) }, nameOf(task))),
    h("td", badge(task.ended || task.status === "NEW" ? task.status : "PROCESSING"), task.error && h("code.cause", { title: task.error.message }, task.error.code)),
    h("td.muted", task.docType),
    h("td.muted", task.pageCount > 0 && count(task.pageCount)),
    h("td.muted.clipped", visible(task.bizType)),
    h("td.clipped", task.batchId && h("a.muted", { href: link("tasks", { batchId: task.batchId }) }, visible(task.batchId))),
    h("td.muted", time(task.createdAt)),
    h("td.muted", task.ended && task.run === 1 && duration(secondsBetween(task.createdAt, task.finishedAt))))));
}
