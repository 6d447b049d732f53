// The text: a plain field, whose every change goes to the outbox.

import { $, clearErrors } from "../lib/dom.js";
import { hasUnsaved, post } from "../lib/outbox.js";
import { accepted, codePoints, retyped, unchanged } from "./proof.js";
import { refreshSoon } from "../lib/server.js";

const field = $("text");
const listeners = [];

export let page = null;
let run = null; // typing in one place, which is undone as one: its name, the text before it, and the head and tail that it left alone
let selection = [0, 0]; // before the input that is under way
let isComposing = false;
let [past, future] = [[], []]; // texts, to undo with while the server is down
let lastTime = 0;

export const onEdit = (listener) => listeners.push(listener);
export const endRun = () => (run = null);

/** Take the server's page, unless the user is ahead of it, and tell which. */
export function show(fetched) {
  if (hasUnsaved() || isComposing) return false;
  const [isSame, text] = [fetched && fetched.key === page?.key, fetched?.text ?? ""];
  if (!isSame || text !== field.value) {
    const { head, tail } = unchanged(field.value, text);
    const moved = (position) => (!isSame ? 0 : position <= head ? position : Math.max(text.length - tail, position + text.length - field.value.length));
    const range = [field.selectionStart, field.selectionEnd].map(moved);
    field.value = text;
    field.setSelectionRange(...range);
    [run, past, future] = [null, [], []];
  }
  page = fetched;
  field.readOnly = !page;
  return true;
}

/** As if the user had typed it over that part. */
export function replace(start, end, typed) {
  field.setRangeText(typed, start, end, "end");
  endRun();
  record({ head: start, tail: page.text.length - end });
  endRun();
}

export function accept(start, end) {
  endRun();
  send(newName(), page.text, { head: start, tail: page.text.length - end }, true);
  changeTo(accepted(page, start, end));
}

/** The server holds the history. Without it, an edit that leads back does the same. */
export function undoHere(back) {
  const [from, to] = back ? [[...past], future] : [[...future], past];
  if (!page || !from.length) return;
  const [text, others] = [from.pop(), [...to, page.text]];
  const { head, tail } = unchanged(page.text, text);
  replace(head, page.text.length - tail, text.slice(head, text.length - tail));
  [past, future] = back ? [from, others] : [others, from];
}

function record(kept) {
  if (!run) [run, past, future] = [{ name: newName(), before: page.text, ...kept }, [...past, page.text], []];
  Object.assign(run, { head: Math.min(run.head, kept.head), tail: Math.min(run.tail, kept.tail) });
  send(run.name, run.before, run, false);
  changeTo(retyped(page, field.value, kept));
}

function send(name, before, { head, tail }, accept) {
  const [start, end] = [codePoints(before, head), codePoints(before, before.length - tail)];
  const typed = field.value.slice(head, field.value.length - tail).toWellFormed();
  post(name, { page: page.key, accept, before: before.toWellFormed(), start, end, typed });
  clearErrors();
  refreshSoon();
}

function changeTo(changed) {
  page = changed;
  for (const listener of listeners) listener();
}

function newName() {
  lastTime = Math.max(Date.now(), lastTime + 1);
  return `${lastTime}-${Math.random().toString(36).slice(2)}`;
}

field.addEventListener("beforeinput", () => (selection = [field.selectionStart, field.selectionEnd]));
field.addEventListener("input", ({ inputType = "" }) => {
  const [before, after] = [page.text, field.value];
  // The selection tells which of several equal characters went, and that one was typed over itself.
  const [start, end] = inputType === "insertFromDrop" ? [Infinity, 0] : selection;
  const kept = unchanged(before, after, start, Math.min(before.length - end, after.length - field.selectionEnd));
  const isWhole = /Paste|Drop|Drag|Cut|Replacement|LineBreak/.test(inputType);
  const caret = before.length - (run?.tail ?? 0);
  const goesOn = kept.head <= caret && caret <= before.length - kept.tail && (start === end || isComposing);
  if (isWhole || !goesOn) endRun();
  record(kept);
  if (isWhole) endRun();
});
field.addEventListener("blur", endRun);
field.addEventListener("compositionstart", () => {
  if (field.selectionStart !== field.selectionEnd) endRun();
  isComposing = true;
});
field.addEventListener("compositionend", () => {
  isComposing = false;
  refreshSoon();
});
