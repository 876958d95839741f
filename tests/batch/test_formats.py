"""The contract of every format, and of a binary one that only this test registers."""

import hashlib
import io
import json
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

from spacy_pii.cells import Edit, apply_edits
from spacy_pii.errors import InputError
from spacy_pii.findings import PART_SIZE
from spacy_pii.formats.base import Format, Options, Piece
from spacy_pii.formats.registry import FORMATS, format_of

MAIL = "jo@fernmail.org"


class ZipOfTexts(Format):
    name, endings, units = "zip", (".zip",), (Piece,)

    def read(self):
        try:
            self.archive = zipfile.ZipFile(self.stream)
        except zipfile.BadZipFile:
            raise InputError(f"{self.file_name} is damaged.") from None
        for number, member in enumerate(self.archive.infolist(), 1):
            yield Piece(self.archive.read(member).decode(), place=f"member {number}")

    def write(self, edited, target):
        with zipfile.ZipFile(target, "w") as archive:
            for number, (piece, [edits]) in enumerate(edited):
                member = self.archive.infolist()[number]
                assert self.archive.read(member).decode() == piece.text  # the input is still open
                archive.writestr(zipfile.ZipInfo(member.filename), apply_edits(piece.text, edits), zipfile.ZIP_DEFLATED)


def zipped(*texts):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for number, text in enumerate(texts):
            archive.writestr(zipfile.ZipInfo(f"{number}.txt"), text, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def as_parquet(**columns):
    parquet.write_table(pa.table(columns), stream := io.BytesIO())
    return stream.getvalue()


#: For each format, a file that holds a given value once.
SAMPLES = {
    "text": lambda value: f"Grüße,\r\nwrite to {value}\n".encode(),
    "csv": lambda value: f'size;note\r\n3;"Grüße; write to {value}"\r\n'.encode("cp1252"),
    "tsv": lambda value: f"size\tnote\n3\twrite to {value}\n".encode("utf-16"),
    "json": lambda value: f'[{{"size": 3}},\n {{"note": ["write to {value}"]}}]'.encode(),
    "jsonl": lambda value: f'{{"size": 3}}\n\n{{"note": "write to {value}"}}\n'.encode("utf-8-sig"),
    "parquet": lambda value: as_parquet(size=[3], note=[f"Grüße; write to {value}"]),
    "hl7": lambda value: f"MSH|^~\\&|LAB\rNTE|1||Grüße \\T\\ write to {value}\r".encode(),
    "zip": lambda value: zipped("Grüße", f"write to {value}"),
}


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(FORMATS, "zip", ZipOfTexts)


@pytest.fixture(params=[*FORMATS, "zip"])
def format(request):
    return FORMATS[request.param]


def texts(unit):
    return [unit.text] if isinstance(unit, Piece) else [cell.text for cell in unit.cells]


def opened(format, data):
    return format(io.BytesIO(data), "in", Options())


def test_a_format_alone_claims_its_endings(format):
    for ending in format.endings:
        path = Path("A" + ending.upper())
        assert [each for each in FORMATS.values() if each.claims(path)] == [format_of(path, "in")] == [format]


def test_any_replacement_is_read_back_as_it_was_written(format):
    new = 'a "b", c;\td\\e\r\nZoë'
    document, target = opened(format, SAMPLES[format.name](MAIL)), io.BytesIO()
    units = list(document.read())
    assert all(isinstance(unit, format.units) for unit in units)
    edits = [
        [[Edit(t.index(MAIL), t.index(MAIL) + len(MAIL), new)] if MAIL in t else [] for t in texts(u)] for u in units
    ]
    document.write(zip(units, edits, strict=True), target)
    expected = [[text.replace(MAIL, new) for text in texts(unit)] for unit in units]
    assert any(map(any, edits)) and list(map(texts, opened(format, target.getvalue()).read())) == expected


def test_junk_is_refused(format):
    with pytest.raises(InputError):
        list(opened(format, bytes(range(256))).read())


def test_a_file_goes_through_detect_anonymize_and_restore(cli, surrogate, format):
    name, sample = "in" + format.endings[0], SAMPLES[format.name]
    lines = cli(f"detect {name}", {name: sample(MAIL)}).out.splitlines()
    spans = [span for line in lines for span in json.loads(line)["spans"]]
    assert [(span["label"], span["end"] - span["start"]) for span in spans] == [("EMAIL", len(MAIL))]

    new = cli(f"anonymize {name} --vault v.db --report r.json").raw
    assert new == sample(surrogate(MAIL, "EMAIL"))
    [report] = json.loads(Path("r.json").read_text())["files"]
    hashes = [hashlib.sha256(data).hexdigest() for data in (sample(MAIL), new)]
    assert [report["format"], report["input_sha256"], report["output_sha256"]] == [format.name, *hashes]

    assert cli(f"restore {name} --vault v.db", {name: new}, detectors=None).raw == sample(MAIL)


def test_a_file_of_several_texts_is_one_document(cli):
    files = {
        "in/a.zip": zipped(MAIL, f"al@fernmail.org {MAIL}"),
        "in/b.zip": b"PK",
        "in/c.zip": zipped("al@fernmail.org"),
    }
    [line] = cli("detect in/a.zip --workers 2", files).out.splitlines()
    places = [(span["place"], span["start"]) for span in json.loads(line)["spans"]]
    assert places == [("member 1", 0), ("member 2", 0), ("member 2", 16)]
    assert "b.zip is damaged" in cli("anonymize in -o out --mode tag --on-error skip").err
    assert {path.name: path.read_bytes() for path in Path("out").iterdir()} == {
        "a.zip": zipped("<EMAIL_1>", "<EMAIL_2> <EMAIL_1>"),
        "c.zip": zipped("<EMAIL_1>"),
    }


def test_a_surrogate_is_restored_across_the_end_of_a_piece(cli):
    name = cli(
        ["anonymize", "a.txt", "--vault", "v.db", "--known", "PERSON=Faith Okafor"], {"a.txt": "Faith Okafor"}
    ).out
    start = "x" * (PART_SIZE - len(name) + 1) + " "
    assert (
        cli("restore b.txt --vault v.db", {"b.txt": start + name}, detectors=None).out[len(start) :] == "Faith Okafor"
    )


def test_a_name_in_windows_1250_goes_whole(cli):
    table = "name,note\nŁukasz Żółć,Herr Łukasz Żółć rief an\n".encode("cp1250")
    done = cli("anonymize a.csv --mode tag --known-field name=PERSON", {"a.csv": table})
    assert done.out == "name,note\n<PERSON_1>,Herr <PERSON_1> rief an\n"


def test_a_language_narrows_the_code_pages(cli):
    files = {"a.txt": "Cauã Cunha".encode("cp1252")}
    assert cli("anonymize a.txt --lang es --report r.json", files).status == 0
    assert json.loads(Path("r.json").read_text())["files"][0]["encoding"] == "cp1252"


def test_a_surrogate_that_lost_its_accent_is_restored(cli, surrogate):
    assert surrogate("Anna Brandt", "PERSON", lang="de").endswith("Kühnert")
    table = "full name,note\nAnna Brandt,ваша запись к врачу перенесена на пятницу\n".encode("cp1251")
    new = cli("anonymize a.csv --locale de --vault v.db", {"a.csv": table}).raw
    assert b"Kuhnert" in new and cli("restore b.csv --vault v.db", {"b.csv": new}, detectors=None).raw == table
