// Keeps part of a view up to date.

import { h, fill, refill } from "./dom.js";
import { loading, problem } from "./parts.js";

// Returns an element that shows render(await load()), and a function that loads it again at once.
// It loads again after pause(data) milliseconds while the tab is in view. After a failure the last
// data stays, dimmed, under the cause.
export function live({ load, render, pause, signal }) {
  const trouble = h("div");
  const content = h("div.live", loading());
  let timer, latest = 0, loaded = false;

  async function refresh() {
    clearTimeout(timer);
    if (signal.aborted) return;
    const turn = ++latest;
    const overtaken = () => turn !== latest || signal.aborted;
    let wait = 5000;
    try {
      const data = await load();
      if (overtaken()) return;
      refill(content, data, render);
      refill(trouble, null, () => null);
      content.classList.remove("stale");
      loaded = true;
      wait = pause(data);
    } catch (error) {
      if (overtaken()) return;
      refill(trouble, error.message, () => problem(error, refresh));
      content.classList.add("stale");
      if (!loaded) fill(content);
    }
    if (wait) timer = setTimeout(() => document.hidden || refresh(), wait);
  }

  document.addEventListener("visibilitychange", () => document.hidden || refresh(), { signal });
  refresh();
  return [h("div.stack", trouble, content), refresh];
}

// Returns a function that gives a signal, and ends the one that it gave before.
export function successive(parent) {
  let last;
  return () => {
    last?.abort();
    last = new AbortController();
    return AbortSignal.any([parent, last.signal]);
  };
}
