"""`keep_person`. No test depends on the model."""

import json
import re
import subprocess
import sys
import warnings
from email import message_from_string, policy
from pathlib import Path

import pytest
import spacy

import spacy_pii
from spacy_pii import Anonymizer, Finding, restore
from spacy_pii.errors import InputError, SettingError

KEY = "0123456789abcdef" * 2


def keeper(name="Jane Doe", **settings) -> Anonymizer:
    return Anonymizer(**{"detectors": ["rules"], "key": KEY, "lang": "en", "keep_person": name, **settings})


def check(name, marked: str, lang: str = "en") -> None:
    """[A name] must stay, and {a name} must go."""
    text, findings, stays = "", [], []
    for char in marked:
        if char in "[{":
            start = len(text)
        elif char in "]}":
            findings.append(Finding(start, len(text), "PERSON"))
            stays.append(char == "]")
        else:
            text += char
    result = keeper(name, lang=lang).replace(text, findings)
    assert [f.replacement == text[slice(*f.span)] for f in result.findings] == stays


@pytest.mark.parametrize(
    "marked",
    [
        "[Jane Doe] met {Bob Miller}. [DOE, JANE] and [jane doe]; [Doe Jane]. [Jäne Doé] too.",
        "[J. Doe] left. Ms [Doe] said so. [Dr. Jane Doe's] dog. [Jane] ran. So did [Jane D.]",
        "[Jane Marie Doe] is [Jane M. Doe], or [Doe, Jane Marie]",
        "{Jane Marie Doe} is not {Jane Ann Doe}. [Jane Doe] is not {Jane}",
        "[Jane Doe] met {John Doe}. {Doe} left. {J. Doe} too. [Jane] stayed.",
        "[Jane Doe] met {Mark Doe}. {Doe} left. [J. Doe] stayed.",
        "[Jane Doe] met {Jane Smith}. {Jane} left. Ms [Doe] stayed.",
        "[Jane Doe] met Mr {Doe}. {Doe} left.",
        "Mr and Mrs {Doe} came.",
        "{Jane Doe-Smith} met {Jane Doe} Jr. and {Jane Doe III}, not [Jane Doe].",
        "{Jane} and {John Doe} came.",
        "{Jane} & {John Smith} came.",
        "{John} and [Jane Doe] came. {Doe} left.",
        "{John} and {J. Doe} came.",
        "Present: [Doe], [Jane]; {Doe}, {John}; {Doe}, {Mary}.",
        "{Doe}, {John} | [Doe], [Jane]\n{Doe}, {Mary}; {Tom}; {Smith}, {Jane}",
        "{John} {Doe}, [Jane] [Doe], {Mary} {Doe}",
        "{John} {Michael}; {Doe}",
        "{Doe}, {Jane}; {Doe}, {Mary Smith}",
        "[Jane Doe] and {John Smith} came.",
        "Mr {Smith} and [Jane Doe] came, as did Ms [Doe] and [J. Doe]",
        "{John}\n{Doe} came.",
        "[Doe], [Jane], {Mary}",
        "{Jane John Doe} came.",
        "first: {John}\nlast: {Doe}\nfirst: [Jane]\nlast: [Doe]",
        "{Doe}, {John Michael} came.",
        "First: {John}\nLast: {Doe}\n\nFirst: [Jane]\nLast: [Doe]",
        "[Jane Doe] signed as {J.D.}",
    ],
)
def test_forms(marked):
    check("Jane Doe", marked)


@pytest.mark.parametrize(
    ("name", "lang", "marked"),
    [
        ("Doe, Jane Marie", "en", "[Jane Doe] is [Jane M. Doe]"),
        ("Jane Marie Doe", "en", "[Jane Marie Doe] is not {Jane Ann Doe}, but {Jane Doe} may be"),
        (["Jane Doe", "Jane Smith"], "en", "[Jane Doe] was [Jane Smith]. [Jane] met {Tom Hill}"),
        ("Jane Doe-Smith", "en", "[Jane Doe-Smith] met {Jane Smith}"),
        ("John Doe Jr.", "en", "[John Doe] Jr. met {John Doe} Sr. or {John Doe}"),
        ("John Doe", "en", "Mrs {John Doe} met Mr [John Doe]"),
        ("James Martin", "en", "[Martin, James] met {Martin James}"),
        ("Ms Xq Doe", "en", "Ms [Doe] left"),
        ("Xq Doe", "en", "Ms {Doe} left"),
        ("Jane Robert", "en", "{Jane Roberts} left"),
        ("Jürgen Müller", "de", "[Juergen Mueller] las [Jürgen Müllers] Akte. Frau {Müller} nicht."),
        ("Jan de Vries", "nl", "Dhr. [de Vries] is [Jan de Vries]"),
        ("Ana García López", "es", "[Ana García] no es {Ana López}"),
        ("Anna Kowalska", "pl", "Znam [Annę Kowalską] i {Jana Kowalskiego}. {Kowalski} wyszedł."),
        ("Jan Kowalski", "pl", "List od [Jana Kowalskiego]. {Kowalska} wyszła."),
        ("Иван Петров", "en", "To [Ивану Петрову] from {Анны Петровой}"),
        ("Ayşe Demir", "tr", "[Ayşe Demir'in] dosyası"),
        ("山田 太郎", "ja", "[山田太郎さん]と{山田花子}さん"),
    ],
)
def test_other_names(name, lang, marked):
    check(name, marked, lang)


