"""``pii_chunk_filter``: keeps only the findings that touch a noun chunk."""

from bisect import bisect_right
from collections.abc import Iterable

from spacy.language import Language
from spacy.tokens import Doc

from spacy_pii.detect.detector import resolve
from spacy_pii.errors import SettingError
from spacy_pii.findings import Finding
from spacy_pii.pipeline import state
from spacy_pii.pipeline.component import DetectorPipe
from spacy_pii.pipeline.scorer import FRAME

#: What can be spared, and how the `source` of its findings starts.
_SOURCES = {"rules": ("rule:",), "known": ("known", "deny")}


class ChunkFilter:
    """Filters what the components before it found. With `frame`, the scorer counts noun chunks too."""

    def __init__(self, nlp: Language, name: str, spare: Iterable[str], frame: bool) -> None:
        self.nlp, self.name, self.spare, self.frame = nlp, name, set(spare), frame
        if not self.spare <= _SOURCES.keys():
            raise SettingError(f"`spare` is a list of any of: {', '.join(_SOURCES)}.")

    def __call__(self, doc: Doc) -> Doc:
        self._check_place(doc)
        chunks = self._chunks(doc)
        ends = [end for _, end in chunks]
        spared = tuple(source for kind in self.spare for source in _SOURCES[kind])

        def stays(finding: Finding) -> bool:
            following = bisect_right(ends, finding.start_char)
            touches = following < len(chunks) and chunks[following][0] < finding.end_char
            return touches or finding.source.startswith(spared)

        kept = list(filter(stays, state.candidates(doc)))
        state.store(doc, found=kept, merged=resolve(doc.text, kept), labels=())
        if self.frame:
            doc.user_data[FRAME] = chunks
        return doc

    def _check_place(self, doc: Doc) -> None:
        """Checked on each Doc, since components can be added, moved and disabled after this one is made."""
        advice = "Run pii_matcher and pii_ner, then this filter, then pii_surrogate with `detectors=[]`."
        pipes = self.nlp.pipeline
        position = next((i for i, (_, pipe) in enumerate(pipes) if pipe is self), len(pipes))
        if state.new_text(doc) is not None:
            raise SettingError(f"{self.name} would do nothing after pii_surrogate has replaced the text. {advice}")
        for name, pipe in pipes[position + 1 :]:
            runs = set(pipe.detector.settings.detectors) if isinstance(pipe, DetectorPipe) else set()
            if hasattr(pipe, "finds_pii") and not isinstance(pipe, DetectorPipe):
                runs = {"model"}
            if undone := sorted(runs - self.spare):
                raise SettingError(f"{self.name} would do nothing before {name}, which runs the {undone[0]}. {advice}")
        if not state.examined(doc):
            raise SettingError(f"{self.name} would do nothing, since no detector runs before it. {advice}")

    def _chunks(self, doc: Doc) -> list[tuple[int, int]]:
        chunker = doc.noun_chunks_iterator  # type: ignore[attr-defined]
        if chunker is None and doc.lang_ not in ("", "xx"):
            raise SettingError(f"spaCy has no noun chunks for the language {doc.lang_}, so {self.name} cannot run.")
        if chunker is None or not (doc.has_annotation("DEP") and doc.has_annotation("POS")):
            model = "en_core_web_sm" if doc.lang_ in ("en", "xx", "") else f"{doc.lang_}_core_news_sm"
            raise SettingError(
                f"{self.name} needs a parser and a tagger before it. Install a trained pipeline "
                f"(`python -m spacy download {model}`), and add the filter to `spacy.load({model!r})`."
            )
        return [(chunk.start_char, chunk.end_char) for chunk in doc.noun_chunks]
