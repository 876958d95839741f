"""Columns, keys across files and plans, through the command line."""

import csv
import io
import json
import sys
import tomllib
import uuid
from datetime import date, datetime
from pathlib import Path

import pytest

BOTH = "rules,model"
IDS = [str(uuid.uuid5(uuid.NAMESPACE_DNS, str(n))) for n in range(6)]
SURNAMES = ["Marwick", "Tregarth", "Vosberg", "Ashdown", "Okafor", "Brandt"]


def lines(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def column(path, name):
    return [row[name] for row in table(Path(path).read_text())]


def kinds(done):
    tables = tomllib.loads(done.out)["tables"]
    return {name: kind.split()[0] for columns in tables.values() for name, kind in columns.items()}


EXPORT = {
    "in/people.csv": lines(
        "Id,surname,dob,zip,age,lat",
        [(id, name, "1961-05-03", "02155", 47, "53.9057") for id, name in zip(IDS, SURNAMES, strict=True)],
    ),
    "in/visits.csv": lines("who,day,code", [(f"Patient/{id}", "1961-05-13", "C50.911") for id in IDS * 2]),
}


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("mrn,diagnosis_code,procedure_code\n1001,E11.9,99213\n1002,C50.911,45378\n1003,G20,27447\n", {"mrn"}),
        ("mrn,drug,lab\n1001,Eliquis,Troponin\n1002,Lasix,Chloride\n1003,Jardiance,Ferritin\n", {"mrn"}),
        ("mrn,MAIDEN,Hb,Krea,Quick,Barthel\n1001,Ashdown,13.1,0.9,88,85\n", {"mrn", "MAIDEN"}),
        ("surname,EXPENSES\nMarwick,51234.66100000001\nVosberg,248117.63249999998\n", {"surname"}),
        ("created_at,lat_ms\n1609459205,12.5\n1609559205,13.5\n", {"created_at"}),
        ("salary,total_cost\n51234,51234\n48100,48100\n", {"salary"}),
        ("surname,LAT,LON\nMarwick,53.90571234567891,-1.69321456789123\n", {"surname", "LAT", "LON"}),
        ("patient_id,age\n1001,0.75\n1002,0\n", {"patient_id"}),
        ("code,description\n" + "1,NDA020800 0.3 ML Epinephrine\n2,Barthel index\n" * 2, set()),
        (lines("n,status", enumerate(["Anna Marwick", "Owen Tregarth", "Hilda Vosberg"] * 4)), {"status"}),
    ],
)
def test_all_cells_of_a_column_change_or_none(cli, text, changed):
    new = table(cli("anonymize t.csv", {"t.csv": text}, detectors=BOTH).out)
    for before, after in zip(table(text), new, strict=True):
        assert list(after) == list(before)
        assert {name for name in before if before[name] != after[name]} == changed


def test_a_category_gives_up_a_stray_address_and_a_name(cli):
    rows = [*["open", "closed", "on hold"] * 400, "jo@fernmail.org", "Margaret Oyelaran", "Dr. Vosberg"]
    done = cli("anonymize t.csv --mode tag", {"t.csv": lines("n,status", enumerate(rows))}, detectors=BOTH)
    assert [row["status"] for row in table(done.out)] == [*rows[:-3], "<EMAIL_1>", "<PERSON_1>", "Dr. <PERSON_1>"]


def test_a_stray_word_does_not_make_text_of_a_measure(cli):
    files = {"t.csv": lines("n,reading", enumerate([*range(9_000, 120_000, 9_000), "#DIV/0!"]))}
    assert kinds(cli("plan t.csv", files))["reading"] == "measure"


def test_keys_join_and_each_person_has_one_offset(cli):
    done = cli("anonymize in -o out", EXPORT | {f"in/{IDS[0]}.txt": "well"})
    ids = column("out/people.csv", "Id")
    assert len(set(ids) - set(IDS)) == 6 and column("out/visits.csv", "who") == [f"Patient/{id}" for id in ids * 2]
    assert Path(f"out/{ids[0]}.txt").exists() and set(column("out/visits.csv", "code")) == {"C50.911"}
    born, seen = column("out/people.csv", "dob"), column("out/visits.csv", "day")
    assert len(set(born)) > 3
    assert {(date.fromisoformat(b) - date.fromisoformat(a)).days for a, b in zip(born * 2, seen, strict=True)} == {10}
    assert "  treated as subject: who\n  treated as DATE: day\n  kept as code: code\n" in done.err


