import base64
import html
import json
import quopri
from email.header import Header, decode_header, make_header
from xml.etree import ElementTree

import pytest

from spacy_pii import Anonymizer, restore
from spacy_pii.text.codings import find_blocks
from spacy_pii.text.escapes import plain

KEY = "0123456789abcdef" * 2
KNOWN = {"PERSON": ["Jörg Krämer"]}
NOTE = 'Grüße an "alle" und so weiter, wie besprochen, bis bald im Büro von Jörg Krämer,\njo@fernpost.org ist neu.'
HEADER = "Content-Transfer-Encoding: quoted-printable\n\n"


def b64(text, encoding="utf-8"):
    return base64.b64encode(text.encode(encoding)).decode()


def unb64(text, encoding="utf-8"):
    return base64.b64decode(text, validate=True).decode(encoding)


def nest(text):
    return json.dumps({"msg": text})


def unnest(text):
    return json.loads(text)["msg"]


def qp(text, encoding="utf-8"):
    return quopri.encodestring(text.encode(encoding)).decode()


CODINGS = {
    "base64": (b64, unb64),
    "twice": (lambda text: b64(b64(text)), lambda text: unb64(unb64(text))),
    "utf-16": (lambda text: b64(text, "utf-16-le"), lambda text: unb64(text, "utf-16-le")),
    "cp1252": (lambda text: b64(text, "cp1252"), lambda text: unb64(text, "cp1252")),
    "wrapped in json": (
        lambda text: nest(base64.encodebytes(text.encode()).decode()),
        lambda text: base64.decodebytes(unnest(text).encode()).decode(),
    ),
    "quoted-printable": (qp, lambda text: quopri.decodestring(text.encode("ascii")).decode()),
    "with its header": (
        lambda text: HEADER + qp(text, "cp1252"),
        lambda text: quopri.decodestring(text.removeprefix(HEADER).encode("ascii")).decode("cp1252"),
    ),
    "encoded words": (
        lambda text: Header(text.replace("\n", "\t"), "utf-8").encode(),
        lambda text: str(make_header(decode_header(text))).replace("\t", "\n"),
    ),
    "json in json": (lambda text: nest(nest(text)), lambda text: unnest(unnest(text))),
    "json thrice": (lambda text: nest(nest(nest(text))), lambda text: unnest(unnest(unnest(text)))),
    "xml": (
        lambda text: f'<?xml version="1.0"?><a>{html.escape(text).encode("ascii", "xmlcharrefreplace").decode()}</a>',
        lambda text: ElementTree.fromstring(text).text,
    ),
}


def anonymize(text, mode="surrogate", **settings):
    return Anonymizer(detectors=["rules"], key=KEY, mode=mode, **settings).anonymize(text, known=KNOWN, lang="de")


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize("mode", ["surrogate", "tag", "hash", "mask", "keep"])
def test_coded_text_becomes_what_plain_text_becomes(coding, mode):
    encode, decode = CODINGS[coding]
    result = anonymize(encode(NOTE), mode)
    new, expected = decode(result.text), anonymize(NOTE, mode).text
    assert new.replace("*", "").split() == expected.replace("*", "").split() if mode == "mask" else new == expected
    assert all(result.text[f.new_start_char : f.new_end_char] == f.replacement for f in result.findings)


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize("mode", ["surrogate", "tag"])
def test_a_reply_is_restored_coded_or_plain(coding, mode, tmp_path):
    encode, decode = CODINGS[coding]
    result = anonymize(encode(NOTE), mode, vault=tmp_path / "vault")
    assert decode(restore(result.text, vault=tmp_path / "vault", key=KEY)) == NOTE
    assert plain(restore("Also: " + decode(result.text), result)) == "Also: " + NOTE


def test_entities_are_written_back_as_entities():
    text = "<p>J&ouml;rg&nbsp;Kr&auml;mer, GB82&nbsp;WEST&nbsp;1234&nbsp;5698&nbsp;7654&nbsp;32</p>"
    new = anonymize(text).text
    assert new.isascii() and new.count("&nbsp;") == 6 and "mer," not in new and "7654" not in new


def test_a_token_that_is_base64_of_text_is_still_a_secret():
    new = anonymize(f"Authorization: Basic {b64('tray:green kettle')}").text
    assert len(unb64(new.split()[-1])) == 17 and "kettle" not in unb64(new.split()[-1])


@pytest.mark.parametrize(
    "text",
    [
        "pin=2345 id=C3 state=DE",
        "PASSWORD=\nuser=jo",
        "AbstractSingletonProxyFactoryBean",
        b64("\x89PNG\0" * 9),
        "f" * 64,
    ],
)
def test_other_text_is_not_decoded(text):
    assert find_blocks(text) == []


@pytest.mark.parametrize("mode", ["surrogate", "tag", "hash", "mask"])
def test_json_numbers_stay_valid(mode):
    text = nest(json.dumps({"customer_id": 47110815, "lat": -33.8688, "coordinates": [151.2093, -33.8688]}))
    result = anonymize(text, mode)
    assert len(json.loads(unnest(result.text))) == 3 and len(result.findings) == 4
    assert mode == "mask" or restore(f"See {result.text}", result) == f"See {text}"


def test_a_mask_is_quoted_in_yaml_only():
    assert anonymize("owner:\n  name: Jörg Krämer\n", "mask").text == 'owner:\n  name: "***********"\n'
    assert anonymize("name: Jörg Krämer\n", "mask").text == "name: ***********\n"


def test_base64_before_a_quoted_printable_line_is_not_joined_to_it():
    assert [block.text for block in find_blocks(f"{b64('green kettles')}\nGr=C3=BC=C3=9Fe")] == [
        "green kettles",
        "Grüße",
    ]


def test_a_name_in_an_encoding_with_shifts_is_replaced():
    coded = Header("請求書の件について 山田太郎", "iso-2022-jp").encode()
    new = Anonymizer(detectors=["rules"], key=KEY, mode="tag").anonymize(coded, known={"PERSON": ["山田太郎"]}).text
    assert str(make_header(decode_header(new))) == "請求書の件について <PERSON_1>"
