// Teaching: start a run, watch it, and take its model away.

import { $, count, element, figure, fill, pickFiles } from "./lib/dom.js";
import { downloadModel, useModel } from "./models.js";
import { MAX_UPLOAD_BYTES, ask, tooLarge } from "./lib/requests.js";
import { act, download, onState, refresh, state } from "./lib/server.js";

const PLOT = { left: 52, right: 790, top: 12, bottom: 196 };
const MOST_BYTES = (MAX_UPLOAD_BYTES * 3) / 4; // Base64 adds a third
const MOST_DEGREES = 20;

const pageChoice = () => ({ all_pages: $("all-pages").checked, doubts: !$("without-doubts").checked });
const words = (text) => text.toLowerCase().split(/[\s,]+/).filter(Boolean);

/** "4" or "1-7". */
function degrees(text) {
  return words(text).flatMap((part) => {
    const [first, last = first] = part.split(/[-–]/).map(Number);
    return Array.from({ length: Math.min(last - first + 1, MOST_DEGREES + 1) }, (_, step) => first + step);
  });
}

/** The form's fields bear the names of the command's options. */
function wishes() {
  const filled = [...new FormData($("wishes"))].map(([field, text]) => [field, text.trim()]).filter(([, text]) => text);
  const parsers = { layers: words, activations: words, degrees };
  const { name, start, ...options } = Object.fromEntries(filled.map(([field, text]) => [field, parsers[field]?.(text) ?? text]));
  return { name, start, options };
}

async function teach(...details) {
  await ask("POST", ...details);
  $("wishes").elements.name.value = ""; // it was for that model
  await refresh();
  $("run").scrollIntoView({ block: "center" });
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name}: cannot be read; for a folder, use “Choose a folder”`));
    reader.readAsDataURL(file);
  });
}

export function teachFiles(files, family = "") {
  act(async () => {
    if (files.reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) throw tooLarge(count(files.length, "file"), MOST_BYTES);
    const contents = await Promise.all(files.map(async (file) => [file.webkitRelativePath || file.name, await base64(file)]));
    await teach("teaching/files", { family }, { wishes: wishes(), files: Object.fromEntries(contents) });
  });
}

function plot(errors) {
  if (!errors.length) return [];
  const { left, right, top, bottom } = PLOT;
  const highest = Math.max(...errors) || 1;
  const y = (error) => bottom - ((bottom - top) * error) / highest;
  const points = errors.map((error, index) => [left + ((right - left) * index) / Math.max(errors.length - 1, 1), y(error)]);
  const [cx, cy] = points.at(-1);
  return [
    ...[0, highest / 2, highest].flatMap((level) => [
      figure("line", { x1: left, x2: right, y1: y(level), y2: y(level) }),
      figure("text", { x: left - 8, y: y(level) + 4 }, Number(level.toPrecision(2))),
    ]),
    figure("polygon", { points: [[left, bottom], ...points, [cx, bottom]].join(" ") }),
    figure("polyline", { points: points.join(" ") }),
    figure("circle", { cx, cy, r: 3.5 }),
    figure("text", { x: right, y: bottom + 18 }, `error ${errors.at(-1).toPrecision(2)} after ${count(errors.length, "epoch")}`),
  ];
}

function showRun({ status, source, stage, share, errors, notes, model }) {
  const titles = { running: `Learning from ${source}`, done: `${model} is ready`, cancelled: "Cancelled", failed: `Could not learn from ${source}` };
  $("run-title").textContent = titles[status];
  $("run-stage").textContent = stage;
  $("run-progress").value = share;
  $("run-command").textContent = `glifo read -m ${/^[\w.-]*$/.test(model) ? `${model}.bin` : `"${model}.bin"`} page.png`;
  for (const id of ["run-stage", "run-progress", "cancel"]) $(id).hidden = status !== "running";
  for (const id of ["run-command", "use-model", "download-model"]) $(id).hidden = status !== "done";
  $("curve").replaceChildren(...plot(errors));
  fill($("run-notes"), notes, () => notes.map((note) => element("li", { className: note.warning ? "warning" : "" }, note.message)));
}

function showLessons() {
  const running = state.teaching?.status === "running";
  const untouched = state.pages.filter((page) => !page.edited && page.doubts !== null);
  const lessons = state.pages.filter((page) => page.edited || ($("all-pages").checked && untouched.includes(page)));
  const doubts = lessons.reduce((sum, page) => sum + page.doubts, 0);
  $("lessons").textContent = lessons.length
    ? `${count(lessons.length, "page")}. The model learns the text as it stands, so proofread to the end.`
    : "Correct or accept some glyphs first, under Read or Glyphs.";
  $("all-pages").parentNode.hidden = !untouched.length;
  $("all-pages").nextSibling.data = ` Also the ${count(untouched.length, "page")} that you left as read`;
  $("without-doubts").parentNode.hidden = !doubts;
  $("without-doubts").nextSibling.data = ` Leave out the ${count(doubts, "glyph")} still in doubt`;
  $("transcripts").disabled = !lessons.length;
  $("teach-pages").disabled = running || !lessons.length;
  for (const id of ["teach-files", "teach-folder", "teach-family"]) $(id).disabled = running;
}

onState(() => {
  const start = $("wishes").elements.start;
  const chosen = start.value;
  fill(start, state.models, () => [new Option("Automatic", ""), ...state.models.map((name) => new Option(name, name, false, name === chosen))]);
  showLessons();
  $("run").hidden = !state.teaching;
  if (state.teaching) showRun(state.teaching);
});

pickFiles($("teach-files"), $("teach-picker"), teachFiles);
pickFiles($("teach-folder"), $("folder-picker"), teachFiles);
$("family").onsubmit = (event) => {
  event.preventDefault();
  teachFiles([], $("family").elements.family.value.trim());
};
$("wishes").onsubmit = (event) => event.preventDefault();
$("all-pages").onchange = showLessons;
$("teach-pages").onclick = () => act(() => teach("teaching/pages", pageChoice(), wishes()));
$("cancel").onclick = () => act(() => ask("DELETE", "teaching"));
$("transcripts").onclick = () => act(() => download("transcripts.zip", "transcripts", pageChoice()));
$("download-model").onclick = () => downloadModel(state.teaching.model);
$("use-model").onclick = () => useModel(state.teaching.model);
