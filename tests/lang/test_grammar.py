"""Surrogates that fit their sentence: addresses without spaces, cases and particles, and their way back."""

import re
import unicodedata

import pytest

from spacy_pii import Anonymizer, restore
from spacy_pii.lang import REGIONS, Lang
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.tables import pool, tables
from spacy_pii.surrogates.declension import decline

KEYS = [f"{number:032x}" for number in range(0x1234567, 0x123456A)]
pytestmark = pytest.mark.filterwarnings("ignore:A text looks like")


@pytest.fixture(params=KEYS, ids=["a", "b", "c"])
def run(request, replace):
    anonymizer = Anonymizer(detectors=[], key=request.param)
    return lambda marked, lang=None: replace(marked, anonymizer, lang=lang)


def new(result):
    return [finding.replacement for finding in result.findings]


@pytest.mark.parametrize(
    ("locale", "address", "form"),
    [
        (
            "zh-CN",
            "广东省深圳市南山区科苑路15号3号楼502室",
            r"{provinces}{cities}市{districts}区{streets}路\d\d号\d号楼\d+室",
        ),
        ("zh-CN", "国路88号", r"{streets}路\d\d号"),
        ("zh-CN", "杭州西湖区文三路九十号", r"{cities}{districts}区{streets}路\d\d号"),
        ("zh-CN", "室", "室"),
        ("zh-TW", "彰化縣員林市中山路二段12之3號", r"{provinces}{cities}市{streets}路\d段\d\d之\d號"),
        ("ja-JP", "東京都", "{provinces}"),
        ("ja-JP", "東京都港区六本木六丁目10番1号", r"{provinces}{districts}区{districts}\d丁目\d\d番\d号"),
        ("ja-JP", "三重県四日市市諏訪町1番5号", r"{provinces}{cities}市{districts}町\d番\d号"),
        ("ko-KR", "서울특별시 강남구 테헤란로7길 15", r"{provinces} {districts}구 {streets}로\d길 \d\d"),
        ("ko-KR", "대구 중구 여의도동 178-1에", r"{cities} {districts}구 {districts}동 \d+-\d에"),
    ],
)
def test_each_unit_of_an_address_gets_a_value_of_its_type(run, locale, address, form):
    pools = {name: pool(name, locale) for name in ("provinces", "cities")}
    pools |= {name: pool(name, locale[:2]) for name in ("districts", "streets")}
    [surrogate] = new(run(f"[ADDRESS {address}]", locale))
    assert re.fullmatch(form.format_map({name: f"(?:{'|'.join(p)})" for name, p in pools.items()}), surrogate)
    assert surrogate != address or address == "室"
    assert locale == "zh-TW" or new(run(f"[ADDRESS {address}]")) == [surrogate]


@pytest.mark.parametrize(
    ("name", "lang"),
    [
        ("山田太郎", "ja"),
        ("大久保", "ja"),
        ("太郎", "ja"),
        ("稲尾和久", "ja"),
        ("田中华", "zh"),
        ("陳志偉", "zh"),
        ("林", "zh"),
    ],
)
def test_its_own_characters_say_whether_a_name_is_japanese(run, name, lang):
    assert new(run(f"Please ask [PERSON {name}].")) == new(run(f"[PERSON {name}]", lang))
    assert new(run(f"昨日、[PERSON {name}]さんと一緒に駅まで歩いて行きました。")) == new(run(f"[PERSON {name}]", lang))


def test_a_name_in_kana_stays_in_kana(run):
    full, given, titled = new(run("[PERSON ベアテ・クライン]、[PERSON ベアテ]、[PERSON すみれさん]"))
    assert re.fullmatch(f"{given}・[ァ-ー]+", full) and re.fullmatch("[ァ-ー]+", given)
    assert re.fullmatch("[ぁ-ゖ]+さん", titled)


