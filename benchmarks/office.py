"""Peak memory of Office files at two sizes, and the time of reading and writing against that of detecting.

    python benchmarks/office.py [docx] [xlsx] [pptx] [--pages N] [--rules]

It prints the table of docs/office.md. Each run is the whole command. Memory is the peak of its process and that one's
child together, sampled. Reading and writing is all the processor time of the run outside the detectors and the
decisions on columns, so it includes the child's start and the last check.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from faker import Faker

OOXML = "http://schemas.openxmlformats.org"
#: A part's name, the kind of the link to it, and its XML. The first links to the others.
Parts = Iterator[tuple[str, str, str]]


def paragraph(fake: Faker, prefix: str, size: int) -> str:
    text = f"{fake.name()} wrote from {fake.city()} on {fake.date()}. {fake.text(size)}"
    runs = (
        f'<_:r><_:rPr><_:sz _:val="22"/></_:rPr><_:t>{text[at : at + 40]}</_:t></_:r>' for at in range(0, len(text), 40)
    )
    return f"<_:p>{''.join(runs)}</_:p>".replace("_:", f"{prefix}:")


def docx(fake: Faker, pages: int) -> Parts:
    """A page has 8 paragraphs of about 400 characters, in runs of 40."""
    body = "".join(paragraph(fake, "w", 380) for _ in range(8 * pages))
    namespace = f'xmlns:w="{OOXML}/wordprocessingml/2006/main"'
    yield "word/document.xml", "officeDocument", f"<w:document {namespace}><w:body>{body}</w:body></w:document>"


def xlsx(fake: Faker, pages: int) -> Parts:
    """A page has 50 rows of 6 cells, one of them a short note."""
    rows: list[list[Any]] = [["patient id", "name", "date of birth", "status", "cost", "note"]]
    for number in range(50 * pages):
        status = fake.random_element(["open", "closed"])
        rows.append([1_000_000 + number, fake.name(), fake.date(), status, fake.random_int(), fake.sentence(8)])
    strings: dict[str, int] = {}

    def cell(place: str, value: Any) -> str:
        if isinstance(value, int):
            return f'<c r="{place}"><v>{value}</v></c>'
        return f'<c r="{place}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'

    lines = ("".join(map(cell, (f"{column}{n}" for column in "ABCDEF"), row)) for n, row in enumerate(rows, 1))
    data, namespace = "".join(f"<row>{line}</row>" for line in lines), f'xmlns="{OOXML}/spreadsheetml/2006/main"'
    yield "xl/workbook.xml", "officeDocument", f"<workbook {namespace}/>"
    yield "xl/worksheets/sheet1.xml", "worksheet", f"<worksheet {namespace}><sheetData>{data}</sheetData></worksheet>"
    shared = "".join(f"<si><t>{text}</t></si>" for text in strings)
    yield "xl/sharedStrings.xml", "sharedStrings", f"<sst {namespace}>{shared}</sst>"


def pptx(fake: Faker, pages: int) -> Parts:
    """A slide has 5 shapes with about 130 characters each."""
    namespaces = f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main"'
    yield "ppt/presentation.xml", "officeDocument", f"<p:presentation {namespaces}/>"
    for number in range(pages):
        shapes = "".join(
            f'<p:sp><p:nvSpPr><p:cNvPr id="{n}" name="Text {n}"/><p:cNvSpPr/><p:nvPr/></p:nvSpPr><p:spPr><a:xfrm>'
            f'<a:off x="{number}" y="{n}"/><a:ext cx="900" cy="90"/></a:xfrm><a:prstGeom prst="rect"/></p:spPr>'
            f"<p:txBody><a:bodyPr/>{paragraph(fake, 'a', 100)}</p:txBody></p:sp>"
            for n in range(5)
        )
        slide = f"<p:sld {namespaces}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>"
        yield f"ppt/slides/slide{number + 1}.xml", "slide", slide


FORMATS = {"docx": docx, "xlsx": xlsx, "pptx": pptx}


def write(path: Path, pages: int) -> Path:
    def links(parts: list[tuple[str, str, str]]) -> str:
        kinds = f"{OOXML}/officeDocument/2006/relationships"
        each = (f'<Relationship Id="r{n}" Type="{kinds}/{p[1]}" Target="/{p[0]}"/>' for n, p in enumerate(parts))
        return f"<Relationships>{''.join(each)}</Relationships>"

    Faker.seed(0)
    parts = list(FORMATS[path.suffix[1:]](Faker(), pages))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("[Content_Types].xml", '<Types><Default Extension="xml" ContentType="application/xml"/></Types>')
        file.writestr("_rels/.rels", links(parts[:1]))
        file.writestr(parts[0][0].replace("/", "/_rels/") + ".rels", links(parts[1:]))
        for name, _, xml in parts:
            file.writestr(name, xml)
    return path


def timed_command() -> None:
    """Run the command line, and print the processor time inside the detectors and outside them."""
    from spacy_pii.batch import run
    from spacy_pii.batch.processor import Processor
    from spacy_pii.cli import main

    spent = {"detecting": 0.0, "all": 0.0}

    def timed(function: Callable[..., Any], name: str, clock: Callable[[], float]) -> Callable[..., Any]:
        def wrapper(*arguments: Any, **options: Any) -> Any:
            start, result = clock(), function(*arguments, **options)
            spent[name] += clock() - start
            return result

        return wrapper

    Processor.__call__ = timed(Processor.__call__, "detecting", time.process_time)
    run.decide = timed(run.decide, "detecting", time.process_time)
    run.Run.execute = timed(run.Run.execute, "all", lambda: sum(os.times()[:4]))
    try:
        main()
    finally:
        print(spent["detecting"], spent["all"] - spent["detecting"])


def measure(path: Path, *options: str) -> tuple[float, float, float]:
    """Return the peak in MB, and the seconds of detecting and of the rest."""
    command = [sys.executable, __file__, "anonymize", str(path), "-o", str(path.with_stem("out")), *options]
    env, peak, children = os.environ | {"SPACY_PII_KEY": "5e" * 16}, 0, []
    process = psutil.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            # Until a new child has loaded its own program, it shows its parent's memory.
            children = children or [each for each in process.children() if "-c" in each.cmdline()]
            peak = max(peak, sum(each.memory_info().rss for each in [process, *children]))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"Failed: {' '.join(command)}")
    detecting, rest = map(float, process.stdout.read().split())
    return peak / 1e6, detecting, rest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(FORMATS))
    parser.add_argument("--pages", type=int, default=500)
    parser.add_argument("--rules", action="store_true", help="run without the model")
    given = parser.parse_args()
    sizes, options = (given.pages // 5, given.pages), ("--detectors", "rules") * given.rules
    print(f"| File | Peak at {sizes[0]} pages | At {sizes[1]} | Ratio | Detecting | Reading and writing | Ratio |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for ending in given.formats:
            path = Path(scratch, f"in.{ending}")
            (small, *_), (large, detecting, rest) = (measure(write(path, pages), *options) for pages in sizes)
            times = f"{detecting:.1f} s | {rest:.1f} s | {rest / detecting:.2f}"
            print(f"| {ending.upper()} | {small:.0f} MB | {large:.0f} MB | {large / small:.2f} | {times} |", flush=True)


if __name__ == "__main__":
    timed_command() if sys.argv[1:2] == ["anonymize"] else main()
