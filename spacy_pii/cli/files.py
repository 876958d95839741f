"""``anonymize`` and ``detect``."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from spacy_pii.cli.progress import progress
from spacy_pii.cli.settings import Options, detection_options, labelled_values, replacement_options, with_settings
from spacy_pii.errors import SettingError

Paths = Annotated[list[Path] | None, Argument(help="Files or folders. Without any, standard input.")]
Output = Annotated[Path | None, Option("--output", "-o", help="Where to write, instead of standard output.")]
Encoding = Annotated[str | None, Option(help="The input's encoding, if it is not recognised.")]
FormatName = Annotated[str | None, Option(help="Such as text, csv, json or eml, if not as the file's ending says.")]
Delimiter = Annotated[
    str | None,
    Option(
        help="A table's delimiter: one character, or tab.",
        callback=lambda value: "\t" if value in ("tab", r"\t") else value,
    ),
]
HeaderLine = Annotated[int | None, Option(min=0, help="The line of a table's header, or 0 for none.")]


class OnError(StrEnum):
    stop = "stop"
    skip = "skip"


def file_options(
    known: Annotated[list[str] | None, Option(help="LABEL=VALUE that is known to occur. Can be repeated.")] = None,
    field: Annotated[list[str] | None, Option(help="A column or key to examine. Can be repeated.")] = None,
    keep: Annotated[list[str] | None, Option(help="A column or key to leave unexamined. Can be repeated.")] = None,
    drop: Annotated[list[str] | None, Option(help="A column or key to leave out. Can be repeated.")] = None,
    subject_field: Annotated[str | None, Option(help="The field with each record's patient or customer id.")] = None,
    lang_field: Annotated[str | None, Option(help="The field with each record's language.")] = None,
    known_field: Annotated[
        list[str] | None, Option(help="FIELD=LABEL, a field whose value is sought in its record. Can be repeated.")
    ] = None,
    format: FormatName = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    header_line: HeaderLine = None,
    on_error: Annotated[OnError, Option(help="Stop at a broken record or file, or leave it out.")] = OnError.stop,
    workers: Annotated[int, Option(min=1, max=256, help="Processes to work in. The order stays.")] = 1,
) -> Options:
    from spacy_pii.detect.fields.roles import Fields

    pairs = [item.rpartition("=") for item in known_field or ()]
    if not all(name and label for name, _, label in pairs):
        raise SettingError("Give each --known-field with its label, as in surname=PERSON.")
    labels = {name: label.strip().upper() for name, _, label in pairs}
    job = {
        "known": labelled_values(known),
        "fields": Fields(tuple(field or ()), tuple(keep or ()), tuple(drop or ()), subject_field, lang_field, labels),
        "format": format,
        "encoding": encoding,
        "delimiter": delimiter,
        "header_line": header_line,
        "skips": on_error == OnError.skip,
        "workers": workers,
    }
    return {"job": job}


@with_settings(file_options, detection_options, replacement_options)
def anonymize(
    settings: Options,
    paths: Paths = None,
    output: Output = None,
    report: Annotated[Path | None, Option(help="Write a record of the run, free of text, as JSON.")] = None,
    tenant: Annotated[str | None, Option(help="Each tenant gets other surrogates.")] = None,
    subject: Annotated[str | None, Option(help="The patient or customer whom the text is about.")] = None,
    follow: Annotated[bool, Option("--follow", help="Write each line of standard input as soon as it comes.")] = False,
    keep_pictures: Annotated[bool, Option("--keep-pictures", help="Keep a document's pictures, unexamined.")] = False,
    decisions: Annotated[Path | None, Option(help="A reviewer's decisions, as `review` saves them.")] = None,
) -> None:
    """Replace the personal information in text, tables, JSON and documents with surrogates."""
    if not follow:
        more = {"tenant": tenant, "subject": subject, "keep_pictures": keep_pictures}
        _run("Anonymising", settings, paths, output, report, decisions, **more)
    elif paths or output or report or decisions:
        raise SettingError(
            "--follow takes no file, --output, --report or --decisions. Use it as in: tail -F app.log | spacy-pii ..."
        )
    else:
        _follow(settings, tenant=tenant, subject=subject)


@with_settings(file_options, detection_options)
def detect(settings: Options, paths: Paths = None, output: Output = None) -> None:
    """Print a JSON line for each text or record, with the offsets and labels of its personal information."""
    _run("Detecting", settings, paths, output, None, None, replaces=False)


@with_settings(file_options, detection_options)
def plan(
    settings: Options,
    paths: Paths = None,
    output: Output = None,
    policy: Annotated[str | None, Option(help="A preset that the plan extends: clinical, logs or prompt.")] = None,
) -> None:
    """Write what would be done to each column, as a policy to edit and then give to anonymize."""
    from spacy_pii.batch.job import Job
    from spacy_pii.batch.run import Run
    from spacy_pii.settings import Settings
    from spacy_pii.settings.policy import PRESETS

    if policy is not None and policy.lower() not in PRESETS:
        raise SettingError(f"A plan can extend one of {', '.join(PRESETS)}.")
    if output and output.is_file():
        raise SettingError(f"{output} exists, and may hold your decisions. Name another file.")
    options = settings.pop("job")
    job = Job(Settings(**settings, policy=policy), **options, replaces=False)
    for line in Run(job, paths or [], output).write_plan():
        print(line, file=sys.stderr)


def _follow(settings: Options, **more: Any) -> None:
    from spacy_pii.batch.following import follow
    from spacy_pii.batch.job import Job
    from spacy_pii.batch.report import summary
    from spacy_pii.settings import Settings

    options = settings.pop("job")
    total = follow(Job(Settings(**settings), **options, **more), sys.stdin.buffer, sys.stdout.buffer)
    print(*summary(total, replaces=True), sep="\n", file=sys.stderr)


def _run(
    doing: str,
    settings: Options,
    paths: list[Path] | None,
    output: Path | None,
    report: Path | None,
    decisions: Path | None,
    **more: Any,
) -> None:
    from spacy_pii.batch.job import Job
    from spacy_pii.batch.report import column_summary, review_summary, summary
    from spacy_pii.batch.run import Run
    from spacy_pii.settings import Settings

    options = settings.pop("job")
    run = Run(Job(Settings(**settings), **options, **more), paths or [], output, report, decisions=decisions)
    with progress(doing, run.size) as advance:
        run.execute(advance, lambda message: print(f"Skipped: {message}", file=sys.stderr))
    columns = column_summary(run.tables()) if run.job.replaces else ()
    print(*columns, *summary(run.total, run.files, replaces=run.job.replaces), sep="\n", file=sys.stderr)
    if decisions:
        print(review_summary(run.files), file=sys.stderr)
    if run.skipped:
        print(f"Left out {run.skipped:,} record(s) or file(s).", file=sys.stderr)
        raise Exit(1)
