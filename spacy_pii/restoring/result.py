"""What replacing returns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from spacy_pii.cells import FieldPath
from spacy_pii.errors import InputError
from spacy_pii.findings import Finding
from spacy_pii.surrogates import Assignment
from spacy_pii.vault.entries import Index


@dataclass(frozen=True, slots=True)
class Trail:
    """What restoring and later turns need besides the findings."""

    lang: str = "en"
    tenant: str | None = None
    assignments: Sequence[Assignment] = field(default=(), repr=False)
    #: Where the text repeats a surrogate of an earlier turn.
    echoes: Sequence[int] = ()
    #: The starts of the findings that are nothing but such surrogates, and so were left alone.
    repeated: frozenset[int] = frozenset()
    #: The starts of the findings that are written in a coding such as Base64.
    coded: frozenset[int] = frozenset()
    #: The label, the original and the replacement of each value inside them.
    decoded: Sequence[Sequence[str]] = ()

    def to_row(self) -> list[Any]:
        """Plain data, for a Doc to carry."""
        rows = [[made.slot, made.claim, made.original, made.surrogate] for made in self.assignments]
        codings = [sorted(self.coded), [list(value) for value in self.decoded]] if self.coded else []
        return [self.lang, self.tenant, rows, list(self.echoes), sorted(self.repeated), *codings]

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> "Trail":
        lang, tenant, rows, echoes, repeated, *codings = row
        coded, decoded = codings or ((), ())
        made = [Assignment(*made) for made in rows]
        return cls(lang, tenant, made, list(echoes), frozenset(repeated), frozenset(coded), decoded)


@dataclass(frozen=True, slots=True)
class Result:
    """The new text, and the findings with their replacements and their old and new offsets."""

    text: str = field(repr=False)
    findings: list[Finding]
    original: str = field(repr=False)
    _trail: Trail = field(default=Trail(), repr=False)

    def _value(self, finding: Finding) -> str:
        return self.original[finding.start_char : finding.end_char]

    def _with_decoded(self) -> "Result":
        """Return the result with a line and a finding added for each value that stood inside a coding."""
        if not self._trail.decoded:
            return self
        olds, findings, start, new_start = [], list(self.findings), len(self.original) + 1, len(self.text) + 1
        for label, old, new in self._trail.decoded:
            olds.append(old)
            findings.append(Finding(start, start + len(old), label, None, 1, "", new, new_start, new_start + len(new)))
            start, new_start = start + len(old) + 1, new_start + len(new) + 1
        text = "\n".join([self.text, *(new for _, _, new in self._trail.decoded)])
        return Result(text, findings, "\n".join([self.original, *olds]), replace(self._trail, decoded=()))


@dataclass(frozen=True, slots=True)
class DataResult:
    """The new dict or list. Like a `Result`, it can be given to `restore`, and as `earlier`."""

    data: Any = field(repr=False)
    #: The replacements, one result for each record.
    _results: Sequence[Result] = field(default=(), repr=False)
    #: The new and the old value at each place in `data`.
    _cells: Mapping[FieldPath, tuple[Any, Any]] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class ChatResult(DataResult):
    """The new request. Given to `restore`, it restores the reply."""

    _index: Index = field(repr=False)
    #: Returns a restored reply, and the number of surrogates that it left alone.
    _restore: Callable[[Any], tuple[Any, int]] = field(repr=False)


def as_results(items: Any) -> list[Result]:
    """Results and processed Docs, alone or in lists, as one list of results of texts."""
    return [result for item in flattened(items) for result in ([item] if isinstance(item, Result) else item._results)]


def flattened(items: Any) -> list[Result | DataResult]:
    if items is None or isinstance(items, Result | DataResult):
        return [items] if items else []
    if hasattr(items, "user_data"):  # a Doc; this layer does not import spaCy
        if (result := getattr(items._, "pii_result", None)) is None:
            raise InputError("This Doc has not been through pii_surrogate.")
        return [result]
    if not isinstance(items, Iterable) or isinstance(items, str | bytes):
        raise InputError(f"Expected the results of `anonymize`, or Docs, and not {type(items).__name__}.")
    return [result for item in items for result in flattened(item)]
