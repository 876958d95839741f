import http.client
import logging
import threading
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import pytest

from spacy_pii.engine.core import Engine
from spacy_pii.service.access import Access
from spacy_pii.service.gate import Limits

JSON = {"Content-Type": "application/json"}
NAME = "Oyelaran"
TENANTS = Access({"a" * 32: "a", "b" * 32: "b"})
A, B = ({"Authorization": f"Bearer {letter * 32}"} for letter in "ab")


def half_sent(client, length, headers=JSON, start=b'{"text"'):
    connection = http.client.HTTPConnection(client.base_url.host, client.base_url.port, timeout=30)
    connection.request("POST", "/v1/detect", start, {**JSON, **headers, "Content-Length": str(length)})
    return connection


def test_the_body_limit_holds_with_and_without_a_length(serve):
    client = serve(limits=Limits(100, 1, 0))
    body = b'{"text": "%s"}' % (b"a" * 88)
    assert client.post("/v1/detect", content=body, headers=JSON).status_code == 200
    for content in (body + b" ", iter([body, b" "])):
        response = client.post("/v1/detect", content=content, headers=JSON)
        assert (response.status_code, "100 bytes" in response.json()["error"]) == (413, True)
    connection = half_sent(client, 10**12)
    assert connection.getresponse().status == 413  # without waiting for the body
    connection.close()


def test_a_full_queue_refuses_and_then_recovers(serve, monkeypatch):
    client, release = serve(limits=Limits(1000, 1, 1)), threading.Event()
    monkeypatch.setattr(Engine, "detect", lambda *_, **__: release.wait(30) and [])
    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(client.post, "/v1/detect", json={"text": "a"}) for _ in range(3)]
        [first] = wait(calls, return_when=FIRST_COMPLETED).done
        health = client.get("/health")
        release.set()
    assert first.result().headers["Retry-After"] == "1"
    assert health.json() == {"status": "ok"}
    assert sorted(call.result().status_code for call in calls) == [200, 200, 429]
    assert client.post("/v1/detect", json={"text": "a"}).status_code == 200


def test_a_stalled_upload_gives_up_its_place(serve):
    client = serve(limits=Limits(1000, 1, 0, upload_seconds=0.2))
    connection = half_sent(client, 50)
    assert connection.getresponse().status == 408
    connection.close()
    assert client.post("/v1/detect", json={"text": "a"}).status_code == 200


def test_slow_uploads_take_no_place_in_the_queue(serve):
    client = serve(limits=Limits(1000, 1, 1))
    connections = [half_sent(client, 50) for _ in range(5)]
    client.get("/health")
    status = client.post("/v1/detect", json={"text": "a"}).status_code
    for connection in connections:
        connection.close()
    assert status == 200


def test_unfinished_uploads_are_bounded_for_each_tenant(serve):
    client = serve(limits=Limits(1000, 1, 1), access=TENANTS)
    connections = [half_sent(client, 1000, A, b" " * 999) for _ in range(2)]
    client.get("/health")
    statuses = [client.post("/v1/detect", json={"text": "a"}, headers=tenant).status_code for tenant in (A, B)]
    for connection in connections:
        connection.close()
    client.get("/health")
    assert statuses == [429, 200]
    assert client.post("/v1/detect", json={"text": "a"}, headers=A).status_code == 200


def test_a_tenant_with_a_full_queue_does_not_keep_another_waiting_behind_it(serve, monkeypatch):
    client, release, order = serve(limits=Limits(1000, 1, 2), access=TENANTS), threading.Event(), []
    monkeypatch.setattr(Engine, "detect", lambda _, text, **__: order.append(text) or (release.wait(30) and []))
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(client.post, "/v1/detect", json={"text": "a"}, headers=A) for _ in range(4)]
        wait(calls, return_when=FIRST_COMPLETED)  # the one that is refused
        other = half_sent(client, 13, B, b'{"text": "b"}')
        client.get("/health")
        release.set()
    status = other.getresponse().status
    other.close()
    assert (status, order) == (200, ["a", "b", "a", "a"])


def test_other_sites_are_kept_out(client):
    origin = {"Origin": "https://example.org"}
    preflight = client.options("/v1/detect", headers={**origin, "Access-Control-Request-Method": "POST"})
    plain = client.post("/v1/detect", content='{"text": "a"}', headers={**origin, "Content-Type": "text/plain"})
    rebound = client.post("/v1/detect", json={"text": "a"}, headers={"Host": "example.org:8000"})
    allowed = client.post("/v1/detect", json={"text": "a"}, headers={**origin, "Host": "[::1]:8000"})
    responses = [preflight, plain, rebound, allowed]
    assert [response.status_code for response in responses] == [405, 415, 403, 200]
    assert not any(name.startswith("access-control") for response in responses for name in response.headers)
    assert allowed.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    ("route", "body", "status", "message"),
    [
        ("/v1/detect", '{"text": "NAME', 400, "not valid JSON"),
        ("/v1/detect", "[" * 100_000, 400, "parsing the body"),
        ("/v1/detect", '"NAME"', 422, "body: Input should be"),
        ("/v1/detect", '{"text": ["NAME"]}', 422, "text: Input should be a valid string"),
        ("/v1/detect", '{"text": "NAME", "NAME": 1}', 422, "not supported"),
        ("/v1/detect", '{"text": "NAME", "lang": "NAME"}', 422, "Valid languages"),
        ("/v1/detect", '{"text": "NAME", "labels": ["NAME"]}', 422, "Valid labels"),
        ("/v1/detect", '{"text": "NAME", "known": {"NAME": ["PERSON"]}}', 422, "Valid labels"),
        ("/v1/detect", '{"text": "NAME", "known": {"NAME": 1}}', 422, "known: Input should be a valid list"),
        ("/v1/anonymize", '{"text": "NAME", "mode": "NAME"}', 422, "mode"),
        ("/v1/anonymize/batch", '{"items": [{"text": "NAME"}, {}]}', 422, "items[1].text: Field required"),
        ("/v1/detect/batch", '{"items": [{"text": ""}, {"text": "", "lang": "NAME"}]}', 422, "items[1]: Unknown lang"),
        ("/analyze", '{"text": "NAME", "language": "en", "entities": ["NAME"]}', 422, "`entities`"),
        ("/anonymize", '{"text": "", "analyzer_results": [], "anonymizers": {"NAME": {"type": "NAME"}}}', 422, "mask"),
        ("/NAME?text=NAME", "{}", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_no_error_or_log_quotes_the_request(client, caplog, route, body, status, message):
    caplog.set_level(logging.INFO, "spacy_pii")
    response = client.post(route.replace("NAME", NAME), content=body.replace("NAME", NAME), headers=JSON)
    client.get("/health")  # by its answer, the line for the request before it has been written
    assert response.status_code == status
    assert message in response.json()["error"]
    assert f" {status} " in caplog.text
    assert NAME.lower() not in (response.text + caplog.text).lower()


def test_an_unforeseen_error_is_logged_without_its_message(client, caplog, monkeypatch):
    monkeypatch.setattr(Engine, "detect", lambda self, text, **_: {}[text])
    response = client.post("/v1/anonymize", json={"text": NAME})
    assert response.status_code == 500
    assert "KeyError" in caplog.text
    assert NAME not in response.text + caplog.text
