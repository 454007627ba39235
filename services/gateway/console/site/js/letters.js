// Dead letters, grouped by cause, with replay and discard.

import { bytesOf, get, may, post, session } from "./api.js";
import { fill, h } from "./dom.js";
import { action, dialog, toast } from "./feedback.js";
import { count, counted, nameOf, sentence, visible } from "./format.js";
import { live, successive } from "./live.js";
import { paged } from "./paged.js";
import { empty, facts, heading, labelled, select, table, time } from "./parts.js";
import { remember, taskLink } from "./router.js";

const states = {
  open: "Open", replaying: "Replaying", resolved: "Resolved", failed_again: "Failed again",
  resent: "Resent", discarded: "Discarded", superseded: "Superseded", all: "All",
};

export function lettersView({ query, signal }) {
  const chosen = { state: query.get("state") ?? "", code: query.get("code"), stage: query.get("stage") };
  const nextSignal = successive(signal);
  const letters = h("div.stack");
  let refreshLetters, shownCause;

  const refresh = () => Promise.all([refreshCauses(), refreshLetters?.()]);
  const [causes, refreshCauses] = live({
    load: async () => ({ ...(await get("dead-letter-causes", { state: chosen.state }, signal)), chosen }),
    render({ causes: found }) {
      const picked = found.find(({ code, stage }) => code === chosen.code && (!chosen.stage || stage === chosen.stage)) ?? found[0];
      showLetters(picked);
      if (!picked) return chosen.state ? empty("No dead letter is in this state") : empty("No open dead letters", "Work that fails for good is kept here, with its cause.");
      return h("ul.causes", found.map((cause) => h("li.card", { "aria-current": cause === picked && "true" },
        h("button.pick", { "data-key": cause.stage + cause.code, onclick: () => choose({ code: cause.code, stage: cause.stage }) },
          h("strong.tally", count(cause.count)),
          h("span", h("code", cause.code), h("span.muted", ` at the ${cause.stage}`), h("span.example", sentence(cause.example)))),
        !chosen.state && orders({ code: cause.code, stage: cause.stage, until: cause.until }, cause.count, refresh))));
    },
    pause: () => 3000, signal,
  });

  function choose(change) {
    remember(Object.assign(chosen, change));
    refreshCauses();
  }

  function showLetters(cause) {
    const key = JSON.stringify([chosen.state, cause?.code, cause?.stage]);
    if (key === shownCause) return refreshLetters?.();
    shownCause = key;
    const listing = nextSignal();
    let list;
    [list, refreshLetters] = cause ? letterList(cause, chosen.state, refresh, listing) : [];
    fill(letters, cause && h("div.subheading", h("h2", "Letters with the cause ", h("code", cause.code))), list);
  }

  return [
    heading("Dead letters", "Put the cause right, then replay. Discarding leaves a task as it is.",
      h("div", { onchange: (event) => choose({ state: event.target.value === "open" ? "" : event.target.value }) }, labelled("State", select("state", states, chosen.state)))),
    causes, letters,
  ];
}

function letterList({ code, stage }, state, refresh, signal) {
  return paged({
    async load(pageToken) {
      const found = await get("dead-letters", { "filter.code": code, "filter.stage": stage, state, pageSize: 25, pageToken }, signal);
      const taskIds = found.letters.filter((letter) => letter.run > 0).map((letter) => letter.taskId);
      const { tasks } = taskIds.length ? await get("tasks", { taskIds }, signal) : { tasks: [] };
      return { ...found, names: tasks.map((task) => [task.taskId, nameOf(task)]) };
    },
    render({ letters, names }) {
      const named = new Map(names);
      return table(["Task", "Why", "State", "Archived", ""], letters.map((letter) => h("tr",
        h("td.name", letter.run > 0
          ? h("a", { href: taskLink(letter.taskId) }, named.get(letter.taskId) ?? visible(letter.taskId))
          : ["A refused message ", h("code", visible(letter.taskId))]),
        h("td.wide.muted", sentence(letter.error.message)),
        h("td.muted", states[letter.state]),
        h("td.muted", time(letter.createdAt)),
        h("td", h("div.actions", action("Record", () => showRecord(letter.id), `record ${letter.id}`), letter.state === "open" && orders({ ids: [letter.id] }, 1, refresh))))));
    },
    pause: () => 0, signal,
  });
}

async function showRecord(id) {
  const { record, attempts } = await get(`dead-letters/${id}`);
  const decode = (base64) => new TextDecoder().decode(bytesOf(base64));
  await dialog({
    title: `Dead letter ${id}`,
    body: [
      facts({ Topic: record.topic, Partition: String(record.partition), Offset: record.offset, Key: visible(decode(record.key)), Attempts: String(attempts) }),
      h("pre", decode(record.value).split("\n").map(visible).join("\n")),
    ],
  });
}

// Buttons that replay or discard the open letters that a filter chooses.
function orders(filter, number, refresh) {
  const all = filter.ids ? "" : " all";
  const order = (verb, done, consequence, options) => action(verb + all, async () => {
    const harmless = verb === "Replay" && number === 1;
    if (!harmless && !await dialog({ title: `${verb} ${counted(number, "dead letter")}?`, body: h("p", consequence), verb, danger: verb === "Discard" })) return;
    const changes = [];
    try {
      for (let pageToken; pageToken !== "";) {
        const response = await post(`bulk/${verb.toLowerCase()}`, { ...options, filter, pageToken });
        changes.push(...response.letters);
        pageToken = response.nextPageToken;
      }
    } finally {
      await refresh();
    }
    const skipped = changes.filter((change) => change.skipped);
    const report = `${counted(changes.length - skipped.length, "dead letter")} ${done}.`;
    if (skipped.length) toast(`${report} ${count(skipped.length)} skipped: ${skipped[0].skipped}.`, "warn");
    else toast(report);
  }, [verb, filter.ids, filter.stage, filter.code].join(" "));
  return may("admin") && h("div.actions",
    order("Replay", "replayed",
      `Each failed task starts a new run, and each refused message returns to its topic, at ${session.usualRate} a second.`, { rate: session.usualRate }),
    order("Discard", "discarded", "They can no longer be replayed. Their tasks stay as they are."));
}
