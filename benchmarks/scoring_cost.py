"""What a full report costs, intervals included, beside detecting the same words.

DATA has a folder for each set, with JSON Lines files. The predictions are the gold with a tenth of its spans
dropped and a tenth moved, so that the detector need only be timed on a sample.
"""

import argparse
import random
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from doc_tables import PAGE, markdown, publish

from spacy_pii.evaluation.report import build_report
from spacy_pii.evaluation.systems import System, run_detector
from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.gold.reading import read_gold
from spacy_pii.metrics.words import WORD
from spacy_pii.settings import Settings

WORDS = 1_000_000


def words_in(documents: Sequence[Labelled]) -> int:
    return sum(len(WORD.findall(document.text)) for document in documents)


def first(documents: Sequence[Labelled], words: int) -> Sequence[Labelled]:
    for size, total in enumerate(accumulate(words_in([document]) for document in documents), 1):
        if total >= words:
            return documents[:size]
    raise SystemExit(f"The sets have fewer than {words:,} words.")


def spoiled(document: Labelled, chance: random.Random) -> list[Mark]:
    def moved(mark: Mark) -> Mark:
        start = chance.randrange(len(document.text))
        return replace(mark, start=start, end=min(len(document.text), start + mark.end - mark.start))

    return [moved(mark) if draw < 0.2 else mark for mark in document.spans if (draw := chance.random()) >= 0.1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--words", type=int, default=WORDS, help="a trial of another size; the docs are left alone")
    arguments = parser.parse_args()
    documents = [document for file in sorted(arguments.data.glob("*/*.jsonl")) for document in read_gold(file)]
    chance = random.Random(0)
    chance.shuffle(documents)

    sample = first(documents, arguments.words // 50)
    run_detector(sample[:50], Settings())
    started = time.process_time()
    run_detector(sample, Settings())
    detecting = (time.process_time() - started) / words_in(sample)

    rows = []
    for share in (4, 2, 1):
        part = first(documents, arguments.words // share)
        system = System("spoiled gold", [spoiled(document, chance) for document in part])
        started = time.process_time()
        build_report(part, [system])
        seconds, words = time.process_time() - started, words_in(part)
        rows.append([f"{words:,}", f"{len(part):,}", f"{seconds:.1f}", f"{seconds / (detecting * words):.2f}"])
    table = markdown(["Words", "Documents", "Report, CPU-seconds", "As a share of detecting them"], rows, 0)
    publish("scoring-cost", table, PAGE if arguments.words == WORDS else None)


if __name__ == "__main__":
    main()
