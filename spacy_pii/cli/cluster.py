"""``cluster``."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from spacy_pii.cli.evaluate import Pairs, _check_outputs
from spacy_pii.cli.progress import progress
from spacy_pii.errors import InputError, SettingError

if TYPE_CHECKING:
    from spacy_pii.gold.labelled import Labelled
    from spacy_pii.gold.reading import LabelMap

_EMBEDDINGS = "bundled (the default), export:FOLDER, spacy:PIPELINE, hf:MODEL[@LAYER] or wic:MODEL[@LAYER]."
_ALGORITHMS = "Search only hdbscan, affinity-propagation, mean-shift or agglomerative."


def cluster(
    gold: Annotated[Path, Argument(help="A labelled set as for `evaluate`, or a training project's corpus folder.")],
    embedding: Annotated[list[str] | None, Option(help=f"{_EMBEDDINGS} Can be repeated.")] = None,
    json: Annotated[Path | None, Option(help="Write the report as JSON.")] = None,
    html: Annotated[Path | None, Option(help="Write the report as one page, with plots.")] = None,
    quotes: Annotated[bool, Option(help="Whether the reports show span text and document ids.")] = False,
    label_map: Pairs = None,
    source_labels: Annotated[bool, Option(help="Check the set's own labels, and not what they are mapped to.")] = True,
    max_spans: Annotated[int, Option(min=30, max=50_000, help="Past this many spans, sample by label.")] = 10_000,
    context: Annotated[int, Option(min=16, max=512, help="How many pieces an encoder reads at a time.")] = 100,
    algorithm: Annotated[list[str] | None, Option(help=f"{_ALGORITHMS} Can be repeated.")] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="Seeds sampling, UMAP and the baseline.")] = 0,
) -> None:
    """Check a label scheme by clustering its spans: which labels blur, which split, which spans look mislabelled."""
    if missing := [name for name in ("scipy", "sklearn", "umap", "matplotlib", "jinja2") if not find_spec(name)]:
        raise SettingError(f'`cluster` needs {missing[0]}. Install the extra: pip install ".[analysis]"')
    from spacy_pii.evaluation.cluster import report, views
    from spacy_pii.evaluation.cluster.embeddings import Embedding
    from spacy_pii.evaluation.cluster.search import parse_algorithms
    from spacy_pii.evaluation.cluster.spans import select
    from spacy_pii.evaluation.opening import about
    from spacy_pii.evaluation.page import write_json
    from spacy_pii.gold.reading import parse_label_map

    embeddings = dict.fromkeys(map(Embedding.parse, embedding or ["bundled"]))
    algorithms = parse_algorithms(algorithm or ())
    _check_outputs([json, html], [gold])
    selection = select(_read(gold, parse_label_map(label_map)), limit=max_spans, source_labels=source_labels, seed=seed)
    spans, vectors, analyses = selection.spans, {}, {}
    for one in embeddings:  # all first, so that a wrong name stops the run before any clustering
        with _step(f"Embedding {len(spans):,} of {selection.totals.total():,} spans", len(spans), one) as advance:
            vectors[one] = one.embed(spans, advance, context)
    for one in embeddings:
        try:
            analyses[one] = report.analyse(
                spans,
                vectors.pop(one),
                algorithms=algorithms,
                seed=seed,
                quotes=quotes,
                with_map=bool(html),
                progress=partial(_step, embedding=one),
            )
        except InputError as error:
            raise InputError(f"{one}: {error}") from None
    figures = report.build_report(selection, analyses, seed, context) | {"about": about([gold])}
    if json:
        write_json(json, figures)
    if html:
        views.write_html(html, figures, spans, list(analyses.values()), quotes=quotes)
    print(views.as_text(figures, quotes=quotes))


def _step(name: str, total: int, embedding: object) -> AbstractContextManager[Callable[[int], None]]:
    """A line as well as a bar: UMAP reports nothing while it compiles, and a log has no bar."""
    print(f"{embedding}: {name}", file=sys.stderr)
    return progress(name, total)


def _read(gold: Path, label_map: "LabelMap") -> "list[Labelled]":
    from spacy_pii.distill.markup import read_corpus
    from spacy_pii.gold.reading import read_gold, relabel

    if not any(gold.glob("*/*.txt")) or any(file.suffix in (".ann", ".spacy") for file in gold.rglob("*")):
        return read_gold(gold, label_map)
    passages = []
    for passage in read_corpus(gold):
        file, _, line = passage.id.rpartition(":")
        passages.append(relabel(replace(passage, file=str(gold / file), line=int(line)), label_map))
    return passages