@pytest.mark.parametrize("options", ["--subject all", "--policy p.toml"])
def test_a_subject_or_an_older_policy_keeps_its_one_offset(cli, surrogate, options):
    cli(f"anonymize in -o out {options}", EXPORT | {"p.toml": 'extends = "clinical"'})
    subject = "all" if "subject" in options else None
    assert set(column("out/visits.csv", "day")) == {surrogate("1961-05-13", "DATE", subject=subject)}


def test_small_numbers_join_by_their_headers(cli):
    files = {
        "in/staff.csv": lines("id,surname,reportsTo", [(n, name, 2) for n, name in enumerate(SURNAMES, 1)]),
        "in/genres.csv": lines("id,title", enumerate(["jazz", "folk", "rock"], 1)),
        "in/sales.csv": lines("support_rep_id,genre_id,shipVia", [(n, 1 + n % 3, 1 + n % 3) for n in range(1, 7)]),
    }
    cli("anonymize in -o out", files)
    ids = column("out/staff.csv", "id")
    assert ids != list("123456") and column("out/sales.csv", "support_rep_id") == ids
    assert set(column("out/staff.csv", "reportsTo")) == {ids[1]}
    assert column("out/genres.csv", "id") == list("123")
    assert column("out/sales.csv", "genre_id") == column("out/sales.csv", "shipVia") == list("231231")


def test_a_key_under_a_strange_header_joins_by_its_values(cli):
    keys = ["ALFKI", "BERGS", "CHOPS", "DUMON"]
    files = {"in/a.csv": lines("customerID,n", zip(keys, "1234", strict=True)), "in/b.csv": lines("acc", zip(keys * 3))}
    cli("anonymize in -o out", files)
    assert column("out/b.csv", "acc") == column("out/a.csv", "customerID") * 3 != keys * 3


def test_json_paths_are_columns(cli):
    records = [{"user": {"id": n, "email": f"u{n}@fern.org"}, "items": [{"code": "C50.911"}]} for n in range(11, 17)]
    done = cli("plan t.jsonl", {"t.jsonl": "".join(json.dumps(record) + "\n" for record in records)})
    assert kinds(done) == {"user.id": "subject", "user.email": "EMAIL", "items.code": "code"}


def test_the_fast_way_gives_what_the_engine_does(cli):
    files = {
        "t.csv": lines("patient,visit_id,at", [(id, f"00{n}", "2020-02-29T10:00:00Z") for n, id in enumerate(IDS)])
    }
    assert cli("anonymize t.csv --tenant a", files).out == cli("anonymize t.csv --tenant a --vault v").out


@pytest.mark.parametrize(
    ("text", "form", "days"),
    [
        (
            "patient_id,admitted,discharged\n1001,03/05/2021,07/05/2021\n1002,28/05/2021,02/06/2021\n",
            "%d/%m/%Y",
            [4, 5],
        ),
        ("n,Aufnahme,Entlassung\n1,20210503,20210611\n", "%Y%m%d", [39]),
    ],
)
def test_dates_keep_their_intervals(cli, text, form, days):
    done = cli("anonymize t.csv", {"t.csv": text})
    stays = [[datetime.strptime(day, form) for day in list(row.values())[1:]] for row in table(done.out)]
    assert [(end - start).days for start, end in stays] == days and "Warning" not in done.err
    assert text.splitlines()[1][-8:] not in done.out


def test_two_columns_may_have_two_orders(cli):
    done = cli("anonymize t.csv", {"t.csv": "a,b\n28/05/2021,05/28/2021\n03/05/2021,05/03/2021\n"})
    assert all(datetime.strptime(r["a"], "%d/%m/%Y") == datetime.strptime(r["b"], "%m/%d/%Y") for r in table(done.out))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"t.csv": "n,seen\n1,03/05/2021\n2,04/06/2021\n"}, "seen of t cannot be decided"),
        ({"t.csv": "n,seen\n1,28/05/2021\n2,05/28/2021\n"}, "seen of t cannot be decided"),
        ({"t.csv": "n,seen\n" + "1,28/05/2021\n" * 1100 + "2,05/28/2021\n"}, "t.csv:1102: the column seen has the day"),
        ({"t.csv": "n,dose\n" + "1,5\n" * 1100 + "2,ask Okafor at the desk\n"}, "column dose was taken for a measure"),
        (
            {"orders.csv": "id,customer_id,day\n1,7,2021-05-03\n", "t.csv": "order_id,paid\n1,2021-05-04\n"},
            "paid of t cannot be decided",
        ),
    ],
    ids=range(5),
)
def test_what_the_data_cannot_settle_stops_the_run(cli, files, message):
    done = cli(f"anonymize {' '.join(files)} -o out", files)
    assert done.status == 1 and message in done.err and "spacy-pii plan" in done.err
    assert not Path("out").exists() and "Okafor" not in done.err and "2021" not in done.err


