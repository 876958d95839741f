"""``audit``."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from spacy_pii.cli.evaluate import Pairs, Scope, _check_outputs, _read
from spacy_pii.cli.progress import progress
from spacy_pii.cli.settings import Options, detection_options, replacement_options, with_settings
from spacy_pii.errors import InputError, SettingError
from spacy_pii.lang import parse_lang

if TYPE_CHECKING:
    from spacy_pii.evaluation.audit.protocol import Judge
    from spacy_pii.gold.labelled import Mark
    from spacy_pii.gold.reading import LabelMap

_DETECTOR_SETTINGS = ("lang", "detectors", "model", "threshold", "threads", "rules")
_OWN_JUDGE = (
    "Our detectors chose the spans and also judged them, so they found nearly all before and can hardly gain. "
    "For a fair verdict, give --judge presidio in place of `ours`, or give --gold-spans."
)


@with_settings(detection_options, replacement_options)
def audit(
    settings: Options,
    gold: Annotated[list[Path], Argument(help="One labelled set or more.")],
    judge: Annotated[
        list[str] | None, Option(help="ours (the default), presidio, spacy:PIPELINE or llm:MODEL. Can be repeated.")
    ] = None,
    endpoint: Annotated[
        str | None, Option(help="An OpenAI-compatible URL, which llm:MODEL sends the texts to.")
    ] = None,
    gold_spans: Annotated[bool, Option("--gold-spans", help="Replace the gold spans, and not what we detect.")] = False,
    transformed: Annotated[
        list[Path] | None, Option(help="Audit another tool's output: JSON Lines or a folder, once for each GOLD.")
    ] = None,
    label_map: Pairs = None,
    scope: Scope = None,
    baselines: Annotated[bool, Option(help="Also judge redaction and plain Faker.")] = True,
    quotes: Annotated[bool, Option(help="Whether the page quotes lost and unreplaced spans.")] = True,
    json: Annotated[Path | None, Option(help="Write the report to this JSON file.")] = None,
    html: Annotated[Path | None, Option(help="Write the report as a page, with forest plots.")] = None,
) -> None:
    """Test whether detectors find the surrogates as well as they found the originals: usefulness, not privacy."""
    try:
        from spacy_pii.anonymizer import Anonymizer
        from spacy_pii.evaluation.audit import outside, protocol, report, transforms, views
        from spacy_pii.evaluation.audit.panel import LlmJudge
        from spacy_pii.evaluation.opening import about
        from spacy_pii.evaluation.page import write_json
        from spacy_pii.gold.reading import parse_label_map
    except ModuleNotFoundError as error:
        raise SettingError(f'`audit` needs {error.name}. Install the extra: pip install ".[analysis]"') from None

    names = [":".join([kind.strip().lower(), *rest]) for kind, *rest in (n.split(":", 1) for n in judge or ["ours"])]
    if transformed and (gold_spans or len(transformed) != len(gold)):
        raise SettingError("Give --transformed once for each GOLD, and without --gold-spans.")
    if bool(endpoint) != any(name.startswith("llm:") for name in names):
        raise SettingError("Give --judge llm:MODEL and --endpoint URL together.")
    _check_outputs([json, html], [*gold, *(transformed or ())])
    renames = parse_label_map(label_map)
    documents = [
        [transforms.prepare(d, settings["lang"] or "en") for d in _read(path, renames, scope)] for path in gold
    ]
    if transformed:
        cases = [outside.read_cases(path, listed) for path, listed in zip(transformed, documents, strict=True)]
    panel = {name: _judge(name, settings, renames, endpoint or "") for name in dict.fromkeys(names)}
    set_names, total = _set_names(gold), sum(map(len, documents))
    if not transformed:
        anonymizer = Anonymizer(**settings)
        with progress("Replacing", total) as advance:
            cases = [[] for _ in documents]
            for done, listed in zip(cases, documents, strict=True):
                for document in listed:
                    done.append(transforms.anonymized(document, anonymizer, gold_spans=gold_spans))
                    advance(1)
    with progress("Judging", total) as advance:
        sets = dict(zip(set_names, cases, strict=True))
        figures = report.summarise(protocol.run(sets, panel, baselines=baselines, advance=advance))
    figures["about"] = about(gold)
    figures["transform"] = "another tool's" if transformed else f"ours, on {'gold' if gold_spans else 'detected'} spans"
    figures["notes"] = [_OWN_JUDGE] if "ours" in panel and not transformed and not gold_spans else []
    figures["notes"] += [
        f"{member.failed} of the {member.asked} answers of {name} could not be used, and count as finding nothing."
        for name, member in panel.items()
        if isinstance(member, LlmJudge) and member.failed
    ]
    views.show(figures)
    if json:
        write_json(json, report.without_quotes(figures))
    if html:
        views.write_html(html, figures if quotes else report.without_quotes(figures))


def _judge(name: str, settings: Options, label_map: "LabelMap", endpoint: str) -> "Judge":
    from spacy_pii.anonymizer import Anonymizer
    from spacy_pii.evaluation.audit import panel

    match name.split(":", 1):
        case ["ours"]:  # without the lists, which name originals and no surrogates
            return panel.our_judge(Anonymizer(**{key: settings[key] for key in _DETECTOR_SETTINGS}))
        case ["presidio"]:
            return panel.presidio_judge()
        case ["spacy", pipeline] if pipeline:
            return panel.spacy_judge(pipeline, label_map)
        case ["llm", model] if model:
            return _llm_judge(endpoint, model)
    raise SettingError("Unknown judge. Valid judges: ours, presidio, spacy:PIPELINE, llm:MODEL.")


def _llm_judge(endpoint: str, model: str) -> "Judge":
    """The teacher of `distill` with its bundled guideline. The audit lies in a layer that cannot import it."""
    from spacy_pii.evaluation.audit.panel import LlmJudge

    try:
        from spacy_pii.distill.guideline import DEFAULT, read_guideline
        from spacy_pii.distill.passages import cut
        from spacy_pii.distill.store import Passage
        from spacy_pii.distill.teacher import Teacher, Unanswered
    except ModuleNotFoundError as error:
        raise SettingError(f"An LLM judge needs {error.name}: pip install openai sqlalchemy") from None
    teacher, guideline = Teacher(endpoint, model), read_guideline(DEFAULT)

    def ask(text: str, lang: str) -> "Sequence[Mark] | None":
        code = parse_lang(lang).code
        try:
            return teacher.ask(guideline.prompt(code), Passage("", code, text)).spans
        except Unanswered as error:
            raise InputError(f"The LLM gave no answer ({error}). See its server's log.") from None

    return LlmJudge(ask, cut)


def _set_names(paths: Sequence[Path]) -> list[str]:
    """The files' names, else their folders', if those tell them apart."""
    for names in ([p.stem for p in paths], [p.resolve().parent.name for p in paths], [str(p) for p in paths]):
        if all(names) and len(set(names)) == len(paths) == len({path.resolve() for path in paths}):
            return names
    raise SettingError("A set is named twice, and would count twice.")
