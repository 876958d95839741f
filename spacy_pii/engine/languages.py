"""Choose the language in which a text is read, and the locale of its surrogates."""

import warnings

from spacy_pii.detect.detector import Detector
from spacy_pii.findings import Finding
from spacy_pii.lang import Lang, Languages, language, parse_lang
from spacy_pii.lang.guessing import guess_lang

#: With a stated language, only so many texts are checked for looking like another, since a guess takes time.
_CHECKS = 50
_LEAST_CHECKED = 40  # characters


class LanguageChooser:
    """A guess decides how a text is read. It chooses surrogates only with ``locale="auto"``."""

    def __init__(self, detector: Detector) -> None:
        self._detector, self._checks_left = detector, _CHECKS

    def choose(self, text: str, given: str | None) -> Languages:
        settings, reading = self._detector.settings, self._detector.language(text, given)
        if settings.locale == "auto":
            return Languages(reading, reading, reading)
        stated = settings.default_lang if given is None else parse_lang(given)
        return Languages(reading, stated, settings.locale if isinstance(settings.locale, Lang) else stated)

    def warn_of_other_language(self, text: str, findings: list[Finding], languages: Languages) -> None:
        """Say once that a text looks like another language than its surrogates, unless the user has set `locale`."""
        if self._checks_left <= 0 or self._detector.settings.locale or len(text) < _LEAST_CHECKED:
            return
        values = {text[slice(*finding.span)] for finding in findings}  # a cell that is only a name shows no language
        text = "\n".join(line for line in text.split("\n") if line not in values)
        if len(text) < _LEAST_CHECKED:
            return
        self._checks_left -= 1
        if (guess := guess_lang(text)) and guess.code != languages.locale.code:
            self._checks_left = 0
            warnings.warn(
                f"A text looks like {language(guess.code).name}, and its surrogates are those of {languages.locale}. "
                f'To change that, use --lang {guess.code} or --locale auto (in Python, lang="{guess.code}").',
                stacklevel=4,
            )
