import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_pii.distill.collect import collect
from spacy_pii.distill.passages import MAX_CHARACTERS, MAX_WORDS, WORD, cut
from spacy_pii.errors import InputError

LETTER = "Sehr geehrte Frau Öz,\n\nwir haben Ihre Nachricht erhalten und melden uns in der nächsten Woche wieder."
FOOTER = "This message is confidential and only for the one to whom it was sent, so do delete it if that is not you."


def collected(folder, files, **options):
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    counts = Counter()
    return [(p.document, p.lang, p.text) for p in collect(folder, counts, **options)], counts


def test_duplicates_and_junk_are_dropped_and_counted(tmp_path):
    junk = ["(cid:12)(cid:7) (cid:99)", "-" * 40, "QUJD" * 30, "A n n u a l  r e p o r t"]
    files = {
        "a.txt": "\n\n".join([FOOTER, *junk]),
        "b.txt": LETTER.replace("\n", "\r\n").encode("cp1252"),
        "c.txt": FOOTER.upper().replace(" ", "  ") + "\n\nPage 2",
        "d.pdf": b"%PDF-1.7",
    }
    with pytest.warns(UserWarning, match=r"d\.pdf is damaged"):
        passages, counts = collected(tmp_path, files)
    assert passages == [("a.txt", "en", FOOTER), ("b.txt", "de", LETTER)]
    reasons = (
        "garbled",
        "mostly symbols",
        "encoded data",
        "spaced letters",
        "duplicates",
        "too short",
        "unreadable files",
    )
    assert counts == {"documents": 3, "passages": 2, **{f"dropped: {reason}": 1 for reason in reasons}}


def test_each_record_is_a_document(tmp_path):
    files = {
        "a.csv": "Export of May\n\nname;note\nOla Berg;called twice\n\nEva Lind;wrote once\n",
        "b.jsonl": json.dumps({"id": 1, "text": FOOTER}) + "\n{broken\n",
        "c.json": json.dumps([{"to": {"names": ["Ola Berg"]}}, {"text": LETTER}]),
    }
    with pytest.warns(UserWarning, match=r"b\.jsonl:2"):
        passages, counts = collected(tmp_path, files, lang="sv-FI")
    assert passages == [
        ("a.csv#1", "sv", "name: Ola Berg\nnote: called twice"),
        ("a.csv#2", "sv", "name: Eva Lind\nnote: wrote once"),
        ("b.jsonl#1", "sv", FOOTER),
        ("c.json#1", "sv", "names: Ola Berg"),
        ("c.json#2", "sv", LETTER),
    ]
    assert counts["dropped: broken records"] == 1


def test_a_folder_without_text_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no usable text"):
        collected(tmp_path, {"empty.txt": "", "rule.txt": "====="})


def test_a_long_paragraph_is_cut_after_a_sentence_and_not_after_a_title():
    text = "Then came Dr. Ola Berg with a bag of tools for everyone. " * 40
    assert {text[start:end].split()[-1] for start, end in cut(text)} == {"everyone."}


@given(
    st.lists(
        st.tuples(st.sampled_from(["word ", "Stop. ", "\n", "\n\n", " ", "x", "1,"]), st.integers(1, 1700)), max_size=5
    )
)
def test_passages_are_small_and_lose_nothing(runs):
    text = "".join(unit * times for unit, times in runs)
    passages = [text[start:end] for start, end in cut(text)]
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(0 < len(p) <= MAX_CHARACTERS and len(WORD.findall(p)) <= MAX_WORDS for p in passages)
