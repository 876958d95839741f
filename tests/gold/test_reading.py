import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_pii.errors import InputError, SettingError
from spacy_pii.gold.docbin import to_doc, write_docbin
from spacy_pii.gold.labelled import Labelled, Mark, write_jsonl
from spacy_pii.gold.reading import parse_label_map, read_gold

TEXT = "Zoë Li left Oslo ."
OURS = {"text": TEXT, "spans": [{"start": 0, "end": 6, "label": "PERSON"}, {"start": 12, "end": 16, "label": "loc"}]}
LINE = json.dumps(OURS, ensure_ascii=False)
THEIRS = {
    "full_text": TEXT,
    "spans": [
        {"entity_type": "PERSON", "entity_value": "Zoë Li", "start_position": 0, "end_position": 6},
        {"entity_type": "GPE", "entity_value": "Oslo", "start_position": 12, "end_position": 16},
    ],
}
EXPECTED = [("Zoë Li", "PERSON"), ("Oslo", "LOCATION")]


def conll(tags, row="{word} {tag}"):
    pairs = enumerate(zip(TEXT.split(), tags.split(), strict=True), 1)
    return "".join(row.format(i=i, word=word, tag=tag) + "\n" for i, (word, tag) in pairs)


IOB = "B-PER I-PER O B-LOC O"
FILES = {
    "ours.jsonl": f"\n{LINE}\n\n",
    "ours.txt": LINE,
    "from_a_table.jsonl": LINE.replace("12", '"12"').replace("16", "16.0").replace("text", "Text"),
    "indented.json": json.dumps(OURS, indent=2),
    "presidio.json": json.dumps([THEIRS], indent=4),
    "iob2.conll": conll(IOB),
    "iob1.iob": conll("I-PER I-PER O I-LOC O", "{word}\t{tag}"),
    "biluo.txt": conll("B-PER L-PER O U-LOC O"),
    "iobes.txt": conll("B-PER E-PER O S-LOC O"),
    "bare.txt": conll("PER PER O LOC O"),
    "2003.txt": "-DOCSTART- -X- -X- O\n\n" + conll(IOB, "{word} NN B-NP {tag}"),
    "numbered.iob2": "# sent_id = 1\n# text = Plan B-C\n" + conll(IOB, "{i}\t{word}\t{tag}\t-"),
    "nested.tsv": "#\tsource\t[2009]\n" + conll(IOB, "{i}\t{word}\t{tag}\tO"),
}


def quoted(document):
    return [(document.text[mark.start : mark.end], mark.label) for mark in document.spans]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("saved", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_every_format_gives_the_same_document(tmp_path, name, saved):
    (tmp_path / name).write_text(FILES[name], encoding=saved[0], newline=saved[1])
    [document] = read_gold(tmp_path / name)
    assert (document.text, quoted(document)) == (TEXT, EXPECTED)


def test_conll_documents_sentences_and_hashtags(tmp_path):
    path = tmp_path / "gold.conll"
    path.write_text("#ann B-PER\nBo B-PER\n\n# O\nCy I-PER\n")
    assert [(d.line, quoted(d)) for d in read_gold(path)] == [
        (1, [("#ann", "PERSON"), ("Bo", "PERSON")]),
        (4, [("Cy", "PERSON")]),
    ]
    path.write_text("-DOCSTART- O\n" + path.read_text())
    assert [d.text for d in read_gold(path)] == ["#ann Bo\n# Cy"]


@pytest.mark.parametrize(
    ("text", "shift"), [("a\nb Zoë", 0), ("a\r\nb Zoë", 1), ("a\r\nb Zoë", 0), ("\ufeffa\nb Zoë", 1)]
)
def test_brat(tmp_path, text, shift):
    (tmp_path / "a.txt").write_bytes(text.encode())
    notes = "A1\tUncertain T1\n#1\tAnnotatorNotes T1\tcheck\n"
    (tmp_path / "a.ann").write_bytes(
        f"T1\tName {2 + shift} {3 + shift};{4 + shift} {7 + shift}\tb Zoë\n{notes}".encode()
    )
    [document] = read_gold(tmp_path, {"NAME": "PERSON"})
    assert quoted(document) == [("b", "PERSON"), ("Zoë", "PERSON")]


def with_span(**span):
    return json.dumps({"text": "Zoë", "spans": [{"start": 0, "end": 3, "label": "PERSON"} | span]})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", "\n\n", ":1: the set is empty"),
        ("a.json", "[]", ":1: the set is empty"),
        ("a.conll", "", ":1: the set is empty"),
        ("a.jsonl", f"{LINE}\n\n{LINE[:-9]}", ":3: this line is not valid JSON"),
        ("a.jsonl", f"{LINE}\n[1]", ":2: each document"),
        ("a.jsonl", '{"text": "Zoë"}', ":1: `spans` is missing"),
        ("a.jsonl", '{"text": 1, "spans": []}', ":1: `text` is missing"),
        ("a.jsonl", '{"text": "Zoë", "spans": [], "scope": "ID"}', ":1: `scope` must list"),
        ("a.jsonl", f"{LINE}\n{with_span(end=4)}", ":2: span 1 (0:4) lies outside"),
        ("a.jsonl", with_span(start=-1), ":1: span 1 (-1:3) lies outside"),
        ("a.jsonl", with_span(start=2, end=1), "ends before it starts"),
        ("a.jsonl", with_span(end=1.5), "whole numbers"),
        ("a.jsonl", with_span(label=None), "needs a `label`"),
        ("a.jsonl", with_span(score=float("nan")), "not a number"),
        ("a.json", f"[\n{LINE},\n{with_span(end=9)}\n]", ":3: span 1"),
        ("a.json", f"[\n{LINE},\n{LINE}\n", ":4: this line is not valid JSON"),
        ("a.conll", "a O\nb O\nZoë\n", ":3: a CoNLL line here needs 2 columns"),
        ("a.conll", "a O\nb B-PER\nZoë X-PER\n", ":3: column 2 is not a tag"),
        ("a.conll", "Zoë left\n", ":1: no column has CoNLL tags"),
        ("a.ann", "\nT1\tPERSON 0 9\tZoë", ":2: the span lies outside"),
        ("a.ann", "T1\tPERSON 0 2\tZoë", ":1: the text at these offsets"),
        ("a.ann", "T1 Zoë", ":1: not a brat annotation"),
        ("a.spacy", "Zoë", " is not a spaCy DocBin"),
    ],
)
def test_an_error_names_the_place_and_quotes_nothing(tmp_path, name, content, message):
    (tmp_path / "a.txt").write_text("Zoë", encoding="utf-8")
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=re.escape(message)) as raised:
        read_gold(tmp_path / name)
    assert str(raised.value).startswith(str(tmp_path / name)) and "Zo" not in str(raised.value)


