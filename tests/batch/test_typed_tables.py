"""DataFrames and Parquet give what the same table gives as CSV."""

import io
import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from pyarrow import parquet

from spacy_pii import Anonymizer, InputError
from spacy_pii.formats import parquet as parquet_format

KEY = "0123456789abcdef" * 2
MAIL = "jo@fernmail.org"
CSV = f"""patient_id,first_name,last_name,birth_date,admission_date,phone,latitude,status,weight,insured,note
48213,Faith,Okafor,1984-03-09,2021-05-03T10:30:00Z,3125550147,42.3612,open,71.5,True,Faith is at {MAIL} now
77105,Tom,Brandt,,2021-06-13T08:00:00Z,,41.8805,closed,,False,
48213,Faith,Okafor,1984-03-09,,3125550147,42.3612,open,70.0,True,She called about the bill
"""


def make(**settings):
    return Anonymizer(detectors=["rules"], key=KEY, **settings)


def typed(csv, **options):
    return pd.read_csv(io.StringIO(csv), parse_dates=["birth_date", "admission_date"], **options)


def written(table, **options):
    parquet.write_table(table, stream := io.BytesIO(), **options)
    return stream.getvalue()


@pytest.fixture
def through(cli):
    def run(table, options="", **layout):
        done = cli(f"anonymize in.parquet -o out.parquet {options}", {"in.parquet": written(table, **layout)})
        assert done.status == 0, done.err
        return parquet.read_table("out.parquet")

    return run


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"dtype_backend": "numpy_nullable"},
        {"dtype_backend": "pyarrow"},
        {"dtype": {"latitude": "float32", "patient_id": "int32", "note": object}},
        {"index_col": "patient_id"},
        {"index_col": ["last_name", "birth_date"]},
    ],
    ids=str,
)
def test_a_frame_and_its_parquet_become_what_the_csv_becomes(cli, through, options):
    frame, expected = typed(CSV, **options), typed(cli("anonymize in.csv", {"in.csv": CSV}).out, **options)
    new = make().anonymize_frame(frame, name="in")
    assert_frame_equal(new, expected, check_exact=True)
    assert_frame_equal(frame, typed(CSV, **options))
    assert list(new.dtypes) == list(frame.dtypes) and (new.isna().to_numpy() == frame.isna().to_numpy()).all()
    assert not any(value in new.to_csv() for value in ("48213", "Faith", "Okafor", "1984-03-09", "5550147", MAIL))
    table = pa.Table.from_pandas(frame)
    assert through(table).equals(pa.Table.from_pandas(expected))
    assert_frame_equal(pd.read_parquet("out.parquet"), pa.Table.from_pandas(expected).to_pandas())


def test_a_frame_keeps_its_row_numbers_and_its_labels(surrogate):
    frame = pd.DataFrame([[MAIL, 1, MAIL], [None, 2, "-"]], index=[7, 7], columns=["to", 0, "to"])
    frame.attrs["owner"] = MAIL
    new = make().anonymize_frame(frame)
    assert_frame_equal(new, frame.replace(MAIL, surrogate(MAIL, "EMAIL")))
    assert not new.attrs
    for plain in (frame.iloc[:0], pd.DataFrame(index=[1]), pd.DataFrame({("a", "b"): [1]}), pd.DataFrame([[1.5]])):
        assert_frame_equal(make().anonymize_frame(plain), plain)


def test_labels_are_examined(through, surrogate):
    frame = pd.DataFrame({MAIL: [1]}, index=[MAIL]).rename_axis(columns=MAIL)
    new = make().anonymize_frame(frame)
    assert [*new.columns, *new.index] == [surrogate(MAIL, "EMAIL")] * 2 and new.columns.name is None
    table = through(pa.table({MAIL: [[{MAIL: 1}]]}))
    assert table.to_pylist() == [{surrogate(MAIL, "EMAIL"): [{surrogate(MAIL, "EMAIL"): 1}]}]


def test_no_category_is_left_behind(through):
    size = pd.Categorical(["small", "large"], ["small", "medium", "large"], ordered=True)[::-1]
    frame = pd.DataFrame(
        {
            "email": pd.Categorical([MAIL, None], [MAIL, "al@fernmail.org"]),
            "to": pd.Categorical(["nobody"] * 2, ["nobody", "al@fernmail.org"]),
            "size": size,
            "band": pd.cut([1, 2], [0, 5, 10]),
        }
    )
    new = make().anonymize_frame(frame)
    assert "fernmail" not in str([new[name].cat.categories for name in new])
    assert_frame_equal(new[["size", "band"]], frame[["size", "band"]])
    assert new.email.isna().tolist() == [False, True]
    table = through(pa.Table.from_pandas(frame.drop(columns="band")), compression="none")
    assert b"fernmail" not in Path("out.parquet").read_bytes()
    assert table.to_pandas()["size"].cat.categories.tolist() == ["small", "large"]


