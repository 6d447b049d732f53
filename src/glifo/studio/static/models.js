// The models: choosing one, and the list of all with what they know.

import { $, count, element, fill } from "./lib/dom.js";
import { currentKey } from "./read/read.js";
import { ask } from "./lib/requests.js";
import { act, download, onState, state } from "./lib/server.js";
import { goTo } from "./lib/views.js";

const SOURCES_NAMED = 6;

let listed = null;

const pathOf = (name) => `models/${encodeURIComponent(name)}`;

export const downloadModel = (name) => act(() => download(`${name}.bin`, pathOf(name)));

export function useModel(name) {
  goTo("read");
  act(() => ask("PUT", "model", { name }));
}

function rename(name) {
  const to = prompt(`A new name for ${name}:`, name)?.trim();
  if (to && to !== name) act(() => ask("PUT", pathOf(name), { to }));
}

function remove(name) {
  if (confirm(`Delete the model ${name}? This cannot be undone. The pages keep their text.`)) act(() => ask("DELETE", pathOf(name)));
}

function entry({ name, builtIn, sources, alphabet, problem }) {
  const button = (label, command) => element("button", { ariaLabel: `${label} ${name}`, onclick: () => command(name) }, label);
  const more = sources.length > SOURCES_NAMED ? ` and ${sources.length - SOURCES_NAMED} more` : "";
  const origin = builtIn || !sources.length ? "Built in" : `Taught from ${sources.slice(0, SOURCES_NAMED).join(", ")}${more}`;
  const letters = element("details", {}, element("summary", {}, count(alphabet.length, "character")), element("p", {}, alphabet.join(" ")));
  const about = problem ? [element("p", { className: "warning" }, problem)] : [element("p", { className: "quiet" }, origin), letters];
  const buttons = [
    ...(problem ? [] : [button("Use", useModel), button("Download", downloadModel)]),
    ...(builtIn ? [] : [button("Rename", rename), button("Delete", remove)]),
  ];
  return element("li", { ariaLabel: name }, element("div", {}, element("b", {}, name), ...about), ...buttons);
}

onState(async () => {
  fill($("model"), state.models, () => state.models.map((name) => new Option(name, name)));
  $("model").value = $("model").title = state.model;
  $("every-mark").checked = state.everyMark;
  const wanted = JSON.stringify([state.models, state.problems]);
  if ($("view-teach").hidden || listed === wanted) return;
  $("models").replaceChildren(...(await ask("GET", "models")).map(entry));
  listed = wanted;
});

$("model").onchange = ({ target: { value: name } }) => act(() => ask("PUT", "model", { name }));
$("every-mark").onchange = ({ target: { checked } }) => act(() => ask("PUT", "model", { name: state.model, every_mark: checked, again: currentKey() }));
