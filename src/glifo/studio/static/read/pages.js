// The list of pages beside the picture, and what can be done with them.

import { $, copy, count, element, fill, toast } from "../lib/dom.js";
import { ask } from "../lib/requests.js";
import { act, onState, refresh, state } from "../lib/server.js";

const PAGE_TYPE = "application/x-glifo-page";

let current = null;

const placeOf = (key) => state.pages.findIndex((page) => page.key === key);
const siblings = () => state.pages.filter((page) => page.file === state.pages[placeOf(current)].file);
const move = (key, place) => act(() => ask("PUT", `pages/${key}/place`, { place: place() }));

function remove(keys, what) {
  act(async () => {
    await ask("DELETE", "pages", {}, keys);
    toast(`Removed ${what}. Undo brings it back`);
  });
}

/** A file's name stands once, on the first of its pages that follow each other. */
function entry({ key, name, file, title }, place, open) {
  const label = state.pages[place - 1]?.file === file ? title.slice(name.length + 2) || title : title;
  const leaf = element("button", { className: "leaf", title, draggable: true, onclick: () => open(key) }, element("span", {}, label), element("span"));
  const cross = element("button", { className: "plain", ariaLabel: `Remove ${title}`, onclick: () => remove([key], title) }, "×");
  const row = element("div", { className: "entry" }, leaf, cross);
  leaf.ondragstart = (event) => event.dataTransfer.setData(PAGE_TYPE, key);
  row.ondragover = (event) => {
    if (!event.dataTransfer.types.includes(PAGE_TYPE)) return;
    event.preventDefault();
    row.classList.add("target");
  };
  row.ondragleave = () => row.classList.remove("target");
  row.ondrop = (event) => {
    row.classList.remove("target");
    if (event.dataTransfer.types.includes(PAGE_TYPE)) move(event.dataTransfer.getData(PAGE_TYPE), () => place);
  };
  return row;
}

export function listPages(key, open) {
  current = key;
  fill($("pages"), state.pages.map((page) => page.key), () => state.pages.map((page, place) => entry(page, place, open)));
  $("pages").querySelectorAll(".leaf").forEach((button, place) => {
    const { key, doubts, due, error } = state.pages[place];
    if (key === current && button.ariaCurrent !== "true") button.scrollIntoView({ block: "nearest" });
    button.ariaCurrent = key === current;
    button.tabIndex = button.nextSibling.tabIndex = key === current ? 0 : -1; // Page Up and Page Down reach the others
    button.lastChild.className = doubts === 0 && !error ? "pill clean" : "pill";
    button.lastChild.textContent = error ? "!" : due ? "" : doubts || "✓";
  });
  const due = state.pages.filter((page) => page.due).length;
  $("reading").textContent = due ? `Reading ${count(due, "page")}…` : "";
  $("move-up").disabled = placeOf(current) === 0;
  $("move-down").disabled = placeOf(current) === state.pages.length - 1;
  $("remove-file").hidden = siblings().length < 2;
}

$("move-up").onclick = () => move(current, () => Math.max(placeOf(current) - 1, 0));
$("move-down").onclick = () => move(current, () => placeOf(current) + 1);
$("copy-page").onclick = () => copy($("text").value, "this page");
$("remove-file").onclick = () => remove(siblings().map((page) => page.key), siblings()[0].name);
$("clear").onclick = () =>
  act(async () => {
    await refresh(); // the question must count what other tabs have done
    const corrected = state.pages.filter((page) => page.edited).length;
    const question = `Remove ${count(state.pages.length, "page")}, ${corrected || "none"} with corrections, in every tab? Undo brings them back.`;
    if (confirm(question)) await ask("DELETE", "files");
  });
$("forget").onclick = () => confirm("Delete the removed pages and their corrections? This cannot be undone.") && act(() => ask("DELETE", "history"));
onState(() => ($("removed").hidden = !state.undo && !state.redo));
