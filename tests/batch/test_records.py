"""Tables and JSON, through the command line."""

import csv
import hashlib
import io
import json
from datetime import date
from pathlib import Path

import pytest

from spacy_pii.keys import resolve_key

MAIL = "jo@fernmail.org"
NOTES = (
    "pid,surname,lang,ward,note\n"
    "48213,Okafor,en,B2,Mrs OKAFOR (48213) came on 2021-05-03.\n"
    "48213,Okafor,en,B2,Seen 2021-05-13. Ref 48-213.\n"
    "77105,Brandt,de,C1,Herr Brandt kam am 03.05.2021\n"
)
ROLES = "--subject-field pid --lang-field lang --known-field surname=PERSON"


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.mark.parametrize(("encoding", "bom"), [("utf-8", "\ufeff"), ("cp1252", ""), ("utf-16-le", "\ufeff")])
def test_a_table_changes_in_its_findings_alone(cli, surrogate, encoding, bom):
    form = bom + 'Für {2};;\r\n\r\nFirst_Name;"n";Notiz\r\n{0};1,50;"sagt ""hi""\n{1}"\r\n;;\r\n"{0}";007;{0} rief an'
    done = cli("anonymize t.csv", {"t.csv": form.format("Faith", MAIL, MAIL).encode(encoding)})
    mail = surrogate(MAIL, "EMAIL")
    assert done.raw == form.format(surrogate("Faith", "PERSON"), mail, mail).encode(encoding)
    assert done.status == 0 and done.err.endswith("\nFound in 2 records: PERSON 3, EMAIL 2.\n")


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
def test_json_keeps_its_types_and_its_keys_are_examined(cli, surrogate, name):
    form = '{"user":{"first_name": "%s", "phone":%s}, "%s": [1.50, 1e3, true, null, "caf\\u00e9"]}\r\n'
    done = cli(f"anonymize {name}", {name: form % ("Faith", 3125550147, MAIL)})
    assert done.out == form % (surrogate("Faith", "PERSON"), surrogate("3125550147", "PHONE"), surrogate(MAIL, "EMAIL"))


def test_a_header_row_is_examined(cli, surrogate):
    done = cli("anonymize t.tsv", {"t.tsv": f"day\t{MAIL}\nMon\tyes\n"})
    assert done.out == f"day\t{surrogate(MAIL, 'EMAIL')}\nMon\tyes\n"


def test_masks_stay_valid_json_and_lose_no_key(cli):
    done = cli("anonymize t.json --mode mask", {"t.json": '{"a@fern.org": 1, "b@fern.org": 2, "phone": 55501}'})
    assert json.loads(done.out) == {"*" * 10: 1, "*" * 10 + " (2)": 2, "phone": "*****"}


def test_labels_and_allow_hold_for_headers_too(cli):
    files = {"t.csv": "first_name,city\nFaith,Leeds\n"}
    assert cli("anonymize t.csv --labels EMAIL", files).out == files["t.csv"]
    [row] = table(cli("anonymize t.csv --allow Leeds").out)
    assert row["city"] == "Leeds" and row["first_name"] != "Faith"


def test_a_date_moves_alike_in_every_spelling(cli):
    files = {"t.csv": "k,dob\na,2021-01-01\nb,44197\nc,1609459205\nd,01.01.2021\ne,20210101\n"}
    iso, serial, unix, dotted, compact = (row["dob"] for row in table(cli("anonymize t.csv", files).out))
    day = date.fromisoformat(iso)
    shift = (day - date(2021, 1, 1)).days
    assert shift and (int(serial), int(unix)) == (44197 + shift, 1609459205 + shift * 86400)
    assert compact == f"{day:%Y%m%d}" and dotted in (f"{day:%d.%m.%Y}", f"{day:%m.%d.%Y}")


