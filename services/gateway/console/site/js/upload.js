// Takes files and folders by drop or by choice, and shows how far they are.

import { may, session } from "./api.js";
import { fill, h } from "./dom.js";
import { action, dialog, toast } from "./feedback.js";
import { bizTypeInput } from "./filters.js";
import { bytes, count, counted, sentence, visible } from "./format.js";
import { badge, heading, labelled, table } from "./parts.js";
import { add, changes, enqueue, items } from "./queue.js";
import { current, go, link, taskLink } from "./router.js";

const rowsShown = 100;
let bizType = "";

const bizTypeField = () =>
  h("div", { oninput: (event) => { bizType = event.target.value.trim(); } }, labelled("Business type", bizTypeInput(bizType, "None: text only")));

export function uploadView({ signal }) {
  const choose = (event) => {
    add([...event.target.files].map((file) => ({ file, name: file.name })), bizType);
    event.target.value = "";
  };
  const progress = h("div.stack", drawQueue());
  let timer;
  changes.addEventListener("change", () => {
    timer ??= setTimeout(() => {
      timer = null;
      fill(progress, drawQueue());
    }, 200);
  }, { signal });
  return [
    heading("Upload", "The business type names the rules that find a document's fields."),
    h("div.filters", bizTypeField()),
    h("label.drop",
      h("input.unseen", { type: "file", multiple: true, onchange: choose }),
      h("strong", "Drop files or folders here, or ", h("u", "choose files")),
      h("span.muted", `PDF, Office, OFD, pictures, mail and ZIP, up to ${bytes(session.maxBytes)} each`)),
    progress,
  ];
}

function drawQueue() {
  if (!items.length) return null;
  const at = (...steps) => items.filter((item) => steps.includes(item.step));
  const refused = at("refused"), unsent = at("queued", "sending");
  const rows = items.length > rowsShown ? [...at("sending"), ...refused, ...at("ended", "accepted").reverse()].slice(0, rowsShown) : items.toReversed();
  const ended = at("ended", "deleted").length;
  return [
    h("div.card.batch",
      h("strong", `${count(items.length - unsent.length - refused.length)} of ${counted(items.length, "file")} sent`),
      h("progress", { max: items.length, value: items.length - unsent.length, "aria-label": "Files sent" }),
      may("read") && [h("span.muted", `${count(ended)} ended`), h("a", { href: link("tasks", { batchId: items.at(-1).options.batchId }) }, "See the last batch")],
      refused.length > 0 && action(`Send ${counted(refused.length, "refused file")} again`, () => refused.forEach(enqueue), "again")),
    table(["File", "Size", "Business type", "Progress"], rows.map(drawItem)),
  ];
}

function drawItem({ file, options, step, sent, error, task }) {
  const name = visible(options.fileName);
  const progress = {
    queued: () => h("span.muted", "Waiting"),
    sending: () => h("progress", { max: file.size, value: sent, "aria-label": "Bytes sent" }),
    refused: () => h("span.bad", sentence(error.message)),
    accepted: () => (may("read") ? badge("PROCESSING") : `Accepted as ${options.taskId}`),
    ended: () => [badge(task.status), task.error && h("span.cause.muted", sentence(task.error.message))],
    deleted: () => h("span.muted", "Deleted"),
  };
  return h("tr",
    h("td.name", may("read") && (step === "accepted" || step === "ended") ? h("a", { href: taskLink(options.taskId) }, name) : name),
    h("td.muted", bytes(file.size)), h("td.muted", options.bizType), h("td.wide", progress[step]()));
}

// Lists a dropped file, or the documents in a dropped folder.
async function filesUnder(entry) {
  if (entry.isFile) return [{ file: await new Promise((...settle) => entry.file(...settle)), name: entry.fullPath.slice(1) }];
  const reader = entry.createReader(), litter = new RegExp(session.litterPattern, "i"), found = [];
  for (let some; (some = await new Promise((...settle) => reader.readEntries(...settle))).length;) {
    found.push(await Promise.all(some.filter((child) => !litter.test(child.name)).map(filesUnder)));
  }
  return found.flat(2);
}

// Takes a drop on any view. Left to the browser, it would open the file in the console's place.
export function acceptDrops() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const hover = (on) => document.body.classList.toggle("dragging", on);
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = may("submit") ? "copy" : "none";
    hover(may("submit"));
  });
  addEventListener("dragleave", (event) => event.relatedTarget || hover(false));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    hover(false);
    takeDrop([...event.dataTransfer.items]).catch((error) => toast(`The dropped files cannot be read: ${error.message}`, "bad"));
  });
}

async function takeDrop(dropped) {
  const files = (await Promise.all(dropped.filter((item) => item.kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry(), file = item.getAsFile();
    return entry?.isDirectory ? filesUnder(entry) : { file, name: file.name };
  }))).flat();
  if (!files.length) return toast("There are no files in that folder.", "bad");
  if (current().section !== "upload") {
    if (!await dialog({ title: `Upload ${counted(files.length, "file")}`, body: bizTypeField(), verb: "Upload" })) return;
    go(link("upload"));
  }
  add(files, bizType);
}
