// The buttons of a task's page.

import { download, may, post, taskPath } from "./api.js";
import { h } from "./dom.js";
import { action, dialog, toast } from "./feedback.js";
import { nameOf } from "./format.js";
import { current, go, link } from "./router.js";

export const hasText = (task) => task.status === "SUCCESS" || task.status === "REJECTED";

export function taskActions(task, refresh) {
  const { taskId } = task;
  const name = nameOf(task).split("/").at(-1);
  const saveResult = (format, extension) => () => download(`${taskPath(taskId)}/result`, { format }, `${name}.${extension}`);
  const order = (verb, done) => async () => {
    await post(`bulk/${verb}`, { taskId });
    toast(done);
    await refresh();
  };
  async function remove() {
    const body = [h("p", h("strong", h("bdi", nameOf(task)))), h("p", "Its text, its fields and any uploaded copy are removed for good.")];
    if (!await dialog({ title: "Delete this task?", body, verb: "Delete", danger: true })) return;
    await post("bulk/delete", { taskId });
    toast("The task is deleted.");
    if (current().id === taskId) go(link("tasks"));
  }
  return h("div.actions",
    h("div.joined", { role: "group", "aria-label": "Download" },
      action("Download", () => download(`${taskPath(taskId)}/file`, {}, name)),
      hasText(task) && [action("Text", saveResult("text", "txt")), action("Markdown", saveResult("markdown", "md")), action("JSON", saveResult("json", "json"))]),
    may("admin") && [
      task.ended ? action("Reprocess", order("reprocess", "The task runs again.")) : action("Cancel", order("cancel", "The task is cancelled.")),
      action("Delete", remove),
    ]);
}