def test_cells_of_a_frame_may_be_nested(surrogate):
    def frame(mail):
        cells = [{"to": [mail], mail: 1}, np.array([mail]), (mail, np.int64(3))]
        return pd.DataFrame({"x": cells, "wait": pd.to_timedelta([1, 2, None], "h")})

    assert_frame_equal(make().anonymize_frame(frame(MAIL)), frame(surrogate(MAIL, "EMAIL")))


def test_a_period_moves_as_its_first_day(surrogate):
    frame = pd.DataFrame({"birth_date": pd.PeriodIndex(["1984-03-09", None], freq="D")})
    new = make().anonymize_frame(frame)
    assert new.birth_date[0] == pd.Period(surrogate("1984-03-09", "DATE"), "D") and new.birth_date[1] is pd.NaT


def test_parquet_keeps_every_type(through, surrogate):
    def table(mail, day):
        return pa.table(
            {
                "person": [{"email": mail, "birth_date": day, "visits": [{"note": f"Ask {mail}", "count": 1}]}, None],
                "seen": pa.array([[(mail, {"to": mail})], []], pa.map_(pa.string(), pa.struct({"to": pa.string()}))),
                "pair": pa.array([[mail, None], ["a", "b"]], pa.list_(pa.large_string(), 2)),
                "old": [mail.encode(), None],
                "json": pa.array([f'{{"to": "{mail}"}}', None], pa.json_()),
                "birth_date": pa.array([datetime.combine(day, time(1, 2, 3, 4), UTC), None], pa.timestamp("ns", "UTC")),
                "clock": pa.array([1, None], pa.time64("ns")),
                "wait": [timedelta(3), None],
                "weight": [Decimal("1.50"), None],
                "ratio": [float("inf"), 1e-9],
                "nothing": [None, None],
            }
        )

    expected = table(surrogate(MAIL, "EMAIL"), date.fromisoformat(surrogate("1984-03-09", "DATE")))
    new, expected = through(table(MAIL, date(1984, 3, 9))), parquet.read_table(io.BytesIO(written(expected)))
    assert [name for name in expected.column_names if not new[name].equals(expected[name])] == []
    assert parquet.read_schema("out.parquet").equals(parquet.read_schema("in.parquet"))


def test_a_uuid_becomes_what_its_text_becomes(through):
    old = UUID("1d604da9-9a81-4ba9-80c2-de3375d59b40")
    ids = pa.array([old.bytes], pa.uuid())
    [row] = through(pa.table({"patient_id": ids, "of": pa.StructArray.from_arrays([ids], ["patient_id"])})).to_pylist()
    assert (new := row["patient_id"]) == row["of"]["patient_id"]
    assert str(old) != str(new) == make().anonymize_data([{"patient_id": str(old)}]).data[0]["patient_id"]


def test_nothing_stays_in_the_metadata_or_the_statistics(through):
    frame = pd.DataFrame({"email": [MAIL]}, index=pd.RangeIndex(48213, 48214, name="patient_id"))
    frame.attrs["owner"] = MAIL
    table = pa.Table.from_pandas(frame)
    field = table.field(0).with_metadata({"comment": MAIL, "PARQUET:field_id": "7"})
    new = through(table.cast(pa.schema([field], table.schema.metadata | {"by": MAIL})), compression="none")
    shown = str([new.schema.metadata, new.field(0).metadata, parquet.read_metadata("out.parquet").to_dict()])
    assert "fernmail" not in shown and "48213" not in shown and b"fernmail" not in Path("out.parquet").read_bytes()
    assert new.field(0).metadata == {b"PARQUET:field_id": b"7"}
    assert_frame_equal(new.to_pandas(), make().anonymize_frame(frame))


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
def test_parquet_keeps_its_compression_and_sparks_timestamps(through, codec):
    table = pa.table({"valid_to": pa.array([datetime(9999, 12, 31)], pa.timestamp("us"))})
    through(table, "--keep valid_to", compression=codec, use_deprecated_int96_timestamps=True)
    old, new = (parquet.read_metadata(name).row_group(0).column(0) for name in ("in.parquet", "out.parquet"))
    assert (new.compression, new.physical_type) == (old.compression, "INT96")
    assert parquet.read_table("out.parquet", coerce_int96_timestamp_unit="us").equals(table)


def test_parquet_streams_and_skips_broken_rows(cli, monkeypatch, surrogate):
    monkeypatch.setattr(parquet_format, "_GROUP_BYTES", 100)
    ids = [None if n in (3, 19) or 7 <= n < 14 else str(48200 + n) for n in range(20)]
    files = {"a.parquet": written(pa.table({"mrn": ids, "rank": range(20)}), row_group_size=7)}
    assert "a.parquet:4: the record has no id" in cli("anonymize a.parquet --subject-field mrn", files).err
    assert cli("anonymize a.parquet --subject-field mrn --on-error skip --workers 2 -o b.parquet").status == 1
    expected = [{"mrn": surrogate(id, "ID"), "rank": n} for n, id in enumerate(ids) if id]
    assert parquet.read_table("b.parquet").to_pylist() == expected


