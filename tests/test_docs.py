"""The examples in the README and in docs/ run, and print what they say."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name)
def test_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPACY_PII_KEY", "0123456789abcdef" * 2)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    namespace = {"__name__": "example"}
    for language, code, printed in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            capsys.readouterr()
            exec(code, namespace)
            assert not printed or capsys.readouterr().out.rstrip() == printed.rstrip()
            continue
        for command, expected in COMMAND.findall(code):
            run = subprocess.run(["bash", "-c", command], capture_output=True, text=True, stdin=subprocess.DEVNULL)
            assert run.returncode == 0, run.stderr
            assert run.stdout.rstrip() == expected.rstrip()


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readmes_figures_are_the_benchmarks(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from readme import ROWS, figures

    results = json.loads((ROOT / "benchmarks" / "comparison.json").read_bytes())["results"]
    readme = (ROOT / "README.md").read_text("utf-8")
    assert f"<!-- figures -->\n\n{figures(results)}\n\n<!-- /figures -->" in readme, "Run benchmarks/readme.py."
    # The full table has the same scores, and knows from the data which sets get a †.
    full = (ROOT / "docs" / "benchmarks.md").read_text("utf-8")
    rows = re.findall(r"\((`\w+`(?: †)?)\) \| ([\d.]+) \| ([\d.]+) \|", readme)
    assert len(rows) == len(ROWS)
    assert set(rows) <= set(re.findall(r"^\| (`\w+`(?: †)?) \| \w+ \| ([\d.]+) [^|]*\| ([\d.]+) ", full, re.MULTILINE))
