// The picture, the marks over it, and the enlarged ink in the inspector.

import { $, centre, clamp, figure, fill } from "../lib/dom.js";

const ZOOM_STEP = 1.5;
const MOST_ZOOM = 8;
const MOST_ENLARGEMENT = 2; // of a small picture, before any zoom
const LINES_IN_INK = 2; // the enlarged ink's height, in heights of its glyph's line

let zoom = 1;

export function showPicture(key) {
  const source = `api/pages/${key}/picture`;
  if ($("picture").getAttribute("src") === source) return;
  $("picture").src = source;
  $("sheet").hidden = true;
  for (const id of ["light-table", "scroller"]) $(id).scrollTo(0, 0);
}

/** Replace the marks of one kind. */
export function mark(kind, boxes) {
  const group = $("marks").querySelector(`[data-kind="${kind}"]`) ?? $("marks").appendChild(figure("g", { "data-kind": kind }));
  const frame = ([left, top, right, bottom]) => ({ x: left - 1, y: top - 1, width: right - left + 2, height: bottom - top + 2 });
  fill(group, boxes, () => boxes.map((box) => figure("rect", { class: kind, ...frame(box) })));
}

export function revealInPicture() {
  $("marks").querySelector(".selected")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** The glyph that is nearest to a point of the picture, if any is near. */
export function nearest(glyphs, { x, y }) {
  let [found, least] = [undefined, Infinity];
  for (const glyph of glyphs) {
    const { box } = glyph;
    const distance = Math.hypot(centre(box).x - x, centre(box).y - y);
    if (distance < least && distance < Math.max(box[2] - box[0], box[3] - box[1], 8)) [found, least] = [glyph, distance];
  }
  return found;
}

/** Where a pointer is, in the picture's pixels. */
export function pointOf({ clientX, clientY }) {
  const [frame, { naturalWidth, naturalHeight }] = [$("picture").getBoundingClientRect(), $("picture")];
  return {
    x: clamp((clientX - frame.left) / frame.width, 0, 1) * naturalWidth,
    y: clamp((clientY - frame.top) / frame.height, 0, 1) * naturalHeight,
  };
}

/** Pin a control to a point of the picture. */
export function placeAt(control, x, y) {
  control.style.setProperty("--x", `${(100 * x) / $("picture").naturalWidth}%`);
  control.style.setProperty("--y", `${(100 * y) / $("picture").naturalHeight}%`);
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
  revealInPicture();
}

$("zoom-in").onclick = () => zoomBy(ZOOM_STEP);
$("zoom-out").onclick = () => zoomBy(1 / ZOOM_STEP);
$("picture").addEventListener("load", () => {
  $("sheet").style.setProperty("--natural", `${MOST_ENLARGEMENT * $("picture").naturalWidth}px`);
  $("marks").setAttribute("viewBox", `0 0 ${$("picture").naturalWidth} ${$("picture").naturalHeight}`);
  $("sheet").hidden = false;
});
