"""What the module of each API has."""

from collections.abc import Iterator
from typing import Any, Protocol

from spacy_pii.chat.walking import Json, Walker
from spacy_pii.restoring.replies import Replies


class Api(Protocol):
    #: The route under a base that ends in /v1.
    PATH: str

    def anonymize(self, request: Json, walk: Walker) -> Json:
        """Return the request to send, or raise `InputError` if a part of it cannot be examined."""

    def restore(self, reply: Any, replies: Replies, echoed: Json) -> None:
        """Restore a whole reply in place. `echoed` has the originals of the request's fields that were changed."""

    def restore_event(self, event: Json, replies: Replies, echoed: Json) -> Iterator[Json]:
        """Yield the events that take the place of one event of a stream."""

    def end_stream(self, last: Json, replies: Replies) -> Iterator[Json]:
        """Yield events with whatever is still held back after the `last` one."""

    def error(self, status: int, message: str) -> Json:
        """Return an error's body, which can also be sent as an event."""
