"""What a run over files is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from spacy_pii.detect.fields.roles import Fields
from spacy_pii.formats.base import Options
from spacy_pii.lang import language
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
    keep_pictures: bool = False
    skips: bool = False
    workers: int = 1

    @cached_property
    def modes(self) -> dict[str, str]:
        """The name of the mode for "default", and for each label that has its own."""
        modes = self.settings.modes
        return {target: mode.strip().lower() if isinstance(mode, str) else "function" for target, mode in modes.items()}

    def format_options(self) -> Options:
        lang = self.settings.lang.code if self.settings.lang else None
        code_pages = language(lang).code_pages if lang else ()
        return Options(
            self.encoding,
            code_pages,
            self.delimiter,
            self.header_line,
            self.fields,
            keep_pictures=self.keep_pictures,
            lang=lang,
        )
