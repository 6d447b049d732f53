// The colours behind the text. A field cannot colour its parts, so an invisible copy of the text lies under it.

import { $, element } from "../lib/dom.js";
import { isDoubt, textOf } from "./proof.js";

const CHANGED = "changed";

/** `marked` gives the glyphs of each further class. */
export function highlight(page, marked) {
  const text = page?.text ?? "";
  const classes = Array.from({ length: text.length }, (_, position) => (/\s/.test(text[position]) ? "" : CHANGED)); // typed, unless a glyph claims it
  for (const glyph of page?.glyphs ?? []) {
    classes.fill(isDoubt(glyph) ? "doubt" : textOf(page, glyph) === glyph.read ? "" : CHANGED, glyph.start, glyph.end);
  }
  for (const [kind, glyphs] of Object.entries(marked)) {
    for (const { start, end } of glyphs) classes.fill(`${classes[start]} ${kind}`, start, end);
  }
  const content = document.createDocumentFragment();
  for (let start = 0, end = 1; start < text.length; end++) {
    if (classes[end] === classes[start]) continue;
    const piece = text.slice(start, end);
    content.append(classes[start] ? element("span", { className: classes[start] }, piece) : piece);
    start = end;
  }
  content.append("\n"); // or a last, empty line would take no room
  $("highlights").replaceChildren(content);
  $("text").scrollTop = 0;
}

/** Choose the size of type for a text. It then stays, since it would be odd to see it change while typing. */
export function fit(text) {
  $("paper").style.setProperty("--columns", text.split("\n").reduce((most, line) => Math.max(most, line.length), 1));
}

export const revealInText = () => $("highlights").querySelector(".selected")?.scrollIntoView({ block: "nearest" });
