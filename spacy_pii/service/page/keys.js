// Single keys for everything, and the list that shows them.

import { create } from "./drawing.js";

const actions = new Map();
const list = create("dl");
const close = create("button", { type: "button", onclick: () => help.close() }, "Close");
const help = create("dialog", { id: "help", ariaLabel: "Keys" }, create("h2", {}, "Keys"), list, close);
document.body.append(help);

export const kbd = (key) => create("kbd", {}, key);
export const showKeys = () => help.showModal();

/** Lists keys such as "H" or "Shift+H" in the help, and gives each the action at its place, if there is one. */
export function bind(keys, meaning, ...work) {
  work.forEach((action, index) => actions.set(keys[index], action));
  list.append(create("dt", {}, ...keys.map(kbd)), create("dd", {}, meaning));
}

function nameOf(event) {
  if (/^[^a-z]$/i.test(event.key) && actions.has(event.key)) return event.key;
  // On a Russian or an Arabic keyboard, a key counts by its place.
  const letter = /^[\x00-\x7f]$/.test(event.key) ? event.key.toUpperCase() : event.code.replace(/^Key/, "");
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.shiftKey ? "Shift+" : ""}${letter}`;
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select") || document.querySelector("dialog[open]");
  const name = nameOf(event);
  const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && !name.startsWith("Ctrl+"));
  if (isTyping || isBrowsers || !actions.has(name)) return;
  event.preventDefault();
  if (!event.repeat || "NP".includes(name)) actions.get(name)(); // a key held down decides only once
});