@pytest.mark.parametrize(
    ("lang", "nominative", "form", "case"),
    [
        ("ru", "Россия", "Россией", 5),
        ("ru", "Китай", "Китае", 2),
        ("uk", "Україна", "України", 1),
        ("pl", "Polska", "Polsce", 2),
        ("pl", "Niemcy", "Niemczech", 2),
        ("pl", "Wielka Brytania", "Wielką Brytanią", 5),
        ("cs", "Německo", "Německem", 5),
        ("sk", "Kanada", "Kanady", 1),
        ("hr", "Njemačka", "Njemačkoj", 2),
        ("fi", "Suomi", "Suomessa", 2),
        ("hu", "Írország", "Írországnak", 5),
        ("el", "Γαλλία", "Γαλλίας", 1),
    ],
)
def test_an_inflected_country_becomes_its_surrogate_in_the_same_case(run, lang, nominative, form, case):
    [plain], [inflected] = (new(run(f"[LOCATION {name}]", lang)) for name in (nominative, form))
    assert plain in tables(lang)["countries"].values() and plain != nominative
    assert inflected == decline(plain, case, lang)


@pytest.mark.parametrize(
    ("lang", "case", "forms"),
    [
        ("ru", 1, {"Польша": "Польши", "Египет": "Египта", "Казань": "Казани", "Перу": "Перу"}),
        ("uk", 2, {"Київ": "Києві", "Мексика": "Мексиці"}),
        ("cs", 2, {"Praha": "Praze", "Plzeň": "Plzni", "Teplice": "Teplicích"}),
        ("fi", 2, {"Turku": "Turussa", "Tampere": "Tampereella", "Itävalta": "Itävallassa"}),
        ("hu", 2, {"Kuba": "Kubában", "Szeged": "Szegeden"}),
    ],
)
def test_declensions(lang, case, forms):
    assert {name: decline(name, case, lang) for name in forms} == forms


@pytest.mark.parametrize("code", REGIONS)
def test_every_declension_has_every_case(code):
    assert len({len(row.split()) for row in tables(code).get("declensions", ())}) <= 1


def test_a_ukrainian_country_is_known_without_lang(run):
    assert new(run("[LOCATION Україна] [LOCATION Україною]")) == new(run("[LOCATION Украина] [LOCATION Украиной]"))


def test_northern_ireland_is_one_name_and_not_the_united_kingdom(run):
    result = run("[LOCATION Northern Ireland] is in the [LOCATION United Kingdom].")
    part, whole = new(result)
    assert part != whole and {part, whole} <= set(tables("en")["countries"].values())
    assert restore(f"{whole}, {part}", result) == "United Kingdom, Northern Ireland"


def test_no_hindi_word_is_cut_at_a_vowel_sign(run):
    state, generic, trait = new(run("[LOCATION उत्तर प्रदेश], [LOCATION पूर्वी जिला], [DEMOGRAPHIC नेपाली]", "hi"))
    assert [state] in tables("hi")["states"]["IN"]
    assert generic in pool("cities", "hi-IN") and trait in pool("nationalities", "hi")


def test_a_korean_surrogate_takes_the_same_particles(run):
    def is_closed(word):
        return len(unicodedata.normalize("NFD", word[-1])) == 3

    names = ["김민수", "박지훈", "국방부", "한내골", "미국"]
    marked = "[PERSON {}], [PERSON {}], [ORG {}], [LOCATION {}], [LOCATION {}]".format(*names)
    assert list(map(is_closed, new(run(marked, "ko")))) == list(map(is_closed, names))
    assert new(run("[MONEY 3억7천여만원이]", "ko"))[0].endswith("천여만원이")


def test_a_turkish_surrogate_takes_the_same_suffixes(run):
    back, front = new(run("[LOCATION Alanya'da], [PERSON Ahmet'e]", "tr"))
    assert re.fullmatch(".*a'da", back) and re.fullmatch(".*e[^aeıioöuü]+'e", front)


def test_an_ending_after_a_ukrainian_day_stays(run):
    assert re.fullmatch(r"\d+-а", new(run("[DATE 12-а]", "uk"))[0])


