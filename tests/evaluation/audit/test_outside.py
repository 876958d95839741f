import json

import pytest

from spacy_pii.errors import InputError
from spacy_pii.evaluation.audit.outside import read_cases
from spacy_pii.gold.labelled import Labelled, Mark

GOLD = [
    Labelled("a", "Ann Lee\nhad a cough for two days.", (Mark(0, 7, "PERSON"),)),
    Labelled("7", "Please send the bill to Bob by post.", (Mark(24, 27, "PERSON"),)),
]
FIRST, SECOND = "Ann Lee\r\nhad a cough for two days.", "Please send the bill to Zed Li by post."


def read(tmp_path, records, gold=GOLD):
    (tmp_path / "new.jsonl").write_text("\n".join(map(json.dumps, records)))
    return read_cases(tmp_path / "new.jsonl", gold)


@pytest.mark.parametrize(
    "records", [[{"text": FIRST}, {"Text": SECOND}], [{"id": 7, "text": SECOND}, {"id": "a", "text": FIRST}]]
)
def test_documents_are_paired_by_order_or_by_id(tmp_path, records):
    first, second = read(tmp_path, records)
    assert (first.masked, second.values(0)) == ([], ("Bob", "Zed Li"))


def test_a_folder_of_text_files(tmp_path):
    (tmp_path / "a.txt").write_bytes(FIRST.encode("utf-8-sig"))
    with pytest.raises(InputError, match="named after this document's id"):
        read_cases(tmp_path, GOLD)
    (tmp_path / "7.TXT").write_bytes(SECOND.encode("utf-16"))
    assert [case.values(0)[1] for case in read_cases(tmp_path, GOLD)] == ["Ann Lee", "Zed Li"]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"text": FIRST}], "has 1 documents, and its gold has 2"),
        ([{"text": SECOND}, {"text": FIRST}], "same order"),
        ([{"text": FIRST}, {"body": SECOND}], "new.jsonl:2: not a JSON object"),
        ([{"text": FIRST, "id": "a"}, {"text": SECOND}], "every document an `id`"),
        ([{"text": FIRST, "id": "a"}, {"text": SECOND, "id": "b"}], "has this one's id"),
    ],
)
def test_files_that_do_not_pair_are_refused(tmp_path, records, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, records)
