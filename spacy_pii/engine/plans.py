"""Decide the columns of a run's tables from samples, or take them from a plan; and write such a plan."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from spacy_pii.cells import Cell, Column, Table, name_of
from spacy_pii.detect.cells import CellDetector
from spacy_pii.detect.columns.keys import Decisions, Keys, key_marks
from spacy_pii.detect.columns.kinds import decide_kind, label_alike, label_logins
from spacy_pii.detect.columns.orders import date_orders
from spacy_pii.detect.columns.samples import Sample, sample_columns
from spacy_pii.detect.columns.values import OPAQUE
from spacy_pii.detect.fields.context import Context
from spacy_pii.detect.fields.roles import Fields
from spacy_pii.engine.core import Engine
from spacy_pii.engine.records import TO_PLAN
from spacy_pii.errors import InputError
from spacy_pii.findings import is_prediction
from spacy_pii.settings.columns import write_column
from spacy_pii.settings.policy import FORMAT, Policy

SAMPLE_RECORDS = 1000


class Plan(NamedTuple):
    """Each table's decisions. `key_marks` holds sampled keys, for `find_keys`, and must never be shown."""

    tables: dict[str, Table]
    key_marks: frozenset[str] = frozenset()


def table_name(path: PurePath) -> str:
    """Return the table of a file. Files whose names differ only in a date or an id are parts of one table.

    >>> [table_name(PurePath(name)) for name in ("Visits_2024-05.csv", "labs/4711.json", "wave2.csv")]
    ['visits', 'labs', 'wave2']
    """
    parts = (
        re.sub(r"\d{3}[\d_.-]*|(?<![^\W_])\d+", "", OPAQUE.sub("", part)) for part in (*path.parent.parts, path.stem)
    )
    return "/".join(filter(None, (name_of((part,)).strip(" _.-") for part in parts)))


def decide(
    engine: Engine,
    records: Mapping[str, Iterable[Sequence[Cell]]],
    fields: Fields,
    given: Context,
    *,
    is_draft: bool = False,
    is_one_case: bool = False,
) -> Plan:
    """Decide each table's columns from its first records. Only a draft may leave a column undecided.

    The tables of one case get no subject, so that their dates move as those in its letters do.
    """
    samples = {name: sample_columns(name, islice(each, SAMPLE_RECORDS + 1)) for name, each in records.items()}
    policy = engine.settings.policy
    if policy.tables:
        engine.detector.known({c.label: [] for columns in policy.tables.values() for c in columns.values() if c.label})
        tables = {name: _planned(name, columns, policy, fields) for name, columns in samples.items()}
        decided = {
            s: c for table, each in samples.items() for n, s in each.items() if (c := tables[table].columns.get(n))
        }
        return Plan(tables, key_marks(decided))
    decided = _decide(engine, samples, fields, given, is_one_case)
    detector, tables = CellDetector(engine.detector, fields), {}
    for name, columns in samples.items():
        table = Table({column: decided[sample] for column, sample in columns.items()})
        shown = detector.personal_names([sample.keys for sample in columns.values()], table, given)
        tables[name] = table._replace(shown=shown)
    plan = Plan(tables, key_marks(decided))
    for name, column, reason in () if is_draft else undecided(engine, plan, given):
        raise InputError(f"The column {column} of {name} cannot be decided: {reason}. {TO_PLAN}")
    return plan


def _decide(
    engine: Engine, samples: dict[str, dict[str, Sample]], fields: Fields, given: Context, is_one_case: bool
) -> Decisions:
    decided: Decisions = {}
    for columns in samples.values():
        codes = [sample for sample in columns.values() if sample.heading.is_code]
        for sample in columns.values():
            decided[sample] = _by_role(sample, fields) or decide_kind(sample, codes, engine.detector)
    decided |= label_alike(decided)
    decided |= label_logins(decided)
    keys = Keys(dict(decided))
    decided |= keys.replaced()
    if not fields.lang:
        decided |= date_orders(
            decided, engine.detector.language("", given.lang) if given.lang else engine.settings.lang
        )
    if not (is_one_case or given.subject or fields.subject or engine.settings.policy.keeps_one_offset):
        decided |= keys.subjects()
    if not fields.subject:
        decided |= keys.padded(decided)
    return decided | {
        s: Column("subject", reason="you named it") for s in decided if name_of(s.keys) == fields.subject_name
    }


