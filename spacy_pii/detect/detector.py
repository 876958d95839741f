"""Run the rules and the model over a text, apply the user's lists, and merge the findings."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from spacy_pii.detect import rules
from spacy_pii.detect.domains import Domains
from spacy_pii.detect.fields.field import Field
from spacy_pii.detect.filters import Evidence, apply_filters
from spacy_pii.detect.hl7.pasted import settle_segments
from spacy_pii.detect.namesakes import Namesakes
from spacy_pii.detect.ner.exported import ExportedModel, bundled_splitter
from spacy_pii.detect.ner.tagging import Model, tag
from spacy_pii.detect.parts import Share, shares
from spacy_pii.detect.pasted_tables import cells_under_headers, names_after_keys
from spacy_pii.detect.scripts import unreadable_words, warn_of_binary_data
from spacy_pii.detect.weekdays import with_weekdays
from spacy_pii.errors import InputError, SettingError
from spacy_pii.findings import OVERLAP, PART_SIZE, Finding, Part, lies_in, merge, overlapping_parts, paint
from spacy_pii.labels import CLASSES, ON_REQUEST, check_labels
from spacy_pii.lang import DEFAULT_LANG, Lang, parse_lang
from spacy_pii.lang.guessing import guess_lang
from spacy_pii.lang.vocabulary import VOWEL_SIGNS
from spacy_pii.settings import Settings
from spacy_pii.settings.lists import Values, by_label
from spacy_pii.text.codings import FILE, find_blocks
from spacy_pii.text.decoded import Decoded, decode
from spacy_pii.text.folding import Folded, fold
from spacy_pii.text.terms import Terms, reusing_long_lists

Known = Mapping[str, Sequence[str]]

_NAME_WORD = re.compile(rf"[^\W\d_](?:[^\W\d_]|[{VOWEL_SIGNS}])+")


class Detector:
    """Finds PII by some settings. It holds nothing of any document, so threads can share it."""

    def __init__(self, settings: Settings, model: Model | None = None) -> None:
        """`model` takes the place of the export that the settings name."""
        self.settings = settings
        if model is None and "model" in settings.detectors:
            model = ExportedModel(settings.model, settings.threads)
        self.model = model
        self._chosen = None if settings.labels is None else frozenset(settings.labels)
        self._deny = Terms(((value, label) for label, values in settings.deny.items() for value in values), "deny")
        self._allow = Terms(((value, "") for value in settings.allowed), "allow", forms=False)
        self._domains = Domains(settings.allowed)
        self._namesakes = None
        if settings.keep_person:
            splitter = model.splitter if model else bundled_splitter()
            self._namesakes = Namesakes(settings.keep_person, splitter.is_common)
        own = {*settings.deny, *(rule.label for rule in settings.rules)}
        by_rules = rules.LABELS if "rules" in settings.detectors else ()
        #: The labels that the detectors in use can produce.
        self.possible_labels = frozenset([*own, *by_rules, *(model.labels if model else ())])
        #: The labels that are looked for.
        self.labels = self._chosen.union(settings.deny) if self._chosen else self.possible_labels - (ON_REQUEST - own)

    def check(self, elsewhere: Collection[str] = ()) -> None:
        """Refuse to pass text on unexamined. `elsewhere` lists the labels that other detectors have looked for."""
        if not self.settings.detectors and not elsewhere:
            raise SettingError("`detectors` is empty and no other detector has run, so nothing would be examined.")
        if not self._chosen:
            return
        possible = self.possible_labels.union(elsewhere)
        check_labels(sorted(self._chosen), possible.union(CLASSES), "labels")
        if missing := self._chosen - possible:
            raise SettingError(
                f"No detector in use finds {', '.join(sorted(missing))}. They find: {', '.join(sorted(possible))}."
            )

    def known(self, known: Values | None, elsewhere: Collection[str] = ()) -> dict[str, list[str]]:
        """Validate a document's known values."""
        values = by_label(known, "known")
        if values:
            check_labels(values, self.possible_labels.union(CLASSES, elsewhere), "known")
        return values

    def language(self, text: str, given: str | None = None) -> Lang:
        """Return the language in which to read a text: the given one, else that of the settings, else a guess."""
        if stated := self.settings.lang if given is None else parse_lang(given):
            return stated
        guess, locale = guess_lang(text) or DEFAULT_LANG, self.settings.locale
        return locale if isinstance(locale, Lang) and locale.code == guess.code != DEFAULT_LANG.code else guess

    def detect(self, text: str, lang: Lang, known: Known) -> list[Finding]:
        """Return the findings, sorted and not overlapping."""
        return resolve(text, self.candidates(text, lang, known))

    def detect_part(self, part: Part, lang: Lang, known: Known) -> Share:
        """Return what `detect` finds in one part of a long text."""
        if not part.before and not part.after:
            return Share(self.detect(part.text, lang, known), 0)
        if len(part.text) > PART_SIZE:  # it has grown to hold all of a block of Base64
            [share] = shares(part, lambda text: [self.candidates(text, lang, known)], resolve)
            return Share(resolve(part.text + part.after, share.findings), share.taken)
        examine = partial(self._examine, lang=lang, known=_known_terms(known), thresholds=[self.settings.threshold])
        [share] = shares(part, lambda text: [_outside_base64(text, found) for found in examine(text)], resolve)
        found = share.findings
        if decoded := decode(part.text):  # each part is decoded by itself, as it will be when it is replaced
            inside = [f for f in self.detect(part.text, lang, known) if decoded.block_at(f.start_char)]
            found = [f for f in found if not decoded.block_at(f.start_char) or f.end_char > len(part.text)]
            found += (f.at(max(share.taken, f.start_char), f.end_char) for f in inside if f.end_char > share.taken)
        return Share(resolve(part.text + part.after, found), share.taken)

    def detect_field(self, field: Field, lang: Lang, known: Known) -> list[Finding]:
        """Return the findings in a cell, which is read after its cue."""
        prefix = f"{field.cue}: " if field.cue else ""
        text, skip = prefix + field.text, len(prefix)
        [found] = self._candidates(text, lang, known, [self.settings.threshold], field=field)
        return [f.at(max(0, f.start_char - skip), f.end_char - skip) for f in resolve(text, found) if f.end_char > skip]

    def sweep(self, text: str, lang: Lang, known: Known, thresholds: Sequence[float]) -> list[list[Finding]]:
        """Return the findings at each threshold, from one run of the model."""
        return [resolve(text, found) for found in self._candidates(text, lang, known, thresholds)]

    def candidates(self, text: str, lang: Lang, known: Known, others: Sequence[Finding] = ()) -> list[Finding]:
        """Return what our detectors and `others` found and the settings let through, and the listed values."""
        return self._candidates(text, lang, known, [self.settings.threshold], others)[0]

    def lets_through(self, text: str, finding: Finding) -> bool:
        """Whether `labels` and `allow` leave a finding from elsewhere standing."""
        allowed = _listed(self._allow, fold(text), "allow") if self._allow else []
        return bool(self._wanted(text, [finding], allowed))

    def _candidates(
        self,
        text: str,
        lang: Lang,
        known: Known,
        thresholds: Sequence[float],
        others: Sequence[Finding] = (),
        field: Field | None = None,
        depth: int = 0,
    ) -> list[list[Finding]]:
        if not isinstance(text, str):
            raise InputError(f"The text must be a string, not {type(text).__name__}.")
        if decoded := decode(text, depth):
            inside = self._candidates(decoded.text, lang, known, thresholds, (), field, depth + 1)
            coded = self._around_blocks(decoded, lang, known, others)
            return [[*decoded.outside_files(decoded.to_original(found)), *coded] for found in inside]
        examine = partial(self._examine, lang=lang, known=_known_terms(known), thresholds=thresholds, field=field)
        if len(text) <= PART_SIZE:
            return examine(text, others=others)
        detected: list[list[Finding]] = [[] for _ in thresholds]
        for part in overlapping_parts([text]):
            for found, share in zip(detected, shares(part, examine, resolve), strict=True):
                found += (finding.moved(part.offset) for finding in share.findings)
        if not others:
            return detected
        wanted = self._wanted(text, list(others), _listed(self._allow, fold(text), "allow") if self._allow else [])
        return [with_weekdays(text, found + wanted, lang) for found in detected]

    def _examine(
        self,
        text: str,
        *,
        lang: Lang,
        known: Terms,
        thresholds: Sequence[float],
        others: Sequence[Finding] = (),
        field: Field | None = None,
    ) -> list[list[Finding]]:
        """Return the candidates at each threshold in a text that is short enough to be read at once."""
        plain = fold(text)
        detected = self._detect(plain, lang, thresholds, field) if text else [[] for _ in thresholds]
        if "rules" in self.settings.detectors:
            detected = [settle_segments(plain.text, found) for found in detected]
        if self._namesakes:
            names = list(self._namesakes.find(plain, lang))
            detected = [found + names for found in detected]
        allowed, listed = _listed(self._allow, plain, "allow"), _listed(self._deny, plain, "deny")
        listed += (f for f in _listed(known, plain, "known") if not self._is_ordinary(text, f))
        return [
            with_weekdays(text, self._wanted(text, [*plain.to_original(found), *others], allowed) + listed, lang)
            for found in detected
        ]

    def _around_blocks(self, decoded: Decoded, lang: Lang, known: Known, others: Sequence[Finding]) -> list[Finding]:
        """Return `others`, and the values that are coded themselves: a token may well be the Base64 of some text."""
        text = decoded.original
        plain = fold(text)
        # A file may hold anything, so it is hidden whichever labels are sought.
        files = [Finding(b.start, b.end, "SECRET", FILE, source="coding") for b in decoded.blocks if b.is_file]
        hits = (
            plain.to_original(rules.scan(plain, lang, self.settings.rules))
            if "rules" in self.settings.detectors
            else []
        )
        listed = _listed(self._deny, plain, "deny") + _listed(_known_terms(known), plain, "known")
        whole = list(filter(decoded.covers_a_block, decoded.outside_files(hits)))
        allowed = _listed(self._allow, plain, "allow")
        return [*self._wanted(text, [*whole, *others], allowed), *filter(decoded.covers_a_block, listed), *files]

    def _detect(
        self, plain: Folded, lang: Lang, thresholds: Sequence[float], field: Field | None
    ) -> list[list[Finding]]:
        """Return the rules' hits and the filtered predictions at each threshold, with offsets into the plain view."""
        uses_rules = "rules" in self.settings.detectors
        hits = rules.scan(plain, lang, self.settings.rules) if uses_rules else []
        hits += [*cells_under_headers(plain.text), *names_after_keys(plain.text)] if uses_rules else []
        warn_of_binary_data(plain.text, hits)
        if self.model is None or (field and not field.uses_model):
            return [hits] * len(thresholds)
        wanted_hits = [hit for hit in hits if not self._chosen or hit.label in self._chosen] if uses_rules else None
        evidence = Evidence(plain.text, lang, self.model.splitter.is_common, wanted_hits, bool(self._chosen), field)
        if "PERSON" in self.labels:
            hits = hits + unreadable_words(plain.text)
        tagged = tag(self.model, plain.text)
        return [hits + apply_filters(tagged.predictions(threshold), evidence) for threshold in thresholds]

    def _wanted(self, text: str, found: list[Finding], allowed: list[Finding]) -> list[Finding]:
        if self._chosen is not None:
            found = [finding for finding in found if finding.label in self._chosen]
        if not self._allow:
            return found
        painted = paint(len(text), (f.span for f in [*allowed, *self._domains.allowed(text, found)]))
        return [f for f in found if not (lies_in(painted, text, f) or self._domains.allows_url(text, f))]

    def _is_ordinary(self, text: str, known: Finding) -> bool:
        """A patient called Will does not make every "will" a name."""
        word = text[known.start_char : known.end_char]
        lower_case_name = known.label == "PERSON" and word.isalpha() and word.islower()
        return lower_case_name and self.model is not None and self.model.splitter.is_common(word)


