import multiprocessing
import os
import pickle
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import product

import pytest

from spacy_pii import Anonymizer, Finding, InputError, Restorer, SettingError, Vault, restore

KEY = "0123456789abcdef" * 2
NOTE = "[PERSON Margaret Oyelaran], [PHONE 312-555-0147], [DATE May 3, 2021]. Mrs [PERSON Oyelaran] is [AGE 34]."
SYLLABLES = ["ka", "lo", "mi", "ren", "ta", "vos", "bel", "dar", "ni", "su"]
SURNAMES = ["".join(parts).title() for parts in product(SYLLABLES, repeat=3)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "vault?#.db"


@pytest.fixture
def anonymizer(path):
    return Anonymizer(detectors=[], key=KEY, vault=path)


def rename(anonymizer, names):
    return [anonymizer.replace(name, [Finding(0, len(name), "PERSON")], subject=name).text for name in names]


def test_parts_and_dates_need_their_subject(replace, anonymizer, path):
    result = replace(NOTE, anonymizer, subject=17)
    assert restore(result.text, vault=path, key=KEY, subject="17") == result.original
    for subject in (None, 18):
        restorer = Restorer(vault=anonymizer.vault, subject=subject)
        rest = result.text[result.findings[1].new_end_char :]
        assert restorer.restore(result.text) == "Margaret Oyelaran, 312-555-0147" + rest
        assert restorer.left_alone == 3
        assert restorer.restore("Tracie, T. Mosley") == "Tracie, T. Mosley"
    assert "".join(Restorer(vault=anonymizer.vault, subject=17).stream("Ms MOSLEY's")) == "Ms OYELARAN's"


def test_an_ambiguous_surrogate_is_restored_only_for_its_subject(replace, path):
    anonymizer = Anonymizer(detectors=[], key=KEY, vault=path, mode=lambda value, finding: "Some Body")
    for name in ("Jo Wu", "Al Ng"):
        replace(f"[PERSON {name}]", anonymizer, subject=name)
    restorer = Restorer(vault=anonymizer.vault)
    assert (restorer.restore("Some Body"), restorer.left_alone) == ("Some Body", 1)
    assert restore("Some Body", vault=anonymizer.vault, subject="Al Ng") == "Al Ng"


def test_tags_are_numbered_through_the_vault(replace, path):
    texts = [replace(f"[PERSON {name}]", mode="tag", vault=path).text for name in ("Jo Wu", "Al Ng", "JO WU")]
    assert texts == ["<PERSON_1>", "<PERSON_2>", "<PERSON_1>"]
    assert restore("<PERSON_2>", vault=path, key=KEY) == "Al Ng"


def test_tenants_are_apart(replace, anonymizer):
    result = replace(NOTE, anonymizer, tenant="a", subject=1)
    assert restore(result.text, vault=anonymizer.vault, tenant="a", subject=1) == result.original
    for tenant in (None, "b"):
        assert restore(result.text, vault=anonymizer.vault, tenant=tenant, subject=1) == result.text


def test_more_people_than_the_pool_has_names_stay_apart_across_threads(anonymizer):
    names = [f"Ines {surname}" for surname in SURNAMES]
    with ThreadPoolExecutor(4) as pool:
        new = [name for part in pool.map(rename, [anonymizer] * 4, [names[i::4] for i in range(4)]) for name in part]
    assert len(set(new)) == len(names) > len(set(rename(Anonymizer(detectors=[], key=KEY), names)))
    assert sorted(restore("\n".join(new), vault=anonymizer.vault).split("\n")) == sorted(names)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_processes_agree(anonymizer):
    names = [f"Ines {surname}" for surname in SURNAMES[:200]]
    rename(anonymizer, names[:1])  # so that the fork finds an open connection
    context = multiprocessing.get_context("fork")
    results = context.Queue()

    def work(own, order):
        results.put(dict(zip(order, rename(own, order), strict=True)))

    jobs = [(anonymizer, names), (pickle.loads(pickle.dumps(anonymizer)), names[::-1])]
    workers = [context.Process(target=work, args=job) for job in jobs]
    for worker in workers:
        worker.start()
    first, second = results.get(timeout=120), results.get(timeout=120)
    for worker in workers:
        worker.join()
    assert first == second and len(set(first.values())) == len(names)


def test_what_was_written_out_survives_a_kill(path):
    script = f"""
from spacy_pii import Anonymizer, Finding
anonymizer = Anonymizer(detectors=[], key={KEY!r}, vault={str(path)!r})
for number in range(10**7, 10**8):
    print(anonymizer.replace(str(number), [Finding(0, 8, "ID")]).text, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as process:
        lines = [process.stdout.readline() for _ in range(100)]
        process.kill()
        lines += [line for line in process.stdout if line.endswith("\n")]
    assert restore("".join(lines), vault=path, key=KEY).split() == [str(10**7 + i) for i in range(len(lines))]


def test_the_file_is_private_and_shows_nothing(replace, anonymizer, path):
    replace(NOTE, anonymizer, subject="patient-17", tenant="tenant-a")
    content = b"".join(file.read_bytes() for file in path.parent.iterdir()).lower()
    for secret in ("oyelaran", "mosley", "0147", "patient-17", "tenant-a", KEY):
        assert secret.encode() not in content
    assert {file.stat().st_mode & 0o077 for file in path.parent.iterdir()} == {0}


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize(
    ("spoil", "key", "message"),
    [
        (lambda path: None, "f" * 32, "Wrong key"),
        (lambda path: path.write_bytes(path.read_bytes()[:-5000]), KEY, "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096), KEY, "damaged"),
        (lambda path: path.write_text("name,phone\n"), KEY, "not a vault"),
        (lambda path: (path.unlink(), sql(path, "CREATE TABLE mine (x)")), KEY, "not a vault"),
        (lambda path: sql(path, "PRAGMA user_version = 2"), KEY, "upgrade"),
    ],
)
def test_a_wrong_key_or_file_changes_nothing(replace, anonymizer, path, spoil, key, message):
    replace(NOTE, anonymizer)
    anonymizer.vault.close()
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        Anonymizer(detectors=[], key=key, vault=path)
    with pytest.raises(InputError, match=message):
        restore("text", vault=path, key=key)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_a_changed_entry_is_noticed(replace, anonymizer, path):
    result = replace(NOTE, anonymizer)
    sql(path, "UPDATE entries SET sealed = randomblob(60)")
    with pytest.raises(InputError, match="damaged"):
        restore(result.text, vault=anonymizer.vault)


def test_a_failed_text_leaves_no_entry(replace, path):
    with pytest.raises(ZeroDivisionError):
        replace(NOTE, vault=path, mode={"default": "tag", "AGE": lambda value, finding: 1 / 0})
    assert sql(path, "SELECT * FROM choices") == []


def test_no_file_is_made_for_a_random_key_or_for_restoring(path):
    with pytest.raises(SettingError, match="keygen"):
        Anonymizer(detectors=[], vault=path)
    with pytest.raises(InputError, match="no vault"):
        restore("text", vault=path, key=KEY)
    assert not path.exists()


def test_no_copy_of_an_erased_row_stays_in_the_file(replace, anonymizer, path):
    for subject in range(2000):
        replace(f"[PERSON Ines {SURNAMES[subject % 1000]}], [ID {48213000 + subject}]", anonymizer, subject=subject)
    query = "SELECT sealed FROM entries UNION SELECT sealed FROM choices"
    before = set(sql(path, query))
    assert anonymizer.vault.erase(subject=range(0, 2000, 4)) >= 1000
    gone, stored = before - set(sql(path, query)), b"".join(file.read_bytes() for file in path.parent.iterdir())
    assert len(gone) >= 1000 and not any(blob in stored for (blob,) in gone)
    assert sql(path, "PRAGMA freelist_count") == [(0,)]


def test_a_list_of_subjects_never_means_the_whole_tenant(replace, anonymizer):
    text = replace("[PERSON Ines Roth]", anonymizer, tenant="a", subject=1).text
    assert anonymizer.vault.erase(tenant="a", subject=[]) == 0
    with pytest.raises(InputError, match="subject"):
        anonymizer.vault.erase(tenant="a", subject=[1, None])
    assert restore(text, vault=anonymizer.vault, tenant="a") == "Ines Roth"


def test_of_two_spellings_every_vault_restores_the_same(replace, tmp_path):
    restored = set()
    for number in range(12):
        anonymizer = Anonymizer(detectors=[], key=KEY, vault=tmp_path / f"{number}.db")
        [text] = {replace(f"[LOCATION {name}]", anonymizer).text for name in ("USA", "US")}
        restored.add(restore(text, vault=anonymizer.vault))
    assert restored == {"US"}


def test_erasing(replace, anonymizer, path):
    people = [("a", 1, "Margaret Oyelaran"), ("a", 2, "Tunde Oyelaran"), ("b", 1, "Ines Roth")]

    def run():
        return [replace(f"[PERSON {name}]", anonymizer, tenant=t, subject=s).text for t, s, name in people]

    def restorable():
        pairs = zip(texts, people, strict=True)
        return [restore(text, vault=anonymizer.vault, tenant=t, subject=s) == name for text, (t, s, name) in pairs]

    texts, vault = run(), Vault(path, key=KEY)
    sealed = sql(path, "SELECT sealed FROM entries")
    assert vault.erase(tenant="a", subject=1) > 0 == vault.erase(tenant="a", subject=1)
    assert restorable() == [False, True, True]
    gone = set(sealed) - set(sql(path, "SELECT sealed FROM entries"))
    assert gone and not any(blob in file.read_bytes() for (blob,) in gone for file in path.parent.iterdir())
    again = run()
    assert again[1:] == texts[1:] and again[0] != texts[0]  # an erased surrogate never comes to mean anyone
    vault.erase(tenant="a")
    assert restorable() == [False, False, True]
    with pytest.raises(SettingError, match="subject or the tenant"):
        vault.erase()


def test_a_mistyped_subject_among_many_is_pointed_out(anonymizer):
    rename(anonymizer, SURNAMES[:2])
    with pytest.warns(UserWarning, match=r"1 of the subjects had no entries. The first is at place 2"):
        assert anonymizer.vault.erase(subject=[SURNAMES[0], "nobody"]) > 0
