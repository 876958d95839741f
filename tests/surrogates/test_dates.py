import calendar
import re
from datetime import date, timedelta

import pytest

from spacy_pii.errors import SettingError
from spacy_pii.settings import Settings

BY_31 = {"date_shift": (31, 31)}
FORMATS = {
    "en": [
        ("May 3rd, 2021", "June 3rd, 2021"), ("June 22nd", "July 23rd"), ("05/03/2021", "06/03/2021"),
        ("6/9/21", "7/10/21"), ("12/25/2021", "01/25/2022"), ("2021-06-03T10:30:00Z", "2021-07-04T10:30:00Z"),
        ("03-MAY-21", "03-JUN-21"), ("Aug. 21, 2023", "Sep. 21, 2023"), ("20210603", "20210704"),
        ("Monday, May 3, 2021", "Thursday, June 3, 2021"), ("third of June", "fourth of July"),
        ("December 2021", "January 2022"), ("March", "April"), ("2021", "2021"), ("1990s", "1990s"),
        ("Dec '99", "Jan '00"), ("02/29/2020", "03/31/2020"), ("Q4 2021", "Q4 2021"), ("2019-21", "2019-21"),
        ("3-5 June 2021", "4-6 July 2021"), ("June 3–5, 2021", "July 4–6, 2021"),
        ("28-30 January", "28 February-2 March"),
        ("from 3 June to 5 July 2021", "from 4 July to 5 August 2021"),
        ("3\u00a0June\u00a02021", "4\u00a0July\u00a02021"),
        ("06%2F03%2F2021", "07%2F04%2F2021"), ("06/03/2021-06/07/2021", "07/04/2021-07/08/2021"),
    ],
    "en-GB": [("05/06/2021", "06/07/2021"), ("03/19", "04/19")],
    "de": [("3. Februar 2021", "6. März 2021"), ("3.6.21", "4.7.21"), ("3.-5.6.2021", "4.-6.7.2021"),
           ("Jänner 2020", "Februar 2020"), ("dritten Juni", "vierten Juli")],
    "es": [("3 de junio de 2021", "4 de julio de 2021"), ("del 3 al 5 de junio", "del 4 al 6 de julio")],
    "fr": [("1er juin 2021", "2 juillet 2021"), ("mar. 4 mai 2021", "ven. 4 juin 2021"), ("aout 18", "septembre 18")],
    "nl": [("3 mrt 2021", "3 apr 2021"), ("03-06-2021", "04-07-2021")],
    "sv": [("21-06-03", "21-07-04"), ("den 2:a juni", "den 3:e juli"), ("3/6 2021", "4/7 2021")],
}  # fmt: skip


@pytest.mark.parametrize(("lang", "old", "new"), [(lang, *pair) for lang, pairs in FORMATS.items() for pair in pairs])
def test_format_and_language_stay(one, lang, old, new):
    assert one("DATE", old, lang=lang, locale="en", **BY_31) == new


def test_intervals_hold_for_a_subject(one):
    days = [date(2019, 12, 1) + timedelta(37 * i) for i in range(20)]
    offsets = [
        {date.fromisoformat(one("DATE", str(day), subject=subject)) - day for day in days}
        for subject in (None, *"abcdef")
    ]
    assert all(len(found) == 1 for found in offsets)
    assert len(set().union(*offsets)) > 4


def test_offset_covers_its_range_but_not_zero(one):
    days = {one("DATE", "2021-05-10", subject=str(i), date_shift=(-2, 2))[-2:] for i in range(60)}
    assert days == {"08", "09", "11", "12"}


@pytest.mark.parametrize("shift", [(0, 0), (5, 1), (1, 10**6), (1,), "30", (1.5, 3)])
def test_bad_shift(shift):
    with pytest.raises(SettingError, match="date_shift"):
        Settings(date_shift=shift)


def test_ends_of_a_range_as_two_findings(each):
    assert each("DATE", "3", "5 June 2021", gap=" to ", **BY_31) == ["4", "6 July 2021"]
    assert each("DATE", "28", "30 January 2021", gap="–", **BY_31) == ["28 February", "2 March 2021"]


def test_contradicting_dates_are_shifted_and_counted(drawn):
    dates = [("DATE", value) for value in ("25/06/2021", "25/06/2021", "05/06/2021", "25 June 2021")]
    result = drawn(*dates, **BY_31)
    assert result.replacements[:3] == ["26/07/2021", "26/07/2021", "06/07/2021"]
    assert result.contradicting_dates == 3
    assert drawn(*dates, lang="en-GB").contradicting_dates == 0


@pytest.mark.parametrize("value", ["99/99/9999", "31/02/2021", "Christmas", "last week", "10:30", "0000-00-00"])
def test_what_is_no_date_is_still_replaced(one, value):
    assert one("DATE", value) != value


