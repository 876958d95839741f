"""``init``, and ``distill``: the steps of a training project. An empty option is one that project.yml leaves unset."""

import json
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spacy_pii.errors import InputError, SettingError

if TYPE_CHECKING:
    from spacy_pii.distill.annotate import Tally
    from spacy_pii.distill.guideline import Guideline
    from spacy_pii.gold.labelled import Labelled

app = typer.Typer(help="The steps that project.yml calls.", no_args_is_help=True, rich_markup_mode=None)

_WORK, _CONFIG = Path("work"), Path("configs/cpu.cfg")
_BUDGET = 10_000_000

Count = Annotated[int, typer.Option(min=1)]
Location = Annotated[str, typer.Option(help="A SQLite file or a PostgreSQL URL. Default: store.sqlite in --work.")]
GuidelineFile = Annotated[str, typer.Option(help="Default: guideline.md if there is one, else the built-in one.")]


def init(folder: Path) -> None:
    """Write a training project of your own: project.yml, its configs, the guideline and the corpus."""
    from spacy_pii.distill.project import init as write_project

    write_project(folder)
    print(f"Wrote {folder}. Edit its guideline.md, then see `spacy project run --help` there.", file=sys.stderr)


@app.callback()
def _needs_the_extra(context: typer.Context) -> None:
    if context.invoked_subcommand != "check" and not all(map(find_spec, ("sqlalchemy", "openai", "onnx"))):
        raise SettingError("Training needs the [train] extra: install it.")


@app.command()
def check(corpus: Path) -> None:
    """Check the markup of a corpus, and count its passages."""
    from spacy_pii.distill.markup import read_corpus

    for lang, count in Counter(passage.lang for passage in read_corpus(corpus)).most_common():
        print(lang, count)


@app.command()
def collect(docs: str = "", lang: str = "", store: Location = "", work: Path = _WORK) -> None:
    """Cut documents into passages, without duplicates and junk, in place of those collected before."""
    from spacy_pii.distill.collect import collect as read_passages
    from spacy_pii.distill.store import USER

    counts: Counter[str] = Counter(dict.fromkeys(["documents", "passages", "dropped: duplicates"], 0))
    with _open(store, work) as opened:
        opened.replace_passages(USER, read_passages(Path(docs), counts, lang or None) if docs else ())
    _print_counts(counts if docs else {})
    if not docs:
        print("`docs` is not set, so there is nothing to collect.", file=sys.stderr)


@app.command()
def annotate(
    endpoint: str = "",
    teacher: str = "",
    guideline: GuidelineFile = "",
    sample: Count = 5000,
    seed: int = 0,
    budget: Count = _BUDGET,
    concurrency: Count = 8,
    max_tokens: Count = 2048,
    retry_failed: bool = False,
    store: Location = "",
    work: Path = _WORK,
) -> None:
    """Send a sample of the passages, as raw text, to the teacher at an OpenAI-compatible endpoint."""
    from spacy_pii.cli.progress import progress
    from spacy_pii.distill import annotate as annotating
    from spacy_pii.distill.store import USER
    from spacy_pii.distill.teacher import Teacher

    with _open(store, work) as opened:
        passages = annotating.sample(opened.passages(USER), sample, seed)
        if not passages and (endpoint or teacher):
            raise SettingError("There is a teacher, but no passage to label. Set `docs`, and run `collect`.")
        if not passages:
            print("No passage was collected, so there is nothing to label.", file=sys.stderr)
            return
        asked, rules = Teacher(endpoint, teacher, max_tokens=max_tokens), _guideline(guideline)
        limits: dict[str, Any] = {"budget": budget, "concurrency": concurrency, "retry_failed": retry_failed}
        with progress("Labelling", len(passages)) as advance:
            tally = annotating.annotate(opened, passages, asked, rules, advance=advance, notice=warnings.warn, **limits)
    _print_counts({"passages in the sample": len(passages), **_outcomes(tally)})
    if not tally.labelled:
        raise InputError("No passage was labelled. The counts above say why.")
    if tally.over_budget:
        warnings.warn("The token budget is used up. Raise `budget` to label the rest.", stacklevel=1)


