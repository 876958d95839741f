"""Peak memory and CPU time for a PDF of some pages, and of a tenth of them.

    python benchmarks/pages.py [--pages N]

It prints the table of docs/pdf.md. Only the rules run, so that the model's memory does not hide any growth.
"""

import argparse
import tempfile
import textwrap
from itertools import islice
from pathlib import Path

from files import RULES, anonymize, records
from reportlab.pdfgen.canvas import Canvas


def write(path: Path, pages: int) -> Path:
    canvas, notes = Canvas(str(path)), (record["note"] for record in records())
    for _ in range(pages):
        text = canvas.beginText(60, 780)
        text.textLines([line for note in islice(notes, 4) for line in textwrap.wrap(note, 85)])
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=500)
    most = parser.parse_args().pages
    print("| Pages | Peak memory | CPU time | Output |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for pages in (most // 10, most):
            output = Path(scratch, f"{pages}.out.pdf")
            usage = anonymize(write(Path(scratch, f"{pages}.pdf"), pages), *RULES, output=output.name)
            size = output.stat().st_size / 1e6
            print(f"| {pages} | {usage.peak_mb:.0f} MB | {usage.cpu_seconds:.0f} s | {size:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
