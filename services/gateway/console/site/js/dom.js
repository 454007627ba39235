// Builds elements. Strings only ever become text nodes and attribute values, never markup.

// h("a.quiet", {href}, "text"): a tag with classes, optional attributes, then children.
// An attribute that starts with "on" is a listener. Absent values and children are left out.
export const h = (...parts) => build("http://www.w3.org/1999/xhtml", ...parts);
export const svg = (...parts) => build("http://www.w3.org/2000/svg", ...parts);

function build(namespace, selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  append(element, children);
  return element;
}

const isPresent = (value) => value !== undefined && value !== null && value !== false;

function append(parent, children) {
  for (const child of children.flat(Infinity)) if (isPresent(child)) parent.append(child);
}

// Replaces the children. The keyboard's focus moves to the new element with the same link or data-key.
export function fill(parent, ...children) {
  const keyOf = (element) => element.dataset?.key ?? element.getAttribute("href");
  const key = parent.contains(document.activeElement) ? keyOf(document.activeElement) : null;
  parent.replaceChildren();
  append(parent, children);
  if (key) [...parent.querySelectorAll("[data-key], [href]")].find((element) => keyOf(element) === key)?.focus({ preventScroll: true });
}

const shown = new WeakMap();

// Fills parent from data, unless it shows that data already: a refresh must not undo a selection.
export function refill(parent, data, render) {
  const snapshot = JSON.stringify(data);
  if (shown.get(parent) === snapshot) return;
  shown.set(parent, snapshot);
  fill(parent, render(data));
}

// Calls the action for a key that is pressed outside fields and dialogs.
export function shortcuts(actions, signal) {
  addEventListener("keydown", (event) => {
    const busy = event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, textarea, dialog");
    if (busy || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }, { signal });
}
