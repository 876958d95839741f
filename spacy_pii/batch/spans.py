"""What `detect` prints: a JSON line for a file's running text, and one for each record."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby

from spacy_pii.batch.processor import Outcome
from spacy_pii.formats.base import Piece, Unit


def span_lines(name: str, outcomes: Iterable[tuple[Unit, Outcome]]) -> Iterator[str]:
    """Yield the lines bit by bit, since a large text's spans need not fit in memory."""
    for record, group in groupby(outcomes, key=lambda pair: None if isinstance(pair[0], Piece) else pair[0]):
        if record is None:
            yield f'{{"id": {json.dumps(name)}, "spans": ['
            spans = (span for _, outcome in group for span in outcome.spans)
            yield from (", " * bool(number) + json.dumps(span) for number, span in enumerate(spans))
            yield "]}\n"
            continue
        for _, outcome in group:
            if record.is_data or outcome.spans:
                yield json.dumps({"id": f"{name}:{record.line}", "spans": outcome.spans}) + "\n"