@pytest.mark.parametrize("other", ["John Doe", "john doe", "Oluwaseun Doe", "Mark Doe", "K. Doe", "Jane Doe-Okafor"])
def test_a_namesake_whom_no_detector_finds_goes_whole(other):
    result = keeper(mode="tag").anonymize(f"Dear Jane Doe, we saw {other} today.")
    assert result.text == "Dear Jane Doe, we saw <PERSON_1> today."


@pytest.mark.parametrize("word", ["Then", "Ask", "Hello", "Dear"])
def test_an_ordinary_word_before_the_name_stays(word):
    text = f"Jane Doe came. {word} Doe left. {word} Jane left."
    assert keeper(mode="tag").anonymize(text).text == text


@pytest.mark.parametrize("stored", [False, True])
def test_only_a_word_of_the_kept_name_is_drawn_apart(tmp_path, stored):
    anonymizer = keeper(deny={"PERSON": ["Robert", "Price"]}, vault=tmp_path / "vault" if stored else None)
    text = "Robert Doe met Price. Robert and Jane Doe came. Jane Doe-Price too."
    result = anonymizer.anonymize(text)
    robert, doe, price, *rest, her, other, last = re.findall(r"[A-Z]\w+", result.text)
    assert (rest, last) == ([robert, "Jane", "Doe"], price)
    assert not {her, other} & {"Jane", "Doe", doe}
    assert restore(result.text, result) == text
    assert anonymizer.anonymize(text).text == result.text


def test_a_doubtful_form_does_not_give_a_namesake_away():
    text = "Jane Doe met John Doe today. Ask jane.doe@fernmail.org whether Doe left"
    result = keeper().anonymize(text)
    _, john, address, bare = (finding.replacement.lower() for finding in result.findings)
    assert john.split()[1] not in address + bare
    assert "doe" not in john + address + bare
    assert restore(result.text, result) == text


def test_no_surrogate_is_the_kept_name_even_from_a_vault(tmp_path):
    found, vault = [Finding(0, 10, "PERSON")], tmp_path / "vault"
    usual = keeper(None, vault=vault).replace("Bob Miller", found).text
    assert set(keeper(usual, vault=vault).replace("Bob Miller", found).text.split()).isdisjoint(usual.split())


@pytest.mark.parametrize("name", ["Doe", "J. Doe", "Mrs Doe", "", ["Jane Doe", " "], 7, {"PERSON": "Jane Doe"}])
def test_a_name_must_be_full(name):
    with pytest.raises(SettingError, match="keep_person"):
        keeper(name)


def test_names_in_separate_keys():
    jane = {"first_name": "Jane", "city_code": "X1", "last_name": "Doe"}
    others = [
        {"first_name": "Jane", "last_name": "Smith"},
        {"first_name": "John", "city_code": "X1", "last_name": "Doe"},
    ]
    first, *rest = keeper().anonymize_data({"people": [jane, *others]}).data["people"]
    assert first == jane
    assert not {"Jane", "Doe", "John", "Smith"} & {value for person in rest for value in person.values()}


def folder(path: Path, files: dict[str, str]) -> Path:
    path.mkdir(exist_ok=True)
    for name, text in files.items():
        (path / name).write_text(text)
    return path


def command(*arguments, text=None) -> subprocess.CompletedProcess:
    options = ["--detectors", "rules", "--lang", "en", "--mode", "tag", "--keep-person", "Jane Doe"]
    line = [sys.executable, "-m", "spacy_pii", "anonymize", *options, *map(str, arguments)]
    return subprocess.run(line, input=text, capture_output=True, text=True, check=True)


