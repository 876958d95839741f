from datetime import date

import pytest

from spacy_pii import Anonymizer, restore


def anonymizer(**settings):
    return Anonymizer(detectors=["rules"], key="0123456789abcdef" * 2, date_shift=(1, 1), **settings)


@pytest.mark.parametrize(
    ("lang", "form", "days"),
    [
        ("en", "On {}, {} January 2021.", "Monday Tuesday"),
        ("en", "{} the {}th of January 2021", "Monday Tuesday"),
        ("en", "{}, 01/0{}/2021", "Mon Tue"),
        ("de", "am {}, dem {}. Januar 2021", "Montag Dienstag"),
        ("de", "{}., 0{}.01.2021", "Mo Di"),
        ("es", "el {} {} de enero de 2021", "lunes martes"),
        ("fr", "le {} {} janvier 2021", "lundi mardi"),
        ("nl", "op {} {} januari 2021", "maandag dinsdag"),
        ("sv", "{} den {} januari 2021", "måndagen tisdagen"),
    ],
)
def test_a_weekday_moves_with_its_date(lang, form, days):
    old, new = days.split()
    assert anonymizer(lang=lang).anonymize(form.format(old, 4)).text == form.format(new, 5)


def test_other_words_and_names_do_not_join():
    assert anonymizer().anonymize("It sat 4 January 2021.").text == "It sat 5 January 2021."
    found = anonymizer(lang="de").detect("Herr Freitag, 04.01.2021", known={"PERSON": ["Freitag"]})
    assert [finding.label for finding in found] == ["PERSON", "DATE"]


def test_the_date_is_restored_without_its_weekday():
    result = anonymizer().anonymize("Due Monday, 4 January 2021.")
    assert restore("By 5 January 2021, then.", result) == "By 4 January 2021, then."


def test_a_birth_date_is_still_known_after_a_weekday():
    day = f"{date(1981, 1, 15):%d %B %Y}"
    assert day not in anonymizer(policy="prompt").anonymize(f"DOB: {day}. It rained on Thursday, {day}.").text
