"""How every report opens: its answer in plain sentences, what to do next, and what it was made from."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

_LISTED = 5


class Answer(NamedTuple):
    """The result in one sentence, and the sentences that support it. Neither quotes a document."""

    lead: str
    details: list[str]


class Opening(NamedTuple):
    """An answer for each thing that was examined, the next steps, and the result of `about`."""

    answers: list[Answer]
    steps: list[str]
    about: Mapping[str, Any]

    @property
    def source(self) -> str:
        about = self.about
        return f"Data: {', '.join(about['data'])}. Made on {about['date']} (UTC) by spacy-pii {about['version']}."

    def as_text(self) -> str:
        lines = [line for answer in self.answers for line in (answer.lead, *answer.details, "")]
        lines += ["What to do next", *(f"- {step}" for step in self.steps), "", self.source]
        return "\n".join("".join(filter(str.isprintable, line)) for line in lines)  # a label comes from a file


def about(paths: Iterable[Path]) -> dict[str, Any]:
    """The data's names, today's date and our version. A name has its folder, since many sets are `dev.jsonl`."""
    names = [Path(path.resolve().parent.name, path.resolve().name).as_posix() for path in paths]
    return {"data": names, "date": datetime.now(UTC).date().isoformat(), "version": version("spacy-pii")}


def counted(number: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "word"), counted(1200, "word")
    ('1 word', '1,200 words')
    """
    return f"{number:,} {noun}{'s' * (number != 1)}"


def by_label(counts: Mapping[str, int]) -> str:
    """The largest counts, to end a sentence with.

    >>> by_label({"AGE": 1, "ID": 0, "PERSON": 3}), by_label({})
    (' (PERSON 3, AGE 1)', '')
    """
    parts = [f"{label} {n:,}" for label, n in sorted(counts.items(), key=lambda item: (-item[1], item[0])) if n]
    if len(parts) > _LISTED:
        parts[_LISTED:] = [f"and {counted(len(parts) - _LISTED, 'more label')}"]
    return f" ({', '.join(parts)})" if parts else ""
