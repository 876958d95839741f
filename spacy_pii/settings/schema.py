"""`Settings`: each setting's type, default and validation. docs/usage.md says what they mean."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, PlainValidator, ValidationError, model_validator

from spacy_pii.errors import PiiError, SettingError
from spacy_pii.keys import Key, resolve_key
from spacy_pii.labels import check_name
from spacy_pii.lang import DEFAULT_LANG, Lang, parse_lang
from spacy_pii.lang.vocabulary import ANY_LANG
from spacy_pii.settings.lists import by_label, strings
from spacy_pii.settings.policy import Policy, by_target, read_policy
from spacy_pii.settings.rule import Rule, parse_rules
from spacy_pii.text.person_names import read_name
from spacy_pii.text.words import SYLLABLE

DETECTORS = ("rules", "model")
DEFAULT_THRESHOLD = 0.5
SCHEMES = (1,)
#: Into the past, so that no birth lies in the future, and by one to eleven months, so that every month changes.
DATE_SHIFT = (-334, -31)
_MAX_SHIFT = 36_500


def _optional(parse: Callable[[Any], Any]) -> PlainValidator:
    return PlainValidator(lambda value: None if value is None else parse(value))


def _lang(value: Any) -> Lang:
    return parse_lang(str(value))


def _locale(value: Any) -> Lang | str:
    return "auto" if str(value).strip().lower() == "auto" else _lang(value)


def _key(value: Any) -> Key:
    return value if isinstance(value, Key) else resolve_key(value)


def _detectors(value: Any) -> tuple[str, ...]:
    detectors = tuple(strings(value, "detectors"))
    if not set(detectors) <= set(DETECTORS):
        raise SettingError(f"Unknown detector. Valid detectors: {', '.join(DETECTORS)}.")
    return detectors


def _threshold(value: Any) -> float:
    if value is not None and not (isinstance(value, int | float) and 0 < value <= 1):
        raise SettingError("`threshold` must be a number above 0 and at most 1.")
    return value or DEFAULT_THRESHOLD


def _threads(value: Any) -> int:
    if not isinstance(value, int) or value < 1:
        raise SettingError("`threads` must be 1 or more.")
    return value


def _labels(value: Any) -> tuple[str, ...]:
    if not (labels := tuple(strings(value, "labels"))):
        raise SettingError("`labels` is empty, so nothing would be found. Leave it out for the default labels.")
    return labels


def _deny(value: Any) -> dict[str, list[str]]:
    denied = by_label(value if isinstance(value, Mapping) else {"MISC": value}, "deny")
    return {check_name(label): values for label, values in denied.items() if values}


def _keep_person(value: Any) -> tuple[str, ...]:
    given = [value] if isinstance(value, str) else list(value) if isinstance(value, Iterable) else [value]
    names = tuple(strings(value if isinstance(value, Mapping) else given, "keep_person"))
    words = (read_name(name, ANY_LANG).words for name in names)
    is_full = all(sum(len(word) > 1 for word in each) > 1 or SYLLABLE.search("".join(each)) for each in words)
    if value is not None and (len(names) < len(given) or not is_full):
        raise SettingError("Each name in `keep_person` needs a given name and a surname, as in 'Anna Smith'.")
    return names


def _scheme(value: Any) -> int:
    if value not in SCHEMES:
        raise SettingError(f"Unknown surrogate scheme. This version has: {', '.join(map(str, SCHEMES))}.")
    return int(value)


def _date_shift(value: Any) -> tuple[int, int]:
    match value:
        case (int(low), int(high)) if -_MAX_SHIFT <= low <= high <= _MAX_SHIFT and (low or high):
            return low, high
    raise SettingError(
        f"`date_shift` is the least and the greatest offset in days, such as {DATE_SHIFT}: "
        f"not both zero, and within {_MAX_SHIFT} days."
    )


class Settings(BaseModel):
    """All that decides what is found and what replaces it. A wrong value raises `SettingError`.

    >>> settings = Settings(lang="de_at", deny=["Blue Heron"])
    >>> str(settings.default_lang), settings.deny, settings.changed(threshold=0.3).threshold
    ('de-AT', {'MISC': ['Blue Heron']}, 0.3)
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    lang: Annotated[Lang | None, _optional(_lang)] = None
    #: None until an engine takes the key from the environment, or draws a random one.
    key: Annotated[Key | None, _optional(_key)] = None
    detectors: Annotated[tuple[str, ...], PlainValidator(_detectors)] = DETECTORS
    model: Path | None = None
    threshold: Annotated[float, PlainValidator(_threshold)] = DEFAULT_THRESHOLD
    threads: Annotated[int, PlainValidator(_threads)] = 1
    rules: Annotated[tuple[Rule, ...], PlainValidator(lambda value: parse_rules(value or ()))] = ()
    labels: Annotated[tuple[str, ...] | None, _optional(_labels)] = None
    allow: Annotated[tuple[str, ...], PlainValidator(lambda value: tuple(strings(value, "allow")))] = ()
    deny: Annotated[dict[str, list[str]], PlainValidator(_deny)] = {}
    locale: Annotated[Lang | Literal["auto"] | None, _optional(_locale)] = None
    mode: Annotated[dict[str, Any], PlainValidator(by_target)] = {}
    policy: Annotated[Policy, PlainValidator(read_policy)] = Policy()
    keep_person: Annotated[tuple[str, ...], PlainValidator(_keep_person)] = ()
    vault: Path | None = None
    scheme: Annotated[int, PlainValidator(_scheme)] = 1
    date_shift: Annotated[tuple[int, int] | None, _optional(_date_shift)] = None

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise _own_error(error) from None  # pydantic's message would quote the value

    def __repr_args__(self) -> list[tuple[str, Any]]:
        """The lists and the rules may hold people's names, so they are left out."""
        return [(name, getattr(self, name)) for name in ("lang", "locale", "detectors", "threshold")]

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        for detector in DETECTORS:
            if getattr(self, detector) and detector not in self.detectors:
                raise SettingError(f"`{detector}` would have no effect: `detectors` does not include {detector}.")
        _date_shift(self.shift_range)
        return self

    def changed(self, **changes: Any) -> Self:
        """Return a validated copy with some other values."""
        return type(self)(**dict(self) | changes)

    @property
    def default_lang(self) -> Lang:
        """The language of a text that names none, and that gives no guess."""
        return self.lang or DEFAULT_LANG

    @property
    def allowed(self) -> tuple[str, ...]:
        """The values of `allow` and those of the policy."""
        return (*self.allow, *self.policy.allow)

    @property
    def modes(self) -> dict[str, Any]:
        """The mode for "default", and for each label that has its own. `mode` wins over the policy."""
        return {"default": "surrogate"} | self.policy.mode | self.mode

    @property
    def shift_range(self) -> tuple[int, ...]:
        """The least and the greatest offset of dates: from `date_shift`, else from the policy."""
        return next(days for days in (self.date_shift, self.policy.date_shift, DATE_SHIFT) if days is not None)


def _own_error(error: ValidationError) -> PiiError:
    first = error.errors()[0]
    if isinstance(cause := first.get("ctx", {}).get("error"), PiiError):
        return cause
    if first["type"] == "extra_forbidden":
        valid = ", ".join(sorted(Settings.model_fields))
        return SettingError(f"Unknown setting {first['loc'][0]}. Valid settings: {valid}.")
    return SettingError(f"`{first['loc'][0]}` is wrong: {first['msg']}.")
