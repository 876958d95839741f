"""Findings as the plain data that a Doc stores and that ``Doc.to_json`` takes."""

from dataclasses import fields
from operator import attrgetter
from typing import Any

from spacy_pii.findings import Finding

row = attrgetter(*(field.name for field in fields(Finding)))


class JsonFinding(Finding, dict[str, Any]):
    """A finding that is also the dict of its fields, since ``Doc.to_json`` passes on whatever an extension returns."""

    def __init__(self, *values: Any, **named: Any) -> None:
        super().__init__(*values, **named)
        self.update(vars(self))

    def __eq__(self, other: object) -> bool:
        return vars(self) == (vars(other) if isinstance(other, Finding) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = Finding.__hash__  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(Finding(*row(self)))
