"""The corpus reader that the training configs name."""

from collections.abc import Callable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from spacy_pii.gold.docbin import to_doc
from spacy_pii.gold.labelled import read_jsonl


@registry.readers("spacy_pii.jsonl.v1")
def jsonl_reader(path: Path | None) -> Callable[[Language], Iterator[Example]]:
    """Stream a labelled JSON Lines file in its own order. A DocBin would be read into memory whole."""

    def read(nlp: Language) -> Iterator[Example]:
        if path is None:
            raise ValueError("Name the labelled file, with --paths.train or --paths.dev.")
        for document in read_jsonl(Path(path)):
            gold = to_doc(document, nlp.vocab)
            predicted = gold.copy()
            predicted.spans.clear()
            yield Example(predicted, gold)

    return read
