"""The settings of `Anonymizer` as options, declared once for every command that takes them."""

import functools
import importlib
import inspect
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from spacy_pii.errors import InputError, SettingError

Options = dict[str, Any]


def detection_options(
    lang: Annotated[str | None, Option(help="The text's language, such as de, or en-GB with a region.")] = None,
    detectors: Annotated[str, Option(help="rules, model, or both with a comma.")] = "rules,model",
    model: Annotated[Path | None, Option(help="The folder of your own exported model.")] = None,
    threshold: Annotated[float | None, Option(help="The model's least score. Lower finds more.")] = None,
    threads: Annotated[int, Option(help="Threads for the model.")] = 1,
    rules: Annotated[Path | None, Option(help="A JSON file with a list of rules to add.")] = None,
    labels: Annotated[list[str] | None, Option(help="Only these labels, with commas.")] = None,
    allow: Annotated[list[str] | None, Option(help="A value that stays. Can be repeated.")] = None,
    deny: Annotated[
        list[str] | None, Option(help="LABEL=VALUE, or a VALUE, that is always found. Can be repeated.")
    ] = None,
) -> Options:
    return {
        "lang": lang,
        "detectors": _listed([detectors.lower()]),
        "model": model,
        "threshold": threshold,
        "threads": threads,
        "rules": rules and _read_rules(rules),
        "labels": [label.upper() for label in _listed(labels)] if labels else None,
        "allow": allow,
        "deny": labelled_values(deny, default="MISC"),
    }


def replacement_options(
    locale: Annotated[str | None, Option(help="Where surrogates come from, if not from --lang, or auto.")] = None,
    mode: Annotated[
        list[str] | None,
        Option(help="surrogate, tag, mask, hash or keep; or LABEL=MODE for one label. Can be repeated."),
    ] = None,
    policy: Annotated[str | None, Option(help="clinical, logs, prompt, or a policy file.")] = None,
    keep_person: Annotated[
        list[str] | None, Option(help="The full name of one person, which stays. Repeat it for their other names.")
    ] = None,
    code: Annotated[Path | None, Option(help="A Python file that registers modes of your own.")] = None,
    vault: Annotated[Path | None, Option(help="An encrypted file in which to note what is needed to restore.")] = None,
    date_shift: Annotated[
        str | None, Option(help="The least and the greatest offset of dates, in days. [default: -334,-31]")
    ] = None,
    scheme: Annotated[int, Option(help="The version of the surrogates.")] = 1,
) -> Options:
    if code:
        _import(code)
    modes = labelled_values([item for given in mode or () for item in given.split(",")], default="default")
    if any(len(set(chosen)) > 1 for chosen in modes.values()):
        raise SettingError("--mode gives two modes for the same labels. For one label, write LABEL=MODE.")
    if date_shift is not None and not re.fullmatch(r"\s*[-+]?\d{1,9}\s*[,: ]\s*[-+]?\d{1,9}\s*", date_shift):
        raise SettingError("--date-shift takes two numbers of days, as in --date-shift=-365,-1.")
    return {
        "locale": locale,
        "mode": {target: chosen[0] for target, chosen in modes.items()} or None,
        "policy": policy,
        "keep_person": keep_person,
        "vault": vault,
        "date_shift": date_shift and [int(days) for days in re.findall(r"[-+]?\d+", date_shift)],
        "scheme": scheme,
    }


def with_settings(*groups: Callable[..., Options]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options of `groups`, and pass them to it as its argument `settings`."""
    options = [inspect.signature(group).parameters for group in groups]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def wrapped(**arguments: Any) -> None:
            settings: Options = {}
            for group, names in zip(groups, options, strict=True):
                settings |= group(**{name: arguments.pop(name) for name in names})
            command(settings=settings, **arguments)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in [*own, *(p for o in options for p in o.values())]]
        wrapped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapped.__annotations__ = {p.name: p.annotation for p in parameters}
        return wrapped

    return decorate


def labelled_values(items: list[str] | None, default: str | None = None) -> dict[str, list[str]]:
    """Read options of the form LABEL=VALUE."""
    values: dict[str, list[str]] = {}
    for item in items or ():
        label, equals, value = item.partition("=")
        if not equals:
            if default is None:
                raise SettingError("Give each known value with its label, as in PERSON='Anna Smith'.")
            label, value = default, item
        values.setdefault(label.strip().upper(), []).append(value)
    return values


def _listed(items: list[str]) -> list[str]:
    return [name for item in items for name in item.replace(",", " ").split()]


def _import(path: Path) -> None:
    """By its name, so that worker processes, which inherit the search path, find its functions too."""
    if not path.is_file() or path.suffix != ".py" or "." in path.stem:
        raise SettingError("--code must name a Python file, such as my_modes.py.")
    sys.path.append(str(path.resolve().parent))
    if getattr(importlib.import_module(path.stem), "__file__", None) != str(path.resolve().parent / path.name):
        raise SettingError(f"Python already has a module called {path.stem}. Give the --code file another name.")


def _read_rules(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        line = f":{error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{path}{line}: the rules are not valid JSON.") from None
