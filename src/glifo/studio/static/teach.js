// Teaching: start a run, watch it, and take its model away.

import { $, count, element, figure, fill, pickFiles } from "./dom.js";
import { change, download, inTurn, onState, state } from "./server.js";

const BUILT_IN = ["print", "digits"];
const PLOT = { left: 52, right: 790, top: 12, bottom: 196 };

const downloadModel = (name) => inTurn(() => download(`${name}.bin`, `models/${encodeURIComponent(name)}`));

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name}: cannot be read; choose files, not folders`));
    reader.readAsDataURL(file);
  });
}

export function teachFiles(files) {
  inTurn(async () => {
    const contents = await Promise.all(files.map(async (file) => [file.name, await base64(file)]));
    await change("POST", "teaching/files", {}, Object.fromEntries(contents));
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
  $("run-command").textContent = `glifo read -m ${model}.bin page.png`;
  for (const id of ["run-stage", "run-progress", "cancel"]) $(id).hidden = status !== "running";
  for (const id of ["run-command", "use-model", "download-model"]) $(id).hidden = status !== "done";
  $("curve").replaceChildren(...plot(errors));
  fill($("run-notes"), notes, () => notes.map((note) => element("li", { className: note.warning ? "warning" : "" }, note.message)));
}

onState(() => {
  const { teaching, corrections, correctedPages, models } = state;
  const running = teaching?.status === "running";
  $("lessons").textContent = correctedPages
    ? `${count(corrections, "correction")} on ${count(correctedPages, "page")}. The model learns from every glyph there that is no longer in doubt.`
    : "Correct or accept some glyphs first, under Read or Glyphs.";
  $("teach-corrections").disabled = running || !correctedPages;
  $("teach-files").disabled = running;
  $("transcripts").disabled = !correctedPages;
  $("run").hidden = !teaching;
  if (teaching) showRun(teaching);
  const own = models.filter((name) => !BUILT_IN.includes(name));
  $("shelf").hidden = !own.length;
  fill($("models"), own, () =>
    own.map((name) => element("li", {}, name, element("button", { ariaLabel: `Download ${name}`, onclick: () => downloadModel(name) }, "Download"))),
  );
});

pickFiles($("teach-files"), $("teach-picker"), teachFiles);
$("teach-corrections").onclick = () => inTurn(() => change("POST", "teaching/corrections"));
$("cancel").onclick = () => inTurn(() => change("DELETE", "teaching"));
$("transcripts").onclick = () => inTurn(() => download("transcripts.zip", "transcripts"));
$("download-model").onclick = () => downloadModel(state.teaching.model);
$("use-model").onclick = () =>
  inTurn(async () => {
    await change("PUT", "model", { name: state.teaching.model });
    location.hash = "read";
  });
