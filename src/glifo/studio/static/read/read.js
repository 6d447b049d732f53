// Reading and proofreading: one page, whose picture and text point at each other.

import { $, count, isCommand, toast } from "../lib/dom.js";
import { accept, endRun, onEdit, page, replace, show } from "./editor.js";
import { fit, highlight, revealInText } from "./highlights.js";
import { inspect } from "./inspector.js";
import { listPages } from "./pages.js";
import { watchParts } from "./parts.js";
import { mark, nearest, pointOf, revealInPicture, showPicture } from "./picture.js";
import { isDoubt, lineEnd, textOf, unchanged, unpack } from "./proof.js";
import { ask } from "../lib/requests.js";
import { act, onState, refresh, state } from "../lib/server.js";

const field = $("text");

let key = sessionStorage.getItem("page");
let place = 0; // of that page, for its neighbour to take when it is removed
let revision = null; // of the document when the page was fetched
let pointed = null; // the glyph under the mouse
let visited = null; // the doubt that was gone to. While just that is selected, Enter accepts it.

export const currentKey = () => key;
const hasDoubts = () => state.pages.some((each) => (each.key === key ? page?.glyphs.some(isDoubt) : each.doubts));
const isVisiting = () => visited?.start === field.selectionStart && visited.end === field.selectionEnd;

/** Show a page, with one of its glyphs selected if its number is given. */
export async function openPage(wanted, glyph = null) {
  if (wanted !== key) show(null); // what is typed meanwhile must not land on the page that is left
  key = wanted;
  await refresh();
  if (page?.glyphs[glyph]) select(page.glyphs[glyph]);
  field.focus({ preventScroll: true });
}

/** After an undo: show the page on which it happened, with the caret there. */
export async function showChange(wanted) {
  const before = wanted === key && page?.text;
  await openPage(wanted ?? key);
  if (!before || !page || page.text === before) return;
  const { head, tail } = unchanged(before, page.text);
  const end = page.text.length - tail;
  if (!page.text.slice(head, end).includes("\n")) select({ start: end, end });
}

async function update() {
  $("welcome").hidden = state.pages.length > 0;
  $("desk").hidden = !state.pages.length;
  const entry = state.pages.find((each) => each.key === key) ?? state.pages[place] ?? state.pages.at(-1);
  [key, place] = [entry?.key, Math.max(state.pages.indexOf(entry), 0)];
  if (page && page.key !== key) show(null);
  if (!entry || $("view-read").hidden) return;
  sessionStorage.setItem("page", key);
  showPicture(key);
  describe(entry);
  if (page && revision === state.revision) return;
  if (!page) paint();
  const [asked, fetched] = [state.revision, await ask("GET", `pages/${key}`)];
  const isNew = !page || entry.due;
  if (!show(fetched && unpack(fetched))) return;
  if (isNew) fit(field.value);
  [revision, pointed] = [asked, null];
  describe(entry);
  paint();
}

function describe(entry) {
  listPages(key, (wanted) => act(() => openPage(wanted)));
  $("title").textContent = $("title").title = entry.title;
  const remarks = [
    [entry.error, entry.error],
    [!page, "Reading…"],
    [entry.kept, `This page keeps the text that you proofread. “Read again” reads it with ${state.model}, and keeps your corrections.`],
    [page?.unread.length, "The model cannot read the parts outlined in red. Type their text, or tick “Every mark” to name their glyphs."],
    [!page?.text, "No text was found on this page. You can type it here."],
  ];
  $("remark").textContent = remarks.find(([holds]) => holds)?.[1] ?? "";
}

/** The first selected glyph, or the one beside the caret. */
function currentGlyph() {
  const { selectionStart: from, selectionEnd: to } = field;
  const touching = (start, end) => page?.glyphs.find((glyph) => glyph.end > start && glyph.start < end && glyph.end > glyph.start);
  return from < to ? touching(from, to) : (touching(from - 1, from) ?? touching(from, from + 1));
}

