"""Policy files."""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import Any

from spacy_pii.cells import Column, name_of
from spacy_pii.errors import InputError, SettingError
from spacy_pii.keys import Key
from spacy_pii.settings.columns import read_column

FORMAT = 1
PRESETS = ("clinical", "logs", "prompt")

KEEP_CONDITIONS = ("countries", "well_known", "topics", "amounts", "dates", "ages", "public_urls")
_MAX_BYTES = 1 << 20

PolicySetting = str | Path | Mapping[str, Any] | None


@dataclass(frozen=True)
class Policy:
    """A policy as it was read, with what it `extends` filled in. docs/policies.md describes each entry."""

    mode: dict[str, Any] = field(default_factory=dict)
    keep: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    group_ages_from: int | None = None
    as_of: date | None = None
    date_shift: tuple[int, ...] | None = None
    key_fingerprint: str | None = None
    #: Each column's role. Only the code that reads tables gives these a meaning.
    fields: dict[str, str] = field(default_factory=dict)
    #: A plan: the decision for each column of each table.
    tables: dict[str, dict[str, Column]] = field(default_factory=dict)
    #: Where it came from, for a run's report: the name of a preset, or a file.
    preset: str | None = None
    path: Path | None = None

    @property
    def keeps_one_offset(self) -> bool:
        """A policy file that is no plan has been used for earlier deliveries, whose date offset it keeps."""
        return not (self.tables or self.preset or self == Policy())

    def check_key(self, key: Key) -> None:
        """Refuse a key under which this policy's deliveries could not be linked with the earlier ones."""
        if self.key_fingerprint not in (None, key.fingerprint):
            found = "no key is set" if key.is_random else f"the key in use has {key.fingerprint}"
            raise SettingError(f"The policy needs the key of fingerprint {self.key_fingerprint}, and {found}.")


_ENTRIES = ("format", "extends", *(entry.name for entry in fields(Policy) if entry.name not in ("preset", "path")))


def read_policy(setting: Policy | PolicySetting) -> Policy:
    """A preset by its name, a TOML file by its path, or such a file's content as a mapping."""
    if setting is None or isinstance(setting, Policy):
        return setting or Policy()
    if isinstance(setting, Mapping):
        return _parse(setting, "The policy")
    if isinstance(setting, str) and (name := setting.strip().lower()) in PRESETS:
        preset = tomllib.loads((files(__package__) / "presets" / f"{name}.toml").read_text("utf-8"))
        return replace(_parse(preset, name), preset=name)
    if not isinstance(setting, str | os.PathLike) or not (path := Path(setting).expanduser()).is_file():
        raise SettingError(f"`policy` is neither a preset ({', '.join(PRESETS)}) nor the path of a file.")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path}: a policy file has at most 1 MiB.")
    try:
        data = tomllib.loads(path.read_bytes().decode("utf-8-sig"))
    except UnicodeError:
        raise InputError(f"{path}: a policy is TOML, and must be saved as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r"at (line \d+)", str(error))  # the rest of the message may quote the file
        raise InputError(f"{path}: the policy is not valid TOML{f' at {place[1]}' if place else ''}.") from None
    if not data:
        raise InputError(f"{path}: the policy is empty.")
    return replace(_parse(data, str(path)), path=path)


def by_target(mode: object) -> dict[str, Any]:
    """A `mode` setting as a mapping from labels, and from "default", to modes."""
    if not isinstance(mode, Mapping):
        return {} if mode is None else {"default": mode}
    targets = (str(target).strip() for target in mode)
    return dict(zip(("default" if t.lower() == "default" else t.upper() for t in targets), mode.values(), strict=True))


def _parse(data: Mapping[str, Any], source: str) -> Policy:
    def entry(name: str, kind: Any, expected: str, item: Any = None) -> Any:
        value = data.get(name)
        if value is not None:
            items = value.values() if isinstance(value, Mapping) else value
            if type(value) is bool or not isinstance(value, kind) or (item and any(type(i) is not item for i in items)):
                raise SettingError(f"{source}: `{name}` must be {expected}.")
        return value

    if data.get("format", FORMAT) != FORMAT:
        raise SettingError(f"{source}: this version of spacy-pii reads only `format = {FORMAT}`.")
    for name in data:
        if name not in _ENTRIES:
            meant = difflib.get_close_matches(str(name).lower(), _ENTRIES, 1)
            hint = f" Did you mean `{meant[0]}`?" if meant else ""
            raise SettingError(f"{source} has an unknown entry.{hint} Valid entries: {', '.join(_ENTRIES)}.")
    extends = entry("extends", str, "the name of a preset")
    if extends is not None and extends.lower() not in PRESETS:
        raise SettingError(f"{source}: `extends` must be one of {', '.join(PRESETS)}.")
    base = read_policy(extends)
    keep = entry("keep", list | tuple, "a list of strings", str)
    keep = base.keep if keep is None else tuple(name.lower() for name in keep)
    if not set(keep) <= set(KEEP_CONDITIONS):
        raise SettingError(f"{source}: `keep` takes {', '.join(KEEP_CONDITIONS)}. To keep a label, set its `mode`.")
    limit = entry("group_ages_from", int, "a whole number of years")
    if limit is not None and not 1 <= limit <= 120:
        raise SettingError(f"{source}: `group_ages_from` must be between 1 and 120.")
    fingerprint = entry("key_fingerprint", str, "a string")
    if fingerprint is not None and not re.fullmatch(r"[0-9a-fA-F]{16}", fingerprint):
        raise SettingError(f"{source}: `key_fingerprint` is the 16 hex digits of a key's fingerprint, never the key.")
    shift = entry("date_shift", list | tuple, "two numbers of days, such as [-334, -31]", int)
    try:
        as_of = date.fromisoformat(str(data["as_of"])) if "as_of" in data else base.as_of
    except ValueError:
        raise SettingError(f"{source}: `as_of` must be a date, such as 2025-12-31.") from None
    return Policy(
        mode=base.mode | by_target(data.get("mode")),
        keep=keep,
        allow=(*base.allow, *(entry("allow", list | tuple, "a list of strings", str) or ())),
        group_ages_from=limit or base.group_ages_from,
        as_of=as_of,
        date_shift=base.date_shift if shift is None else tuple(shift),
        key_fingerprint=fingerprint and fingerprint.lower(),
        fields=base.fields | dict(entry("fields", Mapping, "a table of columns and their roles", str) or {}),
        tables={
            name_of((name,)): _columns(columns, f"{source}: tables.{name}")
            for name, columns in (entry("tables", Mapping, "a table for each file", dict) or {}).items()
        },
    )


def _columns(entries: Mapping[str, Any], where: str) -> dict[str, Column]:
    if not all(isinstance(text, str) for text in entries.values()):
        raise SettingError(f"{where} must give a string for each column. Put a name with a dot in quotes.")
    columns = {name_of((name,)): read_column(text, f"{where}.{name}") for name, text in entries.items()}
    if len(columns) < len(entries) or sum(column.kind == "subject" for column in columns.values()) > 1:
        raise SettingError(f"{where} names a column twice, or has more than one subject.")
    return columns
