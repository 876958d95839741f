"""What the rules pass to one another. All offsets here are into the folded text."""

from typing import NamedTuple

from spacy_pii.lang import Lang

#: A value ends here: no letter or digit follows, and it is not the head of a longer number such as 12.5 or 3/4.
END = r"(?![^\W_]|[-./][0-9])"


class Hit(NamedTuple):
    """A match. The score ranks rules: about 1 with a checksum or a cue and a layout, less with only one sign."""

    start: int
    end: int
    label: str
    name: str
    kind: str | None = None
    score: float = 0.9


class Cue(NamedTuple):
    """What the words before a value say it is."""

    topic: str = ""
    gap: int = 0  # ordinary words between the cue and the value
    numbered: bool = False  # "order no.", "numéro de client", not a bare "order"

    def says(self, topic: str, within: int = 0) -> bool:
        """Whether the cue has this topic, and at most `within` ordinary words lie between."""
        return self.topic == topic and self.gap <= within


class Spot(NamedTuple):
    """A place where a value with a digit may start."""

    text: str
    start: int
    lang: Lang
    cue: Cue

    def before(self, length: int) -> str:
        """The characters just before the spot."""
        return self.text[max(0, self.start - length) : self.start]

    @property
    def joined(self) -> bool:
        """Whether the spot continues a longer token, as in runner-41555 or 0.41555."""
        before = self.before(2).rjust(2)
        return before[1].isalnum() or (
            before[0].isalnum() if before[1] in "-_" else before[0].isdigit() and before[1] in "./"
        )
