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
    #: What files have lost, by kind, such as "attachments" and "pictures".
    removed: Counter[str] = field(default_factory=Counter)

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "seen": sorted(self.seen)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields = {name: Counter(labels) for name, labels in data["fields"].items()}
        labels, contradicting = Counter(data["labels"]), Counter(data["contradicting"])
        known, surviving, removed = data["known"], data["surviving"], Counter(data.get("removed", {}))
        return cls(data["records"], labels, fields, known, surviving, contradicting, set(data["seen"]), removed)

    def count(self, labels: Counter[str], name: str | None = None) -> None:
        for label, count in labels.items():
            self.labels[label] += count
            if name is not None:
                self._field(name)[label] += count

    def count_known(self, known: int, surviving: int) -> None:
        self.known += known
        self.surviving += surviving

    def add(self, other: "Tally") -> None:
        self.records += other.records
        self.removed += other.removed
        self.labels += other.labels
        self.contradicting += other.contradicting
        self.seen |= other.seen
        self.count_known(other.known, other.surviving)
        for name, labels in other.fields.items():
            self._field(name).update(labels)

    def _field(self, name: str) -> Counter[str]:
        if name in self.fields:
            return self.fields[name]
        return self.fields.setdefault(OTHER_FIELDS if len(self.fields) >= _MAX_FIELDS else name, Counter())
