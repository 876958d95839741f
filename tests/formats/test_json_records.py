import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_pii.cells import Edit, apply_edits
from spacy_pii.errors import InputError
from spacy_pii.formats import json_records
from spacy_pii.formats.json_records import MAX_DEPTH, read_json, read_json_lines, write_value
from spacy_pii.formats.records import MAX_RECORD

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "x", "y", '"}']), inner),
    max_leaves=12,
)


def without(value):
    if isinstance(value, dict):
        return {key: without(inner) for key, inner in value.items() if key not in ("x", "y")}
    return list(map(without, value)) if isinstance(value, list) else value


@settings(max_examples=150)
@given(VALUES, st.sampled_from([None, 1]), st.booleans())
def test_records_add_up_and_paths_and_cuts_are_right(value, indent, escaped):
    text = json.dumps(value, indent=indent, ensure_ascii=escaped)
    records = list(read_json([text], "t.json", lambda path: path[-1] in ("x", "y")))
    assert "".join(record.raw for record in records) == text
    assert json.loads("".join(apply_edits(record.raw, record.cuts) for record in records)) == without(value)
    for record in records:
        for cell in record.cells:
            inner = value
            for key in cell.path:
                inner = inner[key]
            assert json.loads(record.raw[cell.start : cell.end]) == (inner if cell.kind == "value" else cell.path[-1])


def test_one_list_of_objects_is_split_unless_its_context_stands_outside():
    text = '{"id": 7, "notes": [\n{"t": "a"},\n{"t": "b"}]}'
    assert [(r.line, r.raw) for r in read_json([text], "t") if r.is_data] == [(2, '{"t": "a"}'), (3, '{"t": "b"}')]
    assert [r.raw for r in read_json([text], "t", is_context=lambda path: path == ("id",))] == [text]


def test_an_edit_leaves_the_other_escapes_as_they_were():
    raw = r'"\ud83d\ude00 caf\u00E9 \/ Ann\n"'
    at = json.loads(raw).index("Ann")
    assert write_value(raw, [Edit(at, at + 3, 'Z"ë')], ascii_only=True) == raw.replace("Ann", r"Z\"\u00eb")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1,\n"secret": 2,}', "t:2: .*comma follows the last"),
        ('{"a": 1}\n{"secret": 2}', "t:2: .*--format jsonl"),
        ("// secret\n{}", "t:1: .*comments"),
        ('{"a": "secret', "t:1: .*unterminated string"),
        ("", "empty"),
        ("[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1), "nested deeper"),
        pytest.param("[" * 100_000, "nested deeper", id="endless nesting"),
    ],
)
def test_broken_json_is_named_by_line_and_cause(text, message):
    with pytest.raises(InputError, match=message) as error:
        list(read_json([text], "t"))
    assert "secret" not in str(error.value)


def test_a_file_past_the_limit_is_not_read_on(monkeypatch):
    monkeypatch.setattr(json_records, "MAX_DOCUMENT", 100)
    with pytest.raises(InputError, match="limit"):
        list(read_json(iter(lambda: "1", None), "t"))


def test_lines_go_on_after_a_broken_or_overlong_one():
    records = read_json_lines(['{"a": 1}\r\n\n{oops\n"', "x" * MAX_RECORD, '"\n', "9" * 5000])
    assert [(r.line, r.is_data, bool(r.fault)) for r in records] == [
        (1, True, False),
        (2, False, False),
        (3, True, True),
        (4, True, True),
        (5, True, False),
    ]
