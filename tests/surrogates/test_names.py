import itertools
import re

import pytest

from spacy_pii import Anonymizer, Finding
from spacy_pii.lang import parse_lang
from spacy_pii.lang.names import lexicon
from spacy_pii.surrogates import Standing

POOLS = lexicon(parse_lang("en")).pools


def invented(count):
    syllables = ["ko", "za", "mbe", "tu", "rix", "olo", "gwa", "ne", "fy", "dru"]
    return ["".join(parts).title() + "q" for parts in itertools.islice(itertools.product(syllables, repeat=4), count)]


def test_one_person_in_every_form(drawn):
    forms = [
        "Margaret Oyelaran",
        "Mrs Oyelaran",
        "M. OYELARAN",
        "Oyelaran, Margaret",
        "margaret's",
        "M.O.",
        "Oyelarans",
    ]
    items = [("PERSON", form) for form in forms]
    items += [("EMAIL", "m.oyelaran@fernmail.net"), ("USERNAME", "MargaretOyelaran"), ("USERNAME", "moyelaran")]
    full, *others, email, camel, login = drawn(*items).replacements
    given, surname = full.split()
    assert given in POOLS["female"] and surname in POOLS["surname"]
    assert others == [
        f"Mrs {surname}",
        f"{given[0]}. {surname.upper()}",
        f"{surname}, {given}",
        f"{given.lower()}'s",
        f"{given[0]}.{surname[0]}.",
        f"{surname}s",
    ]
    assert email.startswith(f"{given[0]}.{surname}@".lower())
    assert (camel, login) == (given + surname, (given[0] + surname).lower())


def test_parts_agree_across_documents(one):
    given, surname = one("PERSON", "Margaret Oyelaran").split()
    assert (one("PERSON", "Margaret"), one("PERSON", "OYELARAN")) == (given, surname.upper())
    assert one("PERSON", "M. Oyelaran", known={"PERSON": ["Margaret Oyelaran"]}) == f"{given[0]}. {surname}"
    assert one("USERNAME", "johnsmith") == one("PERSON", "john smith").replace(" ", "")


def test_tenant_key_and_locale_each_give_other_names(one):
    settings = [{}, {"tenant": "a"}, {"tenant": "b"}, {"key": "f" * 32}, {"locale": "sv"}]
    assert len({one("PERSON", "Margaret Oyelaran", **s) for s in settings}) == len(settings)


@pytest.mark.parametrize(
    ("lang", "woman", "man"),
    [("en", "Susan", "Robert"), ("de", "Waltraud", "Jürgen"), ("es", "María", "José"), ("es", "Carmen", "Javier"),
     ("fr", "Odile", "Thierry"), ("nl", "Femke", "Sjoerd"), ("sv", "Åsa", "Björn"), ("en", "Ngozi", "Mohammed")],
)  # fmt: skip
def test_gender_carries_over(one, lang, woman, man):
    pools = lexicon(parse_lang(lang)).pools
    assert one("PERSON", woman, lang=lang) in pools["female"]
    assert one("PERSON", man, lang=lang) in pools["male"]


@pytest.mark.parametrize(
    ("name", "pattern"),
    [("Dr. med. Hans von Stein", r"Dr\. med\. \w+ von \w+"), ("Tamsin R. Okafor Jr.", r"\w+ [A-Z]\. \w+ Jr\."),
     ("Anand-Whitaker", r"\w+-\w+"), ("O'Brien", r"\w+"), ("Don Lord", r"(?!Don )\w+ (?!Lord)\w+"),
     ("Иван\nПетров", r"[А-яё]+\n[А-яё]+"), ("สมชาย", r"[A-Za-z]+"), ("王", r"[\u4e00-\u9fff]")],
)  # fmt: skip
def test_form_carries_over(one, name, pattern):
    assert re.fullmatch(pattern, one("PERSON", name))


