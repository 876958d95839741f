"""What the corpus and focal loss add: short runs from the pretrained encoder that differ in one thing.

spacy project run prepare . --vars.sets DATA
python benchmarks/ablations.py DATA

Each run is exported, and scored with the rules on every DATA/*/dev.jsonl. A second seed shows what chance alone does.
"""

import argparse
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import mean
from typing import Any

from doc_tables import PAGE, markdown, publish

from spacy_pii import Anonymizer
from spacy_pii.distill import steps
from spacy_pii.distill.experiments import Runs
from spacy_pii.distill.mixture import read_weights
from spacy_pii.distill.scoring import score_predictions
from spacy_pii.gold.labelled import read_jsonl

WORK, CONFIGS = Path("work"), Path("configs")
ENCODER = WORK / "encoder"
RECORDS = 6000
UNTYPED = "wiki_actors"
KEY = "0123456789abcdef" * 2

#: A run's name, the folder of its training file, and its changes to the config.
Variant = tuple[str, Path, Mapping[str, Any]]


def variants(scratch: Path) -> Iterator[Variant]:
    yield "Baseline", WORK, {}
    yield "Another seed", WORK, {"system.seed": 1}
    sets = {name: passages for name, passages in steps.training_sets(WORK).items() if name != "corpus"}
    steps.generate(sets, read_weights(CONFIGS / "sets.toml"), ENCODER, scratch, count=RECORDS, seed=0)
    yield "No corpus", scratch, {}
    unfocused = {"components.pii_tagger.gamma": 0.0}
    yield "Weighted cross-entropy", WORK, unfocused
    yield "Cross-entropy", WORK, unfocused | {"components.pii_tagger.outside_weight": 1.0}


def scores(export: Path, file: Path) -> dict[str, Any]:
    anonymizer = Anonymizer(model=export, key=KEY)
    return score_predictions(
        (document, [(f.start_char, f.end_char, f.label) for f in anonymizer.detect(document.text, lang=document.lang)])
        for document in read_jsonl(file)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--steps", type=int, default=600)
    arguments = parser.parse_args()
    files = sorted(file for file in arguments.data.glob("*/dev.jsonl") if file.parent.name != UNTYPED)
    runs, results = Runs(CONFIGS / "cpu.cfg", WORK, arguments.steps), {}
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        export = Path(scratch) / "export"
        for name, data, changes in variants(Path(scratch)):
            runs.train(data, ENCODER, export, changes)
            results[name] = [scores(export, file) for file in files]
            print(name, *(f"{result['pii_mcc']:.3f}" for result in results[name]), flush=True)
    rows = [
        [f"`{file.parent.name}`", *(f"{run[number]['pii_mcc']:.3f}" for run in results.values())]
        for number, file in enumerate(files)
    ]
    for title, measure in (("Mean MCC", "pii_mcc"), ("Mean precision", "pii_p"), ("Mean recall", "pii_r")):
        rows.append([f"**{title}**", *(f"{mean(result[measure] for result in run):.3f}" for run in results.values())])
    publish("ablations", markdown(["Dev set", *results], rows), PAGE.with_name("model.md"))


if __name__ == "__main__":
    main()