def test_a_plan_or_a_language_settles_the_order(cli):
    done = cli("plan t.csv -o p.toml", {"t.csv": "n,seen\n1,03/05/2021\n2,04/06/2021\n"})
    assert "Decide the column seen" in done.err and "undecided" in cli("anonymize t.csv --policy p.toml").err
    planned = {"p.toml": Path("p.toml").read_text().replace("undecided", "DATE day-first")}
    assert cli("anonymize t.csv --policy p.toml", planned).out == cli("anonymize t.csv --lang en-GB").out != ""


def test_a_plan_holds_no_value_repeats_the_run_and_refuses_a_new_column(cli):
    cli("plan in -o p.toml", EXPORT | {"in/jo@fernmail.org.jsonl": '{"to": {"jo@fernmail.org": 1}}\n'})
    plan = Path("p.toml").read_text().lower()
    assert not any(value.lower() in plan for value in [*IDS, *SURNAMES, "1961", "C50", "fernmail"])
    assert cli("plan in -o p.toml").status == 2
    assert cli("anonymize in -o a").status == cli("anonymize in -o b --policy p.toml").status == 0
    assert [p.read_text() for p in sorted(Path("a").iterdir())] == [p.read_text() for p in sorted(Path("b").iterdir())]
    june = {"june.csv": EXPORT["in/visits.csv"]}
    assert cli("anonymize june.csv --policy p.toml", june).out == Path("a/visits.csv").read_text()
    done = cli("anonymize t.csv --policy p.toml --on-error skip", {"t.csv": "who,day,code,ward\n1,,,\n"})
    assert (done.status, done.out) == (1, "") and "does not know the column ward" in done.err


PLAN = """[tables.people]
id = "keep"
surname = "drop"
dob = "DATE year"
zip = "POSTCODE prefix:3"
age = "AGE band:10"
lat = "position grid:0.5"
"""


def test_a_plan_generalises_keeps_and_drops(cli):
    done = cli("anonymize in/people.csv --policy p.toml", EXPORT | {"p.toml": PLAN})
    assert table(done.out)[0] == {"Id": IDS[0], "dob": "1961", "zip": "021", "age": "40-49", "lat": "54.0"}
    done = cli("anonymize t.csv --policy p.toml", {"t.csv": "dob,age\n1961,about fifty\n"})
    assert (done.status, done.out) == (1, "") and "column age" in done.err and "fifty" not in done.err


@pytest.mark.parametrize("entry", ['"date"', '"DATE yaer"', '"AGE band:0"', '"keep year"', '"NAME"', "3", '""'])
def test_a_slip_in_a_plan_is_refused(cli, entry):
    done = cli("anonymize t.csv --policy p.toml", {"t.csv": "a\n1\n", "p.toml": f"[tables.t]\na = {entry}"})
    assert (done.status, done.out) == (2, "")


def test_a_table_without_a_header_is_noticed(cli):
    files = {"t.csv": lines("Okafor,2021-05-03,4", [(name, "2021-06-03", 5) for name in SURNAMES])}
    assert kinds(cli("plan t.csv", files)) == {"column 1": "text", "column 2": "DATE", "column 3": "measure"}


def test_a_pipe_is_sampled_and_loses_no_row(cli, monkeypatch):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    text = lines("patient_id,note", [(n, "x" * 900) for n in range(100, 1600)])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Pipe(text.encode())))
    assert cli("anonymize --format csv").out == cli("anonymize t.csv", {"t.csv": text}).out != ""


@pytest.mark.parametrize("national", ["", "SV-Nummer"])
def test_the_key_that_joins_people_is_the_subject(cli, national):
    staff = [(10231 + 7 * i, name, "15.03.2024", f"6513017{i}M000" * bool(national)) for i, name in enumerate(SURNAMES)]
    files = {
        "in/a.csv": lines(f"PersNr,Nachname,Eintritt,{national or 'x'}", staff),
        "in/b.csv": lines("PersNr,von", [(row[0], row[2]) for row in staff]),
    }
    cli("anonymize in -o out --lang de", files)
    days = column("out/a.csv", "Eintritt")
    assert days == column("out/b.csv", "von") and len(set(days)) > 3


