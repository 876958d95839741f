"""The filters, given a prediction as any model might make it: marked in the text as «LABEL value»."""

import re

import pytest

from spacy_pii import Finding
from spacy_pii.detect.detector import resolve
from spacy_pii.detect.filters import Evidence, apply_filters
from spacy_pii.lang import parse_lang

COMMON = {"report", "photo", "final", "customer", "order", "dest", "dark", "knight", "pixel", "stone", "ready", "the"}
SYSLOG = "Mar  4 10:15:01 web1 shop[88]: "
LOG = "2024-03-04 10:15:01,200 INFO "


def filtered(marked, lang="en", score=0.9):
    text, predictions = "", []
    for i, piece in enumerate(re.split("«(.*?)»", marked)):
        if i % 2:
            label, piece = piece.split(" ", 1)
            predictions.append(Finding(len(text), len(text) + len(piece), label, score=score, source="model"))
        text += piece
    found = apply_filters(predictions, Evidence(text, parse_lang(lang), COMMON.__contains__))
    return [f"{f.label} {text[slice(*f.span)]}" for f in resolve(text, found)]


@pytest.mark.parametrize(
    "marked",
    [
        "done at «ID 14:36:33.120»",
        "bound to port «ID 8443», pid «ID 4410», at «SECRET 0x7fbc7ac683a0»",
        "libfoo:«IP amd64» «IP 2:1.02.185-2», curl «ID 7.88.1-10+deb12u5», listening on «IP 0.0.0.0»",
        "unpacked «USERNAME hunspell»-cs:«SECRET all» «IP 156.0.8078.159»-1, «SECRET 248+deb12u2»",
        "libfoo «ID 1.2-3ubuntu1», «IP 7.81.0-1ubuntu1.15» and «PHONE 1.0.8-5build1»",
        "href: /site/img/ag.«URL ico» and /fonts/ab.«URL woff2» and /shop/«URL order»?a=1",
        "notes on «ID 2.39.3», at Pipeline«MONEY $3$1».accept",
        "COPY t (a) FROM «LOCATION stdin»;",
        "a mean of «ID 0.8333333333333334» over «ID 67108864» bytes",
        "What is «ID 48213» * «PHONE 7710544»? And «ID 123456789»/«ID 3607»=«ID 34227»",
        "see «ID CVE-2024-3094» and «ID GHSA-jfh8-c2jp-5v3q», TZ=«LOCATION America/New_York»",
        "I hold «IBAN US0378331005», LOINC «ID 2160-0», stage «POSTCODE T3N0M0», «MONEY INR 2,45»",
        '{"code": "«ID 44054006»", "display": "Diabetes"}',
        "under «ORG Regulation (EU)» «ID 2016/679» of «DATE 27 April 2016»",
        "call «USERNAME get_customer», then «URL shop.cart.total»() in «URL com.example.Cart»",
        "Bump «PERSON jackson» from 2.15.2 to 2.16.1 on «PERSON Debian»",
        "open «URL report.pdf», «USERNAME libexpat».so.1 and photo.«URL jpg»",
        "Mar  4 10:15:01 web1 «PERSON avahi»[88]: ready",
        SYSLOG + "«USERNAME sigio_handler»: «ORG ACPI» «PERSON ready», «USERNAME irqstacks» «ORG hcid»",
        SYSLOG + "unset «URL mapred.task.partition» in «SECRET QLThumbnailRequest»",
        SYSLOG + "3 («USERNAME n.leader»), 7 (n.round), 1 (n.state)",
        LOG + "«URL shop.orders.api» GET /health",
        "2024-03-04 10:15:01, Info    «ORG CBS»    Loaded",
        "2024-03-04-10.15.01.376079 N1 «PERSON RAS KERNEL» INFO done",
    ],
)
def test_machine_text_stays(marked):
    assert filtered(marked) == []


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("see Du et al. (2021)", ["PERSON Du"]),
        ("see «PERSON Wu et al». and Li, et. al.", ["PERSON Wu", "PERSON Li"]),
        ("(«DATE May et al., 2019»)", ["PERSON May", "DATE 2019"]),
        ("«PERSON The Du» et «PERSON al». study", ["PERSON Du"]),
        ("Ng JA, et al. and WU ET AL.", ["PERSON Ng JA", "PERSON WU"]),
        ("«PERSON van der Berg» et al.", ["PERSON van der Berg"]),
        ("«ORG Fernpost Holdings» et al. v. the state", ["ORG Fernpost Holdings"]),
        ("Paris et Al Jazeera, Paris et alentours, the banks et al.", []),
        ("see «USERNAME JaneRoss_CV».pdf", ["PERSON Jane", "PERSON Ross"]),
    ],
)
def test_surnames_in_citations_and_joined_names_in_files(marked, expected):
    assert filtered(marked) == expected


