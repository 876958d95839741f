"""A run's record for a privacy officer. It holds no value and no file name, since either may be personal."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from spacy_pii.batch.job import Job
from spacy_pii.batch.reading import File
from spacy_pii.batch.tally import Tally
from spacy_pii.detect.detector import DETECTORS
from spacy_pii.detect.ner.detector import DEFAULT_THRESHOLD
from spacy_pii.detect.ner.exported import BUNDLED
from spacy_pii.keys import resolve_key
from spacy_pii.settings.lists import strings
from spacy_pii.settings.policy import PRESETS
from spacy_pii.surrogates import DATE_SHIFT

FORMAT = 1
_LIBRARIES = ("spacy-pii", "onnxruntime", "phonenumbers", "python-stdnum", "schwifty")


def report(job: Job, files: Sequence[File], total: Tally) -> dict[str, Any]:
    """The record, as data for JSON. docs/files.md describes it."""
    settings, key = job.settings, resolve_key(job.settings.get("key"))
    detectors = list(settings.get("detectors", DETECTORS))
    model = Path(settings.get("model") or BUNDLED).expanduser() / "model.onnx"
    deny = settings.get("deny") or ()
    return {
        "format": FORMAT,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {
            **{name: version(name) for name in _LIBRARIES},
            "model_sha256": _sha256(model) if "model" in detectors else None,
            "scheme": settings.get("scheme", 1),
        },
        "key_fingerprint": None if key.is_random else key.fingerprint,
        "policy": _policy(job),
        "settings": {
            "detectors": detectors,
            "threshold": settings.get("threshold") or DEFAULT_THRESHOLD,
            **{name: settings.get(name) for name in ("lang", "locale", "labels")},
            "own_rules": len(settings.get("rules") or ()),
            "allowed_values": len(strings(settings.get("allow"), "allow")) + len(job.policy.allow),
            "denied_values": sum(map(len, deny.values())) if isinstance(deny, dict) else len(deny),
            "vault": settings.get("vault") is not None,
            "tenant": job.tenant is not None,
            "subject": job.subject is not None,
        },
        "fields": asdict(job.fields),
        **_counts(total),
        "files": [_file(file) for file in files],
    }


def summary(total: Tally, *, replaces: bool) -> list[str]:
    """The lines with which a run ends.

    >>> from collections import Counter
    >>> summary(Tally(records=2, labels=Counter(PERSON=3, ID=1200)), replaces=False)
    ['Found in 2 records: ID 1,200, PERSON 3.']
    """
    counts = ", ".join(f"{label} {count:,}" for label, count in total.labels.most_common())
    records = f" in {total.records:,} record{'s' * (total.records > 1)}" if total.records else ""
    lines = [f"Found{records}: {counts or 'nothing'}."]
    if replaces and total.known:
        lines.append(f"Known values still in the output: {total.surviving:,} of {total.known:,}.")
    return lines


def _policy(job: Job) -> dict[str, Any]:
    given, policy = job.settings.get("policy"), job.policy
    preset = given.strip().lower() if isinstance(given, str) and given.strip().lower() in PRESETS else None
    return {
        "preset": preset,
        "sha256": _sha256(Path(given).expanduser()) if isinstance(given, str | Path) and not preset else None,
        "mode": job.modes,
        "keep": policy.keep,
        "group_ages_from": policy.group_ages_from,
        "date_shift": job.settings.get("date_shift") or policy.date_shift or DATE_SHIFT,
    }


def _file(file: File) -> dict[str, Any]:
    if file.error:
        return {"skipped": True, "input_sha256": file.source.path and _sha256(file.source.path)}
    names = ("format", "encoding", "input_sha256", "output_sha256", "skipped_lines")
    return {"skipped": False, **{name: getattr(file, name) for name in names}, **_counts(file.tally)}


def _counts(tally: Tally) -> dict[str, Any]:
    return {
        "records": tally.records,
        "by_label": dict(tally.labels.most_common()),
        "by_field": {name: dict(labels.most_common()) for name, labels in tally.fields.items()},
        "known_values": {"checked": tally.known, "surviving": tally.surviving},
    }


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
