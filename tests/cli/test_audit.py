import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from spacy_pii.cli import main

TEXT = "Ask {} at {} about the bill."


@pytest.fixture
def audit(tmp_path, monkeypatch, capsys):
    """Run the command on 200 documents, and give its exit status, its output and its messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPACY_PII_KEY", "ab" * 16)
    spans = [{"start": 4, "end": 8, "label": "PERSON"}, {"start": 12, "end": 30, "label": "EMAIL"}]
    write("gold.jsonl", [{"text": TEXT.format("Anna", f"jo{n:03}@fernmail.org"), "spans": spans} for n in range(200)])

    def run(*args, gold="gold.jsonl"):
        monkeypatch.setattr(sys, "argv", ["spacy-pii", "audit", gold, "--detectors", "rules", *args])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def write(name, records):
    Path(name).write_text("\n".join(map(json.dumps, records)))


def report():
    return json.loads(Path("report.json").read_text())


def test_our_transform(audit):
    status, out, _ = audit("--json", "report.json")
    pooled = report()["pooled"]
    assert (status, pooled["coverage"], pooled["change"], pooled["tost"]["2"]["verdict"]) == (0, 0.5, 0, "equivalent")
    assert [pooled["baselines"][name]["recall_after"] for name in ("redaction", "faker")] == [0, 1]
    assert "Verdict at 2 points: equivalent" in out
    assert "chose the spans and also judged them" in out


def test_the_report_opens_with_its_answer_and_lists_what_was_not_replaced(audit):
    _, out, _ = audit("--json", "report.json", "--html", "page.html")
    page = Path("page.html").read_text()
    assert "as well as the originals. This measures usefulness, not privacy" in out.splitlines()[0]
    for shown in (out, page):
        assert "Not replaced: 200 of the 400 spans labelled as personal (PERSON 200)" in shown
        assert shown.index("fairer judge than our own detector: --judge presidio") < shown.index("Coverage")
    assert re.search(r"PERSON +gold +gold.jsonl:1 +4:8", out) and "the first 10 of 200" in out
    assert [(s["label"], s["start"]) for s in report()["not_replaced"]] == [("PERSON", 4)] * 200
    assert report()["about"]["data"][0].endswith("/gold.jsonl")
    assert "Anna" in page and "quotes the documents" in page
    assert "Anna" not in out + Path("report.json").read_text()
    audit("--html", "page.html", "--no-quotes")
    assert "Anna" not in Path("page.html").read_text()


def test_a_judge_that_finds_nothing_settles_nothing(audit):
    write("new.jsonl", [{"text": TEXT.format("Mia", f"jo{n:03}@fernmail.org")} for n in range(200)])
    assert audit("--transformed", "new.jsonl")[1].startswith("This data cannot show")


def test_gold_spans(audit):
    audit("--gold-spans", "--no-baselines", "--json", "report.json")
    pooled = report()["pooled"]
    assert (pooled["coverage"], pooled["recall_after"], pooled["baselines"], report()["notes"]) == (1, 0.5, {}, [])


def test_another_tool_and_the_page(audit):
    write("new.jsonl", [{"text": TEXT.format("Mia", "<script>xxxx")}] * 200)
    options = ["--transformed", "new.jsonl", "--json", "report.json", "--html", "page.html"]
    _, out, _ = audit(*options)
    assert report()["lost"]["by_label"] == {"EMAIL": {"malformed": 0, "less salient": 0, "masked": 200}}
    assert report()["pooled"]["tost"]["3"]["verdict"] == "lower"
    page = Path("page.html").read_text()
    assert "&lt;script&gt;xxxx" in page and "<script" not in page
    assert page.count('<circle class="estimate"') == 4  # the set, pooled, and two labels
    assert "fernmail" not in out + Path("report.json").read_text()
    audit(*options, "--no-quotes")
    assert "fernmail" not in Path("page.html").read_text()


def test_a_tool_that_changed_nothing(audit):
    status, out, _ = audit("--transformed", "gold.jsonl", "--html", "page.html", "--json", "report.json")
    assert (status, report()["pooled"]["coverage"], report()["pooled"]["change"]) == (0, 0, None)
    assert "no surrogate to judge" in out


def test_an_llm_judge(audit):
    pytest.importorskip("openai")

    class Mock(BaseHTTPRequestHandler):
        def do_POST(self):
            text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
            spans = [{"text": name, "label": "PERSON"} for name in re.findall("Anna", text)]
            content = "Sorry." if "*" in text else json.dumps({"spans": spans})
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    Path("one.jsonl").write_text(Path("gold.jsonl").read_text().splitlines()[0])
    with ThreadingHTTPServer(("127.0.0.1", 0), Mock) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        judges = [
            "--judge",
            "llm:mock:7b",
            "--judge",
            "Ours",
            "--endpoint",
            f"http://127.0.0.1:{server.server_port}/v1",
        ]
        _, out, _ = audit(*judges, "--gold-spans", "--json", "report.json", gold="one.jsonl")
        server.shutdown()
    assert report()["detectors"]["llm:mock:7b"]["pairs"] == {"both": 0, "lost": 1, "gained": 0, "neither": 1}
    assert report()["ranking"]["after"] == {"llm:mock:7b": 2, "ours": 1}
    assert "1 of the 4 answers of llm:mock:7b could not be used" in out


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["--judge", "oracle"], 2, "Valid judges"),
        (["--judge", "llm:mock"], 2, "--endpoint"),
        (["--transformed", "gold.jsonl", "--gold-spans"], 2, "once for each GOLD"),
        (["--json", "gold.jsonl"], 1, "overwritten"),
        (["gold.jsonl"], 2, "count twice"),
        (["--html", "absent/page.html"], 1, "does not exist"),
        (["--transformed", "absent.jsonl"], 1, "absent.jsonl"),
    ],
)
def test_mistakes(audit, args, status, message):
    code, out, err = audit(*args)
    assert (code, out) == (status, "")
    assert message in err
