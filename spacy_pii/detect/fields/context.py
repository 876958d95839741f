"""What a record says about itself: whom it is about, its language, and the values that are known to occur."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from spacy_pii.cells import Cell, name_of
from spacy_pii.detect.fields.headers import core, says_nothing
from spacy_pii.detect.fields.roles import Fields
from spacy_pii.errors import InputError, SettingError
from spacy_pii.lang import REGIONS, parse_lang
from spacy_pii.text.folding import fold
from spacy_pii.text.terms import Terms

_WORD = re.compile(r"[^\W\d_]{2,}")
_MAX_KNOWN = 1000


class BrokenRecord(InputError):
    """A fault of one record, which `--on-error skip` can leave out."""


@dataclass(frozen=True)
class Context:
    """The inputs of `Anonymizer.anonymize` for one record or text. `subject_id` is a subject that is replaced too."""

    subject: str | None = None
    lang: str | None = None
    known: Mapping[str, list[str]] = field(default_factory=dict)
    subject_id: str | None = None
    #: The context that this one adds to, and what it adds. A run's known values are thus compiled only once.
    base: "Context | None" = None
    added: Sequence[tuple[str, str]] = ()
    #: The record's other keys, which are sought in its free text as `subject_id` is.
    keys: Sequence[str] = ()

    def with_known(self, values: Iterable[tuple[str, str]]) -> "Context":
        known, added = dict(self.known), list(values)
        for label in dict.fromkeys(label for label, _ in added):
            known[label] = [*known.get(label, ()), *(value for its, value in added if its == label)]
        return Context(self.subject, self.lang, known, self.subject_id, self, added)

    def known_in(self, text: str) -> dict[str, list[str]]:
        """The known values that may be in a text. A large record has too many to hand over for each of its cells."""
        found: dict[str, list[str]] = {}
        terms = [layer._known_words for layer in self._layers if layer._own]
        for entry in dict.fromkeys(hit[2] for each in terms for hit in each.find(fold(text))):
            label, _, value = entry.partition(" ")
            found.setdefault(label, []).append(value)
        return found

    def occurrences_of_id(self, text: str) -> list[tuple[int, int]]:
        return [(start, end) for start, end, _ in self._id.find(fold(text))] if self.subject_id or self.keys else []

    @property
    def has_short_id(self) -> bool:
        """An id of one or two digits cannot be told from a dose or a count."""
        return bool(re.fullmatch(r"\d\d?", self.subject_id or ""))

    def survivors(self, texts: Iterable[str]) -> tuple[int, int]:
        """How many known values there are, and how many of them are still in the texts."""
        if not self.known and not self.subject_id:
            return 0, 0
        values = {value for listed in self.known.values() for value in listed}
        terms = [layer._known_values for layer in self._layers if layer._own]
        if self.subject_id and not self.has_short_id and self.subject_id not in values:
            values.add(self.subject_id)
            terms.append(_terms([(self.subject_id, self.subject_id)]))
        plain = map(fold, texts if terms else ())
        return len(values), len({value for text in plain for each in terms for *_, value in each.find(text)})

    @property
    def _layers(self) -> list["Context"]:
        return [*self.base._layers, self] if self.base else [self]

    @cached_property
    def _own(self) -> Sequence[tuple[str, str]]:
        return self.added if self.base else [(label, value) for label, listed in self.known.items() for value in listed]

    @cached_property
    def _known_values(self) -> Terms:
        return _terms((value, value) for _, value in self._own)

    @cached_property
    def _known_words(self) -> Terms:
        values = [(value, f"{label} {value}") for label, value in self._own]
        names = (entry for entry in values if entry[1].startswith("PERSON "))
        words = [(word, entry) for name, entry in names for word in _WORD.findall(fold(name).text)]
        return _terms([*values, *sorted(words, key=lambda pair: pair[0].islower())])  # "Van" is a name, "van" is not

    @cached_property
    def _id(self) -> Terms:
        return _terms((key, "ID") for key in (self.subject_id or "", *self.keys))


def read_context(cells: Sequence[Cell], fields: Fields, given: Context, *, is_data: bool) -> Context:
    """Add what the record's own fields say to what is `given` for the whole run."""
    if not fields.context:
        return given
    subjects, langs, known = set(), set(), []
    for cell in cells:
        name = name_of(cell.path)
        if cell.kind != "value" or name not in fields.context:
            continue
        value = cell.text[slice(*core(cell.text))]
        if name == fields.lang_name and value:
            langs.add(value)
        if says_nothing(value):
            continue
        if name == fields.subject_name:
            subjects.add(value)
        if label := fields.known_labels.get(name):
            known.append((label, value))
    if any(len(value) > _MAX_KNOWN for value in [*subjects, *(value for _, value in known)]):
        raise BrokenRecord(f"an id or a known value is longer than the limit of {_MAX_KNOWN:,} characters")
    if fields.subject and is_data and len(subjects) != 1:
        raise BrokenRecord(f"the record has {'several ids' if subjects else 'no id'} in the field {fields.subject}")
    try:
        tags = {str(parse_lang(lang[:20])) for lang in langs}
    except SettingError:
        raise BrokenRecord(f"the field {fields.lang} is none of {', '.join(REGIONS)}, or a region of one") from None
    if len(tags) > 1:
        raise BrokenRecord(f"the record has several languages in the field {fields.lang}")
    subject_id = next(iter(subjects), None)
    context = Context(subject_id or given.subject, next(iter(tags), given.lang), given.known, subject_id, given)
    return context.with_known(known)


def _terms(values: Iterable[tuple[str, str]]) -> Terms:
    return Terms((entry for entry in values if any(map(str.isalnum, fold(entry[0]).text))), "known")
