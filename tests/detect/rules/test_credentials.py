import pytest

from spacy_pii.detect.rules import find
from spacy_pii.lang import parse_lang

BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
LINE = "Ab3/" * 16
BODY = f"{LINE}\n{LINE}\nQz=="


def found(text):
    return [(f.kind, text[f.start_char : f.end_char]) for f in find(text, parse_lang("en"))]


@pytest.mark.parametrize(
    "key",
    [
        "AKIA" + "Q7" * 8,
        "ghp" + "_" + "a1B" * 12,
        "sk" + "-proj-" + "a1B" * 12,
        "sk" + "_live_" + "a1B" * 8,
        "xox" + "b-" + "123456789012-" * 2 + "aB" * 12,
        "AI" + "za" + "a1B-c" * 7,
        ".".join(["ey" + "J" + "a1B" * 6] * 3),
    ],
)
def test_issuers_keys_need_no_cue(key):
    assert found(f"I pasted {key}, sorry") == [("api_key", key)]


@pytest.mark.parametrize(
    ("before", "key", "after"),
    [
        (f"{BEGIN}\n", BODY, f"\n{END}\nbye"),
        (f"{BEGIN}\r\n", BODY.replace("\n", "\r\n"), f"\r\n{END}"),
        (f'{{"private_key": "{BEGIN}\\n', BODY.replace("\n", "\\n"), f'\\n{END}\\n"}}'),
        (f"{BEGIN}\n", f"Proc-Type: 4,ENCRYPTED\n\n{BODY}", "\nIs this the right one?"),
        (f"{BEGIN}\n", f"{LINE}\nAb3", ""),
        (f"{BEGIN} ", f"{LINE} {LINE}", " and so on"),
        (f"{BEGIN}\n", "MIIEvQIBADAN", "... (cut)"),
        ("The rest of it:\n", BODY, f"\n{END}"),
    ],
)
def test_private_keys_also_when_cut_off(before, key, after):
    assert found(before + key + after) == [("private_key", key)]


def test_talk_of_a_key_stays():
    assert found(f"The file starts with {BEGIN} and ends with {END}.") == []