def test_umlauts_in_a_mailbox(drawn):
    items = ("PERSON", "Jürgen Müller"), ("EMAIL", "juergen.mueller@web.de"), ("EMAIL", "jurgen.muller@web.de")
    _, spelled_out, stripped = drawn(*items, lang="de").replacements
    assert spelled_out == stripped and stripped.isascii()


def test_a_name_never_becomes_another_of_the_document(one, each):
    usual = one("PERSON", "Oyelaran")
    assert not {"Oyelaran", usual} & set(each("PERSON", "Oyelaran", usual))


def test_names_never_merge_even_past_the_pool(each):
    names = [*POOLS["surname"], *invented(3000)]
    new = each("PERSON", *names)
    assert len(set(new)) == len(names) and not set(new) & set(names)
    assert all(name.isalpha() and name[0].isupper() for name in new)


def test_known_names_are_drawn_first(one, each):
    usual = one("PERSON", "Oyelaran")
    rival = next(name for name in invented(10_000) if one("PERSON", name) == usual)
    assert each("PERSON", rival, "Oyelaran")[1] != usual
    assert each("PERSON", rival, "Oyelaran", known={"PERSON": ["Oyelaran"]})[1] == usual


def test_standing_assignments(one, drawn):
    usual = one("PERSON", "Oyelaran")
    first = drawn(("PERSON", "Oyelaran"), ("PERSON", usual))
    made = first.assignments[0]
    assert (made.slot, made.original, made.surrogate) == ("name:oyelaran", "Oyelaran", first.replacements[0])
    standing = Standing({a.slot: a.surrogate for a in first.assignments}, {a.claim for a in first.assignments})
    assert one("PERSON", "Oyelaran", standing=standing) == first.replacements[0] != usual
    # A name of the document wins over a standing entry, and a standing entry over a fresh draw.
    clash = drawn(("PERSON", "Oyelaran"), ("PERSON", first.replacements[0]), standing=standing)
    assert clash.replacements[0] != first.replacements[0]
    assert one("PERSON", "Oyelaran", standing=Standing(claims={f"name:{usual.lower()}"})) != usual


def test_standing_entries_stay_unique_past_the_pool(drawn):
    surrogates, claims = {}, set()
    for name in invented(2000):
        [made] = drawn(("PERSON", name), standing=Standing(surrogates, claims)).assignments
        surrogates[made.slot] = made.surrogate
        claims.add(made.claim)
    assert len(set(surrogates.values())) == 2000


@pytest.mark.parametrize(
    ("role", "names"),
    [("female", "Farzana Rosamund Tiphanie Ngozi Oksana"), ("male", "Femi Fyodor Aad Kwabena Txema")],
)
def test_given_names_of_the_world_stay_given_names(each, role, names):
    assert set(each("PERSON", *names.split())) <= set(lexicon(parse_lang("en")).pools[role])


@pytest.mark.parametrize(
    "form",
    ["{0}, Mrs. {1}", "{0}, Miss. {1}", "{0}, Master. {1}", "{1} {0}, Prof. Dr. med.", "{1} al-{0}", "{1} van 't {0}",
     "{1} S:t {0}", "Mrs."],
)  # fmt: skip
def test_titles_and_particles_stay_wherever_they_stand(one, form):
    parts = "Marwick", "Hilda"
    assert one("PERSON", form.format(*parts)) == form.format(*(one("PERSON", part) for part in parts))


@pytest.mark.parametrize("value", ["Mary Lord", "Lord, Mary", "Herr, Anna", "Minh Do", "Smith, Al", "Smith, Major"])
def test_a_name_that_is_also_a_title_or_a_particle_goes(one, value):
    assert set(re.findall(r"\w+", value)).isdisjoint(re.findall(r"\w+", one("PERSON", value)))


def test_the_title_of_a_case_keeps_its_v():
    text = "Thackeray v. Okonkwo"
    new = Anonymizer(detectors=[], key="0123456789abcdef" * 2).replace(text, [Finding(0, len(text), "PERSON")]).text
    assert new.split()[1] == "v."
    assert not {"Thackeray", "Okonkwo"} & set(new.split())
