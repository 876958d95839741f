import base64
import io
import json
import mailbox
import re
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

import pytest

from spacy_pii import Anonymizer
from spacy_pii.errors import SettingError
from spacy_pii.formats.base import Options
from spacy_pii.formats.mail_text import MailText
from spacy_pii.formats.markup import Html

NAME, MAIL = "Marta Quillfeather", "mq77@fernpost.org"
KNOWN = ["--known", f"PERSON={NAME}"]
PICTURE = base64.b64encode(b"\x89PNG" + NAME.encode() * 9).decode()
PAGE = f"""<!DOCTYPE html><html><head><title>{NAME}</title><meta name=author content="{NAME}">
<style>p::after {{ content: "{NAME}"; color: red }}</style><script>var who = '{NAME}';</script></head>
<body class="wide"><!-- {NAME} --><p>Dear Mar<b>ta Quill</b>&#102;eather &amp; Marta
   Quillfeather, <{NAME}> 1 < 2</p><a href=mailto:{MAIL}>write</a>
<img alt='{NAME}' src="data:image/png;base64,{PICTURE}"></body></html>"""


def message():
    mail = EmailMessage()
    mail["From"], mail["To"] = f"{NAME} <{MAIL}>", '"Quillfeather, Märta" <b@fernpost.org>, c@fernpost.org'
    mail["Subject"], mail["X-Owner"], mail["Date"] = f"Grüße an {NAME}", NAME, "Mon, 3 May 2021 10:00:00 +0200"
    mail.set_content(f"Grüße, {NAME}\nFrom here on.", charset="iso-8859-1", cte="quoted-printable")
    mail.add_alternative(PAGE, "html", cte="base64")
    mail.add_attachment(f"full name,count\n{NAME},3\n", "csv", filename="Marta_Quillfeather_list.csv")
    mail.add_attachment(NAME.encode(), "application", "zip", filename=f"{NAME}.zip")
    mail.add_attachment(NAME.encode(), "image", "png", cid="<logo>", disposition="inline")
    return mail


def decoded(mail):
    contents = [part.get_payload(decode=True) or b"" for part in mail.walk()]
    headers = [str(value) for part in mail.walk() for value in part.values()]
    return "\n".join([*headers, *(content.decode("latin-1") for content in contents)])


def test_every_place_in_a_page(cli, surrogate):
    status, raw, err = cli(["anonymize", "a.html", *KNOWN], {"a.html": PAGE})
    page, new = raw.decode(), surrogate(NAME, "PERSON")
    assert status == 0 and not any(old in page for old in ("Marta", "Quill", "eather", "mq77", PICTURE))
    assert f"<p>Dear {new.replace(' ', '<b> ')}</b> &amp; {new}, " in page and f"var who = '{new}';" in page
    assert '<body class="wide">' in page and "Left out of documents: pictures 1." in err
    assert PICTURE in cli(["anonymize", "a.html", "--keep-pictures", *KNOWN]).out


