// The frame: undo and redo, and the text going out.

import "./files.js";
import "./glyphs.js";
import { padCommands } from "./digits.js";
import { $, showError, copy, count, element, fill, isApple, isCommand, toast } from "./lib/dom.js";
import { endRun, onEdit, undoHere } from "./read/editor.js";
import { showChange } from "./read/read.js";
import { ask, request } from "./lib/requests.js";
import { act, download, onState, refresh, state } from "./lib/server.js";
import { currentView, showView } from "./lib/views.js";

const FORMAT_NAMES = { text: "Plain text", json: "JSON", tsv: "TSV", hocr: "hOCR", alto: "ALTO", csv: "Tables as CSV", markdown: "Markdown" };

const documentCommands = {
  undo(back, byKey) {
    endRun();
    act(async () => {
      await refresh();
      const label = back ? state.undo : state.redo;
      if (!label) return;
      // A key that is held down stops at the text as it was read, and does not take the page away too.
      if (back && byKey && label.startsWith("adding")) return toast(`To undo ${label}, click Undo`);
      const { page } = await ask("POST", "history", { back });
      if (currentView() === "read") await showChange(page);
      if (label !== "typing" || currentView() !== "read") toast(`${back ? "Undone" : "Redone"}: ${label}`);
    }, () => undoHere(back));
  },
  copy: () =>
    act(async () => {
      const text = await (await request("GET", "document")).text();
      const left = await warnOfUnread();
      await copy(text, left ? `${state.pages.length - left} of ${count(state.pages.length, "page")}` : count(state.pages.length, "page"));
    }),
  labels: () => ({ undo: state.undo, redo: state.redo, canCopy: state.pages.length > 0 }),
};

const commands = () => (currentView() === "digits" ? padCommands : documentCommands);

/** Tell how many pages the text lacks. */
async function warnOfUnread() {
  await refresh();
  const unread = state.pages.filter((page) => page.doubts === null).map((page) => page.title);
  if (unread.length) showError({ message: `The text lacks ${count(unread.length, "page")} that could not be read: ${unread.join("; ")}` });
  return unread.length;
}

function formatButton([format, suffix]) {
  const onclick = () => {
    $("formats").hidePopover();
    act(() => download(state.pages[0].name.replace(/\.[^.]*$/, "") + suffix, "document", { format }).then(warnOfUnread));
  };
  return element("button", { onclick }, FORMAT_NAMES[format] ?? format, element("span", { className: "quiet" }, suffix));
}

onState(() => {
  const { undo, redo, canCopy } = commands().labels();
  Object.assign($("undo"), { disabled: !undo, title: undo ? `Undo ${undo}` : "" });
  Object.assign($("redo"), { disabled: !redo, title: redo ? `Redo ${redo}` : "" });
  $("copy").disabled = !canCopy;
  $("download").disabled = !canCopy || commands() === padCommands;
  fill($("formats"), state.formats, () => Object.entries(state.formats).map(formatButton));
  fill($("damage"), state.problems, () => state.problems.map((problem) => element("p", {}, `${problem}. You can delete it under Teach.`)));
});
onEdit(() => ($("undo").disabled = false)); // also while the server is down

$("undo").onclick = () => commands().undo(true);
$("redo").onclick = () => commands().undo(false);
$("copy").onclick = () => commands().copy();

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (!isCommand(event) || event.target.closest("form")) return;
  if (key === "z" || (key === "y" && !isApple)) commands().undo(key === "z" && !event.shiftKey, true);
  else if (key === "c" && commands() === padCommands && !getSelection().toString()) padCommands.copy();
  else return;
  event.preventDefault();
});
$("text").addEventListener("beforeinput", (event) => {
  if (!event.inputType.startsWith("history")) return; // from the browser's own menu, or a keyboard without a Z
  event.preventDefault();
  documentCommands.undo(event.inputType === "historyUndo", true);
});

if (isApple) for (const key of document.querySelectorAll("kbd.command")) key.textContent = "⌘";
showView();
