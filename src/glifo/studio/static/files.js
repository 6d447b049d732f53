// Files coming in: chosen, dropped or pasted.

import { $, showError, pickFiles } from "./lib/dom.js";
import { openPage } from "./read/read.js";
import { ask } from "./lib/requests.js";
import { act } from "./lib/server.js";
import { teachFiles } from "./teach.js";
import { currentView, goTo } from "./lib/views.js";

const isFont = (file) => /\.(ttf|otf|ttc|woff2?|bdf|pcf|psfu?|fnt)(\.gz)?$/i.test(file.name);
const isModel = (file) => /\.bin$/i.test(file.name);
const hasFiles = (event) => event.dataTransfer.types.includes("Files");

/** Fonts teach, a model is used, and all else is read. A bad file does not stop the others. */
function addFiles(files) {
  if (files.every(isFont)) {
    goTo("teach");
    return teachFiles(files);
  }
  goTo("read");
  let shown = false;
  for (const file of files.toSorted((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }))) {
    act(async () => {
      if (isModel(file)) return ask("POST", "models", { name: file.name }, file);
      const { page } = await ask("POST", "files", { name: file.name }, file);
      if (!shown) await openPage(page);
      shown = true;
    });
  }
}

pickFiles($("add"), $("picker"), addFiles);
pickFiles($("choose"), $("picker"), addFiles);
for (const button of document.querySelectorAll(".examples button")) {
  const { src } = button.querySelector("img");
  const add = (content) => addFiles([new File([content], src.split("/").at(-1))]);
  button.onclick = () => fetch(src).then((response) => response.blob()).then(add, showError);
}

addEventListener("paste", (event) => {
  const { files } = event.clipboardData;
  // An office program copies its text together with a picture of it.
  if (!files.length || (event.target === $("text") && event.clipboardData.types.includes("text/rtf"))) return;
  event.preventDefault();
  addFiles([...files]);
});
addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.dataset.dropping = currentView() === "teach" ? "Drop to teach" : "Drop to add";
});
addEventListener("dragleave", (event) => event.relatedTarget || delete document.body.dataset.dropping);
addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  delete document.body.dataset.dropping;
  const files = [...event.dataTransfer.files];
  if (files.length) (currentView() === "teach" && !files.some(isModel) ? teachFiles : addFiles)(files);
});
