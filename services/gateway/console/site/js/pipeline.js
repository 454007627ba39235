// The pipeline as a live picture, above the newest tasks.

import { get } from "./api.js";
import { h, svg } from "./dom.js";
import { count, counted, duration, rounded, sentence } from "./format.js";
import { live } from "./live.js";
import { heading, notice } from "./parts.js";
import { link } from "./router.js";
import { taskTable } from "./tasktable.js";

export const stages = {
  fetcher: { title: "Fetcher", job: "Downloads and verifies" },
  classifier: { title: "Classifier", job: "Finds the type, extracts text" },
  ocr: { title: "OCR", job: "Recognises scanned pages" },
  writer: { title: "Writer", job: "Finds fields, stores results" },
  "retry-scheduler": { title: "Retry scheduler", job: "Sends failed work back when it is due" },
  "dlq-archiver": { title: "Dead-letter archiver", job: "Keeps what cannot be done" },
};

export function pipelineView({ signal }) {
  const [picture] = live({ load: () => get("pipeline", {}, signal), render: drawPipeline, pause: () => 2000, signal });
  const [newest] = live({
    load: () => Promise.all([get("tasks", { pageSize: 6 }, signal), get("dead-letter-causes", {}, signal)]),
    render: ([{ tasks }, { causes }]) => [openLetters(causes), h("div.subheading", h("h2", "Newest tasks"), h("a", { href: link("tasks") }, "All tasks")), taskTable(tasks)],
    pause: () => 2000, signal,
  });
  return [heading("Pipeline", "Live, over all replicas. The rate covers the last minute; p95, failures and the bars cover the last five."), picture, newest];
}

function openLetters(causes) {
  const total = causes.reduce((sum, cause) => sum + cause.count, 0);
  return total > 0 && notice("warn",
    h("p", h("strong", counted(total, "open dead letter")), ": ", causes.slice(0, 4).map((cause) => `${count(cause.count)} ${cause.code}`).join(", "), causes.length > 4 && ", …"),
    h("a", { href: link("dead-letters") }, "Review"));
}

function drawPipeline({ stages: reports, warnings }) {
  return [
    warnings.map((warning) => notice("warn", h("p", sentence(warning)))),
    h("div.pipeline",
      h("div.bypass", h("span", "text pages skip OCR")),
      h("div.fallout", h("span", "failures, from any stage")),
      reports.map(drawStage)),
  ];
}

function stateOf(lag, activity) {
  if (lag === null || !activity) return ["unknown", "Unknown"];
  if (lag > 0) return activity.rate > 0 ? ["working", "Working"] : ["waiting", "Waiting"];
  return activity.history.slice(-2).some(Number) ? ["working", "Working"] : ["idle", "Idle"];
}

function drawStage({ stage, lag: lags, activity }) {
  const topics = Object.entries(lags);
  const lag = topics.length ? topics.reduce((sum, [, messages]) => sum + Number(messages), 0) : null;
  const [state, stateName] = stateOf(lag, activity);
  const failures = activity && Number(activity.failed) + Number(activity.retried);
  const figure = (name, value, title, alarming) => h("div", { title, "data-figure": name, "data-alarming": alarming }, h("dt", name), h("dd", value || "–"));
  return h("section.card.stage", { "data-stage": stage, "data-state": state, "aria-label": stages[stage].title },
    h("header", h("h2", stages[stage].title),
      h("span.state", { title: state === "waiting" && "There is work, and none was finished in the last minute. If this lasts, check that a replica runs." }, stateName)),
    h("p.muted", stages[stage].job),
    h("dl",
      figure("Lag", lag !== null && count(lag), topics.map(([topic, messages]) => `${topic}: ${count(messages)}`).join("\n")),
      figure("Rate", activity && (activity.rate > 0 && activity.rate < 1 ? `${rounded(activity.rate * 60)}/min` : `${rounded(activity.rate)}/s`), "Messages finished"),
      figure("p95", activity?.p95 && duration(parseFloat(activity.p95)), "From polling a message to its outcome"),
      figure("Failures", activity && count(failures), activity && `${counted(activity.failed, "dead letter")}, ${count(activity.retried)} sent for a retry`, failures > 0)),
    bars(activity));
}

function bars(activity) {
  const history = activity?.history.map(Number) ?? [];
  const most = Math.max(1, ...history);
  return svg("svg.bars", { viewBox: "0 0 60 20", preserveAspectRatio: "none", role: "img", "aria-label": `${counted(activity?.messages ?? 0, "message")} in five minutes` },
    history.map((messages, step) => {
      const height = messages && Math.max(1, (20 * messages) / most);
      return svg("rect", { x: step, y: 20 - height, width: 0.75, height });
    }));
}
