"""Time the reading and writing of a Word file against detecting: python benchmarks/office.py [PAGES]"""

import io
import resource
import sys
import time
import zipfile
from itertools import pairwise

from faker import Faker

from spacy_pii import Anonymizer
from spacy_pii.cells import Edit
from spacy_pii.formats.base import Options, Piece
from spacy_pii.formats.office.files import Docx

OOXML = "http://schemas.openxmlformats.org"


def document(pages: int) -> bytes:
    """A page has 8 paragraphs of about 400 characters, in runs of 40."""
    Faker.seed(0)
    fake, body, data = Faker(), [], io.BytesIO()
    for _ in range(8 * pages):
        text = f"{fake.name()} wrote from {fake.city()} on {fake.date()}. {fake.text(380)}"
        runs = (
            f'<w:r><w:rPr><w:sz w:val="22"/></w:rPr><w:t xml:space="preserve">{text[at : at + 40]}</w:t></w:r>'
            for at in range(0, len(text), 40)
        )
        body.append(f"<w:p>{''.join(runs)}</w:p>")
    link = f'Id="a" Type="{OOXML}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"'
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("[Content_Types].xml", '<Types><Default Extension="xml" ContentType="application/xml"/></Types>')
        file.writestr("_rels/.rels", f"<Relationships><Relationship {link}/></Relationships>")
        file.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{OOXML}/wordprocessingml/2006/main"><w:body>{"".join(body)}</w:body></w:document>',
        )
    return data.getvalue()


def main(pages: int) -> None:
    data, anonymizer = document(pages), Anonymizer(key="0" * 32)
    anonymizer.detect("Ann Lee loads the model.")
    file, output, times = Docx(io.BytesIO(data), "a.docx", Options()), io.BytesIO(), [time.process_time()]
    units = list(file.read())
    times.append(time.process_time())
    edits = [
        [[Edit(*found.span, "Ann Lee") for found in anonymizer.detect(unit.text)]] if isinstance(unit, Piece) else []
        for unit in units
    ]
    times.append(time.process_time())
    file.write(zip(units, edits, strict=True), output)
    list(file.unpack(output))
    times.append(time.process_time())
    reading, detecting, writing = (end - start for start, end in pairwise(times))
    print(f"{pages} pages: reading {reading:.1f} s, detecting {detecting:.1f} s, writing and unpacking {writing:.1f} s")
    # A run reads the file twice: first to decide the columns of any sheets in it.
    print(f"(2 x reading + writing) / detecting: {(2 * reading + writing) / detecting:.2f}")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
