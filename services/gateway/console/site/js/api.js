// Calls the gateway's public API with the user's token.

import { queryOf } from "./router.js";

const tokenKey = "docmesh.token";

// What the token may do and what the gateway goes by, from /v1/session. No view is shown before it has come.
export const session = { scopes: [] };
export const may = (scope) => session.scopes.includes(scope);

export const token = () => sessionStorage.getItem(tokenKey) ?? localStorage.getItem(tokenKey);

export function keepToken(secret, beyondThisTab) {
  (beyondThisTab ? localStorage : sessionStorage).setItem(tokenKey, secret);
}

export function forgetToken() {
  sessionStorage.removeItem(tokenKey);
  localStorage.removeItem(tokenKey);
}

// A failed call. Its reason is the API's word for the cause.
export class Refusal extends Error {
  constructor(status, body) {
    super(body?.message ?? (status ? `The gateway answered with status ${status}.` : "The gateway cannot be reached."));
    this.status = status;
    this.reason = body?.details?.[0]?.reason;
  }
}

function refuse(status, body) {
  const refusal = new Refusal(status, body);
  if (status === 401) dispatchEvent(new CustomEvent("token-refused", { detail: refusal }));
  return refusal;
}

const address = (path, query) => `../v1/${path}${queryOf(query)}`;

// Decodes a bytes field.
export const bytesOf = (base64 = "") => Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));

export const taskPath = (id) => `tasks/${encodeURIComponent(id)}`;

async function send(path, query, options) {
  const response = await fetch(address(path, query), { ...options, headers: { Authorization: `Bearer ${token()}` } }).catch((error) => {
    throw error.name === "AbortError" ? error : new Refusal(0);
  });
  if (!response.ok) throw refuse(response.status, await response.json().catch(() => null));
  return response;
}

export const get = async (path, query, signal) => (await send(path, query, { signal })).json();
export const post = async (path, body) => (await send(path, {}, { method: "POST", body: JSON.stringify(body) })).json();

// Saves a response as a file. Its type is dropped, so that the browser never shows it in this origin.
export async function download(path, query, name) {
  const content = await (await send(path, query)).blob();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content.slice(0, content.size, "application/octet-stream"));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Only XMLHttpRequest reports how much of a body has left.
export function upload(file, options, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", address("documents", options));
    request.setRequestHeader("Authorization", `Bearer ${token()}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded);
    request.onloadend = () => (request.status === 200 ? resolve(request.response) : reject(refuse(request.status, request.response)));
    request.send(file);
  });
}
