"""A name is planted in each place where Office keeps text, and sought in the bytes of the output."""

import base64
import io
import re
import shutil
import subprocess
import zipfile
from datetime import date, timedelta
from pathlib import Path

import pytest

from spacy_pii.formats.office import package

pytest.importorskip("lxml")
Image = pytest.importorskip("PIL.Image")

NAME, MAIL = "Philippa Okonkwo", "p.okonkwo@clinic-mail.org"
OOXML = "http://schemas.openxmlformats.org"
LINKS = f"{OOXML}/officeDocument/2006/relationships"
PREFIXES = {
    "w": f"{OOXML}/wordprocessingml/2006/main",
    "p": f"{OOXML}/presentationml/2006/main",
    "a": f"{OOXML}/drawingml/2006/main",
    "c": f"{OOXML}/drawingml/2006/chart",
    "cp": f"{OOXML}/package/2006/metadata/core-properties",
    "vt": f"{OOXML}/officeDocument/2006/docPropsVTypes",
    "dc": "http://purl.org/dc/elements/1.1/",
    "v": "urn:schemas-microsoft-com:vml",
    "o": "urn:schemas-microsoft-com:office:office",
    "r": LINKS,
}
TYPES = {"word": "wordprocessingml", "xl": "spreadsheetml", "ppt": "presentationml"}


def xml(tag, inner, default=f"{OOXML}/spreadsheetml/2006/main"):
    declared = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in PREFIXES.items())
    return f'<{tag} xmlns="{default}" {declared}>{inner}</{tag.split()[0]}>'


def build(*parts):
    """Each part is (kind, name, content), and the first links to the others. An address has no content."""
    (_, main, _), archive, types = parts[0], io.BytesIO(), ""
    folder, _, base = main.partition("/")

    def links(parts):
        listed = "".join(
            f'<Relationship Id="{kind}{"" if [p[0] for p in parts].index(kind) == at else at}" Type="{LINKS}/{kind}" '
            + (f'Target="/{name}"/>' if content else f'Target="{name}" TargetMode="External"/>')
            for at, (kind, name, content) in enumerate(parts)
            if kind
        )
        return xml("Relationships", listed, f"{OOXML}/package/2006/relationships")

    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        for kind, name, content in (part for part in parts if part[2]):
            file.writestr(name, content)
            own = {"officeDocument": "sheet.main" if folder == "xl" else base.replace("xml", "main")}.get(kind, kind)
            type = f"application/vnd.openxmlformats-officedocument.{TYPES[folder]}.{own}+xml"
            type = type if name.endswith("xml") else "image/png" if name.endswith("png") else "application/x-other"
            types += f'<Override PartName="/{name}" ContentType="{type}"/>'
        file.writestr("[Content_Types].xml", xml("Types", types, f"{OOXML}/package/2006/content-types"))
        file.writestr("_rels/.rels", links(parts[:1]))
        file.writestr(f"{folder}/_rels/{base}.rels", links(parts[1:]))
    return archive.getvalue()


def run(text, tag="t"):
    return f'<w:r><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'


def docx(body, *parts):
    return build(("officeDocument", "word/document.xml", xml("w:document", f"<w:body>{body}</w:body>")), *parts)


def xlsx(rows, *parts, after="", names="", sheet="Data"):
    """A value is a shared string, a number, a date, or the XML inside a cell."""
    strings = [f"{NAME}, whom no cell shows"]

    def cell(value):
        if isinstance(value, date):
            return f'<c s="1"><v>{serial(value)}</v></c>'
        if isinstance(value, int):
            return f"<c><v>{value}</v></c>"
        if value.startswith("<"):
            return f'<c t="{"inlineStr" if "<is>" in value else "str"}">{value}</c>'
        strings.append(value)
        return f'<c t="s"><v>{len(strings) - 1}</v></c>'

    data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    sheets = f'<sheets><sheet name="{sheet}" sheetId="1" state="hidden" r:id="worksheet"/></sheets>{names}'
    return build(
        ("officeDocument", "xl/workbook.xml", xml("workbook", sheets)),
        ("worksheet", "xl/worksheets/sheet1.xml", xml("worksheet", f"<sheetData>{data}</sheetData>{after}")),
        ("sharedStrings", "xl/sharedStrings.xml", xml("sst", "".join(f"<si><t>{s}</t></si>" for s in strings))),
        ("styles", "xl/styles.xml", xml("styleSheet", '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>')),
        *parts,
    )


