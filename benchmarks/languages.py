"""The table of languages in docs/languages.md. DATA is as for comparison.py, which must have run first."""

import argparse
import json
from pathlib import Path

from comparison import RESULTS, files_by_language, measure
from doc_tables import PAGE, markdown, publish

from spacy_pii.lang import REGIONS, language, parse_lang
from spacy_pii.metrics.table import score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    data = parser.parse_args().data
    compared = json.loads(RESULTS.read_bytes())["results"]
    measured = {
        parse_lang(lang).code: compared[lang]["ours"] if lang in compared else measure("ours", lang, files, None)
        for lang, files in files_by_language(data, None).items()
    }
    rows = []
    for code in sorted(REGIONS, key=lambda code: language(code).name):
        sets = measured[code]["sets"] if code in measured else {}
        scores = [one["scores"] for one in sets.values()]
        names = ", ".join(f"`{name}`" + " †" * (data / name / "train.jsonl").exists() for name in sets)
        rows.append(
            [
                language(code).name,
                f"`{code}`",
                ", ".join(REGIONS[code]),
                names or "no independent test",
                ", ".join(score(one["mcc"]) for one in scores),
                ", ".join(score(one["hidden"].get("PERSON")) for one in scores),
            ]
        )
    header = ["Language", "`lang`", "Regions", "Sets", "MCC", "Names hidden"]
    publish("languages", markdown(header, rows, 4), PAGE.with_name("languages.md"))


if __name__ == "__main__":
    main()
