"""One question to a model behind an OpenAI-compatible endpoint, and what its answer is worth."""

import json
import os
import random
import re
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import openai

from spacy_pii.distill.align import align
from spacy_pii.distill.guideline import Prompt
from spacy_pii.distill.store import Answer, Passage
from spacy_pii.errors import InputError, SettingError
from spacy_pii.gold.labelled import Mark

#: Further tries after a refusal, which is free, and after a lost reply, which is not.
RETRIES, PAID_RETRIES = 6, 2

_LONGEST_WAIT = 120.0
_GATEWAY_TIMEOUTS = (504, 524)
# The HTTP library's errors that arise before anything is sent. By name, as `openai` uses httpx or httpx2.
_NOT_SENT = {"ConnectError", "ConnectTimeout", "PoolTimeout", "ProxyError", "LocalProtocolError"}
_LOOPBACK = re.compile(r"(?:.*\.)?localhost\.?|127\.[\d.]+|::1|0\.0\.0\.0")


class Unanswered(InputError):
    """The server gave no answer for one passage."""


class LostReply(Unanswered):
    """The server took the question, and may have charged for it, but its answer did not arrive."""


class Unreachable(InputError):
    """No connection could be made."""


class _ErrorReply(Exception):
    """An error from the server, with its status in the header or in the body."""

    def __init__(self, status: int, error: object, headers: Mapping[str, str]) -> None:
        self.status, self.error, self.headers = status, error, headers


class Teacher:
    """Threads can share it. It backs off on 429 and 5xx, and honours ``Retry-After``."""

    def __init__(self, endpoint: str, name: str, *, max_tokens: int = 2048, timeout: float = 300.0) -> None:
        if not endpoint or not name:
            raise SettingError("Name the `endpoint` and the `teacher`. They have no default, since raw text is sent.")
        if not re.match(r"https?://[^/\s:]", endpoint):
            raise SettingError("`endpoint` must be a URL, such as http://localhost:8080/v1.")
        self.name, self._max_tokens = name, max_tokens
        self._options: dict[str, Any] = {"temperature": 0, "max_tokens": max_tokens}
        self._privacy: dict[str, Any] = {"store": False}
        self._host = urlsplit(endpoint).netloc.rpartition("@")[2]
        direct: dict[str, Any] = {"trust_env": False, "verify": ssl.create_default_context()}
        self._client = openai.OpenAI(
            base_url=endpoint.rstrip("/").removesuffix("/chat/completions"),
            api_key=os.environ.get("OPENAI_API_KEY") or "none",
            max_retries=0,  # the library would also repeat a question that was paid for, unseen by the budget
            timeout=timeout,
            # A redirect or a proxy would carry the text to an address that the user never named.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, **({} if _may_tunnel(endpoint) else direct)),
        )

    def most_tokens(self, prompt: Prompt, passage: Passage) -> int:
        """What a question may cost, at three characters a token and with the longest answer."""
        return (sum(len(message["content"]) for message in prompt.messages) + len(passage.text)) // 3 + self._max_tokens

    def ask(self, prompt: Prompt, passage: Passage, paid_retries: int = PAID_RETRIES) -> Answer:
        try:
            body = self._post_with_retries(prompt, passage.text)
        except LostReply:
            if not paid_retries:
                raise
            return self.ask(prompt, passage, paid_retries - 1)
        tokens = self.most_tokens(prompt, passage)
        try:
            reply = json.loads(body)
            tokens = int((reply.get("usage") or {}).get("total_tokens") or tokens)
            spans, failure = _read(reply["choices"][0], prompt, passage.text)
        except (ValueError, LookupError, TypeError, AttributeError):
            spans, failure = None, "unparsable"
        return Answer(self.name, prompt.fingerprint, passage.digest, spans, failure, tokens)

    def _post_with_retries(self, prompt: Prompt, text: str) -> str:
        """Repeat the question while that is free and may help. The server's messages can quote the text or the key."""
        retries = 0
        while True:
            options = self._options | self._privacy
            try:
                return self._post(prompt, text, options)
            except Unreachable:
                if retries == RETRIES:
                    raise
                time.sleep(_back_off(retries, {}))
            except _ErrorReply as reply:
                if reply.status in (400, 422):
                    self._drop_unknown_option(reply.error, text)
                    if options != self._options | self._privacy:
                        continue
                passing = reply.status in (408, 409, 429) or reply.status >= 500
                if retries == RETRIES or not passing or reply.status in _GATEWAY_TIMEOUTS:
                    raise self._explained(reply.status) from None
                time.sleep(_back_off(retries, reply.headers))
            retries += 1

    def _post(self, prompt: Prompt, text: str, options: dict[str, Any]) -> str:
        request: dict[str, Any] = {
            "messages": [*prompt.messages, {"role": "user", "content": text}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "spans", "strict": True, "schema": prompt.schema},
            },
        }
        try:
            response = self._client.chat.completions.with_raw_response.create(model=self.name, **request, **options)
        except openai.APIConnectionError as error:
            if type(error.__cause__).__name__ in _NOT_SENT:
                raise Unreachable(f"{self._host} cannot be reached. The answers so far are kept.") from None
            raise LostReply("timed out" if isinstance(error, openai.APITimeoutError) else "broke off") from None
        except openai.APIStatusError as error:
            raise _ErrorReply(error.status_code, error.body, error.response.headers) from None
        # A gateway that has already sent its 200 can report a failure only in the body.
        fault, finish = None, None
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            reply = json.loads(response.text)
            fault = reply.get("error")
            finish = reply["choices"][0]["finish_reason"]
        if finish == "error":
            raise LostReply("broke off")
        if fault:
            code = str(fault.get("code") if isinstance(fault, dict) else "")
            raise _ErrorReply(int(code) if re.fullmatch(r"[45]\d\d", code) else 502, fault, response.headers)
        return response.text

    def _drop_unknown_option(self, error: object, text: str) -> None:
        param = error.get("param") if isinstance(error, dict) else None
        if param in ("temperature", "max_tokens"):  # reasoning models take neither
            self._options = {"max_completion_tokens": self._max_tokens}
        elif param == "store" or (re.search(r"\bstore\b", str(error)) and "store" not in text):
            self._privacy = {}

    def _explained(self, status: int) -> InputError:
        if status in (401, 403):
            return InputError(f"{self._host} answered {status}: check the key in OPENAI_API_KEY.")
        if status < 400 or status in (404, 405):
            advice = "check `teacher`, and `endpoint`, which usually ends in /v1"
            return InputError(f"{self._host} answered {status}: {advice}.")
        return (LostReply if status in _GATEWAY_TIMEOUTS else Unanswered)(f"HTTP {status}")


