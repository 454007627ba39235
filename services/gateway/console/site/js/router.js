// Keeps all that a view shows in the address's fragment, so that any view can be shared as a link.

// An array repeats its parameter, and empty values are left out.
export function queryOf(values = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) {
    for (const one of [value].flat()) if (one) query.append(name, one);
  }
  return query.size ? `?${query}` : "";
}

export const link = (section, query) => `#/${section}${queryOf(query)}`;
export const taskLink = (id, query) => link(`tasks/${encodeURIComponent(id)}`, query);

export function current() {
  const [, section, id, query] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)(.*)$/s);
  return { section, id: decodeURIComponent(id), query: new URLSearchParams(query) };
}

// The address of the view on the screen.
let shown;

// Returns the route whose view is about to be shown.
export function arrive() {
  shown = location.hash;
  return current();
}

// Notes a view's state in the address, without showing the view anew.
export function remember(query) {
  // The browser changes the address at once and tells of it later. In between, the old view still runs.
  if (location.hash !== shown) return;
  history.replaceState(null, "", (shown.split("?")[0] || "#/") + queryOf(query));
  shown = location.hash;
}

export function go(address) {
  if (location.hash === address) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}
