"""How many words in a thousand a model flags in real text without PII, alone and in the default pipeline.

python scripts/gather_text.py benchmarks/data/unseen-text.toml TEXT
python benchmarks/false_hits.py TEXT/clean [EXPORT]
"""

import json
import sys
from pathlib import Path

from spacy_pii import Anonymizer
from spacy_pii.detect.ner.exported import ExportedModel
from spacy_pii.detect.ner.tagging import tag
from spacy_pii.labels import ON_REQUEST
from spacy_pii.metrics.words import WORD


def main(folder: str, export: str | None = None) -> None:
    model, anonymizer = ExportedModel(export), Anonymizer(model=export)
    print("| Text | Words | Model alone | Default pipeline |\n|---|--:|--:|--:|")
    for file in sorted(Path(folder).glob("*.jsonl")):
        words = alone = in_pipeline = 0
        for line in file.read_bytes().splitlines():
            text = json.loads(line)["text"]
            predictions = (p for p in tag(model, text).predictions(0.5) if p.label not in ON_REQUEST)
            words += len(WORD.findall(text))
            alone += sum(len(WORD.findall(text, *prediction.span)) for prediction in predictions)
            in_pipeline += sum(len(WORD.findall(text, *finding.span)) for finding in anonymizer.detect(text))
        print(f"| {file.stem} | {words:,} | {1000 * alone / words:.1f} | {1000 * in_pipeline / words:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
