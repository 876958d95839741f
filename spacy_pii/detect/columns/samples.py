"""The sampled values of each column of a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from spacy_pii.cells import Cell, keys_of, name_of
from spacy_pii.detect.columns.headings import Heading, read_heading
from spacy_pii.detect.fields import headers

_MAX_VALUES = 2000
_MAX_COLUMNS = 5000
_MAX_LENGTH = 1000


@dataclass(eq=False)
class Sample:
    """A column's values, without placeholders, by their record's number and their positions in lists."""

    table: str
    keys: tuple[str, ...]
    values: dict[tuple[int, ...], str] = field(default_factory=dict)

    @cached_property
    def heading(self) -> Heading:
        return read_heading(self.table, self.keys)

    @cached_property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.values.values()))

    @property
    def is_unique(self) -> bool:
        return len(self.distinct) == len(self.values)

    @property
    def repeats(self) -> bool:
        """Whether a value occurs twice on average."""
        return len(self.values) >= max(4, 2 * len(self.distinct))

    @property
    def records(self) -> int:
        return len({place[0] for place in self.values})

    def follows(self, other: "Sample") -> bool:
        """Whether the value in another column determines the value in this one, as a code does its description."""
        pairs = [(other.values.get(place), value) for place, value in self.values.items()]
        codes = {code for code, _ in pairs}
        return None not in codes and 1 < len(codes) < len(pairs) and len(set(pairs)) <= 1.1 * len(codes)


def sample_columns(table: str, records: Iterable[Sequence[Cell]]) -> dict[str, Sample]:
    """Return the sample of each column by its name. A key that only holds other keys is no column."""
    samples: dict[str, Sample] = {}
    for number, record in enumerate(records):
        for cell in record:
            name = name_of(cell.path)
            if cell.kind == "title" or cell.column or (name not in samples and len(samples) >= _MAX_COLUMNS):
                continue
            values = (samples.get(name) or samples.setdefault(name, Sample(table, keys_of(cell.path)))).values
            if cell.kind == "value" and len(values) < _MAX_VALUES and not headers.says_nothing(cell.text):
                place = (number, *(key for key in cell.path if isinstance(key, int)))
                values[place] = cell.text[slice(*headers.core(cell.text))][:_MAX_LENGTH]
    holders = {name_of(sample.keys[:-1]) for sample in samples.values() if len(sample.keys) > 1}
    return {name: sample for name, sample in samples.items() if sample.values or name not in holders}
