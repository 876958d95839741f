"""Repeat a decision wherever its value occurs. The review and the paste page share this."""

from collections.abc import Iterator

from spacy_pii.detect.detector import Detector
from spacy_pii.engine.corrections import Correction
from spacy_pii.errors import InputError
from spacy_pii.findings import Part
from spacy_pii.text.folding import fold
from spacy_pii.text.terms import Terms
from spacy_pii.text.words import TOKEN


class Everywhere:
    """A value is hidden in any case and with any accents, but is kept only as it is spelled."""

    def __init__(self, value: str, correction: Correction, detector: Detector) -> None:
        if not TOKEN.search(fold(value).text):
            raise InputError("Only a value with a letter or a digit can be looked for everywhere.")
        self._value, self._correction, self._model = value, correction._replace(copy=True), detector.model
        self.step = correction.step
        self._terms = Terms([(value, "")], "everywhere", forms=correction.decision == "hide")

    def copies(self, part: Part) -> Iterator[Correction]:
        """Yield a copy for each occurrence that starts in a part, with offsets into its whole text."""
        window, shift = part.before + part.text + part.after, part.offset - len(part.before)
        for start, end, _ in self._terms.find(fold(window)):
            if 0 <= start - len(part.before) < len(part.text) and self._is_meant(window[start:end]):
                yield self._correction._replace(start=start + shift, end=end + shift)

    def _is_meant(self, found: str) -> bool:
        if found.split() == self._value.split():
            return True
        is_ordinary = found.isalpha() and found.islower() and self._model and self._model.splitter.is_common(found)
        return self._correction.decision == "hide" and not is_ordinary  # hiding Will leaves "will"
