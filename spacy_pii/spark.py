"""Anonymise a column of a Spark DataFrame. Needs the extra ``[spark]``."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import pandas as pd
from pyspark import cloudpickle
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.types import IntegralType, StringType

from spacy_pii.engine.core import Engine
from spacy_pii.errors import SettingError
from spacy_pii.settings import Settings

__all__ = ["anonymize_column"]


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
    if key is None:
        raise SettingError("Spark needs an explicit `key`: each worker would draw other surrogates without one.")
    if settings.get("vault") is not None:
        raise SettingError("A vault is a file on one machine, so Spark's workers cannot share it.")
    known = dict(known_columns or {})
    # A wrong setting fails here, and not in every task.
    validated = Settings(key=key, **settings)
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
