"""The detectors that can judge a transform: ours, any spaCy pipeline, Presidio, and an LLM."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from multiprocessing.pool import ThreadPool

from spacy_pii.anonymizer import Anonymizer
from spacy_pii.errors import InputError
from spacy_pii.evaluation.audit.presidio import Presidio
from spacy_pii.evaluation.audit.protocol import Judge
from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.gold.reading import LabelMap, relabel
from spacy_pii.labels import CLASSES
from spacy_pii.lang import parse_lang

_CONCURRENCY = 4


def our_judge(anonymizer: Anonymizer) -> Judge:
    def judge(texts: Sequence[str], lang: str) -> Iterator[list[Mark]]:
        for text in texts:
            yield [Mark(f.start_char, f.end_char, f.label) for f in anonymizer.detect(text, lang=lang)]

    return judge


def spacy_judge(name: str, label_map: LabelMap | None = None) -> Judge:
    """A pipeline's findings, or else its spans or entities that are PII by their usual names or by `label_map`."""
    import spacy

    from spacy_pii.pipeline.scoring import predictions
    from spacy_pii.pipeline.state import examined

    try:
        nlp = spacy.load(name)
    except OSError:
        raise InputError(f"{name} is neither an installed spaCy pipeline nor the folder of one.") from None
    wanted = {*CLASSES, *(label_map or {}).values()}

    def judge(texts: Sequence[str], lang: str) -> Iterator[list[Mark]]:
        docs = [nlp.make_doc(text) for text in _encodable(texts)]
        for doc in docs:
            if doc.has_extension("pii_lang"):
                doc._.pii_lang = lang
        for doc in nlp.pipe(docs):
            marks = tuple(Mark(f.start_char, f.end_char, f.label) for f in predictions(nlp, doc))
            renamed = relabel(Labelled("", "", marks), label_map).spans
            yield [mark for mark in renamed if mark.label in wanted or examined(doc)]

    return judge


def presidio_judge() -> Judge:
    """Presidio, with a pipeline for each language that it meets."""
    load = cache(Presidio)
    return lambda texts, lang: load(parse_lang(lang).code).detect(_encodable(texts))


@dataclass
class LlmJudge:
    """`ask` takes a passage and its language, and gives its marks, or None for an answer that cannot be used.

    Such an answer finds nothing, as it would in use, and is counted in `failed`. `cut` gives a text's passages.
    """

    ask: Callable[[str, str], Sequence[Mark] | None]
    cut: Callable[[str], Iterable[tuple[int, int]]]
    asked: int = 0
    failed: int = 0

    def __call__(self, texts: Sequence[str], lang: str) -> list[list[Mark]]:
        plain = _encodable(texts)
        passages = [(i, start, text[start:end]) for i, text in enumerate(plain) for start, end in self.cut(text)]
        with ThreadPool(_CONCURRENCY) as pool:  # unlike an executor, it does not wait for its threads after Ctrl-C
            answers = list(pool.imap(lambda item: self.ask(item[2], lang), passages))
        self.asked += len(answers)
        self.failed += answers.count(None)
        if self.failed > self.asked / 2:
            raise InputError(
                f"{self.failed} of the LLM's {self.asked} answers cannot be used. It must copy from the text, "
                "and its server must support `response_format` with a JSON schema."
            )
        marks: list[list[Mark]] = [[] for _ in texts]
        for (i, at, _), answer in zip(passages, answers, strict=True):
            marks[i] += (replace(m, start=m.start + at, end=m.end + at) for m in answer or ())
        return marks


def _encodable(texts: Sequence[str]) -> list[str]:
    """The texts with a question mark for each lone surrogate, on which spaCy's tokenizer raises."""
    return [text.encode(errors="replace").decode() for text in texts]
