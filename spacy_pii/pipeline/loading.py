"""A ready pipeline, with a tokenizer that hostile text cannot stall."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language, create_tokenizer
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from spacy_pii.errors import InputError, SettingError
from spacy_pii.lang import parse_lang
from spacy_pii.pipeline.surrogate import given_key
from spacy_pii.settings.rule import parse_rules, rule_to_dict

_LONGEST_SPLIT = 80


class GuardedTokenizer(Tokenizer):
    def __call__(self, text: str) -> Doc:
        if re.search(r"[\ud800-\udfff]", text):
            raise InputError("The text has a lone surrogate character, which a Doc cannot hold. Anonymizer takes it.")
        return super().__call__(text)  # type: ignore[no-any-return, unused-ignore]


@spacy.registry.tokenizers("spacy_pii.Tokenizer.v1")
def guarded_tokenizer() -> Callable[[Language], Tokenizer]:
    """spaCy's tokenizer peels punctuation off one character at a time, which is quadratic on a long run.

    This one leaves a long stretch without spaces as one token. Findings have character offsets, so none changes.
    """

    def create(nlp: Language) -> Tokenizer:
        usual = create_tokenizer()(nlp)
        usual_match = getattr(usual.token_match, "__self__", None)
        whole = re.compile(f"{usual_match.pattern}|.{{{_LONGEST_SPLIT}}}" if usual_match else f".{{{_LONGEST_SPLIT}}}")
        return GuardedTokenizer(
            nlp.vocab,
            rules=usual.rules,
            prefix_search=usual.prefix_search,
            suffix_search=usual.suffix_search,
            infix_finditer=usual.infix_finditer,
            token_match=whole.match,
            url_match=usual.url_match,
        )

    return create


def load(lang: str = "en", *, key: str | None = None, **settings: Any) -> Language:
    """A blank pipeline with ``pii_surrogate``, which takes the `settings`.

    >>> nlp = load("de", detectors=["rules"], key="0123456789abcdef" * 2)
    >>> [finding.label for finding in nlp("Geboren am 3. März 1958.")._.pii]
    ['DATE']
    """
    language = parse_lang(lang)
    # spaCy's tokenizers for Chinese, Japanese and Korean are of another kind, and two need further packages.
    code = "xx" if language.code in ("zh", "ja", "ko") else language.code
    nlp = spacy.blank(code, config={"nlp": {"tokenizer": {"@tokenizers": "spacy_pii.Tokenizer.v1"}}})
    nlp.max_length = sys.maxsize  # the limit guards a parser's memory, and there is no parser
    valid = nlp.get_factory_meta("pii_surrogate").default_config or {}
    if unknown := sorted(set(settings) - set(valid)):
        raise SettingError(f"Unknown setting {unknown[0]}. Valid settings: {', '.join(sorted(valid))}.")
    config = {"lang": str(language), **{name: _plain(value) for name, value in settings.items()}}
    if settings.get("rules"):
        config["rules"] = [rule_to_dict(rule) for rule in parse_rules(settings["rules"])]
    token = given_key.set(key)
    try:
        component: Any = nlp.add_pipe("pii_surrogate", config=config)
    finally:
        given_key.reset(token)
    component.detector.check(component._outside_labels())
    return nlp


def _plain(value: Any) -> Any:
    """A setting as the JSON data that a config holds."""
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(value)
    return str(value) if isinstance(value, Path) else list(value) if isinstance(value, tuple) else value
