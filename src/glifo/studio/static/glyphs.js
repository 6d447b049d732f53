// The gallery: shapes by character, or those that are still to be named.

import { $, centre, clamp, count, element, visible } from "./dom.js";
import { listen } from "./keyboard.js";
import { openPage } from "./read.js";
import { ask, correct, inTurn, isUnread, onState, refresh, state } from "./server.js";

let tiles = [];
let selected = 0;
let opened = null; // the character whose row is shown in full
let wasReading = false;

async function update(changed) {
  const finished = wasReading && !state.pages.some(isUnread);
  wasReading = state.pages.some(isUnread);
  if ($("view-glyphs").hidden || !(changed || finished)) return;
  const unnamed = $("to-name").checked;
  const gallery = await ask("GET", "shapes", opened === null ? { unnamed } : { unnamed, opened });
  $("to-name-label").textContent = `To name · ${gallery.unnamed.toLocaleString("en")}`;
  $("gallery-help").textContent = unnamed
    ? "The commonest shapes come first. Type each one’s character, or press Enter if the guess is right."
    : "Each row starts with its oddest shapes. Choose a stranger and type its character. Shift + Enter shows it on its page.";
  tiles = [];
  $("gallery").replaceChildren(...gallery.rows.filter((row) => row.tiles.length).map(makeRow));
  if (!tiles.length) {
    const message = gallery.shapes ? "Every shape has its name. Keep them in a model, under Teach." : "Add a picture, and its shapes appear here.";
    $("gallery").append(element("p", {}, wasReading ? "Reading…" : message));
  }
  select(selected);
}

function makeRow({ text, tiles: members, shapes, count: glyphs }) {
  const strip = element("div", { className: "tiles" }, ...members.map((member) => makeTile(member, text === null)));
  if (text === null) return element("section", { className: "row unnamed", role: "group" }, strip);
  if (shapes > members.length && text !== opened) {
    const onclick = () => inTurn(() => ((opened = text), refresh()));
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
    onclick: () => (select(place), $("gallery-keys").focus()),
    ondblclick: () => inTurn(showOnPage),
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

async function name(text) {
  if (!tiles.length) return;
  const { page, box, pinned } = tiles[selected].member;
  await correct({ page, ...centre(box), text, scope: pinned ? "glyph" : "shape" });
}

async function accept() {
  await name(tiles[selected]?.member.text);
  if (!$("to-name").checked) select(selected + 1);
}

function showOnPage() {
  if (!tiles.length) return;
  const { page, box } = tiles[selected].member;
  addEventListener("hashchange", () => inTurn(() => openPage(page, centre(box))), { once: true });
  location.hash = "read";
}

listen($("gallery-keys"), name, {
  Enter: accept,
  "Shift Enter": showOnPage,
  Delete: () => name(" "),
  Backspace: () => name(""),
  ArrowLeft: () => select(selected - 1),
  ArrowRight: () => select(selected + 1),
  ArrowUp: () => moveDown(-1),
  ArrowDown: () => moveDown(1),
});

for (const radio of [$("by-character"), $("to-name")]) {
  radio.onchange = () => inTurn(() => ((selected = 0), refresh()));
  radio.onpointerup = () => setTimeout(() => $("gallery-keys").focus());
}
onState(update);