def test_a_monthly_table_of_notes(cli, surrogate):
    done = cli(f"anonymize n.csv {ROLES} --field note --drop ward", {"n.csv": NOTES})
    first, second, third = table(done.out)
    new_id, name = surrogate("48213", "ID"), surrogate("Okafor", "PERSON")
    day, later = (surrogate(old, "DATE", subject="48213") for old in ("2021-05-03", "2021-05-13"))
    assert first == {
        "pid": new_id,
        "surname": name,
        "lang": "en",
        "note": f"Mrs {name.upper()} ({new_id}) came on {day}.",
    }
    assert second["note"] == f"Seen {later}. Ref {new_id[:2]}-{new_id[2:]}."
    german = surrogate("Brandt", "PERSON", lang="de"), surrogate("03.05.2021", "DATE", lang="de", subject="77105")
    assert third["note"] == "Herr {} kam am {}".format(*german)
    assert "still in the output: 0 of 6" in done.err


def test_ids_never_merge_and_a_short_one_is_no_dose(cli):
    files = {"n.csv": "pid,note\n" + "".join(f'{n},"patient {n}, phone {n}, takes {n} mg"\n' for n in range(1, 100))}
    rows = table(cli("anonymize n.csv --subject-field pid", files).out)
    assert len({row["pid"] for row in rows}) == 99
    for n, row in enumerate(rows, 1):
        assert row["pid"] != str(n) and row["note"] == f"patient {row['pid']}, phone {n}, takes {n} mg"


@pytest.mark.parametrize("detectors", ["rules", "rules,model"])
def test_an_id_that_looks_like_something_else_is_the_same_in_the_text(cli, detectors):
    files = {"n.json": '{"rows": [{"pid": 3125550147, "note": "Call 3125550147, Ward 3125550147 Street"}]}'}
    [row] = json.loads(cli("anonymize n.json --subject-field rows.pid", files, detectors=detectors).out)["rows"]
    assert row["pid"] != 3125550147 and row["note"].count(str(row["pid"])) == 2


def test_a_dropped_field_still_gives_its_known_value(cli):
    files = {"n.jsonl": '{"who": {"sn": "Okafor", "x": 1}, "note": "Okafor is well"}\n'}
    done = cli("anonymize n.jsonl --known-field who.sn=PERSON --drop who", files)
    assert list(json.loads(done.out)) == ["note"] and "Okafor" not in done.out


def test_a_subject_field_needs_a_key_and_a_one_to_one_mode(cli, monkeypatch):
    assert cli("anonymize n.csv --subject-field pid --mode tag", {"n.csv": NOTES}).status == 2
    monkeypatch.delenv("SPACY_PII_KEY")
    done = cli("anonymize n.csv --subject-field pid")
    assert (done.status, done.out) == (2, "") and "needs a key" in done.err


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("n.csv --field note --keep pid --keep lang --on-error skip", 1, "Not named: column(s) 2, 4."),
        ("n.jsonl --field note", 1, "n.jsonl:3: with --field, every field must be named"),
        ("n.csv --field nose", 1, "none of the fields that you named"),
        ("n.csv --drop surnam", 1, "no field named surnam"),
        ("n.csv --subject-field mrn", 1, "n.csv:2: the record has no id"),
        ("n.csv --lang-field ward", 1, "n.csv:2: the field ward is none of"),
        ("n.csv --keep note --drop NOTE", 2, "more than one"),
        ("n.csv --known-field surname=NAME", 2, "Valid labels"),
        ("n.csv --subject-field pid --subject 1", 2, "not both"),
        ("n.txt --field note", 2, "--format"),
    ],
)
def test_a_slip_in_the_roles_stops_the_run_before_it_writes(cli, arguments, status, message):
    files = {"n.csv": NOTES, "n.txt": NOTES, "n.jsonl": '{"note": "a"}\n' * 2 + f'{{"note": "a", "{MAIL}": null}}\n'}
    done = cli(f"anonymize {arguments} -o out --report report", files)
    assert done.status == status and message in done.err and done.err.count("\n") == 1
    assert sorted(path.name for path in Path().iterdir()) == sorted(files)
    assert not any(value in done.err for value in ("Okafor", "48213", "B2", MAIL))


