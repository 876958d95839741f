"""Small files that would take gigabytes, or end the process, are refused one by one."""

import io
import os
import sys
import zipfile
import zlib
from functools import cache, partial
from pathlib import Path

import psutil
import pytest

from spacy_pii import Anonymizer, InputError
from spacy_pii.formats import child

pytest.importorskip("pypdfium2")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
TEXT = b"BT /F 12 Tf 20 50 Td (Write to marwick@fernmail.org) Tj ET"
CAP = 500_000_000


@pytest.fixture(autouse=True)
def small_cap(monkeypatch):
    child.stop_idle()
    monkeypatch.setattr(child, "MAX_MEMORY", CAP)
    yield
    child.stop_idle()


def stream(data, entries=b""):
    return b"<<%b/Length %d>>stream\n%b\nendstream" % (entries, len(data), data)


@cache
def spaces():
    packer = zlib.compressobj(1)
    return zlib.compress(b"".join(packer.compress(b" " * (CAP // 100)) for _ in range(120)) + packer.flush())


def bomb(entries=b""):
    return stream(spaces(), entries + b"/Filter[/FlateDecode/FlateDecode]")


def pdf(content, *others, packed=False):
    """The `others` are objects 5 and up. With `packed`, the catalog is said to lie in object 5."""
    font = b"/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R/Resources<<%b/XObject<</X 5 0 R>>>>>>" % font,
        content,
        *others,
    ]
    data, table = b"%PDF-1.5\n", [bytes(6)]
    for number, each in enumerate(objects, 1):
        table.append(b"\2\0\0\0\5\0" if packed and number == 1 else b"\1" + len(data).to_bytes(4) + b"\0")
        data += b"%d 0 obj\n%b\nendobj\n" % (number, each)
    index = stream(b"".join(table), b"/Type/XRef/W[1 4 1]/Root 1 0 R/Size %d" % len(table))
    return data + b"%d 0 obj\n%b\nendobj\nstartxref\n%d\n%%%%EOF" % (len(table), index, len(data))


def docx():
    """In UTF-7, the tags escape the count that refuses most such files."""
    link = '<Relationship Id="a" Type="/officeDocument" Target="a.xml"/>'
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("[Content_Types].xml", '<Types><Default Extension="xml" ContentType="application/xml"/></Types>')
        file.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
        file.writestr("a.xml", f'<?xml version="1.0" encoding="UTF-7"?><document>{"+ADw-a/>b" * 4_000_000}</document>')
    return data.getvalue()


PICTURE = b"/Subtype/Image/Width 9/Height 9/BitsPerComponent 8/ColorSpace/DeviceGray"
BOMBS = {
    "content.pdf": lambda: pdf(bomb()),
    "picture.pdf": lambda: pdf(stream(b"/X Do"), stream(spaces(), PICTURE + b"/Filter[/FlateDecode/FlateDecode/DCT]")),
    "objects.pdf": lambda: pdf(stream(TEXT), bomb(b"/Type/ObjStm/N 1/First 4"), packed=True),
    "tree.docx": docx,
}


@on_linux
@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_and_the_run_goes_on(cli, name):
    done = cli("anonymize in -o out --on-error skip", {f"in/{name}": BOMBS[name](), "in/z.pdf": pdf(stream(TEXT))})
    assert done.status == 1 and f"{name} needs more than the limit of 0.5 GB of memory" in done.err
    assert os.listdir("out") == ["z.pdf"]


@on_linux
def test_the_caller_is_not_limited_and_keeps_no_child(tmp_path):
    process = psutil.Process()
    before = process.rlimit(psutil.RLIMIT_AS), process.children()
    (tmp_path / "a.pdf").write_bytes(pdf(bomb()))
    (tmp_path / "b.pdf").write_bytes(pdf(stream(TEXT)))
    anonymizer = Anonymizer(detectors=["rules"], mode="mask")
    with pytest.raises(InputError, match="GB of memory"):
        anonymizer.anonymize_file(tmp_path / "a.pdf", tmp_path / "out.pdf")
    assert anonymizer.anonymize_file(tmp_path / "b.pdf", tmp_path / "out.pdf")["by_label"] == {"EMAIL": 1}
    assert (process.rlimit(psutil.RLIMIT_AS), process.children()) == before


@on_linux
def test_a_bomb_in_a_mail_is_left_out(cli):
    from email.message import EmailMessage

    message = EmailMessage()
    message.set_content("Hello")
    for name, data in [("a.pdf", pdf(bomb())), ("b.pdf", pdf(stream(TEXT)))]:
        message.add_attachment(data, "application", "pdf", filename=name)
    done = cli("anonymize a.eml -o b.eml", {"a.eml": bytes(message)})
    assert done.status == 0 and "EMAIL 1" in done.err and Path("b.eml").read_text().count("application/pdf") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on time")
def test_an_endless_loop_in_c_is_stopped(monkeypatch):
    monkeypatch.setattr(child, "MAX_SECONDS", 1)
    with pytest.raises(InputError, match=r"a\.pdf took more than the limit of 1 seconds"):
        list(child.run("a.pdf", partial(map, sum, [range(10**18)]), {}))


def test_a_crash_refuses_the_file():
    with pytest.raises(InputError, match=r"a\.pdf .* or is damaged"):
        list(child.run("a.pdf", partial(iter, os.abort, None), {}))


def test_an_error_of_a_library_quotes_nothing():
    with pytest.raises(InputError, match=r"^a.pdf could not be read \(ValueError\)") as error:
        list(child.run("a.pdf", partial(map, int, ["Quillfeather"]), {}))
    assert "Quill" not in str(error.value)
