import copy
import json
from datetime import datetime
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion

from spacy_pii import Anonymizer, InputError, Restorer, restore
from spacy_pii.chat import completions, exchange
from spacy_pii.chat.cache import Cache

KEY = "0123456789abcdef" * 2
INTRO = "I am Margaret Oyelaran, born 14 August 1984. My card is 4539 1488 0343 6467."


def new_anonymizer(**options):
    names = {"PERSON": ["Margaret Oyelaran"]}
    return Anonymizer(**{"key": KEY, "policy": "prompt", "detectors": ["rules"], "deny": names, **options})


@pytest.fixture(scope="module")
def anonymizer():
    return new_anonymizer()


def chat(*texts, **fields):
    messages = [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(texts)]
    return {"model": "m", "messages": messages, **fields}


def texts_of(result):
    return [message["content"] for message in result.data["messages"]]


def values_in(text):
    words = text.replace(",", "").replace(".", "").split()
    born = datetime.strptime(" ".join(words[5:8]), "%d %B %Y")
    return {"first": words[2], "last": words[3], "born": born, "four": words[-1]}


def call(arguments):
    function = {"name": "find", "arguments": arguments}
    return {"role": "assistant", "tool_calls": [{"id": "call_1", "type": "function", "function": function}]}


def test_every_place_is_examined_and_names_and_ids_stay(anonymizer):
    mail = "jo@fernmail.org"
    properties = {mail: {"description": mail, "enum": [mail], "default": mail, "x-note": mail}}
    tool = {"name": "Margaret Oyelaran", "description": mail, "parameters": {"properties": properties}}
    request = chat(mail, user="u-48213", metadata={"to": mail}, extra={"to": [mail]}, stop=[mail], seed=4155550147)
    request |= {"tools": [{"type": "function", "function": tool}], "stream_options": {"by": mail}}
    request["messages"] += [
        {"role": "system", "name": "Margaret Oyelaran", "content": [{"type": "text", "text": mail, "note": mail}]},
        call(json.dumps({"mrn": 48213, "inner": json.dumps({"to": mail})})),
        {"role": "tool", "tool_call_id": "4539148803436467", "content": '{"dob": "1984-03-09", "count": 3}'},
    ]
    before = copy.deepcopy(request)
    sent = anonymizer.anonymize_chat(request).data
    written = json.dumps(sent)
    assert request == before
    assert written.count(mail) == written.count("Oyelaran") == 1
    assert "48213" not in written and "1984-03-09" not in written
    assert list(sent["tools"][0]["function"]["parameters"]["properties"]) == [mail]
    assert (sent["seed"], sent["messages"][3]["tool_call_id"]) == (4155550147, "4539148803436467")
    assert " " not in sent["messages"][1]["name"]
    assert "@" in json.loads(json.loads(sent["messages"][2]["tool_calls"][0]["function"]["arguments"])["inner"])["to"]
    assert json.loads(sent["messages"][3]["content"])["count"] == 3


@pytest.mark.parametrize(
    "form",
    [
        "{born:%Y-%m-%d}",
        "{born:%m/%d/%Y}",
        "{born:%d.%m.%Y}",
        "{born:%B} {born.day}, {born:%Y}",
        "{born.day} {born:%b %Y}",
        "{four}",
        "**** {four}",
        "{first}{last}.pdf",
        "{first}_{last}",
        "{first[0]}{last}",
        "the {last}s",
        "{last}, {first}",
    ],
)
def test_what_restoring_writes_is_replaced_again_without_a_cue(anonymizer, form):
    first = anonymizer.anonymize_chat(chat(INTRO))
    said, meant = (f"Noted, {form.format_map(values_in(text))} it is." for text in (texts_of(first)[0], INTRO))
    assert said != meant == restore(said, first)
    assert texts_of(anonymizer.anonymize_chat(chat(INTRO, meant, meant))) == [*texts_of(first), said, said]


def test_the_choices_of_a_tool_stay_unless_they_are_people():
    choices = {"unit": ["celsius", "fahrenheit"], "address": ["billing", "shipping"], "surname": ["Okafor"]}
    function = {"name": "find", "parameters": {"properties": {name: {"enum": its} for name, its in choices.items()}}}
    request = {"tools": [{"function": function}], "messages": [call('{"unit": "celsius", "address": "billing"}')]}
    sent = Anonymizer(key=KEY, policy="prompt").anonymize_chat(request).data
    properties = sent["tools"][0]["function"]["parameters"]["properties"]
    assert [properties[name]["enum"] == its for name, its in choices.items()] == [True, True, False]
    assert sent["messages"] == request["messages"]


def test_an_amount_is_not_the_end_of_a_card(anonymizer):
    sent = anonymizer.anonymize_chat(chat(INTRO, "It costs $6467."))
    amount = f"It costs ${values_in(texts_of(sent)[0])['four']}."
    assert (texts_of(sent)[1], restore(amount, sent)) == ("It costs $6467.", amount)


