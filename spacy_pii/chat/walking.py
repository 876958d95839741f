"""What the APIs share: a request is walked field by field, and a field that no table lists is examined as data."""

import json
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NoReturn

from spacy_pii.chat.history import History
from spacy_pii.detect.fields import headers
from spacy_pii.errors import InputError

Json = dict[str, Any]
Handler = Callable[[Any], Any]

#: The members of the objects that configure a call, such as `thinking` and `tool_choice`.
_OPTIONS = (
    "type name mode ttl scope function custom tools allowed_tools disable_parallel_tool_use include_usage "
    "include_obfuscation effort summary budget_tokens display verbosity enabled enable_thinking max_tokens"
)
_SCHEMA_LISTS = "items prefixItems additionalProperties anyOf oneOf allOf not if then else contains propertyNames"
_SCHEMA_MAPS = "properties patternProperties dependentSchemas $defs definitions"
_SCHEMA_WORDS = (
    "type required format nullable $ref $schema dependentRequired propertyOrdering minimum maximum multipleOf "
    "exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems minProperties maxProperties"
)
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")
_MEDIA = re.compile(r'"data:(\w+)/[\w.+-]+;base64,')


def refuse(what: str) -> Handler:
    """Return a handler that refuses any value but an empty one."""

    def handle(value: Any) -> Any:
        return _refuse(what) if value else value

    return handle


def _refuse(what: str) -> NoReturn:
    raise InputError(f"The request holds {what}, which cannot be examined for personal information. It was not sent.")


class Walker:
    """Each method takes a part of a request, and returns what is sent in its place."""

    def __init__(self, history: History, *, keep_pictures: bool) -> None:
        self._history, self._keep_pictures = history, keep_pictures

    def request(self, request: Json, kept: str, prompt: Mapping[str, Handler], others: Mapping[str, Handler]) -> Json:
        """Walk the unknown fields, then those of the `prompt`, and last the `others`, which the model never reads."""
        new = self.fields({key: value for key, value in request.items() if key not in others}, kept, **prompt)
        self._history.is_prompt = False
        return new | self.fields({key: request[key] for key in others if key in request}, "", **others)

    def fields(self, value: Any, kept: str = "", /, **handlers: Handler) -> Any:
        """Walk an object: its unknown fields, then those with `handlers` in that order. The `kept` ones stay."""
        if not isinstance(value, dict):
            raise InputError(f"The request has a {type(value).__name__} where the API takes an object.")
        handlers = dict.fromkeys(kept.split(), self.option) | handlers
        unknown = {key: item for key, item in value.items() if key not in handlers and item is not None}
        for kind in _MEDIA.findall(json.dumps(unknown)) if unknown else ():
            if kind != "image" or not self._keep_pictures:
                _refuse("a file in an unknown field")
        examined = self.data(unknown)
        new = {key: handle(value[key]) for key, handle in handlers.items() if value.get(key) is not None}
        stay = (key for key in value if key not in unknown or key in examined)
        return {key: new.get(key) for key in stay} | examined

    def of(self, kept: str = "", /, **handlers: Handler) -> Handler:
        """Return a handler for an object with these fields."""
        return lambda value: self.fields(value, kept, **handlers)

    def each(self, handle: Handler) -> Handler:
        """Return a handler for a list, or for the text that the APIs take in place of a list of parts."""

        def walk(value: Any) -> Any:
            if isinstance(value, list):
                return [self.text(item) if isinstance(item, str) else handle(item) for item in value]
            return self.text(value) if isinstance(value, str) else handle(value)

        return walk

    def by_type(self, value: Any, what: str, handlers: Mapping[str, Handler], default: str = "") -> Any:
        kind = value.get("type") or default if isinstance(value, dict) else None
        if not isinstance(kind, str) or kind not in handlers:
            _refuse(f"{what} of a type other than {', '.join(handlers)}")
        return handlers[kind](value)

    def text(self, value: Any) -> Any:
        return self._history.replace(value) if isinstance(value, str) and value else self.data(value)

    def data(self, value: Any) -> Any:
        if not value or value is True:
            return value
        if not isinstance(value, dict | list):
            return self.data([value])[0]
        return json.loads(self._history.replace(json.dumps(value, ensure_ascii=False)))

    def under(self, key: str) -> Handler:
        """Return a handler that reads a value as if it stood under a key."""
        return lambda value: next(iter(self.data({key: value}).values()), None)

    def option(self, value: Any) -> Any:
        """A name, an id or a setting stays."""
        if isinstance(value, list):
            return list(map(self.option, value))
        return self.fields(value, _OPTIONS) if isinstance(value, dict) else value

    def picture(self, part: Any) -> Any:
        return part if self._keep_pictures else _refuse("a picture (--keep-pictures lets pictures through)")

    def signed(self, block: Any, examine: Handler) -> Any:
        """The provider refuses a signed block that has changed. It wrote the block itself, from surrogates."""
        seals = ("signature", "encrypted_content", "data")
        return block if isinstance(block, dict) and any(map(block.get, seals)) else examine(block)

    def schema(self, schema: Any, name: str = "value") -> Any:
        """Walk a JSON Schema. The names of properties stay, and are the cues for their values."""
        if isinstance(schema, list):
            return [self.schema(each, name) for each in schema]
        if not isinstance(schema, dict):
            return self.data(schema)
        handlers: dict[str, Handler] = dict.fromkeys(_SCHEMA_WORDS.split(), lambda value: value)
        handlers |= dict.fromkeys(_SCHEMA_MAPS.split(), self._properties)
        handlers |= dict.fromkeys(_SCHEMA_LISTS.split(), partial(self.schema, name=name))
        handlers |= dict.fromkeys(("title", "description", "pattern"), self.text)
        handlers |= dict.fromkeys(("enum", "const", "default"), partial(self._choices, name=name))
        return self.fields(schema, **handlers, examples=self.under(name))

    def _choices(self, value: Any, name: str) -> Any:
        """Single words are read as categories unless they stand for people: a unit "celsius" is no place."""
        choices, meaning = value if isinstance(value, list) else [value], headers.meaning((name,))
        are_words = all(choice is None or (isinstance(choice, str) and _WORD.fullmatch(choice)) for choice in choices)
        if not are_words or (meaning and meaning.label in ("PERSON", "USERNAME", "SECRET")):
            return self.under(name)(value)
        new = self.under("type")(choices) or [None]  # a policy may drop it
        self._history.declare(choices=[choice for choice in choices if choice and choice in new])
        return new if isinstance(value, list) else new[0]

    def _properties(self, properties: Any) -> Any:
        if not isinstance(properties, dict):
            return self.data(properties)
        self._history.declare(parameters=list(properties))
        return {name: self.schema(schema, name) for name, schema in properties.items()}


def objects(value: Any) -> list[Json]:
    """Return the objects in a list of a reply. Anything else in its place holds none."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