def test_a_policy_holds_the_roles_and_the_fingerprint(cli, monkeypatch):
    roles = 'pid = "subject"\nlang = "lang"\nsurname = "PERSON"\nward = "drop"\nnote = "field"\n'
    files = {"n.csv": NOTES, "p.toml": f'key_fingerprint = "{resolve_key().fingerprint}"\n[fields]\n{roles}'}
    done = cli("anonymize n.csv --policy p.toml", files)
    assert done.status == 0 and done.out == cli(f"anonymize n.csv {ROLES} --field note --drop ward").out
    assert (
        "Not named: column(s) 6" in cli("anonymize m.csv --policy p.toml", {"m.csv": NOTES.replace("\n", ",new\n")}).err
    )
    monkeypatch.setenv("SPACY_PII_KEY", "f" * 32)
    assert "fingerprint" in cli("anonymize n.csv --policy p.toml").err


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [("t.csv", "a,b\n", f"{MAIL},1,2\n"), ("t.jsonl", '{"a": 1}\n', f'{{"{MAIL}\n')],
)
def test_a_broken_record_stops_the_run_or_is_skipped(cli, name, good, bad):
    stopped = cli(f"anonymize {name}", {name: good * 3 + bad + good + bad})
    assert (stopped.status, stopped.out) == (1, "") and stopped.err.startswith(f"Error: {name}:4: ")
    skipped = cli(f"anonymize {name} --on-error skip --report r")
    assert (skipped.status, skipped.out) == (1, good * 4)
    assert f"{name}:4: " in skipped.err and f"{name}:6: " in skipped.err and MAIL not in stopped.err + skipped.err
    assert json.loads(Path("r").read_text())["files"][0]["skipped_lines"] == [[4, 4], [6, 6]]


def test_the_report_has_counts_and_hashes_and_no_text(cli):
    files = {"Okafor.csv": NOTES.replace("C1", "Brandt").replace("note", MAIL)}
    cli(f"anonymize Okafor.csv {ROLES} --keep ward --policy clinical --deny Zebedee -o o --report r", files)
    text = Path("r").read_text()
    report = json.loads(text)
    assert not any(word in text for word in ("Okafor", "Brandt", "48213", "Zebedee", MAIL, "0123456789abcdef"))
    assert report["key_fingerprint"] == resolve_key().fingerprint and report["policy"]["preset"] == "clinical"
    assert report["by_field"]["surname"] == {"PERSON": 3} and report["by_field"]["*"]["DATE"] == 3
    assert report["by_label"]["PERSON"] == 5 and report["known_values"] == {"checked": 6, "surviving": 1}
    hashes = [hashlib.sha256(Path(name).read_bytes()).hexdigest() for name in ("Okafor.csv", "o")]
    assert [report["files"][0][name] for name in ("input_sha256", "output_sha256")] == hashes


def test_detect_gives_a_line_for_each_record(cli):
    files = {"t.jsonl": json.dumps({"to": ["x", f"é {MAIL}"], "cc": MAIL}) + "\n\n{}\n"}
    first, second = map(json.loads, cli("detect t.jsonl --field to", files).out.splitlines())
    [span] = first["spans"]
    assert (span["field"], span["index"], span["start"], span["end"], span["label"]) == ("to", [1], 2, 17, "EMAIL")
    assert (first["id"], second) == ("t.jsonl:1", {"id": "t.jsonl:3", "spans": []})


def test_workers_keep_the_order_and_share_a_random_key_and_a_vault(cli, monkeypatch):
    files = {"t.csv": "n,email\n" + "".join(f"{n},{MAIL}\n" for n in range(900))}
    assert cli("anonymize t.csv --workers 2 --vault v", files).out == cli("anonymize t.csv").out
    monkeypatch.delenv("SPACY_PII_KEY")
    done = cli("anonymize t.csv --workers 2")
    assert len({row["email"] for row in table(done.out)} - {MAIL}) == 1 and done.err.count("No key is set") == 1


