"""Parquet, batch by batch. The file is written anew, so its statistics and dictionaries come from the new values."""

import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING, Any, BinaryIO

from spacy_pii.cells import FieldPath
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Edits, Format, Options
from spacy_pii.formats.records import Record

if TYPE_CHECKING:
    import pyarrow as pa

_BATCH_ROWS = 1000
#: About so much is held in memory for a batch, and for a row group of the output.
_BATCH_BYTES = 4_000_000
_GROUP_BYTES = 16_000_000
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "UNKNOWN": "LZ4"}


class Parquet(Format[Record]):
    """A record's line is the number of its row."""

    name, endings, units, can_skip_records = "parquet", (".parquet", ".parq", ".pq"), (Record,), True

    def __init__(self, stream: BinaryIO, file_name: str, options: Options) -> None:
        super().__init__(stream, file_name, options)
        if not (find_spec("pyarrow") and find_spec("pandas")):
            raise InputError(f'{file_name} is Parquet, which needs pyarrow. Install the extra: pip install ".[tables]"')
        import pyarrow as pa
        from pyarrow import parquet

        from spacy_pii.formats.arrow import ArrowTable

        if not stream.seekable():  # the schema is at the end
            shutil.copyfileobj(stream, stream := tempfile.TemporaryFile())  # noqa: SIM115
        try:
            # Spark's old timestamps would overflow as nanoseconds, and 9999-12-31 is common.
            self._file = parquet.ParquetFile(
                stream, buffer_size=2**16, pre_buffer=False, coerce_int96_timestamp_unit="us"
            )
            self._schema = self._file.schema_arrow
        except (pa.ArrowException, OSError, UnicodeError):
            raise self._unreadable() from None
        self._pandas = _pandas_metadata(self._schema)
        # pandas stores an index of consecutive ids as only its ends. To be replaced, they need a column.
        self._range = next((i for i in self._pandas["index_columns"] if isinstance(i, dict) and i.get("name")), None)
        if self._range:
            self._schema = self._schema.append(pa.field(str(self._range["name"]), pa.int64()))
        self._table = ArrowTable(self._schema, lambda path: options.fields.role(path) in ("keep", "drop"))
        self._row_bytes = stream.seek(0, 2) // max(1, self._file.metadata.num_rows)

    def read(self) -> Iterator[Record]:
        yield self._table.header()
        for first, batch in self._batches():
            try:
                yield from self._table.records(batch, first)
            except InputError as error:
                raise InputError(f"{self.file_name}: {error}") from None

    def write(self, edited: Iterable[tuple[Record, Edits]], target: BinaryIO) -> None:
        import pyarrow as pa
        from pyarrow import parquet

        rows = iter(edited)
        header, edits = next(rows)
        schema = self._table.new_schema(header, edits, self._is_dropped)
        if not schema.names:
            raise InputError(f"{self.file_name} would have no column left.")
        # Spark stores an instant as INT96, and pyarrow writes all timestamps so or none. UTC means the same.
        instants = {column.path for column in self._file.schema if column.physical_type == "INT96"}
        has_others = any(column.logical_type.type == "TIMESTAMP" for column in self._file.schema)
        fields = [f.with_type(pa.timestamp("us", "UTC")) if has_others and f.name in instants else f for f in schema]
        schema, as_int96 = pa.schema(fields, self._new_metadata(schema)), bool(instants) and not has_others
        layout = {"compression": self._compression(), "use_deprecated_int96_timestamps": as_int96}
        with parquet.ParquetWriter(target, schema, **layout) as writer:
            held: list[pa.RecordBatch] = []
            for batch, own in self._with_edits(rows):
                try:
                    held.append(self._table.new_batch(batch, own, schema, self._is_dropped))
                except InputError as error:
                    raise InputError(f"{self.file_name}: {error}") from None
                if sum(each.nbytes for each in held) > _GROUP_BYTES:
                    writer.write_table(self._table.joined(held))
                    held = []
            if held:
                writer.write_table(self._table.joined(held))

    def size(self, unit: Record) -> int:
        return self._row_bytes * unit.is_data

    def _is_dropped(self, path: FieldPath) -> bool:
        return self.options.fields.is_dropped(path)

    def _batches(self) -> Iterator[tuple[int, "pa.RecordBatch"]]:
        """Yield each batch, after the number of its first row."""
        import pyarrow as pa

        metadata, done = self._file.metadata, 0
        try:
            for number in range(metadata.num_row_groups):
                group = metadata.row_group(number)
                size = min(_BATCH_ROWS, 1 + _BATCH_BYTES * group.num_rows // max(1, group.total_byte_size))
                for batch in self._file.iter_batches(size, [number], use_threads=False):
                    if self._range:
                        ids = range(self._range["start"], self._range["stop"], self._range["step"])
                        ids = ids[done : done + batch.num_rows]
                        batch = batch.append_column(self._schema[-1], pa.array(ids, pa.int64()))
                    yield done + 1, batch
                    done += batch.num_rows
        except (pa.ArrowException, OSError, KeyError, TypeError):
            raise self._unreadable() from None

    def _with_edits(
        self, rows: Iterator[tuple[Record, Edits]]
    ) -> Iterator[tuple["pa.RecordBatch", list[tuple[Record, Edits]]]]:
        """Read the batches again, and yield each with its rows' edits. A row that was skipped has none, and goes."""
        waiting: list[tuple[Record, Edits]] = []
        for first, batch in self._batches():
            waiting += islice(rows, max(0, batch.num_rows - len(waiting)))
            own = [row for row in waiting if row[0].line < first + batch.num_rows]
            del waiting[: len(own)]
            if own:
                yield batch if len(own) == batch.num_rows else batch.take([row.line - first for row, _ in own]), own
        next(rows, None)  # a fault of the whole file is raised after its last row

    def _compression(self) -> str:
        metadata = self._file.metadata
        codec = metadata.row_group(0).column(0).compression if metadata.num_row_groups else "SNAPPY"
        return _CODECS.get(codec, codec)

    def _new_metadata(self, schema: "pa.Schema") -> dict[str, str] | None:
        """Keep only what pandas needs for its index and dtypes. Other metadata may hold anything."""
        columns = [
            {"name": None if name.startswith("__index_level_") else name, "field_name": name}
            | {key: column.get(key) for key in ("pandas_type", "numpy_type", "metadata")}
            for column in self._pandas["columns"]
            if (name := column.get("field_name", column.get("name"))) in schema.names
        ]
        index = [each for each in self._pandas["index_columns"] if each in schema.names]
        if self._range and (name := self._schema[-1].name) in schema.names:
            index = [name]
            columns.append(
                {"name": name, "field_name": name, "pandas_type": "int64", "numpy_type": "int64", "metadata": None}
            )
        return {"pandas": json.dumps({"index_columns": index, "columns": columns})} if columns else None

    def _unreadable(self) -> InputError:
        return InputError(f"{self.file_name} is not Parquet, or is damaged or encrypted.")


def _pandas_metadata(schema: "pa.Schema") -> dict[str, Any]:
    try:
        return {key: list(schema.pandas_metadata[key]) for key in ("index_columns", "columns")}
    except (ValueError, TypeError, KeyError):  # another program wrote the file
        return {"index_columns": [], "columns": []}
