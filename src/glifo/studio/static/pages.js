// The list of files and pages beside the picture.

import { $, count, element, fill } from "./dom.js";
import { change, inTurn, isUnread, state } from "./server.js";

function remove(question, query) {
  if (!state.corrections || confirm(question)) inTurn(() => change("DELETE", "files", query));
}

/** A file's first page bears its name, and the button that removes it. */
function entry({ key, name, file, number, title }, open) {
  const label = element("span", {}, number === 1 ? name : `Page ${number}`);
  const leaf = element("button", { className: "leaf", title, onclick: () => open(key) }, label, element("span"));
  if (number > 1) return leaf;
  const onclick = () => remove(`Remove ${name}, and the corrections made on it?`, { digest: file });
  return element("div", { className: "file" }, leaf, element("button", { className: "plain", ariaLabel: `Remove ${name}`, onclick }, "×"));
}

export function listPages(current, open) {
  fill($("pages"), state.pages.map((page) => page.key), () => state.pages.map((page) => entry(page, open)));
  $("pages").querySelectorAll(".leaf").forEach((button, place) => {
    const { key, doubts, error } = state.pages[place];
    if (key === current && button.ariaCurrent !== "true") button.scrollIntoView({ block: "nearest" });
    button.ariaCurrent = key === current;
    button.tabIndex = key === current ? 0 : -1; // Page Up and Page Down reach the others
    button.lastChild.className = doubts === 0 ? "pill clean" : "pill";
    button.lastChild.textContent = error ? "!" : doubts === 0 ? "✓" : doubts;
  });
  const unread = state.pages.filter(isUnread).length;
  $("reading").textContent = unread ? `Reading ${count(unread, "page")}…` : "";
}

$("clear").onclick = () => remove("Remove every file, and all corrections?", {});
