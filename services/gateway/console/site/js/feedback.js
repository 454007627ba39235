// Dialogs, toasts, and buttons that wait for their work.

import { h } from "./dom.js";
import { sentence } from "./format.js";

export function toast(message, tone = "good") {
  const dismiss = () => shown.remove();
  const shown = h("div.toast", { "data-tone": tone }, h("span", message), h("button.quiet", { "aria-label": "Dismiss", onclick: dismiss }, "×"));
  document.querySelector("#toasts").append(shown);
  if (tone === "good") setTimeout(dismiss, 5000);
}

// Resolves to whether the user chose the verb. Without a verb there is only a button to close.
export function dialog({ title, body, verb, danger }) {
  const box = h("dialog", { "aria-label": title }, h("h2", title), h("div.body", body),
    h("div.actions",
      h("button", { autofocus: true, onclick: () => box.close() }, verb ? "Go back" : "Close"),
      verb && h(danger ? "button.danger" : "button.primary", { onclick: () => box.close("yes") }, verb)));
  document.body.append(box);
  box.showModal();
  return new Promise((resolve) => box.addEventListener("close", () => {
    box.remove();
    resolve(box.returnValue === "yes");
  }));
}

// A button that ignores clicks while its work runs, and reports a failure. Unlike a disabled one, it keeps the focus.
export function action(label, work, key = label) {
  const button = h("button", { type: "button", "data-key": key, async onclick() {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      if (error.name !== "AbortError") toast(sentence(error.message), "bad");
    }
    button.ariaBusy = null;
  } }, label);
  return button;
}
