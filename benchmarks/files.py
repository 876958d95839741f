"""Peak memory at one and ten times the size, and the gain from a second worker, for text, JSON Lines and CSV.

    python benchmarks/files.py [memory] [log] [workers]

It prints the tables of docs/files.md. `workers` compares wall-clock times, so it needs two idle cores.
"""

import argparse
import csv
import filecmp
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

FORMATS = {"text": "log", "JSON Lines": "jsonl", "CSV": "csv", "Parquet": "parquet"}
PARTS = ("memory", "log", "workers")
RULES = ("--detectors", "rules")
MB = 1_000_000

_SYLLABLES = ["ba", "ko", "mi", "ren", "dal", "so", "vik", "tu", "len", "ar", "no", "fe", "gus", "ha", "ri", "pe"]
_FILLER = (
    "the request was queued and then passed to the next stage",
    "no change in the symptoms since the last visit, and the dose stays as it is",
    "the connection was closed by the peer before the reply was complete",
    "asked for a copy of the invoice, which was sent the same afternoon",
)


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


def records() -> Iterator[dict[str, str]]:
    """Endless records with fresh values, so that whatever remembers them shows as growth."""
    draw = random.Random(0)
    while True:
        first, last = ("".join(draw.choices(_SYLLABLES, k=3)).title() for _ in range(2))
        note = f"{first} {last} wrote from {first}.{last}@fernmail.org on 2024-03-{draw.randint(10, 28)}: "
        yield {
            "patient_id": str(draw.randrange(10**6, 10**7)),
            "last_name": last,
            "status": draw.choice(["open", "closed"]),
            "note": note + "; ".join(draw.choices(_FILLER, k=12)),
        }


def write(path: Path, size: float) -> Path:
    if path.suffix == ".parquet":  # in another process, since a child's peak memory starts at its parent's
        convert = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_parquet(sys.argv[2])"
        subprocess.run([sys.executable, "-c", convert, write(path.with_suffix(".csv"), size), path], check=True)
        return path
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        if path.suffix == ".csv":
            table.writerow(next(records()))
        for record in records():
            if path.suffix == ".csv":
                table.writerow(record.values())
            elif path.suffix == ".jsonl":
                file.write(json.dumps(record) + "\n")
            else:
                file.write(f"INFO patient_id={record['patient_id']} {record['note']}\n".replace("; ", "\nDEBUG "))
            if file.tell() >= size:
                break
    return path


def anonymize(path: Path, *options: str, output: str = "out") -> Usage:
    command = [sys.executable, "-m", "spacy_pii", "anonymize", str(path), "-o", str(path.with_name(output)), *options]
    started = time.perf_counter()
    process = subprocess.Popen(command, env={**os.environ, "SPACY_PII_KEY": "5e" * 16}, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MB
    return Usage(time.perf_counter() - started, used.ru_utime + used.ru_stime, peak)


def memory(folder: Path, formats: dict[str, str], size: float) -> None:
    print(f"| Rules alone | Peak at {size:g} MB | Peak at {10 * size:g} MB | Ratio | MB per CPU-second |")
    print("|---|---|---|---|---|")
    for name, ending in formats.items():
        small, large = (anonymize(write(folder / f"in.{ending}", n * size * MB), *RULES) for n in (1, 10))
        peaks = f"{small.peak_mb:.0f} MB | {large.peak_mb:.0f} MB | {large.peak_mb / small.peak_mb:.2f}"
        print(f"| {name} | {peaks} | {10 * size / large.cpu_seconds:.2f} |", flush=True)
    print()


def workers(folder: Path, seconds: float) -> None:
    print("| Rules and model | Size | 1 worker | 2 workers | Ratio | Same output |\n|---|---|---|---|---|---|")
    for name, ending in FORMATS.items():
        # Sized by a trial, so that the run takes about as long with any model.
        path = folder / f"in.{ending}"
        start, trial = (anonymize(write(path, size)).seconds for size in (1, 0.05 * MB))
        size = 0.05 * MB * seconds / max(trial - start, 0.1)
        write(path, round(size / (0.2 * MB) + 0.3) * 0.2 * MB - 2000 if size > 0.2 * MB else size)  # whole parts
        one, two = (anonymize(path, "--workers", n, output=n).seconds for n in "12")
        same = "yes" if filecmp.cmp(folder / "1", folder / "2", shallow=False) else "NO"
        print(f"| {name} | {path.stat().st_size / MB:.1f} MB | {one:.1f} s | {two:.1f} s | {one / two:.2f} | {same} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--seconds", type=float, default=18, help="about how long one worker takes for one format")
    arguments = parser.parse_args()
    if not set(parts := arguments.parts or PARTS) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    with tempfile.TemporaryDirectory() as scratch:
        if "memory" in parts:
            memory(Path(scratch), FORMATS, 1)
        if "log" in parts:
            memory(Path(scratch), {"text": "log"}, 5)
        if "workers" in parts:
            workers(Path(scratch), arguments.seconds)


if __name__ == "__main__":
    main()