def _may_tunnel(endpoint: str) -> bool:
    """Whether a proxy from the environment may be used: only for another machine, and if it cannot read the text.

    >>> [_may_tunnel(url) for url in ("https://example.org/v1", "http://example.org/v1", "https://localhost:8443")]
    [True, False, False]
    """
    url = urlsplit(endpoint)
    return url.scheme == "https" and not _LOOPBACK.fullmatch(url.hostname or "")


def _back_off(retries: int, headers: Mapping[str, str]) -> float:
    """Seconds to wait: what the server asks for, or else twice as long each time.

    >>> _back_off(0, {"retry-after": "3"}), 6 <= _back_off(5, {"retry-after": "soon"}) <= 8
    (3.0, True)
    """
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            if (seconds := float(headers[name]) * unit) > 0:
                return min(seconds, _LONGEST_WAIT)
    return min(0.5 * 2**retries, 8) * random.uniform(0.75, 1)


def _read(choice: dict[str, Any], prompt: Prompt, text: str) -> tuple[tuple[Mark, ...] | None, str | None]:
    """The spans, or why there are none."""
    if choice.get("finish_reason") == "length":
        return None, "cut off"
    if choice.get("finish_reason") == "content_filter" or choice["message"].get("refusal"):
        return None, "refused"
    listed = json.loads(choice["message"]["content"])["spans"]
    if not isinstance(listed, list):
        return None, "unparsable"
    if any(span["label"] not in prompt.labels for span in listed):
        return None, "unknown label"
    spans = align(text, [(span["text"], span["label"]) for span in listed])
    return spans, "quotes absent text" if spans is None else None
