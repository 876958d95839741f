"""One request with its PII replaced, and the way back for its reply."""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import BaseModel

from spacy_pii.chat import completions
from spacy_pii.chat.api import Api
from spacy_pii.chat.cache import Cache
from spacy_pii.chat.history import History
from spacy_pii.chat.walking import Json, Walker
from spacy_pii.engine.core import Engine
from spacy_pii.errors import InputError
from spacy_pii.restoring.replies import Replies
from spacy_pii.restoring.result import ChatResult

_CACHES: WeakKeyDictionary[Engine, Cache] = WeakKeyDictionary()


class Exchange:
    """`data` is the request to send. `inputs` are those of `Anonymizer.anonymize`."""

    def __init__(self, engine: Engine, api: Api, request: Any, *, keep_pictures: bool, **inputs: Any) -> None:
        if not isinstance(request, dict):
            raise InputError('A chat request is an object, such as {"model": ..., "messages": [...]}.')
        history = History(engine, _CACHES.setdefault(engine, Cache()), **inputs)
        try:
            self.data = api.anonymize(request, Walker(history, keep_pictures=keep_pictures))
        except RecursionError:
            raise InputError("The request is nested too deeply.") from None
        self.api, self.surrogates, self._parameters = api, history.surrogates, history.parameters
        self._echoed = {key: value for key, value in request.items() if self.data.get(key) != value}
        self.replies = self.new_replies()
        self._last: Json = {}
        self._next_number: int | None = None

    def new_replies(self) -> Replies:
        return Replies(self.surrogates, self._parameters)

    def restore(self, reply: Json) -> Json:
        """Restore a whole reply in place, and return it."""
        self.api.restore(reply, self.replies, self._echoed)
        return reply

    def restore_event(self, event: Json) -> Iterator[Json]:
        """Yield what takes the place of the next event of a stream."""
        self._last = event
        if self._next_number is None:
            self._next_number = event.get("sequence_number")
        return map(self._numbered, self.api.restore_event(event, self.replies, self._echoed))

    def end_stream(self) -> Iterator[Json]:
        """Yield events with whatever is still held back."""
        return map(self._numbered, self.api.end_stream(self._last, self.replies))

    def _numbered(self, event: Json) -> Json:
        """Where events are numbered, those that we add move the later ones up."""
        if "sequence_number" in event and self._next_number is not None:
            event["sequence_number"], self._next_number = self._next_number, self._next_number + 1
        return event


def anonymize_chat(engine: Engine, request: Any, **options: Any) -> ChatResult:
    exchange = Exchange(engine, completions, _as_json(request), **options)

    def restore(reply: Any) -> tuple[Any, int]:
        data, replies = _as_json(reply), exchange.new_replies()
        if isinstance(data, dict) and "choices" in data:
            completions.restore(data, replies, exchange._echoed)
        elif isinstance(data, dict) and "role" in data:
            completions.restore_message(data, replies)
        else:
            data = replies.whole(data)
        return type(reply).model_validate(data) if isinstance(reply, BaseModel) else data, replies.left_alone

    return ChatResult(exchange.data, _index=exchange.surrogates, _restore=restore)


def _as_json(value: Any) -> Any:
    """Return a copy as plain data. Programs keep the client's own message objects in their history."""

    def convert(item: Any) -> Any:
        if isinstance(item, BaseModel):
            return item.model_dump(mode="json", exclude_unset=True)
        if isinstance(item, Mapping):
            return dict(item)
        raise InputError(f"A value of the type {type(item).__name__} cannot be examined. Convert it, or leave it out.")

    return json.loads(json.dumps(value, default=convert))