@pytest.mark.parametrize("mode", ["surrogate", "tag", "mask"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_xml_stays_well_formed(cli, mode, encoding):
    source = (
        f'<?xml version="1.0" encoding="{encoding}"?><r by="{NAME}"><!--{NAME}--><?note {NAME}?>'
        f"<a>Grüße, Marta Qu<i>illfeather</i></a><b><![CDATA[{NAME} <3]]></b>"
        f"<c>{PICTURE[:76]}&#13;\n{PICTURE[76:]}</c><n>7</n></r>"
    )
    status, raw, err = cli(["anonymize", "a.xml", "--mode", mode, *KNOWN], {"a.xml": source.encode(encoding)})
    root = ElementTree.fromstring(raw)
    assert status == 0 and "Marta" not in raw.decode(encoding) and "illfeather" not in raw.decode(encoding)
    assert (root[0].text[:7], root[2].text, root[3].text) == ("Grüße, ", None, "7") and "other parts 1" in err


def test_every_place_in_a_message(cli, surrogate):
    outer = message()
    outer.add_attachment(message())
    status, raw, err = cli(["anonymize", "a.eml", "--report", "r.json", *KNOWN], {"a.eml": outer.as_bytes()})
    mail, new = message_from_bytes(raw, policy=policy.default), surrogate(NAME, "PERSON")
    assert status == 0, err
    assert not any(old in decoded(mail) for old in ("Marta", "Quill", "fernpost", PICTURE))
    assert not any(part.defects for part in mail.walk())
    assert (mail["From"].addresses[0].display_name, mail["Subject"]) == (new, f"Grüße an {new}")
    assert len(mail["To"].addresses) == 2 and mail["Date"].datetime.date().isoformat() != "2021-05-03"
    body, table = mail.get_body(["plain"]), next(mail.iter_attachments())
    assert (body.get_content(), body.get_content_charset()) == (f"Grüße, {new}\nFrom here on.\n", "iso-8859-1")
    assert table.get_filename() == f"{new.replace(' ', '_')}_list.csv" and f"{new},3" in table.get_content()
    report = json.loads(Path("r.json").read_text())
    assert (report["attachments_left_out"], report["parts_left_out"]) == (2, {"pictures": 4, "headers": 2})


def test_a_mailbox_keeps_its_messages(cli):
    box = b"".join(b"From %b Mon May  3 10:00:00 2021\n%b\n" % (MAIL.encode(), message().as_bytes()) for _ in "ab")
    assert cli(["anonymize", "a.mbox", "-o", "b.mbox", *KNOWN], {"a.mbox": box}).status == 0
    messages = list(mailbox.mbox("b.mbox"))
    assert len(messages) == 2 and not any("Quill" in decoded(each) for each in messages)
    assert b"fernpost" not in Path("b.mbox").read_bytes()


def test_detect_names_each_place(cli):
    mail = f"To: {MAIL}\nContent-Type: text/html\n\n<p>{MAIL}</p><!-- {MAIL} -->"
    spans = json.loads(cli("detect a.eml --workers 2", {"a.eml": mail}).out)["spans"]
    assert [span["place"] for span in spans] == [f"message 1, {p}" for p in ("headers", "text", "scripts and comments")]


def test_a_page_is_restored(cli):
    page = f"<p>Write to <b>{MAIL}</b>.</p>"
    new = cli("anonymize a.html --vault v.db", {"a.html": page}).out
    assert MAIL not in new and cli("restore b.html --vault v.db", {"b.html": new}, detectors=None).out == page
    assert "cannot be restored" in cli("restore b.eml --vault v.db", {"b.eml": ""}, detectors=None).err


def test_a_value_found_once_is_replaced_throughout(cli):
    page = '<p>Customer number: 48213377</p><img alt="48213377">'
    assert "48213377" in cli("anonymize a.txt", {"a.txt": "alt: 48213377"}).out
    status, raw, _ = cli("anonymize a.html", {"a.html": page})
    number = raw[20:28]
    assert status == 0 and number != b"48213377" and raw.count(number) == 2


def test_an_original_in_the_output_fails_that_file(cli, monkeypatch):
    monkeypatch.setattr(Html, "_add_attributes", lambda self, tag: None)
    files = {"in/a.html": f'<p title="{MAIL}">{MAIL}</p>', "in/b.html": f"<p>{MAIL}</p>"}
    status, _, err = cli("anonymize in -o out --on-error skip", files)
    assert status == 1 and "a.html failed the last check" in err and MAIL not in err
    assert [path.name for path in Path("out").iterdir()] == ["b.html"]
    assert cli("anonymize in/a.html").raw == b""
    assert cli("anonymize in/a.html --mode EMAIL=keep").out == files["in/a.html"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", "<a><b></a>", "not well-formed"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "definitions"),
        ("a.eml", "Just words.", "damaged"),
        ("a.eml", "To: a@b.org\nContent-Type: application/pkcs7-mime\n\nAAAA", "encrypted"),
        ("a.mbox", "To: a@b.org\n\nHello", "no mbox"),
        ("a.html", bytes(range(128)), "binary"),
        ("a.eml", bytes(range(256)), "damaged"),
        ("a.msg", "", "Export it as .eml"),
    ],
)
def test_refusals(cli, name, content, cause):
    status, raw, err = cli(f"anonymize {name}", {name: content})
    assert (status, raw) == (1, b"") and cause in err


def test_one_call_gives_one_person_one_surrogate(tmp_path):
    (tmp_path / "in").mkdir()
    for name, content in {"a.html": PAGE, "b.txt": NAME, "c.eml": message().as_string()}.items():
        (tmp_path / "in" / name).write_text(content)
    anonymizer = Anonymizer(detectors=["rules"], key="ab" * 16)
    report = anonymizer.anonymize_file(tmp_path / "in", tmp_path / "out", known={"PERSON": [NAME]})
    new = (tmp_path / "out" / "b.txt").read_text()
    assert new != NAME and all(new in path.read_text() for path in (tmp_path / "out").iterdir())
    assert [file["format"] for file in report["files"]] == ["html", "text", "eml"]


def test_the_tables_of_a_case_share_the_date_offset_of_its_letters(tmp_path):
    (case := tmp_path / "case").mkdir()
    (case / "letter.html").write_text("<p>She was born on 1974-03-09.</p>")
    (case / "list.csv").write_text("patient_id,dob\n48213,1974-03-09\n48214,1968-11-23\n")
    Anonymizer(detectors=["rules"], key="0123456789abcdef" * 2).anonymize_file(case, tmp_path / "out")
    born = (tmp_path / "out/list.csv").read_text().splitlines()[1].split(",")[1]
    assert born != "1974-03-09"
    assert born in (tmp_path / "out/letter.html").read_text()


def test_a_space_after_the_transfer_encoding_changes_nothing(tmp_path):
    body = base64.b64encode(f"Write to {MAIL}".encode()).decode()
    anonymizer, texts = Anonymizer(detectors=["rules"], key="0123456789abcdef" * 2, mode="tag"), []
    for number, space in enumerate(["", "  "]):
        (source := tmp_path / f"{number}.eml").write_text(
            f"Subject: Hi\nContent-Transfer-Encoding: base64{space}\n\n{body}\n"
        )
        anonymizer.anonymize_file(source, target := tmp_path / f"new{number}.eml")
        texts.append(message_from_bytes(target.read_bytes(), policy=policy.default).get_content().strip())
    assert texts == ["Write to <EMAIL_1>"] * 2


def test_each_new_word_keeps_its_font(cli, surrogate):
    given, surname = surrogate(NAME, "PERSON").split()
    page = cli(["anonymize", "a.html", *KNOWN], {"a.html": "<p><b>Marta</b> <i>Quillfeather</i>.</p>"}).out
    assert page == f"<p><b>{given}</b> <i>{surname}</i>.</p>"


@pytest.mark.parametrize("bad", [f"X-Owner: {NAME}\n\nHi", "To: a@b.org\nContent-Type: application/pkcs7-mime\n\nAAAA"])
def test_a_mailbox_loses_only_the_message_that_cannot_be_read(cli, bad):
    box = "".join(f"From - Mon May  3 10:00:00 2021\n{each}\n\n" for each in ("Subject: a\n", bad, "Subject: b\n"))
    status, _, err = cli("anonymize a.mbox -o b.mbox --report r.json", {"a.mbox": box})
    assert status == 0 and "message 2 is" in err and [each["Subject"] for each in mailbox.mbox("b.mbox")] == ["a", "b"]
    assert json.loads(Path("r.json").read_text())["parts_left_out"] == {"messages": 1}
    assert "message 2 is" in cli("detect a.mbox").err


@pytest.mark.parametrize("pattern", ["{0}{1}_CV", "CV{0}{1}2", "{1}{0}", "{0}-{1}"])
def test_a_name_in_a_files_name_gets_its_one_surrogate(cli, surrogate, pattern):
    old, new = (pattern.format(*name.split()) for name in (NAME, surrogate(NAME, "PERSON")))
    mail = EmailMessage()
    mail.add_attachment("Hello", filename=f"{old}.txt")
    cli(["anonymize", "in", "-o", "out", *KNOWN], {f"in/{old}.eml": mail.as_bytes()})
    assert f'filename="{new}.txt"' in Path(f"out/{new}.eml").read_text()


def test_a_listed_word_with_a_capital_inside_stays_one_word(cli):
    cli("anonymize in -o out --known ORG=FernPost", {"in/FernPost.txt": "FernPost"})
    [file] = Path("out").iterdir()
    assert file.stem.replace("_", " ") == file.read_text() != "FernPost"


def test_an_address_in_a_link_gets_the_surrogate_that_it_has_in_the_text(cli):
    mail = "mquillfeather@fernpost.org"
    page = f'<p>Full name: {NAME}\t{mail}</p><a href="https://fernpost.org/?to={mail.replace("@", "%40")}">stop</a>'
    page = cli(["anonymize", "a.html", "--deny", f"PERSON={NAME}"], {"a.html": page}).out
    in_text, in_link = re.findall(r"(\w+)(?:@|%40)", page)
    assert in_text == in_link != "mquillfeather"


WORDS = "Please send the keys and all the papers of the house to"


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("plain", f"> {WORDS} 14 Larkspur\n> Road. {WORDS} Marta\n> Quillfeather.\n"),
        ("plain", f"> > {WORDS} 14\r\n> > Larkspur Road. {WORDS}\r\n> > Marta Quillfeather.\r\n"),
        ("plain", f"{WORDS} 14 Larkspur\nRoad. {WORDS} Marta\nQuillfeather.\n"),
        ("plain; format=flowed", ">> To 14 Larkspur \n>> Road, for Marta \n>> Quillfeather.\n"),
        ("html", f"&gt; {WORDS} 14 Larkspur<br>\n&gt; Road. {WORDS} Marta<br>\n&gt; Quillfeather.\n"),
    ],
)
def test_a_wrapped_value_is_replaced_as_a_whole_and_keeps_its_lines(cli, surrogate, kind, body):
    mail = f"Content-Type: text/{kind}\n\n{body}"
    raw = cli(["anonymize", "a.eml", "--known", "ADDRESS=14 Larkspur Road", *KNOWN], {"a.eml": mail}).raw
    new, expected = message_from_bytes(raw, policy=policy.default), body
    words = f"{surrogate('14 Larkspur Road', 'ADDRESS')} {surrogate(NAME, 'PERSON')}".split()
    for old, word in zip(f"14 Larkspur Road {NAME}".split(), words, strict=True):
        expected = expected.replace(old, word)
    assert new.get_content().splitlines() == expected.splitlines()
    assert new.get_param("format") == ("flowed" if "flowed" in kind else None)


