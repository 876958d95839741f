"""How often the model's findings are right, by their score.

python benchmarks/calibration.py DATA

It reads the first 60,000 characters of each DATA/*/dev.jsonl. A finding is right if it touches a gold span.
"""

import sys
from bisect import bisect
from collections import defaultdict
from pathlib import Path
from statistics import mean

from spacy_pii import Anonymizer
from spacy_pii.gold.labelled import read_jsonl

EDGES = (0.5, 0.7, 0.9, 0.99)
CHARACTERS = 60_000
UNTYPED = "wiki_actors"


def main(data: Path) -> None:
    model, bands = Anonymizer(detectors=["model"]), defaultdict(list)
    for file in sorted(file for file in data.glob("*/dev.jsonl") if file.parent.name != UNTYPED):
        read = 0
        for document in read_jsonl(file):
            for finding in model.detect(document.text):
                touched = {s.label for s in document.spans if s.start < finding.end_char and s.end > finding.start_char}
                scope = set(document.scope or model.labels)
                if finding.source == "model" and finding.label in scope and touched <= scope:
                    bands[bisect(EDGES, finding.score) - 1].append((finding.score, bool(touched)))
            read += len(document.text)
            if read > CHARACTERS:
                break
    print("| Score from | Findings | Mean score | Right |\n|---|--:|--:|--:|")
    for band, found in sorted(bands.items()):
        scores, right = zip(*found, strict=True)
        print(f"| {EDGES[band]} | {len(found):,} | {mean(scores):.2f} | {mean(right):.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
