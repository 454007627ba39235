// Signs the user in, and shows the view that the address names.

import { forgetToken, get, may, session, token } from "./api.js";
import { fill, h, shortcuts } from "./dom.js";
import { lettersView } from "./letters.js";
import { empty, loading, problem } from "./parts.js";
import { pipelineView } from "./pipeline.js";
import { arrive, current, go, link } from "./router.js";
import { searchView } from "./search.js";
import { signInView } from "./signin.js";
import { taskView } from "./task.js";
import { tasksView } from "./tasks.js";
import { setUpTheme } from "./theme.js";
import { acceptDrops, uploadView } from "./upload.js";

// A view takes {id, query, signal} and returns its elements. The signal ends when the user leaves it.
const sections = new Map([
  ["", { title: "Pipeline", scope: "read", view: pipelineView }],
  ["tasks", { title: "Tasks", scope: "read", view: (route) => (route.id ? taskView(route) : tasksView(route)) }],
  ["search", { title: "Search", scope: "read", view: searchView }],
  ["dead-letters", { title: "Dead letters", scope: "read", view: lettersView }],
  ["upload", { title: "Upload", scope: "submit", view: uploadView }],
]);

const main = document.querySelector("main");
const bar = document.querySelector("#bar");
const search = document.querySelector("#search");
let leaving = new AbortController();

function show(title, view) {
  leaving.abort();
  leaving = new AbortController();
  document.title = `${title} · docmesh`;
  try {
    fill(main, view(leaving.signal));
  } catch (error) {
    fill(main, problem(error));
  }
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

function showRoute() {
  if (bar.hidden) return;
  show("Console", (signal) => {
    const route = arrive();
    const section = sections.get(route.section);
    for (const tab of bar.querySelectorAll("nav a")) tab.ariaCurrent = tab.dataset.section === route.section ? "page" : null;
    search.elements.q.value = route.section === "search" ? route.query.get("q") : "";
    if (!section) return empty("There is no such page", h("a", { href: link("") }, "Go to the pipeline"));
    document.title = `${section.title} · docmesh`;
    if (!may(section.scope)) return empty("Not for this token", `This page needs the scope ${section.scope}, which token ${session.name} lacks.`);
    return section.view({ ...route, signal });
  });
}

function askForToken(refusal) {
  forgetToken();
  bar.hidden = true;
  show("Sign in", () => signInView(refusal, start));
}

async function start() {
  if (!token()) return askForToken();
  show("Console", loading);
  try {
    Object.assign(session, await get("session"));
  } catch (error) {
    if (error.status !== 401) show("Console", () => problem(error, start));
    return;
  }
  for (const element of bar.querySelectorAll("[data-scope]")) element.hidden = !may(element.dataset.scope);
  document.querySelector("#sign-out").title = `Signed in as ${session.name} (${session.scopes.join(", ")})`;
  bar.hidden = false;
  if (!may("read") && !location.hash) history.replaceState(null, "", link("upload"));
  showRoute();
}

addEventListener("hashchange", showRoute);
// Calls that were under way are refused too, and must not wipe the form.
addEventListener("token-refused", (event) => token() && askForToken(event.detail));
document.querySelector("#sign-out").addEventListener("click", () => {
  forgetToken();
  location.reload();
});
search.addEventListener("submit", (event) => {
  event.preventDefault();
  const { section, query } = current();
  go(link("search", { ...(section === "search" && Object.fromEntries(query)), q: search.elements.q.value.trim() }));
});
shortcuts({ "/": () => { search.elements.q.focus(); search.elements.q.select(); } });
setUpTheme(document.querySelector("#theme"));
acceptDrops();
start();
