"""Generated records: forms, JSON, logs and tables with invented values, grids of readings, and lone names."""

import json
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

from spacy_pii.distill.markup import parse
from spacy_pii.distill.values import Values
from spacy_pii.gold.labelled import Labelled
from spacy_pii.labels import CLASSES

Fields = list[tuple[str, str]]

_WARD_CODES = ("#", "1#", "2#", "1##", "3##", "#B", "#c", "C#", "E1#", "K2#", "N-#", "2.1#", "#-#", "III", "IV")
_WARD = ";".join(f"[[{code}|ID]]" for code in _WARD_CODES)
_RULES = (" ", " ", "\t", "    ", " | ", ";", " │ ", " ¦ ")


def records(count: int, values: Values) -> Iterator[Labelled]:
    """`count` records, half of them English."""
    words, random = _words(), values.random
    for number in range(count):
        lang = "en" if random.random() < 0.5 else random.choice(list(words["fields"]))
        fields = {label: names.split("|") for label, names in words["fields"][lang].items()}
        labels = random.sample([*fields, "PERSON", "PERSON", "ID", "ID"], random.randint(1, 5))
        columns = [(random.choice(fields[label]), label) for label in labels]
        columns += random.sample([pair.split("=") for pair in words["harmless"][lang].split("|")], random.randint(0, 3))
        if random.random() < 0.15:
            columns.append((random.choice(words["wards"][lang].split("|")), _WARD))
        random.shuffle(columns)
        rows = [
            [(name, _cell(kind, lang, values)) for name, kind in columns] for _ in range(random.choice([1, 1, 2, 3]))
        ]
        marked = random.choice([_form, _form, _json, _log, _table, _table])(rows, random)
        if (chance := random.random()) < 0.15:
            marked = _grid(words["readings"].split("|"), lang, values)
        elif chance < 0.3:
            marked = _envelope(lang, values)
        elif chance < 0.4:
            marked = _roster(words["readings"].split("|"), lang, values)
        yield Labelled(f"record:{number}", *parse(marked), lang=lang)


def names_alone(count: int, values: Values) -> Iterator[Labelled]:
    """Names with no context, as in a cell, a file's name or a host's, and the names of fields in the same forms.

    Real text has many short lines without PII, from which a model would else learn that no short line is a name.
    """
    words, random = _words(), values.random
    for number in range(count):
        lang = "en" if random.random() < 0.5 else random.choice(list(words["fields"]))
        plain = [pair.partition("=")[0] for pair in words["harmless"][lang].split("|")]
        plain += (name for names in words["fields"][lang].values() for name in names.split("|"))
        joint = random.choice(" " * 5 + "__-.")
        case = str.lower if random.random() < (0.15 if joint == " " else 0.7) else str
        is_name = random.random() < 0.75
        value = values.new("PERSON", lang) if is_name else random.choice(plain)
        value = case(value if joint == " " else joint.join(re.findall(r"\w+", value)))
        label = "USERNAME" if joint == "." and value.islower() else "PERSON"
        parts = [f"[[{value}|{label}]]" if is_name else value]
        if joint != " " and random.random() < 0.4:
            parts.insert(random.randint(0, 1), _key(random.choice(plain), joint))
        if joint != " " and random.random() < 0.2:
            parts.append(f"[[{random.randrange(10 ** random.randint(2, 7))}|IGNORE]]")
        yield Labelled(f"name:{number}", *parse(joint.join(parts)), lang=lang)


@cache
def _words() -> Any:
    return json.loads(files(__package__).joinpath("data/fields.json").read_text(encoding="utf-8"))


def _cell(kind: str, lang: str, values: Values) -> str:
    """A marked value of a label, or one of a field's choices, in which # is a digit."""
    if kind in CLASSES:
        return f"[[{values.new(kind, lang)}|{kind}]]"
    return "".join(str(values.random.randrange(10)) if c == "#" else c for c in values.random.choice(kind.split(";")))


def _key(name: str, joint: str) -> str:
    return name.lower().replace(".", "").replace(" ", joint)


def _form(rows: list[Fields], random: Random) -> str:
    colon, end = (
        random.choice([": ", ": ", " : ", ":", "\t", " ", ":\n", "    "]),
        random.choice(["\n", "\n", ", ", " | ", " ", " - "]),
    )
    return end.join(f"{name}{colon}{value}" for name, value in rows[0])


def _json(rows: list[Fields], random: Random) -> str:
    joint = random.choice(["_", ""])
    objects = [{_key(name, joint): value for name, value in row} for row in rows[:2]]
    separators = random.choice([(",", ":"), (", ", ": ")])
    return json.dumps(objects[0] if len(objects) == 1 else objects, ensure_ascii=False, separators=separators)


def _log(rows: list[Fields], random: Random) -> str:
    quote = random.choice(["", '"', "'"])
    return "\n".join(" ".join(f"{_key(name, '_')}={quote}{value}{quote}" for name, value in row) for row in rows[:2])


def _table(rows: list[Fields], random: Random) -> str:
    separator = random.choice([",", ",", ";", "\t", " | ", "|", "     "])
    return "\n".join(map(separator.join, [[name for name, _ in rows[0]], *([v for _, v in row] for row in rows)]))


def _envelope(lang: str, values: Values) -> str:
    order = ["PERSON", *values.random.choice([[], ["ORG"]]), "ADDRESS"]
    order += values.random.choice([["POSTCODE", "LOCATION"], ["LOCATION", "LOCATION", "POSTCODE"], ["LOCATION"]])
    order += values.random.sample(["PHONE", "EMAIL", "LOCATION"], values.random.randint(0, 2))
    return values.random.choice(["\n", "\n", ", ", " "]).join(_cell(label, lang, values) for label in order)


def _grid(readings: list[str], lang: str, values: Values) -> str:
    random = values.random
    width = random.randint(1, 6)
    dates = [[_cell("DATE", lang, values) for _ in range(width)]] * (random.random() < 0.2)
    return _figures(dates, random.sample(readings, random.randint(2, 6)), width, lang, random)


def _roster(readings: list[str], lang: str, values: Values) -> str:
    """Rows of figures that are headed by people, firms or places. Without these, no word in a grid is ever a name."""
    random = values.random
    width, label = random.randint(1, 5), random.choice(["PERSON", "PERSON", "PERSON", "PERSON", "ORG", "LOCATION"])
    header = [["", *random.sample(readings, width)]] * (random.random() < 0.5)
    names = [_cell(label, lang, values) for _ in range(random.randint(2, 5))]
    return _figures(header, names + random.sample(readings, random.randint(0, 1)), width, lang, random)


def _figures(header: list[list[str]], names: list[str], width: int, lang: str, random: Random) -> str:
    """A row of `width` figures for each name."""
    rule, point = random.choice(_RULES), "." if lang == "en" else random.choice(".,")
    layout = random.choice(["{0}", "{0}", "{0}", "{0}", "{0} %", "{0} ± {1}", "{0} ({1})"])
    rows = list(header)
    for name in names:
        size, digits = 10 ** random.uniform(0, 4), random.choice([0, 0, 1, 2])
        figures = (size * random.uniform(0.6, 1.5) for _ in range(width))
        cells = (layout.format(f"{figure:.{digits}f}", f"{figure / 20:.1f}") for figure in figures)
        rows.append([name, *(cell.replace(".", point) for cell in cells)])
    frame = [""] * (rule.strip() not in ("", ";") and random.random() < 0.6)
    return random.choice(["\n", "\n", " "]).join(rule.join([*frame, *row, *frame]).strip() for row in rows)
