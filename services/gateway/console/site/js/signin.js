// Asks for a token.

import { keepToken } from "./api.js";
import { h } from "./dom.js";
import { labelled, problem } from "./parts.js";

export function signInView(refusal, proceed) {
  const secret = h("input", {
    type: "password", name: "token", required: true, autofocus: true, autocomplete: "current-password",
    pattern: "\\s*[!-~]+\\s*", title: "A token has only ASCII letters, digits and punctuation.",
  });
  const stay = h("input", { type: "checkbox" });
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(secret.value.trim(), stay.checked);
    proceed();
  };
  return h("form.card.sign-in", { onsubmit },
    h("img", { src: "icon.svg", alt: "", width: 40, height: 40 }),
    h("h1", "Sign in to docmesh"),
    refusal && problem(refusal),
    labelled("Token", secret),
    h("label.check", stay, "Stay signed in on this device"),
    h("button.primary", "Sign in"),
    h("p.muted", "In a checkout, ", h("code", "make -s env"), " prints DOCMESH_TOKEN. An administrator makes others with ", h("code", "docmesh token create"), "."));
}
