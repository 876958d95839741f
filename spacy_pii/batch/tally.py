"""What a run counts. Nothing here is a value from a document."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

#: Keys may be data, such as order numbers, so only so many fields are told apart.
_MAX_FIELDS = 1000
OTHER_FIELDS = "(other fields)"


@dataclass
class Tally:
    """Findings by label and by field, and the known values that were looked for in the output and found there."""

    records: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    fields: dict[str, Counter[str]] = field(default_factory=dict)
    known: int = 0
    surviving: int = 0
    #: By language, the dates whose order of day and month contradicts it.
    contradicting: Counter[str] = field(default_factory=Counter)
    #: Which of the fields that the user has named occur.
    seen: set[str] = field(default_factory=set)

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "seen": sorted(self.seen)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields = {name: Counter(labels) for name, labels in data["fields"].items()}
        labels, contradicting = Counter(data["labels"]), Counter(data["contradicting"])
        return cls(data["records"], labels, fields, data["known"], data["surviving"], contradicting, set(data["seen"]))

    def count(self, labels: Counter[str], name: str | None = None) -> None:
        self.labels += labels
        if name is not None and labels:
            self._field(name).update(labels)

    def count_known(self, known: int, surviving: int) -> None:
        self.known += known
        self.surviving += surviving

    def add(self, other: "Tally") -> None:
        self.records += other.records
        self.labels += other.labels
        self.contradicting += other.contradicting
        self.seen |= other.seen
        self.count_known(other.known, other.surviving)
        for name, labels in other.fields.items():
            self._field(name).update(labels)

    def _field(self, name: str) -> Counter[str]:
        is_full = name not in self.fields and len(self.fields) >= _MAX_FIELDS
        return self.fields.setdefault(OTHER_FIELDS if is_full else name, Counter())
