import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
NOTICE = (ROOT / "licenses" / "NOTICE.md").read_text("utf-8")


def test_the_notice_and_each_licence_that_it_names_are_shipped():
    shipped = {path.name for pattern in PROJECT["license-files"] for path in ROOT.glob(pattern)}
    assert shipped == {"LICENSE", "NOTICE.md", *re.findall(r"`([\w.-]+\.txt)`", NOTICE)}


def test_the_notice_credits_each_public_set_of_the_model_card():
    card = (ROOT / "docs" / "model.md").read_text("utf-8")
    sets = re.findall(r"^\| ([^,|]+?)(?:,| \|).*\| (?:CC|BSD)[^|]* \|", card, re.MULTILINE)
    assert sets
    assert [name for name in sets if f"| {name}" not in NOTICE] == []


def test_each_dependency_has_a_lowest_version():
    assert [dependency for dependency in PROJECT["dependencies"] if ">=" not in dependency] == []
