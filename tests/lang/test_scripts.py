"""Guessing a language, and values in scripts other than Latin."""

import re
import warnings

import pytest

from spacy_pii import Anonymizer, Finding, load, restore
from spacy_pii.lang import parse_lang

KEY = "0123456789abcdef" * 2
BY_31 = {"date_shift": (31, 31)}
FRENCH = "Nous avons bien reçu votre lettre du [DATE 03/05/2021], que [PERSON Odile Varga] a signée hier."
pytestmark = pytest.mark.filterwarnings("ignore:A text looks like")


def new(result):
    return [finding.replacement for finding in result.findings]


def test_other_codes_for_a_language():
    tags = ["no", "zh-Hant", "zh_hans", "zh-Hant-TW", "pt"]
    assert [str(parse_lang(tag)) for tag in tags] == ["nb-NO", "zh-TW", "zh-CN", "zh-TW", "pt-BR"]


def test_a_guess_decides_the_order_of_a_date_and_not_the_name(replace):
    [name] = new(replace("[PERSON Odile Varga]"))
    assert new(replace(FRENCH, **BY_31)) == ["03/06/2021", name]
    assert new(replace(FRENCH, lang="en", **BY_31)) == ["04/05/2021", name]
    assert new(replace(FRENCH, locale="auto")) == new(replace(FRENCH, lang="fr")) != new(replace(FRENCH))


def test_another_language_is_mentioned_once(replace):
    anonymizer = Anonymizer(detectors=[], key=KEY)
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        for _ in range(3):
            replace(FRENCH, anonymizer)
        replace(FRENCH, lang="fr"), replace(FRENCH, locale="en-GB")
    assert ["looks like French" in str(warning.message) for warning in said] == [True]


@pytest.mark.parametrize(
    ("name", "letters"),
    [
        ("Анна Вершинина", "[а-яё ]"),
        ("Ελένη Βλάχου", "[ά-ώ ]"),
        ("欧阳晓燕", "[\u4e00-\u9fff]"),
        ("김하윤", "[가-힣]"),
        ("ليلى الحداد", "[\u0621-\u064a ]"),
        ("मीरा कुलकर्णी", "[\u0900-\u097f ]"),
    ],
)
def test_a_name_keeps_its_script_in_english_text(replace, name, letters):
    [surrogate] = new(replace(f"Please ask [PERSON {name}] about it."))
    assert re.fullmatch(f"(?i){letters}+", surrogate) and not set(surrogate.split()) & set(name.split())


def test_a_latin_name_stays_latin_under_another_locale(replace):
    assert new(replace("[PERSON Odile Varga]", lang="ru")) == new(replace("[PERSON Odile Varga]", lang="en"))


@pytest.mark.parametrize(
    ("lang", "stem", "endings"),
    [
        ("ru", "Вершин", ["ин", "ину", "иным", "иной"]),
        ("pl", "Zawadzkow", ["ski", "skiego", "skiej"]),
        ("fi", "Turu", ["nen", "selle"]),
        ("tr", "Baltacı", ["", "'nın"]),
    ],
)
def test_case_endings_survive_on_one_surrogate(replace, lang, stem, endings):
    forms = [new(replace(f"[PERSON {stem}{ending}]", lang=lang))[0] for ending in endings]
    assert all(form.endswith(ending) for form, ending in zip(forms, endings, strict=True))
    assert len({form.removesuffix(ending) for form, ending in zip(forms, endings, strict=True)}) == 1
    assert stem not in forms[0]


def test_a_surname_without_spaces_is_the_same_alone_and_keeps_its_title(replace):
    full, titled, spaced = new(replace("[PERSON 山田太郎]、[PERSON 山田さん]、[PERSON 山田 太郎]", lang="ja"))
    assert titled.endswith("さん") and full.startswith(titled[:-2]) and spaced.replace(" ", "") == full


@pytest.mark.parametrize(
    ("old", "moved"),
    [
        ("2021年5月3日", "2021年6月3日"),
        ("二〇二一年十二月五日", "2022年1月5日"),
        ("2021년 05월 03일", "2021년 06월 03일"),
        ("令和3年12月20日 10時30分", "令和4年1月20日 10時30分"),
        ("5月3日(月)", "6月3日"),
        ("3 мая 2021 года", "3 июня 2021 года"),
        ("3 maggio 2021", "3 giugno 2021"),
        ("٣ مايو ٢٠٢١", "٣ يونيو ٢٠٢١"),
        ("3 मई 2021", "3 जून 2021"),
    ],
)
def test_a_date_moves_in_its_own_language_without_a_guess(replace, old, moved):
    assert new(replace(f"[DATE {old}]", **BY_31)) == [moved]


def test_a_place_and_a_firm_keep_their_types(replace):
    address, firm = new(replace("[ADDRESS 绍兴市越城区柳桥路88号]，[ORG 锦川贸易有限公司]", lang="zh"))
    assert re.fullmatch(r"..+市..区..路\d\d号", address) and not re.search("绍兴|越城|柳桥|88", address)
    assert firm.endswith("贸易有限公司") and "锦川" not in firm


@pytest.mark.parametrize(
    ("lang", "text", "found"),
    [
        ("zh", "患者35岁，电话是13812345678，病历号：482917。", ["35", "13812345678", "482917"]),
        ("ja", "2021年5月3日に4,200円を支払いました。", ["2021年5月3日", "4,200円"]),
        ("ko", "전화번호는 010-4829-1735입니다.", ["010-4829-1735"]),
        ("ar", "رقم الهاتف: ٠٥٠٤٨٢٩١٧٣", ["٠٥٠٤٨٢٩١٧٣"]),
        ("cs", "rodné číslo 710319/2745", ["710319/2745"]),
    ],
)
def test_rules_read_cues_and_forms_without_spaces(lang, text, found):
    assert [text[slice(*f.span)] for f in Anonymizer(detectors=["rules"]).detect(text, lang=lang)] == found
    assert len(load(lang, detectors=["rules"], key=KEY)(text)._.pii) == len(found)


def test_a_name_is_restored_inside_a_run_of_characters(replace):
    result = replace("请联系[PERSON 欧阳晓燕]。", lang="zh")
    assert restore(f"我已经通知{new(result)[0]}女士了", result) == "我已经通知欧阳晓燕女士了"


@pytest.mark.parametrize(
    ("label", "name", "particle"),
    [
        ("LOCATION", "미국", "의"),
        ("LOCATION", "한내골", "에서는"),
        ("ORG", "한빛대학교", "와"),
        ("PERSON", "민수", "에게"),
    ],
)
def test_a_korean_particle_stays_after_the_surrogate(label, name, particle):
    anonymizer = Anonymizer(detectors=[], key="0123456789abcdef" * 2, lang="ko")
    bare, inflected = (
        anonymizer.replace(text, [Finding(0, len(text), label)]).text for text in (name, name + particle)
    )
    assert bare != name
    assert inflected == bare + particle


@pytest.mark.parametrize(("lang", "name", "ending"), [("ko", "김민수", "입니다"), ("zh", "王小明", "先生")])
def test_a_full_name_is_restored_without_the_ending_that_it_was_found_with(replace, lang, name, ending):
    result = replace(f"[PERSON {name}{ending}]", lang=lang)
    assert result.text.endswith(ending)
    assert restore(f"{result.text.removesuffix(ending)} OK", result) == f"{name} OK"
