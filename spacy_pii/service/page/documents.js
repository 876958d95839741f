// The review page's list of documents, with their progress.

import { $, counted, create, reveal } from "./drawing.js";

let buttons = [];

export function list(names, open) {
  buttons = names.map((title, number) =>
    create("button", { type: "button", tabIndex: -1, title, onclick: () => open(number) }, create("bdi", {}, title)),
  );
  $("documents").replaceChildren(...buttons);
  $("filter").placeholder = `Find among ${counted(names.length, "document")}`;
  $("filter").oninput = () => {
    const wanted = $("filter").value.trim().toLowerCase();
    buttons.forEach((button, number) => (button.hidden = !names[number].toLowerCase().includes(wanted)));
  };
  $("filter").addEventListener("focus", () => $("filter").select());
  $("filter").addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    buttons.find((button) => !button.hidden)?.click();
    $("findings").focus();
  });
}

export function showProgress({ reviewed, decided }) {
  const done = reviewed.filter(Boolean).length;
  Object.assign($("progress"), { max: reviewed.length, value: done });
  $("count").textContent = `${done.toLocaleString("en")} of ${counted(reviewed.length, "document")} reviewed`;
  buttons.forEach((button, number) => {
    const note = reviewed[number] ? "✓ reviewed" : decided[number] ? `${decided[number]} decided` : "";
    if (button.dataset.note !== note) button.dataset.note = note;
  });
}

export function showCurrent(number) {
  $("documents").querySelector("[aria-current]")?.removeAttribute("aria-current");
  buttons[number].ariaCurrent = "true";
  reveal($("documents"), buttons[number]);
}
