// A pad to write a number on, which is read after every stroke.

import { $, clamp, copy, element, percent } from "./lib/dom.js";
import { ask } from "./lib/requests.js";
import { act } from "./lib/server.js";

const PEN_WIDTH = 16;
const KEY_STEP = 20;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const pad = $("pad");
const context = Object.assign(pad.getContext("2d"), { lineWidth: PEN_WIDTH, lineCap: "round", lineJoin: "round" });
const pen = { x: 0, y: 0, down: false };
let strokes = []; // each a list of points
const [past, future] = [[], []];

/** What the frame's buttons do while the pad is shown. */
export const padCommands = {
  undo(back) {
    const [from, to] = back ? [past, future] : [future, past];
    if (pen.down || !from.length) return;
    to.push(strokes);
    strokes = from.pop();
    read();
  },
  copy: () => act(() => copy($("number").value, "the number")),
  labels: () => ({ undo: past.length ? "the last stroke" : null, redo: future.length ? "the last stroke" : null, canCopy: strokes.length > 0 }),
};

function change(next) {
  past.push(strokes);
  future.length = 0;
  strokes = next;
}

function draw() {
  context.fillStyle = "#fff";
  context.fillRect(0, 0, pad.width, pad.height);
  context.fillStyle = "#000";
  for (const points of strokes) {
    context.stroke(new Path2D(`M${points.join("L")}`));
    context.beginPath(); // a stroke of no length draws nothing, and a click is to make a point
    context.arc(...points[0], PEN_WIDTH / 2, 0, 2 * Math.PI);
    context.fill();
  }
}

function moveTo(x, y) {
  Object.assign(pen, { x, y });
  Object.assign($("pen").style, { left: `${(100 * x) / pad.width}%`, top: `${(100 * y) / pad.height}%` });
  if (!pen.down) return;
  strokes.at(-1).push([x, y]);
  draw();
}

function press(down) {
  if (down === pen.down) return;
  pen.down = down;
  $("pen").classList.toggle("down", down);
  if (!down) return read();
  change([...strokes, [[pen.x, pen.y]]]);
  draw();
}

function read() {
  draw();
  act(async () => {
    const drawing = strokes.length && (await new Promise((resolve) => pad.toBlob(resolve)));
    const { text, glyphs } = drawing ? await ask("POST", "digits", {}, drawing) : { text: "", glyphs: [] };
    $("number").value = text;
    $("scores").replaceChildren(...glyphs.map(scores));
  });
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
  press(false);
  if (strokes.length) change([]);
  read();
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
draw();
moveTo(pad.width / 2, pad.height / 4);
