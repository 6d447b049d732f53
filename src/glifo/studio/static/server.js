// Talking to the server, which holds all the work. The page holds only what is selected.

import { complain, count, element, toast, visible } from "./dom.js";

const POLL_MILLISECONDS = 400;
const MAX_UPLOAD_MEGABYTES = 256;

export let state;
const listeners = [];
let queue = Promise.resolve();
let pollTimer;

/** `body` is a Blob, or a value to send as JSON. */
export async function request(method, path, query = {}, body = undefined) {
  if (body?.size > MAX_UPLOAD_MEGABYTES * 2 ** 20) {
    // The server refuses it too, but a browser that is still sending never hears why.
    throw new Error(`${body.name}: over the limit of ${MAX_UPLOAD_MEGABYTES} MB for an upload; use the command line`);
  }
  const content = body instanceof Blob ? { body } : { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, { method, ...content }).catch(() => {
    throw new Error("The studio does not answer. Start `glifo studio` again and reload: your work is saved.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The studio failed (${response.status}); its terminal says why.`);
}

export const ask = async (...details) => (await request(...details)).json();

/** Do things one after another, so that a fast typist's next key sees the result of the last. */
export const inTurn = (work) => (queue = queue.then(work).catch(complain));

/** The listener hears of each new state, and whether it follows a change by the user. */
export const onState = (listener) => listeners.push(listener);

export const isUnread = (page) => page.doubts === null && !page.error;

export async function refresh(changed = true) {
  state = await ask("GET", "state");
  await Promise.all(listeners.map((listener) => listener(changed)));
  clearTimeout(pollTimer);
  if (state.pages.some(isUnread) || state.teaching?.status === "running") {
    pollTimer = setTimeout(() => inTurn(() => refresh(false)), POLL_MILLISECONDS);
  }
}

/** Ask for a change, and show the state after it, whether or not it was made. */
export async function change(...details) {
  try {
    return await ask(...details);
  } finally {
    await refresh();
  }
}

export async function correct(correction) {
  const { changed } = await change("POST", "corrections", {}, correction);
  const glyphs = count(changed, "glyph");
  if (correction.scope === "line") toast("Line saved");
  else if (!changed) toast(`Accepted as ${visible(correction.text)}`);
  else toast(correction.text.trim() ? `Changed ${glyphs} to ${correction.text}` : `Removed ${glyphs}`);
}

export async function download(name, ...details) {
  const href = URL.createObjectURL(await (await request("GET", ...details)).blob());
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
