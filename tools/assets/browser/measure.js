// Gives [text, cell, box, spaced, fixed pitch] for each glyph and decoy in view, in the screen's pixels.
// The answer is JSON, which crosses to Python many times faster than as objects.
async ([scale, legibleShare]) => {
  await Promise.all([...document.fonts].map((face) => face.load())); // throws, rather than fall back
  for (const pane of document.querySelectorAll("[data-scroll]")) pane.scrollTop = pane.dataset.scroll;

  const pen = new OffscreenCanvas(256, 256).getContext("2d", { willReadFrequently: true });
  const cached = (make, known = new Map()) => (key) => known.get(key) ?? known.set(key, make(key)).get(key);
  const sides = (rect) => [rect.left, rect.top, rect.right, rect.bottom];
  const meet = (a, b) => a.map((side, index) => (index < 2 ? Math.max : Math.min)(side, b[index]));
  const area = ([left, top, right, bottom]) => Math.max(right - left, 0) * Math.max(bottom - top, 0);

  // Bounds are rounded outwards, so the height of H is taken from its pixels, where a faint row counts as a part.
  const capHeight = (bounds) => {
    const [width, height] = [Math.ceil(bounds.width) + 8, Math.ceil(bounds.actualBoundingBoxAscent) + 2];
    pen.clearRect(0, 0, 256, 256);
    pen.fillText("H", 4, height);
    const { data } = pen.getImageData(0, 0, width, height);
    const rows = Array.from({ length: height }, (_, y) => Math.max(...data.subarray(4 * width * y, 4 * width * (y + 1))));
    const top = rows.findIndex((level) => level > 0);
    return height - top - 1 + Math.min(rows[top] / rows[top + 1], 1);
  };

  const fontOf = cached((name) => {
    const measure = cached((text) => ((pen.font = name), pen.measureText(text)));
    const capital = measure("H");
    const fixedPitch = Math.abs(measure("i").width - measure("M").width) < 0.01;
    return { measure, fixedPitch, ascent: capital.fontBoundingBoxAscent, capHeight: capHeight(capital) };
  });

  const clipOf = cached((element) => {
    if (element === document.body) return [0, 0, innerWidth, innerHeight];
    const outer = clipOf(element.parentElement);
    const style = getComputedStyle(element);
    if (style.overflow === "visible" || style.display === "inline") return outer;
    const { left, top } = element.getBoundingClientRect();
    const [x, y] = [left + element.clientLeft * scale, top + element.clientTop * scale];
    return meet(outer, [x, y, x + element.clientWidth * scale, y + element.clientHeight * scale]);
  });

  const popups = [...document.querySelectorAll(".popup")].map((each) => [each, sides(each.getBoundingClientRect())]);
  const shows = (box, element) => {
    const part = meet(box, clipOf(element));
    const covered = popups.reduce((sum, [popup, rect]) => sum + !popup.contains(element) * area(meet(part, rect)), 0);
    return area(part) - covered > legibleShare * area(box);
  };

  const rows = [];
  const range = new Range();
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  let spaced = true;
  for (let node; (node = walker.nextNode()); ) {
    const element = node.nodeType === Node.TEXT_NODE ? node.parentElement : node;
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    if (node === element) {
      if (!element.matches(".icon, [type=checkbox], [type=radio]")) continue;
      const box = sides(element.getBoundingClientRect());
      if (shows(box, element.parentElement)) rows.push(["", box, box, true, false]);
      continue;
    }
    const style = getComputedStyle(element);
    const font = fontOf(`${style.fontStyle} ${style.fontWeight} ${parseFloat(style.fontSize) * scale}px ${style.fontFamily}`);
    // A padded inline box is moved to a whole row first, and its text with it.
    const edge = style.display === "inline" && parseFloat(style.paddingTop) ? element.getBoundingClientRect().top : 0;
    const shift = Math.round(edge) - edge;
    for (let index = 0; index < node.length; index++) {
      let text = node.data[index];
      if (/\s/.test(text)) {
        spaced = true;
        continue;
      }
      const startsWord = !/[\p{L}\p{N}'’]/u.test(node.data[index - 1] ?? " ");
      if (style.textTransform === "lowercase") text = text.toLowerCase();
      if (style.textTransform === "uppercase" || (style.textTransform === "capitalize" && startsWord)) text = text.toUpperCase();
      range.setStart(node, index);
      range.setEnd(node, index + 1);
      const { left, top, right } = range.getBoundingClientRect();
      const baseline = Math.round(top + shift + font.ascent); // glyphs are drawn on whole rows
      const ink = font.measure(text);
      const box = [
        left - ink.actualBoundingBoxLeft,
        baseline - ink.actualBoundingBoxAscent,
        left + ink.actualBoundingBoxRight,
        baseline + ink.actualBoundingBoxDescent,
      ];
      const cell = [left, baseline - font.capHeight, right, baseline];
      if (right > left && shows(box, element)) rows.push([text, cell, box, spaced, font.fixedPitch]);
      spaced = false;
    }
  }

  // A decoy takes the height of the text beside it, as a glyph in its place would. Without any, it is on no line.
  const onLine = (row, index) => {
    if (row[0]) return [row];
    const [left, top, right, bottom] = row[2];
    const beside = [1, -1, 2, -2].map((step) => rows[index + step]).find((other) => {
      const middle = other?.[0] && (other[1][1] + other[1][3]) / 2;
      return middle && Math.abs(middle - (top + bottom) / 2) < (bottom - top) / 3;
    });
    return beside ? [["", [left, beside[1][1], right, beside[1][3]], ...row.slice(2)]] : [];
  };
  return JSON.stringify(rows.flatMap(onLine));
}
