"""Zhang and Anderson's case study: a detector that marks the noun chunks that lie near a protected entity.

DATA has ``wiki_actors/dev.jsonl``: biographies whose `id` names the person to protect.
"""

import argparse
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from doc_tables import PAGE, markdown, publish

from spacy_pii.evaluation.audit.presidio import MODELS, Presidio
from spacy_pii.evaluation.systems import run_detector
from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.gold.reading import read_gold
from spacy_pii.labels import CLASSES
from spacy_pii.metrics.counting import Counts, count
from spacy_pii.metrics.scores import summarise
from spacy_pii.metrics.table import notes_about, score
from spacy_pii.metrics.words import GoldWords
from spacy_pii.settings import Settings

#: The share of noun phrases that the paper's embedding detector marks.
PAPERS_SHARE = 0.962
MEASURES = {"p": "Precision", "r": "Recall", "f": "F1", "mcc": "MCC", "detected_proportion": "Detected proportion"}

Found = Sequence[Sequence[Mark]]


def scored_chunks(documents: Sequence[Labelled]) -> Found:
    """Every noun chunk, with the cosine between its mean word vector and that of the document's `id`."""
    nlp = spacy.load(MODELS["en"], exclude=["ner", "lemmatizer"])
    chunks = []
    for document, doc in zip(documents, nlp.pipe(document.text for document in documents), strict=True):
        entity = nlp.make_doc(document.id)
        cosines = [c.similarity(entity) if c.vector_norm and entity.vector_norm else 0.0 for c in doc.noun_chunks]
        pairs = zip(doc.noun_chunks, cosines, strict=True)
        chunks.append([Mark(chunk.start_char, chunk.end_char, "MISC", score=cosine) for chunk, cosine in pairs])
    return chunks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--limit", type=int, help="a trial on so many documents; the docs are left alone")
    arguments = parser.parse_args()
    documents = read_gold(arguments.data / "wiki_actors" / "dev.jsonl")[: arguments.limit]
    gold = [GoldWords(d.text, [(mark.start, mark.end, mark.label) for mark in d.spans]) for d in documents]
    chunks = scored_chunks(documents)

    def scores(found: Found) -> dict[str, Any]:
        total: Counts = Counter()
        for words, marks, frame in zip(gold, found, chunks, strict=True):
            said = [(mark.start, mark.end, mark.label) for mark in marks]
            total.update(count(words, said, words.judge(said), [(chunk.start, chunk.end) for chunk in frame]))
        return summarise(total)

    def marking(share: float) -> Found:
        """The chunks that are nearest to their entity."""
        least = np.quantile([chunk.score for frame in chunks for chunk in frame], 1 - share)
        return [[chunk for chunk in frame if chunk.score >= least] for frame in chunks]

    best = max((share / 20 for share in range(1, 20)), key=lambda share: scores(marking(share))["pii_chunk_mcc"] or 0)
    chance = random.Random(0)
    systems = {
        "Embedding, marking as much as in the paper": marking(PAPERS_SHARE),
        "Embedding, at its best MCC on this set": marking(best),
        "Random chunks, as many as in the paper": [[c for c in f if chance.random() < PAPERS_SHARE] for f in chunks],
        "Mark every chunk": chunks,
        "Mark everything": [[Mark(0, len(document.text), "MISC")] for document in documents],
        "Presidio, untuned": Presidio("en").detect([document.text for document in documents]),
        "spacy-pii, default labels": run_detector(documents, Settings()).found,
        "spacy-pii, with DEMOGRAPHIC and MISC": run_detector(documents, Settings(labels=list(CLASSES))).found,
    }
    results = {name: scores(found) for name, found in systems.items()}
    blocks = []
    for prefix, unit in (("pii_chunk_", "noun chunk"), ("pii_", "word")):
        prevalence = score(results["Mark everything"][prefix + "prevalence"])
        rows = [[name, *(score(values[prefix + key]) for key in MEASURES)] for name, values in results.items()]
        blocks.append(markdown([f"Unit: {unit} (prevalence {prevalence})", *MEASURES.values()], rows))
    frame_note = notes_about(results["Mark everything"])[0]
    publish("case-study", "\n\n".join([*blocks, frame_note]), None if arguments.limit else PAGE)


if __name__ == "__main__":
    main()
