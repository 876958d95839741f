"""Read the settings that list values."""

from collections.abc import Iterable, Mapping

from spacy_pii.errors import SettingError

Values = Mapping[str, Iterable[str]]


def strings(values: object, setting: str) -> list[str]:
    """A setting that is a list of strings. One string or whole number is a list of one, and blanks are dropped."""
    items = [] if values is None else [values] if isinstance(values, str | int) else values
    if isinstance(items, Iterable) and not isinstance(items, Mapping | bytes):
        listed = [item for item in items if item is not None]
        if all(isinstance(item, str | int) for item in listed):
            return [text for item in listed if (text := str(item).strip())]
    raise SettingError(f"`{setting}` must be a list of strings.")


def by_label(values: object, setting: str) -> dict[str, list[str]]:
    """A setting that maps labels to values."""
    if values is not None and not isinstance(values, Mapping):
        raise SettingError(f'`{setting}` must map each label to its values, as in {{"PERSON": ["Anna Smith"]}}.')
    return {label: strings(listed, setting) for label, listed in (values or {}).items()}
