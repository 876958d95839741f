"""Surrogates for coordinates: a valid position some kilometres away, written as the original is."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import partial

from spacy_pii.keys import Key
from spacy_pii.text.coordinates import ANGLE, RECEIVER_ANGLE

_ANGLE, _RECEIVER_ANGLE = re.compile(ANGLE), re.compile(rf"\A{RECEIVER_ANGLE}")
_AROUND_ANGLES = re.compile(r"[\W_NSEWO]*")
#: In millionths of a degree. A hundredth of a degree of latitude is 1.1 km.
_LEAST, _MOST = 20_000, 60_000


def is_position(value: str) -> bool:
    """Return whether a value is nothing but one or two angles, such as a latitude in a table's cell."""
    if _RECEIVER_ANGLE.fullmatch(value):
        return True
    angles = list(_ANGLE.finditer(value))
    fit = all(_degrees(angle) <= 180 and not angle[0].isdecimal() for angle in angles)
    return 0 < len(angles) <= 2 and fit and bool(_AROUND_ANGLES.fullmatch(_ANGLE.sub("", value)))


def move(key: Key, value: str) -> str:
    """Move each angle by a step that depends only on the key and on that angle, so a lone one moves as in a pair."""
    return (_RECEIVER_ANGLE if _RECEIVER_ANGLE.fullmatch(value) else _ANGLE).sub(partial(_moved, key), value)


def move_scaled(key: Key, value: str) -> str:
    """Move an angle that is written as a whole number of ten-millionths of a degree."""
    return str(int(Decimal(move(key, f"{Decimal(value).scaleb(-7):f}")).scaleb(7)))


def _parts(angle: re.Match[str]) -> dict[str, str]:
    return {name: part for name, part in angle.groupdict().items() if part}


def _degrees(angle: re.Match[str]) -> Fraction:
    parts = (Fraction(part.replace(",", ".")) / 60**i for i, part in enumerate(_parts(angle).values()))
    return sum(parts, Fraction())


def _moved(key: Key, angle: re.Match[str]) -> str:
    parts, old = _parts(angle), _degrees(angle)
    *_, last = parts
    decimals = len(re.sub(r"^\d+[.,]?", "", parts[last]))
    per_degree = 60 ** (len(parts) - 1) * 10**decimals
    draw, is_up = divmod(key.number("coordinates", str(old)), 2)
    step = max(1, (_LEAST + draw % (_MOST - _LEAST)) * per_degree // 1_000_000)
    units, limit = round(old * per_degree), (90 if old <= 90 else 180) * per_degree
    # The sign and the hemisphere stay, so the step turns round at the equator, a pole or the date line.
    units += step if units <= step or (is_up and units + step <= limit) else -step
    units, fraction = divmod(units, 10**decimals)
    new = angle[0]
    for name, part in reversed(parts.items()):
        units, whole = (0, units) if name == "degrees" else divmod(units, 60)
        width = len(re.split("[.,]", part)[0]) if part[0] == "0" or name != "degrees" else 1
        written = f"{whole:0{width}}" + (
            f"{part[-decimals - 1]}{fraction:0{decimals}}" if name == last and decimals else ""
        )
        if angle.re is _RECEIVER_ANGLE:
            written = written.zfill(len(part))
        new = new[: angle.start(name) - angle.start()] + written + new[angle.end(name) - angle.start() :]
    return new
