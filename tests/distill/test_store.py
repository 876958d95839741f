import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from spacy_pii.distill.annotate import annotate, labelled
from spacy_pii.distill.steps import store_corpus
from spacy_pii.distill.store import MODEL_WRITTEN, USER, Answer, Passage, open_store
from spacy_pii.distill.teacher import Teacher
from spacy_pii.errors import InputError, SettingError
from spacy_pii.gold.labelled import Mark

PASSAGES = [Passage("b.txt", "sv", "Åsa 🙂 '); DROP TABLE --\r\n%s"), Passage("a.txt", "en", "Ask Quillon Vexmoor.")]


@pytest.fixture(scope="module")
def postgres():
    """A real server, on a unix socket of its own. Yields a function that makes a database and gives its URL."""
    pg_ctl = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if not pg_ctl:
        pytest.skip("PostgreSQL is not installed")
    psycopg = pytest.importorskip("psycopg")
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            command = [pg_ctl, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def new_database(name):
            with psycopg.connect(host=folder, port=5432, user="pii", dbname="postgres", autocommit=True) as db:
                db.execute(f"CREATE DATABASE {name}")
            return f"postgresql://pii@/{name}?host={folder}&port=5432"

        control("init", "-o", "--username=pii --auth=trust --encoding=UTF8 --no-locale --no-sync")
        control("start", "-l", f"{folder}/log", "-o", f"-k {folder} -p 5432 -c listen_addresses= -c fsync=off")
        try:
            yield new_database
        finally:
            control("stop", "-m", "immediate")


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return tmp_path / "new folder" / "store?.sqlite"
    return request.getfixturevalue("postgres")(tmp_path.name)


def test_passages_and_answers_outlast_the_connection(location):
    answers = [
        Answer("t", "p", "1", (Mark(0, 3, "PERSON"),), tokens=7),
        Answer("t", "p", "2", ()),
        Answer("t", "p", "3", None, "cut off"),
    ]
    with open_store(location) as store:
        store.replace_passages(USER, [Passage("old.txt", "en", "Gone.")])
        store.replace_passages(USER, PASSAGES)
        store.put_answers([Answer("t", "p", "1", None, "unparsable"), Answer("other", "p", "1", ())])
        store.put_answers(answers)
    with open_store(location) as store:
        assert list(store.passages(USER)) == PASSAGES
        assert store.answers("t") == {("p", answer.digest): answer for answer in answers}


def test_a_failed_collection_keeps_the_last_one(location):
    def failing():
        yield from (Passage("c.txt", "en", str(number)) for number in range(1200))
        raise InputError("Broken.")

    with open_store(location) as store:
        store.replace_passages(USER, PASSAGES)
        with pytest.raises(InputError):
            store.replace_passages(USER, failing())
        assert list(store.passages(USER)) == PASSAGES


def test_a_teacher_and_the_corpus_share_a_store(location, server, guideline, tmp_path):
    (tmp_path / "corpus/de").mkdir(parents=True)
    (tmp_path / "corpus/de/a.txt").write_text("=== chat\n[[Ute|PERSON]]" + " sagt" * 20)
    with open_store(location) as store:
        store.replace_passages(USER, PASSAGES)
        [passage] = store_corpus(store, tmp_path / "corpus")
        annotate(store, PASSAGES, Teacher(server.url, "mock"), guideline, budget=10**6, concurrency=2)
        taught = labelled(store, store.passages(USER), "mock", guideline)
        assert [(p.id, p.spans) for p in taught] == [("b.txt", ()), ("a.txt", (Mark(4, 19, "PERSON"),))]
        assert (passage.lang, passage.spans) == ("de", (Mark(0, 3, "PERSON"),))
        assert [p.text for p in store.passages(MODEL_WRITTEN)] == [passage.text]
        assert [answer.spans for answer in store.answers("model-labelled").values()] == [passage.spans]


def test_a_later_format_is_refused(tmp_path):
    with open_store(tmp_path / "store"), closing(sqlite3.connect(tmp_path / "store")) as db, db:
        db.execute("UPDATE pii_format SET version = 2")
    with pytest.raises(InputError, match="format 2"), open_store(tmp_path / "store"):
        pass
    assert (tmp_path / "store").stat().st_mode & 0o077 == 0


def test_errors_show_no_password(tmp_path):
    pytest.importorskip("psycopg")
    with pytest.raises(InputError, match="reachable") as error, open_store(f"postgres://u:hunter2@/db?host={tmp_path}"):
        pass
    assert "hunter2" not in str(error.value)
    with pytest.raises(SettingError, match="postgresql://"), open_store("nonsense://u:hunter2@/db"):
        pass