def test_a_word_that_flowed_text_has_broken_is_found(cli, surrogate):
    mail = f"Content-Type: text/plain; format=flowed; DelSp=Yes\n\nTo {MAIL[:7]} \n{MAIL[7:]}.\n"
    new = message_from_bytes(cli("anonymize a.eml", {"a.eml": mail}).raw, policy=policy.default)
    assert (new.get_content(), new.get_param("delsp")) == (f"To {surrogate(MAIL, 'EMAIL')} \n.\n", "yes")


def test_links_follow_the_new_names_of_files(cli, surrogate):
    links = ["../{0}/{1}.html#top", "../{0}/", "../Index-2.txt"]
    page = "".join(f'<a href="{link}">a</a>' for link in links)
    folder, new = NAME.replace(" ", "%20"), surrogate(NAME, "PERSON")
    files = {f"in/{NAME}/MartaQuillfeather.html": "", "in/INDEX.txt": "", "in/Index.txt": ""}
    files["in/a/a.html"] = page.format(folder, "MartaQuillfeather").replace("Index-2", "../in/Index")
    cli(["anonymize", "in", "-o", "out", *KNOWN], files)
    assert Path("out/a/a.html").read_text() == page.format(new.replace(" ", "%20"), new.replace(" ", ""))
    assert Path("out", new, f"{new.replace(' ', '')}.html").exists() and Path("out/Index-2.txt").exists()


