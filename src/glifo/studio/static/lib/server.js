// Keeping in step with the server, which holds all the work.

import { $, showError, element, clearErrors } from "./dom.js";
import { flush, hasUnsaved } from "./outbox.js";
import { Outage, ask, request } from "./requests.js";

const BUSY_POLL_MILLISECONDS = 300;
const IDLE_POLL_MILLISECONDS = 2000; // for what another tab does

export let state;
const listeners = [];
let queue = Promise.resolve();
let pollTimer;
let isRefreshDue = false;

export const onState = (listener) => listeners.push(listener);

/** Do things one after another, each once all that was typed before it is saved. */
export function inTurn(work, inOutage = () => {}) {
  const fail = (error) => {
    if (!(error instanceof Outage)) return showError(error);
    $("outage").textContent = `${error.message}. ${hasUnsaved() ? "This browser keeps your edits, and saves them as soon as it can." : ""}`;
    inOutage();
  };
  const proceed = async (refusal) => {
    await work();
    if (refusal) throw refusal;
  };
  return (queue = queue.then(flush).then(proceed).catch(fail).catch(showError).finally(poll));
}

/** Do what the user asked for, and show the state after it, whether or not it worked. */
export function act(work, inOutage) {
  clearErrors();
  return inTurn(async () => {
    try {
      await work();
    } finally {
      await refresh();
    }
  }, inOutage);
}

export async function refresh() {
  state = await ask("GET", "state");
  $("outage").textContent = "";
  await Promise.all(listeners.map((listener) => listener()));
}

/** However many ask while it waits for its turn, it happens once. */
export function refreshSoon() {
  if (isRefreshDue) return;
  isRefreshDue = true;
  queue = queue.then(() => (isRefreshDue = false));
  inTurn(refresh);
}

function poll() {
  const isBusy = hasUnsaved() || state?.pages.some((page) => page.due) || state?.teaching?.status === "running";
  clearTimeout(pollTimer);
  if (isBusy || !document.hidden) pollTimer = setTimeout(refreshSoon, isBusy ? BUSY_POLL_MILLISECONDS : IDLE_POLL_MILLISECONDS);
}

export async function download(name, ...details) {
  const href = URL.createObjectURL(await (await request("GET", ...details)).blob());
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

addEventListener("focus", refreshSoon);
addEventListener("visibilitychange", refreshSoon);
