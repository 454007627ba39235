// A list that the API gives a page at a time.

import { h } from "./dom.js";
import { action } from "./feedback.js";
import { live } from "./live.js";

// Like live, with buttons that turn the pages. load takes a page token, and gives a response with the next one.
export function paged({ load, render, pause, signal }) {
  const tokens = [""];
  const turn = (change) => async () => {
    change();
    await refresh();
    element.scrollIntoView({ block: "nearest" });
  };
  const [element, refresh] = live({
    load: async () => ({ ...(await load(tokens.at(-1))), depth: tokens.length }),
    render: (response) => [
      render(response),
      (response.depth > 1 || response.nextPageToken !== "") && h("div.actions",
        response.depth > 1 && action("Previous", turn(() => tokens.splice(response.depth - 1))),
        response.nextPageToken && action("Next", turn(() => tokens.splice(response.depth, 1, response.nextPageToken)))),
    ],
    pause, signal,
  });
  return [element, refresh];
}