@app.command()
def judge(
    gold: str = "",
    endpoint: Annotated[str, typer.Option(help="One URL, or one for each teacher, between commas.")] = "",
    teacher: Annotated[str, typer.Option(help="Names between commas.")] = "",
    guideline: Annotated[str, typer.Option(help="Files between commas.")] = "",
    test: str = "",
    budget: Count = _BUDGET,
    concurrency: Count = 8,
    max_tokens: Count = 2048,
    store: Location = "",
    work: Path = _WORK,
) -> None:
    """Score each teacher with each guideline against your gold, side by side."""
    from spacy_pii.distill import judge as judging
    from spacy_pii.distill.scoring import side_by_side
    from spacy_pii.distill.teacher import Teacher

    names, endpoints = _items(teacher) or [""], _items(endpoint) or [""]
    if not gold or len(endpoints) not in (1, len(names)):
        raise SettingError("`judge` needs `gold`, and one `endpoint` for all teachers or one for each.")
    teachers = [
        Teacher(url, name, max_tokens=max_tokens) for name, url in zip(names, endpoints * len(names), strict=False)
    ]
    guidelines = {path: _guideline(path) for path in _items(guideline) or [""]}
    withheld = _gold(test)
    if (work / "split.json").is_file() and json.loads((work / "split.json").read_bytes())["test"] == "gold":
        withheld += _gold(str(work / "test.jsonl"))
    passages = judging.fair_gold(_gold(gold), withheld, list(guidelines.values()))
    scores, outcomes = {}, []
    with _open(store, work) as opened:
        for asked in teachers:
            for path, rules in guidelines.items():
                name = f"{asked.name} + {path}" if len(guidelines) > 1 else asked.name
                print(f"Asking {name}", file=sys.stderr)
                scores[name], tally = judging.judge(
                    opened, passages, asked, rules, budget=budget, concurrency=concurrency
                )
                outcomes.append(_outcomes(tally))
    rows = {title: [outcome.get(title, 0) for outcome in outcomes] for each in outcomes for title in each}
    print(f"Scores on your gold: of {len(passages)} passages, those that each teacher labelled\n")
    print(side_by_side(scores, {title.capitalize(): values for title, values in rows.items()}))


@app.command()
def agree(
    mixed: Annotated[str, typer.Option(help="Documents that may hold PII.")] = "",
    clean: Annotated[str, typer.Option(help="Documents that hold none, beyond what the rules find.")] = "",
    models: Annotated[str, typer.Option(help="Exports or `bundled`, between commas.")] = "bundled",
    easy_share: Annotated[float, typer.Option(min=0, max=1)] = 0.1,
    lang: str = "",
    work: Path = _WORK,
) -> None:
    """Label real text by the agreement of models and rules, and keep the passages with false hits."""
    from spacy_pii.distill import steps

    if not (mixed or clean) or not _items(models):
        raise SettingError("`agree` needs `models`, and documents in `mixed` or `clean`.")
    _print_counts(steps.agree(work, mixed, clean, _items(models), easy_share=easy_share, lang=lang or None))


@app.command()
def split(
    corpus: str,
    sets: str = "",
    gold: str = "",
    test: str = "",
    teacher: str = "",
    guideline: GuidelineFile = "",
    held_out: float = 0.1,
    store: Location = "",
    work: Path = _WORK,
) -> None:
    """Divide the labelled passages into training, dev and test sets."""
    from spacy_pii.distill import steps
    from spacy_pii.metrics.table import columns

    given: dict[str, Any] = {"guideline": _guideline(guideline), "gold": _gold(gold), "test": _gold(test)}
    given |= {name: Path(folder) if folder else None for name, folder in (("corpus", corpus), ("outside", sets))}
    with _open(store, work) as opened:
        parts = steps.split(opened, work, teacher=teacher, held_out=held_out, **given)
    own = parts.sources["dev"]
    shown = {
        f"train ({own})": parts.train[own],
        f"dev ({own})": parts.dev,
        f"test ({parts.sources['test']})": parts.test,
    }
    if others := [passage for name, passages in parts.train.items() if name != own for passage in passages]:
        shown["train (other sets)"] = others
    counts = [Counter(span.label for passage in part for span in passage.spans) for part in shown.values()]
    rows = [["", *shown], ["Passages", *(f"{len(part):,}" for part in shown.values())]]
    rows += [[label, *(f"{count[label]:,}" for count in counts)] for label in sorted(set().union(*counts))]
    print(columns(rows))
    _print_counts({f"dropped: {reason}": count for reason, count in parts.dropped.items()})


