"""Batches of Apache Arrow as records, and back. Parquet and Spark both come this way."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from uuid import UUID

import pyarrow as pa
from pyarrow import compute, types

from spacy_pii.cells import FieldPath
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Edits
from spacy_pii.formats.json_records import Predicate
from spacy_pii.formats.records import Record
from spacy_pii.formats.typed_rows import Reader, Visit, Writer, does_not_fit

_FIELD_ID = b"PARQUET:field_id"
_LISTS = {
    pa.ListType: pa.list_,
    pa.LargeListType: pa.large_list,
    pa.ListViewType: pa.list_view,
    pa.LargeListViewType: pa.large_list_view,
}


class ArrowTable:
    """The rows of one schema. The names of its columns and nested fields are a header, and a map's keys are data."""

    def __init__(self, schema: pa.Schema, is_exempt: Predicate) -> None:
        self._schema, self._is_exempt = schema, is_exempt
        #: The values of each ordered dictionary, in their order.
        self._orders: dict[int, pa.Array] = {}

    def header(self) -> Record:
        reader = Reader(self._is_exempt)
        _fields(self._schema, (), reader, lambda path: False)
        return reader.record(0)

    def records(self, batch: pa.RecordBatch, first: int) -> Iterator[Record]:
        """Yield a record for each row, numbered from `first`."""
        columns = self._columns(batch)
        for row in range(batch.num_rows):
            reader = Reader(self._is_exempt)
            for path, kind, values in columns:
                _walk(values[row], kind, path, reader)
            yield reader.record(first + row)

    def new_schema(self, header: Record, edits: Edits, is_dropped: Predicate) -> pa.Schema:
        """Return the schema with its names edited, and without dropped fields, comments and other metadata."""
        return pa.schema(_fields(self._schema, (), Writer(header, edits), is_dropped))

    def new_batch(
        self, batch: pa.RecordBatch, edited: Sequence[tuple[Record, Edits]], schema: pa.Schema, is_dropped: Predicate
    ) -> pa.RecordBatch:
        """Return the batch with each row's edits made, in the schema that `new_schema` gave."""
        writers, arrays = [Writer(*pair, is_dropped) for pair in edited], list[pa.Array]()
        for field, array, (path, kind, values) in zip(self._schema, batch.columns, self._columns(batch), strict=True):
            before = sum(writer.changes for writer in writers)
            new = [_walk(value, kind, path, writer) for value, writer in zip(values, writers, strict=True)]
            if is_dropped(path):
                continue
            if types.is_dictionary(kind) and kind.ordered:
                self._orders[len(arrays)] = array.dictionary
            [kept] = _fields([field], (), lambda name, *_: name, is_dropped)
            # A dictionary may hold values that no row has, so it is always made anew.
            if sum(writer.changes for writer in writers) > before or kept.type != kind or "dictionary<" in str(kind):
                try:
                    array = _array(new, kept.type)
                except (pa.ArrowException, ValueError, OverflowError):  # these quote the value
                    raise does_not_fit(field.name, kind) from None
            named = schema.field(len(arrays)).type
            arrays.append(array if array.type == named else array.view(named))
        return pa.RecordBatch.from_arrays(arrays, schema=schema)

    def joined(self, batches: list[pa.RecordBatch]) -> pa.Table:
        """Return new batches as one table, in which ordered categories have the order that they had."""
        table = pa.Table.from_batches(batches)
        for number, order in self._orders.items():
            field = table.field(number)
            values = table[number].cast(field.type.value_type).combine_chunks()
            used = order.filter(compute.is_in(order, values))
            dictionary = pa.concat_arrays([used, values.drop_null()]).unique()
            indices = compute.index_in(values, dictionary).cast(field.type.index_type)
            table = table.set_column(number, field, pa.DictionaryArray.from_arrays(indices, dictionary, ordered=True))
        return table

    def _columns(self, batch: pa.RecordBatch) -> list[tuple[FieldPath, pa.DataType, list[Any]]]:
        columns: list[tuple[FieldPath, pa.DataType, list[Any]]] = []
        for field, array in zip(self._schema, batch.columns, strict=True):
            try:
                is_plain = types.is_time(field.type) or types.is_duration(field.type)
                values = [None] * len(array) if is_plain else array.to_pylist()
            except (pa.ArrowException, ValueError, OverflowError):
                raise InputError(
                    f"The column {field.name} has a value that cannot be read, such as a date after the year 9999."
                ) from None
            columns.append(((field.name,), field.type, values))
        return columns


def _array(values: list[Any], kind: pa.DataType) -> pa.Array:
    """pyarrow builds no nested extension type, such as a UUID, so the array is built as it is stored."""
    stored = _bare(pa.field("", kind), (), lambda name, *_: name, lambda path: False, as_stored=True).type
    return pa.array(values, stored).view(kind)


def _walk(value: Any, kind: pa.DataType, path: FieldPath, visit: Visit) -> Any:
    if value is None:
        return None
    if isinstance(kind, pa.StructType):
        return {field.name: _walk(value[field.name], field.type, (*path, field.name), visit) for field in kind}
    if isinstance(kind, pa.MapType):
        paths = ((key, item, (*path, str(key))) for key, item in value)
        pairs = [(visit(key, inner, "name"), _walk(item, kind.item_type, inner, visit)) for key, item, inner in paths]
        return [pair for pair in pairs if pair[0] is not None]
    if type(kind) in _LISTS or isinstance(kind, pa.FixedSizeListType):
        return [_walk(item, kind.value_type, (*path, i), visit) for i, item in enumerate(value)]
    new = visit(value, path)
    return new.bytes if isinstance(new, UUID) else new


def _fields(
    fields: Iterable[pa.Field], path: FieldPath, visit: Visit, is_dropped: Predicate, as_stored: bool = False
) -> list[pa.Field]:
    kept: list[pa.Field] = []
    for field in fields:
        inner = (*path, field.name)
        name = visit(field.name, inner, "name")
        new = _bare(field, inner, visit, is_dropped, as_stored)
        if name != field.name and any(other.name == name for other in kept):
            name = f"{name} ({len(kept) + 1})"
        if not is_dropped(inner):
            kept.append(new.with_name(name))
    return kept


def _bare(field: pa.Field, path: FieldPath, visit: Visit, is_dropped: Predicate, as_stored: bool) -> pa.Field:
    kind = field.type
    if as_stored and isinstance(kind, pa.BaseExtensionType):
        kind = kind.storage_type
    elif isinstance(kind, pa.StructType):
        kind = pa.struct(_fields(kind, path, visit, is_dropped, as_stored))
        if field.type.num_fields and not kind.num_fields and not is_dropped(path):
            raise InputError(f"A struct in the column {path[0]} would have no field left. Drop the struct itself.")
    elif isinstance(kind, pa.MapType):
        # What stands below a key has no fixed path, so a field that is dropped there stays, as a null.
        key, item = (
            _bare(each, path, visit, lambda path: False, as_stored) for each in (kind.key_field, kind.item_field)
        )
        kind = pa.map_(key, item, kind.keys_sorted)
    elif isinstance(kind, pa.FixedSizeListType):
        kind = pa.list_(_bare(kind.value_field, path, visit, is_dropped, as_stored), kind.list_size)
    elif type(kind) in _LISTS:
        kind = _LISTS[type(kind)](_bare(kind.value_field, path, visit, is_dropped, as_stored))
    number = (field.metadata or {}).get(_FIELD_ID)
    return pa.field(field.name, kind, field.nullable, {_FIELD_ID: number} if number else None)
