"""Our surrogates for the gold spans of three dev sets, judged by Presidio. Prints the tables of docs/audit.md.

    python benchmarks/audit.py DATA [--keys N]

DATA holds asq_phi, tab and meddocan, each with its dev.jsonl. No figure depends on our model.
"""

import argparse
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean

from faker import Faker

from spacy_pii import Anonymizer
from spacy_pii.evaluation.audit.panel import presidio_judge
from spacy_pii.evaluation.audit.protocol import run
from spacy_pii.evaluation.audit.report import Figures, summarise
from spacy_pii.evaluation.audit.transforms import Case, anonymized, prepare
from spacy_pii.evaluation.audit.views import interval, points
from spacy_pii.evaluation.page import write_json
from spacy_pii.gold.labelled import Mark
from spacy_pii.gold.reading import read_gold
from spacy_pii.lang import parse_lang
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.tables import words
from spacy_pii.metrics.table import percent
from spacy_pii.text.words import normalise

SETS = ("asq_phi", "tab", "meddocan")
LARGE_LABEL = 200  # masked spans
FAKER_SEEDS = 20
FAKER_METHODS = {"female": "first_name_female", "male": "first_name_male", "surname": "last_name"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keys", type=int, default=1, help="how many keys to try; the tables are of the first")
    parser.add_argument("--json", type=Path, help="where to write the first key's report, which quotes the sets")
    args = parser.parse_args()
    gold = {name: [prepare(d, "en") for d in read_gold(args.data / name / "dev.jsonl")] for name in SETS}
    presidio, seen = presidio_judge(), dict[str, Iterable[Mark]]()

    def judge(texts: Sequence[str], lang: str) -> list[Iterable[Mark]]:
        new = [text for text in texts if text not in seen]  # the originals are the same for every key
        seen.update(zip(new, presidio(new, lang), strict=True))
        return [seen[text] for text in texts]

    for number in range(1, args.keys + 1):
        anonymizer = Anonymizer(detectors=[], key=f"{number:032x}")
        sets = {name: [anonymized(d, anonymizer, gold_spans=True) for d in listed] for name, listed in gold.items()}
        report = summarise(run(sets, {"presidio": judge}, baselines=number == 1))
        if number == 1:
            print_tables(report)
            print_variety([case for cases in sets.values() for case in cases])
            if args.json:
                write_json(args.json, report)
        print_targets(number, report)


def print_tables(report: Figures) -> None:
    head = ["Spans", "Before", "After", "Change", "90% interval", "Bootstrap", "Verdict at 2", "Faker", "Redaction"]
    for title, rows in (("Set", report["sets"] | {"pooled": report["pooled"]}), ("Label", large_labels(report))):
        print("|", " | ".join([title, *head]), "|\n|" + "---|" * (len(head) + 1))
        for name, row in rows.items():
            cells = [f"{row['masked']:,}", percent(row["recall_before"]), percent(row["recall_after"])]
            cells += [points(row["change"]), interval(row["interval_90"]), interval(row["bootstrap_90"])]
            cells += [row["tost"]["2"]["verdict"]]
            cells += [points(row["baselines"][baseline]["change"]) for baseline in ("faker", "redaction")]
            print("|", " | ".join([name, *cells]), "|")
        print()
    print("Coverage:", percent(report["pooled"]["coverage"]), "Lost:", report["lost"]["by_cause"])


def print_variety(cases: Sequence[Case]) -> None:
    """Distinct words in names, beside what one draw from Faker for each distinct original would give."""
    print("\n| Locale | Originals | Surrogates | Faker, by frequency | Faker, evenly |\n|---|---|---|---|---|")
    for tag in sorted({str(case.original.lang) for case in cases}):
        pairs = [
            case.values(index)
            for case in cases
            for index in case.masked
            if case.original.lang == tag and case.original.spans[index].label == "PERSON"
        ]
        old, new = (name_words(names) for names in zip(*pairs, strict=True))
        roles = [lexicon(parse_lang(tag)).role(word).split("_")[0] for word in sorted(old)]
        fakers = [Faker(tag, use_weighting=is_weighted) for is_weighted in (True, False)]
        drawn = [round(mean(distinct_draws(faker, roles, seed) for seed in range(FAKER_SEEDS))) for faker in fakers]
        print("|", " | ".join(map(str, [tag, len(old), len(new), *drawn])), "|")
    print()


def name_words(names: Iterable[str]) -> set[str]:
    """The distinct words, without initials and the titles and particles that stay."""
    found = {normalise(word) for name in names for word in re.findall(r"[^\W\d_]{2,}", name)}
    return found - words("titles", "particles", "suffixes")


def distinct_draws(faker: Faker, roles: Sequence[str], seed: int) -> int:
    faker.seed_instance(seed)
    return len({normalise(getattr(faker, FAKER_METHODS[role])().split()[0]) for role in roles})


def print_targets(key: int, report: Figures) -> None:
    pooled = report["pooled"]
    label, worst = min(large_labels(report).items(), key=lambda item: item[1]["change"])
    is_met = pooled["interval_90"][0] > -0.02 and worst["change"] >= -0.05
    print(
        f"Key {key}: {points(pooled['change'])} {interval(pooled['interval_90'])}, {pooled['tost']['2']['verdict']};",
        f"the worst label is {label}, {points(worst['change'])}. The targets are {'met' if is_met else 'MISSED'}.",
        flush=True,
    )


def large_labels(report: Figures) -> Figures:
    return {label: row for label, row in report["labels"].items() if row["masked"] >= LARGE_LABEL}


if __name__ == "__main__":
    main()
