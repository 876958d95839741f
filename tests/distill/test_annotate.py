import json
import os
import signal
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from itertools import count

import pytest

from spacy_pii.cli import distill as cli
from spacy_pii.distill.annotate import annotate, labelled, sample
from spacy_pii.distill.store import USER, Passage
from spacy_pii.distill.teacher import RETRIES, Teacher
from spacy_pii.errors import InputError, SettingError


@pytest.fixture
def passages(notes, store):
    passages = [Passage(f"{number}.txt", "en", note) for number, note in enumerate(notes[:12])]
    store.replace_passages(USER, passages)
    return passages


@pytest.fixture
def run(store, passages, server, guideline):
    teacher = Teacher(server.url, "mock", max_tokens=100)

    def run(passages=passages, guideline=guideline, **limits):
        return annotate(store, passages, teacher, guideline, **{"budget": 10**6, "concurrency": 2, **limits})

    return run


def test_the_request_has_a_schema_and_the_examples_of_its_language(run, server):
    assert run([Passage("a", "sv", "Hej Quillon Vexmoor")]).labelled == 1
    [request] = server.requests
    assert (request["model"], request["response_format"]["json_schema"]["strict"]) == ("mock", True)
    assert [message["role"] for message in request["messages"]] == ["system", *["user", "assistant"] * 2, "user"]
    assert "Umeå" in request["messages"][1]["content"]


def test_a_larger_sample_pays_only_for_what_is_new(run, passages, server):
    assert sample(passages, 4, seed=0) == sample(passages[::-1], 4, seed=0) != sample(passages, 4, seed=1)
    run(sample(passages, 4, seed=0))
    tally = run(sample(passages, 9, seed=0))
    assert (tally.labelled, tally.reused, tally.tokens, len(server.texts)) == (9, 4, 9000, 9)


def test_a_changed_prompt_is_asked_again_and_its_old_answers_are_not_used(run, passages, store, server, guideline):
    run()
    changed = replace(guideline, rules=guideline.rules + " Mark pets too.")
    assert list(labelled(store, passages, "mock", changed)) == []
    notices = []
    run(guideline=changed, notice=notices.append)
    assert notices == ["The prompt differs from the one that labelled 12 passages: asking again."]
    run(guideline=replace(guideline, examples=guideline.examples[:-1]))  # a Swedish example
    assert len(server.texts) == 24


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (lambda server: (200, server.completion('{"spans": []}', "length")), "cut off"),
        (lambda server: (200, server.completion('{"spans": []}', "content_filter")), "refused"),
        (lambda server: "There is no PII here.", "unparsable"),
        (lambda server: "{}", "unparsable"),
        (lambda server: '{"spans": ""}', "unparsable"),
        (lambda server: '{"spans": [{"text": 4, "label": "AGE"}]}', "unparsable"),
        (lambda server: (200, server.completion(None)), "unparsable"),
        (lambda server: (200, {"choices": []}), "unparsable"),
        (lambda server: (200, b"<html>"), "unparsable"),
        (lambda server: '{"spans": [{"text": "the", "label": "PET"}]}', "unknown label"),
        (lambda server: '{"spans": [{"text": "John Doe", "label": "PERSON"}]}', "quotes absent text"),
    ],
)
def test_a_bad_answer_is_a_failure_and_is_paid_once(run, passages, store, server, guideline, reply, failure):
    server.script = lambda text, request: reply(server)
    assert run(passages[:1]).failed == run(passages[:1]).failed == {failure: 1}
    assert len(server.texts) == 1
    assert list(labelled(store, passages, "mock", guideline)) == []
    server.script = lambda text, request: None
    tally = run(passages[:1], retry_failed=True)
    assert (tally.labelled, tally.failed) == (1, {})
    assert tally.tokens == run(passages[:1]).tokens >= 2000


def test_it_backs_off_on_429_and_5xx(run, passages, server):
    statuses = iter([429, 500, 503, None])
    server.script = lambda text, request: next(statuses)
    assert (run(passages[:1]).labelled, len(server.texts)) == (1, 4)