def test_a_short_id_is_restored_by_its_key(anonymizer):
    request = chat('{"patient_id": 471, "count": 2}')
    sent = anonymizer.anonymize_chat(request)
    new = json.loads(texts_of(sent)[0])["patient_id"]
    reply = restore(call(json.dumps({"id": new, "limit": new})), sent)
    assert new != 471 and reply == call(json.dumps({"id": 471, "limit": new}))
    request["messages"].append(reply)
    assert anonymizer.anonymize_chat(request).data["messages"][1] == call(json.dumps({"id": new, "limit": new}))


def test_a_real_value_that_equals_a_surrogate_is_replaced(anonymizer):
    [surrogate] = texts_of(anonymizer.anonymize_chat(chat("jo@fernmail.org")))
    sent = anonymizer.anonymize_chat(chat("jo@fernmail.org", f"Mail: {surrogate}"))
    assert texts_of(sent)[0] == surrogate and surrogate not in texts_of(sent)[1]
    assert restore(texts_of(sent), sent) == ["jo@fernmail.org", f"Mail: {surrogate}"]


@pytest.mark.parametrize("mode", ["surrogate", "tag", "mask"])
def test_earlier_turns_stay_the_same_with_a_warm_cache_or_a_cold_one(mode):
    texts = [INTRO, "Meet on 4 May 2021.", '[{"name": "Ann Mosley"}, {"name": "Tracie Lund"}]', "DOB: 4 May 2021"]
    texts += ["Ms Lund has jo@fernmail.org, not <EMAIL_1>.", "Margaret Oyelaran, al@fernmail.org, 28/05/2021"]
    warm = new_anonymizer(mode=mode)
    turns = [texts_of(warm.anonymize_chat(chat(*texts[:n], user=f"u{n}"))) for n in range(1, len(texts) + 1)]
    assert all(earlier == later[:-1] for earlier, later in pairwise(turns))
    assert turns[-1] == texts_of(new_anonymizer(mode=mode).anonymize_chat(chat(*texts)))
    assert "Lund" not in "".join(turns[-1])


def test_old_turns_are_not_read_again_and_the_cache_holds_no_text(monkeypatch):
    anonymizer, read = new_anonymizer(), []
    anonymizer.anonymize_chat(chat("Hello jo@fernmail.org", INTRO))
    detect = anonymizer.detect
    monkeypatch.setattr(anonymizer, "detect", lambda text, **inputs: read.append(text) or detect(text, **inputs))
    anonymizer.anonymize_chat(chat("Hello jo@fernmail.org", INTRO, "Next"))
    assert "Oyelaran" not in texts_of(anonymizer.anonymize_chat(chat(INTRO, "Next")))[0]
    assert read == ["Next"]
    anonymizer.anonymize_chat(chat("Next"), tenant="other")
    assert read == ["Next", "Next"]
    assert not any(b"Oyelaran" in item for item in exchange._CACHES[anonymizer]._items.values())


def test_the_cache_is_bounded():
    cache = Cache(10_000)
    for number in [*range(100), 20_000]:
        cache.put(cache.digest(b"", str(number)), "x" * number)
    assert [cache.get(cache.digest(b"", number)) for number in ("1", "99", "20000")] == [None, "x" * 99, None]


def test_an_ambiguous_surrogate_is_counted():
    anonymizer = new_anonymizer(mode={"EMAIL": lambda value, finding: "someone@example.org"})
    restorer = Restorer(anonymizer.anonymize_chat(chat("jo@fernmail.org and al@fernmail.org")))
    assert (restorer.restore("To someone@example.org"), restorer.left_alone) == ("To someone@example.org", 1)


def test_the_clients_own_objects_go_both_ways(anonymizer):
    sent = anonymizer.anonymize_chat(chat(INTRO))
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": texts_of(sent)[0]}}
    reply = restore(ChatCompletion(id="c", created=1, model="m", object="chat.completion", choices=[choice]), sent)
    assert reply.choices[0].message.content == INTRO
    request = chat(INTRO)
    request["messages"].append(reply.choices[0].message)
    assert texts_of(anonymizer.anonymize_chat(request)) == texts_of(sent) * 2


@pytest.mark.parametrize("bad", [[], {}, {"messages": "Hi"}, {"messages": [3]}, chat(b"Hi"), chat([{"text": "Hi"}])])
def test_a_malformed_request_is_refused(anonymizer, bad):
    with pytest.raises(InputError):
        anonymizer.anonymize_chat(bad)


def test_a_stream_holds_back_only_a_possible_surrogate(anonymizer):
    sent = exchange.Exchange(anonymizer, completions, chat(INTRO), keep_pictures=False)
    new = values_in(sent.data["messages"][0]["content"])
    chunks = ["I", " am", " glad,", " " + new["first"][:2], new["first"][2:], " is", " here."]
    assert [sent.replies.feed(0, chunk) for chunk in chunks] == ["I", " am", " glad,", "", "", " Margaret is", " here."]


