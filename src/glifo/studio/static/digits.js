// A pad to write a number on, which is read after every stroke.

import { $, clamp, element, percent } from "./dom.js";
import { ask, inTurn } from "./server.js";

const PEN_WIDTH = 16;
const KEY_STEP = 20;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const pad = $("pad");
const context = Object.assign(pad.getContext("2d"), { lineWidth: PEN_WIDTH, lineCap: "round", fillStyle: "#fff" });
const pen = { x: 0, y: 0, down: false };

function moveTo(x, y) {
  if (pen.down) context.stroke(new Path2D(`M${pen.x} ${pen.y}L${x} ${y}`));
  Object.assign(pen, { x, y });
  Object.assign($("pen").style, { left: `${(100 * x) / pad.width}%`, top: `${(100 * y) / pad.height}%` });
}

function press(down) {
  if (pen.down && !down) inTurn(read);
  pen.down = down;
  $("pen").classList.toggle("down", down);
}

async function read() {
  const { glyphs } = await ask("POST", "digits", {}, await new Promise((resolve) => pad.toBlob(resolve)));
  show(glyphs);
}

function show(glyphs) {
  $("number").value = glyphs.map((glyph) => (glyph.spaces_before ? " " : "") + glyph.text).join("");
  $("scores").replaceChildren(...glyphs.map(scores));
}

function scores({ text, confidence, alternatives }) {
  const shares = new Map([[text, confidence], ...alternatives]);
  const bars = [..."0123456789"].map((digit) => {
    const [bar, share] = [element("i"), shares.get(digit) ?? 0];
    bar.style.setProperty("--share", `${100 * share}%`);
    return element("span", { title: `${digit}: ${percent(share)}` }, bar, digit);
  });
  const heading = element("p", {}, element("b", {}, text), percent(confidence));
  return element("section", { className: "card" }, heading, element("div", { className: "bars" }, ...bars));
}

function wipe() {
  context.fillRect(0, 0, pad.width, pad.height);
  inTurn(() => show([]));
}

function follow(event) {
  const frame = pad.getBoundingClientRect();
  moveTo(((event.clientX - frame.left) * pad.width) / frame.width, ((event.clientY - frame.top) * pad.height) / frame.height);
}

pad.onpointerdown = (event) => {
  pad.setPointerCapture(event.pointerId);
  follow(event);
  press(true);
};
pad.onpointermove = follow;
pad.onpointerup = pad.onpointercancel = () => press(false);
pad.onkeydown = (event) => {
  const step = ARROWS[event.key];
  if (step) moveTo(clamp(pen.x + KEY_STEP * step[0], 0, pad.width), clamp(pen.y + KEY_STEP * step[1], 0, pad.height));
  else if (event.key === " ") press(!pen.down);
  else if (["Delete", "Backspace"].includes(event.key)) wipe();
  else return;
  event.preventDefault();
};
$("wipe").onclick = wipe;
wipe();
moveTo(pad.width / 2, pad.height / 4);
