"""What `detect` prints: a JSON line for a file's running text, and one for each record."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby

from spacy_pii.batch.processor import Outcome
from spacy_pii.batch.reading import sha256_of
from spacy_pii.formats.base import Piece, Unit
from spacy_pii.formats.sources import Source


def span_lines(source: Source, outcomes: Iterable[tuple[Unit, Outcome]]) -> Iterator[str]:
    """Yield the lines bit by bit, since a large text's spans need not fit in memory."""
    name, path = source.name, source.path
    # With the hash, a line with spans can become one of a decisions file. A pipe has no hash until it ends.
    hashed = {"sha256": sha256_of(path)} if path and not source.fault and path.is_file() else {}
    for record, group in groupby(outcomes, key=lambda pair: None if isinstance(pair[0], Piece) else pair[0]):
        if record is None:
            yield f'{{"id": {json.dumps(name)}, "spans": ['
            count = 0
            for count, span in enumerate((span for _, outcome in group for span in outcome.spans), 1):
                yield ", " * (count > 1) + json.dumps(span)
            yield f"], {json.dumps(hashed)[1:]}\n" if count and hashed else "]}\n"
            continue
        for _, outcome in group:
            if record.is_data or outcome.spans:
                line = {"id": f"{name}:{record.line}", "spans": outcome.spans}
                yield json.dumps(line | hashed if outcome.spans else line) + "\n"
