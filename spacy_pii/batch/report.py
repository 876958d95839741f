"""A run's record for a privacy officer. It holds no value and no file name, since either may be personal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import islice
from typing import Any

from spacy_pii.batch.job import Job
from spacy_pii.batch.reading import File, sha256_of
from spacy_pii.batch.tally import Tally
from spacy_pii.cells import Column
from spacy_pii.detect.ner.exported import BUNDLED
from spacy_pii.engine.plans import shown_columns
from spacy_pii.formats.base import Piece
from spacy_pii.settings.columns import write_column

FORMAT = 1
_MOST_LISTED = 50
_ACTIONS = {"text": "read as text", "keep": "kept unread", "drop": "dropped"}
_LIBRARIES = ("spacy-pii", "onnxruntime", "phonenumbers", "python-stdnum", "schwifty")


def report(job: Job, files: Sequence[File], total: Tally) -> dict[str, Any]:
    """The record, as data for JSON. docs/files.md describes it."""
    settings, key = job.settings, job.settings.key
    model = (settings.model or BUNDLED).expanduser() / "model.onnx"
    return {
        "format": FORMAT,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {
            **{name: version(name) for name in _LIBRARIES},
            "model_sha256": sha256_of(model) if "model" in settings.detectors else None,
            "scheme": settings.scheme,
        },
        "key_fingerprint": None if key is None or key.is_random else key.fingerprint,
        "policy": _policy(job),
        "settings": {
            "detectors": settings.detectors,
            "threshold": settings.threshold,
            "lang": str(settings.default_lang),
            "locale": settings.locale and str(settings.locale),
            "labels": settings.labels,
            "own_rules": len(settings.rules),
            "allowed_values": len(settings.allowed),
            "denied_values": sum(map(len, settings.deny.values())),
            "kept_names": len(settings.keep_person),
            "keep_pictures": job.keep_pictures,
            "vault": settings.vault is not None,
            "tenant": job.tenant is not None,
            "subject": job.subject is not None,
        },
        "fields": asdict(job.fields),
        "review": _review(files),
        **_counts(total),
        "files": [_file(file) for file in files],
    }


def summary(total: Tally, files: Sequence[File] = (), *, replaces: bool) -> list[str]:
    """The lines with which a run ends.

    >>> from collections import Counter
    >>> summary(Tally(records=2, labels=Counter(PERSON=3, ID=1200)), replaces=False)
    ['Found in 2 records: ID 1,200, PERSON 3.']
    """
    counts = ", ".join(f"{label} {count:,}" for label, count in total.labels.most_common())
    records = f" in {total.records:,} record{'s' * (total.records > 1)}" if total.records else ""
    written = [file.format for file in files if file.format and not file.error]
    if records and any(Piece in format.units for format in written):  # the counts are not of the records alone
        records = f" in {len(written):,} files" if len(written) > 1 else ""
    lines = [f"Found{records}: {counts or 'nothing'}."]
    if attachments := total.removed["attachments"]:
        lines.append(f"Attachments left out, since they cannot be read: {attachments:,}.")
    if parts := _other_parts(total):
        lines.append(f"Left out of documents: {', '.join(f'{kind} {count:,}' for kind, count in parts.items())}.")
    if replaces and total.known:
        lines.append(f"Known values still in the output: {total.surviving:,} of {total.known:,}.")
    return lines


def column_summary(tables: Iterable[tuple[str, dict[str, Column]]]) -> Iterator[str]:
    """Yield what was done to each column of the first tables. The report has all of them."""
    for table, columns in islice((each for each in tables if each[1]), _MOST_LISTED):
        names: dict[str, list[str]] = {}
        for name, column in columns.items():
            names.setdefault(_action(column), []).append(name if name.isprintable() else ascii(name))
        yield f"Columns of {table}:"
        for action, listed in names.items():
            more = f" and {len(listed) - _MOST_LISTED:,} more" if len(listed) > _MOST_LISTED else ""
            yield f"  {action}: {', '.join(listed[:_MOST_LISTED])}{more}"


def review_summary(files: Sequence[File]) -> str:
    counts = _review(files)
    return f"Documents reviewed: {counts['reviewed']:,} of {counts['documents']:,}."


def _review(files: Sequence[File]) -> dict[str, int]:
    written = [file.decided for file in files if file.format and not file.error]
    decisions = [c.decision for decided in written for own in decided.spans.values() for c in own]
    counts = {name: decisions.count(name) for name in ("hide", "keep")}
    return {"documents": len(written), "reviewed": sum(decided.is_reviewed for decided in written), **counts}


def _action(column: Column) -> str:
    if column.generalise:
        return f"generalised to {column.generalise}"
    verb = "kept as" if column.kind in ("code", "category", "description", "measure") else "treated as"
    return _ACTIONS.get(column.kind) or f"{verb} {write_column(column._replace(detail=None))}"


def _policy(job: Job) -> dict[str, Any]:
    policy = job.settings.policy
    return {
        "preset": policy.preset,
        "sha256": policy.path and sha256_of(policy.path),
        "mode": job.modes,
        "keep": policy.keep,
        "group_ages_from": policy.group_ages_from,
        "date_shift": job.settings.shift_range,
    }


def _file(file: File) -> dict[str, Any]:
    if file.error or not file.format:
        path = None if file.source.fault else file.source.path
        return {"skipped": True, "input_sha256": path and sha256_of(path)}
    details = {name: getattr(file, name) for name in ("encoding", "input_sha256", "output_sha256", "skipped_lines")}
    details["reviewed"] = file.decided.is_reviewed
    columns = {name: write_column(column) for name, column in shown_columns(file.table).items()}
    return {"skipped": False, "format": file.format.name, **details, "columns": columns, **_counts(file.tally)}


def _other_parts(tally: Tally) -> dict[str, int]:
    return {kind: count for kind, count in tally.removed.most_common() if count and kind != "attachments"}


def _counts(tally: Tally) -> dict[str, Any]:
    return {
        "records": tally.records,
        "by_label": dict(tally.labels.most_common()),
        "by_field": {name: dict(labels.most_common()) for name, labels in tally.fields.items()},
        "attachments_left_out": tally.removed["attachments"],
        "parts_left_out": _other_parts(tally),
        "known_values": {"checked": tally.known, "surviving": tally.surviving},
    }