def test_peoples_keys_are_known_under_any_header_but_a_measure(cli):
    files = {
        "in/customers.csv": lines("id,surname", enumerate(SURNAMES, 501)),
        "in/orders.csv": lines("buyer,total", [(f"{n}.0", n) for n in range(501, 507)]),
    }
    cli("anonymize in -o out", files)
    assert column("out/orders.csv", "buyer") == [f"{id}.0" for id in column("out/customers.csv", "id")]
    assert column("out/orders.csv", "total") == column("in/orders.csv", "total")


def test_logins_go_and_abbreviations_stay(cli):
    rows = [(name, f"{c}{name.lower()}", faith) for name in SURNAMES for c, faith in [("s", "ev"), ("j", "rk")]]
    done = cli("anonymize t.csv --lang de", {"t.csv": lines("Nachname,Kürzel,Konfession", rows)}, detectors=BOTH)
    assert not any(name.lower() in done.out.lower() for name in SURNAMES)
    assert [row["Konfession"] for row in table(done.out)] == ["ev", "rk"] * 6


def test_a_key_is_replaced_in_the_text_of_its_record(cli):
    rows = [(501 + i, 90010 + i, f"/orders/{90010 + i}") for i in range(6)]
    new = table(cli("anonymize t.csv", {"t.csv": lines("customer_id,order_id,note", rows)}).out)
    assert all(row["note"] == f"/orders/{row['order_id']}" and "9001" not in row["note"] for row in new)


def test_ordinary_file_names_stay_and_people_go(cli):
    names = ["lohn", "lohn_2024", "Krause", "sabine_vogt", "Tregarth"]
    cli("anonymize in -o out --lang de", {f"in/{name}.csv": "n\n1\n" for name in names}, detectors=BOTH)
    assert {path.stem for path in Path("out").iterdir()} & set(names) == {"lohn", "lohn_2024"}


def test_keys_that_differ_in_padding_join(cli):
    files = {
        "in/a.csv": lines("employee_id,day", [(n, "2024-03-15") for n in (10231, 10238)]),
        "in/b.csv": lines("employee_id,day", [(f"{n:08}", "2024-03-15") for n in (10231, 10238)]),
    }
    cli("plan in -o plan.toml", files)
    for out, options in ("out", ""), ("planned", "--policy plan.toml"):
        cli(f"anonymize in -o {out} {options}")
        ids = column(f"{out}/a.csv", "employee_id")
        assert "10231" not in ids and column(f"{out}/b.csv", "employee_id") == [id.zfill(8) for id in ids]
        assert column(f"{out}/a.csv", "day") == column(f"{out}/b.csv", "day")


def test_pay_is_money_and_a_content_is_not(cli):
    found = kinds(cli("plan t.csv", {"t.csv": "Bruttogehalt,Lohn,gross_pay,Fettgehalt\n3450,3450,3450,12\n"}))
    assert list(found.values()) == ["MONEY", "MONEY", "MONEY", "measure"]


def test_each_item_of_a_documents_lists_has_its_persons_offset(cli):
    data = {
        "patients": [{"id": id, "surname": name, "dob": "1961-05-03"} for id, name in enumerate(SURNAMES, 4711)],
        "visits": [{"patient_id": id, "day": "1961-05-03"} for id in [*range(4711, 4717)] * 2],
    }
    new = json.loads(cli("anonymize t.json", {"t.json": json.dumps(data)}).out)
    born = {patient["id"]: patient["dob"] for patient in new["patients"]}
    assert len(set(born.values())) > 3 and all(visit["day"] == born[visit["patient_id"]] for visit in new["visits"])


def test_names_alone_show_no_language(cli):
    text = "surname,first_name,city\nSzczepański-Wiśniewski,Przemysław Grzegorz,Świętochłowice\n"
    done = cli("anonymize t.csv --lang de", {"t.csv": text})
    assert "PERSON" in done.err and "looks like" not in done.err


def test_a_record_number_in_a_file_name_gets_the_surrogate_that_it_has_in_the_text(cli):
    cli("anonymize in -o out", {"in/CLM-2021-REF-4417_scan.txt": "Claim number: CLM-2021-REF-4417"}, detectors=BOTH)
    [file] = Path("out").iterdir()
    assert "4417" not in file.name and file.name == file.read_text().split()[-1] + "_scan.txt"
