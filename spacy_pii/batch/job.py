"""What a run over files is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from spacy_pii.detect.fields.roles import Fields
from spacy_pii.errors import SettingError
from spacy_pii.formats.sources import FORMATS
from spacy_pii.settings import Settings


@dataclass(frozen=True)
class Job:
    """Without `replaces`, the output is a JSON line for each document."""

    settings: Settings
    replaces: bool = True
    fields: Fields = field(default_factory=Fields)
    tenant: str | None = None
    subject: str | None = None
    known: Mapping[str, list[str]] = field(default_factory=dict)
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_line: int | None = None
    skips: bool = False
    workers: int = 1

    @cached_property
    def modes(self) -> dict[str, str]:
        """The name of the mode for "default", and for each label that has its own."""
        modes = self.settings.modes
        return {target: mode.strip().lower() if isinstance(mode, str) else "function" for target, mode in modes.items()}

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise SettingError(f"Unknown --format. Valid formats: {', '.join(FORMATS)}.")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n '):
            raise SettingError("--delimiter must be one character or the word tab, and no quote, space or line end.")
