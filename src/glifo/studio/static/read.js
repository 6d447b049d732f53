// Reading and proofreading: one page, one selected glyph, and the keys that move and correct it.

import { $, centre, clamp, count, element, percent, toast, visible } from "./dom.js";
import { listen } from "./keyboard.js";
import { listPages } from "./pages.js";
import { enlarge, glyphAt, glyphUnder, mark, markPage, revealSelected, showPicture } from "./picture.js";
import { ask, correct, inTurn, onState, refresh, state } from "./server.js";
import { editLine, highlight, isEditing, reveal, showMessage, showText } from "./text.js";

const UNKNOWN = "\ufffd";

let key = sessionStorage.getItem("page");
let page = null;
let selected = -1;
let summary = ""; // of the page when it was fetched, by which a poll tells that it is out of date

const lineOf = (index) => page.lines.findIndex((line) => index < line.end);
const summarise = (entry) => JSON.stringify([entry, state.correctedPages]);
const totalDoubts = () => state.pages.reduce((sum, each) => sum + each.doubts, 0);

/** Show a page, with the glyph at `point` selected if there is one. */
export async function openPage(wanted, point = null) {
  if (wanted !== key) [key, page, selected] = [wanted, null, -1];
  await refresh();
  if (point) select(glyphAt(point));
  $("keys").focus();
}

async function update(changed) {
  $("welcome").hidden = state.pages.length > 0;
  $("desk").hidden = !state.pages.length;
  const entry = state.pages.find((each) => each.key === key) ?? state.pages[0];
  if (entry?.key !== key) [key, page, selected] = [entry?.key, null, -1];
  if (!entry || $("view-read").hidden) return;
  sessionStorage.setItem("page", key);
  showPicture(key);
  describe(entry);
  if (page && !changed && (summary === summarise(entry) || isEditing())) return;
  if (!page) show(null, "Reading…");
  const fetched = entry.error ? null : await ask("GET", `pages/${key}`);
  if (fetched) entry.doubts = fetched.glyphs.filter((glyph) => glyph.doubtful).length; // it may have been read just now
  summary = summarise(entry);
  describe(entry);
  show(fetched, entry.error ?? "Reading…");
}

function describe({ title, doubts }) {
  listPages(key, (wanted) => inTurn(() => openPage(wanted)));
  $("title").textContent = title;
  $("doubts").textContent = doubts === null ? "" : doubts ? count(doubts, "doubt") : "No doubts";
  $("doubts").classList.toggle("clean", !doubts);
}

function show(fetched, otherwise) {
  const point = page?.glyphs[selected] && centre(page.glyphs[selected].box);
  page = fetched;
  markPage(page);
  if (page) showText(page);
  else showMessage(otherwise);
  select(point ? glyphAt(point) : -1);
}

function select(index) {
  selected = index;
  const glyph = page?.glyphs[index];
  const kin = glyph ? [...page.glyphs.keys()].filter((other) => page.glyphs[other].shape === glyph.shape) : [];
  pointOut("kin", kin.filter((other) => other !== index));
  pointOut("selected", glyph ? [index] : []);
  reveal(index);
  revealSelected();
  inspect();
}

/** Mark the same glyphs in the picture and in the text. */
function pointOut(kind, indices) {
  mark(kind, indices.map((index) => page.glyphs[index].box));
  highlight(kind, indices);
}

function inspect() {
  const glyph = page?.glyphs[selected];
  $("inspector").classList.toggle("idle", !glyph);
  $("resting").textContent = totalDoubts() ? "Press Tab to see the first doubt, or click any character." : "Click any character to see its ink and correct it.";
  if (!glyph) return;
  const { start, end } = page.lines[lineOf(selected)];
  enlarge(glyph.box, Math.max(...page.glyphs.slice(start, end).map(({ box }) => box[3] - box[1])));
  const verdict = glyph.changed ? "Corrected to" : glyph.settled ? "Accepted as" : glyph.doubtful ? "Doubtful, read as" : "Read as";
  const number = page.lines.slice(0, lineOf(selected) + 1).reduce((sum, line) => sum + line.gap + 1, 0);
  const others = glyph.alternatives.filter(([text]) => text !== UNKNOWN);
  $("verdict").textContent = `${verdict} ${visible(glyph.text)} in line ${number}`;
  $("copies").textContent = glyph.copies > 1 ? `All ${glyph.copies.toLocaleString("en")} alike` : "This shape";
  $("choices").replaceChildren(
    ...[[glyph.text, glyph.confidence], ...others].map(([text, confidence]) => {
      const onclick = () => inTurn(() => type(text, false)).then(() => $("keys").focus());
      return element("button", { onclick }, element("b", {}, visible(text)), glyph.settled ? "✓" : percent(confidence));
    }),
  );
}

