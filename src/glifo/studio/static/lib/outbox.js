// Edits that the server has not saved yet. The browser keeps them, through an outage and a reload.

import { showError, copy, element } from "./dom.js";
import { NotSaved, Outage, request } from "./requests.js";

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

/** Returns the error of a server that took the edits but could not save them. They stay here too, and work may go on. */
export async function flush() {
  const unsaved = new Map();
  for (let next; (next = [...edits].find(([, edit]) => !unsaved.has(edit))); ) {
    const [run, edit] = next;
    const { page, accept, ...body } = edit;
    await request("PUT", `pages/${page}/runs/${run}`, { accept }, body).catch((error) => {
      if (error instanceof NotSaved) return unsaved.set(edit, error);
      if (error instanceof Outage) throw error;
      const rescue = element("button", { onclick: () => copy(body.typed, "what you typed") }, "Copy what you typed");
      showError({ message: `An edit was not saved: ${error.message}` }, rescue);
    });
    if (unsaved.has(edit) || edits.get(run) !== edit) continue; // the run may have grown meanwhile
    edits.delete(run);
    localStorage.removeItem(PREFIX + run);
  }
  isOnlyHere &&= unsaved.size > 0;
  return [...unsaved.values()][0];
}

addEventListener("beforeunload", (event) => isOnlyHere && event.preventDefault());
