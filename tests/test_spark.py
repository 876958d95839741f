import json
import os
import shutil
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal
from urllib.request import ProxyHandler, build_opener

import pytest
from pyspark.errors import PythonException
from pyspark.sql import SparkSession, functions

from spacy_pii import Anonymizer, InputError, SettingError
from spacy_pii.spark import anonymize_column, anonymize_table

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java (default-jre-headless)")

KEY = "5ca1ab1e" * 4
SCHEMA = "n int, `the.note` string, patient long, lang string, surname string"
ROWS = [
    (0, "Anna Smith wrote from anna.smith@fernmail.org on 3 May 2021.", 4711, "en-GB", "Smith"),
    (1, None, 4711, None, None),
    (2, "", None, "", "-"),
    (3, "Herr Öztürk 🙂 kam am 03.05.2021, Tel. 030 23125417.", 2**53 + 1, "de", "Öztürk"),
    (4, "Anna Smith came back on 17 May 2021.", 4711, " ", "Smith"),
    (5, "Call 303-555-0147 by 05/03/2021.", None, None, None),
]


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    return tmp_path_factory.mktemp("events")


@pytest.fixture(scope="module")
def spark(events):
    config = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",  # starts faster
        "spark.ui.port": "0",
        "spark.ui.showConsoleProgress": "false",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.compress": "false",
        "spark.eventLog.dir": events.as_uri(),
        "spark.sql.execution.arrow.maxRecordsPerBatch": "2",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = SparkSession.builder.master("local[2]").config(map=config).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def frame(spark):
    return spark.createDataFrame(spark.sparkContext.parallelize(ROWS, 2), SCHEMA)


def test_two_partitions_give_the_output_of_one_process(frame):
    new = anonymize_column(frame, "the.note", key=KEY)
    rows = new.withColumn("partition", functions.spark_partition_id()).collect()
    anonymizer = Anonymizer(key=KEY)
    assert new.columns == frame.columns
    assert {row.partition for row in rows} == {0, 1}
    assert [row["the.note"] for row in rows] == [row[1] and anonymizer.anonymize(row[1]).text for row in ROWS]
    assert [row["the.note"] for row in rows[1:3]] == [None, ""]
    assert "fernmail" not in rows[0]["the.note"]


def test_a_row_has_its_language_subject_and_known_values(frame):
    roles = {"lang_column": "lang", "subject_column": "patient", "known_columns": {"surname": "PERSON"}}
    rows = anonymize_column(
        frame, "the.note", key=KEY, output="new", tenant="t", detectors=["rules"], **roles
    ).collect()
    anonymizer = Anonymizer(key=KEY, detectors=["rules"])
    for row, (_, text, patient, lang, surname) in zip(rows, ROWS, strict=True):
        inputs = {"lang": (lang or "").strip() or None, "subject": patient, "known": {"PERSON": [surname]}}
        assert row.new == (text and anonymizer.anonymize(text, tenant="t", **inputs).text)
        assert row["the.note"] == text
    assert "Öztürk" not in rows[3].new


