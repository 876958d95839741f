"""Invented values for training text. Unlike surrogates, they aim at the widest variety and need no key."""

import re
import string
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache
from random import Random

from babel.dates import format_date
from faker import Faker

from spacy_pii.gold.labelled import Labelled

_HOME = {
    "en": ("en_US", "en_US", "en_GB", "en_IE", "en_IN", "en_NZ", "en_CA", "en_AU"),
    "de": ("de_DE", "de_DE", "de_AT", "de_CH"),
    "es": ("es_ES", "es_ES", "es_MX", "es_CO", "es_AR", "es_CL"),
    "fr": ("fr_FR", "fr_FR", "fr_CA", "fr_CH"),
    "nl": ("nl_NL", "nl_BE"),
    "pt": ("pt_BR", "pt_PT"),
    "nb": ("no_NO",),
    **{name[:2]: (name,) for name in ("sv_SE", "cs_CZ", "da_DK", "fi_FI", "hr_HR", "hu_HU", "id_ID", "it_IT")},
    **{name[:2]: (name,) for name in ("no_NO", "pl_PL", "ro_RO", "sk_SK", "tr_TR")},
}
_ABROAD = (*(locales[0] for locales in _HOME.values()), "pt_PT", "sl_SI", "en_IN")
#: The languages that are not written in Latin letters.
OTHER_SCRIPTS = {
    "zh": ("zh_CN", "zh_TW"),
    "ar": ("ar_SA", "ar_AA"),
    **{name[:2]: (name,) for name in ("el_GR", "ru_RU", "uk_UA", "ja_JP", "ko_KR", "hi_IN")},
}
# These locales have names in Latin letters, but no streets or towns of their own.
_NAMES_ONLY = (
    *("en_KE", "en_NG", "en_PK", "en_TH", "et_EE", "fr_DZ", "ga_IE", "is_IS", "lt_LT", "lv_LV", "sw"),
    *("tw_GH", "uz_UZ", "yo_NG", "zu_ZA", "ja_JP", "zh_CN", "ru_RU"),
)
# Faker has few of these in Latin letters, and many are also ordinary words.
_EAST_ASIAN_SURNAMES = """
    An Bae Baek Bui Cao Cha Chan Cheung Cho Choi Chow Chu Dang Ding Do Du Duong Fan Fu Go Gu Ha Han He Ho Hong Hu Huynh
    Im Jang Jin Jo Jung Kang Kim Ko Koh Kwok Kwon Lai Lam Lau Le Lee Li Lim Lin Lo Long Lu Ly Ma Min Mo Moon Na Nam Ng
    Ngo Nguyen No Oh Ong Pan Park Pham Phan Ryu Seo Shin So Son Song Su Sun Tan Tang To Tong Tran Vo Vu Woo Wu Xu Ye Yi
    Yoo Yoon You Yu
"""
_DATE_FORMATS = (
    *("short", "medium", "long", "long", "d MMMM y", "d MMM y", "dd.MM.y", "d.M.yy", "dd/MM/y", "M/d/y", "MM/dd/yy"),
    *("y-MM-dd", "dd-MM-y", "dd-MMM-y", "ddMMMy", "y/MM/dd", "dd MM y"),
)
_FAKER_METHODS = {
    "ORG": ("company",),
    "LOCATION": ("city", "city", "city", "country"),
    "ADDRESS": ("street_address", "street_address", "street_address", "street_name"),
    "POSTCODE": ("postcode",),
    "EMAIL": ("free_email", "company_email"),
    "PHONE": ("phone_number",),
    "URL": ("url", "uri"),
    "IP": ("ipv4", "ipv4", "ipv6"),
    "IBAN": ("iban",),
    "CARD": ("credit_card_number",),
    "USERNAME": ("user_name",),
    "SECRET": ("password",),
}
_NAME_WORD = re.compile(r"[^\W\d_]+")
_OTHER_LETTER = re.compile(r"[Ͱ-ॿ぀-힣]")


@cache
def _faker(locale: str) -> Faker:
    return Faker(locale, use_weighting=False)