def _by_role(sample: Sample, fields: Fields) -> Column | None:
    name, role = name_of(sample.keys), fields.role(sample.keys)
    label = "ID" if name == fields.subject_name else fields.known_labels.get(name)
    if role == "keep" or role == "drop":
        return Column(role, reason="you named it")
    if label == "ID":
        return Column("key", reason="you named it")
    return Column("personal", label, reason="you named it") if label else None


def _planned(name: str, columns: dict[str, Sample], policy: Policy, fields: Fields) -> Table:
    """The plan's table of this name. A file may be named differently each month, so else the one most like it."""

    def likeness(planned: str) -> tuple[bool, bool, int, int]:
        known = policy.tables[planned].keys()
        is_namesake = planned.rpartition("/")[2] == name.rpartition("/")[2]
        return planned == name, is_namesake, len(known & columns.keys()), -len(known)

    planned = dict(policy.tables[max(policy.tables, key=likeness)])
    for column, sample in columns.items():  # options win over the plan
        if column in fields.named or fields.role(sample.keys) in ("keep", "drop"):
            is_examined = column in planned and planned[column].kind not in ("keep", "drop")
            planned[column] = _by_role(sample, fields) or (planned[column] if is_examined else Column("text"))
    return Table(planned, is_planned=True)


def shown_columns(table: Table) -> dict[str, Column]:
    """Return the decisions under names that hold no data. Columns that then share a name are free text."""
    columns: dict[str, Column] = {}
    for name, column in table.columns.items():
        shown = table.shown.get(name, name)
        columns[shown] = column if columns.get(shown, column) == column else Column("text", reason="the values vary")
    return columns


def shown_tables(engine: Engine, plan: Plan, given: Context) -> Iterator[tuple[str, dict[str, Column]]]:
    """Yield each table's name and decisions. A name that is personal, as a file's may be, gives way to a number."""
    for number, (name, table) in enumerate(plan.tables.items(), 1):
        if table.columns:
            words = re.sub(r"[\W_]+", " ", name)
            found = (f for view in (name, words, words.title()) for f in engine.detect(view, known=given.known))
            is_personal = any(f.label == "PERSON" or not is_prediction(f) for f in found)
            yield (f"table {number}" if is_personal or not name else name), shown_columns(table)


def undecided(engine: Engine, plan: Plan, given: Context) -> Iterator[tuple[str, str, str]]:
    """Yield the table, the name and the reason of each column that the data could not settle."""
    if any(column.kind == "undecided" for table in plan.tables.values() for column in table.columns.values()):
        for table, columns in shown_tables(engine, plan, given):
            yield from ((table, name, column.reason) for name, column in columns.items() if column.kind == "undecided")


def write_plan(engine: Engine, plan: Plan, fields: Fields, given: Context) -> str:
    """Return a plan as a policy file, with the reason for each decision and no value from the data."""
    lines = [f"format = {FORMAT}"]
    if preset := engine.settings.policy.preset:
        lines.append(f"extends = {_quoted(preset)}")
    roles = {**fields.known, **({fields.lang: "lang"} if fields.lang else {})}
    if roles:
        dropped = {name: " drop" * fields.is_dropped((name,)) for name in roles}
        lines += ["", "[fields]", *(f"{_key(name)} = {_quoted(role + dropped[name])}" for name, role in roles.items())]
    for table, columns in shown_tables(engine, plan, given):
        lines += ["", f"[tables.{_key(table)}]"]
        lines += (f"{_key(name)} = {_quoted(write_column(c))}  # {c.reason}" for name, c in columns.items())
    return "\n".join(lines) + "\n"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _quoted(name)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")