def test_a_whole_table_becomes_what_its_parquet_file_becomes(spark, tmp_path, monkeypatch):
    schema = (
        "patient_id long, name string, birth_date date, admission_date timestamp, discharge_date timestamp_ntz, "
        "`the.weight` decimal(4,1), contact struct<email: string, phones: array<string>>, seen map<string, int>, "
        "photo binary"
    )
    moment, contact = datetime(2021, 5, 3, 10, 30), ("jo@fernmail.org", ["312-555-0147", None])
    rows = [
        (2**53 + 1, "Anna Smith", date(1984, 3, 9), moment, moment, Decimal("71.5"), contact, {"a": 1}, b"\xff"),
        (4711, "Tom Okafor", date(1961, 1, 2), moment, None, None, None, {"jo@fernmail.org": 2}, None),
        (4712, *[None] * 8),
    ]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPACY_PII_KEY", KEY)
    spark.createDataFrame(rows, schema).coalesce(1).write.parquet(str(tmp_path / "written"))
    shutil.copy(next(tmp_path.glob("written/*.parquet")), "patients.parquet")
    for command in ("plan -o plan.toml --drop photo", "anonymize -o new.parquet --policy plan.toml"):
        words = [*command.split(), "patients.parquet", "--detectors", "rules"]
        subprocess.run([sys.executable, "-m", "spacy_pii", *words], check=True)
    settings = {"key": KEY, "policy": "plan.toml", "name": "patients", "detectors": ["rules"]}

    frame = spark.createDataFrame(spark.sparkContext.parallelize(rows, 2), schema)
    new = anonymize_table(frame, **settings)
    assert new.schema == frame.drop("photo").schema
    from_file = spark.read.parquet(str(tmp_path / "new.parquet"))
    assert (collected := new.collect()) == from_file.collect() and from_file.dtypes == new.dtypes
    assert not any(value in str(collected) for value in ("Smith", "4711", "1984, 3, 9", "fernmail", "555-0147"))
    with pytest.raises(InputError, match="does not know the column ward"):
        anonymize_table(frame.withColumn("ward", functions.lit("B2")), **settings)
    with pytest.raises(SettingError, match="must be a plan"):
        anonymize_table(frame, **settings | {"policy": "clinical"})


def test_a_worker_keeps_its_anonymizer_between_tasks(spark, tmp_path):
    class CountsLoads:
        """A mode that adds a line to a file each time that it is unpickled."""

        def __call__(self, value, finding):
            return "*"

        def __reduce__(self):
            return note_load, ()

    path = tmp_path / "loads"

    def note_load():
        with open(path, "a") as file:
            print(os.getpid(), file=file)
        return "mask"

    texts = spark.range(0, 16, numPartitions=8).select(functions.lit("jo@fernmail.org").alias("text"), "id")
    new = anonymize_column(texts, "text", key=KEY, subject_column="id", detectors=["rules"], mode=CountsLoads())
    assert len(new.collect()) == 16
    workers = path.read_text().split()
    assert 0 < len(workers) == len(set(workers)) < 8


def test_the_key_shows_in_neither_the_plan_nor_the_ui(spark, frame, events, capsys):
    new = anonymize_column(frame, "the.note", key=KEY, detectors=["rules"])
    new.collect()
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    for mode in ("extended", "formatted", "codegen"):
        new.explain(mode=mode)
    api = f"{spark.sparkContext.uiWebUrl}/api/v1/applications/{spark.sparkContext.applicationId}"
    fetch = build_opener(ProxyHandler({})).open
    ui = json.dumps([json.load(fetch(f"{api}/{page}")) for page in ("sql", "environment", "jobs", "stages")])
    log = "".join(path.read_text() for path in events.rglob("events_*"))
    for shown in (capsys.readouterr().out, ui, log):
        assert "anonymize(" in shown
        assert KEY not in shown
        assert KEY.encode().hex() not in shown.lower()


def test_a_bad_row_fails_the_job_without_quoting_it(spark):
    rows = spark.createDataFrame([("jo@fernmail.org", "Klingon")], "text string, lang string")
    with pytest.raises(PythonException, match="Unknown language") as caught:
        anonymize_column(rows, "text", key=KEY, lang_column="lang", detectors=["rules"]).collect()
    assert not any(secret in str(caught.value) for secret in ("fernmail", "Klingon", KEY))


@pytest.mark.parametrize(
    ("column", "settings", "message"),
    [
        ("the.note", {"key": None}, "explicit `key`"),
        ("the.note", {"key": "short"}, "32 hex digits"),
        ("the.note", {"vault": "vault.db"}, "cannot share"),
        ("the.note", {"labels": ["PERSON"]}, "No detector in use finds PERSON"),
        ("the.note", {"known_columns": {"surname": "NAME"}}, "Unknown label NAME"),
        ("the.note", {"subject_column": "id"}, "one column named id"),
        ("patient", {}, "Cast it to string"),
    ],
)
def test_mistakes_fail_before_any_job_runs(frame, monkeypatch, column, settings, message):
    monkeypatch.setenv("SPACY_PII_KEY", KEY)
    with pytest.raises(SettingError, match=message):
        anonymize_column(frame, column, **{"key": KEY, "detectors": ["rules"], **settings})
