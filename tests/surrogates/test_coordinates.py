import re

import pytest

from spacy_pii import Anonymizer
from spacy_pii.keys import resolve_key
from spacy_pii.surrogates.coordinates import is_position, move

KEYS = [resolve_key(f"{n:032x}") for n in range(40)]


def degrees(angle):
    return sum(float(n.replace(",", ".")) / 60**i for i, n in enumerate(re.findall(r"[\d.,]+", angle)))


@pytest.mark.parametrize(
    "angle", ["47.620422", "-122.349", "50,9373", "89.9999", "179.999", "0.0010", "50°59'14.3\"N", "002° 21.132"]
)
def test_an_angle_moves_some_kilometres_and_stays_valid(angle):
    moved = [move(key, angle) for key in KEYS]
    assert is_position(angle) and len(set(moved)) > 10
    for new in moved:
        assert re.sub(r"\d+", "0", new) == re.sub(r"\d+", "0", angle)
        assert 0.018 < abs(degrees(new) - degrees(angle)) < 0.061
        assert degrees(new) <= (90 if degrees(angle) <= 90 else 180)


def test_a_lone_latitude_moves_as_it_does_in_a_pair():
    assert move(KEYS[0], "47.6204,-122.3493") == f"{move(KEYS[0], '47.6204')},{move(KEYS[0], '-122.3493')}"


@pytest.mark.parametrize("value", ["Paris", "Route 66", "75", "512.25"])
def test_other_places_are_no_position(value):
    assert not is_position(value)


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("A,4807.038,N,01131.000,E", r"A,48[01]\d\.\d{3},N,011[23]\d\.\d{3},E"),
        ("0x5bE1c7A94d02F83e6aB71c90D4e2f6A8137bC05d", "0x[0-9a-fA-F]{40}"),
        ("bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4", "bc1q[02-9ac-hj-np-z]{38}"),
    ],
)
def test_positions_and_wallets_keep_their_form(text, form):
    new = Anonymizer(detectors=["rules"], key="ab" * 16).anonymize(text).text
    assert new != text and re.fullmatch(form, new)
