// Small helpers for the page. Text only ever enters it as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function figure(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Replace a container's children, unless `key` says that they would be the same: that keeps focus and scrolling. */
export function fill(container, key, build) {
  const stamp = JSON.stringify(key);
  if (container.stamp !== stamp) container.replaceChildren(...build());
  container.stamp = stamp;
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => `${share < 0.01 || (share > 0.99 && share < 0.9995) ? (100 * share).toFixed(1) : Math.round(100 * share)} %`;
export const visible = (text) => text.trim() || (text ? "␣" : "∅");
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
export const isApple = /Mac|iPhone|iPad/.test(navigator.platform);
export const isCommand = (event) => (isApple ? event.metaKey : event.ctrlKey && !event.altKey); // with Alt, it is AltGr
export const centre = ([left, top, right, bottom]) => ({ x: (left + right) / 2, y: (top + bottom) / 2 });

const TOAST_MILLISECONDS = 4000;
let toastTimer;

export function toast(message) {
  $("toast").textContent = message;
  $("toast").classList.add("shown");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").classList.remove("shown"), TOAST_MILLISECONDS);
}

/** Say what went wrong, until the user does something else. `remedies` are buttons, and a line with any stays. */
export function showError({ message }, ...remedies) {
  if ([...$("problems").children].some((line) => line.firstChild.textContent === message)) return;
  const line = element("p", { className: remedies.length ? "" : "passing" }, element("span", {}, message), ...remedies);
  line.append(element("button", { className: "plain", ariaLabel: "Dismiss", onclick: () => line.remove() }, "×"));
  $("problems").append(line);
}

export function clearErrors() {
  for (const line of $("problems").querySelectorAll(".passing")) line.remove();
}

export async function copy(text, what) {
  await navigator.clipboard.writeText(text);
  toast(`Copied ${what}`);
}

/** Let a button open a file input, and hand on what is chosen. */
export function pickFiles(button, input, take) {
  button.onclick = () => input.click();
  input.onchange = () => {
    take([...input.files]);
    input.value = ""; // or choosing the same file again would go unnoticed
  };
}
