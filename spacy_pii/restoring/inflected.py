"""The surrogates of names and places in the other cases of a language, each with its original in the same case."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from spacy_pii.lang import DEFAULT_LANG, Lang, Languages
from spacy_pii.lang.names import lexicon
from spacy_pii.surrogates import Assignment
from spacy_pii.surrogates.declension import cases, decline, looks_declined
from spacy_pii.surrogates.foreign import languages_of
from spacy_pii.surrogates.inflection import analyse, forms_of
from spacy_pii.text.words import normalise


def language_of(surrogate: str, lang: Lang) -> Lang:
    """Return the language in which a reply inflects a surrogate: the text's, unless that has another script."""
    return languages_of("PERSON", surrogate, Languages(lang, lang, lang)).read


def inflected_forms(assignments: Iterable[Assignment], lang: Lang) -> list[tuple[Assignment, str, str]]:
    """Return each assignment with its forms and their originals. A form that fits two surrogates is left out."""
    forms = [(made, new, old) for made in assignments for new, old in _forms(made, language_of(made.surrogate, lang))]
    owners = Counter(normal for normal, _ in {(normalise(new), made.slot) for made, new, _ in forms})
    return [(made, new, old) for made, new, old in forms if owners[normalise(new)] == 1]


def _forms(made: Assignment, lang: Lang) -> Iterator[tuple[str, str]]:
    new, old, code = made.surrogate, made.original, lang.code
    if not cases(code):
        return
    old = old.title() if old.islower() or (old.isupper() and len(old) > 3) else old
    if made.slot.startswith(("name:", "firm:")):
        name = analyse(old, lang, ())
        for form in forms_of(new, code):
            # Александра is another surrogate than Александр, though it is his genitive too.
            if (written := form.inflect(new, lang)) not in _drawable(lang):
                yield written, form.inflect(name.lemma, lang)
    elif made.slot.startswith(("city:", "country:")):
        forms: dict[str, str] = {}
        for case in cases(code):
            forms.setdefault(decline(new, case, code), old if looks_declined(old, code) else decline(old, case, code))
        yield from (pair for pair in forms.items() if pair[0] != new)


@cache
def _drawable(lang: Lang) -> frozenset[str]:
    return frozenset(name for each in (lang, DEFAULT_LANG) for pool in lexicon(each).pools.values() for name in pool)
