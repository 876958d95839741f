"""A cell as the detector sees it."""

from typing import NamedTuple, Self

from spacy_pii.detect.fields import headers


class Field(NamedTuple):
    """A cell's text, and what its keys say about it. Cells that agree in these have the same findings."""

    text: str
    #: The words that are read before the text, as in "phone: ...".
    cue: str = ""
    #: Whether the text is itself a column's name or a key.
    is_header: bool = False
    #: Whether the key above names personal data, or lists people.
    is_personal: bool = False
    uses_model: bool = True

    @classmethod
    def header(cls, keys: tuple[str, ...]) -> Self:
        """The last of some keys."""
        return cls(keys[-1], is_header=True, is_personal=len(keys) > 1 and headers.lists_people(keys[-2]))

    @classmethod
    def value(cls, keys: tuple[str, ...], text: str) -> Self:
        return cls(text, headers.cue(keys), is_personal=bool(headers.meaning(keys)))
