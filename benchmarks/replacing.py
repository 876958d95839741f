"""Show that replacing costs under a tenth of detecting, in CPU time. Prints the table of docs/policies.md.

    python benchmarks/replacing.py GOLD... [--words N]

Each GOLD is labelled data in any format that `spacy-pii evaluate` reads. Only its texts are used.
"""

import argparse
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from spacy_pii import Anonymizer, DateOrderWarning
from spacy_pii.gold.reading import read_gold

KEY = "0123456789abcdef" * 2
LIMIT = 0.1


def sample(path: Path, words: int) -> list[tuple[str, str]]:
    texts = []
    for document in read_gold(path):
        texts.append((document.text, document.lang or "en"))
        words -= len(document.text.split())
        if words <= 0:
            break
    return texts


def measure(texts: list[tuple[str, str]], detector: Anonymizer, replacers: list[Anonymizer]) -> Any:
    """Words, findings, the seconds of detecting, and those of each replacer. Text by text, as in real use."""
    for text, lang in texts:  # loads the model, the pools and the patterns, under another key
        detector.anonymize(text, lang=lang)
    rows = []
    for number, (text, lang) in enumerate(texts):
        marks = [time.process_time()]
        findings = detector.detect(text, lang=lang)
        marks.append(time.process_time())
        for replacer in replacers:
            replacer.replace(text, findings, lang=lang, subject=number)
            marks.append(time.process_time())
        rows.append([len(text.split()), len(findings), *np.diff(marks)])
    return np.sum(rows, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gold", type=Path, nargs="+")
    parser.add_argument("--words", type=int, default=10_000, help="how much of each set to read")
    args = parser.parse_args()
    warnings.simplefilter("ignore", DateOrderWarning)
    detector, totals = Anonymizer(key="f" * 32), {}
    with tempfile.TemporaryDirectory() as folder:
        replacers = [Anonymizer(key=KEY, detectors=[], vault=vault) for vault in (None, f"{folder}/vault.db")]
        for path in args.gold:
            name = path.parent.name if path.stem == "dev" else path.stem
            totals[f"`{name}`"] = measure(sample(path, args.words), detector, replacers)
    totals["All"] = sum(totals.values())
    print("| Set | Findings per 100 words | Replacing | Replacing with a vault |\n|---|---|---|---|")
    for name, (words, findings, detecting, plain, stored) in totals.items():
        print(f"| {name} | {100 * findings / words:.1f} | {plain / detecting:.1%} | {stored / detecting:.1%} |")
    if plain >= LIMIT * detecting:
        sys.exit("Replacing took a tenth of the time of detecting, or more.")


if __name__ == "__main__":
    main()
