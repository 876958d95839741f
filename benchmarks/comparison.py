"""Us and Presidio on the same labelled sets: scores, speed, start-up time and peak memory.

DATA has a folder for each set, with ``dev.jsonl``, and ``train.jsonl`` if our model learned from the set.
Each system runs in a fresh process for each language, on one thread. Times are CPU times.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import EntryPoints
from pathlib import Path
from typing import Any

from doc_tables import PAGE, markdown, publish
from readme import README, figures, rate

from spacy_pii.gold.labelled import Mark
from spacy_pii.gold.reading import read_gold
from spacy_pii.metrics.table import score
from spacy_pii.metrics.words import WORD

RESULTS = Path(__file__).with_suffix(".json")
FORMAT = 1
UNTYPED = ("wiki_actors",)  # it has no labels to compare by, and is the subject of case_study.py
KEY = "0123456789abcdef" * 2

Results = Mapping[str, Any]
#: Takes texts; gives their findings, and the CPU seconds of each step.
Runner = Callable[[Sequence[str]], tuple[list[list[Mark]], dict[str, float]]]


def ours(lang: str, detectors: list[str]) -> Runner:
    from spacy_pii import Anonymizer

    anonymizer = Anonymizer(lang=lang, key=KEY, detectors=detectors)

    def run(texts: Sequence[str]) -> tuple[list[list[Mark]], dict[str, float]]:
        started = time.process_time()
        found = [anonymizer.detect(text) for text in texts]
        detected = time.process_time()
        for text, findings in zip(texts, found, strict=True):
            anonymizer.replace(text, findings)
        seconds = {"detect": detected - started, "all": time.process_time() - started}
        return [[Mark(f.start_char, f.end_char, f.label) for f in findings] for findings in found], seconds

    return run


def presidio(lang: str) -> Runner:
    import catalogue

    from spacy_pii.evaluation.audit.presidio import Presidio

    # Where our training extra is installed, spaCy would import torch, and Presidio would be charged for it.
    sys.modules.update(dict.fromkeys(["torch", "transformers"]))  # type: ignore[arg-type]
    points = catalogue.AVAILABLE_ENTRY_POINTS
    points = [point for group in points.groups for point in points.select(group=group)]
    catalogue.AVAILABLE_ENTRY_POINTS = EntryPoints(
        point for point in points if not point.module.startswith(("spacy_transformers", "spacy_pii"))
    )
    peer = Presidio(lang)

    def run(texts: Sequence[str]) -> tuple[list[list[Mark]], dict[str, float]]:
        started = time.process_time()
        return peer.detect(texts), dict.fromkeys(["detect", "all"], time.process_time() - started)

    return run


def measure(system: str, lang: str, files: Sequence[Path], limit: int | None) -> Results:
    """The work of one fresh process."""
    run = presidio(lang) if system == "presidio" else ours(lang, ["rules"] if system == "rules" else ["rules", "model"])
    run(["Anna Berg, anna.berg@example.org, 2021-05-03, +44 20 7946 0123"])
    start_up = time.process_time()
    sets = {file.parent.name: read_gold(file)[:limit] for file in files}
    outputs = {name: run([document.text for document in documents]) for name, documents in sets.items()}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)

    from spacy_pii.evaluation.report import build_report
    from spacy_pii.evaluation.systems import System

    results = {}
    for name, (found, seconds) in outputs.items():
        [part] = build_report(sets[name], [System(system, found)], exclusions=True)["systems"]
        scores = {key: part["scores"][f"pii_{key}"] for key in ("mcc", "p", "r", "unscored_proportion")}
        hidden = {label: values["hidden"] for label, values in part["scores"]["pii_per_type"].items()}
        words = sum(len(WORD.findall(document.text)) for document in sets[name])
        scores |= {"interval": part["intervals"]["pii_mcc"], "hidden": hidden}
        results[name] = {"words": words, "seconds": seconds, "scores": scores}
    return {"start_up": start_up, "peak_mb": peak, "sets": results}


def in_fresh_process(system: str, lang: str) -> Results:
    print(f"{system}, {lang}", file=sys.stderr)
    command = [sys.executable, __file__, *sys.argv[1:], "--worker", system, lang]
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"], "1")
    return json.loads(subprocess.run(command, env=os.environ | threads, stdout=subprocess.PIPE, check=True).stdout)


def files_by_language(data: Path, only: Sequence[str] | None) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for file in sorted(data.glob("*/dev.jsonl")):
        if file.parent.name not in UNTYPED and (not only or file.parent.name in only):
            with file.open("rb") as lines:
                files.setdefault(json.loads(next(lines))["lang"], []).append(file)
    if not files:
        raise SystemExit(f"{data} has no set with a dev.jsonl.")
    return dict(sorted(files.items(), key=lambda item: (item[0] != "en", item[0])))


def score_table(results: Results, data: Path) -> str:
    def mcc(scores: Results) -> str:
        return score(scores["mcc"]) + (" [{:.3f}, {:.3f}]".format(*scores["interval"]) if scores["interval"] else "")

    rows = []
    for lang, systems in results.items():
        for name, measured in systems["ours"]["sets"].items():
            both = measured["scores"], systems["presidio"]["sets"][name]["scores"]
            pairs = [[s[key] for s in both] for key in ("p", "r", "unscored_proportion")]
            pairs.insert(2, [s["hidden"].get("PERSON") for s in both])
            seen = " †" * (data / name / "train.jsonl").exists()
            rows.append([f"`{name}`{seen}", lang, *map(mcc, both), *(" / ".join(map(score, pair)) for pair in pairs)])
    header = [
        "Set",
        "Language",
        "MCC, ours",
        "MCC, Presidio (untuned)",
        "Precision",
        "Recall",
        "Names hidden",
        "Unscored",
    ]
    return markdown(header, rows, 2) + "\n\nPairs are ours / Presidio's. † Our model saw the set's `train` part."


def cost_table(results: Results) -> str:
    rows = []
    for lang, systems in results.items():
        both = systems["ours"], systems["presidio"]
        words = sum(one["words"] for one in both[0]["sets"].values())
        rows.append(
            [
                lang,
                f"{words:,}",
                " / ".join(f"{rate(s, 'all'):,.0f}" for s in both),
                " / ".join(f"{s['start_up']:.1f}" for s in both),
                " / ".join(f"{s['peak_mb']:,.0f}" for s in both),
            ]
        )
    return markdown(["Language", "Words", "Words per CPU-second", "Start-up, CPU-seconds", "Peak memory, MB"], rows)


def english_table(english: Results) -> str:
    jobs = {
        "Detect and replace": ("ours", "all"),
        "Detect": ("ours", "detect"),
        "Rules alone, detect and replace": ("rules", "all"),
        "Rules alone, detect": ("rules", "detect"),
    }
    peer = rate(english["presidio"], "detect")
    rows = [[job, f"{rate(english[system], step) / peer:.2f}"] for job, (system, step) in jobs.items()]
    return markdown(["Our job, in English", "Times as fast as batched Presidio detects"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--only-ours", action="store_true", help="renew our scores, beside Presidio's stored ones")
    parser.add_argument("--sets", nargs="+", help="a trial on these sets; the docs are left alone")
    parser.add_argument("--limit", type=int, help="a trial on so many documents a set; the docs are left alone")
    parser.add_argument("--results", type=Path, help=f"where the figures are stored, if not in {RESULTS.name}")
    parser.add_argument("--worker", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    files = files_by_language(arguments.data, arguments.sets)
    if arguments.worker:
        system, lang = arguments.worker
        print(json.dumps(measure(system, lang, files[lang], arguments.limit)))
        return

    from spacy_pii.evaluation.audit.presidio import MODELS

    files = {lang: sets for lang, sets in files.items() if lang in MODELS}
    is_trial = bool(arguments.sets or arguments.limit)
    page, store = None if is_trial else PAGE, arguments.results or RESULTS
    results: dict[str, dict[str, Results]] = {lang: {} for lang in files}
    if arguments.only_ours:
        stored = json.loads(store.read_bytes()) if store.exists() else {}
        if stored.get("format") != FORMAT:
            raise SystemExit(f"{store} has no scores of Presidio. Run the whole comparison first.")
        results = {lang: {"presidio": stored["results"][lang]["presidio"]} for lang in files}
    for lang, systems in results.items():
        for system in ["ours"] if arguments.only_ours else ["ours", "presidio", *["rules"] * (lang == "en")]:
            systems[system] = in_fresh_process(system, lang)
        for name, measured in systems["ours"]["sets"].items():
            if systems["presidio"]["sets"].get(name, {}).get("words") != measured["words"]:
                raise SystemExit(f"Presidio's stored scores are not for this {name}. Run the whole comparison.")

    publish("scores", score_table(results, arguments.data), page)
    if arguments.only_ours:  # speeds compare only within one run, so the stored ones stay
        for lang, systems in results.items():
            for name, measured in systems["ours"]["sets"].items():
                stored["results"][lang]["ours"]["sets"][name]["scores"] = measured["scores"]
        results = stored["results"]
    else:
        publish("costs", cost_table(results), page)
        if "en" in results:
            publish("english", english_table(results["en"]), page)
    if not is_trial or (arguments.results and not arguments.only_ours):
        store.write_text(json.dumps({"format": FORMAT, "results": results}, indent=1) + "\n", encoding="utf-8")
    if not is_trial and store == RESULTS:
        publish("figures", figures(results), README)


if __name__ == "__main__":
    main()