def test_a_passage_that_breaks_the_server_holds_up_no_other(run, passages, server):
    server.script = lambda text, request: 500 if text == passages[0].text else None
    tally = run()
    assert (tally.labelled, tally.unanswered) == (11, {"HTTP 500": 1})
    assert server.texts.count(passages[0].text) == RETRIES + 1
    server.script = lambda text, request: None
    assert run().labelled == 12


@pytest.mark.parametrize(
    ("status", "message", "most"), [(401, "OPENAI_API_KEY", 2), (404, "/v1", 2), (307, "307", 2), (400, "in a row", 9)]
)
def test_a_refusing_server_stops_the_run_without_a_quote(run, passages, server, status, message, most):
    server.script = lambda text, request: status
    with pytest.raises(InputError, match=message) as error:
        run()
    assert "ZQ-" not in str(error.value)
    assert len(server.texts) == len(set(server.texts)) <= most


def test_a_server_that_is_down_is_named(store, passages, guideline, monkeypatch):
    monkeypatch.setattr("spacy_pii.distill.teacher.RETRIES", 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        teacher = Teacher(f"http://127.0.0.1:{deaf.getsockname()[1]}/v1", "mock")
        with pytest.raises(InputError, match="cannot be reached"):
            annotate(store, passages, teacher, guideline, budget=10**6, concurrency=2)


def test_a_model_that_takes_no_temperature_is_asked_without(run, passages, server):
    server.script = lambda text, request: (
        (400, {"error": {"param": "temperature"}}) if "temperature" in request else None
    )
    assert run(passages[:3], concurrency=1).labelled == 3
    assert [request.get("max_completion_tokens") for request in server.requests] == [None, 100, 100, 100]


def test_the_budget_holds_over_runs(run, server):
    tally = run(budget=5000, concurrency=8)
    assert (tally.labelled, tally.over_budget, tally.tokens) == (4, 8, 4000)
    run(budget=5000)
    assert len(server.texts) == 4
    assert run(budget=20_000).labelled == 12


def test_concurrency_is_used_and_bounded(run, server):
    together, slots, excess = threading.Barrier(3, timeout=60), threading.Semaphore(3), []

    def script(text, request):
        excess.append(not slots.acquire(blocking=False))
        together.wait()
        slots.release()

    server.script = script
    assert run(concurrency=3).labelled == 12
    assert excess == [False] * 12


def test_after_a_kill_it_pays_only_for_the_answer_under_way(run, server, tmp_path):
    calls = count(1)
    server.script = lambda text, request: os.kill(process.pid, signal.SIGKILL) if next(calls) == 6 else None
    options = ["--endpoint", server.url, "--teacher", "mock", "--concurrency", "1", "--work", tmp_path]
    process = subprocess.Popen([sys.executable, "-m", "spacy_pii", "distill", "annotate", *options])
    assert process.wait() == -signal.SIGKILL
    tally = run()
    assert (tally.labelled, tally.reused, len(server.texts)) == (12, 5, 13)


BROKEN_OFF = b'HTTP/1.0 200 OK\r\nContent-Length: 500\r\n\r\n{"choices": '


@pytest.fixture
def hang():
    """A script that answers only when the test is over."""
    over = threading.Event()
    yield lambda *_: over.wait(120) and b""
    over.set()


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "http_proxy", "ALL_PROXY"])
def test_no_proxy_gets_the_text(server, passages, guideline, monkeypatch, variable):
    with type(server)() as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv(variable, proxy.url.removesuffix("/v1"))
        Teacher(server.url, "mock").ask(guideline.prompt("en"), passages[0])
        proxy.shutdown()
    assert (proxy.texts, server.texts) == ([], [passages[0].text])


def test_the_server_is_told_not_to_store_unless_it_has_no_such_option(run, passages, server):
    run(passages[:1])
    server.script = lambda text, request: 400  # its message quotes the passage
    run([Passage("a", "en", "the store is closed")])
    unknown = 400, {"error": {"message": 'Unknown name "store": Cannot find field.'}}
    server.script = lambda text, request: unknown if "store" in request else None
    assert run(passages[1:3], concurrency=1).labelled == 2
    assert [request.get("store") for request in server.requests] == [False, False, False, None, None]