def pptx(shapes, *parts):
    slides = '<p:sldIdLst><p:sldId id="256" r:id="slide"/></p:sldIdLst>'
    slide = ("slide", "ppt/slides/slide1.xml", xml("p:sld", f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>"))
    return build(("officeDocument", "ppt/presentation.xml", xml("p:presentation", slides)), slide, *parts)


def serial(day):
    return (day - date(1899, 12, 30)).days


def picture():
    Image.new("RGB", (3, 3), "red").save(data := io.BytesIO(), "PNG")
    return data.getvalue() + NAME.encode()


def chart(values, format="General", number=1):
    points = "".join(f'<c:pt idx="{at}"><c:v>{value}</c:v></c:pt>' for at, value in enumerate(values))
    cache = f"<c:f>'{NAME}'!$A$1</c:f><c:numCache><c:formatCode>{format}</c:formatCode>{points}</c:numCache>"
    return "chart", f"xl/charts/chart{number}.xml", xml("c:chartSpace", cache)


def unpacked(data):
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        parts = ((name, file.read(name)) for name in file.namelist())
        return "".join(f"\n{n}\n{unpacked(d) if d[:2] == b'PK' else d.decode('latin-1')}" for n, d in parts)


P = f"<w:p>{run(NAME)}</w:p>"
SHAPE = (
    f"<p:sp><p:txBody><a:p><a:r><a:t>{NAME[:12]}</a:t></a:r><a:r><a:t>{NAME[12:]}</a:t></a:r></a:p></p:txBody></p:sp>"
)
FIELD = run('HYPERLINK "mailto:' + MAIL[:5], "instrText") + run(MAIL[5:] + '"', "instrText")
PLACES = {
    "runs.docx": docx(f"<w:p>{run('Dear Phil')}{run('ippa Oko')}<w:proofErr/>{run('nkwo,')}</w:p>"),
    "header.docx": docx("", ("header", "word/header1.xml", xml("w:hdr", P))),
    "footnote.docx": docx("", ("footnotes", "word/footnotes.xml", xml("w:footnotes", f"<w:footnote>{P}</w:footnote>"))),
    "comment.docx": docx(
        "", ("comments", "word/comments.xml", xml("w:comments", f'<w:comment w:author="okonkwo">{P}</w:comment>'))
    ),
    "changes.docx": docx(
        f'<w:p>{run("Philippa ")}<w:del w:author="{NAME}">{run("Okonkwo", "delText")}</w:del>'
        f"<w:ins>{run('left')}</w:ins></w:p>"
    ),
    "box.docx": docx(f'<w:p><v:shape o:gfxdata="{NAME}"><w:txbxContent>{P}</w:txbxContent></v:shape></w:p>'),
    "field.docx": docx(f"<w:p>{FIELD}<w:fldSimple w:instr='AUTHOR {NAME}'/></w:p>"),
    "bookmark.docx": docx('<w:p><w:bookmarkStart w:name="Philippa_Okonkwo"/></w:p>'),
    "link.docx": docx("", ("hyperlink", f"mailto:{MAIL}", ""), ("attachedTemplate", "file:///C:/okonkwo/a.dotx", "")),
    "alt.docx": docx(f'<w:p><v:shape alt="Photo of {NAME}"/><a:new unheardOf="{NAME}">{NAME}</a:new></w:p>'),
    "properties.docx": docx(
        "",
        ("core", "docProps/core.xml", xml("cp:coreProperties", "<dc:creator>okonkwo</dc:creator>")),
        ("custom", "docProps/custom.xml", xml("Properties", f"<property><vt:lpwstr>{NAME}</vt:lpwstr></property>")),
    ),
    "custom.docx": docx("", ("customXml", "customXml/Okonkwo.xml", f'<a b="{NAME}"><!--{NAME}--><c/>{NAME}</a>')),
    "picture.docx": docx("", ("image", "word/media/Okonkwo.png", picture()), ("thumbnail", "t.png", picture())),
    "embedded.docx": docx("", ("package", "word/embeddings/Okonkwo.docx", docx(P)), ("oleObject", "o.bin", NAME)),
    "unlinked.docx": docx("", ("", "word/old.xml", xml("w:hdr", P))),
    "cells.xlsx": xlsx([["note"], [NAME], [f"<is><r><t>Phil</t></r><r><t>{NAME[4:]}</t></r><rPh>Okonkwo</rPh></is>"]]),
    "sheet.xlsx": xlsx([["a"], [f"<f>'{NAME}'!A1</f><v>a</v>"]], sheet=NAME),
    "formula.xlsx": xlsx([["note"], [f'<f>IF(A1,"{NAME}")</f><v>{NAME}</v>']]),
    "constant.xlsx": xlsx([["note"], [f'<f>"Philippa "&amp;"Okonkwo"</f><v>{NAME}</v>']]),
    "names.xlsx": xlsx(
        [], names=f'<definedNames><definedName name="PhilippaOkonkwo">"{NAME}"</definedName></definedNames>'
    ),
    "footer.xlsx": xlsx([], after=f"<headerFooter><oddFooter>&amp;L{NAME}&amp;P</oddFooter></headerFooter>"),
    "chart.xlsx": xlsx([], chart([NAME])),
    "pivot.xlsx": xlsx([], ("pivotCacheRecords", "xl/p.xml", xml("pivotCacheRecords", f'<r><s v="{NAME}"/></r>'))),
    "comment.xlsx": xlsx(
        [], ("comments", "xl/comments1.xml", xml("comments", f"<author>okonkwo</author><text><t>{NAME}</t></text>"))
    ),
    "slide.pptx": pptx(SHAPE + f'<p:pic><p:cNvPr name="{NAME}" descr="{NAME}"/></p:pic>'),
    "notes.pptx": pptx("", ("notesSlide", "ppt/notesSlides/notesSlide1.xml", xml("p:notes", SHAPE))),
    "layout.pptx": pptx("", ("slideLayout", "ppt/slideLayouts/slideLayout1.xml", xml("p:sldLayout", SHAPE))),
    "authors.pptx": pptx("", ("authors", "ppt/authors.xml", xml("p:cmAuthorLst", '<p:cmAuthor name="okonkwo"/>'))),
}


@pytest.fixture
def anonymize(cli):
    def anonymize(name, data, *options):
        done = cli(["anonymize", name, "-o", f"out-{name}", "--known", f"PERSON={NAME}", *options], {name: data})
        assert done.status == 0, done.err
        return unpacked(Path(f"out-{name}").read_bytes()), done.err

    return anonymize


@pytest.mark.parametrize("name", PLACES)
def test_a_planted_name_is_gone(anonymize, name):
    assert re.search("(?i)nkwo", unpacked(PLACES[name]))
    assert not re.search("(?i)phil|ippa|nkwo", anonymize(name, PLACES[name])[0])


def test_each_word_stays_in_its_run(anonymize, surrogate):
    first, last = surrogate(NAME, "PERSON").split()
    out, _ = anonymize("a.docx", docx(f"<w:p>{run('Dear Philippa ')}{run('Okonkwo')}{run(', hello')}</w:p>"))
    assert run(f"Dear {first} ") + run(last) + run(", hello") in out


def test_references_follow_a_new_name(anonymize, surrogate):
    new = surrogate(NAME, "PERSON")
    out, _ = anonymize("a.xlsx", PLACES["sheet.xlsx"])
    assert f'<sheet name="{new}"' in out and f"<f>'{new}'!A1</f>" in out
    links = '<w:bookmarkStart w:name="Philippa_Okonkwo"/><w:fldSimple w:instr="REF Philippa_Okonkwo \\h"/>'
    out, _ = anonymize("a.docx", docx(f"<w:p>{links}</w:p>"))
    assert links.replace("Philippa_Okonkwo", new.replace(" ", "_")) in out


BORN = date(1984, 3, 9)
TABLE = [["Patients of ward 4"], ["surname", "date of birth", "cost"], ["Brandvold", BORN, 1250], ["Achebe", BORN, 80]]


def test_a_sheet_is_a_table_and_its_copies_follow(anonymize, surrogate):
    out, _ = anonymize("a.xlsx", xlsx(TABLE, chart([serial(BORN)], "m/d/yyyy"), chart(["Brandvold", 1250], number=2)))
    moved = serial(date.fromisoformat(surrogate(str(BORN), "DATE")))
    assert moved != serial(BORN) and f'<c s="1"><v>{moved}</v></c><c><v>1250</v></c>' in out
    assert f"<c:v>{moved}</c:v>" in out and "<c:v>1250</c:v>" in out
    assert not re.search(f"Brandvold|Achebe|{serial(BORN)}", out) and "date of birth" in out


def test_a_form_keeps_its_labels(anonymize):
    out, _ = anonymize("a.xlsx", xlsx([["Surname", "Brandvold"], ["SSN", 536904399], ["Date of birth", BORN]]))
    assert re.findall("<t>(.*?)</t>", out)[:1] == ["Surname"] and "<t>SSN</t>" in out and "<t>Date of birth</t>" in out
    assert not re.search(f"Brandvold|536904399|{serial(BORN)}", out)


def test_a_dropped_column_is_emptied_and_a_tag_is_text(anonymize):
    out, _ = anonymize("a.xlsx", xlsx(TABLE, chart([1250])), "--drop", "cost", "--mode", "tag")
    assert "1250" not in out and re.search(r'<c s="1" t="str"><v>&lt;DATE_1&gt;</v></c><c/>', out)


def test_a_note_under_a_long_table_is_read_as_text(anonymize):
    rows = [["cost", "day"], *([n % 90, BORN + timedelta(n)] for n in range(1200)), [f"All checked today by {NAME}"]]
    out, _ = anonymize("a.xlsx", xlsx(rows))
    assert "All checked today by" in out and "Okonkwo" not in out


def test_base64_in_a_setting_is_left_out(anonymize):
    packed = base64.b64encode(NAME.encode() * 12).decode()
    out, _ = anonymize("a.docx", docx("", ("settings", "s.xml", xml("w:settings", f'<w:docVar w:val="{packed}"/>'))))
    assert '<w:docVar w:val=""/>' in out


def test_what_is_left_out_is_counted(anonymize):
    out, err = anonymize("a.docx", PLACES["picture.docx"])
    assert "pictures 1" in err and "other parts 1" in err and out.count("PNG") == 1
    out, err = anonymize("b.docx", PLACES["picture.docx"], "--keep-pictures")
    assert "pictures" not in err and out.count(picture().decode("latin-1")) == 1
    out, err = anonymize("c.docx", docx('<w:p><o:OLEObject r:id="oleObject"/></w:p>', ("oleObject", "o.bin", NAME)))
    assert "cannot be read: 1" in err and "OLEObject" not in out


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.docx", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), "without a password"),
        ("a.xls", b"x", "save it as .docx, .xlsx or .pptx"),
        ("a.docx", docx(P)[:-40], "damaged"),
        ("a.docx", docx("<w:p>"), "damaged"),
        ("a.pptx", docx(P), "damaged"),
        ("a.docx", docx("", ("customXml", "a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>')), "damaged"),
        ("a.docx", docx("<w:p/>" * 2000), "XML tags and attributes"),
        ("a.docx", docx(" " * 200_000), "MB unpacked"),
    ],
    ids=["password", "legacy", "cut short", "broken XML", "wrong ending", "entities", "markup", "size"],
)
def test_a_refusal_says_why(cli, monkeypatch, name, data, message):
    monkeypatch.setattr(package, "MAX_MARKUP", 1000)
    monkeypatch.setattr(package, "MAX_BYTES", 100_000)
    done = cli(f"anonymize {name} -o out", {name: data})
    assert done.status == 1 and message in done.err and not Path("out").exists()


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_opens_the_output(anonymize, surrogate, tmp_path):
    anonymize("a.docx", PLACES["runs.docx"])
    anonymize("b.xlsx", xlsx([["note"], [NAME]]))
    anonymize("c.pptx", PLACES["slide.pptx"])
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless", "--convert-to"]
    for name, ending in [("out-a.docx", "fodt"), ("out-b.xlsx", "fods"), ("out-c.pptx", "fodp")]:
        subprocess.run([*command, ending, name], check=True, capture_output=True)
        assert surrogate(NAME, "PERSON").split()[0] in Path(name).with_suffix(f".{ending}").read_text("utf-8")


def test_links_follow_the_new_names_of_files(cli, surrogate):
    old, new = (f"{name.replace(' ', '')}.txt" for name in (NAME, surrogate(NAME, "PERSON")))
    field = f"<w:p>{run(f'HYPERLINK &quot;{old}&quot;', 'instrText')}</w:p>"
    letter = docx(field, ("hyperlink", old, None), ("hyperlink", f"elsewhere/{old}", None))
    done = cli(["anonymize", "in", "-o", "out", "--known", f"PERSON={NAME}"], {"in/a.docx": letter, f"in/{old}": ""})
    with zipfile.ZipFile("out/a.docx") as archive:
        assert f'HYPERLINK "{new}"' in archive.read("word/document.xml").decode()
        links = archive.read("word/_rels/document.xml.rels").decode()
    assert re.findall('Target="(.*?)"', links) == [new, "removed"] and "links to files 1" in done.err
