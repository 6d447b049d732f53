// Typing over a selected glyph, the same in the text and in the gallery.

import { inTurn } from "./server.js";

export const isApple = /Mac|iPhone|iPad/.test(navigator.platform);
export const isCommand = (event) => (isApple ? event.metaKey : event.ctrlKey && !event.altKey);

// On a Mac, Option types characters. Elsewhere, Ctrl with Alt is AltGr, which does too.
const isAlone = (event) => (isApple ? event.ctrlKey : event.altKey && !event.ctrlKey);
const graphemes = (text) => [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);

/**
 * Characters typed into `input` go to `type(text, alone)`, and named keys to `keys[name](alone)`.
 * `claims(name)` may leave a key to the browser.
 */
export function listen(input, type, keys, claims = () => true) {
  const take = (event) => {
    if (event.isComposing) return;
    for (const text of graphemes(input.value).slice(0, 1)) inTurn(() => type(text, false));
    input.value = "";
  };
  input.addEventListener("input", take);
  input.addEventListener("compositionend", take);
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || isCommand(event)) return;
    const name = (event.shiftKey ? "Shift " : "") + event.key;
    const alone = isAlone(event);
    if (Object.hasOwn(keys, name) && claims(name)) inTurn(() => keys[name](alone));
    else if (alone && graphemes(event.key).length === 1) inTurn(() => type(event.key, true));
    else return;
    event.preventDefault();
  });
}
