"""One review: its documents, its decisions, and its release. One thread uses it at a time."""

import warnings
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy_pii.batch.decided import Decided
from spacy_pii.batch.decisions import Searched, hash_inputs, path_sha256, read_decisions, read_searched
from spacy_pii.batch.job import Job
from spacy_pii.batch.places import Place
from spacy_pii.batch.report import review_summary, summary
from spacy_pii.batch.run import Run
from spacy_pii.engine.corrections import Correction
from spacy_pii.errors import InputError
from spacy_pii.formats.output import staged
from spacy_pii.formats.sources import list_sources
from spacy_pii.gold.labelled import write_jsonl
from spacy_pii.keys import resolve_key
from spacy_pii.review.blocks import page_blocks
from spacy_pii.review.caching import caching_engines
from spacy_pii.review.documents import ChangedDocument, Document
from spacy_pii.review.everywhere import Everywhere
from spacy_pii.review.gold import as_gold
from spacy_pii.review.outputs import Outputs
from spacy_pii.review.paging import Position
from spacy_pii.review.preview import Preview
from spacy_pii.review.store import Store

_LOST = (
    "Decisions for everywhere that are lost: {:,}. The documents that held their values have changed or gone, "
    "so the values can no longer be read. Look for them in the new and changed documents, and decide again."
)
#: By step, where a decision's value can be read: the document's hash, the place, and the span.
Sources = Mapping[int, tuple[str, Place, Correction]]


