"""``evaluate`` and ``convert``."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from spacy_pii.cli.progress import progress
from spacy_pii.cli.settings import Options, detection_options, with_settings
from spacy_pii.errors import InputError, SettingError

if TYPE_CHECKING:
    from spacy_pii.gold.labelled import Labelled

Gold = Annotated[Path, Argument(help="JSON Lines, presidio-research JSON, a DocBin, CoNLL, or a brat folder.")]
Pairs = Annotated[list[str] | None, Option(help="THEIRS=OURS with commas, or a JSON file. THEIRS=O is not PII.")]
Scope = Annotated[str | None, Option(help="The labels that the gold marks exhaustively, with commas.")]


@with_settings(detection_options)
def evaluate(
    settings: Options,
    gold: Gold,
    pipeline: Annotated[list[str] | None, Option(help="A spaCy pipeline to score. Can be repeated.")] = None,
    predictions: Annotated[list[Path] | None, Option(help="Another tool's spans to score. Can be repeated.")] = None,
    bundled: Annotated[bool, Option("--bundled", help="Score our detector beside those.")] = False,
    json: Annotated[Path | None, Option(help="Write the report as JSON.")] = None,
    html: Annotated[Path | None, Option(help="Write the report as one page.")] = None,
    quotes: Annotated[bool, Option(help="Whether the page quotes the documents.")] = True,
    label_map: Pairs = None,
    scope: Scope = None,
    exclusions: Annotated[bool, Option("--exclusions", help="Leave out honorifics and the units of ages.")] = False,
    beta: Annotated[float, Option(help="How much more recall weighs than precision in F-beta.")] = 2,
) -> None:
    """Score a detector against labelled documents, beside marking everything and marking at random."""
    from spacy_pii.evaluation import systems
    from spacy_pii.evaluation.opening import about
    from spacy_pii.evaluation.page import write_json
    from spacy_pii.evaluation.report import build_report, without_quotes
    from spacy_pii.evaluation.views import as_text, write_html
    from spacy_pii.gold.reading import parse_label_map
    from spacy_pii.metrics.confusion import check_beta
    from spacy_pii.settings import Settings

    check_beta(beta)
    bundled = bundled or not (pipeline or predictions)
    if not bundled and settings != detection_options():
        raise SettingError("Options such as --lang and --threshold set our detector. Add --bundled to score it too.")
    _check_outputs([json, html], [gold, *(predictions or ())])
    pairs = parse_label_map(label_map)
    documents = _read(gold, pairs, scope)
    scored = [systems.read_predictions(path, documents, pairs) for path in predictions or ()]
    with progress("Detecting", len(documents) * (bundled + len(pipeline or ()))) as advance:
        scored[:0] = [systems.run_pipeline(name, documents, pairs, advance) for name in pipeline or ()]
        if bundled:
            scored.insert(0, systems.run_detector(documents, Settings(**settings), pairs, sweep=True, advance=advance))
    report = build_report(documents, scored, beta=beta, exclusions=exclusions) | {"about": about([gold])}
    if json:
        write_json(json, without_quotes(report))
    if html:
        write_html(html, report if quotes else without_quotes(report), quotes=quotes)
    print(as_text(report))


def convert(
    gold: Gold,
    output: Annotated[Path, Argument(help="A .spacy or a .jsonl file.")],
    label_map: Pairs = None,
    scope: Scope = None,
) -> None:
    """Write labelled documents as a DocBin for `spacy evaluate`, or as JSON Lines. No span is lost or widened."""
    from spacy_pii.formats.output import staged
    from spacy_pii.gold.docbin import write_docbin
    from spacy_pii.gold.labelled import write_jsonl
    from spacy_pii.gold.reading import parse_label_map

    write = {".spacy": write_docbin, ".jsonl": write_jsonl}.get(output.suffix.lower())
    if write is None:
        raise SettingError("The output's name must end in .spacy or .jsonl.")
    _check_outputs([output], [gold])
    with staged(output) as draft:
        write(draft, _read(gold, parse_label_map(label_map), scope))


def _read(gold: Path, pairs: dict[str, str | None], scope: str | None) -> "list[Labelled]":
    from spacy_pii.gold.labelled import Labelled
    from spacy_pii.gold.reading import read_gold, relabel
    from spacy_pii.labels import CLASSES, check_labels

    documents = read_gold(gold, pairs)
    if scope is None:
        return documents
    labels = relabel(Labelled("", "", (), scope=tuple(scope.replace(",", " ").split())), pairs).scope
    if not labels:
        raise SettingError("--scope names no label.")
    check_labels(labels, {*CLASSES, *(mark.label for document in documents for mark in document.spans)}, "--scope")
    return [replace(document, scope=labels) for document in documents]


def _check_outputs(outputs: list[Path | None], inputs: list[Path]) -> None:
    """Refuse now what would fail, or destroy something, after the long part."""
    taken = {path.resolve() for path in inputs}
    for output in filter(None, outputs):
        target = output.resolve()
        if target in taken:
            raise InputError(f"{output} is an input or another output, and is never overwritten.")
        if target.is_dir() or not target.parent.is_dir():
            raise InputError(f"{output} is a folder, or lies in one that does not exist.")
        taken.add(target)