@app.command(hidden=True)
def note_weights(encoder: str = "", start: str = "", config: Path = _CONFIG, work: Path = _WORK) -> None:
    """Record which weights `encoder` would read. They cannot be among its `deps`, which must all be paths."""
    from spacy_pii.distill import steps

    steps.note_weights(start or steps.encoder_settings(config, name=encoder)["name"], work)


@app.command()
def encoder(
    name: Annotated[str, typer.Argument(help="Default: the config's.")] = "",
    layers: int = 0,
    pieces: int = 0,
    neurons: Annotated[int, typer.Option(help="How many each feed-forward block keeps. Default: all.")] = 0,
    start: Annotated[str, typer.Option(help="`bundled`, an export or a checkpoint, in place of an encoder.")] = "",
    config: Path = _CONFIG,
    work: Path = _WORK,
) -> None:
    """Fetch the pretrained encoder and cut it down, or unpack trained weights to start from."""
    from spacy_pii.distill import steps

    if start and (name or layers):
        raise SettingError("`start` brings its own encoder, so `encoder` and `layers` would have no effect.")
    if start:
        steps.start_from(start, work / "encoder")
        if pieces:
            steps.change_pieces(work, work / "encoder", name=steps.encoder_settings(config)["name"], pieces=pieces)
    else:
        steps.encoder(work, work / "encoder", **steps.encoder_settings(config, name=name, layers=layers, pieces=pieces))
    if neurons:
        steps.narrow_encoder(work, work / "encoder", neurons)


@app.command()
def generate(weights: Path, records: int = 6000, seed: int = 0, work: Path = _WORK) -> None:
    """Write the training file: each set by its weight, with refilled copies and generated records."""
    from spacy_pii.distill import steps
    from spacy_pii.distill.mixture import read_weights
    from spacy_pii.distill.split import HEADINGS

    sets = steps.training_sets(work)
    words = steps.generate(sets, read_weights(weights), work / "encoder", work, count=records, seed=seed)
    for name, count in words.most_common():
        print(f"{name:20}{count:10,} words {count / words.total():6.1%}")
    if (work / "split.json").is_file():
        print(f"What training will report: {HEADINGS[steps.source_of(work, 'dev')]}", file=sys.stderr)


@app.command()
def restart(work: Path = _WORK) -> None:
    """Unpack the last weights, so that training can start from them."""
    from spacy_pii.distill import steps

    steps.restart(work)


@app.command()
def export(pipeline: Path, output: Path) -> None:
    """Turn a trained pii_tagger into the folder that `model=` loads."""
    from spacy_pii.distill.export import export as export_tagger
    from spacy_pii.distill.weights import load_tagger

    export_tagger(load_tagger(pipeline), output)
    print(f"Wrote {output}", file=sys.stderr)


@app.command()
def evaluate(export: Path, work: Path = _WORK) -> None:
    """Score an export on the test set: alone, with the rules, and beside the bundled model."""
    from spacy_pii.distill import steps
    from spacy_pii.distill.scoring import score_export, side_by_side
    from spacy_pii.distill.split import HEADINGS

    source, both = steps.source_of(work, "test"), ("rules", "model")
    test = _gold(str(work / "test.jsonl"))
    scores = {"model": score_export(test, export), "model + rules": score_export(test, export, both)}
    if source != "corpus":  # which the bundled model has learned from
        scores["bundled + rules"] = score_export(test, None, both)
    _write_json(work / "scores.json", {"heading": HEADINGS[source], "scores": scores})
    print(f"{HEADINGS[source]}\n\n{side_by_side(scores)}")