def test_fields_are_dropped_at_any_depth(through):
    tags = pa.array([[("a", "x"), ("b", MAIL)]], pa.map_(pa.string(), pa.string()))
    table = pa.table({"photo": [b"\xff\xd8"], "visits": [[{"room": "B", "by": MAIL}]], "tags": tags})
    new = through(table, "--drop photo --drop visits.by --drop tags.b")
    assert new.to_pylist() == [{"visits": [{"room": "B"}], "tags": [("a", "x")]}]
    assert through(table.select(["photo"]), "--keep photo").equals(table.select(["photo"]))


def test_a_plan_holds_for_parquet_frames_and_data(through):
    columns = {"dob": "DATE year", "age": "AGE band:10", "lat": "position grid:0.1", "ward": "drop", "photo": "keep"}
    Path("plan.toml").write_text("[tables.in]\n" + "".join(f'{name} = "{how}"\n' for name, how in columns.items()))
    row = {"dob": date(1984, 3, 9), "age": 47, "lat": 42.3612, "ward": "B2", "photo": b"\xff"}
    expected = [{"dob": date(1984, 1, 1), "age": 40, "lat": 42.4, "photo": b"\xff"}]
    anonymizer = make(policy="plan.toml")
    assert through(pa.Table.from_pylist([row]), "--policy plan.toml").to_pylist() == expected
    assert anonymizer.anonymize_frame(pd.DataFrame([row])).to_dict("records") == expected
    assert anonymizer.anonymize_data([{"age": 47, "ward": "B2"}]).data == [{"age": "40-49"}]
    with pytest.raises(InputError, match="does not know the column room"):
        anonymizer.anonymize_frame(pd.DataFrame([row | {"room": None}]))


@pytest.mark.parametrize(
    ("roles", "message"),
    [('note = "field"', "every field must have a role"), ('wrad = "drop"', "no field named wrad")],
)
def test_a_policys_roles_are_checked_as_for_a_file(tmp_path, roles, message):
    (tmp_path / "p.toml").write_text(f"[fields]\n{roles}\n")
    anonymizer, rows = make(policy=tmp_path / "p.toml"), [{"note": "a", "ward": "B2"}]
    with pytest.raises(InputError, match=message):
        anonymizer.anonymize_frame(pd.DataFrame(rows))
    with pytest.raises(InputError, match=message):
        anonymizer.anonymize_data(rows)


def test_a_file_keeps_its_ending(cli):
    files = {"in/a.snappy.parquet": written(pa.table({"size": [1]}))}
    assert cli("anonymize in -o out --known PERSON=Snappy --known PERSON=Parquet", files).status == 0
    assert [path.name for path in Path("out").iterdir()] == ["a.snappy.parquet"]


def test_an_empty_table_keeps_its_schema(through):
    table = pa.Table.from_pandas(typed(CSV)).slice(0, 0)
    assert through(table).equals(table)


@pytest.mark.parametrize(
    ("columns", "mode", "message"),
    [
        ({"photo": [b"\xff\xd8"]}, "surrogate", "column photo holds a value of the type bytes"),
        ({"birth_date": [date(1984, 3, 9)]}, "tag", "column birth_date has the type date"),
        ({"patient_id": np.arange(30000, 30020, dtype="int16")}, "surrogate", "column patient_id has the type int16"),
    ],
)
def test_what_cannot_be_read_or_written_stops_the_run(cli, columns, mode, message):
    done = cli(f"anonymize a.parquet --mode {mode}", {"a.parquet": written(pa.table(columns))})
    assert (done.status, done.raw) == (1, b"") and message in done.err
    with pytest.raises(InputError, match=message):
        make(mode=mode).anonymize_frame(pd.DataFrame(columns))


def test_a_damaged_file_is_refused(cli):
    whole = written(pa.table({"email": [MAIL] * 9}))
    for damaged in (b"", whole[:-9], whole[:4] + b"\xff" * 20 + whole[24:]):
        done = cli("anonymize a.parquet", {"a.parquet": damaged})
        assert (done.status, done.raw) == (1, b"") and "a.parquet is not Parquet, or is damaged" in done.err


def test_parquet_comes_through_a_pipe(surrogate, monkeypatch):
    monkeypatch.setenv("SPACY_PII_KEY", KEY)
    command = [sys.executable, "-m", "spacy_pii", "anonymize", "--format", "parquet", "--detectors", "rules"]
    done = subprocess.run(command, input=written(pa.table({"to": [MAIL]})), capture_output=True, check=True)
    assert parquet.read_table(io.BytesIO(done.stdout)).to_pydict() == {"to": [surrogate(MAIL, "EMAIL")]}


def test_without_pyarrow_the_message_names_the_extra(cli, monkeypatch):
    monkeypatch.setattr(parquet_format, "find_spec", lambda name: None)
    assert 'pip install ".[tables]"' in cli("anonymize a.parquet", {"a.parquet": b"PAR1"}).err
