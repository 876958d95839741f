"""Rows per CPU-second on a folder of tables, beside another version, and peak memory at ten times the rows.

    python benchmarks/tables.py FOLDER OTHER_CHECKOUT [--times N]

The tables are lengthened by repeating their rows with fresh UUIDs. It prints the table of docs/tables.md.
"""

import argparse
import hashlib
import re
import tempfile
import uuid
from contextlib import chdir
from pathlib import Path

from files import Usage, anonymize

_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")


def lengthen(source: Path, target: Path, times: int) -> int:
    """Write each table with its rows repeated, and return the number of rows."""
    target.mkdir()
    count = 0
    for path in source.glob("*.csv"):
        header, *rows = path.read_text("utf-8").splitlines()
        with (target / path.name).open("w", encoding="utf-8") as file:
            print(header, file=file)
            for copy in range(times):
                print(*(fresh(row, copy) for row in rows), sep="\n", file=file)
        count += times * len(rows)
    return count


def fresh(row: str, copy: int) -> str:
    return _UUID.sub(lambda old: str(uuid.UUID(hashlib.sha256(f"{copy}{old[0]}".encode()).hexdigest()[:32])), row)


def measure(name: str, checkout: Path, source: Path, times: int) -> tuple[float, Usage]:
    with tempfile.TemporaryDirectory() as scratch, chdir(checkout):  # `python -m` imports from the working directory
        rows = lengthen(source, Path(scratch, "in"), times)
        used = anonymize(Path(scratch, "in"))
    print(f"| {name} | {rows:,} | {rows / used.cpu_seconds:,.0f} | {used.peak_mb:.0f} MB |", flush=True)
    return rows / used.cpu_seconds, used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("other", type=Path)
    parser.add_argument("--times", type=int, default=60, help="how often the rows are repeated: 10 or more")
    given = parser.parse_args()
    folder, here = given.folder.resolve(), Path(__file__).resolve().parent.parent
    print("| Version | Rows | Rows per CPU-second | Peak memory |\n|---|---|---|---|")
    other, _ = measure("the other", given.other, folder, given.times)
    _, small = measure("this", here, folder, given.times // 10)
    speed, large = measure("this", here, folder, given.times)
    print(
        f"\nSpeed: {speed / other:.1f} times. Memory at ten times the rows: {large.peak_mb / small.peak_mb:.2f} times."
    )


if __name__ == "__main__":
    main()
