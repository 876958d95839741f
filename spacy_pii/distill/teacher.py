"""One question to a model behind an OpenAI-compatible endpoint, and what its answer is worth."""

import json
import os
import re
from typing import Any
from urllib.parse import urlsplit

import openai

from spacy_pii.distill.align import align
from spacy_pii.distill.guideline import Prompt
from spacy_pii.distill.store import Answer, Passage
from spacy_pii.errors import InputError, SettingError
from spacy_pii.gold.labelled import Mark

RETRIES = 6


class Unanswered(InputError):
    """The server gave no answer for one passage, and so charged nothing."""


class Teacher:
    """Threads can share it. The client backs off on 429 and 5xx, and honours ``Retry-After``."""

    def __init__(self, endpoint: str, name: str, *, max_tokens: int = 2048, timeout: float = 300.0) -> None:
        if not endpoint or not name:
            raise SettingError("Name the `endpoint` and the `teacher`. They have no default, since raw text is sent.")
        if not re.match(r"https?://[^/\s:]", endpoint):
            raise SettingError("`endpoint` must be a URL, such as http://localhost:8080/v1.")
        self.name, self._max_tokens = name, max_tokens
        self._options: dict[str, Any] = {"temperature": 0, "max_tokens": max_tokens}
        self._host = urlsplit(endpoint).netloc.rpartition("@")[2]
        self._client = openai.OpenAI(
            base_url=endpoint.rstrip("/").removesuffix("/chat/completions"),
            api_key=os.environ.get("OPENAI_API_KEY") or "none",
            max_retries=RETRIES,
            timeout=timeout,
            # A redirect would carry the text to an address that the user never named.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def most_tokens(self, prompt: Prompt, passage: Passage) -> int:
        """What a question may cost, at three characters a token and with the longest answer."""
        return (sum(len(message["content"]) for message in prompt.messages) + len(passage.text)) // 3 + self._max_tokens

    def ask(self, prompt: Prompt, passage: Passage) -> Answer:
        body = self._post(prompt, passage.text)
        tokens = self.most_tokens(prompt, passage)
        try:
            reply = json.loads(body)
            tokens = int((reply.get("usage") or {}).get("total_tokens") or tokens)
            spans, failure = _read(reply["choices"][0], prompt, passage.text)
        except (ValueError, LookupError, TypeError, AttributeError):
            spans, failure = None, "unparsable"
        return Answer(self.name, prompt.fingerprint, passage.digest, spans, failure, tokens)

    def _post(self, prompt: Prompt, text: str) -> str:
        options = self._options
        request: dict[str, Any] = {
            "messages": [*prompt.messages, {"role": "user", "content": text}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "spans", "strict": True, "schema": prompt.schema},
            },
        }
        try:
            return self._client.chat.completions.with_raw_response.create(model=self.name, **request, **options).text
        except openai.APITimeoutError:
            raise Unanswered("timed out") from None
        except openai.APIConnectionError:
            raise InputError(f"{self._host} cannot be reached. The answers so far are kept.") from None
        except openai.APIStatusError as error:  # its message can quote the passage or the key
            status = error.status_code
            if status == 400 and error.param in options:  # reasoning models take neither of our options
                self._options = {"max_completion_tokens": self._max_tokens}
                if options != self._options:
                    return self._post(prompt, text)
            if status in (401, 403):
                raise InputError(f"{self._host} answered {status}: check the key in OPENAI_API_KEY.") from None
            if status < 400 or status in (404, 405):
                advice = "check `teacher`, and `endpoint`, which usually ends in /v1"
                raise InputError(f"{self._host} answered {status}: {advice}.") from None
            raise Unanswered(f"HTTP {status}") from None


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
