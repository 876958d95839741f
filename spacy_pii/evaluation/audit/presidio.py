"""Presidio as a judge: untuned, batched, with organisations on, and never on the network."""

import logging
from collections.abc import Sequence
from importlib.util import find_spec

from spacy_pii.errors import SettingError
from spacy_pii.gold.labelled import Mark
from spacy_pii.gold.reading import USUAL_LABELS

MODELS = {"en": "en_core_web_lg", **{lang: f"{lang}_core_news_md" for lang in ("de", "es", "fr", "nl", "sv")}}
BATCH_SIZE = 64


class Presidio:
    """Presidio's analyzer for one language, with its labels in our scheme."""

    def __init__(self, lang: str = "en") -> None:
        if lang not in MODELS:
            raise SettingError(f"Presidio is set up as a judge only for {', '.join(MODELS)}.")
        if not find_spec("presidio_analyzer"):
            raise SettingError("Presidio is not installed: pip install presidio-analyzer")
        if not find_spec(MODELS[lang]):  # Presidio would download it
            raise SettingError(f"Presidio needs a pipeline for {lang}: python -m spacy download {MODELS[lang]}")
        import tldextract
        from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
        from presidio_analyzer.nlp_engine import NerModelConfiguration, NlpEngineProvider, SpacyNlpEngine

        # The e-mail recogniser would fetch the public suffix list. tldextract brings a copy.
        tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)  # type: ignore[assignment]
        logging.getLogger("presidio-analyzer").setLevel(logging.ERROR)

        settings = NlpEngineProvider().nlp_configuration["ner_model_configuration"]
        settings["labels_to_ignore"].remove("ORGANIZATION")
        settings["low_score_entity_names"] = []
        # The Swedish pipeline has its own names for persons and times.
        settings["model_to_presidio_entity_mapping"] |= {"PRS": "PERSON", "TME": "DATE_TIME"}
        engine = SpacyNlpEngine([{"lang_code": lang, "model_name": MODELS[lang]}], NerModelConfiguration(**settings))
        engine.load()
        self.lang = lang
        self._analyzer = BatchAnalyzerEngine(AnalyzerEngine(nlp_engine=engine, supported_languages=[lang]))

    def detect(self, texts: Sequence[str]) -> list[list[Mark]]:
        """Each text's findings, which may overlap. Every type that has no name of ours is some number: an ID."""
        results = self._analyzer.analyze_iterator(list(texts), self.lang, batch_size=BATCH_SIZE)
        return [
            [Mark(r.start, r.end, USUAL_LABELS.get(r.entity_type, "ID"), r.entity_type, score=r.score) for r in found]
            for found in results
        ]