def resolve(text: str, candidates: Iterable[Finding]) -> list[Finding]:
    """Merge overlapping findings, and join the adjacent parts of a name."""
    findings: list[Finding] = []
    for finding in merge(candidates):
        last = findings[-1] if findings else None
        if last and last.label == finding.label == "PERSON" and _is_name_gap(text, last.end_char, finding.start_char):
            findings[-1] = replace(last, end_char=finding.end_char, score=max(last.score, finding.score))
        else:
            findings.append(finding)
    return findings


def _outside_base64(text: str, found: list[Finding]) -> list[Finding]:
    """Drop what was found in the symbols of a long block, since a finding across a cut would break the block."""
    blocks = (block for block in find_blocks(text, quoted_printable=False) if block.end - block.start > OVERLAP)
    coded = paint(len(text), ((block.start, block.end) for block in blocks))
    return [finding for finding in found if not lies_in(coded, text, finding)]


def _is_name_gap(text: str, start: int, end: int) -> bool:
    return end - start == 1 and text[start] in " -\u00a0"


def _listed(terms: Terms, plain: Folded, source: str) -> list[Finding]:
    return [Finding(start, end, label, source=source) for start, end, label in terms.find(plain)]


@reusing_long_lists
def _known_terms(known: Known) -> Terms:
    return Terms(_with_name_parts(known), "known")


def _with_name_parts(known: Known) -> Iterator[tuple[str, str]]:
    for label, values in known.items():
        for value in values:
            if any(char.isalnum() for char in value):  # a table says "-" where it knows nothing
                yield value, label
            if label == "PERSON":
                words = _NAME_WORD.findall(fold(value).text)
                yield from ((word, label) for word in words if not word[0].islower() or value.islower())
