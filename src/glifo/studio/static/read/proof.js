// A page as the editor holds it: its text, and glyphs that point into that. Positions count UTF-16 units, as a field's do.

const isSecondHalf = (text, position) => /[\udc00-\udfff]/.test(text[position] ?? "");

export const isDoubt = (glyph) => glyph.doubtful && !glyph.settled;
export const textOf = (page, glyph) => page.text.slice(glyph.start, glyph.end);
export const lineEnd = (page, position) => `${page.text}\n`.indexOf("\n", position);
export const codePoints = (text, position) => [...text.slice(0, position)].length;

/** From the server's columns, whose positions count code points. */
export function unpack({ glyphs: columns, ...page }) {
  const units = [0];
  for (const character of page.text) units.push(units.at(-1) + character.length);
  const names = Object.keys(columns);
  const glyphs = columns.span.map(([start, end], index) => {
    const glyph = { start: units[start], end: units[end] };
    for (const name of names) glyph[name] = columns[name][index];
    return glyph;
  });
  return { ...page, glyphs };
}

/** How much of two texts' starts and ends is the same, up to `head` and `tail`. */
export function unchanged(before, after, head = Infinity, tail = Infinity) {
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (end < Math.min(tail, shorter) && before.at(-1 - end) === after.at(-1 - end)) end++;
  while (start < Math.min(head, shorter - end) && before[start] === after[start]) start++;
  if (isSecondHalf(after, start) || isSecondHalf(before, start)) start--;
  if (isSecondHalf(after, after.length - end)) end--;
  return { head: start, tail: end };
}

/** With another text between `head` and `tail`. It only keeps the marks in place until the server has linked that to the ink. */
export function retyped(page, text, { head, tail }) {
  const [end, growth] = [page.text.length - tail, text.length - page.text.length];
  const touched = page.glyphs.filter((glyph) => glyph.end > head && glyph.start < end);
  const glyphs = page.glyphs.map((glyph) => {
    if (glyph.end <= head) return glyph;
    if (glyph.start >= end) return { ...glyph, start: glyph.start + growth, end: glyph.end + growth };
    return { ...glyph, start: glyph === touched[0] ? head : end + growth, end: end + growth, settled: true };
  });
  return { ...page, text, glyphs, offer: null };
}

/** With a part of the text accepted. A single glyph takes along those with the same ink and text. */
export function accepted(page, start, end) {
  const chosen = page.glyphs.filter((glyph) => glyph.end > start && glyph.start < end);
  const isAlike = (glyph) => chosen.length === 1 && glyph.shape === chosen[0].shape && textOf(page, glyph) === textOf(page, chosen[0]);
  const glyphs = page.glyphs.map((glyph) => (chosen.includes(glyph) || isAlike(glyph) ? { ...glyph, settled: true } : glyph));
  return { ...page, glyphs, offer: null };
}
