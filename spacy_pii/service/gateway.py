"""The proxy in front of a language model's API."""

import asyncio
import json
import os
import traceback
from collections.abc import Iterable
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx2
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Send

from spacy_pii.chat import completions, messages, responses
from spacy_pii.chat.api import Api
from spacy_pii.chat.exchange import Exchange
from spacy_pii.errors import PiiError, SettingError
from spacy_pii.service.access import is_loopback
from spacy_pii.service.engines import Engines
from spacy_pii.service.responses import Json, log

TOKEN_HEADER = "X-Spacy-Pii-Token"
LEFT_ALONE_HEADER = "X-Spacy-Pii-Left-Alone"

_APIS: dict[str, Api] = {f"/v1{api.PATH}": api for api in list[Api]([completions, responses, messages])}
_APIS["/v1/messages/count_tokens"] = messages
# Any other header or parameter could name the user, as those of some chat front ends do.
_SENT_HEADERS = (
    *("authorization", "x-api-key", "api-key", "anthropic-version", "anthropic-beta"),
    *("openai-organization", "openai-project", "openai-beta", "idempotency-key"),
)
_SENT_PARAMETERS = ("beta", "api-version")
_DROPPED_HEADERS = (
    *(b"connection", b"keep-alive", b"transfer-encoding", b"trailer", b"upgrade", b"proxy-", b"alt-svc", b"date"),
    *(b"server", b"content-length", b"content-encoding", b"set-cookie", b"access-control-", b"strict-transport-"),
)
_MAX_CONNECTIONS = 1000
_MAX_EVENT = 2**26  # bytes; the last event of Responses repeats the whole reply


class Upstream:
    """The provider. `url` is what a client had as its base, and `timeout` the longest silence in seconds."""

    def __init__(self, url: str, *, timeout: float = 600, keep_pictures: bool = False) -> None:
        try:
            self._url = httpx2.URL(url)
        except httpx2.InvalidURL:
            self._url = httpx2.URL()
        if self._url.scheme not in ("http", "https") or not self._url.host or self._url.userinfo:
            raise SettingError("--upstream takes a URL without a password, such as http://localhost:8080/v1.")
        self.keep_pictures = keep_pictures
        self.client = httpx2.AsyncClient(
            timeout=httpx2.Timeout(timeout, connect=min(timeout, 10)),
            limits=httpx2.Limits(max_connections=_MAX_CONNECTIONS),
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),  # one caller's cookie is not for the next
            follow_redirects=False,
            trust_env=not is_loopback(self._url.host),
        )

    def call(self, request: Request, exchange: Exchange) -> httpx2.Request:
        base = self._url.path.rstrip("/")
        if exchange.api is messages:  # Anthropic's clients have a base without /v1
            base = base.removesuffix("/v1") + "/v1"
        parameters = {key: value for key, value in request.query_params.items() if key in _SENT_PARAMETERS}
        url = self._url.copy_with(path=base + request.scope["path"].removeprefix("/v1"))
        headers = [(name, value) for name, value in request.headers.raw if name.decode("latin-1") in _SENT_HEADERS]
        return self.client.build_request(
            "POST",
            url.copy_merge_params(parameters) if parameters else url,
            headers=[*headers, (b"content-type", b"application/json")],
            content=_dumped(exchange.data),
        )


