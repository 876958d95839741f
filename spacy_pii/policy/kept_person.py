"""`keep_person`: which findings are the name of the one person who stays. docs/policies.md has the rules."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from spacy_pii.findings import Finding, is_prediction
from spacy_pii.lang import Lang, Languages
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.tables import words
from spacy_pii.lang.vocabulary import patterns
from spacy_pii.policy.name_forms import FITS, Mention, NameForms
from spacy_pii.surrogates.foreign import languages_of
from spacy_pii.text.escapes import plain
from spacy_pii.text.person_names import NAME_WORD, Name, is_given_name, read_name, spelled
from spacy_pii.text.words import normalise

#: The `kind` of a finding that stays, of one that goes although it may be the kept person's, and of a namesake's cell.
KEPT, DOUBTFUL, OTHER = _MARKS = "kept_person", "doubtful_person", "other_person"
#: The mentions in a whole run. None says that the rest of the run is unknown, so anyone may share the name.
Seen = Collection[Mention] | None

_AND = patterns(r"\s{0,3}(?:[&+/]|,?\s<<names.conjunctions>>\s)\s{0,3}(?:(?i:<<names.titles>>)\.?\s)?")
_BETWEEN_PEOPLE = patterns(r"\s*[;&/|]\s*|,? <<names.conjunctions>> |(?<=\w\w), (?=\w+ \w)")
# What may stand between the parts of one name: signs, or a key as in "Jane\nLast name: Doe".
_WITHIN_NAME = re.compile(r"\.?[^\w.!?&+/]{1,12}|_|[^\w.!?]{1,12}\w[\w ]{0,24}[\"']?\s?[:=][^\w.!?]{0,6}")
_KEY = re.compile(r"(\w[\w ]*)[\"']?\s?[:=]\W{0,6}\Z")
_GENERATION = re.compile(r",? (Jr|Sr|JR|SR|jr|sr|Jnr|Snr|Junior|Senior|II|III|IV)\b(?!\.? [A-Z][a-z])")
_BEFORE = 60


class KeptPerson:
    """One person, under each of their `names`."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._forms: dict[Lang, list[NameForms]] = {}
        #: The normal forms of the names' words. No surrogate may be one of them.
        self.words = {form for name in names for word in NAME_WORD.findall(plain(name)) for form in spelled(word)}

    def mark(
        self, text: str, findings: Sequence[Finding], languages: Languages, others: Iterable[str], seen: Seen
    ) -> list[Finding]:
        """Return the findings, some with the kind KEPT or DOUBTFUL. `others` are names from outside the text."""
        read = list(self.read(text, findings, languages))
        if seen is not None:
            outside = (self._compare(name, languages) for name in others)
            seen = {*seen, *filter(None, outside), *(mention for _, mention in read if mention)}
        verdicts = {mention: verdict(mention, seen) for mention in {mention for _, mention in read if mention}}
        marked = []
        for finding, mention in read:
            if mention and finding.label != "EMAIL":
                finding = replace(finding, kind=verdicts[mention] or finding.kind)
            elif finding.label in ("EMAIL", "USERNAME") and self._may_be_their_handle(text[slice(*finding.span)]):
                finding = replace(finding, kind=DOUBTFUL)
            marked.append(finding)
        return marked

    def read(
        self, text: str, findings: Sequence[Finding], languages: Languages
    ) -> Iterator[tuple[Finding, Mention | None]]:
        """Yield each finding with the mention that it is part of. One that lists several people is split."""
        groups: list[list[Finding]] = []
        for finding in (piece for whole in findings for piece in self._split(text, whole, languages)):
            if groups and self._continues(text, groups[-1][-1], finding, languages):
                groups[-1].append(finding)
            else:
                groups.append([finding])
        groups = [row for group in groups for row in self._rows(text, group, languages)]
        groups = [part for group in groups for part in self._without_stranger(text, group, languages)]
        mentions = [self._mention(text, group, languages) for group in groups]
        for i, (left, right) in enumerate(pairwise(groups)):
            if self._is_couple(text, left, right[0], languages):
                surname = read_name(text[right[0].start_char : right[-1].end_char], languages.read).words[-1:]
                implied = self._compare(" ".join([text[slice(*left[0].span)], *surname]), languages)
                # "John and Jane Doe" shows that there is another Doe, and "Jane and John Smith" may be another Jane.
                if implied and (mentions[i] or mentions[i + 1]):
                    mentions[i] = implied._replace(fit="unsure" if implied.fit in FITS[:2] else "longer")
        for group, mention in zip(groups, mentions, strict=True):
            yield from ((finding, mention) for finding in group)

    def read_cells(self, values: Sequence[str], languages: Languages) -> list[Mention | None]:
        """Return the mention of each of one person's cells. One too many, such as a maiden name, stands apart."""
        whole = self._compare(" ".join(values), languages)
        has_more = whole and whole.fit == "longer" and not is_given_name(values[-1], languages.read)
        if len(values) > 2 and (has_more or _is_middle(values[-1], whole)):
            shorter = self._compare(" ".join(values[:-1]), languages)
            if shorter and shorter.fit in FITS[:2]:
                return [*[shorter] * (len(values) - 1), None]
        return [whole] * len(values)

    def is_piece(self, value: str, languages: Languages) -> bool:
        """Whether a value is only a part of someone's name: one word, given names, or the kept person's surnames."""
        parts = [w for w in read_name(value, languages.read).words if normalise(w) not in words("particles")]
        if len(parts) < 2:
            return True
        mention = self._compare(value, languages)
        if mention and mention.fit in FITS[:2]:
            return False
        are_given = all(len(part) == 1 or is_given_name(part, languages.read) for part in parts)
        return are_given or all(len(part) > 1 and normalise(part) in self.words for part in parts)

    def _compare(self, value: str, languages: Languages, before: str = "", suffix: str = "") -> Mention | None:
        lang = languages_of("PERSON", value, languages).read
        if lang not in self._forms:
            self._forms[lang] = [NameForms(name, lang) for name in self._names]
        name = read_name(value, lang, before)
        name = Name((*name.words, suffix), name.genders) if suffix else name
        mentions = filter(None, (forms.compare(name) for forms in self._forms[lang]))
        return min(mentions, key=lambda mention: (FITS.index(mention.fit), -len(mention.words)), default=None)

    def _mention(self, text: str, group: list[Finding], languages: Languages) -> Mention | None:
        first, last = group[0], group[-1]
        value, before = text[slice(*first.span)], text[max(0, first.start_char - _BEFORE) : first.start_char]
        if first.kind in _MARKS:
            return None
        if first.label == "EMAIL":  # john.doe@ shows that there is another Doe
            local = plain(value).partition("@")[0]
            are_names = all(lexicon(languages.read).has(w) or w in self.words for w in re.findall("[a-z]+", local))
            mention = self._compare(local, languages) if are_names else None
            return mention if mention and mention.fit == "other" else None
        if first.label != "PERSON":  # the model may take a name for something else
            may_be_name = first.label in ("ORG", "LOCATION", "USERNAME") and is_prediction(first)
            mention = self._compare(value, languages) if may_be_name else None
            return mention if mention and mention.fit in FITS[:2] else None
        for one, other in pairwise(group):
            value += ", " if text[one.end_char : other.start_char] == ", " else " "
            value += text[slice(*other.span)]
        generation = _GENERATION.match(text, last.end_char)
        return self._compare(value, languages, before, generation[1] if generation else "")

    def _rows(self, text: str, group: list[Finding], languages: Languages) -> list[list[Finding]]:
        """Split the parts of several names where the first key recurs, or else at the strongest separators."""
        if len(group) < 3:
            return [group]
        first, *keys = (_KEY.findall(text, max(0, f.start_char - _BEFORE), f.start_char) for f in group)
        breaks = [_strength(text[one.end_char : other.start_char]) for one, other in pairwise(group)]
        if first and first in keys:
            breaks = [key == first for key in keys]
        most = max(breaks)
        cuts = [0, *(i for i, strength in enumerate(breaks, 1) if strength == most), len(group)]
        rows = [group[start:end] for start, end in pairwise(cuts)]
        # A word of the kept name must not be parted from the rest of a namesake's.
        if len(rows) == len(group) or any(len(row) == 1 and self._mention(text, row, languages) for row in rows):
            return [group]
        return [part for row in rows for part in self._rows(text, row, languages)]

    def _without_stranger(self, text: str, group: list[Finding], languages: Languages) -> list[list[Finding]]:
        """In "Doe, Jane, Mary", the last is hardly a middle name."""
        is_apart = len(group) > 1 and _is_middle(text[slice(*group[-1].span)], self._mention(text, group, languages))
        return [group[:-1], group[-1:]] if is_apart else [group]

    def _split(self, text: str, finding: Finding, languages: Languages) -> Iterator[Finding]:
        start, end = finding.span
        if finding.label == "PERSON" and self._compare(text[start:end], languages):
            for gap in _BETWEEN_PEOPLE[languages.read].finditer(text, start, end):
                is_reversed = gap[0] == ", " and " " not in text[start : gap.start()]
                if start < gap.start() and gap.end() < end and not is_reversed and "&#" not in text[start:end]:
                    yield finding.at(start, gap.start())
                    start = gap.end()
        yield finding.at(start, end)

    def _continues(self, text: str, one: Finding, other: Finding, languages: Languages) -> bool:
        if any(f.label != "PERSON" or f.kind in _MARKS for f in (one, other)):
            return False
        gap = text[one.end_char : other.start_char]
        ends_sentence = gap.startswith(".") and text[max(0, one.end_char - 2) : one.end_char].isalpha()
        if ends_sentence or not _WITHIN_NAME.fullmatch(gap):
            return False
        return all(self.is_piece(text[slice(*f.span)], languages) for f in (one, other))

    def _is_couple(self, text: str, left: list[Finding], right: Finding, languages: Languages) -> bool:
        """Whether a lone name is joined to a full one, whose surname it may share."""
        if len(left) > 1 or left[0].label != "PERSON" or right.label != "PERSON":
            return False
        if not _AND[languages.read].fullmatch(text, left[0].end_char, right.start_char):
            return False
        first, second = (text[slice(*f.span)] for f in (left[0], right))
        is_surname = not is_given_name(first, languages.read) and lexicon(languages.read).has(normalise(first))
        is_alone = self.is_piece(first, languages) and not is_surname and not second.endswith(first)
        return is_alone and len(NAME_WORD.findall(second)) > 1

    def _may_be_their_handle(self, value: str) -> bool:
        """Whether a mailbox or a login is little but the name, as "jdoe" is."""
        rest = letters = re.sub(r"\d", "", normalise(plain(value).partition("@")[0]))
        for word in sorted(self.words, key=lambda word: (-len(word), word)):
            rest = rest.replace(word, "") if len(word) > 1 else rest
        return rest != letters and len(rest) < 3


def _is_middle(value: str, mention: Mention | None) -> bool:
    return mention is not None and len(normalise(value)) > 1 and normalise(value) in mention.middle.split()


def _strength(gap: str) -> int:
    """How firmly a gap parts two names: by its line ends, then by a semicolon or a bar, then by a comma."""
    return 4 * gap.count("\n") + 2 * (";" in gap or "|" in gap) + ("," in gap)


def verdict(mention: Mention, seen: Seen) -> str | None:
    """Return KEPT, DOUBTFUL, or None for the name of someone else."""
    if mention.fit in ("exact", "other"):
        return KEPT if mention.fit == "exact" else None
    if mention.fit in ("unsure", "longer"):
        return DOUBTFUL
    if seen is None:
        return KEPT if mention.fit == "full" else DOUBTFUL
    middles = {each.middle for each in seen if each.middle and each.fit == "full"}
    are_several = any(not (a.startswith(b) or b.startswith(a)) for a, b in combinations(middles, 2))
    is_shared = any(mention.could_be(each) for each in seen if each.fit in ("longer", "other"))
    return DOUBTFUL if is_shared or (are_several and (mention.middle or mention.fit == "part")) else KEPT
