"""Anonymise a Spark DataFrame, or one of its columns. Needs the extra ``[spark]``."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark import cloudpickle
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import IntegralType, StringType

from spacy_pii.engine.core import Engine
from spacy_pii.errors import SettingError
from spacy_pii.formats.arrow import ArrowTable
from spacy_pii.objects.running import TableRun
from spacy_pii.settings import Settings

__all__ = ["anonymize_column", "anonymize_table"]


def anonymize_table(
    frame: DataFrame, *, key: str, policy: Any, name: str = "", tenant: str | None = None, **settings: Any
) -> DataFrame:
    """Treat every column as the plan in `policy` says. `name` is that of a table in it.

    `settings` are those of `Anonymizer`.
    """
    validated = _settings(key, {"policy": policy, **settings})
    if not validated.policy.tables:
        raise SettingError("`policy` must be a plan, so that all workers decide alike. Make one with `spacy-pii plan`.")
    run = TableRun(Engine(validated), name, tenant=tenant)
    table = ArrowTable(frame.limit(0).toArrow().schema, run.is_exempt)
    header = table.header()
    run.decide([header])  # an unknown column fails here, and not in every task
    edits = run.edits(header)
    new_schema = from_arrow_schema(table.new_schema(header, edits, run.is_dropped), prefer_timestamp_ntz=True)
    packed, names = cloudpickle.dumps(validated), frame.columns

    def anonymize(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        run = TableRun(_engine(packed), name, tenant=tenant)
        run.decide([header])
        for batch in (batch.rename_columns(names) for batch in batches):
            table = ArrowTable(batch.schema, run.is_exempt)
            edited = [(record, run.edits(record)) for record in table.records(batch, 1)]
            yield table.new_batch(batch, edited, table.new_schema(header, edits, run.is_dropped), run.is_dropped)

    # mapInArrow would read a dot in a column's name as a step into a struct.
    return frame.toDF(*(f"c{number}" for number in range(len(names)))).mapInArrow(anonymize, new_schema)


def anonymize_column(
    frame: DataFrame,
    column: str,
    *,
    key: str,
    output: str | None = None,
    tenant: str | None = None,
    lang_column: str | None = None,
    subject_column: str | None = None,
    known_columns: Mapping[str, str] | None = None,
    **settings: Any,
) -> DataFrame:
    """Replace the text in `column`, or put the new text in `output`. Nulls stay null, and other columns stay.

    `known_columns` maps a column to the label of its values, and `settings` are those of `Anonymizer`.
    """
    known = dict(known_columns or {})
    # A wrong setting fails here, and not in every task.
    validated = _settings(key, settings)
    Engine(validated).anonymize("", tenant=tenant, known={label: [] for label in known.values()})
    # The key travels inside the function. As an argument or in Spark's configuration, it would show in the UI.
    packed = cloudpickle.dumps(validated)

    def anonymize(*columns: pd.Series) -> pd.Series:
        engine, new = _engine(packed), []
        for row in zip(*columns, strict=True):
            text, lang, subject, *values = (cell if isinstance(cell, str) else None for cell in row)  # null may be nan
            listed: dict[str, list[str]] = {}
            for label, value in zip(known.values(), values, strict=True):
                listed.setdefault(label, []).append(value or "")
            inputs = {"lang": _filled(lang), "subject": _filled(subject), "tenant": tenant}
            new.append(None if text is None else engine.anonymize(text, known=listed, **inputs).text)
        return pd.Series(new, dtype=object)

    arguments = [
        _column(frame, column, StringType),
        _column(frame, lang_column, StringType),
        _column(frame, subject_column, StringType, IntegralType),
        *(_column(frame, name, StringType, IntegralType) for name in known),
    ]
    udf = functions.pandas_udf(anonymize, StringType())  # type: ignore[call-overload]  # the stubs lack this form
    return frame.withColumn(output or column, udf(*arguments))


def _settings(key: str, settings: Mapping[str, Any]) -> Settings:
    if key is None:
        raise SettingError("Spark needs an explicit `key`: each worker would draw other surrogates without one.")
    if settings.get("vault") is not None:
        raise SettingError("A vault is a file on one machine, so Spark's workers cannot share it.")
    return Settings(key=key, **settings)


@lru_cache(maxsize=4)
def _engine(packed: bytes) -> Engine:
    """Spark reuses its Python workers but sends the function anew with each task, so the model is kept here."""
    return Engine(cloudpickle.loads(packed))


def _column(frame: DataFrame, name: str | None, *types: type) -> Column:
    """A column as strings, since pandas turns whole numbers into floats beside a null."""
    if name is None:
        return functions.lit(None).cast("string")
    if frame.columns.count(name) != 1:
        raise SettingError(f"The DataFrame needs exactly one column named {name}. It has: {', '.join(frame.columns)}.")
    if not isinstance(found := frame.schema[name].dataType, types):
        raise SettingError(f"The column {name} holds {found.simpleString()}. Cast it to string first.")
    return frame["`" + name.replace("`", "``") + "`"].cast("string")


def _filled(cell: str | None) -> str | None:
    return cell if cell and not cell.isspace() else None