class Gateway:
    """Takes every path under /v1 but the service's `own_paths`."""

    def __init__(self, upstream: Upstream, engines: Engines, own_paths: Iterable[str]) -> None:
        self._upstream, self._engines, self._own_paths = upstream, engines, frozenset(own_paths)

    def takes(self, request: Request) -> bool:
        return request.scope["path"].startswith("/v1/") and request.scope["path"] not in self._own_paths

    def route(self, request: Request) -> str | None:
        return request.scope["path"] if request.method == "POST" and request.scope["path"] in _APIS else None

    def check_route(self, request: Request) -> None:
        if not self.route(request):
            raise HTTPException(404, f"The gateway forwards only what it can examine: POST to {', '.join(_APIS)}.")

    def refusal(self, request: Request, error: HTTPException) -> Response:
        """Return an error as the provider would write it."""
        is_anthropic = request.scope["path"].startswith("/v1/messages") or "anthropic-version" in request.headers
        body = (messages.error if is_anthropic else completions.error)(error.status_code, error.detail)
        return Json(body, error.status_code, error.headers)

    def examine(self, request: Request, body: bytes) -> Exchange:
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            raise HTTPException(400, "The body is not valid JSON.") from None
        engine, api = self._engines.replacer(), _APIS[request.scope["path"]]
        try:
            return Exchange(engine, api, data, keep_pictures=self._upstream.keep_pictures, tenant=request.state.tenant)
        except PiiError as error:
            if engine.vault and os.fspath(engine.vault) in str(error):  # the operator's to mend
                log.error("%s", error)
                raise HTTPException(503, "The vault cannot be used. The service's log says why.") from None
            raise HTTPException(400, str(error)) from None

    async def forward(self, request: Request, exchange: Exchange, send: Send) -> None:
        """Relay the call, and cancel it if the client hangs up."""
        if await request.is_disconnected():
            raise ClientDisconnect
        relay = asyncio.ensure_future(self._relay(request, exchange, send))
        hang_up = asyncio.ensure_future(request.receive())  # after the body, nothing else can come
        try:
            done, _ = await asyncio.wait((relay, hang_up), return_when=asyncio.FIRST_COMPLETED)
        finally:
            relay.cancel()
            hang_up.cancel()
            await asyncio.wait((relay, hang_up))
        if relay not in done:
            raise ClientDisconnect
        await send({"type": "http.response.body", "body": relay.result()})
        if exchange.replies.left_alone:
            log.warning("%d ambiguous surrogates were left in a reply.", exchange.replies.left_alone)

    async def _relay(self, request: Request, exchange: Exchange, send: Send) -> bytes:
        """Send all of the answer but its end, and return that."""
        try:
            reply = await self._upstream.client.send(self._upstream.call(request, exchange), stream=True)
            try:
                return await self._answer(reply, exchange, send)
            finally:
                await reply.aclose()
        except httpx2.RequestError as error:
            raise _failure(error) from None

    async def _answer(self, reply: httpx2.Response, exchange: Exchange, send: Send) -> bytes:
        if 300 <= reply.status_code < 400:  # given the Location, the client would send the original request there
            raise HTTPException(502, "The upstream answered with a redirect, which is not followed. Check --upstream.")
        headers = [(k.lower(), v) for k, v in reply.headers.raw if not k.lower().startswith(_DROPPED_HEADERS)]
        start = {"type": "http.response.start", "status": reply.status_code, "headers": headers}
        if reply.is_success and reply.headers.get("content-type", "").lower().startswith("text/event-stream"):
            await send(start)
            return await _stream(reply, exchange, send)
        body = await reply.aread()
        if reply.is_success:
            body = await asyncio.to_thread(lambda: _dumped(exchange.restore(_object(body))))
            headers.append((LEFT_ALONE_HEADER.lower().encode(), b"%d" % exchange.replies.left_alone))
        headers.append((b"content-length", b"%d" % len(body)))
        await send(start)
        return body


async def _stream(reply: httpx2.Response, exchange: Exchange, send: Send) -> bytes:
    is_named = exchange.api is not completions
    try:
        end = b""
        async for event in httpx2.EventSource(reply, _MAX_EVENT):
            if event.data.strip() == "[DONE]":
                end = b"data: [DONE]\n\n"
            elif event.data:
                restored = exchange.restore_event(_object(event.data))
                name = None if event.event == "message" else event.event
                body = b"".join(_event(each, each.get("type", name) if is_named else name) for each in restored)
                await send({"type": "http.response.body", "body": body, "more_body": True})
        rest = b"".join(_event(each, each.get("type")) for each in exchange.end_stream())
    except Exception as error:  # the status has gone out, so only an event can tell the client
        failure = error if isinstance(error, HTTPException) else _failure(error)
        return _event(exchange.api.error(failure.status_code, failure.detail), "error" if is_named else None)
    count = exchange.replies.left_alone
    return rest + (f": {LEFT_ALONE_HEADER}: {count}\n\n".encode() if count else b"") + end


def _failure(error: Exception) -> HTTPException:
    """The error's own message is left out, since it may quote a header or the text."""
    if isinstance(error, httpx2.TimeoutException):
        return HTTPException(504, "The upstream did not answer in time (--upstream-timeout).")
    if isinstance(error, httpx2.RequestError):
        return HTTPException(502, f"The call to the upstream failed ({type(error).__name__}).")
    log.error("%s in\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return HTTPException(500, "Internal error. The reply could not be restored.")


def _object(text: str | bytes) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except ValueError:
        data = None
    if not isinstance(data, dict):
        raise HTTPException(502, "The upstream's reply is not a JSON object. Check --upstream.")
    return data


def _event(data: dict[str, Any], name: str | None) -> bytes:
    return (f"event: {name}\n".encode() if name else b"") + b"data: " + _dumped(data) + b"\n\n"


def _dumped(data: Any) -> bytes:
    return json.dumps(data, separators=(",", ":")).encode()
