"""The steps from the store to the training file. Each reads and writes files under one work folder."""

import json
import shutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from spacy.util import load_config
from weasel.util import get_checksum

from spacy_pii.detect.ner.exported import BUNDLED, ExportedModel
from spacy_pii.detect.ner.windows import Splitter
from spacy_pii.distill import agreement
from spacy_pii.distill import split as splitting
from spacy_pii.distill.annotate import labelled
from spacy_pii.distill.collect import collect
from spacy_pii.distill.encoder import prepare_encoder, replace_pieces
from spacy_pii.distill.guideline import Guideline
from spacy_pii.distill.markup import read_corpus
from spacy_pii.distill.mixture import Weight, mix
from spacy_pii.distill.noise import insert_lines
from spacy_pii.distill.records import names_alone, records
from spacy_pii.distill.store import MODEL_WRITTEN, USER, Answer, Passage, Store
from spacy_pii.distill.values import OTHER_SCRIPTS, Values
from spacy_pii.distill.weights import head_labels, unpack_checkpoint
from spacy_pii.errors import InputError, SettingError
from spacy_pii.gold.docbin import write_docbin
from spacy_pii.gold.labelled import IGNORE, Labelled, read_jsonl, write_jsonl
from spacy_pii.labels import CLASSES, check_name

FORMAT = 1

_CORPUS_TEACHER = "model-labelled"
_AGREED = "agreed.jsonl"
_OUR_SETS = ("corpus", "records")
_USERS_SETS = ("teacher", "gold")
_NARROWING_TEXTS = 2000

Sets = Mapping[str, Sequence[Labelled]]


def store_corpus(store: Store, folder: Path | None) -> list[Labelled]:
    """Enter the corpus like a teacher's output, marked as written and labelled by a model, and read it back."""
    corpus = read_corpus(folder) if folder else []
    if folder and not corpus:
        raise InputError(f"{folder} has no passages: they lie in files such as en/ticket.txt.")
    passages = [Passage(passage.id, passage.lang or "en", passage.text) for passage in corpus]
    store.replace_passages(MODEL_WRITTEN, passages)
    store.put_answers(Answer(_CORPUS_TEACHER, "", p.digest, c.spans) for p, c in zip(passages, corpus, strict=True))
    answers = store.answers(_CORPUS_TEACHER)
    return [
        Labelled(p.document, p.text, answers["", p.digest].spans or (), p.lang) for p in store.passages(MODEL_WRITTEN)
    ]


def agree(
    work: Path, mixed: str, clean: str, models: Sequence[str], *, easy_share: float, lang: str | None
) -> Counter[str]:
    """Write ``agreed.jsonl``, which `split` adds to the training sets. Count what became of the text."""
    exports = [ExportedModel(None if name == "bundled" else name) for name in models]
    parts = [list(collect(Path(docs), Counter(), lang)) if docs else [] for docs in (mixed, clean)]
    counts: Counter[str] = Counter()
    write_jsonl(work / _AGREED, list(agreement.agree(parts[0], parts[1], exports, counts, easy_share=easy_share)))
    return counts


def split(
    store: Store,
    work: Path,
    *,
    corpus: Path | None,
    outside: Path | None,
    teacher: str,
    guideline: Guideline,
    gold: Sequence[Labelled],
    test: Sequence[Labelled],
    held_out: float,
) -> splitting.Split:
    """Write the training sets, the dev set and the test set."""
    documents = {passage.document for passage in store.passages(USER)}
    taught = list(labelled(store, store.passages(USER), teacher, guideline))
    if documents and not taught:
        raise InputError("No collected passage has labels from this `teacher` under this `guideline`. Run `annotate`.")
    for label in {span.label for document in gold for span in document.spans}:
        check_name(label)
    parts = splitting.split(
        corpus=store_corpus(store, corpus),
        teacher=taught,
        gold=gold,
        test=test,
        examples=guideline.examples if taught else (),
        documents=documents,
        held_out=held_out,
    )
    withheld = splitting.Texts(test)
    for file in _outside_sets(outside) if outside else ():
        every = list(read_jsonl(file))
        parts.train[file.parent.name] = [doc for doc in every if not (test and withheld.overlap(doc.text))]
        parts.dropped += Counter({"also in the test gold": len(every) - len(parts.train[file.parent.name])})
    if (work / _AGREED).is_file():
        held = splitting.Texts([*parts.dev, *parts.test])
        parts.train["agreed"] = [passage for passage in read_jsonl(work / _AGREED) if not held.overlap(passage.text)]
    shutil.rmtree(work / "sets", ignore_errors=True)
    for name, passages in parts.train.items():
        write_jsonl(work / "sets" / f"{name}.jsonl", passages)
    write_jsonl(work / "dev.jsonl", parts.dev)
    write_jsonl(work / "test.jsonl", parts.test)
    write_docbin(work / "test.spacy", parts.test)
    (work / "split.json").write_text(json.dumps({"format": FORMAT, **parts.sources}) + "\n", encoding="utf-8")
    return parts


