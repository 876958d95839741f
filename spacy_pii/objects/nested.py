"""`anonymize_data`: dicts and lists are written as JSON, and read by the format that reads a JSON file."""

import io
import json
import warnings
from collections.abc import Mapping
from typing import Any

from spacy_pii.cells import FieldPath
from spacy_pii.engine.conversation import Conversation
from spacy_pii.engine.core import Engine
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Options
from spacy_pii.formats.json_records import Json
from spacy_pii.objects.running import TableRun
from spacy_pii.restoring.nested import MAX_DEPTH, TOO_DEEP
from spacy_pii.restoring.result import DataResult, Result, as_results
from spacy_pii.text.typed import as_text, as_type_of
from spacy_pii.vault.store import checked_id

_NAME = "the data"


def anonymize_data(engine: Engine, value: Any, name: str, earlier: Any, **inputs: Any) -> DataResult:
    """`inputs` are those of `TableRun`."""
    if not isinstance(value, Mapping | list | tuple):
        raise InputError(f"`anonymize_data` takes a dict or a list, not {type(value).__name__}.")
    recorder = Recorder(engine, Conversation(as_results(earlier), checked_id(inputs.get("tenant"), "tenant")))
    run, source, target = TableRun(recorder, name, **inputs), _as_json(value).encode(), io.BytesIO()
    run.decide(Json(io.BytesIO(source), _NAME, Options("utf-8", fields=run.fields)).read())
    document = Json(io.BytesIO(source), _NAME, Options("utf-8", fields=run.fields))  # a plan may drop more
    records = list(document.read())
    document.write(((record, run.edits(record)) for record in records), target)
    if left_out := sum(record.left_out for record in records):
        warnings.warn(f"Attachments left out, since they cannot be read: {left_out:,}.", stacklevel=3)
    cells: dict[FieldPath, tuple[Any, Any]] = {}
    data = _like(value, json.loads(target.getvalue(), parse_int=_Number, parse_float=_Number), (), (), run, cells)
    return DataResult(data, recorder.results, cells)


class Recorder(Engine):
    """An engine whose replacements are all one turn of a conversation, and are kept for restoring."""

    remembers = True

    def __init__(self, engine: Engine, conversation: Conversation) -> None:
        vars(self).update(vars(engine))
        self._engine, self._conversation = engine, conversation
        self.results: list[Result] = []

    def replace_in(self, *arguments: Any, **inputs: Any) -> Result:
        inputs["earlier"] = self._conversation
        self.results.append(self._engine.replace_in(*arguments, **inputs))
        return self.results[-1]


class _Number(str):
    """A JSON number as it is written."""


def _as_json(value: Any, depth: int = 0) -> str:
    if depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    if isinstance(value, Mapping):
        keys = [_key(key) for key in value]
        if len(set(keys)) < len(keys):
            raise InputError('Two keys of one dict read the same, as 1 and "1" do.')
        members = (f"{json.dumps(k)}:{_as_json(v, depth + 1)}" for k, v in zip(keys, value.values(), strict=True))
        return "{" + ",".join(members) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(_as_json(item, depth + 1) for item in value) + "]"
    if isinstance(value, bool):
        return json.dumps(value)
    text = as_text(value)
    return text if text and isinstance(value, int | float) else json.dumps(text)


def _key(key: Any) -> str:
    return str(key) if (text := as_text(key)) is None else text


def _like(
    old: Any, new: Any, old_path: FieldPath, path: FieldPath, run: TableRun, cells: dict[FieldPath, tuple[Any, Any]]
) -> Any:
    """Give the JSON that came back the types of what went in, and note both values of each place in `cells`."""
    if isinstance(old, Mapping) and isinstance(new, dict):
        keys = [key for key in old if not run.is_dropped((*old_path, _key(key)))]
        if len(keys) != len(new):  # the format has removed or added members, and renames none
            keys = [next((key for key in old if _key(key) == name), None) for name in new]
        members = {}
        for key, (name, item) in zip(keys, new.items(), strict=True):
            new_key = key if _key(key) == name else as_type_of(key, name)
            members[new_key] = _like(old.get(key), item, (*old_path, _key(key)), (*path, new_key), run, cells)
        return members
    if isinstance(new, list):
        olds = old if isinstance(old, list | tuple) and len(old) == len(new) else [None] * len(new)
        items = [_like(olds[i], item, (*old_path, i), (*path, i), run, cells) for i, item in enumerate(new)]
        return tuple(items) if isinstance(old, tuple) else items
    if isinstance(new, dict):
        return _like({}, new, old_path, path, run, cells)
    if old is None or isinstance(old, Mapping | list | tuple):
        return json.loads(new) if isinstance(new, _Number) else new
    if (text := as_text(old)) is None or text == new:
        value = old
    elif new is None or (isinstance(old, int | float) and not isinstance(new, _Number)):
        value = new  # as in a file, "0815" is no number
    else:
        value = as_type_of(old, str(new))
    cells[path] = (value, old)
    return value
