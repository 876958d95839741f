"""A folder's finished work is kept when a run stops, and the same command resumes it."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

MAIL = "jo@fernmail.org"
FILES = {
    f"in/{MAIL}/a@fern.org.txt": MAIL,
    f"in/{MAIL}/b@fern.org.csv": f"mail\n{MAIL}\n",
    f"in/{MAIL}/c.json": "[1,",
    f"in/{MAIL}/d@fern.org.txt": "Ring 312-555-0147.",
}
FIXED = {f"in/{MAIL}/c.json": "[1]"}
COMMAND = "anonymize in -o out --mode tag --report r.json"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def report():
    return json.loads(Path("r.json").read_text()) | {"finished": None}


def test_a_resumed_run_gives_what_an_unbroken_one_gives(cli):
    stopped = cli(COMMAND, FILES)
    assert (stopped.status, sorted(os.listdir())) == (1, ["in", "out.incomplete"]) and "incomplete" in stopped.err
    kept = contents("out.incomplete/files")
    assert len(kept) == 2 and not any(b"fern" in data for data in contents("out.incomplete").values())
    for name in kept:
        os.utime(Path("out.incomplete/files", name), (1, 1))
    assert cli(COMMAND).status == 1
    resumed, its_report = cli(COMMAND, FIXED), report()
    assert sorted(os.listdir()) == ["in", "out", "r.json"]
    assert [Path("out", name).stat().st_mtime for name in kept] == [1, 1]
    assert cli(COMMAND.replace("out", "whole")) == resumed
    assert (contents("whole"), report()) == (contents("out"), its_report)


def test_a_run_can_be_resumed_with_skipping_and_damaged_output_is_made_again(cli):
    cli(COMMAND, FILES)
    kept = contents("out.incomplete/files")
    Path("out.incomplete/files", min(kept)).write_text("cut short")
    Path("out.incomplete/files/stray.txt").write_text("not in the journal")
    assert "Left out 1" in cli(f"{COMMAND} --on-error skip").err
    assert len(contents("out")) == 3 and kept.items() < contents("out").items()


@pytest.mark.parametrize("change", ["key", "setting", "policy", "vault", "edited", "removed"])
def test_nothing_is_resumed_or_lost_after_a_change(cli, monkeypatch, change):
    command, first = f"{COMMAND} --policy p.toml --vault v.db", Path(next(iter(FILES)))
    cli(command, FILES | {"p.toml": 'allow = ["a"]'})
    kept = contents("out.incomplete")
    {
        "key": lambda: (monkeypatch.setenv("SPACY_PII_KEY", "f" * 32), Path("v.db").unlink()),
        "setting": lambda: None,
        "policy": lambda: Path("p.toml").write_text('allow = ["b"]'),
        "vault": Path("v.db").unlink,
        "edited": lambda: first.write_text("other"),
        "removed": first.unlink,
    }[change]()
    done = cli(command + " --deny Ring" * (change == "setting"), FIXED)
    assert done.status == 1 and "cannot be resumed" in done.err
    assert contents("out.incomplete") == kept and not Path("out").exists()


def test_a_folder_of_that_name_that_is_not_ours_or_is_in_use_is_left_alone(cli):
    assert "is in the way" in cli("anonymize in -o mine", FILES | {"mine.incomplete/notes": "x"}).err
    assert os.listdir("mine.incomplete") == ["notes"]
    cli(COMMAND)
    with closing(sqlite3.connect("out.incomplete/journal.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "Another run" in cli(COMMAND, FIXED).err


def test_nothing_is_kept_after_a_misspelt_field(cli):
    assert "no field named" in cli("anonymize in -o out --drop nte", {"in/a.csv": "note,n\nprivate,1\n"}).err
    assert os.listdir() == ["in"]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no signals to catch")
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_stops_the_workers_and_the_run_can_be_resumed(cli, name, status):
    cli("keygen", {"in/a.txt": MAIL, "in/b.txt": f"Write to {MAIL}\n" * 500_000}, detectors=None)
    command = "anonymize in -o out --detectors rules --workers 2"
    with subprocess.Popen([sys.executable, "-m", "spacy_pii", *command.split()], stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not all(Path("out.incomplete", p).exists() for p in ("files/a.txt", "draft")):
            time.sleep(0.02)
        workers = psutil.Process(run.pid).children()
        run.send_signal(getattr(signal, name))
    assert run.returncode == status and len(workers) >= 2
    _, alive = psutil.wait_procs(workers, timeout=5)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
    assert name == "SIGKILL" or not Path("out.incomplete/draft").exists()
    os.utime("out.incomplete/files/a.txt", (1, 1))
    assert cli("anonymize in -o out", {"in/b.txt": MAIL}).status == 0 and Path("out/a.txt").stat().st_mtime == 1
