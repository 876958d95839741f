"""`anonymize_frame`: a pandas DataFrame as a table. Its index counts as columns, unless it only numbers the rows."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from spacy_pii.cells import FieldPath
from spacy_pii.engine.core import Engine
from spacy_pii.errors import InputError
from spacy_pii.formats.json_records import MAX_DEPTH
from spacy_pii.formats.records import Record
from spacy_pii.formats.typed_rows import Reader, Visit, Writer, does_not_fit
from spacy_pii.objects.running import TableRun

_BATCH_ROWS = 1000


def anonymize_frame(engine: Engine, frame: Any, name: str, **inputs: Any) -> pd.DataFrame:
    """`inputs` are those of `TableRun`."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"`anonymize_frame` takes a pandas DataFrame, not {type(frame).__name__}.")
    run, index = TableRun(engine, name, **inputs), frame.index
    is_numbering = index.nlevels == 1 and index.name is None and pd.api.types.is_integer_dtype(index.dtype)
    levels = [] if is_numbering else [index.get_level_values(level) for level in range(index.nlevels)]
    labels = [*(level.name for level in levels), *frame.columns]
    arrays = [*(level.array for level in levels), *(column.array for _, column in frame.items())]
    paths = [_path(label, number) for number, label in enumerate(labels, 1)]

    reader = Reader(run.is_exempt)
    _new_labels(labels, paths, reader)
    header = reader.record(0)
    run.decide(chain([header], (record for _, record in _rows(arrays, paths, run))))
    labels = _new_labels(labels, paths, Writer(header, run.edits(header)))

    changed: list[dict[int, Any]] = [{} for _ in arrays]
    for number, (row, record) in enumerate(_rows(arrays, paths, run)):
        writer = Writer(record, run.edits(record), run.is_dropped)
        for value, path, changes in zip(row, paths, changed, strict=True):
            before, new = writer.changes, _walk(value, path, writer)
            if writer.changes > before or isinstance(value, dict | list | np.ndarray):  # share nothing with the input
                changes[number] = new

    new = {i: _new_array(arrays[i], changed[i], path, run) for i, path in enumerate(paths) if not run.is_dropped(path)}
    kept_levels = [pd.Index(new.pop(i), name=labels[i]) for i in range(len(levels)) if i in new]
    if len(kept_levels) > 1:
        index = pd.MultiIndex.from_arrays(kept_levels)
    elif levels:
        index = kept_levels[0] if kept_levels else pd.RangeIndex(len(frame))
    result = pd.DataFrame(new, index=pd.RangeIndex(len(frame)))
    axis_names = [None if name and engine.detect(str(name)) else name for name in frame.columns.names]
    result.index, names = index, [labels[i] for i in new]
    if frame.columns.nlevels > 1:
        result.columns = pd.MultiIndex.from_tuples(names, names=axis_names)
    else:
        is_same = names == list(frame.columns) and frame.columns.dtype != "category"  # which may hold other labels
        result.columns = (frame.columns if is_same else pd.Index(names)).set_names(axis_names)
    return result


def _path(label: Any, number: int) -> FieldPath:
    parts = [str(part).strip() for part in (label if isinstance(label, tuple) else [label]) if part is not None]
    return tuple(filter(None, parts)) or (f"column {number}",)


def _new_labels(labels: list[Any], paths: list[FieldPath], visit: Visit) -> list[Any]:
    def new_part(part: Any, path: FieldPath) -> Any:
        return _walk(part, path, lambda value, path, kind="name": visit(value, path, "name"))

    return [
        tuple(new_part(part, path[:depth]) for depth, part in enumerate(label, 1))
        if isinstance(label, tuple)
        else new_part(label, path)
        for label, path in zip(labels, paths, strict=True)
    ]


def _rows(arrays: list[Any], paths: list[FieldPath], run: TableRun) -> Iterator[tuple[tuple[Any, ...], Record]]:
    for start in range(0, len(arrays[0]) if arrays else 0, _BATCH_ROWS):
        columns = [list(array[start : start + _BATCH_ROWS]) for array in arrays]
        for number, row in enumerate(zip(*columns, strict=True), start + 1):
            reader = Reader(run.is_exempt)
            for value, path in zip(row, paths, strict=True):
                _walk(value, path, reader)
            yield row, reader.record(number)


def _walk(value: Any, path: FieldPath, visit: Visit) -> Any:
    if isinstance(value, str):
        return visit(value, path)
    if value is None or value is pd.NA or value is pd.NaT:
        return value
    if len(path) > MAX_DEPTH:
        raise InputError(f"The column {path[0]} is nested deeper than the limit of {MAX_DEPTH} levels.")
    if isinstance(value, Mapping):
        members = {}
        for key, item in value.items():
            new_key, new = visit(key, (*path, str(key)), "name"), _walk(item, (*path, str(key)), visit)
            if new_key is not None or key is None:
                members[new_key] = new
        return members
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        items = [_walk(item, (*path, i), visit) for i, item in enumerate(value)]
        if isinstance(value, np.ndarray):
            return np.array(items, dtype=None if value.dtype.kind in "US" else value.dtype)
        return next(kind for kind in (list, tuple, set, frozenset) if isinstance(value, kind))(items)
    if isinstance(value, np.datetime64 | np.timedelta64):
        return _walk(pd.array([value])[0], path, visit)
    if isinstance(value, pd.Period):
        start = visit(value.start_time, path)
        return None if start is None else pd.Period(start, value.freq)
    if isinstance(value, pd.Interval):  # a band is coarse already, unless its ends are dates
        ends = [_walk(end, path, visit) if isinstance(end, pd.Timestamp) else end for end in (value.left, value.right)]
        return None if None in ends else pd.Interval(*ends, value.closed)
    return visit(value.item() if isinstance(value, np.generic) else value, path)


def _new_array(array: Any, changes: dict[int, Any], path: FieldPath, run: TableRun) -> pd.Series:
    """Return a column with its changes, in its dtype."""
    if isinstance(array, pd.Categorical):
        unused = array.categories.difference(array.remove_unused_categories().categories, sort=False)
        if not changes:
            return pd.Series(array.remove_categories([c for c in unused if _changes(c, path, run)]), copy=True)
        values = _new_array(pd.array(array.astype(object), dtype=object), changes, path, run)
        in_order = values.iloc[np.argsort(array.codes, kind="stable")].dropna().unique()
        return values.astype(pd.CategoricalDtype(in_order.tolist(), array.ordered))
    dtype = array.dtype.numpy_dtype if type(array) is pd.arrays.NumpyExtensionArray else array.dtype
    if not changes:
        return pd.Series(array, dtype=dtype, copy=True)
    try:
        return pd.Series([changes.get(number, value) for number, value in enumerate(array)], dtype=dtype)
    except (ValueError, TypeError, OverflowError):  # these quote the value
        raise does_not_fit(path[0], dtype) from None


def _changes(value: Any, path: FieldPath, run: TableRun) -> bool:
    """Return whether a category that no row has would be replaced. Filtering a frame leaves such categories."""
    reader = Reader(run.is_exempt)
    try:
        _walk(value, path, reader)
        return any(run.edits(reader.record(0)))
    except InputError:
        return True
