"""Base64 that runs over the cut between two parts of a file, and Base64 that holds a file."""

import base64
import gzip
import json
import random
import textwrap
from pathlib import Path
from urllib.parse import quote, unquote

import pytest

from spacy_pii import Anonymizer, restore
from spacy_pii.findings import PART_SIZE
from spacy_pii.text.codings import find_blocks, parts_with_whole_blocks

KEY, MAIL = "0123456789abcdef" * 2, "jo.wren@fernmail.org"
NOISE = random.Random(0).randbytes(900)
FILES = {
    "gzip": gzip.compress(MAIL.encode()),
    "zip": b"PK\3\4" + NOISE,
    "pdf": b"%PDF-1.4\n1 0 obj <</Filter /ASCII85Decode>> stream 87cURD]j7BEbo80 endstream",
    "old office": bytes.fromhex("d0cf11e0a1b11ae1") + NOISE,
    "png": b"\x89PNG\r\n\x1a\n" + NOISE,
    "jpeg": b"\xff\xd8\xff\xe0" + NOISE,
}


def coded(data: bytes, width: int = 0) -> str:
    symbols = base64.b64encode(data).decode()
    return "\n".join(textwrap.wrap(symbols, width, break_on_hyphens=False)) if width else symbols


def tagger(**settings: object) -> Anonymizer:
    return Anonymizer(detectors=["rules"], key=KEY, lang="en", **{"mode": "tag", **settings})


def run(folder: Path, text: str, name: str = "in.txt") -> tuple[str, dict]:
    (folder / name).write_text(text)
    report = tagger().anonymize_file(folder / name, folder / "out")
    return (folder / "out").read_text(), report


@pytest.mark.parametrize("layout", ["one line", "wrapped", "escaped"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_value_is_missed_on_a_cut(tmp_path, layout, encoding):
    text = f"Grüße an {MAIL} ? " * 5000  # wherever the cut falls, it is in or beside an address
    block = coded(text.encode(encoding), 76 * (layout == "wrapped"))
    out, _ = run(tmp_path, f"Body:\n{quote(block, safe='') if layout == 'escaped' else block}\n\nBye, {MAIL}\n")
    body, end = out.removeprefix("Body:\n").split("\n\n")
    assert base64.b64decode(unquote(body)).decode(encoding) == text.replace(MAIL, "<EMAIL_1>")
    assert end == "Bye, <EMAIL_1>\n"


def test_a_short_block_on_the_cut_is_read_whole(tmp_path):
    text = f"{'Some words. ' * 4}{MAIL} is the address, and more words follow it here."
    out, _ = run(tmp_path, "word\n" * (PART_SIZE // 5 - 20) + coded(text.encode(), 76) + "\n")
    assert base64.b64decode(out.replace("word\n", "")).decode() == text.replace(MAIL, "<EMAIL_1>")


def test_lists_of_hashes_are_still_read_in_parts():
    rng = random.Random(1)
    lines = (f"{rng.randbytes(32).hex()}\n" for _ in range(5000))
    assert max(len(part.text) for part in parts_with_whole_blocks(lines)) <= PART_SIZE


@pytest.mark.parametrize("width", [0, 64, 76, 80])
@pytest.mark.parametrize("kind", FILES)
def test_a_file_is_hidden_whole(kind, width):
    result = tagger().anonymize(f"Attached:\n{coded(FILES[kind], width)}\n\nThat is all.")
    assert result.text == f"Attached:\n{coded(b'<SECRET_1>')}\n\nThat is all."
    assert [finding.kind for finding in result.findings] == ["file"]


def test_a_data_uri_is_hidden_whichever_labels_are_sought():
    text = f'<img src="data:application/x-thing;base64,{coded(NOISE)}">'
    assert tagger(labels=["EMAIL"]).anonymize(text).text == text.replace(coded(NOISE), coded(b"<SECRET_1>"))


def test_a_hidden_file_is_restored():
    text = f"One {coded(FILES['png'])} and two {coded(FILES['zip'])} files."
    result = tagger(mode="surrogate").anonymize(text)
    assert len(result.text) < 100
    assert restore(result.text, result) == text


def test_files_are_counted(tmp_path):
    large = coded(b"\x89PNG\r\n\x1a\n" + random.Random(2).randbytes(3 * PART_SIZE), 76)
    out, report = run(tmp_path, f"Scan:\n{large}\n\nEnd\n")
    assert (out, report["attachments_left_out"]) == (f"Scan:\n{coded(b'<SECRET_1>')}\n\nEnd\n", 1)
    out, report = run(tmp_path, json.dumps({"payload": coded(FILES["gzip"])}), "in.json")
    assert (json.loads(out), report["attachments_left_out"]) == ({"payload": coded(b"<SECRET_1>")}, 1)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("words", ["Write to", "Пожалуйста, напишите письмо по этому адресу"])
def test_utf_16_is_read(encoding, words):
    result = tagger().anonymize(coded(f"{words} {MAIL}".encode(encoding)))
    assert base64.b64decode(result.text).decode(encoding) == f"{words} <EMAIL_1>"


def test_random_tokens_and_hashes_are_no_files():
    rng = random.Random(3)
    data = [rng.randbytes(size) for size in (16, 20, 32, 64) for _ in range(2000)]
    text = " ".join(token for each in data for token in (coded(each), each.hex()))
    assert not any(block.is_file for block in find_blocks(text))