@app.command()
def package(export: Path, name: str = "pii_custom", version: str = "0.1.0", lang: str = "", work: Path = _WORK) -> None:
    """Make a spaCy pipeline of an export and the rules, and a wheel that installs it."""
    from spacy_pii.distill.package import package as make_package

    wheel = make_package(export, work, name=name, version=version, lang=lang or "en")
    print(f"Wrote {work / 'pipeline'} and {wheel}", file=sys.stderr)


@app.command()
def tune(
    encoders: Annotated[str, typer.Option(help="More encoders to try, as NAME@LAYERS between commas.")] = "",
    trials: Count = 20,
    max_steps: Count = 500,
    gpu_id: int = -1,
    config: Path = _CONFIG,
    work: Path = _WORK,
) -> None:
    """Search for the best encoder, head width, learning rate, alpha and gamma, on the dev set."""
    from spacy_pii.distill import experiments, steps
    from spacy_pii.distill.split import HEADINGS

    def report(trial: Any) -> None:
        line = "encoder {encoder}, head {head}, rate {rate:.1e}, alpha {alpha:.2f}, gamma {gamma:.2f}"
        print(f"Trial {trial.number}: MCC {trial.value:.3f} with {line.format(**trial.params)}", flush=True)

    choices = [item.partition("@") for item in _items(encoders)]
    if not all(layers.isdigit() for _, at, layers in choices if at):
        raise SettingError("Each of `encoders` is NAME or NAME@LAYERS.")
    print(HEADINGS[steps.source_of(work, "dev")], flush=True)
    runs = experiments.Runs(config, work, max_steps, gpu_id)
    study = experiments.tune(runs, [(name, int(layers or 0)) for name, _, layers in choices], trials, report)
    print(f"Best: trial {study.best_trial.number}. To use it, copy {work / 'tune' / 'best.cfg'} to configs/.")


@app.command()
def curve(
    weights: Path,
    points: Count = 5,
    records: int = 6000,
    max_steps: Count = 500,
    gpu_id: int = -1,
    config: Path = _CONFIG,
    work: Path = _WORK,
) -> None:
    """Plot the dev score against the number of labelled passages."""
    from spacy_pii.distill import experiments, steps
    from spacy_pii.distill.mixture import read_weights
    from spacy_pii.distill.split import HEADINGS
    from spacy_pii.metrics.table import score

    source, runs = steps.source_of(work, "dev"), experiments.Runs(config, work, max_steps, gpu_id)
    print(HEADINGS[source], flush=True)
    scores = {}
    for size, scores[size] in experiments.curve(runs, read_weights(weights), points=points, count=records):
        print(f"{size:8,} passages: MCC {score(scores[size]['pii_mcc'])}", flush=True)
    experiments.plot(scores, source, work / "curve.png")
    _write_json(work / "curve.json", {"heading": HEADINGS[source], "scores": scores})
    print(f"Wrote {work / 'curve.png'}", file=sys.stderr)


def _open(store: str, work: Path) -> Any:
    from spacy_pii.distill.store import open_store

    return open_store(store or work / "store.sqlite")


def _guideline(path: str) -> "Guideline":
    from spacy_pii.distill.guideline import DEFAULT, read_guideline

    return read_guideline(Path(path or (DEFAULT.name if Path(DEFAULT.name).is_file() else DEFAULT)))


def _gold(path: str) -> list["Labelled"]:
    from spacy_pii.gold.reading import read_gold

    return read_gold(path) if path else []


def _items(listed: str) -> list[str]:
    return [item.strip() for item in listed.split(",") if item.strip()]


def _outcomes(tally: "Tally") -> dict[str, int]:
    reasons: Iterable[tuple[str, int]] = [
        *((f"failed: {reason}", count) for reason, count in tally.failed.items()),
        *((f"no answer: {reason}", count) for reason, count in tally.unanswered.items()),
        ("not asked: over budget", tally.over_budget),
        ("answers from earlier runs", tally.reused),
    ]
    return {
        "labelled": tally.labelled,
        **{why: count for why, count in reasons if count},
        "tokens so far": tally.tokens,
    }


def _print_counts(counts: Mapping[str, int]) -> None:
    for name, count in counts.items():
        print(f"{count:10,}  {name}")


def _write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps({"format": 1, **content}, indent=1) + "\n", encoding="utf-8")
