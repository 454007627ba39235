// A task's history.

import { h } from "./dom.js";
import { duration, secondsBetween, sentence } from "./format.js";
import { time } from "./parts.js";

// A long scan has an event for each of its jobs. This many of one kind in a row are shown.
const longestStreak = 3;

export function timeline(events) {
  if (!events.length) return h("p.muted", "Nothing has happened yet.");
  const severalRuns = events[0].run !== events.at(-1).run;
  const streaks = [];
  events.forEach((event, i) => {
    const before = events[i - 1]?.run === event.run ? events[i - 1] : null;
    if (before?.kind !== event.kind) streaks.push([]);
    streaks.at(-1).push(h("li", { "data-ending": event.kind === "ended" && event.detail.match(/^[A-Z]*/)[0] },
      severalRuns && !before && h("h3", `Run ${event.run}`),
      h("div", h("strong", sentence(event.kind)), h("span.muted", event.actor),
        h("span.muted.when", before && `+${duration(secondsBetween(before.at, event.at))} · `, time(event.at))),
      event.detail && h("p.muted", event.detail)));
  });
  return h("ol.timeline", streaks.map((streak) => (streak.length <= longestStreak ? streak : [
    streak[0],
    h("li", h("details", h("summary.muted", `${streak.length - 2} more like it`), h("ol", streak.slice(1, -1)))),
    streak.at(-1),
  ])));
}