def test_every_time_out_counts_against_the_budget_also_in_the_next_run(store, passages, server, guideline, hang):
    server.script, teacher = hang, Teacher(server.url, "mock", max_tokens=100, timeout=0.3)
    cost = teacher.most_tokens(guideline.prompt("en"), passages[0])
    for _ in range(2):
        tally = annotate(store, passages[:1], teacher, guideline, budget=2 * cost, concurrency=2)
        assert (tally.tokens, tally.over_budget, len(server.texts)) == (2 * cost, 1, 2)
    server.script = lambda text, request: None
    tally = annotate(store, passages[:1], Teacher(server.url, "mock"), guideline, budget=10**6, concurrency=2)
    assert (tally.labelled, tally.tokens) == (1, 2 * cost + 1000)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (BROKEN_OFF, "broke off"),
        (b"", "broke off"),
        ((200, {"choices": [{"message": {"content": '{"sp'}, "finish_reason": "error"}]}), "broke off"),
        (504, "HTTP 504"),
    ],
)
def test_a_reply_that_is_always_lost_is_charged_and_holds_up_no_other(run, passages, server, guideline, reply, reason):
    server.script = lambda text, request: reply if text == passages[0].text else None
    tally = run()
    assert (tally.labelled, tally.unanswered, tally.failed) == (11, {reason: 1}, {})
    cost = Teacher(server.url, "mock", max_tokens=100).most_tokens(guideline.prompt("en"), passages[0])
    assert tally.tokens == 11_000 + 3 * cost
    assert server.texts.count(passages[0].text) == 3
    server.script = lambda text, request: None
    assert run().labelled == 12


@pytest.mark.parametrize("error", [{"code": 429, "message": "Slow down"}, {"code": "overloaded"}, "Try later"])
def test_an_error_under_status_200_is_no_answer(run, passages, server, error):
    server.script = lambda text, request: (200, {"error": error})
    tally = run(passages[:1])
    assert (tally.failed, tally.unanswered.total(), tally.tokens, len(server.texts)) == ({}, 1, 0, RETRIES + 1)
    server.script = lambda text, request: (200, {"error": {"code": 401}})
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        run(passages[:1])
    server.script = lambda text, request: (200, {**server.completion('{"spans": []}'), "error": None})
    assert run(passages[:1]).labelled == 1


def test_without_a_budget_a_lost_reply_is_asked_for_again(server, passages, guideline):
    replies = iter([BROKEN_OFF, None])
    server.script = lambda text, request: next(replies)
    assert Teacher(server.url, "mock").ask(guideline.prompt("en"), passages[0]).spans


@pytest.mark.parametrize("command", ["annotate", "audit"])
def test_ctrl_c_does_not_wait_for_a_hung_teacher(run, server, tmp_path, hang, gold_lines, notes, command):
    asked = threading.Event()
    server.script = lambda text, request: asked.set() or hang()
    (tmp_path / "gold.jsonl").write_text(gold_lines(notes))
    arguments = {
        "annotate": ["distill", "annotate", "--teacher", "mock", "--concurrency", "1", "--work", tmp_path],
        "audit": ["audit", tmp_path / "gold.jsonl", "--judge", "llm:mock"],
    }[command]
    with subprocess.Popen(
        [sys.executable, "-m", "spacy_pii", *arguments, "--endpoint", server.url],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job would ignore it
    ) as process:
        try:
            assert asked.wait(60)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()
    if command == "annotate":
        server.script = lambda text, request: None
        tally = run()
        assert tally.labelled == 12
        assert tally.tokens > 12_000 + 2048  # the question that was under way


def test_there_is_no_default_address(passages, server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(SettingError, match="no default"):
        cli.annotate(teacher="mock", work=tmp_path)
    assert server.requests == []


def test_a_run_that_labels_nothing_fails(passages, server, tmp_path, capsys):
    server.script = lambda text, request: json.dumps([])
    with pytest.raises(InputError, match="No passage was labelled"):
        cli.annotate(endpoint=server.url, teacher="mock", sample=2, work=tmp_path)
    assert "2  failed: unparsable" in capsys.readouterr().out