class Session:
    """Nothing is examined until its page is asked for. Documents and pages are numbered from 0."""

    def __init__(self, job: Job, paths: Sequence[Path], outputs: Outputs) -> None:
        settings = job.settings.changed(key=job.settings.key or resolve_key())  # even a random one is the release's
        self._job, self._paths, self.outputs = replace(job, settings=settings), paths, outputs
        named = [path for path in (settings.vault, settings.policy.path) if path]
        outputs.check(paths, list_sources(paths, skips=job.skips), named)
        engine, lower = caching_engines(settings)
        outputs.clear_draft()
        run = Run(self._job, paths, outputs.draft, engine=engine)
        hashed = hash_inputs(run.files)
        seen = run.prepare()
        digests = {file: digest for digest, files in hashed.items() for file in files}
        by_file = {file: Document(run, file, digests.get(file, "")) for file in run.files}
        self.documents, self.labels = list(by_file.values()), sorted(run.labels)
        self._detector, self._preview = engine.detector, Preview(run.job, engine, lower, seen)
        decided, searched = {}, Searched((), {})
        if outputs.decisions.exists():
            decided = dict(read_decisions(outputs.decisions, hashed, self.labels, lambda file: by_file[file].units()))
            searched = read_searched(outputs.decisions)
        outputs.folder.mkdir(0o700, exist_ok=True)
        by_digest = {digest: by_file[files[0]] for digest, files in hashed.items()}
        sources = _sources(decided, searched.steps)
        self._store = Store(outputs.decisions, decided, {d: path_sha256(f[0]) for d, f in hashed.items()}, sources)
        new, lost = searched.missing(hashed, decided), len(set(searched.steps) - set(sources))
        if new or lost or not outputs.decisions.exists():
            sought = list(self._sought(sources, by_digest)) if new else []
            self._store.add({digest: self._copies(by_digest[digest], sought) for digest in new if sought})
        #: What the reviewer must know about this start.
        self.notice = _LOST.format(lost) if lost else ""

    def progress(self) -> dict[str, Any]:
        """Return for each document whether it is reviewed, and how many spans have been decided in it."""
        decided = [self._store[document.sha256] for document in self.documents]
        counts = [len({(at, c.start, c.end) for at, own in each.spans.items() for c in own}) for each in decided]
        is_stale = self.outputs.released not in (None, self._store.fingerprint())
        reviewed = [each.is_reviewed for each in decided]
        return {"reviewed": reviewed, "decided": counts, "step": self._store.step, "is_release_stale": is_stale}

    def last_step(self) -> dict[str, int] | None:
        """Return the document and the page on which the last step was taken."""
        step, changed = self._store.step, set(self._store.last_changed())
        for number, document in ((n, each) for n, each in enumerate(self.documents) if each.sha256 in changed):
            decided = self._store[document.sha256]
            if decided.step == step:
                return {"document": number, "page": 0}
            for place, own in decided.spans.items():
                for start in (c.start for c in own if c.step == step and not c.copy):
                    return {"document": number, "page": bisect_right(document.edges, document.find(place, start)) - 1}
        return None

    def page(self, number: int, page: int) -> dict[str, Any]:
        document = self._document(number)
        page = max(0, min(page, len(document.edges) - 2))
        blocks = page_blocks(document, page, self._store[document.sha256], self._preview)
        return {"page": page, "pages": len(document.edges) - 1, "blocks": list(blocks)}

    def decide(self, number: int, at: Position, correction: Correction, *, everywhere: bool) -> dict[str, int]:
        """Save a correction of one block's text, and return in how many places and documents it applies."""
        document = self._document(number)
        place, text, offset = document.text(at)
        is_labelled = correction.label in self.labels or (correction.decision, correction.label) == ("keep", None)
        if not (0 <= correction.start < correction.end <= len(text) and is_labelled):
            raise InputError("The span lies outside its text, or has an unknown label.")
        if document.has_fixed_words(at, correction.start, correction.end):
            raise InputError("The names of headers, tags and attributes never change. Select only a value.")
        here = correction._replace(start=correction.start + offset, end=correction.end + offset)
        added: dict[str, dict[Place, list[Correction]]] = {}
        if everywhere:
            sought = Everywhere(text[correction.start : correction.end], correction, self._detector)
            added = {each.sha256: spans for each in self.documents if (spans := self._copies(each, [sought]))}
        own = added.setdefault(document.sha256, {})
        own[place] = [here, *(c for c in own.get(place, ()) if c.end <= here.start or here.end <= c.start)]
        self._store.add(added, everywhere=everywhere)
        return {"places": sum(len(own) for spans in added.values() for own in spans.values()), "documents": len(added)}

    def mark(self, number: int, *, is_reviewed: bool) -> None:
        document = self._document(number)
        document.units()  # one that cannot be read cannot have been reviewed
        self._store.mark(document.sha256, is_reviewed=is_reviewed)

    def undo(self) -> dict[str, int] | None:
        """Take back the last step, and return where it was taken."""
        where = self.last_step()
        self._store.undo()
        return where

    def export_gold(self) -> list[str]:
        """Write the reviewed documents as gold, and return what to tell the reviewer."""
        reviewed = {each.sha256: each for each in self.documents if self._store[each.sha256].is_reviewed}
        if not reviewed:
            raise InputError("No document is marked as reviewed yet, so there is no gold.")
        previews = (
            (each, self._preview.of(each, self._store[key], range(len(each)))) for key, each in reviewed.items()
        )
        gold = (text for pair in previews for text in as_gold(*pair, self._detector))
        with staged(self.outputs.gold) as draft:
            write_jsonl(draft, gold)
            draft.chmod(0o600)
        return [
            f"Reviewed documents written to {self.outputs.gold}: {len(reviewed):,}.",
            "This file holds the original text. Keep it as safe as the inputs.",
        ]

    def release(self, tell: Callable[[float], None]) -> list[str]:
        """Run ``anonymize --decisions``, and return its summary. `tell` hears the share that is done."""
        outputs, notes, done = self.outputs, list[str](), 0

        def advance(size: int) -> None:
            nonlocal done
            tell(min(1, (done := done + size) / total))

        self._store.save({})  # refuses a file that no longer holds what the page shows
        outputs.start_draft()
        try:
            with warnings.catch_warnings(record=True) as raised:
                warnings.simplefilter("always", UserWarning)
                run = Run(self._job, self._paths, outputs.draft, outputs.report, decisions=outputs.decisions)
                total = run.size or 1
                run.execute(advance, lambda message: notes.append(f"Skipped: {message}"))
            outputs.publish(self._store.fingerprint())
        finally:
            outputs.clear_draft()
        notes += dict.fromkeys(f"Warning: {each.message}" for each in raised if issubclass(each.category, UserWarning))
        written = f"Written to {outputs.output}. The report is {outputs.report}."
        return [written, review_summary(run.files), *summary(run.total, run.files, replaces=True), *notes]

    def _document(self, number: int) -> Document:
        if not 0 <= number < len(self.documents):
            raise InputError("There is no such document.")
        return self.documents[number]

    def _sought(self, sources: Sources, documents: Mapping[str, Document]) -> Iterator[Everywhere]:
        """Read the values of earlier decisions, since the decisions file holds no text."""
        for digest in {digest for digest, _, _ in sources.values()}:
            for place, part in documents[digest].parts():
                for _, _, c in (source for source in sources.values() if source[:2] == (digest, place)):
                    if 0 <= (start := c.start - part.offset) < len(part.text):
                        yield Everywhere((part.text + part.after)[start : c.end - part.offset], c, self._detector)

    def _copies(self, document: Document, sought: Sequence[Everywhere]) -> dict[Place, list[Correction]]:
        """A document that cannot be read is never released, so it needs no copies."""
        spans: dict[Place, list[Correction]] = {}
        has = {c.step for own in self._store[document.sha256].spans.values() for c in own} - {0}
        sought = [each for each in sought if each.step not in has]
        try:
            for place, part in document.parts():
                if copies := [copy for each in sought for copy in each.copies(part)]:
                    spans.setdefault(place, []).extend(copies)
        except ChangedDocument:
            raise
        except InputError:
            self._store.unreadable.add(document.sha256)
            return {}
        return spans


def _sources(decided: Mapping[str, Decided], steps: Collection[int]) -> Sources:
    """Prefer the span on which a decision was made, and else its shortest copy, which is no genitive."""
    spans = ((d, at, c) for d, each in decided.items() for at, own in each.spans.items() for c in own)
    wanted = (span for span in spans if span[2].step in steps)
    ranked = sorted(wanted, key=lambda span: (span[2].copy, span[2].end - span[2].start), reverse=True)
    return {span[2].step: span for span in ranked}
