// The correcting that the review and the paste page share: the findings to check, the tools, and the two panes.

import { $, colour, create, describe, draw, reveal } from "./drawing.js";
import { CUSTOM_LABEL, LABELS } from "./explanations.js";
import { bind, kbd, showKeys } from "./keys.js";
import { rangeOf, selected } from "./selecting.js";

const HINT = "Choose a finding, or select a missed value in the text.";
const isDoubtful = (mark) => ["doubtful", "suggested"].includes(mark.state);
const isDecided = (mark) => ["hidden", "kept"].includes(mark.state);
const isSame = (a, b) => a.block.unit === b?.block.unit && a.block.cell === b.block.cell && a.start === b.start;
const caret = () => ["anchorNode", "anchorOffset", "focusNode", "focusOffset"].map((name) => getSelection()[name]);

export class Corrector {
  #buttons;
  #blocks = [];
  #original = { holders: new Map(), marks: [] };
  #result = this.#original;
  #queue = [];
  #target = null;
  #caret = [];
  #turn = Promise.resolve(true);
  #waiting = 0;

  /** `decide(block, decision)` and `undo()` show the new blocks, and resolve to whether they succeeded. */
  constructor({ decide, undo }) {
    const act = (decision, everywhere) => () => this.inTurn(() => this.#decide(decide, decision, everywhere));
    const [hide, hideAll, keep, keepAll] = ["hide", "keep"].flatMap((name) => [act(name, false), act(name, true)]);
    const move = (by) => () => this.inTurn(() => this.#move(by));
    const back = () => this.inTurn(() => $("undo").disabled || undo());
    const button = (name, key, onclick, id = "") =>
      create("button", { type: "button", onclick, id, ariaLabel: name }, name, kbd(key));

    this.#buttons = [
      button("Hide", "H", hide),
      button("Hide everywhere", "⇧H", hideAll),
      button("Keep", "K", keep),
      button("Keep everywhere", "⇧K", keepAll),
    ];
    const label = create("label", {}, "As ", create("select", { id: "label", ariaLabel: "Hide as" }));
    const others = [button("Undo", "U", back, "undo"), button("Keys", "?", showKeys)];
    $("tools").append(
      create("p", { id: "target", ariaLive: "polite" }),
      create("div", { className: "buttons" }, label, ...this.#buttons, ...others),
    );
    $("label").addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#aim(this.#target, true);
      if (event.key !== "Enter") return;
      event.preventDefault();
      (event.shiftKey ? hideAll : hide)();
    });
    bind(["N", "P"], "Next or previous finding, the doubtful ones first", move(1), move(-1));
    bind(["H", "Shift+H"], "Hide it here, or everywhere", hide, hideAll);
    bind(["K", "Shift+K"], "Keep it here, or everywhere", keep, keepAll);
    bind(["L"], "Choose another label. Enter then hides, Shift+Enter everywhere", () => this.#later("label"));
    bind(["U", "Ctrl+Z"], "Undo", back, back);
    bind(["T"], "Go into the text", () => this.#later("findings"));
    bind(["←", "→", "↑", "↓"], "Move to a missed word. Hold Shift to select more, or a part of a finding");
    bind(["?"], "Show this list", showKeys);
    this.#giveCaret($("findings"));
    this.show([]);
  }

  offer(labels) {
    const option = (name) => create("option", { title: LABELS[name] ?? CUSTOM_LABEL }, name);
    $("label").replaceChildren(...labels.map(option));
    $("label").value = "PERSON";
  }

  /** Runs an action after those before it, so that fast typing is not lost. After a failure, the rest is dropped. */
  inTurn(action) {
    this.#readSelection();
    const before = this.#waiting++ ? this.#turn : Promise.resolve(true);
    this.#turn = before.then(async (ok) => ok && (await action()) !== false).finally(() => this.#waiting--);
    return this.#turn;
  }

  /** Draws blocks. With `stay`, they are the same text as before, and the reader keeps their place. */
  show(blocks, { canUndo = false, stay = false } = {}) {
    const panes = [$("findings"), $("result")];
    const scrolled = panes.map((pane) => (stay ? pane.scrollTop : 0));
    this.#blocks = blocks;
    this.#original = draw(panes[0], blocks, "original");
    this.#result = draw(panes[1], blocks, "result");
    panes.forEach((pane, index) => (pane.scrollTop = scrolled[index]));
    const { marks } = this.#original;
    const doubt = (mark) => (mark.state === "doubtful" ? mark.score : 2 - mark.score);
    const groups = [marks.filter(isDoubtful).sort((a, b) => doubt(a) - doubt(b)), marks.filter((m) => !isDoubtful(m))];
    this.#queue = groups.flat();
    $("queue").replaceChildren(...this.#chips("Check first", groups[0]), ...this.#chips("Findings", groups[1]));
    $("undo").disabled = !canUndo;
    this.#caret = caret();
    this.#aim((stay && marks.find((mark) => isSame(mark, this.#target))) || this.#queue[0]);
  }

  #chips(title, marks) {
    for (const mark of marks) {
      const onclick = () => this.#aim(mark, true);
      mark.chip = create("button", { type: "button", tabIndex: -1, title: describe(mark), onclick, dir: "auto" });
      mark.chip.textContent = mark.text;
      colour(mark.chip, mark.label).dataset.state = mark.state;
    }
    return marks.length ? [create("strong", {}, `${title} (${marks.length})`), ...marks.map(({ chip }) => chip)] : [];
  }

  /** An editable pane has the browser's own caret and selection, in any script. Nothing can be typed into it. */
  #giveCaret(pane) {
    const properties = { contentEditable: "true", spellcheck: false, inputMode: "none", role: "textbox" };
    Object.assign(pane, properties, { ariaReadOnly: "true", ariaMultiLine: "true", ariaLabel: "Original" });
    pane.addEventListener("beforeinput", (event) => event.preventDefault());
    // Input from an IME cannot be prevented, so the pane is drawn again.
    pane.addEventListener("input", () => this.show(this.#blocks, { canUndo: !$("undo").disabled, stay: true }));
    document.addEventListener("selectionchange", () => this.#readSelection());
    pane.addEventListener("scroll", () => this.#scrollAlong(pane, $("result")));
    $("result").addEventListener("click", ({ target }) => {
      const clicked = this.#result.marks.find(({ element }) => element === target);
      if (clicked && getSelection().isCollapsed) this.#aim(this.#queue.find((mark) => isSame(mark, clicked)), true);
    });
  }

  /** Keeps the result level with the original: at a mark that is in view, or else by their lengths. */
  #scrollAlong(pane, other) {
    const top = (element, around) => element.getBoundingClientRect().top - around.getBoundingClientRect().top;
    const isInView = ({ element }) => element && top(element, pane) >= 0 && top(element, pane) < pane.clientHeight;
    const mark = [this.#target ?? {}, ...this.#original.marks].find(isInView);
    const twin = mark && pane.scrollTop > 0 && this.#result.marks.find((each) => isSame(each, mark));
    if (twin) other.scrollTop += top(twin.element, other) - top(mark.element, pane);
    else other.scrollTop = (pane.scrollTop * other.scrollHeight) / pane.scrollHeight;
  }

  #readSelection() {
    const [before, now] = [this.#caret, (this.#caret = caret())];
    const hasMoved = now.some((each, index) => each !== before[index]);
    if (hasMoved && $("findings").contains(now[0])) this.#aim(selected(this.#original));
  }

  #later(id) {
    this.inTurn(() => (id === "findings" && this.#target ? this.#aim(this.#target, true) : $(id).focus()));
  }

  #move(by) {
    const at = this.#queue.indexOf(this.#target);
    this.#aim(this.#queue.at(at < 0 ? Math.min(by, 0) : (at + by) % this.#queue.length), true);
  }

  #aim(target, takesFocus = false) {
    const hasMoved = target !== this.#target;
    this.#target = target ?? null;
    for (const each of document.querySelectorAll(".current")) each.classList.remove("current");
    for (const each of [...this.#buttons, $("label")]) each.disabled = !target;
    const about = target && [create("bdi", {}, target.text), target.state ? describe(target) : "Not marked"];
    $("target").replaceChildren(...(about || [this.#blocks.length ? HINT : ""]));
    CSS.highlights?.delete("target");
    if (!target) return;
    const range = rangeOf(this.#original, target);
    if (!target.state) CSS.highlights?.set("target", new Highlight(range));
    if (hasMoved) $("label").value = target.label || this.#labelAround(target) || "PERSON";
    const twin = target.state && this.#result.marks.find((mark) => isSame(mark, target));
    for (const [pane, element] of [["findings", target.element], ["result", twin?.element], ["queue", target.chip]]) {
      element?.classList.add("current");
      if (element) reveal($(pane), element);
    }
    if (!takesFocus) return;
    $("findings").focus({ preventScroll: true });
    getSelection().collapse(range.startContainer, range.startOffset);
    this.#caret = caret();
  }

  #labelAround({ block, start, end }) {
    return this.#queue.find((mark) => mark.block === block && mark.start < end && start < mark.end)?.label;
  }

  /** After a finding comes the next one that is undecided. After a selection, the reader stays where they are. */
  async #decide(decide, decision, everywhere) {
    const target = this.#target;
    if (!target) return true;
    const following = target.state ? this.#queue.slice(this.#queue.indexOf(target) + 1) : [];
    const { block, start, end } = target;
    const label = decision === "hide" ? $("label").value : target.label || null;
    if (!(await decide(block, { start, end, label, decision, everywhere }))) return false;
    const now = (old) => this.#queue.find((mark) => isSame(mark, old));
    this.#aim(following.map(now).find((mark) => mark && !isDecided(mark)) ?? now(target), true);
    return true;
  }
}
