"""The share of real log lines that keep all their fixed words, with us and with Presidio.

LINES is JSON Lines with an `id` such as "Linux-7", a `text`, and the [start, end] pairs to `hide` and to `keep`.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from comparison import ours, presidio
from doc_tables import markdown, publish

from spacy_pii.gold.labelled import Mark


def judge(line: Mapping[str, Any], marks: Sequence[Mark]) -> tuple[bool, bool]:
    """Whether a line stays whole, and whether it leaks."""
    found = {i for mark in marks for i in range(mark.start, mark.end)}
    leaks = any(line["text"][i].isalnum() and i not in found for span in line["hide"] for i in range(*span))
    return all(found.isdisjoint(range(*span)) for span in line["keep"]), leaks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=Path, metavar="LINES")
    lines = [json.loads(line) for line in parser.parse_args().lines.read_text(encoding="utf-8").splitlines()]
    texts = [line["text"] for line in lines]
    verdicts = [list(map(judge, lines, run(texts)[0])) for run in (ours("en", ["rules", "model"]), presidio("en"))]
    systems = [line["id"].rpartition("-")[0] for line in lines]
    rows = []
    for name in [*sorted(set(systems)), "All"]:
        chosen = [i for i, system in enumerate(systems) if name in (system, "All")]
        whole = [f"{sum(verdict[i][0] for i in chosen) / len(chosen):.1%}" for verdict in verdicts]
        leaks = [str(sum(verdict[i][1] for i in chosen)) for verdict in verdicts]
        rows.append([name, str(len(chosen)), *whole, " / ".join(leaks)])
    publish("logs", markdown(["System", "Lines", "Whole, ours", "Whole, Presidio", "Leak, ours / Presidio"], rows))


if __name__ == "__main__":
    main()
