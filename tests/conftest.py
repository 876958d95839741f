import os
import re

import pytest
from hypothesis import HealthCheck, settings

from spacy_pii import Anonymizer, Finding

KEY = "0123456789abcdef" * 2

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_key_from_the_shell(monkeypatch):
    monkeypatch.delenv("SPACY_PII_KEY", raising=False)
    monkeypatch.delenv("SPACY_PII_KEY_FILE", raising=False)


@pytest.fixture
def replace():
    """Replace the findings that a text marks as [LABEL value]. Settings go to the anonymizer, inputs to the call."""

    def run(marked, anonymizer=None, source="model", **options):
        text, findings = "", []
        for i, piece in enumerate(re.split(r"\[([A-Z]+ [^\]]+)\]", marked)):
            if i % 2:
                label, piece = piece.split(" ", 1)
                findings.append(Finding(len(text), len(text) + len(piece), label, source=source))
            text += piece
        inputs = {name: options.pop(name, None) for name in ("lang", "subject", "tenant", "known", "earlier")}
        return (anonymizer or Anonymizer(detectors=[], key=KEY, **options)).replace(text, findings, **inputs)

    return run


def pytest_sessionfinish(session):
    """CI installs every program that a test needs, so there a skip is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
