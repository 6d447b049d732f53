// Under the page: the glyph at the caret with its other readings, and the offer to change those alike.

import { $, count, element, fill, percent, visible } from "../lib/dom.js";
import { enlarge } from "./picture.js";
import { lineEnd, textOf } from "./proof.js";
import { state } from "../lib/server.js";

const UNKNOWN = "\ufffd";

/** `choose` is given a text to put in the glyph's place. */
export function inspect(page, glyph, choose) {
  $("inspector").classList.toggle("idle", !glyph);
  const hasDoubts = state.pages.some((each) => each.doubts);
  $("resting").textContent = `Edit the text as in any editor${hasDoubts ? ", or press Tab for the next doubt" : ""}.`;
  showOffer(page?.offer);
  if (!glyph) return;
  const text = textOf(page, glyph);
  const [start, end] = [page.text.lastIndexOf("\n", glyph.start) + 1, lineEnd(page, glyph.start)];
  const line = page.glyphs.filter((each) => each === glyph || (each.start >= start && each.end <= end));
  enlarge(glyph.box, Math.max(...line.map(({ box }) => box[3] - box[1])));
  const verdict = text !== glyph.read ? "Corrected to" : glyph.settled ? "Accepted as" : glyph.doubtful ? "Doubtful, read as" : "Read as";
  $("verdict").textContent = `${verdict} ${visible(text)} in line ${page.text.slice(0, start).split("\n").length}`;
  const readings = [[glyph.read, glyph.confidence], ...glyph.alternatives];
  const others = readings.filter(([other]) => other !== text && other !== UNKNOWN);
  const choices = [[text, glyph.settled ? "✓" : percent(glyph.confidence)], ...others.map(([other, share]) => [other, percent(share)])];
  fill($("choices"), choices, () =>
    choices.map(([choice, caption]) => element("button", { onclick: () => choose(choice) }, element("b", {}, visible(choice)), caption)),
  );
}

function showOffer(offer) {
  $("offer").hidden = !offer;
  $("hints").hidden = Boolean(offer);
  if (!offer) return;
  const glyphs = `${offer.count.toLocaleString("en")} alike`;
  $("alike").textContent = offer.text.trim() ? `Change ${glyphs} to ${offer.text}` : `Remove ${glyphs}`;
  $("reach").textContent = offer.here.length === offer.count ? "on this page" : `on ${count(offer.pages, "page")}`;
  $("words").replaceChildren(...offer.words.map(([before, text, after]) => element("li", {}, before, element("mark", {}, text), after)));
}
