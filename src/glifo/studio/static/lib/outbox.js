// Edits that the server has not saved yet. The browser keeps them, through an outage and a reload.

import { complain, copy, element } from "./dom.js";
import { Outage, request } from "./requests.js";

const PREFIX = "unsaved "; // with an item for each run of typing, two tabs never write over each other's

const stored = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX)).sort();
const edits = new Map(stored.map((name) => [name.slice(PREFIX.length), JSON.parse(localStorage.getItem(name))]));
let isOnlyHere = false;

export const hasUnsaved = () => edits.size > 0;

/** It takes the place of any earlier edit of its run. The names of runs sort by their age. */
export function post(run, edit) {
  edits.set(run, edit);
  try {
    localStorage.setItem(PREFIX + run, JSON.stringify(edit));
  } catch {
    isOnlyHere = true; // the storage is full
  }
}

export async function flush() {
  while (edits.size) {
    const [[run, edit]] = edits;
    const { page, accept, ...body } = edit;
    await request("PUT", `pages/${page}/runs/${run}`, { accept }, body).catch((error) => {
      if (error instanceof Outage) throw error;
      const rescue = element("button", { onclick: () => copy(body.typed, "what you typed") }, "Copy what you typed");
      complain({ message: `An edit was not saved: ${error.message}` }, rescue);
    });
    if (edits.get(run) !== edit) continue; // the run grew meanwhile
    edits.delete(run);
    localStorage.removeItem(PREFIX + run);
  }
  isOnlyHere = false;
}

addEventListener("beforeunload", (event) => isOnlyHere && event.preventDefault());
