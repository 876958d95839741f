"""Us and OpenAI's privacy-filter on a sample of each set, scored on the labels that it has.

DATA is as for comparison.py. It needs the train extra, and downloads 2.8 GB.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import torch
from comparison import Runner, ours
from doc_tables import markdown, publish
from transformers import pipeline

from spacy_pii.evaluation.report import build_report
from spacy_pii.evaluation.systems import System
from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.gold.reading import read_gold
from spacy_pii.metrics.table import score
from spacy_pii.metrics.words import WORD

SETS = ("asq_phi", "presidio_synth", "uner_ewt", "grascco", "eds_pseudo")
LABELS = {
    "account_number": "ID",
    "secret": "SECRET",
    **{f"private_{label.lower()}": label for label in ("ADDRESS", "DATE", "EMAIL", "PERSON", "PHONE", "URL")},
}


def privacy_filter() -> Runner:
    torch.set_num_threads(1)
    tagger = pipeline("token-classification", "openai/privacy-filter", aggregation_strategy="simple")

    def run(texts: Sequence[str]) -> tuple[list[list[Mark]], dict[str, float]]:
        started = time.process_time()
        found = [[Mark(e["start"], e["end"], LABELS[e["entity_group"]]) for e in tagger(text)] for text in texts]
        return found, {"detect": time.process_time() - started}

    return run


def sample(file: Path, words: int) -> list[Labelled]:
    """Random documents, until they have so many words, with only the shared labels in their scope."""
    documents, chosen = read_gold(file), []
    for document in Random(0).sample(documents, len(documents)):
        chosen.append(replace(document, scope=tuple(set(document.scope or ()) & set(LABELS.values()))))
        if (words := words - len(WORD.findall(document.text))) <= 0:
            break
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--words", type=int, default=1500, help="from each set")
    arguments = parser.parse_args()
    peer, rows = privacy_filter(), []
    for name in SETS:
        documents = sample(arguments.data / name / "dev.jsonl", arguments.words)
        texts = [document.text for document in documents]
        words = sum(len(WORD.findall(text)) for text in texts)
        own = ours(documents[0].lang or "en", ["rules", "model"])
        own(texts[:1])
        outputs = own(texts), peer(texts)
        systems = [System(str(i), found) for i, (found, _) in enumerate(outputs)]
        parts = build_report(documents, systems, exclusions=True)["systems"]
        pairs = [" / ".join(score(part["scores"][f"pii_{key}"]) for part in parts) for key in ("mcc", "p", "r")]
        speeds = " / ".join(f"{words / seconds['detect']:,.0f}" for _, seconds in outputs)
        rows.append([f"`{name}`", f"{words:,}", *pairs, speeds])
    publish("privacy-filter", markdown(["Set", "Words", "MCC", "Precision", "Recall", "Words per CPU-second"], rows))


if __name__ == "__main__":
    main()
