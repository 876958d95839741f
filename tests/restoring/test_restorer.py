import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_pii import InputError, Restorer, SettingError, restore

NOTE = (
    "[PERSON Margaret Oyelaran] ([EMAIL m.oyelaran@fernmail.net], [PHONE (312) 555-0147]) is [AGE 34] years old.\n"
    "  Mrs [PERSON Oyelaran] paid [MONEY $500] on [DATE May 3, 2021] in [LOCATION Elkton], [LOCATION MD].\r\n"
    "[ADDRESS 12 Elm Street\nApt 4] [IBAN DE89 3704 0044 0532 0130 00] [PERSON Jos%C3%A9%20Ruiz]"
)


@pytest.fixture
def note(replace):
    result = replace(NOTE)
    assert result.text.startswith("Tracie Mosley (t.mosley@cervantes.example.com, (312) 988-3740) is 32 years")
    return result


@pytest.mark.parametrize("mode", ["surrogate", "tag", "mask", "hash", "keep"])
def test_unchanged_text_is_restored_exactly(replace, mode):
    result = replace(NOTE + "\n[PERSON Jo]\n[PERSON Al]\nTracie sent 32 boxes.", mode=mode)
    assert restore(result.text, result) == result.original
    assert "".join(Restorer(result).stream(result.text)) == result.original


@pytest.mark.parametrize("mode", ["surrogate", "tag", "hash"])
def test_each_value_is_restored_in_other_words_too(replace, mode):
    result = replace(NOTE, mode=mode)
    assert restore(result.text.replace("\n", " so\n") + " so", result).replace(" so", "") == result.original


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Dear Ms Mosley,", "Dear Ms Oyelaran,"),
        ("Hi Tracie! MOSLEY, tracie", "Hi Margaret! OYELARAN, margaret"),
        ("Mosley's bill, Tracie Mosley’s bill", "Oyelaran's bill, Margaret Oyelaran’s bill"),
        ("**TRACIE MOSLEY**, T. Mosley, Tracie M.", "**MARGARET OYELARAN**, M. Oyelaran, Margaret O."),
        ("Tracie\nMosley", "Margaret\nOyelaran"),
        ("<T.Mosley@cervantes.example.com>.", "<m.oyelaran@fernmail.net>."),
        ("312.988.3740 or 3129883740 or 312‑988‑3740", "312.555.0147 or 3125550147 or 312‑555‑0147"),
        (r'{"to": "x\nTracie"}', r'{"to": "x\nMargaret"}'),
        ("She is 32 years old, and paid $300.", "She is 34 years old, and paid $500."),
    ],
)
def test_a_reworded_reply(note, reply, expected):
    assert restore(reply, note) == expected


@pytest.mark.parametrize(
    "reply", ["Mosleyville, retracied, Tracie2", "Send 32 boxes, 300 bags, €300, $3000, $300.50 and $300k.", ""]
)
def test_what_only_contains_a_surrogate_is_left_alone(note, reply):
    assert restore(reply, note) == reply


def test_a_finding_with_blanks_at_its_edge(replace):
    assert restore((result := replace("[ID  a1\n]x", mode="tag")).text, result) == result.original


def test_the_ends_of_a_range(replace):
    result = replace("[DATE 07/63]-[DATE 12/63]")
    assert restore(f"from {result.text}", result) == "from 07/63-12/63" != f"from {result.text}"


def test_a_genitive_without_an_apostrophe(replace):
    result = replace("[PERSON Ines Oyelaran]", lang="de")
    given_name, surname = result.text.split()
    assert restore(f"{surname}s Konto, {given_name}s Konto", result) == "Oyelarans Konto, Ines' Konto"


def test_a_known_name_that_was_never_sent_is_not_restored(replace):
    result = replace("[PHONE 312-555-0147]", known={"PERSON": ["Margaret Oyelaran"]})
    assert restore("Tracie Mosley", result) == "Tracie Mosley"


def test_tags_as_models_mangle_them(replace):
    result = replace(" ".join(f"[ID n{i}x]" for i in range(1, 13)), mode="tag")
    assert restore(r"<ID_12>, ID_1, <ID\_2>, <id_3>, id_4, <ID_13>", result) == "n12x, n1x, n2x, n3x, id_4, <ID_13>"


def test_an_ambiguous_surrogate_is_counted(replace):
    restorer = Restorer([replace(f"to [PERSON {name}]", mode="tag") for name in ("Jo Wu", "Al Ng")])
    assert restorer.restore("Hi <PERSON_1>") == "Hi <PERSON_1>"
    assert restorer.left_alone == 1


@settings(max_examples=150)
@given(data=st.data())
def test_a_stream_gives_the_same_wherever_it_is_cut(note, data):
    pieces = [*note.text.splitlines(), *(f.replacement for f in note.findings), "Tracie", "ville", "s", "0", "years"]
    reply = "".join(data.draw(st.lists(st.sampled_from([*pieces, *" \n.,$-" * 2, " " * 2, "%20"]), max_size=12)))
    cuts = sorted(data.draw(st.lists(st.integers(0, len(reply)), max_size=30)))
    chunks = [reply[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    assert "".join(Restorer(note).stream(chunks)) == restore(reply, note)


def test_a_stream_holds_back_little(note):
    restorer = Restorer(note)
    assert restorer.feed("Thank you for your letter, Ms Mos") == "Thank you for your letter, Ms"
    assert restorer.feed("ley. We are ") == " Oyelaran. We are"
    assert restorer.flush() == " "
    assert restorer.restore("Tracie") == "Margaret"


def test_wrong_arguments(replace, note):
    with pytest.raises(SettingError, match="or a vault"):
        restore("text")
    for arguments in (("text", note.text), (None, note), ("text", note, replace(NOTE, tenant="b"))):
        with pytest.raises(InputError):
            restore(*arguments)
    with pytest.raises(InputError, match="tenant"):
        restore("text", note, tenant="b")
    assert restore("Tracie", []) == "Tracie"


@pytest.mark.parametrize(
    ("lang", "number", "forms"),
    [
        ("en", "312-555-0147", ["+1312{}{}", "001312{}{}", "+1 (312) {}-{}"]),
        ("en", "+13125550147", ["312{}{}", "(312) {}-{}", "+1 312 {} {}"]),
        ("de", "030 5550147", ["+4930{}{}", "+49 30 {}{}"]),
    ],
)
def test_a_phone_number_is_restored_with_and_without_its_country_code(replace, lang, number, forms):
    result = replace(f"[PHONE {number}]", lang=lang)
    line = "".join(filter(str.isdigit, result.text))[-7:]
    for form in forms:
        assert restore(f"Call {form.format(line[:3], line[3:])}.", result) == f"Call {form.format('555', '0147')}."
