// Text enters the page only through text nodes, so pasted markup stays text.

import { CUSTOM_LABEL, FAILURES, LABELS, MODES, OTHER_FAILURE } from "./explanations.js";

const EXAMPLE = `Dear Dr Lindqvist,
Margaret Okafor (born 14 March 1961, MRN 4820917) was seen in Denver on 3 May 2024 and again on 17 May 2024.
Mrs Okafor can be reached on (303) 555-0147 or at m.okafor@fernmail.org.
The refund of $1,240.00 went to card 4111 1111 1111 1111.`;
const PAUSE_MS = 300;
const PATIENCE_MS = 10_000;

const $ = (id) => document.getElementById(id);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const hues = new Map();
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

function highlight(pane, text, findings, startField, endField) {
  const characters = Array.from(text); // offsets count code points, and JavaScript's strings do not
  const content = new DocumentFragment();
  let position = 0;
  for (const finding of findings) {
    const mark = document.createElement("mark");
    mark.textContent = characters.slice(finding[startField], finding[endField]).join("");
    mark.dataset.label = finding.label;
    mark.title = `${finding.label}, score ${finding.score.toFixed(2)}, found by ${finding.source}`;
    mark.classList.toggle("kept", finding.kept);
    mark.style.setProperty("--hue", hues.get(finding.label) ?? 0);
    content.append(characters.slice(position, finding[startField]).join(""), mark);
    position = finding[endField];
  }
  content.append(characters.slice(position).join(""));
  pane.replaceChildren(content);
}

function show(text, result) {
  const characters = Array.from(text);
  const findings = result.findings.map((finding) => ({
    ...finding,
    kept: finding.replacement === characters.slice(finding.start, finding.end).join(""),
  }));
  const kept = findings.filter((finding) => finding.kept).length;
  highlight($("findings"), text, findings, "start", "end");
  highlight($("result"), result.text, findings, "new_start", "new_end");
  $("status").textContent = `${findings.length} finding${findings.length === 1 ? "" : "s"}`;
  if (kept) $("kept").textContent = `${kept} of ${findings.length} kept: not replaced, and still in the result.`;
  $("copy").disabled = false;
}

function clear({ status = "", error = "", retry = false } = {}) {
  for (const id of ["findings", "result", "kept"]) $(id).replaceChildren();
  $("copy").disabled = true;
  $("status").textContent = status;
  $("error").textContent = error;
  $("retry").hidden = !retry;
}

function request(text) {
  const labels = Array.from($("labels").querySelectorAll(":checked"), (box) => box.value);
  const token = $("token").value.trim();
  const body = JSON.stringify({ text, labels, lang: $("lang").value, mode: $("mode").value || null });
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

async function anonymize(signal) {
  settings ??= offer(await call("v1/settings", { signal }));
  const text = $("text").value;
  const result = text && (await call("v1/anonymize", { ...request(text), signal }));
  signal.throwIfAborted();
  clear();
  if (result) show(text, result);
}

async function update(pause = 0) {
  running?.abort();
  const { signal } = (running = new AbortController());
  clear({ status: "Working…" }); // the result on show is that of other settings or another text
  $("mode-help").textContent = MODES[$("mode").value] ?? "";
  // A long text may rightly take minutes, so the request goes on.
  const slow = { status: "Working…", error: "The service has not answered yet. Wait, or try again.", retry: true };
  const timer = setTimeout(() => signal.aborted || clear(slow), PATIENCE_MS);
  try {
    await new Promise((resolve) => setTimeout(resolve, pause));
    signal.throwIfAborted();
    await anonymize(signal);
  } catch (error) {
    if (!signal.aborted) clear({ error: error.message, retry: !(error instanceof InputError) });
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
    await navigator.clipboard.writeText($("result").textContent);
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
  for (const [index, [name, checked]] of Object.entries(choices.labels).entries()) {
    hues.set(name, (250 + index * 137.5) % 360); // the golden angle keeps neighbours apart
    const meaning = LABELS[name] ?? CUSTOM_LABEL;
    const label = create("label", { title: meaning });
    label.style.setProperty("--hue", hues.get(name));
    label.append(create("input", { type: "checkbox", value: name, checked }), name);
    $("labels").append(label);
    $("meanings").append(create("dt", { textContent: name }), create("dd", { textContent: meaning }));
  }
  return choices;
}

document.addEventListener("input", () => update(PAUSE_MS));
$("retry").addEventListener("click", () => update());
$("copy").addEventListener("click", copy);
$("example").addEventListener("click", swapExample);
update();