def test_half_a_character_in_json_stays_and_hides_nothing(cli):
    files = {"t.json": f'{{"\\ud800": "\\udc00 {MAIL}", "surname": "Oka\\ud800for"}}'}
    done = cli("anonymize t.json --report r", files, detectors="rules,model")
    assert done.status == 0 and MAIL not in done.out and "Oka" not in done.out and len(json.loads(done.out)) == 2


def test_a_schema_is_not_renamed(cli):
    files = {"t.jsonl": '{"@timestamp": 1, "@type": 2, "price": 3, "sn": "Price", "@jo_okafor": 4}\n'}
    record = json.loads(cli("anonymize t.jsonl --known-field sn=PERSON", files).out)
    assert list(record)[:4] == ["@timestamp", "@type", "price", "sn"] and "@jo_okafor" not in record


@pytest.mark.parametrize(
    ("name", "content", "places"),
    [
        ("a.csv", '"Okafor, Ada",Evanston,,48213\n', "column(s) 1, 4."),
        ("a.jsonl", '{"Ada Okafor": 1, "Evanston": 2, "48213": 3}\n', "key(s) 1, 3 "),
    ],
)
def test_fields_without_a_role_are_told_by_place_since_they_may_be_data(cli, name, content, places):
    done = cli(f"anonymize {name} --field Evanston", {name: content})
    assert done.status == 1 and places in done.err and "Okafor" not in done.err and "48213" not in done.err


def test_the_clinical_policy_sees_ages_and_years_of_birth_under_longer_headers(cli):
    done = cli("anonymize a.csv --policy clinical", {"a.csv": "age_at_admission,AgeYrs,YOB\n94,101,1921\n"})
    [row] = table(done.out)
    assert (row["age_at_admission"], row["AgeYrs"]) == ("90+", "90+") and int(row["YOB"]) > 1930


@pytest.mark.parametrize("keys", [("name", "value"), ("key", "value"), ("Field", "Value"), ("fieldName", "fieldValue")])
def test_the_name_of_a_pair_is_the_cue_for_its_value(cli, keys):
    pairs = [("DB_PASSWORD", "hunter2pw"), ("mrn", "48213"), ("Authorization", "none"), ("retries", "48214")]
    lines = "".join(json.dumps(dict(zip(keys, pair, strict=True))) + "\n" for pair in pairs)
    done = cli("anonymize a.jsonl --mode tag", {"a.jsonl": lines})
    assert done.out == lines.replace("hunter2pw", "<SECRET_1>").replace("48213", "<ID_1>")


def test_a_person_beside_a_value_is_still_a_person(cli):
    text = '[{"name": "Okafor", "value": 3}, {"value": ["48213"], "name": "MRN"}]'
    done = cli("anonymize a.json --mode tag", {"a.json": text})
    assert done.out == text.replace("Okafor", "<PERSON_1>").replace("48213", "<ID_1>")


def test_a_date_in_three_fields_moves_as_one(cli, surrogate):
    moved = date.fromisoformat(surrogate("1931-05-03", "DATE"))
    text = '{"dob": {"year": 1931, "month": 5, "day": 3}, "plan": {"month": 5}}'
    new = json.loads(cli("anonymize a.json", {"a.json": text}).out)
    assert date(**new["dob"]) == moved and new["plan"] == {"month": 5}
    assert json.loads(cli("anonymize a.json --policy clinical").out)["dob"]["year"] > 1931
    [row] = table(cli("anonymize a.csv", {"a.csv": "birth_day,birth_month,birth_year\n03,05,1931\n"}).out)
    assert "-".join(reversed(row.values())) == str(moved)


def test_another_form_of_a_known_name_counts_as_surviving(cli):
    files = {"a.csv": "surname,note\nMüller,Muellers Akte\n"}
    assert "1 of 1" in cli("anonymize a.csv --known-field surname=PERSON --keep note", files).err
    assert "Mueller" not in cli("anonymize a.csv --known-field surname=PERSON").out