def test_a_name_inside_a_date_finding_goes(one, drawn):
    assert one("DATE", "Oyelaran 3 June", **BY_31) == f"{one('PERSON', 'Oyelaran')} 4 July"
    name, day = drawn(("PERSON", "Oyelaran"), ("DATE", "Oyelaran 3 June"), **BY_31).replacements
    assert day == f"{name} 4 July"


@pytest.mark.parametrize(
    ("lang", "old", "new"),
    [("fr", "deux mille six", "deux mille sept"), ("fr", "sept. 2021", "sept. 2022"),
     ("fr", "trois mai mil neuf cent quatre-vingt-dix-neuf", "trois mai deux mil"),
     ("en", "May twenty, twenty twenty-one", "May twenty, twenty twenty-two"),
     ("en", "two thousand and nine", "two thousand and ten"), ("en", "Nineteen eighty", "Nineteen eighty-one"),
     ("de", "zweitausendeins", "zweitausendzwei"), ("de", "3. XI. 2021", "3. XI. 2022"),
     ("es", "mayo de mil novecientos ochenta", "mayo de mil novecientos ochenta y uno"),
     ("nl", "2 maart 2021 jl.", "2 maart 2022 jl."), ("nl", "tweeduizend zes", "tweeduizend zeven"),
     ("sv", "tjugonde maj tjugohundrasexton", "tjugonde maj tjugohundrasjutton")],
)  # fmt: skip
def test_dates_in_words_move(one, lang, old, new):
    days = 366 if "dix-neuf" in old else 365
    assert one("DATE", old, lang=lang, date_shift=(days, days)) == new


def test_words_for_a_time_stay_such_words(one):
    months = "|".join(calendar.month_name[1:])
    assert re.fullmatch("(spring|autumn|winter|fall) 2019", one("DATE", "summer 2019", **BY_31))
    assert re.fullmatch(f"({months}) 2019", one("DATE", "Boxing Day 2019", **BY_31))
    assert re.fullmatch(months, one("DATE", "Michaelmas"))
    assert re.fullmatch("(?!three)[a-z]+ (months|years) ago", one("DATE", "three weeks ago"))


@pytest.mark.parametrize(
    ("lang", "old", "new"),
    [("de", "03-06/2022", "04-07/2022"), ("de", "10-12/2021", "11/2021-01/2022"), ("de", "01-11/64", "02-12/64"),
     ("en", "20230412093000", "20230513093000"), ("en", "20230412T093000Z", "20230513T093000Z"),
     ("en", "202304121126", "202305131126"), ("en", "20230412093000.25+0100", "20230513093000.25+0100"),
     ("en", "2005-11-10-04.07.15", "2005-12-11-04.07.15"), ("en", "03.06.2021", "04.07.2021"),
     ("en", "3 Mrach 1961", "3 April 1961"), ("en", "May 3, 2021 at 3 pm", "June 3, 2021 at 3 pm"),
     ("en", "first week of May 2021", "first week of June 2021"), ("en", "second half of 2019", "second half of 2019"),
     ("de", "3. Juni 2021 um 10.30 Uhr", "4. Juli 2021 um 10.30 Uhr"), ("fr", "3 juin à 14h30", "4 juillet à 14h30"),
     ("fr", "premier juin deux milles vingts", "deux juillet deux mille vingt"),
     ("fr", "trois juiller deux mille vingt", "trois août deux mille vingt"), ("fr", "janvié 2020", "février 2020"),
     ("es", "primero de junio de ese año", "dos de julio de ese año")],
)  # fmt: skip
def test_a_date_stays_valid_and_whole(one, lang, old, new):
    assert one("DATE", old, lang=lang, **BY_31) == new


@pytest.mark.parametrize(
    ("lang", "other", "old", "new"),
    [("en", ["28/05/2021"], "03/06/2021", "04/07/2021"), ("en", ["28.05.2021"], "03/06/2021", "04/07/2021"),
     ("en-GB", ["05/28/21"], "03/06/2021", "04/06/2021"), ("en", ["05/28/2021"], "03.06.2021", "04.07.2021"),
     ("de", ["05.28.2021"], "03.06.2021", "04.06.2021"), ("en", ["2021-05-28"], "03/06/2021", "04/06/2021"),
     ("en", ["28/05/2021", "05/28/2021"], "03/06/2021", "04/06/2021")],
)  # fmt: skip
def test_one_date_decides_the_order_of_its_document(each, lang, other, old, new):
    assert each("DATE", old, *other, lang=lang, **BY_31)[0] == new


def test_a_range_of_months_as_two_findings(each):
    assert each("DATE", "03", "06/2022", gap="-", lang="de", **BY_31) == ["04", "07/2022"]


def test_a_date_that_becomes_a_month_keeps_its_line_break(one):
    assert one("DATE", "Boxing\nDay").count("\n") == 1
