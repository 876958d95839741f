import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_pii.text.folding import fold


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("12\u00a034\u202f56", "12 34 56"),
        ("555\u20110147", "555-0147"),
        ("１２３＠ａ", "123@a"),
        ("٠١٢", "012"),
        ("an\u200bna\u00ad\ufeff", "anna"),
        ("4\ufe0f1\u034f1\U000e0020", "411"),
        ("He\u0301le\u0300ne", "Hélène"),
        ("a\ud800b", "a\ufffdb"),
        ("jo%40x.org%20J%C3%BCrgen%E2%82%AC%F0%9F%8E%89", "jo@x.org Jürgen€🎉"),
        ("jo%2540x.org", "jo@x.org"),
        ("50%25 off", "50% off"),
        ("\x1b[1;31mjo\x1b[0m\x1b(B\x1b[K [31m \\033[32mok", "jo [31m ok"),
        ("a%E2%80%8Bb", "ab"),
        (r"a\nb\tc\/d\"e\\n", 'a\nb\tc/d"e\\n'),
        (r"J\u00fcrgen\x40x \ud83c\udf89 \ud83c \u200b", "Jürgen@x 🎉 \ufffd "),
        (r"Q:\nyes\nno", "Q:\nyes\nno"),
        (r"A:\"yes\"", 'A:"yes"'),
        (r'"C:\\Users\\tom\nnext"', '"C:\\Users\\tom\nnext"'),
        ("C:\\Users\\t\u200bom", r"C:\Users\tom"),
        (r"C:\Users\tom then\nnext", "C:\\Users\\tom then\nnext"),
    ],
)
def test_folds(text, plain):
    assert fold(text).text == plain


@pytest.mark.parametrize(
    "text",
    [
        "",
        "plain",
        "50%41",
        "100% sure",
        "5 m²",
        "Åsa ß",
        r"C:\Users\tom\notes",
        r"D:\temp\new",
        r"C:\Users\Tom Ray\notes",
    ],
)
def test_leaves_alone(text):
    folded = fold(text)
    assert (folded.text, folded.span(0, len(text))) == (text, (0, len(text)))


def test_span_holds_invisible_characters_only_inside():
    text = "x \u200ban\u200bna\u200b%E2%80%8B y"
    start, end = fold(text).span(2, 6)
    assert text[start:end] == "an\u200bna"


def test_empty_span_is_not_reversed():
    start, end = fold("a\u200bb").span(1, 1)
    assert start == end


PIECES = [
    "\x1b[0m",
    "%",
    "%40",
    "%25",
    "%C3",
    "%A9",
    "\\",
    "\\n",
    "\\u00e9",
    "\\ud83c",
    "\u200b",
    "\u0301",
    "C:\\",
    "e",
    "1",
    " ",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=20).map("".join))
def test_each_character_has_its_own_stretch_of_the_original(text):
    folded, position = fold(text), 0
    for index, char in enumerate(folded.text):
        start, end = folded.span(index, index + 1)
        assert position <= start < end <= len(text)
        assert fold(text[position:start]).text == ""
        assert fold(text[start:end]).text == char
        position = end
    assert fold(text[position:]).text == ""