@pytest.mark.parametrize(
    "marked",
    [
        SYSLOG + "«USERNAME mkowalski»: hello",
        SYSLOG + "closed («USERNAME j.stone») («USERNAME dark_knight») «USERNAME backup_mkowalski» «ORG netrunner»",
        SYSLOG + "login failed for «USERNAME PixelManager», user «USERNAME stone», employer=«ORG IBM»",
        SYSLOG + "paid «PERSON SMITH» «ID 48213977» «USERNAME libby77», password «SECRET getMeIn»",
        SYSLOG + "opened by «USERNAME tgarrow»(uid=1003) on «URL mail.kowalski.org»",
        LOG + "«USERNAME PixelManager» joined",
        LOG + "«USERNAME anna.smith»: hello",
        LOG + "«USERNAME jdoe»@shop ERROR",
        "2024-03-04 10:15:01 Anna: I live in «LOCATION stone» and work for «ORG IBM»",
        "add me, I am «USERNAME dark_knight» or «USERNAME get_rekt»",
        "phone «PHONE 0711 / 123456», patient no. «ID 48213 + 77105», MAC «ID 10:15:01:22:30:41»",
        "passport «ID US0378331005», password «SECRET x14:36:33y», token «SECRET 0x7fbc7ac683a0»",
        'at «LOCATION 47.62042212345678», {"code": "«ID 44054006»", "user": 1}',
        "his mother-in-law of «DATE 3 May 1961», the decree of «DATE 3 Mrach 1961»",
        "«IP 203[.]0[.]113[.]9», «IP 203.0.113.999», «IP 192.168.x.x», «EMAIL jo at example dot org»",
        "«PHONE five five five one two», «DATE quinze septembre», «URL example.org/cv.pdf»",
    ],
)
def test_a_personal_value_in_the_same_place_is_still_found(marked):
    assert filtered(marked) == re.findall("«(.*?)»", marked)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("«DATE Jul 7 21»:30:12 up", ["DATE Jul 7"]),
        ("sent «DATE 20230412093000»", ["DATE 20230412"]),
        ("|«ID 20230412093000»| MRN «ID 20230412093000»", ["DATE 20230412", "ID 20230412093000"]),
        ("from «IP 203.0.113.9:59759 dest»", ["IP 203.0.113.9"]),
        ("ring «PHONE 555 0147 the order»", ["PHONE 555 0147"]),
        ("«EMAIL 请发到imelda@example.org然后»", ["EMAIL imelda@example.org"]),
        ("38400000-«PHONE 8cf0-11bd»-b23e-10b96e40000d", ["ID 38400000-8cf0-11bd-b23e-10b96e40000d"]),
        ("«PERSON Marcus Ts»'ai, «PERSON Odile»'s", ["PERSON Marcus Ts'ai", "PERSON Odile"]),
        ("«PERSON Jean-Luc» de la Tour", ["PERSON Jean-Luc de la Tour"]),
        ("«IP 48213977» and «DATE 5520917441»", ["ID 48213977", "ID 5520917441"]),
        ("«EMAIL rreynolds», «EMAIL cogeco.ca», «IP Odette»", ["USERNAME rreynolds", "URL cogeco.ca", "PERSON Odette"]),
        ("«URL okonkwo_final_48213.pdf»", ["USERNAME okonkwo", "ID 48213"]),
        ("«PERSON Stone.docx»", ["PERSON Stone"]),
        ("Colm_Abernethy_notes.pdf", ["PERSON Colm", "PERSON Abernethy"]),
        ("/srv/scans/Brannigan_Odette/1", ["PERSON Brannigan", "PERSON Odette"]),
        ("/usr/lib/ruby_gems/mark_safe.py, max_report.pdf", []),
        ("origin/tgarrow/fix, origin/feature/fix", ["USERNAME tgarrow"]),
        ("«PERSON Jenna Marsh» owns /srv/jmarsh", ["PERSON Jenna Marsh", "USERNAME jmarsh"]),
        ("«PERSON Brannigan» left. The Brannigans too.", ["PERSON Brannigan", "PERSON Brannigans"]),
        ("«PERSON Ms Rose» likes roses", ["PERSON Rose"]),
    ],
)
def test_a_prediction_is_fitted(marked, expected):
    assert filtered(marked) == expected


@pytest.mark.parametrize(
    ("marked", "found"),
    [
        ("«PERSON राधिका» आई", ["राधिका"]),  # ends like the postposition का
        ("«PERSON राजीव» आया", ["राजीव"]),  # ends like the conjunction व
        ("«PERSON सीमा का» घर", ["सीमा"]),
        ("«PERSON मीना राव» आई। बाद में मीना गई।", ["मीना राव", "मीना"]),
        ("«PERSON कमला» आई, कमली नहीं।", ["कमला"]),
    ],
)
def test_no_word_ends_at_a_vowel_sign_inside_it(marked, found):
    assert filtered(marked, "hi") == [f"PERSON {name}" for name in found]


