"""What the filters know besides the predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from spacy_pii.detect.fields.field import Field
from spacy_pii.detect.rules.program_text import TERMS
from spacy_pii.findings import Finding
from spacy_pii.lang import Lang
from spacy_pii.lang.names import Lexicon, lexicon


@dataclass(frozen=True, slots=True)
class Evidence:
    """The plain view of a text, into which all offsets here point, and what else was found in it."""

    text: str
    lang: Lang
    #: Whether a word in lower case is an ordinary one.
    is_common: Callable[[str], bool]
    #: What the rules found, or None if they are switched off.
    rule_hits: Sequence[Finding] | None = None
    #: Whether the user chose the labels, so that DEMOGRAPHIC and MISC may be wanted.
    has_chosen_labels: bool = False
    #: The cell of a record that the text is.
    field: Field | None = None

    @property
    def names(self) -> Lexicon:
        return lexicon(self.lang)

    def is_name(self, word: str) -> bool:
        """Whether a word in lower case is a known given name or surname, and no word of computing such as "dev"."""
        return len(word) > 2 and word not in TERMS and self.names.has(word)