async function type(text, alone) {
  if (!page?.glyphs[selected]) return;
  const scope = alone || $("scope-glyph").checked ? "glyph" : "shape";
  await correct({ page: key, ...centre(page.glyphs[selected].box), text, scope });
}

async function accept(alone) {
  if (page?.glyphs[selected] && !page.glyphs[selected].settled) await type(page.glyphs[selected].text, alone);
  if (totalDoubts()) await nextDoubt(1);
}

/** The next doubt in a direction, on this page or another, and round again at the end. */
async function nextDoubt(step) {
  const doubts = () => [...(page?.glyphs.keys() ?? [])].filter((index) => page.glyphs[index].doubtful);
  const first = (indices) => indices.at(step > 0 ? 0 : -1);
  const ahead = doubts().filter((index) => selected < 0 || step * (index - selected) > 0);
  if (ahead.length) return select(first(ahead));
  const here = state.pages.findIndex((each) => each.key === key);
  const others = [...state.pages.slice(here + 1), ...state.pages.slice(0, here)].filter((each) => each.doubts);
  if (others.length) await openPage(first(others).key);
  if (doubts().length) select(first(doubts()));
  else toast("No doubts are left");
}

function moveAlong(step) {
  if (page?.glyphs.length) select(clamp(selected + step, 0, page.glyphs.length - 1));
}

function moveDown(step) {
  if (!page?.glyphs[selected]) return moveAlong(1);
  const { start, end } = page.lines[clamp(lineOf(selected) + step, 0, page.lines.length - 1)];
  const across = (glyph) => Math.abs(centre(glyph.box).x - centre(page.glyphs[selected].box).x);
  const distances = page.glyphs.slice(start, end).map(across);
  select(start + distances.indexOf(Math.min(...distances)));
}

async function turnPage(step) {
  const next = state.pages[state.pages.findIndex((each) => each.key === key) + step];
  if (next) await openPage(next.key);
}

function retype() {
  if (!page?.glyphs[selected]) return;
  const place = { page: key, ...centre(page.glyphs[selected].box), scope: "line" };
  editLine(page, lineOf(selected), selected, (text) => text !== null && inTurn(() => correct({ ...place, text })));
}

const keys = {
  Tab: () => nextDoubt(1),
  "Shift Tab": () => nextDoubt(-1),
  Enter: accept,
  "Shift Enter": retype,
  F2: retype,
  Delete: (alone) => type(" ", alone),
  Backspace: (alone) => type("", alone),
  ArrowLeft: () => moveAlong(-1),
  ArrowRight: () => moveAlong(1),
  ArrowUp: () => moveDown(-1),
  ArrowDown: () => moveDown(1),
  Home: () => selected >= 0 && select(page.lines[lineOf(selected)].start),
  End: () => selected >= 0 && select(page.lines[lineOf(selected)].end - 1),
  PageUp: () => turnPage(-1),
  PageDown: () => turnPage(1),
  Escape: () => (selected >= 0 ? $("choices").firstChild : $("copy")).focus(),
};
listen($("keys"), type, keys, (name) => !name.endsWith("Tab") || totalDoubts() > 0);

for (const [pane, glyphOf] of [[$("sheet"), glyphUnder], [$("text"), (event) => event.target.index ?? -1]]) {
  pane.onpointermove = (event) => pointOut("pointed", [glyphOf(event)].filter((index) => index >= 0));
  pane.onpointerleave = () => pointOut("pointed", []);
  pane.onclick = (event) => {
    const isDragging = event.detail === 1 && getSelection().toString();
    if (isEditing() || (isDragging && pane === $("text"))) return;
    if (glyphOf(event) >= 0) select(glyphOf(event));
    $("keys").focus();
    if (event.detail === 2) retype();
  };
}
for (const radio of [$("scope-shape"), $("scope-glyph")]) radio.onpointerup = () => setTimeout(() => $("keys").focus());
$("picture").addEventListener("load", inspect);
onState(update);
