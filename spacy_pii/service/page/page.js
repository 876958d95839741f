// The paste page: its settings, and a request for each change of them, of the text or of the decisions.

import { Corrector } from "./corrector.js";
import { $, colour, counted, create } from "./drawing.js";
import { CUSTOM_LABEL, FAILURES, LABELS, MODES, OTHER_FAILURE } from "./explanations.js";

const EXAMPLE = `Dear Dr Lindqvist,
Margaret Okafor (born 14 March 1961, MRN 4820917) was seen in Denver on 3 May 2024 and again on 17 May 2024.
Mrs Okafor can be reached on (303) 555-0147 or at m.okafor@fernmail.org.
The refund of $1,240.00 went to card 4111 1111 1111 1111.`;
const PAUSE_MS = 300;
const PATIENCE_MS = 10_000;

const corrector = new Corrector({
  decide: (_, decision) => redecide([...decisions, decision]),
  undo: () => redecide(decisions.slice(0, -1)),
});
let decisions = [];
let decidedOn = ""; // the text that their offsets count in
let dropped = 0; // since the last decision
let result = "";
let settings;
let running;
let setAside = ""; // the user's text, while the example has its place

/** A fault in what the user entered, which trying again would not mend. */
class InputError extends Error {}

async function call(route, options) {
  const response = await fetch(route, options).catch(() => {
    throw new Error("The service cannot be reached.");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  if (response.status === 401) $("token-field").hidden = false;
  if (response.status === 422 && answer?.error) throw new InputError(answer.error);
  const Failure = [401, 413].includes(response.status) ? InputError : Error;
  throw new Failure(FAILURES[response.status] ?? OTHER_FAILURE);
}

function show({ text, view }, stay) {
  const marks = view.original.filter(({ state }) => state && state !== "suggested");
  const kept = marks.filter(({ state }) => ["kept", "stays"].includes(state)).length;
  corrector.show([view], { canUndo: decisions.length > 0, stay });
  result = text;
  $("status").textContent = counted(marks.length, "finding");
  if (kept) $("kept").textContent = `${kept} of ${marks.length} kept: not replaced, and still in the result.`;
  $("copy").disabled = false;
}

/** Moves the decisions along with an edit. One that the edit touches is dropped, or goes on by its value alone. */
function followEdit() {
  const [before, after] = [decidedOn, (decidedOn = $("text").value)].map((text) => Array.from(text));
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const shift = after.length - before.length;
  const moved = decisions.flatMap((each) => {
    const { start, end, label, decision, everywhere } = each;
    if (each.value || end <= head) return [each];
    if (start >= before.length - tail) return [{ ...each, start: start + shift, end: end + shift }];
    return everywhere ? [{ value: before.slice(start, end).join(""), label, decision }] : [];
  });
  // Only the service can tell whether a hidden value is there in another spelling, so that decision always stays.
  const left = moved.filter(({ value, decision }) => !value || decision === "hide" || decidedOn.includes(value));
  tellDropped(dropped + decisions.length - left.length);
  decisions = left;
}

function tellDropped(count) {
  dropped = count;
  $("notice").textContent = count ? `The text changed, which dropped ${counted(count, "decision")}. Check the result.` : "";
}

/** A decision that the service refuses is taken back, or it would fail every later request too. */
async function redecide(changed) {
  const before = decisions;
  decisions = changed;
  tellDropped(0);
  const failure = await update(0, true);
  if (failure instanceof InputError) {
    decisions = before;
    await update();
    $("error").textContent = failure.message;
  }
  return !failure;
}

function clear({ status = "", error = "", retry = false, stay = false } = {}) {
  if (!stay) corrector.show([]);
  $("kept").replaceChildren();
  $("copy").disabled = true;
  $("status").textContent = status;
  $("error").textContent = error;
  $("retry").hidden = !retry;
}

function request(text) {
  const labels = Array.from($("labels").querySelectorAll(":checked"), (box) => box.value);
  const token = $("token").value.trim();
  const body = JSON.stringify({ text, labels, decisions, lang: $("lang").value, mode: $("mode").value || null });
  const size = new Blob([body]).size;
  if (!labels.length) throw new InputError("Switch on at least one label.");
  if (!token && settings.needs_token) throw new InputError("Enter your token in the Token field.");
  if (/[^ -~]/.test(token)) throw new InputError(FAILURES[401]); // a header could not carry it
  if (size > settings.max_body) {
    // The limit is in bytes, and how many a character takes depends on the text.
    const textSize = new Blob([JSON.stringify(text)]).size;
    const fits = Math.max(0, (text.length * (settings.max_body - size + textSize)) / textSize);
    const limit = fits.toLocaleString("en", { maximumSignificantDigits: 2, roundingMode: "floor" });
    throw new InputError(`The text is too long. Paste it in parts of up to about ${limit} characters.`);
  }
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  return { method: "POST", headers, body };
}

async function anonymize(signal, stay) {
  settings ??= offer(await call("v1/settings", { signal }));
  const text = $("text").value;
  const answer = text && (await call("v1/anonymize", { ...request(text), signal }));
  signal.throwIfAborted();
  clear({ stay });
  if (answer) show(answer, stay);
}

/** Resolves to the failure, if there is one. With `stay`, only the decisions have changed. */
async function update(pause = 0, stay = false) {
  followEdit();
  running?.abort();
  const { signal } = (running = new AbortController());
  clear({ status: "Working…", stay }); // the result on show is that of other settings or another text
  $("mode-help").textContent = MODES[$("mode").value] ?? "";
  // A long text may rightly take minutes, so the request goes on.
  const slow = { status: "Working…", error: "The service has not answered yet. Wait, or try again.", retry: true };
  const timer = setTimeout(() => signal.aborted || clear(slow), PATIENCE_MS);
  try {
    await new Promise((resolve) => setTimeout(resolve, pause));
    signal.throwIfAborted();
    await anonymize(signal, stay);
  } catch (error) {
    if (!signal.aborted) clear({ error: error.message, retry: !(error instanceof InputError) });
    return error;
  } finally {
    clearTimeout(timer);
  }
}

function swapExample() {
  const shown = $("text").value;
  $("text").value = setAside || EXAMPLE;
  setAside = shown === EXAMPLE ? "" : shown;
  $("example").textContent = setAside ? "Bring back my text" : "Try an example";
  update();
}

async function copy() {
  getSelection().selectAllChildren($("result"));
  try {
    await navigator.clipboard.writeText(result);
    getSelection().removeAllRanges();
    $("status").textContent = "Copied";
  } catch {
    // Browsers open the clipboard only to HTTPS and to this machine.
    $("status").textContent = "Press Ctrl+C or ⌘C to copy the selected result";
  }
}

function offer(choices) {
  const names = new Intl.DisplayNames("en", { type: "language", languageDisplay: "standard" });
  const languages = choices.languages.map((lang) => new Option(names.of(lang), lang, false, lang === choices.lang));
  $("lang").append(...languages.sort((a, b) => a.text.localeCompare(b.text)));
  $("mode").append(new Option("default", ""), ...choices.modes.map((mode) => new Option(mode)));
  $("token-field").hidden = !choices.needs_token;
  corrector.offer([...new Set([...Object.keys(LABELS), ...Object.keys(choices.labels)])].sort());
  for (const [name, checked] of Object.entries(choices.labels)) {
    const meaning = LABELS[name] ?? CUSTOM_LABEL;
    const label = colour(create("label", { title: meaning }), name);
    label.append(create("input", { type: "checkbox", value: name, checked }), name);
    $("labels").append(label);
    $("meanings").append(create("dt", { textContent: name }), create("dd", { textContent: meaning }));
  }
  return choices;
}

$("request").addEventListener("input", () => update(PAUSE_MS));
$("retry").addEventListener("click", () => update());
$("copy").addEventListener("click", copy);
$("example").addEventListener("click", swapExample);
update();