@pytest.mark.parametrize(
    ("lang", "name", "nominative", "ending", "expected"),
    [
        ("ru", "Светлана", "а", "е", "Светлане"),
        ("ru", "Вероника", "а", "ой", "Вероникой"),
        ("ru", "Вершинину", "ину", "иным", "Вершининым"),
        (None, "Петровский", "ский", "скому", "Петровскому"),
        ("pl", "Kowalski", "ski", "skiej", "Kowalskiej"),
        ("pl", "Anna", "na", "ną", "Anną"),
        ("cs", "Dvořák", "", "ovi", "Dvořákovi"),
        ("fi", "Virtanen", "nen", "selle", "Virtaselle"),
    ],
)
def test_a_name_is_restored_in_another_case(run, lang, name, nominative, ending, expected):
    result = run(f"[PERSON {name}]", lang)
    assert result.text.endswith(nominative)
    reply = f"- {result.text.removesuffix(nominative)}{ending}, {result.text}!"
    assert restore(reply, result) == f"- {expected}, {name}!"


def test_an_ending_is_spelled_as_its_name_needs(run):
    for name in ("Ольги", "Светланы"):
        result = run(f"[PERSON {name}]", "ru")
        assert (
            re.fullmatch(".+(?:[гкхжчшщ]и|[^гкхжчшщ]ы)", result.text)
            and restore(f"у {result.text}", result) == f"у {name}"
        )


@pytest.mark.parametrize(
    ("lang", "place", "case", "expected"), [("ru", "Минск", 2, "Минске"), ("fi", "Suomessa", 3, "Suomesta")]
)
def test_a_place_is_restored_in_another_case(run, lang, place, case, expected):
    result = run(f"[LOCATION {place}]", lang)
    [surrogate] = (made.surrogate for made in result._trail.assignments)
    restored = restore(f"- {decline(surrogate, case, lang)}", result)
    # The genitive of Казань is also its locative, and the first case that fits counts.
    is_ambiguous = decline(surrogate, case, lang) == decline(surrogate, 1, lang)
    assert restored == f"- {decline(place, 1, lang) if is_ambiguous else expected}"


@pytest.mark.parametrize(
    ("lang", "label", "name", "found", "other"),
    [
        ("ko", "LOCATION", "강남구", "에서", "는"),
        ("ko", "ORG", "한빛대학교", "와", "로"),
        ("tr", "ORG", "Gazi Okulu", "'nda", "'na"),
    ],
)
def test_a_value_is_restored_with_another_particle(run, lang, label, name, found, other):
    result = run(f"[{label} {name}{found}]", lang)
    assert restore(result.text.removesuffix(found) + other, result) == name + other


def test_a_form_is_not_restored_in_lower_case_or_where_it_is_another_surrogate(replace):
    assert {"Александр", "Александра"} <= {name for p in lexicon(Lang("ru", "RU")).pools.values() for name in p}
    keys = (f"{number:032x}" for number in range(0x1234567, 0x1235567))
    results = (replace("[PERSON Роман]", Anonymizer(detectors=[], key=key), lang="ru") for key in keys)
    result = next(result for result in results if result.text == "Александр")
    assert restore("Александром, александром, Александра", result) == "Романом, александром, Александра"


def test_a_korean_name_is_restored_if_it_was_found_with_and_without_a_particle(run):
    result = run("[PERSON 김민수], [PERSON 김민수입니다]", "ko")
    assert restore(f"{new(result)[0]} OK", result) == "김민수 OK"


def test_a_town_that_stands_for_a_place_and_for_an_institution_is_left_alone(replace):
    keys = (f"{number:032x}" for number in range(0x1234567, 0x1235567))
    results = (
        replace("[LOCATION Vézac], Hôpital [ORG Tenon]", Anonymizer(detectors=[], key=key), lang="fr") for key in keys
    )
    result = next(result for result in results if len(set(new(result))) == 1)
    assert restore(f"- {new(result)[0]}", result) == f"- {new(result)[0]}"