def test_a_picture_keeps_its_link(cli):
    mail, id = EmailMessage(), "MartaQuillfeather.png@01D9.4A5B6C70"
    mail.set_content(f'<img src="cid:{id.replace("@", "%40")}">', "html")
    mail.add_related(b"", "image", "png", cid=f"<{id}>")
    raw = cli("anonymize a.eml", {"a.eml": mail.as_bytes()}).raw
    page, picture = message_from_bytes(raw, policy=policy.default).iter_parts()
    assert page.get_content() == f'<img src="cid:{picture["Content-ID"][1:-1]}">\n' and b"Quill" not in raw


@pytest.mark.parametrize("charset", ["idna", "utf\x0b8", "unheard-of"])
def test_a_broken_name_of_a_character_set_loses_no_message(cli, surrogate, charset):
    box = f'From - Mon May  3 10:00:00 2021\nContent-Type: text/plain; charset="{charset}"\n\n{MAIL}\n'
    assert surrogate(MAIL, "EMAIL") in cli("anonymize a.mbox", {"a.mbox": box}).out


@pytest.mark.parametrize("name", ["a.html", "a.md"])
def test_a_replacement_in_a_link_is_coded(cli, name):
    page = '<p>Fernpost</p><a href="/blog/Fernpost?by=Fernpost">a</a> [b](Fernpost.html)'
    new = cli(["anonymize", name, "--deny", "ORG=Fernpost", "--vault", "v.db"], {name: page}).out
    firm = re.search("<p>(.*)</p>", new)[1].replace("&amp;", "&")
    assert " " in firm and new.endswith(page.partition("</p>")[2].replace("Fernpost", quote(firm)))
    assert cli(["restore", name, "--vault", "v.db"], {name: new}, detectors=None).out == page