@pytest.mark.parametrize(
    ("lang", "marked", "expected"),
    [
        ("en", "a sum of «MONEY 54»,«MONEY 000,000» liras", ["MONEY 54,000,000"]),
        ("en", "a sum of 54,«MONEY 000,000».50 liras", ["MONEY 54,000,000.50"]),
        ("en", "paid «MONEY Rs 54»,00,000 in all", ["MONEY Rs 54,00,000"]),
        ("fr", "la somme de 54 «MONEY 000 euros»", ["MONEY 54 000 euros"]),
        ("en", "paid,«MONEY 54»,120,7", ["MONEY 54"]),
        ("en", "either «MONEY $54», «MONEY 120» or more", ["MONEY $54", "MONEY 120"]),
        ("tr", "«ADDRESS Teslimat» «ADDRESS Bağdat Caddesi No»: «ADDRESS 45»", ["ADDRESS Bağdat Caddesi No: 45"]),
        (
            "tr",
            "«ORG Ofisimiz» «ADDRESS Gül» «LOCATION Sokak» «LOCATION Konya»",
            ["ADDRESS Gül Sokak", "LOCATION Konya"],
        ),
        ("tr", "«ADDRESS Teslimat Sokak 4»", ["ADDRESS Teslimat Sokak 4"]),
        ("tr", "«ADDRESS Evren Sokak 4»", ["ADDRESS Evren Sokak 4"]),
        ("hi", "«ADDRESS निवासी 12 नेहरू रोड»", ["ADDRESS 12 नेहरू रोड"]),
        ("zh", "在«LOCATION 朝阳区»«ADDRESS 建国路»«LOCATION 88»«ADDRESS 号»。", ["ADDRESS 朝阳区建国路88号"]),
        ("zh", "«LOCATION 法国»«LOCATION 意大利»", ["LOCATION 法国", "LOCATION 意大利"]),
    ],
)
def test_an_amount_or_an_address_is_one_finding_without_its_neighbours(lang, marked, expected):
    assert filtered(marked, lang) == expected


@pytest.mark.parametrize(("greeting", "lang"), [("Hi", "en"), ("Dear Ms", "en"), ("Liebe", "de"), ("Hola", "es")])
def test_a_greeting_is_no_part_of_a_name(greeting, lang):
    assert filtered(f"«PERSON {greeting} Helen», see below", lang) == ["PERSON Helen"]


@pytest.mark.parametrize(
    ("marked", "score", "found"),
    [
        ("«PERSON Quarnik» left. Ask Quarnik or quarnik.", 0.9, ["PERSON Quarnik", "PERSON Quarnik", "PERSON quarnik"]),
        ("«PERSON Quarnik» left. Ask Quarnik or quarnik.", 0.8, ["PERSON Quarnik"] * 2),
        ("«PERSON Quarnik» left. Ask Quarnik or quarnik.", 0.6, ["PERSON Quarnik"]),
        ("«PERSON Johnson» left. Ask johnson.", 0.6, ["PERSON Johnson", "PERSON johnson"]),
        ("«ORG Velmora» grew. Velmora's lab, not Velmoran or velmora.", 0.9, ["ORG Velmora"] * 2),
        ("«ORG Velmora» grew. Velmora fell.", 0.6, ["ORG Velmora"]),
        ("«LOCATION Stone» is near. Stone is hard.", 0.9, ["LOCATION Stone"]),
    ],
)
def test_only_a_confident_prediction_is_repeated(marked, score, found):
    assert filtered(marked, score=score) == found


@pytest.mark.parametrize(
    ("lang", "marked", "found"),
    [
        ("ar", "أموكسيسيلين «MONEY 250 ملغ» بسعر «MONEY 30 ريال»", ["MONEY 30 ريال"]),
        ("zh", "每次«MONEY 20毫克»", []),
        ("ru", "тел. «ID 8 495 120-41»-«PHONE 07»", ["ID 8 495 120-41-07"]),
        ("it", "«PERSON Paziente Greco», stabile", ["PERSON Greco"]),
        ("hi", "«PERSON मरीज़ सुनील» आया", ["PERSON सुनील"]),
    ],
)
def test_a_dose_or_a_role_stays_and_a_number_is_whole(lang, marked, found):
    assert filtered(marked, lang) == found


@pytest.mark.parametrize(
    ("marked", "found"),
    [
        ("ask margaret «PERSON quarnik» about it", "margaret quarnik"),
        ("ask «PERSON zorbla» henderson about it", "zorbla henderson"),
        ("ask «PERSON zorbla» stone questions", "zorbla"),
    ],
)
def test_a_name_in_lower_case_takes_in_a_listed_name_beside_it(marked, found):
    assert filtered(marked) == [f"PERSON {found}"]