def test_a_namesake_in_another_file_counts_with_workers(tmp_path):
    table = "first_name,last_name,note\nJane,Doe,ask Doe\nJohn,Doe,ask Jane\n"
    source = folder(tmp_path / "in", {"Jane_Doe.csv": "id,note\n1,we told Doe so\n", "z.csv": table})
    done = command(source, "-o", tmp_path / "out", "--workers", "2", "--report", tmp_path / "report.json")
    assert "we told <PERSON_1> so" in (tmp_path / "out" / "Jane_Doe.csv").read_text()
    rows = (tmp_path / "out" / "z.csv").read_text().splitlines()[1:]
    assert rows == ["Jane,Doe,ask <PERSON_1>", "<PERSON_1>,<PERSON_2>,ask Jane"]
    report = (tmp_path / "report.json").read_text()
    assert json.loads(report)["settings"]["kept_names"] == 1
    assert "Doe" not in report + done.stderr


def test_a_pipe_is_read_twice_and_follow_keeps_only_the_full_name():
    text = "we told Doe so\nask Jane Doe\n"
    assert command(text=text).stdout == text
    assert command("--follow", text=text).stdout == "we told <PERSON_1> so\nask Jane Doe\n"


def test_each_field_of_hl7_is_one_person(tmp_path):
    message = "MSH|^~\\&|A|B|C|D|202101011200||ADT^A01|1|P|2.5\rPID|1||1234||DOE^JANE^M\rNK1|1|DOE^MARY|SIS\r"
    keeper().anonymize_file(folder(tmp_path, {"in.hl7": message}) / "in.hl7", tmp_path / "out.hl7")
    text = (tmp_path / "out.hl7").read_text()
    assert ("DOE^JANE^M" in text, text.count("DOE"), "MARY" in text) == (True, 1, False)


def test_a_mail_passes_the_last_check(tmp_path):
    mail = 'From: "Doe, Jane" <jd@fernmail.org>\nTo: John Doe <x@fernmail.org>\n\nJane Doe met John Doe. Ask Doe.\n'
    keeper().anonymize_file(folder(tmp_path, {"in.eml": mail}) / "in.eml", tmp_path / "out.eml")
    text = (tmp_path / "out.eml").read_text()
    assert message_from_string(text, policy=policy.default)["From"].addresses[0].display_name == "Doe, Jane"
    assert (text.count("Doe"), text.count("Jane Doe met"), text.count("John")) == (2, 1, 0)


@pytest.mark.filterwarnings("ignore:The output is incomplete")
def test_resuming_writes_again_what_a_new_namesake_changes(tmp_path):
    source = folder(tmp_path / "in", {"a.txt": "Jane Doe, or Ms Doe", "b.json": "{"})
    with pytest.raises(InputError):
        keeper(mode="tag").anonymize_file(source, tmp_path / "out")
    assert (tmp_path / "out.incomplete/files/a.txt").read_text() == "Jane Doe, or Ms Doe"
    assert b"doe" not in (tmp_path / "out.incomplete/journal.db").read_bytes().lower()
    folder(source, {"b.json": '{"full_name": "Mary Doe"}'})
    keeper(mode="tag").anonymize_file(source, tmp_path / "out")
    assert (tmp_path / "out/a.txt").read_text() == "Jane Doe, or Ms <PERSON_1>"


def test_a_run_says_once_that_the_name_is_nowhere(tmp_path):
    source = folder(tmp_path / "in", {"a.txt": "we saw John Doe", "b.txt": "nothing"})
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        keeper().anonymize_file(source, tmp_path / "out")
    assert sum("found nowhere" in str(warning.message) for warning in raised) == 1


def test_a_saved_pipeline_lacks_the_name(tmp_path, monkeypatch):
    monkeypatch.setenv("SPACY_PII_KEY", KEY)
    nlp = spacy_pii.load(detectors=["rules"], keep_person="Jane Doe", mode="tag")
    with pytest.raises(SettingError, match="keep_person"):
        nlp.to_bytes()
    with pytest.warns(UserWarning, match="not saved"):
        nlp.to_disk(tmp_path)
    assert not any(b"Jane Doe" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    again = spacy.load(tmp_path, config={"components.pii_surrogate.keep_person": "Jane Doe"})
    for each in (nlp, again):
        assert each("Jane Doe met John Doe")._.pii_text == "Jane Doe met <PERSON_1>"
