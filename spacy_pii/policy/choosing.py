"""The mode of each finding, from the `mode` setting and the policy."""

from collections.abc import Collection, Mapping
from datetime import date, timedelta

from spacy_pii.findings import REVIEW, Finding
from spacy_pii.labels import CLASSES, check_labels, check_name
from spacy_pii.lang import Lang
from spacy_pii.policy import ages
from spacy_pii.policy.keeping import KEEPERS, Surroundings, needs_no_surrogate
from spacy_pii.policy.modes import Mode, resolve_mode
from spacy_pii.settings import Settings

ModeSetting = Mode | Mapping[str, Mode] | None


class Chooser:
    """The more particular wins: a label's own mode, then the policy's conditions, then the overall mode."""

    def __init__(self, settings: Settings, own_labels: Collection[str] | None) -> None:
        """`own_labels` are those that can occur besides ours, or None if that is not known yet."""
        self._policy = settings.policy
        self._modes = {target: resolve_mode(how) for target, how in settings.modes.items()}
        self._default = self._modes.pop("default")
        others = map(check_name, self._modes) if own_labels is None else own_labels
        check_labels(self._modes, {*CLASSES, *others}, "mode")
        self.uses_tags = "tag" in (self._default, *self._modes.values())

    def choose(self, around: Surroundings) -> list[Mode]:
        """A mode for each finding of a text."""
        return [self._choose(finding, around) for finding in around.findings]

    def _choose(self, finding: Finding, around: Surroundings) -> Mode:
        mode = self._modes.get(finding.label) or self._by_policy(finding, around) or self._default
        if finding.source == REVIEW:
            return next(each for each in (mode, self._default, "surrogate") if each != "keep")
        stays = mode == "surrogate" and needs_no_surrogate(finding, around) and not around.is_private(finding)
        return "keep" if stays else mode

    def capped(self, around: Surroundings) -> str:
        """The text from which surrogates are drawn. It is as long as the original, with later years of birth."""
        pieces, position = [], 0
        for finding in filter(around.is_birth_date, around.findings if self._policy.group_ages_from else ()):
            start, end = finding.start_char, finding.end_char
            pieces += [around.text[position:start], self.cap(around.text[start:end], around.lang)]
            position = end
        return "".join([*pieces, around.text[position:]])

    def cap(self, birth_date: str, lang: Lang, least_shift: int = 0) -> str:
        """A birth date in the year of the cap, if it was earlier. A shift of over a year moves the cap with it."""
        today = (self._policy.as_of or date.today()) + timedelta(min(0, least_shift + 365))
        return ages.capped(birth_date, lang, today, self._policy.group_ages_from or 0)

    def _by_policy(self, finding: Finding, around: Surroundings) -> Mode | None:
        limit = self._policy.group_ages_from
        if limit and finding.label == "AGE":
            after = around.after(finding)
            if (age := ages.years(around.value(finding), after, around.lang)) is not None and age >= limit:
                return lambda value, _: ages.grouped(value, limit, around.lang)
            return None if age is None or around.holds_a_name(finding) else "keep"
        if any(KEEPERS[name](finding, around) for name in self._policy.keep) and not around.is_private(finding):
            return "keep"
        return None
