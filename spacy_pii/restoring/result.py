"""What replacing returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy_pii.errors import InputError
from spacy_pii.findings import Finding
from spacy_pii.surrogates import Assignment


@dataclass(frozen=True, slots=True)
class Trail:
    """What restoring and later turns need besides the findings."""

    lang: str = "en"
    tenant: str | None = None
    assignments: Sequence[Assignment] = ()
    #: Where the text repeats a surrogate of an earlier turn.
    echoes: Sequence[int] = ()
    #: The starts of the findings that are nothing but such surrogates, and so were left alone.
    repeated: frozenset[int] = frozenset()

    def to_row(self) -> list[Any]:
        """Plain data, for a Doc to carry."""
        rows = [[made.slot, made.claim, made.original, made.surrogate] for made in self.assignments]
        return [self.lang, self.tenant, rows, list(self.echoes), sorted(self.repeated)]

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> "Trail":
        lang, tenant, rows, echoes, repeated = row
        return cls(lang, tenant, [Assignment(*made) for made in rows], list(echoes), frozenset(repeated))


@dataclass(frozen=True, slots=True)
class Result:
    """The new text, and the findings with their replacements and their old and new offsets."""

    text: str
    findings: list[Finding]
    original: str = field(repr=False)
    _trail: Trail = field(default=Trail(), repr=False)

    def _value(self, finding: Finding) -> str:
        return self.original[finding.start_char : finding.end_char]


def as_results(items: Any) -> list[Result]:
    """Results and processed Docs, alone or in lists, as one list of results."""
    if items is None or isinstance(items, Result):
        return [items] if items else []
    if hasattr(items, "user_data"):  # a Doc; this layer does not import spaCy
        if (result := getattr(items._, "pii_result", None)) is None:
            raise InputError("This Doc has not been through pii_surrogate.")
        return [result]
    if not isinstance(items, Iterable) or isinstance(items, str | bytes):
        raise InputError(f"Expected the results of `anonymize`, or Docs, and not {type(items).__name__}.")
    return [result for item in items for result in as_results(item)]
