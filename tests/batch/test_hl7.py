import base64
import re
from datetime import date

import pytest
from hl7apy.parser import parse_message

from spacy_pii import Anonymizer

SEGMENTS = [
    r"MSH|^~\&|LAB|WESTGATE|EHR||202105031126+0200||ORU^R01^ORU_R01|M0042|P|2.5",
    "PID|1||7731905^^^^MR||MARWICK^HILDA^R^^MRS|STONE|19610523|F|||7 MILL RD^^NORMAL^IL^61761^USA||"
    "^PRN^PH^^^309^5550142",
    "OBR|1|845439||24317-0^Hemogram^LN|||20210501073000|||||||||88120^BROOK^HOPE",
    "OBX|1|NM|11273-0^Erythrocytes^LN||4.06|10*12/L|3.9-5.2|N|||F",
    r"NTE|1||Told Hilda \T\ son\.br\at jo@fernmail.org",
    "ZCT|1|FIELD^GRACE|20210419|99120455",
]
PERSONAL = (
    "WESTGATE 20210503 M0042 7731905 MARWICK HILDA Hilda STONE 19610523 MILL NORMAL 61761 5550142 845439 20210501"
)
PERSONAL += " 88120 BROOK HOPE fernmail FIELD GRACE 20210419 99120455"


def check(new, end):
    assert [value for value in PERSONAL.split() if value in new] == []
    assert re.sub(r"[^|^~&\r\n]", "", new) == re.sub(r"[^|^~&\r\n]", "", end.join(SEGMENTS))
    for kept in (
        SEGMENTS[3],
        "1126+0200||ORU^R01^ORU_R01|",
        "|24317-0^Hemogram^LN|",
        "^^MRS|",
        "^USA|",
        "\\T\\ son\\.br\\",
    ):
        assert kept in new


@pytest.mark.parametrize("end", ["\r", "\n", "\r\n"])
def test_a_message_keeps_its_form_and_its_codes(cli, end):
    new = cli("anonymize a.hl7", {"a.hl7": end.join(SEGMENTS)}).out
    check(new, end)
    message = parse_message(new.replace(end, "\r"), find_groups=False)
    sent, born = (date.fromisoformat(field.to_er7()[:8]) for field in (message.msh.msh_7, message.pid.pid_7))
    assert sent - born == date(2021, 5, 3) - date(1961, 5, 23)


@pytest.mark.parametrize("end", ["\r", "\n", " "])
def test_a_pasted_message(end):
    before, after = "Why is this refused? ", "\n\nThanks"
    new = Anonymizer(detectors=["rules"], key="ab" * 16).anonymize(before + end.join(SEGMENTS) + after).text
    assert new.startswith(before) and new.endswith(after)
    check(new[len(before) : -len(after)], end)


@pytest.mark.parametrize("text", ["PID|USER|TIME|COMMAND\n412|root|0:01|sshd", "ACC|GYR|MAG", "| PID | 1 | a^2 | b |"])
def test_other_text_with_bars_is_not_a_segment(text):
    assert [f for f in Anonymizer(detectors=["rules"]).detect(text) if f.source == "rule:hl7"] == []


def test_a_pasted_surrogate_adds_no_delimiter():
    anonymizer = Anonymizer(detectors=["rules"], key="ab" * 16, mode=lambda *_: "A & B")
    assert anonymizer.anonymize("NK1|1|DAY^|SPO").text == "NK1|1|A \\T\\ B^|SPO"


def test_each_patient_has_an_offset(cli):
    messages = (f"\x0b{SEGMENTS[0]}\rPID|1||{id}||||19610523\r\x1c\r" for id in (7731905, 5520917, 7731905))
    first, other, again = re.findall(r"\|(\d{8})\r\x1c", cli("anonymize a.hl7", {"a.hl7": "".join(messages)}).out)
    assert first == again != other


def test_other_delimiters(cli):
    new = cli("anonymize a.hl7", {"a.hl7": "MSH#$~\\&#LAB\rPID#1####MARWICK$HILDA###F"}).out
    assert re.fullmatch(r"MSH#\$~\\&#LAB\rPID#1####(?!MARWICK)\w+\$(?!HILDA)\w+###F", new)


def test_attachments(cli, surrogate):
    def observation(data):
        return f"OBX|1|ED|11502-2||^AP^^Base64^{base64.b64encode(data).decode()}||||||F\r"

    pdf = observation(b"%PDF-1.4\n\xe2\xe3\xcf\xd3\x00\x01 Marwick")
    run = cli("anonymize a.hl7", {"a.hl7": observation(b"to jo@fernmail.org") + pdf})
    assert run.out == observation(f"to {surrogate('jo@fernmail.org', 'EMAIL')}".encode()) + observation(b"")
    assert "left out, since they cannot be read: 1." in run.err
    assert "JVBER" not in cli("anonymize a.txt", {"a.txt": pdf}).out


def test_xml_is_refused(cli):
    assert "is XML" in cli("anonymize a.hl7", {"a.hl7": "<ADT_A01><PID.5>Marwick</PID.5></ADT_A01>"}).err


def test_a_misplaced_name_or_time_is_replaced(cli):
    new = cli("anonymize a.hl7", {"a.hl7": "OBX|1|NM|4471^BROOK^HOWARD H||4|mg^^UCUM|||20210501073000"}).out
    assert not re.search("4471|BROOK|HOWARD|20210501", new) and "|4|mg^^UCUM|" in new


@pytest.mark.parametrize("around", ['{"message": "%s", "level": "info"}', "Is `%s` valid?", "<pre>%s</pre> and more"])
def test_a_pasted_segment_ends_with_what_holds_it(around):
    new = Anonymizer(detectors=["rules"], key="ab" * 16, mode="mask").anonymize(around % "NK1|1|LONG^HOPE").text
    assert new == around % "NK1|1|****^****"