PIECES = ["<NAME>", " ", "\n", '"', "\\", "é", "😀", "\ud83d", ",", "{", "x", "7", "\\n"]
ODD_NAME = 'José "Pepe" O\\Neil'
STRINGS = st.lists(st.sampled_from(PIECES), max_size=6).map(lambda pieces: " ".join(["a", *pieces]))
VALUES = st.recursive(
    STRINGS | st.integers() | st.none() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(STRINGS, inner, max_size=3),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def odd():
    anonymizer = new_anonymizer(deny={"PERSON": [ODD_NAME]}, mode="tag")
    return exchange.Exchange(anonymizer, completions, chat(ODD_NAME), keep_pictures=False)


@settings(derandomize=True, deadline=None)
@given(value=VALUES, is_ascii=st.booleans(), size=st.integers(1, 9))
def test_arguments_stay_valid_json_however_they_are_cut(odd, value, is_ascii, size):
    text, replies = json.dumps({"a": value}, ensure_ascii=is_ascii), odd.new_replies()
    said = text.replace("<NAME>", "<PERSON_1>")
    restored = "".join(replies.feed(0, said[at : at + size]) for at in range(0, len(said), size))
    assert json.loads(restored) == json.loads(text.replace("<NAME>", json.dumps(ODD_NAME)[1:-1]))


@pytest.mark.parametrize("text", ['{"a": "b\\', '{"a', '{"a": "C:\\qx and more words"', '{"a": 1}} ]', "[1] x", "{"])
def test_broken_json_loses_nothing(odd, text):
    assert odd.new_replies().whole(text).replace("\\\\", "\\") == text


NAMES, ROW = ["full_name", "dob", "password", "shipped"], ["Anna Smith", "1971-06-02", "hunter2x", "2024-03-05"]


@pytest.mark.parametrize(
    "table",
    [
        {"columns": NAMES, "index": [0], "data": [ROW]},
        {"result": {"rows": [ROW, [None, *ROW[1:]]], "fields": NAMES}},
        [NAMES, ROW],
        {"patients": [NAMES, ROW]},
    ],
)
def test_a_list_of_column_names_gives_the_rows_their_keys(anonymizer, table):
    [sent] = texts_of(anonymizer.anonymize_chat(chat(json.dumps(table))))
    for text in (sent, json.dumps(anonymizer.anonymize_data(table).data)):
        assert [value for value in ROW if value in text] == ["2024-03-05"]
        assert json.dumps(NAMES) in text


def test_objects_may_name_the_columns_of_rows(anonymizer):
    table = {"columns": [{"name": name, "type": "text"} for name in NAMES], "rows": [ROW]}
    [sent] = texts_of(anonymizer.anonymize_chat(chat(json.dumps(table))))
    for new in (json.loads(sent), anonymizer.anonymize_data(table).data):
        assert [value for value in ROW if value in new["rows"][0]] == ["2024-03-05"]
        assert new["columns"] == table["columns"]


def test_the_keys_in_a_list_of_pairs_are_no_column(anonymizer):
    assert anonymizer.anonymize_data([["password", ""], ["email", ""]]).data == [["password", ""], ["email", ""]]


@pytest.mark.parametrize(
    ("text", "born"),
    [
        ("qty,dob,shipped\n4,1971-06-02,2024-03-05\n5,1980-01-05 00:00:00,2024-03-05\n", ["1971-06-02", "1980-01-05"]),
        ("| qty | dob | shipped |\n|---|---|---|\n| 4 | 2 June 1971 | 2024-03-05 |", ["2 June 1971"]),
        ("[{'dob': datetime.date(1971, 6, 2), 'shipped': Timestamp('2024-03-05')}]", ["1971, 6, 2"]),
    ],
)
def test_a_header_or_a_key_marks_a_birth_date_in_text(anonymizer, text, born):
    [sent] = texts_of(anonymizer.anonymize_chat(chat(text)))
    assert not any(day in sent for day in born)
    assert sent.count("2024-03-05") == text.count("2024-03-05")


def test_numbers_joined_by_a_comma_are_restored(anonymizer):
    sent = anonymizer.anonymize_chat(chat('{"mrn": [48213, 77120]}'))
    new = json.loads(texts_of(sent)[0])["mrn"]
    assert new != [48213, 77120]
    for form in ("a,{},{}", "[{},{}]", "1,{},{},42"):
        assert restore(form.format(*new), sent) == form.format(48213, 77120)
    assert restore(f"0.{new[0]}", sent) == f"0.{new[0]}"


def test_the_last_four_digits_of_a_national_number_go_both_ways(anonymizer):
    sent = anonymizer.anonymize_chat(chat("My SSN is 536-22-8741"))
    reply = f"It has {texts_of(sent)[0][-4:]} at the end."
    assert restore(reply, sent) == "It has 8741 at the end." != reply
    assert texts_of(anonymizer.anonymize_chat(chat("My SSN is 536-22-8741", restore(reply, sent))))[1] == reply


def test_an_anthropic_block_is_refused_with_the_format_to_use(anonymizer):
    with pytest.raises(InputError, match="takes OpenAI's chat format"):
        anonymizer.anonymize_chat(chat([{"type": "tool_result", "tool_use_id": "t", "content": "x"}]))
