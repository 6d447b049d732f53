// Parts of the picture: a block or a table to copy with a click, and a rectangle to drag, and then to copy or read.

import { $, copy, toast } from "../lib/dom.js";
import { page } from "./editor.js";
import { mark, placeAt, pointOf } from "./picture.js";
import { ask } from "../lib/requests.js";
import { act, inTurn, onState, state } from "../lib/server.js";

const LEAST_DRAG = 5; // pixels of the screen; less is an unsteady click

let drag = null;
let part = null;
let excerpts = { revision: null, key: null, found: [] };
let hovered = null;

const holds = ([left, top, right, bottom], { x, y }) => left <= x && x <= right && top <= y && y <= bottom;
const area = ({ box: [left, top, right, bottom] }) => (right - left) * (bottom - top);

function setPart(box, isDone = true) {
  part = box && { key: page.key, box };
  mark("part", box ? [box] : []);
  $("part-menu").hidden = !box || !isDone;
  if (box) placeAt($("part-menu"), box[2], box[3]);
}

function query() {
  const [left, top, right, bottom] = part.box;
  return [`pages/${part.key}/part`, { left, top, right, bottom }];
}

function hover(excerpt) {
  hovered = excerpt;
  mark("excerpt", excerpt ? [excerpt.box] : []);
  $("copy-excerpt").hidden = !excerpt;
  if (!excerpt) return;
  $("copy-excerpt").textContent = `Copy ${excerpt.kind}`;
  placeAt($("copy-excerpt"), excerpt.box[2], excerpt.box[1]);
}

function hoverAt(at) {
  if (excerpts.revision !== state.revision || excerpts.key !== page.key) {
    const wanted = (excerpts = { revision: state.revision, key: page.key, found: [] });
    return inTurn(async () => {
      wanted.found = await ask("GET", `pages/${wanted.key}/excerpts`);
      if (page && !part && wanted.key === page.key) hoverAt(at);
    });
  }
  // Outside all of them the last one stays, so that its button can be reached.
  hover(excerpts.found.filter(({ box }) => holds(box, at)).sort((a, b) => area(a) - area(b))[0] ?? hovered);
}

/** `open` is given the key of a part that was added as a page, and `click` a point that was clicked and not dragged. */
export function watchParts(open, click) {
  const surface = $("marks");
  surface.onpointerdown = (event) => {
    if (event.button || !page) return;
    event.preventDefault(); // the text keeps the focus
    surface.setPointerCapture(event.pointerId);
    drag = { from: pointOf(event), x: event.clientX, y: event.clientY };
    setPart(null);
  };
  surface.onpointermove = (event) => {
    if (!page) return;
    if (!drag) return part || hoverAt(pointOf(event));
    if (!part && Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < LEAST_DRAG) return;
    const [xs, ys] = ["x", "y"].map((axis) => [drag.from[axis], pointOf(event)[axis]].map(Math.round).sort((a, b) => a - b));
    hover(null);
    setPart([xs[0], ys[0], xs[1], ys[1]], false);
  };
  surface.onpointerup = (event) => {
    if (drag && part && area(part)) setPart(part.box);
    else if (drag) (setPart(null), click(pointOf(event)));
    drag = null;
  };
  surface.onpointercancel = () => ((drag = null), setPart(null));
  surface.onmousedown = (event) => event.preventDefault();
  $("read-part").onclick = () => {
    const details = query();
    setPart(null);
    act(async () => open((await ask("POST", ...details)).page));
  };
}

$("copy-part").onclick = () => {
  const details = query();
  setPart(null);
  act(async () => {
    const { text } = await ask("GET", ...details);
    return text ? copy(text, "that part") : toast("No text was found there; try “Read as a page”");
  });
};
$("copy-excerpt").onclick = () => copy(hovered.text, `the ${hovered.kind}`);
$("light-table").onpointerleave = () => hover(null);
addEventListener("keydown", (event) => event.key === "Escape" && setPart(null));
onState(() => {
  if (excerpts.revision !== state.revision || excerpts.key !== page?.key) hover(null);
  if (part && part.key !== page?.key) setPart(null);
});
