// Which of the four views is shown, and where its keys go.

import { $ } from "./dom.js";
import { inTurn, refresh } from "./server.js";

const KEYBOARDS = { read: "text", glyphs: "gallery-keys", teach: null, digits: "pad" };

let isChoosingByKey = false;

export const currentView = () => Object.keys(KEYBOARDS).find((view) => location.hash === `#${view}`) ?? "read";

const takeKeys = () => $(KEYBOARDS[currentView()])?.focus({ preventScroll: true });

export function showView() {
  for (const view in KEYBOARDS) $(`view-${view}`).hidden = view !== currentView();
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${currentView()}` ? "page" : null;
  inTurn(() => refresh().then(takeKeys));
}

export function goTo(view) {
  if (view === currentView()) return;
  history.pushState(null, "", `#${view}`);
  showView();
}

addEventListener("hashchange", showView);
// A control that the mouse has used gives the keyboard back. One that was reached by keyboard keeps it.
addEventListener("click", ({ detail, target }) => {
  const isControl = target.closest("button:not([popovertarget]), input[type=checkbox], input[type=radio], nav a");
  if (detail && (isControl || (document.activeElement === document.body && !getSelection().toString()))) takeKeys();
});
$("model").onkeydown = () => (isChoosingByKey = true);
$("model").onpointerdown = $("model").onblur = () => (isChoosingByKey = false);
$("model").addEventListener("change", () => isChoosingByKey || takeKeys());
// A control that is gone or disabled leaves the focus nowhere.
addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => target === document.body && key !== "Tab" && !ctrlKey && !metaKey && takeKeys(), true);
