// The text of the page, with an element for each glyph.

import { $, element } from "../lib/dom.js";

let spans = [];
let rows = [];

const piece = (glyph) => " ".repeat(glyph.spaces_before) + glyph.text;

export function showMessage(message) {
  [spans, rows] = [[], []];
  $("text").replaceChildren(element("p", {}, message));
}

export function showText(page) {
  if (!page.lines.length) return showMessage("No text was found on this page.");
  spans = page.glyphs.map(({ text, doubtful, changed }, index) =>
    element("span", { index, textContent: text, className: doubtful ? "doubt" : changed ? "changed" : "" }),
  );
  const content = document.createDocumentFragment();
  if (page.unread.length) content.append(element("p", {}, "The model cannot read the parts outlined in red. Tick “Every mark” to name them yourself."));
  rows = page.lines.map(({ start, end, gap }) => {
    for (let blank = 0; blank < gap; blank++) content.append(element("div", { className: "line" }));
    const row = content.appendChild(element("div", { className: "line" }));
    for (let index = start; index < end; index++) {
      const spaces = page.glyphs[index].spaces_before;
      if (spaces) row.append(" ".repeat(spaces));
      row.append(spans[index]);
    }
    return row;
  });
  $("text").style.setProperty("--columns", Math.max(...rows.map((row) => row.textContent.length)));
  $("text").replaceChildren(content);
}

/** Give a class to these glyphs, and to no others. */
export function highlight(kind, indices) {
  for (const span of $("text").querySelectorAll(`.${kind}`)) span.classList.remove(kind);
  for (const index of indices) spans[index]?.classList.add(kind);
}

export function reveal(index) {
  spans[index]?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** Put a field in place of a line. `finish` is given the new text, or null if it was abandoned. */
export function editLine(page, number, index, finish) {
  const { start, end } = page.lines[number];
  const [row, pieces] = [rows[number], page.glyphs.slice(start, end).map(piece)];
  const field = element("input", { value: pieces.join(""), spellcheck: false, ariaLabel: "The line’s text" });
  field.size = field.value.length + 4;
  const children = [...row.childNodes];
  const close = (text) => {
    field.onblur = null;
    row.replaceChildren(...children);
    finish(text);
  };
  field.onblur = () => document.hasFocus() && close(field.value === pieces.join("") ? null : field.value);
  field.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    close(event.key === "Enter" ? field.value : null);
    $("keys").focus();
  };
  row.replaceChildren(field);
  field.focus();
  field.selectionStart = field.selectionEnd = pieces.slice(0, index - start + 1).join("").length;
}

export const isEditing = () => $("text").contains(document.activeElement);
