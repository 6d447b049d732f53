// The picture, the marks over it, and the enlarged ink in the inspector.

import { $, centre, clamp, figure } from "./dom.js";

const ZOOM_STEP = 1.5;
const MOST_ZOOM = 8;
const MOST_ENLARGEMENT = 2; // of a small picture, before any zoom
const LINES_IN_INK = 2; // the enlarged ink's height, in heights of its glyph's line

let page = null;
let zoom = 1;

export function showPicture(key) {
  const source = `api/pages/${key}/picture`;
  if ($("picture").getAttribute("src") === source) return;
  $("picture").src = source;
  $("sheet").hidden = true;
  $("light-table").scrollTo(0, 0);
}

export function markPage(shown) {
  page = shown;
  $("marks").replaceChildren();
  if (!page) return;
  $("marks").setAttribute("viewBox", `0 0 ${page.width} ${page.height}`);
  mark("unread", page.unread);
  mark("doubt", page.glyphs.filter((glyph) => glyph.doubtful).map((glyph) => glyph.box));
}

/** Replace the marks of one kind. */
export function mark(kind, boxes) {
  $("marks").querySelector(`g[data-kind="${kind}"]`)?.remove();
  const group = figure("g", { "data-kind": kind });
  for (const [left, top, right, bottom] of boxes) {
    group.append(figure("rect", { class: kind, x: left - 1, y: top - 1, width: right - left + 2, height: bottom - top + 2 }));
  }
  $("marks").append(group);
}

export function revealSelected() {
  $("marks").querySelector(".selected")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** The index of the glyph that is nearest to a point of the picture, if any is near; else -1. */
export function glyphAt({ x, y }) {
  let [nearest, least] = [-1, Infinity];
  page?.glyphs.forEach(({ box }, index) => {
    const distance = Math.hypot(centre(box).x - x, centre(box).y - y);
    if (distance < least && distance < Math.max(box[2] - box[0], box[3] - box[1], 8)) [nearest, least] = [index, distance];
  });
  return nearest;
}

export function glyphUnder(event) {
  const frame = $("picture").getBoundingClientRect();
  const scale = $("picture").naturalWidth / frame.width;
  return glyphAt({ x: (event.clientX - frame.left) * scale, y: (event.clientY - frame.top) * scale });
}

export function enlarge(box, lineHeight) {
  const canvas = $("ink");
  [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
  if ($("sheet").hidden) return;
  const [left, top, right, bottom] = box;
  const scale = canvas.height / (LINES_IN_INK * lineHeight);
  const context = canvas.getContext("2d");
  context.imageSmoothingEnabled = false; // the pixels are the evidence
  context.setTransform(scale, 0, 0, scale, canvas.width / 2 - scale * centre(box).x, canvas.height / 2 - scale * centre(box).y);
  context.drawImage($("picture"), 0, 0);
  const margin = (3 * devicePixelRatio) / scale;
  context.strokeStyle = "#3b78ff";
  context.lineWidth = (2 * devicePixelRatio) / scale;
  context.roundRect(left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin, margin);
  context.stroke();
}

function zoomBy(factor) {
  zoom = clamp(zoom * factor, 1, MOST_ZOOM);
  $("sheet").style.setProperty("--zoom", zoom);
  revealSelected();
}

$("zoom-in").onclick = () => zoomBy(ZOOM_STEP);
$("zoom-out").onclick = () => zoomBy(1 / ZOOM_STEP);
$("picture").addEventListener("load", () => {
  $("sheet").style.setProperty("--natural", `${MOST_ENLARGEMENT * $("picture").naturalWidth}px`);
  $("sheet").hidden = false;
});
