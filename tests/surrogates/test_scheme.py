"""Users link records by their surrogates. A change that fails a pin here belongs in a new scheme."""

import hashlib
import json
import random
import re
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path

import pytest

from spacy_pii.errors import SettingError
from spacy_pii.lang import REGIONS, Lang
from spacy_pii.lang.folders import BASE_LANGUAGES
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.tables import pool, states
from spacy_pii.settings import Settings

PINNED = json.loads(Path(__file__).with_name("scheme_1.json").read_text(encoding="utf-8"))
LOCALES = [Lang(code, region) for code in BASE_LANGUAGES for region in REGIONS[code]]


@pytest.mark.parametrize("lang", PINNED["surrogates"])
def test_scheme_1_is_pinned(drawn, lang):
    result = drawn(*PINNED["values"], lang=lang, tenant="clinic", subject="P-17")
    assert result.replacements == PINNED["surrogates"][lang]


def test_data_is_frozen():
    frozen = [file for file in files("spacy_pii.lang").glob("[a-z]*/*") if file.name != "language.toml"]
    texts = {f"{file.parent.name}/{file.name}": file.read_text(encoding="utf-8") for file in frozen}
    assert {name: hashlib.sha256(text.encode()).hexdigest()[:16] for name, text in texts.items()} == PINNED["data"]


def test_unknown_scheme():
    with pytest.raises(SettingError, match="scheme"):
        Settings(scheme=2)


def test_twelve_deliveries_keep_each_patients_id_name_and_offset(drawn):
    chance = random.Random(0)
    names = ["Margaret Oyelaran", "Tomasz Wexcombe", "Odile Brackenridge", "Reuben Asante", "Ottoline Varga"]
    seen = {name: set() for name in names}
    for month in range(1, 13):
        for name in chance.sample(names, len(names)):
            number, day = str(480_000 + names.index(name)), date(2021, month, 1) + timedelta(chance.randrange(28))
            doctor = chance.choice(["Fenella Drummond", "Casimir Oduya", "Leopold Whitaker"])
            items = ("PERSON", doctor), ("ID", number), ("PERSON", name), ("DATE", str(day))
            _, *same, new_day = drawn(*items, subject=number, known={"PERSON": [name]}).replacements
            seen[name].add((*same, date.fromisoformat(new_day) - day))
    assert all(len(versions) == 1 for versions in seen.values())
    assert all(len(set(column)) == len(names) for column in zip(*set().union(*seen.values()), strict=True))


@pytest.mark.parametrize("locale", LOCALES, ids=str)
def test_pools_are_safe_in_any_file(locale):
    names = [name for names in lexicon(locale).pools.values() for name in names]
    assert not {"Foley", "Parkinson", "Crohn", "May"} & set(names)
    assert locale.code != "en" or not {"Price", "Brown", "Hope", "Mark"} & set(names)
    others = [*pool("cities", str(locale)), *(state[0] for state in states(locale.code)[locale.region])]
    others += [entry for name in ("streets", "occupations", "facts") for entry in pool(name, locale.code)]
    assert [entry for entry in names + others if not re.fullmatch(r"[\w -]+", entry)] == []
    assert " ".join(names + others).encode("cp1252")