function paint() {
  const [glyphs, current] = [page?.glyphs ?? [], currentGlyph()];
  const marked = {
    alike: page?.offer?.here.map((index) => glyphs[index]) ?? [],
    pointed: pointed ? [pointed] : [],
    selected: current ? [current] : [],
  };
  const doubts = glyphs.filter(isDoubt);
  highlight(page, marked);
  mark("unread", page?.unread ?? []);
  for (const [kind, each] of Object.entries({ doubt: doubts, ...marked })) mark(kind, each.map((glyph) => glyph.box));
  $("doubts").textContent = !page ? "" : doubts.length ? count(doubts.length, "doubt") : "No doubts";
  $("doubts").classList.toggle("clean", !doubts.length);
  inspect(page, current, choose);
}

function select(glyph) {
  endRun();
  field.setSelectionRange(glyph.start, glyph.end);
  visited = isDoubt(glyph) ? glyph : null;
  paint();
  revealInText();
  revealInPicture();
}

function choose(text) {
  const glyph = currentGlyph();
  if (text === textOf(page, glyph)) accept(glyph.start, glyph.end);
  else replace(glyph.start, glyph.end, text);
}

function acceptAndGoOn(withRestOfLine) {
  const glyph = currentGlyph();
  if (isDoubt(glyph)) accept(glyph.start, withRestOfLine ? lineEnd(page, glyph.start) : glyph.end);
  nextDoubt(1);
}

/** The next doubt in a direction, on this page or another, and round again at the end. */
function nextDoubt(step) {
  const doubts = () => page?.glyphs.filter(isDoubt) ?? [];
  const first = (items) => items.at(step > 0 ? 0 : -1);
  const ahead = doubts().filter((glyph) => (step > 0 ? glyph.start >= field.selectionEnd : glyph.end <= field.selectionStart));
  const others = () => [...state.pages.slice(place + 1), ...state.pages.slice(0, place)].filter((each) => each.doubts);
  const goRound = () => (doubts().length ? select(first(doubts())) : toast("No doubts are left"));
  if (ahead.length) return select(first(ahead));
  if (!others().length) return goRound();
  act(async () => {
    await refresh(); // the last edit may have settled them
    if (others().length) await openPage(first(others()).key);
    goRound();
  }, goRound);
}

function changeAlike() {
  endRun();
  act(async () => {
    const { changed } = await ask("POST", `pages/${key}/alike`);
    toast(changed ? `Changed ${count(changed, "more glyph")}` : "Replace a glyph first; then this changes those alike");
  });
}

function turnPage(step) {
  act(() => state.pages[place + step] && openPage(state.pages[place + step].key));
}

/** What a key does besides editing, if anything. */
function commandOf(event) {
  if (event.key === "Enter" && isCommand(event)) return changeAlike;
  if (event.altKey || event.ctrlKey || event.metaKey) return null;
  if (event.key === "Tab" && hasDoubts()) return () => nextDoubt(event.shiftKey ? -1 : 1);
  if (event.key === "Enter" && isVisiting() && currentGlyph()) return () => acceptAndGoOn(event.shiftKey);
  if (event.shiftKey) return null;
  if (event.key === "Escape") return () => (currentGlyph() ? $("choices").firstChild : $("copy")).focus();
  return { PageUp: () => turnPage(-1), PageDown: () => turnPage(1) }[event.key];
}

function point(glyph) {
  if (glyph === pointed) return;
  pointed = glyph;
  paint();
}

field.addEventListener("keydown", (event) => {
  const command = !event.isComposing && commandOf(event);
  if (!command) return;
  event.preventDefault();
  command();
});
field.addEventListener("selectionchange", () => {
  if (!page) return;
  if (!isVisiting()) visited = null;
  paint();
  revealInPicture();
});
field.onpointermove = ({ clientX, clientY, buttons }) => {
  const offset = buttons ? undefined : document.caretPositionFromPoint?.(clientX, clientY)?.offset;
  point(page?.glyphs.find((glyph) => glyph.start <= offset && offset < glyph.end));
};
$("sheet").addEventListener("pointermove", (event) => point(nearest(page?.glyphs ?? [], pointOf(event))));
$("sheet").onpointerleave = field.onpointerleave = () => point(undefined);
$("picture").addEventListener("load", paint);
$("alike").onclick = changeAlike;
$("again").onclick = () => act(() => ask("POST", `pages/${key}/reading`));

watchParts(openPage, (at) => {
  const glyph = nearest(page?.glyphs ?? [], at);
  field.focus({ preventScroll: true });
  if (glyph) select(glyph);
});
onEdit(() => {
  pointed = null;
  paint();
});
onState(update);
