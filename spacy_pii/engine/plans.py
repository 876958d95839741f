"""Decide the columns of a run's tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from spacy_pii.cells import Cell, Table
from spacy_pii.detect.fields.context import Context
from spacy_pii.detect.fields.roles import Fields
from spacy_pii.engine.core import Engine

SAMPLE_RECORDS = 1000


class Plan(NamedTuple):
    tables: dict[str, Table]


def decide(engine: Engine, samples: Mapping[str, Iterable[Sequence[Cell]]], fields: Fields, given: Context) -> Plan:
    return Plan(dict.fromkeys(samples, Table()))
