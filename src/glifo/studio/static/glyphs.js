// The gallery: shapes by character, or those that are still to be named.

import { $, clamp, count, element, isCommand, toast, visible } from "./lib/dom.js";
import { openPage } from "./read/read.js";
import { ask } from "./lib/requests.js";
import { act, inTurn, onState, state } from "./lib/server.js";
import { goTo } from "./lib/views.js";

let tiles = [];
let selected = 0;
let opened = null; // the character whose row is shown in full
let revision = null; // of the document that is shown; null to fetch the gallery anew
let wasReading = false;
let hasRenamed = false;

async function update() {
  const [unnamed, isReading] = [$("to-name").checked, state.pages.some((page) => page.due)];
  // Tiles stay where they are when one is renamed, and while pages come in, so that the next key finds the same one.
  const stays = revision !== null && (hasRenamed || (isReading && wasReading && tiles.length) || (revision === state.revision && isReading === wasReading));
  [revision, wasReading, hasRenamed] = [$("view-glyphs").hidden ? null : state.revision, isReading, false];
  if ($("view-glyphs").hidden || stays) return;
  const gallery = await ask("GET", "shapes", opened === null ? { unnamed } : { unnamed, opened });
  $("to-name-label").textContent = `To name · ${gallery.unnamed.toLocaleString("en")}`;
  $("gallery-help").textContent = unnamed
    ? "The commonest shapes come first. Type each one’s character, or press Enter if the guess is right."
    : "Each row starts with its oddest shapes. Choose a stranger and type its character. Shift + Enter shows it on its page.";
  tiles = [];
  $("gallery").replaceChildren(...gallery.rows.filter((row) => row.tiles.length).map(makeRow));
  if (!tiles.length) {
    const message = state.pages.length ? "Every shape has its name. Keep them in a model, under Teach." : "Add a picture, and its shapes appear here.";
    $("gallery").append(element("p", {}, isReading ? "Reading…" : message));
  }
  select(selected);
}

function makeRow({ text, tiles: members, shapes, count: glyphs }) {
  const strip = element("div", { className: "tiles" }, ...members.map((member) => makeTile(member, text === null)));
  if (text === null) return element("section", { className: "row unnamed", role: "group" }, strip);
  if (shapes > members.length && text !== opened) {
    const onclick = () => act(() => ([opened, revision] = [text, null]));
    strip.append(element("button", { className: "plain", onclick }, `+${shapes - members.length}`));
  }
  const label = element("h3", {}, visible(text), element("small", {}, glyphs.toLocaleString("en")));
  return element("section", { className: "row", role: "group", ariaLabel: text }, label, strip);
}

function makeTile(member, withGuess) {
  const [place, ink] = [tiles.length, element("i")];
  ink.style.setProperty("--specimen", `url(data:image/png;base64,${member.ink})`);
  const caption = element("small", {}, ...(withGuess ? [element("b", {}, visible(member.text)), " "] : []), `×${member.count}`);
  const tile = element("div", {
    id: `tile-${place}`,
    role: "option",
    className: `tile ${member.doubtful ? "doubt" : member.settled ? "settled" : ""}`,
    ariaLabel: `${count(member.count, "glyph")} read as ${visible(member.text)}`,
    onclick: () => (inTurn(() => select(place)), $("gallery-keys").focus()),
    ondblclick: showOnPage,
    member,
  }, ink, caption);
  tiles.push(tile);
  return tile;
}

function select(place) {
  tiles[selected]?.removeAttribute("aria-selected");
  selected = clamp(place, 0, tiles.length - 1);
  if (!tiles.length) return;
  tiles[selected].ariaSelected = true;
  tiles[selected].scrollIntoView({ block: "nearest" });
  $("gallery-keys").setAttribute("aria-activedescendant", tiles[selected].id);
}

function moveDown(step) {
  if (!tiles.length) return;
  const from = tiles[selected].getBoundingClientRect();
  const distances = tiles.map((tile) => {
    const { left, top } = tile.getBoundingClientRect();
    const down = step * (top - from.top);
    return down > from.height / 2 ? down * innerWidth + Math.abs(left - from.left) : Infinity; // the next line, then the nearest in it
  });
  const least = Math.min(...distances);
  if (least < Infinity) select(distances.indexOf(least));
}

/** Without a text, accept the one that it has. */
async function name(text = tiles[selected]?.member.text) {
  if (!tiles.length) return;
  const [tile, unnamed] = [tiles[selected], $("to-name").checked];
  const { changed } = await ask("PUT", `pages/${tile.member.page}/glyphs/${tile.member.glyph}`, { text, unnamed, shape: tile.member.shape });
  if (!changed) toast(`Accepted as ${visible(text)}`);
  else toast(text.trim() ? `Changed ${count(changed, "glyph")} to ${text}` : `Removed ${count(changed, "glyph")}`);
  if (unnamed) return;
  [tile.member.text, hasRenamed] = [text, true];
  Object.assign(tile, { className: "tile settled", ariaLabel: `${count(tile.member.count, "glyph")} named ${visible(text)}` });
  tile.lastChild.replaceChildren(element("b", {}, visible(text)));
}

async function accept() {
  await name();
  if (!$("to-name").checked) select(selected + 1);
}

function askName() {
  const text = tiles.length ? prompt("A name for this shape, such as {PI}:", tiles[selected].member.text) : null;
  if (text !== null) return name(text);
}

function showOnPage() {
  if (!tiles.length) return;
  const { page, glyph } = tiles[selected].member;
  goTo("read");
  act(() => openPage(page, glyph));
}

function take(event) {
  const text = $("gallery-keys").value;
  if (event.isComposing || !text) return;
  $("gallery-keys").value = "";
  act(() => name(text));
}

const KEYS = {
  Enter: () => act(accept),
  "Shift Enter": () => inTurn(showOnPage),
  F2: () => act(askName),
  Delete: () => act(() => name(" ")),
  Backspace: () => act(() => name("")),
  ArrowLeft: () => inTurn(() => select(selected - 1)),
  ArrowRight: () => inTurn(() => select(selected + 1)),
  ArrowUp: () => inTurn(() => moveDown(-1)),
  ArrowDown: () => inTurn(() => moveDown(1)),
};

$("gallery-keys").addEventListener("input", take);
$("gallery-keys").addEventListener("compositionend", take);
$("gallery-keys").onkeydown = (event) => {
  const command = KEYS[(event.shiftKey ? "Shift " : "") + event.key];
  if (!command || event.isComposing || isCommand(event)) return;
  event.preventDefault();
  command();
};
for (const radio of [$("by-character"), $("to-name")]) radio.onchange = () => act(() => ([selected, revision] = [0, null]));
onState(update);