def _outside_sets(folder: Path) -> list[Path]:
    files = sorted(folder.glob("*/train.jsonl"))
    if not files:
        raise InputError(f"{folder} has no set: each is a folder with a train.jsonl.")
    for file in files:
        if file.parent.name in (*_OUR_SETS, *_USERS_SETS, "agreed"):
            raise InputError(f"{file.parent} has the name of one of the project's own sets. Rename it.")
    return files


def source_of(work: Path, part: str) -> str:
    """The set that the last split took its ``dev`` or ``test`` part from."""
    if not (work / "split.json").is_file():
        raise InputError(f"{work} has no split. Run `split` first.")
    return str(json.loads((work / "split.json").read_bytes())[part])


def encoder_settings(config: Path, **changes: Any) -> dict[str, Any]:
    """A config's ``[encoder]`` section, with those `changes` that are not empty."""
    settings = {**load_config(config).get("encoder", {}), **{name: value for name, value in changes.items() if value}}
    if set(settings) != {"name", "layers", "pieces"} or settings["layers"] < 1:
        raise SettingError(f"{config} needs an [encoder] section with `name`, `layers` (1 or more) and `pieces`.")
    return settings


def encoder(work: Path, output: Path, *, name: str, layers: int, pieces: int) -> None:
    texts = _training_texts(work)
    shutil.rmtree(output, ignore_errors=True)
    prepare_encoder(name, texts, output, layers=layers, pieces=pieces)


def change_pieces(work: Path, output: Path, *, name: str, pieces: int) -> None:
    replace_pieces(output, name, _training_texts(work), pieces)


def narrow_encoder(work: Path, output: Path, neurons: int) -> None:
    from spacy_pii.distill.narrowing import narrow

    texts = _training_texts(work)
    narrow(output, Random(0).sample(texts, min(len(texts), _NARROWING_TEXTS)), neurons)


def _training_texts(work: Path) -> list[str]:
    return [document.text for documents in training_sets(work).values() for document in documents]


def note_weights(source: str, work: Path) -> None:
    """Write the checksum of the folder that `encoder` reads, by which ``spacy project`` sees a change in it."""
    folder = BUNDLED if source == "bundled" else Path(source)
    work.mkdir(parents=True, exist_ok=True)
    (work / "weights.md5").write_text(get_checksum(folder) if source and folder.is_dir() else "", "utf-8")


def start_from(start: str, output: Path) -> None:
    """Make the encoder folder from trained weights: ``bundled``, an export, or what ``spacy train`` saved."""
    from spacy_pii.distill.dequantise import dequantise

    if (Path(start) / "pii_tagger").is_dir():
        shutil.rmtree(output, ignore_errors=True)
        unpack_checkpoint(Path(start), output)
    else:
        export = ExportedModel(None if start == "bundled" else start)
        shutil.rmtree(output, ignore_errors=True)
        dequantise(export, output)


def restart(work: Path) -> None:
    """Put the last weights in ``work/restart``, with the training file reshuffled: a run reads it from the top."""
    unpack_checkpoint(work / "training" / "model-last", work / "restart")
    lines = (work / "train.jsonl").read_bytes().splitlines(keepends=True)
    Random((work / "training" / "model-last" / "meta.json").read_bytes()).shuffle(lines)
    (work / "restart" / "train.jsonl").write_bytes(b"".join(lines))


def generate(
    sets: Sets, weights: Mapping[str, Weight], encoder: Path, output: Path, *, count: int, seed: int
) -> Counter[str]:
    """Write ``train.jsonl``, with `count` records and more lone names, and ``labels.json``. Count each set's words."""
    # Faker has few names in other scripts, so there the outside sets lend theirs too.
    lenders = (p for name in sets for p in sets[name] if name in ("corpus", *_USERS_SETS) or p.lang in OTHER_SCRIPTS)
    values = Values(lenders, seed)
    sets = {**sets, "records": [*records(count, values), *names_alone(4 * count, values)]}
    if "agreed" in sets:
        sets["agreed"] = list(insert_lines(sets["agreed"], sets.get("corpus", ()), values.random))
    known = head_labels(encoder)
    if not _labels(doc for documents in sets.values() for doc in documents).union(known) <= set(CLASSES):
        # Our text marks our labels. That it marks none of a user's says nothing about those.
        sets |= {name: [replace(p, scope=tuple(CLASSES)) for p in sets[name]] for name in _OUR_SETS if name in sets}
    mixture = mix(sets, weights, Splitter((encoder / "tokenizer.json").read_text(encoding="utf-8")), values)
    write_jsonl(output / "train.jsonl", mixture)
    seen = _labels(mixture).union(known)
    labels = [label for label in CLASSES if label in seen] + sorted(seen - set(CLASSES))
    (output / "labels.json").write_text(json.dumps(labels), encoding="utf-8")
    words: Counter[str] = Counter()
    for passage in mixture:
        words[passage.id] += len(passage.text.split())
    return words


def _labels(documents: Iterable[Labelled]) -> set[str]:
    return {span.label for document in documents for span in document.spans} - {IGNORE}


def training_sets(work: Path) -> dict[str, list[Labelled]]:
    if not (files := sorted((work / "sets").glob("*.jsonl"))):
        raise InputError(f"{work} has no training sets. Run `split` first.")
    return {path.stem: list(read_jsonl(path)) for path in files}
