"""What each step of a review costs, with few documents, with many, and with a large table.

    python benchmarks/review.py [--documents 1000] [--rows 20000]

It prints the CPU time of the server's work, which leaves out the browser and the wait for the disk.
"""

import argparse
import itertools
import tempfile
import time
from pathlib import Path

from spacy_pii.batch.job import Job
from spacy_pii.engine.corrections import Correction
from spacy_pii.keys import new_key
from spacy_pii.review.outputs import Outputs
from spacy_pii.review.paging import Position
from spacy_pii.review.session import Session
from spacy_pii.settings import Settings

LETTER = (Path(__file__).parent.parent / "examples" / "letters" / "handover.txt").read_text() * 4
STEPS = ["Start", "Open a page", "Decide here", "Decide everywhere", "Decide again", "Undo"]


def measure(files: dict[str, str], scratch: Path) -> list[float]:
    (scratch / "in").mkdir()
    for name, text in files.items():
        (scratch / "in" / name).write_text(text)
    times = [time.process_time()]
    session = Session(Job(Settings(key=new_key(), lang="en-GB")), [scratch / "in"], Outputs(scratch / "out"))
    times.append(time.process_time())
    block = session.page(0, 0)["blocks"][-1]
    times.append(time.process_time())
    at, hide = Position(block["unit"], block["cell"]), Correction(0, 5, "PERSON", "hide")
    for everywhere in (False, True, False, None):
        session.undo() if everywhere is None else session.decide(0, at, hide, everywhere=everywhere)
        session.page(0, 0)
        session.progress()
        times.append(time.process_time())
    return [after - before for before, after in itertools.pairwise(times)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1000)
    parser.add_argument("--rows", type=int, default=20_000)
    arguments = parser.parse_args()
    rows = (f"{n},Ann Lee,Night shift saw parcel {n} at the north gate.\n" for n in range(arguments.rows))
    cases = {
        "": {"warm-up.txt": LETTER},
        **{
            f"{size:,} letters": {f"{n}.txt": f"{LETTER}{n}" for n in range(size)} for size in (10, arguments.documents)
        },
        f"A table of {arguments.rows:,} rows": {"table.csv": "order_id,name,note\n" + "".join(rows)},
    }
    print(f"| CPU seconds | {' | '.join(STEPS)} |\n|---|{'--:|' * len(STEPS)}")
    for name, files in cases.items():
        with tempfile.TemporaryDirectory() as scratch:
            times = measure(files, Path(scratch))
        if name:
            print(f"| {name} | {' | '.join(f'{seconds:.2f}' for seconds in times)} |", flush=True)
