// The review page: which page of which document is shown, saving, and the release.

import { call, Gone, listen } from "./connection.js";
import { Corrector } from "./corrector.js";
import { list, showCurrent, showProgress } from "./documents.js";
import { $, counted, create } from "./drawing.js";
import { bind } from "./keys.js";

const STALE = "The release is out of date: decisions or documents have changed since. Release again.";
const corrector = new Corrector({ decide, undo });
const inTurn = (action) => () => corrector.inTurn(action);
let review, progress;
let at = { document: 0, page: 0, pages: 0 };
let isSaving = false;
let isReleasing = false;

function say(status, state = "", error = "", retry = null) {
  $("status").textContent = status;
  document.body.dataset.state = state;
  $("error").textContent = error;
  Object.assign($("retry"), { hidden: !retry, onclick: retry && inTurn(retry) });
}

async function ask(route, body) {
  const answer = await call(route, body);
  showProgress((progress = answer.progress));
  $("notice").textContent = [(review ?? answer).notice, progress.is_release_stale && STALE].filter(Boolean).join(" ");
  return answer;
}

/** Shows a page. If that fails, the old one goes, since its result may no longer be true. */
async function open(document, page = 0, status = "") {
  const stay = document === at.document && page === at.page;
  if (!stay) corrector.show([]);
  at = { document, page, pages: document === at.document ? at.pages : 0 };
  $("name").textContent = review.names[document];
  showCurrent(document);
  say(status || "Reading…", "working");
  try {
    const shown = await ask(`documents/${document}/${page}`);
    at = { document, page: shown.page, pages: shown.pages };
    corrector.show(shown.blocks, { canUndo: progress.step > 0, stay });
    history.replaceState(at, "");
    say(status, status && "saved");
  } catch (error) {
    at.pages = 0;
    corrector.show([], { canUndo: progress.step > 0 });
    say(status, error instanceof Gone ? "gone" : "", error.message, () => open(document, page));
  }
  showPager();
  return at.pages > 0;
}

function showPager() {
  const isLast = at.page >= at.pages - 1;
  $("pager").hidden = at.pages < 2;
  Object.assign($("page"), { max: at.pages, value: at.page + 1 });
  $("pages").textContent = at.pages.toLocaleString("en");
  $("previous").disabled = !at.page;
  $("next").disabled = isLast;
  $("done").disabled = !at.pages;
  const isReviewed = progress.reviewed[at.document];
  $("done").firstChild.textContent = !isLast ? "Next page" : isReviewed ? "✓ Reviewed: reopen" : "Mark as reviewed";
}

/** Nothing is shown as done until the server has answered that it is on disk. */
async function save(route, body, then) {
  say("Saving…", "working");
  isSaving = true;
  let answer;
  try {
    answer = await ask(route, body);
  } catch (error) {
    const retry = route === "undo" ? null : () => save(route, body, then); // a second undo would take back more
    say("Not saved", error instanceof Gone ? "gone" : "failed", `Not saved. ${error.message}`, retry);
    return false;
  } finally {
    isSaving = false;
  }
  return then(answer);
}

function decide({ unit, cell }, decision) {
  const { document, page } = at;
  return save("decide", { document, unit, cell, ...decision }, ({ places, documents }) => {
    const where = decision.everywhere ? `: ${counted(places, "place")} in ${counted(documents, "document")}` : "";
    return open(document, page, `Saved${where}`);
  });
}

function undo() {
  return save("undo", {}, ({ last }) => open((last ?? at).document, (last ?? at).page, "Undone and saved"));
}

function done() {
  const { document, page, pages } = at;
  if (!pages) return false;
  if (page < pages - 1) return open(document, page + 1);
  const reviewed = !progress.reviewed[document];
  return save("reviewed", { document, reviewed }, () => {
    const next = reviewed ? nextToReview(document) : -1;
    if (next >= 0) return open(next, 0, "Saved");
    return open(document, page, reviewed ? "Saved. All documents are reviewed" : "Saved");
  });
}

function nextToReview(from) {
  const next = progress.reviewed.indexOf(false, from);
  return next < 0 ? progress.reviewed.indexOf(false) : next;
}

function tell(title, lines, { canConfirm = false } = {}) {
  $("dialog-title").textContent = title;
  $("dialog-lines").replaceChildren(...lines.map((line) => create("p", {}, line)));
  $("confirm").hidden = !canConfirm;
  if (!$("dialog").open) $("dialog").showModal();
}

async function write(route, doing, success, failure) {
  tell(doing, []);
  isReleasing = route === "release";
  try {
    tell(success, (await ask(route, {})).lines);
  } catch (error) {
    tell(failure, [error.message]);
  }
  isReleasing = false;
}

function offerRelease() {
  const left = progress.reviewed.filter((each) => !each).length;
  const rest = left ? ["The others are released too, with your decisions so far, and may still leak."] : [];
  if (review.notice) rest.push(review.notice);
  const target = `The files are written to ${review.output}, in place of any earlier release.`;
  tell("Release the files?", [`${$("count").textContent}.`, ...rest, target], { canConfirm: true });
}

function hear(alive) {
  const wasGone = document.body.dataset.state === "gone";
  if (!alive && !wasGone) say("Stopped", "gone", new Gone().message);
  if (alive && wasGone) document.body.dataset.state = "";
  if (alive && wasGone && $("retry").hidden) say("");
  if (alive?.share && isReleasing) $("dialog-title").textContent = `Releasing… ${Math.floor(100 * alive.share)}%`;
}

async function start() {
  try {
    review = await ask("documents");
  } catch (error) {
    return say("", "", error.message, start);
  }
  list(review.names, (number) => corrector.inTurn(() => open(number)));
  showProgress(progress);
  corrector.offer(review.labels);
  const last = review.last && !progress.reviewed[review.last.document] ? review.last : null;
  const first = history.state ?? last ?? { document: Math.max(0, nextToReview(review.last?.document ?? 0)), page: 0 };
  return open(first.document, first.page);
}

const turn = (by) => inTurn(() => at.page + by < 0 || at.page + by >= at.pages || open(at.document, at.page + by));
const step = (by) => inTurn(() => open((at.document + by + review.names.length) % review.names.length));
bind(["R"], "Go to the next page. On the last, mark the document as reviewed", inTurn(done));
bind([".", ","], "Next or previous page", turn(1), turn(-1));
bind(["D", "Shift+D"], "Next or previous document", step(1), step(-1));
bind(["F"], "Find a document by its name. Enter opens it", () => $("filter").focus());
$("done").onclick = inTurn(done);
$("previous").onclick = turn(-1);
$("next").onclick = turn(1);
$("page").onchange = () => {
  const page = Math.max(0, Math.floor($("page").value) - 1);
  corrector.inTurn(() => open(at.document, page));
};
$("gold").onclick = inTurn(() => write("gold", "Exporting…", "Gold exported", "Not exported"));
$("release").onclick = inTurn(offerRelease);
$("confirm").onclick = inTurn(() => write("release", "Releasing…", "Released", "Not released"));
addEventListener("beforeunload", (event) => isSaving && event.preventDefault());
corrector.inTurn(start);
listen(hear);
