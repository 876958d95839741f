import pickle

import pytest

from spacy_pii.errors import SettingError
from spacy_pii.settings import Settings

FULL = Settings(
    lang="de_at",
    key="ab" * 16,
    rules=[{"label": "BADGE", "pattern": "B-Oyelaran"}],
    allow="Oyelaran Ltd",
    deny=["Oyelaran"],
    mode="tag",
    policy="clinical",
    vault="vault.db",
    date_shift=[-9, -1],
)


def test_a_copy_and_a_pickle_keep_every_value():
    assert FULL.changed() == FULL == pickle.loads(pickle.dumps(FULL))
    assert (FULL.changed(threshold=0.2).threshold, FULL.threshold) == (0.2, 0.5)


def test_printing_shows_no_listed_value():
    assert "Oyelaran" not in repr(FULL) + str(FULL)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"treshold": 0.3}, "Unknown setting treshold. Valid settings: allow"),
        ({"vault": ["Oyelaran"]}, "`vault` is wrong"),
        ({"policy": {"date_shift": [0, 0]}}, "date_shift"),
    ],
)
def test_errors_are_ours_and_quote_no_value(values, message):
    with pytest.raises(SettingError, match=message) as error:
        Settings(**values)
    assert "Oyelaran" not in str(error.value)
