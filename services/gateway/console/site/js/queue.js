// The files on their way in. The queue goes on while the user looks at other views.

import { may, post, session, upload } from "./api.js";
import { bytes } from "./format.js";

const uploadsAtOnce = 3;

// An item's step is queued, sending, refused, accepted, ended (it then has a task) or deleted.
export const items = [];
export const changes = new EventTarget();
const changed = () => changes.dispatchEvent(new Event("change"));

const queued = [];
let senders = 0, following = false;

const randomHex = (length) => Array.from(crypto.getRandomValues(new Uint8Array(length)), (byte) => byte.toString(16).padStart(2, "0")).join("");

// The files of one call are a batch. Their ids are chosen here, so that trying again never makes a second task.
export function add(files, bizType) {
  const batchId = `console-${new Date().toISOString().slice(0, 10)}-${randomHex(3)}`;
  for (const { file, name } of files) {
    const item = { file, options: { taskId: randomHex(12), fileName: name, bizType, batchId } };
    items.push(item);
    enqueue(item);
  }
}

export function enqueue(item) {
  Object.assign(item, { step: "queued", sent: 0, error: null });
  queued.push(item);
  if (senders < uploadsAtOnce) send();
  changed();
}

async function send() {
  senders++;
  for (let item; (item = queued.shift()); changed()) {
    item.step = "sending";
    try {
      if (item.file.size > Number(session.maxBytes)) throw new Error(`The file is larger than the limit of ${bytes(session.maxBytes)}.`);
      await upload(item.file, item.options, (sent) => {
        item.sent = sent;
        changed();
      });
      item.step = "accepted";
      follow();
    } catch (error) {
      Object.assign(item, { step: "refused", error });
    }
  }
  senders--;
}

async function follow() {
  if (following || !may("read")) return;
  following = true;
  for (let open; (open = items.filter((item) => item.step === "accepted").slice(0, 1000)).length; changed()) {
    const byId = new Map(open.map((item) => [item.options.taskId, item]));
    try {
      const { ended, deletedTaskIds } = await post("bulk/wait", { taskIds: [...byId.keys()], wait: "1s" });
      for (const task of ended) Object.assign(byId.get(task.taskId), { step: "ended", task });
      for (const id of deletedTaskIds) byId.get(id).step = "deleted";
    } catch (error) {
      if (error.status === 401) break;
      await new Promise((resolve) => setTimeout(resolve, 3000));
    }
  }
  following = false;
}

addEventListener("beforeunload", (event) => senders > 0 && event.preventDefault());