def test_a_brat_text_without_annotations_is_not_passed_over(tmp_path):
    for name in ("a.txt", "a.ann", "b.txt"):
        (tmp_path / name).write_text("" if "ann" in name else "Hello")
    with pytest.raises(InputError, match=r"b\.txt has no \.ann"):
        read_gold(tmp_path)


def test_label_map_renames_spans_and_scope(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps(OURS | {"scope": ["PERSON", "LOC"]}))
    (tmp_path / "map.json").write_text('{"PERSON": null}')
    [document] = read_gold(tmp_path / "a.jsonl", parse_label_map(["LOC=address", str(tmp_path / "map.json")]))
    assert (document.spans, document.scope) == ((Mark(12, 16, "ADDRESS", "loc"),), ("ADDRESS",))
    with pytest.raises(SettingError):
        parse_label_map(["LOC:ADDRESS"])


@pytest.mark.parametrize(("name", "write"), [("a.spacy", write_docbin), ("a.jsonl", write_jsonl)])
def test_what_is_written_is_read_back(tmp_path, name, write):
    mark = Mark(4, 9, "ID", "MRN", "e1", "DIRECT")
    documents = [Labelled("x", "MRN:12345\u2028", (mark,), "de", ("ID",), {"ID": ["12345"]}), Labelled("y", "No", ())]
    write(tmp_path / name, documents)
    read = read_gold(tmp_path / name)
    assert read == documents and read[1].place == f"{tmp_path / name}:2"


def test_a_docbin_gives_its_entities_and_must_have_some_gold(tmp_path):
    DocBin(docs=[Doc(Vocab(), TEXT.split(), ents=IOB.split())]).to_disk(tmp_path / "a.spacy")
    assert quoted(read_gold(tmp_path)[0]) == EXPECTED
    DocBin(docs=[Doc(Vocab(), TEXT.split())]).to_disk(tmp_path / "a.spacy")
    with pytest.raises(InputError, match="no document has gold"):
        read_gold(tmp_path)


@given(st.text("ab1 :\n", min_size=9, max_size=9), st.lists(st.sets(st.integers(0, 9), min_size=2, max_size=2)))
def test_no_span_is_lost_or_widened_at_a_token_edge(text, edges):
    doc = to_doc(Labelled("", text, tuple(Mark(*sorted(pair), "ID") for pair in edges)), Vocab())
    assert (doc.text, [{span.start_char, span.end_char} for span in doc.spans["pii"]]) == (text, edges)