@pytest.mark.parametrize("file", ["katex@0.13.11/a.css", "katex@latest/a.css", "logo@2x.png"])
def test_a_version_in_a_link_is_no_address(surrogate, file):
    assert surrogate(f"https://fernpost.org/{file}", "URL").count("example") == 1


def test_a_call_can_skip_what_is_broken(tmp_path):
    (source := tmp_path / "in").mkdir()
    (source / "a.xml").write_text("<a>")
    (source / "b.txt").write_text(MAIL)
    anonymizer = Anonymizer(detectors=["rules"], mode="tag")
    with pytest.raises(SettingError, match="on_error"):
        anonymizer.anonymize_file(source, tmp_path / "out", on_error="ignore")
    with pytest.warns(UserWarning, match=r"Skipped: .*a\.xml"):
        report = anonymizer.anonymize_file(source, tmp_path / "out", on_error="skip")
    assert [file["skipped"] for file in report["files"]] == [True, False]
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {"b.txt": "<EMAIL_1>"}


def test_a_quoted_header_does_not_run_into_the_next_line():
    body = "To: Quillfeather, Marta; Quillfeather, Tomas\nHi Marta, see below.\n"
    quoted = "".join(f"> {line}" for line in body.splitlines(keepends=True))
    assert [piece.text for piece in MailText(io.BytesIO(quoted.encode()), "a", Options(), {}).read()] == [body]
