"""The factories. Every ``Language()`` imports this module, so each one imports its component only when called."""

from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from spacy.language import Language
from spacy.util import get_minor_version_range, split_requirement
from thinc.api import Model

from spacy_pii.pipeline.state import register_extensions

register_extensions()

Scorer = Callable[..., dict[str, Any]] | None

_SCORER = {"@scorers": "spacy_pii.scorer.v1"}
_SCORE_WEIGHTS: dict[str, float | None] = {"pii_mcc": 1.0, "pii_p": 0.0, "pii_r": 0.0}


def _require(nlp: Language, extra: str = "") -> None:
    """List us for ``spacy package``, which finds only the packages that setuptools has built."""
    listed = nlp.meta.get("requirements", [])
    others = [each for each in listed if split_requirement(each)[0].replace("_", "-") != "spacy-pii"]
    if others == listed or extra not in "".join(listed):
        nlp.meta["requirements"] = [*others, f"spacy-pii{extra}{get_minor_version_range(version('spacy-pii'))}"]


def _attach(scorer: Scorer, nlp: Language) -> Scorer:
    """Give our scorer its pipeline. Any other scorer is returned as it is."""
    from spacy_pii.pipeline.scorer import PiiScorer

    return replace(scorer, nlp=nlp) if isinstance(scorer, PiiScorer) else scorer


@Language.factory(
    "pii_tagger",
    default_config={
        "model": {
            "@architectures": "spacy_pii.Tagger.v1",
            "name": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        },
        "gamma": 1.0,
        "outside_weight": 0.8,
        "threshold": 0.5,
        "scorer": _SCORER,
    },
    assigns=["doc.spans", "doc._.pii"],
    default_score_weights=_SCORE_WEIGHTS,
)
def make_tagger(
    nlp: Language, name: str, model: Model, gamma: float, outside_weight: float, threshold: float, scorer: Scorer
) -> Any:
    from spacy_pii.pipeline.tagger import Tagger

    _require(nlp, "[train]")
    scorer = _attach(scorer, nlp)
    return Tagger(
        nlp.vocab, model, name, gamma=gamma, outside_weight=outside_weight, threshold=threshold, scorer=scorer
    )


_COMMON = {"lang": None, "labels": None, "allow": None, "deny": None, "set_ents": False}
_MATCHER = {**_COMMON, "rules": None}
_NER = {**_COMMON, "model": None, "threshold": None, "threads": 1}
_REPLACING = {"locale": None, "mode": None, "policy": None, "vault": None, "scheme": 1, "date_shift": None}
_SURROGATE = {
    **_MATCHER,
    **_NER,
    **_REPLACING,
    "detectors": ["rules", "model"],
    "extra_spans": None,
    "keep_person": None,
}


def _scored(defaults: dict[str, Any]) -> dict[str, Any]:
    """The scorer is no setting: it is not saved as data, and does not change what is found."""
    return {**defaults, "scorer": _SCORER}


def _settings(arguments: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {name: arguments[name] for name in defaults}


@Language.factory("pii_matcher", default_config=_scored(_MATCHER), assigns=["doc.spans", "doc._.pii"])
def make_matcher(
    nlp: Language,
    name: str,
    lang: str | None,
    rules: Any,
    labels: Any,
    allow: Any,
    deny: Any,
    set_ents: bool,
    scorer: Scorer,
) -> Any:
    from spacy_pii.pipeline.component import DetectorPipe

    _require(nlp)
    scorer = _attach(scorer, nlp)
    return DetectorPipe(nlp, name, {**_settings(locals(), _MATCHER), "detectors": ["rules"]}, _MATCHER, scorer)


@Language.factory("pii_ner", default_config=_scored(_NER), assigns=["doc.spans", "doc._.pii"])
def make_ner(
    nlp: Language,
    name: str,
    lang: str | None,
    model: str | None,
    threshold: float | None,
    threads: int,
    labels: Any,
    allow: Any,
    deny: Any,
    set_ents: bool,
    scorer: Scorer,
) -> Any:
    from spacy_pii.pipeline.component import DetectorPipe

    _require(nlp)
    scorer = _attach(scorer, nlp)
    return DetectorPipe(nlp, name, {**_settings(locals(), _NER), "detectors": ["model"]}, _NER, scorer)


@Language.factory(
    "pii_surrogate", default_config=_scored(_SURROGATE), assigns=["doc.spans", "doc._.pii", "doc._.pii_text"]
)
def make_surrogate(
    nlp: Language,
    name: str,
    lang: str | None,
    detectors: list[str],
    model: str | None,
    threshold: float | None,
    threads: int,
    rules: Any,
    labels: Any,
    allow: Any,
    deny: Any,
    extra_spans: Any,
    locale: str | None,
    mode: Any,
    policy: Any,
    keep_person: Any,
    vault: str | None,
    scheme: int,
    date_shift: Any,
    set_ents: bool,
    scorer: Scorer,
) -> Any:
    from spacy_pii.pipeline.surrogate import SurrogatePipe

    _require(nlp)
    return SurrogatePipe(nlp, name, _settings(locals(), _SURROGATE), _SURROGATE, _attach(scorer, nlp))


@Language.factory(
    "pii_chunk_filter",
    default_config={"spare": ["rules", "known"], "frame": True},
    requires=["token.dep", "token.pos", "doc._.pii"],
    assigns=["doc.spans", "doc._.pii"],
)
def make_chunk_filter(nlp: Language, name: str, spare: list[str], frame: bool) -> Any:
    from spacy_pii.pipeline.chunk_filter import ChunkFilter

    _require(nlp)
    return ChunkFilter(nlp, name, spare, frame)


@Language.factory(
    "pii_scorer", default_config=_scored({"spans_key": None, "label_map": None}), default_score_weights=_SCORE_WEIGHTS
)
def make_scoring(
    nlp: Language, name: str, spans_key: str | None, label_map: dict[str, str | None] | None, scorer: Scorer
) -> Any:
    from spacy_pii.pipeline.scoring import ScoringPipe

    _require(nlp)
    return ScoringPipe(nlp, name, spans_key, label_map, _attach(scorer, nlp))
