"""What every request passes first: the token, the limits and the log."""

import asyncio
import time
import traceback
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spacy_pii.service.access import Access, unauthorized
from spacy_pii.service.gateway import TOKEN_HEADER, Gateway
from spacy_pii.service.responses import log, refusal

_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}


@dataclass(frozen=True, slots=True)
class Limits:
    """Each tenant has `concurrency + queue` places for whole bodies, and room for as many unfinished uploads."""

    max_body: int
    concurrency: int
    queue: int
    upload_seconds: float = 30


@dataclass(slots=True)
class _Share:
    """What one tenant is using. Uploads count by the byte, so that a few slow ones keep nobody out."""

    turn: asyncio.Semaphore
    admitted: int = 0
    uploading_bytes: int = 0


class Gate:
    """ASGI middleware. Text comes only by POST, so `/health` and the page answer even when the queue is full."""

    def __init__(self, app: ASGIApp, access: Access, limits: Limits, gateway: Gateway | None = None) -> None:
        self._app, self._access, self._limits, self._gateway = app, access, limits, gateway
        self._places = limits.concurrency + limits.queue
        self._shares: dict[str | None, _Share] = defaultdict(lambda: _Share(asyncio.Semaphore(limits.concurrency)))
        self._running = asyncio.Semaphore(limits.concurrency)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def respond(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope, receive)
        gateway = self._gateway if self._gateway and self._gateway.takes(request) else None
        refuse = partial(gateway.refusal, request) if gateway else refusal
        try:
            self._access.check_host(request.headers.get("host", "localhost"))
            if gateway:
                await self._forward(gateway, request, respond)
            elif request.method == "POST":
                await self._post(request, respond)
            else:
                await self._app(scope, receive, respond)
        except HTTPException as error:
            await refuse(error)(scope, receive, respond)
        except ClientDisconnect:
            status = 499  # as nginx logs it
        except Exception as error:
            # The message of an unforeseen error may quote the text, so only its type and place are logged.
            log.error("%s in\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            if not status:
                await refuse(HTTPException(500, "Internal error. The text was not processed."))(scope, receive, respond)
        # The route is ours, whereas the path and the query could hold anything.
        route = (gateway and gateway.route(request)) or getattr(scope.get("route"), "path", "-")
        log.info("%s %d %.0f ms", route, status, 1000 * (time.perf_counter() - started))

    async def _post(self, request: Request, send: Send) -> None:
        request.state.tenant = self._access.tenant(request.headers.get("authorization"))
        answer: asyncio.Queue[Message] = asyncio.Queue()  # so that a slow reader does not hold up the work
        async with self._admitted(request) as body:
            unread = [{"type": "http.request", "body": body}]

            async def replay() -> Message:
                return unread.pop() if unread else await request.receive()

            await self._app(request.scope, replay, answer.put)
        while not answer.empty():
            await send(answer.get_nowait())

    async def _forward(self, gateway: Gateway, request: Request, send: Send) -> None:
        token = request.headers.get(TOKEN_HEADER)  # Authorization holds the provider's key
        if token is None and self._access.needs_token:
            raise unauthorized(f"Send the gateway's token in the header {TOKEN_HEADER}.")
        request.state.tenant = self._access.tenant(None if token is None else f"Bearer {token}")
        gateway.check_route(request)
        async with self._admitted(request) as body:  # waiting for the provider takes no place
            exchange = await asyncio.to_thread(gateway.examine, request, body)
        await gateway.forward(request, exchange, send)

    @asynccontextmanager
    async def _admitted(self, request: Request) -> AsyncIterator[bytes]:
        """Read the body, and wait for the request's turn."""
        # Another site's page cannot send this type without a preflight request, which we never allow.
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "Send JSON, with the header 'Content-Type: application/json'.")
        self._check_size(int(request.headers.get("content-length", 0)))
        share = self._shares[request.state.tenant]
        _check_room(share.admitted < self._places)
        body = await self._read(request, share)
        _check_room(share.admitted < self._places)
        share.admitted += 1
        try:
            async with share.turn, self._running:  # a tenant's backlog waits apart, so tenants take turns
                yield body
        finally:
            share.admitted -= 1

    async def _read(self, request: Request, share: _Share) -> bytes:
        body = bytearray()
        try:
            async with asyncio.timeout(self._limits.upload_seconds):
                async for chunk in request.stream():
                    self._check_size(len(body) + len(chunk))
                    _check_room(share.uploading_bytes + len(chunk) <= self._places * self._limits.max_body)
                    body += chunk
                    share.uploading_bytes += len(chunk)
        except TimeoutError:
            raise HTTPException(408, f"The body took over {self._limits.upload_seconds:g} seconds to arrive.") from None
        finally:
            share.uploading_bytes -= len(body)
        return bytes(body)

    def _check_size(self, size: int) -> None:
        if size > self._limits.max_body:
            raise HTTPException(413, f"The body is over the limit of {self._limits.max_body} bytes (--max-body).")


def _check_room(has_room: bool) -> None:
    if not has_room:
        raise HTTPException(429, "The queue is full. Try again shortly.", {"Retry-After": "1"})
