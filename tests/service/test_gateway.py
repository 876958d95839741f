"""The official clients, through the gateway, against a provider on loopback."""

import json
import logging
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anthropic
import httpx2
import openai
import pytest

from spacy_pii import SettingError
from spacy_pii.chat.history import History
from spacy_pii.service.access import Access
from spacy_pii.service.gate import Limits
from spacy_pii.service.gateway import TOKEN_HEADER, Upstream

NAME, API_KEY = 'Zoë "Jo" Ødegård', "sk-provider-key"
TEXT = f"Ask {NAME} at jo@fernmail.org"
ASK = [{"role": "user", "content": TEXT}]
THINKING = {"type": "thinking", "thinking": "Mail al@fernmail.org", "signature": "c2ln"}
PICTURE = "data:image/png;base64,iVBORw0KGgo="


class Provider(BaseHTTPRequestHandler):
    """Notes each request, and leaves the answer to the server's `answer`."""

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.calls.append(self)
        self.said = self.body.get("input") or self.body["messages"][0]["content"]
        self.server.answer(self)

    def start(self, status=200, kind="application/json", **headers):
        self.send_response(status)
        for name, value in {"content-type": kind, **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def reply(self, body, status=200, **headers):
        self.start(status, **headers)
        self.wfile.write(json.dumps(body).encode())

    def stream(self, events):
        self.start(kind="text/event-stream")
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {event if event == '[DONE]' else json.dumps(event)}\n\n".encode())

    def stall(self):
        if select.select([self.connection], [], [], 20)[0]:
            self.server.hung_up.set()

    def log_message(self, *_):
        pass


@pytest.fixture
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.calls, server.hung_up, server.answer = [], threading.Event(), lambda call: call.reply({})
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def gateway(serve, provider):
    def start(timeout=20, keep_pictures=False, **options):
        upstream = Upstream(f"http://127.0.0.1:{provider.server_port}/v1", timeout=timeout, keep_pictures=keep_pictures)
        http = serve(upstream=upstream, policy="prompt", deny={"PERSON": [NAME]}, **options)
        url, shared = str(http.base_url), {"api_key": API_KEY, "max_retries": 0, "http_client": http}
        http.openai = openai.OpenAI(base_url=f"{url}/v1", **shared)
        http.anthropic = anthropic.Anthropic(base_url=url, **shared)
        return http

    return start


def pieces(text, cut):
    """Cut at one position, or at all of them."""
    return [text[:cut], text[cut:]] if cut else list(text)


def chunk(delta, finish=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}


def completion(call, cut):
    arguments = json.dumps({"to": call.said})
    calls = [{"id": f"c{i}", "type": "function", "function": {"name": "f", "arguments": arguments}} for i in (0, 1)]
    if not call.body.get("stream"):
        message = {"role": "assistant", "content": call.said, "tool_calls": calls}
        return call.reply({"choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}]})
    events = [chunk({"role": "assistant"}), *(chunk({"content": piece}) for piece in pieces(call.said, cut))]
    events += [chunk({"tool_calls": [calls[i] | {"index": i, "function": {"name": "f"}}]}) for i in (0, 1)]
    for piece in pieces(arguments, cut):  # the two calls take turns
        events += [chunk({"tool_calls": [{"index": i, "function": {"arguments": piece}}]}) for i in (0, 1)]
    return call.stream([*events, chunk({}, "tool_calls"), "[DONE]"])


def ask_completions(http, stream):
    if stream:
        with http.openai.chat.completions.stream(model="m", messages=ASK) as events:
            message = events.get_final_completion().choices[0].message
    else:
        message = http.openai.chat.completions.create(model="m", messages=ASK).choices[0].message
    return [message.content, *(json.loads(call.function.arguments)["to"] for call in message.tool_calls)]


def response(call, cut):
    part, arguments = {"type": "output_text", "text": call.said, "annotations": []}, json.dumps({"to": call.said})
    items = [{"type": "message", "id": "i0", "role": "assistant", "content": [part]}]
    items += [{"type": "function_call", "id": i, "call_id": i, "name": "f", "arguments": arguments} for i in "ab"]
    whole = {"id": "r", "output": items, "instructions": call.body.get("instructions")}
    if not call.body.get("stream"):
        return call.reply(whole)
    events = [("created", {"response": whole | {"output": []}})]
    for i, item in enumerate(items):
        at = {"item_id": item["id"], "output_index": i} | ({} if i else {"content_index": 0})
        kind, key, text = (
            ("function_call_arguments", "arguments", arguments) if i else ("output_text", "text", call.said)
        )
        events += [("output_item.added", at | {"item": item | ({"arguments": ""} if i else {"content": []})})]
        events += [] if i else [("content_part.added", at | {"part": part | {"text": ""}})]
        events += [(f"{kind}.delta", at | {"delta": piece, "logprobs": []}) for piece in pieces(text, cut)]
        events += [(f"{kind}.done", at | {key: text, "logprobs": []}), ("output_item.done", at | {"item": item})]
    events.append(("completed", {"response": whole}))
    return call.stream({"type": f"response.{kind}", "sequence_number": n, **e} for n, (kind, e) in enumerate(events))


def ask_responses(http, stream):
    request = {"model": "m", "input": TEXT, "instructions": TEXT}
    if stream:
        with http.openai.responses.stream(**request) as streamed:
            events, whole = list(streamed), streamed.get_final_response()
        assert [event.sequence_number for event in events] == list(range(len(events)))
        joined = ["".join(e.delta for e in events if hasattr(e, "delta") and e.output_index == i) for i in range(3)]
        assert joined == [whole.output_text, *(item.arguments for item in whole.output[1:])]
    else:
        whole = http.openai.responses.create(**request)
    assert whole.instructions == TEXT
    return [whole.output_text, *(json.loads(item.arguments)["to"] for item in whole.output[1:])]


def message(call, cut):
    blocks = [THINKING | {"thinking": call.said}, {"type": "text", "text": call.said}]
    blocks += [{"type": "tool_use", "id": f"t{i}", "name": "f", "input": {"to": call.said}} for i in (0, 1)]
    whole = {"id": "m", "type": "message", "role": "assistant", "content": blocks, "usage": {"output_tokens": 1}}
    if not call.body.get("stream"):
        return call.reply(whole)
    thought = [{"type": "thinking_delta", "thinking": call.said}, {"type": "signature_delta", "signature": "c2ln"}]
    text = [{"type": "text_delta", "text": piece} for piece in pieces(call.said, cut)]
    tool = [{"type": "input_json_delta", "partial_json": p} for p in pieces(json.dumps({"to": call.said}), cut)]
    empty = [{"thinking": "", "signature": ""}, {"text": ""}, {"input": {}}, {"input": {}}]
    events = [{"type": "message_start", "message": whole | {"content": []}}, {"type": "ping"}]
    for i, deltas in enumerate([thought, text, tool, tool]):
        events.append({"type": "content_block_start", "index": i, "content_block": blocks[i] | empty[i]})
        events += [{"type": "content_block_delta", "index": i, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": i})
    return call.stream([*events, {"type": "message_stop"}])


def ask_messages(http, stream):
    if stream:
        with http.anthropic.messages.stream(model="m", max_tokens=9, messages=ASK) as events:
            thought, text, *calls = events.get_final_message().content
    else:
        thought, text, *calls = http.anthropic.messages.create(model="m", max_tokens=9, messages=ASK).content
    assert thought.signature == "c2ln" and "example" in thought.thinking
    return [text.text, *(call.input["to"] for call in calls)]


APIS = pytest.mark.parametrize(
    ("answer", "ask"), [(completion, ask_completions), (response, ask_responses), (message, ask_messages)]
)
ERRORS = (openai.APIError, anthropic.APIError)


@APIS
def test_text_and_parallel_calls_are_restored_whole_and_cut_at_every_position(gateway, provider, answer, ask):
    http = gateway()
    provider.answer = lambda call: answer(call, 0)
    assert ask(http, stream=False) == [TEXT] * 3
    for cut in range(len(json.dumps({"to": provider.calls[0].said}))):
        provider.answer = lambda call, cut=cut: answer(call, cut)
        assert ask(http, stream=True) == [TEXT] * 3
    assert {call.path for call in provider.calls} < {"/v1/chat/completions", "/v1/responses", "/v1/messages"}
    assert not any(word in str(call.body) for call in provider.calls for word in ("Ødegård", "fernmail"))


def test_tool_results_are_records_and_signed_blocks_pass_untouched(gateway, provider):
    http, record = gateway(), json.dumps({"mrn": 48213})
    reasoning = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "x"}], "encrypted_content": "ZW5j"}
    items = [reasoning, {"type": "function_call", "call_id": "c", "name": "f", "arguments": record}]
    items.append({"type": "function_call_output", "call_id": "c", "output": record})
    http.post("/v1/responses", json={"input": items}).raise_for_status()
    blocks = [THINKING, {"type": "thinking", "thinking": TEXT}, {"type": "tool_use", "input": {"mrn": 48213}}]
    blocks.append({"type": "tool_result", "tool_use_id": "t", "content": [{"type": "text", "text": record}]})
    request = {"system": TEXT, "messages": [{"role": "user", "content": blocks}], "metadata": {"user_id": "u-77120"}}
    http.post("/v1/messages", json=request).raise_for_status()
    first, second = (call.body for call in provider.calls)
    assert first["input"][0] == reasoning and second["messages"][0]["content"][0] == THINKING
    assert not any(value in str([first, second]) for value in ("48213", "77120", "jo@"))


def part(**fields):
    return [{"role": "user", "content": [fields]}]


REFUSED = [
    ("chat/completions", {"messages": part(type="image_url", image_url={"url": PICTURE})}),
    ("chat/completions", {"messages": part(type="input_audio", input_audio={"data": "AAAA"})}),
    ("chat/completions", {"messages": part(type="file", file={"file_id": "f"})}),
    ("chat/completions", {"messages": ASK, "modalities": ["text", "audio"]}),
    ("chat/completions", {"messages": ASK, "web_search_options": {}}),
    ("chat/completions", {"messages": ASK, "attachment": PICTURE}),
    ("responses", {"input": TEXT, "previous_response_id": "r"}),
    ("responses", {"input": TEXT, "tools": [{"type": "file_search"}]}),
    ("responses", {"input": [{"type": "item_reference", "id": "i"}]}),
    ("responses", {"input": part(type="input_file", file_data="AAAA")}),
    ("messages", {"messages": part(type="image", source={"type": "base64", "data": "AAAA"})}),
    ("messages", {"messages": part(type="document", source={"type": "base64", "data": "AAAA"})}),
    ("messages", {"messages": ASK, "tools": [{"type": "web_search_20250305", "name": "web_search"}]}),
    ("embeddings", {"input": TEXT}),
    ("messages/batches", {"requests": []}),
]


def test_what_cannot_be_examined_is_refused_in_the_providers_format(gateway, provider):
    http = gateway()
    for route, body in REFUSED:
        answer = http.post(f"/v1/{route}", json=body)
        assert answer.status_code == (404 if route in ("embeddings", "messages/batches") else 400), body
        assert answer.json()["error"]["message"] and ("type" in answer.json()) == route.startswith("messages")
    assert http.post("/v1/responses", content="{", headers={"content-type": "application/json"}).status_code == 400
    assert http.get("/v1/responses/r").status_code == 404
    assert provider.calls == []
    assert http.post("/v1/detect", json={"text": TEXT}).json()["findings"]


def test_the_operator_can_let_pictures_through(gateway, provider):
    http = gateway(keep_pictures=True)
    assert [http.post(f"/v1/{route}", json=body).status_code for route, body in REFUSED[:3]] == [200, 400, 400]
    assert [call.body for call in provider.calls] == [REFUSED[0][1]]


def test_a_fault_of_ours_forwards_nothing_and_logs_no_text(gateway, provider, monkeypatch, caplog):
    monkeypatch.setattr(History, "replace", lambda self, text: {}[text])
    with pytest.raises(anthropic.InternalServerError, match="api_error"):
        ask_messages(gateway(), stream=False)
    assert provider.calls == [] and "KeyError" in caplog.text and "fernmail" not in caplog.text


def test_each_key_goes_only_where_it_belongs(gateway, provider, caplog):
    caplog.set_level(logging.INFO, "spacy_pii.service")
    http, token = gateway(access=Access({"a1" * 16: "acme"})), "a1" * 16
    provider.answer = lambda call: call.reply({}, set_cookie="session=1")
    for wrong in ({}, {TOKEN_HEADER: "b2" * 16}):
        with pytest.raises(openai.AuthenticationError):
            http.openai.responses.create(input=TEXT, extra_headers=wrong)
    for _ in range(2):
        headers = {TOKEN_HEADER: token, "X-User-Name": "Okafor"}
        http.openai.responses.create(input=TEXT, extra_headers=headers, extra_query={"user": "Okafor"})
    _, call = provider.calls
    assert (call.headers["authorization"], call.path) == (f"Bearer {API_KEY}", "/v1/responses")
    assert not any(value in str(call.headers) for value in (token, "Okafor", "session"))
    assert "/v1/responses 401" in caplog.text and API_KEY not in caplog.text and token not in caplog.text


@APIS
def test_errors_and_rate_limits_come_back_as_they_were(gateway, provider, answer, ask):
    body = {"error": {"type": "rate_limit_error", "message": "Slow down."}}
    provider.answer = lambda call: call.reply(body, 429, retry_after="7", x_ratelimit_remaining_tokens="0")
    with pytest.raises((openai.RateLimitError, anthropic.RateLimitError)) as raised:
        ask(gateway(), stream=True)
    got = raised.value.response
    assert (got.json(), got.headers["retry-after"], got.headers["x-ratelimit-remaining-tokens"]) == (body, "7", "0")


def test_a_redirect_is_neither_followed_nor_passed_on(gateway, provider):
    provider.answer = lambda call: call.reply({}, 307, location=f"http://127.0.0.1:{provider.server_port}/other")
    answer = gateway().post("/v1/responses", json={"input": TEXT}, follow_redirects=True)
    assert (answer.status_code, len(provider.calls)) == (502, 1)


@APIS
@pytest.mark.parametrize("has_begun", [False, True])
def test_a_stall_is_an_error(gateway, provider, answer, ask, has_begun):
    provider.answer = lambda call: (has_begun and call.stream([]), call.stall())
    with pytest.raises(ERRORS, match="did not answer in time"):
        ask(gateway(timeout=0.2), stream=True)


def test_a_reply_that_is_not_the_apis_is_an_error(gateway, provider):
    provider.answer = lambda call: call.reply("<html>")
    assert gateway().post("/v1/responses", json={"input": TEXT}).status_code == 502


def test_a_stream_without_a_finish_loses_nothing(gateway, provider):
    provider.answer = lambda call: call.stream([chunk({"content": call.said}), "[DONE]"])
    chunks = gateway().openai.chat.completions.create(model="m", messages=ASK, stream=True)
    assert "".join(each.choices[0].delta.content for each in chunks) == TEXT


def test_a_client_that_hangs_up_cancels_the_call(gateway, provider):
    http = gateway(limits=Limits(2**20, concurrency=1, queue=0))
    provider.answer = lambda call: (call.stream([chunk({"content": "Well, "})]), call.stall())
    with http.openai.chat.completions.create(model="m", messages=ASK, stream=True) as chunks:
        assert next(chunks).choices[0].delta.content == "Well, "
        assert http.post("/v1/detect", json={"text": TEXT}).status_code == 200  # the stream takes no place
    assert provider.hung_up.wait(10)
    provider.hung_up.clear()
    provider.answer = Provider.stall
    with pytest.raises(httpx2.ReadTimeout):
        http.post("/v1/responses", json={"input": TEXT}, timeout=1)
    assert provider.hung_up.wait(10)


@pytest.mark.parametrize("url", ["", "localhost:8080", "ftp://localhost", "http://me:secret@localhost/v1"])
def test_the_upstream_must_be_a_plain_url(url):
    with pytest.raises(SettingError, match="--upstream takes a URL"):
        Upstream(url)


def test_tokens_are_counted_in_the_replaced_request(gateway, provider):
    provider.answer = lambda call: call.reply({"input_tokens": 12})
    assert gateway().anthropic.messages.count_tokens(model="m", messages=ASK).input_tokens == 12
    [call] = provider.calls
    assert call.path == "/v1/messages/count_tokens"
    assert call.said.startswith("Ask ") and "jo@fernmail.org" not in call.said