class Values:
    """Draws values from Faker, and from those that the given passages mark."""

    def __init__(self, passages: Iterable[Labelled], seed: int) -> None:
        self.random = Random(seed)
        Faker.seed(seed)
        marked = defaultdict(set)
        for passage in passages:
            for span in passage.spans:
                marked[span.label, passage.lang or "en"].add(passage.text[span.start : span.end])
        self._marked = {key: sorted(values) for key, values in marked.items()}

    def new(self, label: str, lang: str) -> str:
        """Any value of a label."""
        random = self.random
        match label:
            case "PERSON":
                return self._name_like(random.choice(["Aa Bb"] * 6 + ["Aa", "Aa B. Cc", "BB, Aa", "A. Bb"]), lang)
            case "DATE":
                day = date(1930, 1, 1) + timedelta(
                    random.choice([random.randrange(36500), random.randrange(29000, 36500)])
                )
                locale = random.choice(_HOME[lang]).replace("no_", "nb_")  # Babel's name for Faker's no_NO
                return format_date(day, random.choice(_DATE_FORMATS), locale)
            case "AGE":
                return str(random.randrange(1, 100))
            case "SECRET" if random.random() < 0.2:
                return random.choice("  -").join(_faker(_HOME[lang][0]).words(random.randint(3, 5)))
            case "ID":
                groups = ["?" * random.randint(1, 3)] * (random.random() < 0.5)
                groups += ["#" * random.randint(3, 7) for _ in range(random.randint(1, 2))] + ["#"]
                shape = random.choice(["", "", "-", "-", "/", " ", "."]).join(groups[:-1]) + "#"
                return _faker("en_US").bothify(shape, letters=string.ascii_uppercase)
            case "MONEY":
                return _faker(random.choice(["en_US", "de_DE", "fr_FR", "nl_NL", "es_ES"])).pricetag()
        faker = _faker(random.choice(_HOME[lang] if random.random() < 0.6 else _ABROAD))
        return " ".join(getattr(faker, random.choice(_FAKER_METHODS[label]))().split())

    def like(self, value: str, label: str, lang: str) -> str:
        """A value that can stand where `value` stood, in its letter case."""
        if lang[:2] in OTHER_SCRIPTS and (_OTHER_LETTER.search(value) or label in ("DATE", "MONEY")):
            new = self._like_in_script(value, label, lang[:2])
        else:
            new = self._like(value, label, lang[:2] if lang[:2] in _HOME else "en")
        if label in ("PERSON", "ORG", "LOCATION", "ADDRESS") and len(value) > 4:
            return new.lower() if value.islower() else new.upper() if value.isupper() else new
        return new

    def _like(self, value: str, label: str, lang: str) -> str:
        chance = self.random.random()
        marked = self._marked.get((label, lang), [value])
        match label:
            case "PERSON":
                return self.random.choice(marked) if chance < 0.2 else self._name_like(value, lang)
            case "DATE":  # "in 2019" cannot become "in 3 May 2021"
                whole = len(re.findall(r"[^\W_]+", value)) > 2
                year = str(self.random.randrange(1940, 2032))
                return self.new(label, lang) if whole and chance < 0.6 else re.sub(r"\b(19|20)\d\d\b", year, value)
            case "AGE":
                return self.new(label, lang) if value.isdigit() else value
            case "ID" | "PHONE" | "POSTCODE" | "CARD" | "IBAN" | "SECRET":
                return self.new(label, lang) if chance < 0.4 and len(value) > 4 else self._other_digits(value)
            case "ORG":
                return self.new(label, lang) if chance < 0.15 else value if chance < 0.7 else self.random.choice(marked)
            case "LOCATION" if len(value) < 4:
                return value
        if label in _FAKER_METHODS and chance < 0.6:
            return self.new(label, lang)
        return self._other_digits(self.random.choice(marked))

    def _like_in_script(self, value: str, label: str, lang: str) -> str:
        chance, faker = self.random.random(), _faker(self.random.choice(OTHER_SCRIPTS[lang]))
        if label == "PERSON" and chance < 0.4:
            if lang in ("zh", "ja", "ko"):
                return faker.last_name() + " " * (" " in value) + faker.first_name() if len(value) > 2 else value
            return f"{faker.first_name()} {faker.last_name()}" if " " in value else faker.first_name()
        if label in ("PERSON", "ORG", "LOCATION", "ADDRESS"):
            return self._other_digits(self.random.choice(self._marked.get((label, lang), [value])))
        return value if label in ("DATE", "AGE") else self._other_digits(value)

    def _other_digits(self, value: str) -> str:
        return re.sub(r"(?<=\w)\d", lambda _: self.random.choice(string.digits), value)

    def _name_like(self, name: str, lang: str) -> str:
        """A name with the same initials, particles, capitals and punctuation."""
        random = self.random
        locale = random.choice(_HOME[lang] if random.random() < 0.5 else _ABROAD + _NAMES_ONLY)
        romanised = "romanized_" if locale in ("ja_JP", "zh_CN") else ""
        surname = random.choice(_EAST_ASIAN_SURNAMES.split()) if random.random() < 0.05 else ""

        def change(word: re.Match[str]) -> str:
            if len(word[0]) == 1:
                return random.choice(string.ascii_uppercase if word[0].isupper() else string.ascii_lowercase)
            if word[0].islower() and not name.islower():
                return word[0]
            alone = len(word[0]) == len(name)
            first = random.random() < 0.5 if alone else (word.start() == 0) != ("," in name)
            new: str = getattr(_faker(locale), f"{'first' if first else 'last'}_{romanised}name")()
            new = new if first else surname or new
            return new.upper() if word[0].isupper() else new.lower() if word[0].islower() else new

        return _NAME_WORD.sub(change, name)
