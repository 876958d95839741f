import io
import logging

import pytest

from spacy_pii import Anonymizer, AnonymizingFormatter

ADDRESS = "jo@fernpost.org"


def logger(**settings):
    anonymizer = Anonymizer(detectors=["rules"], key="ab" * 16, policy="logs", **settings)
    log, handler = logging.Logger("shop"), logging.StreamHandler(io.StringIO())
    handler.setFormatter(AnonymizingFormatter("%(message)s %(to)s", defaults={"to": ""}, anonymizer=anonymizer))
    log.addHandler(handler)
    return log, handler.stream


def test_arguments_extras_and_tracebacks_are_anonymised_and_dates_stay():
    log, stream = logger(mode="tag")
    log.error("2024-03-05 no mail to %s", ADDRESS, extra={"to": ADDRESS}, exc_info=KeyError(ADDRESS))
    assert stream.getvalue() == "2024-03-05 no mail to <EMAIL_1> <EMAIL_1>\nKeyError: '<EMAIL_1>'\n"


@pytest.mark.parametrize(("message", "mode"), [("%d", "tag"), ("%s", lambda value, _: int(value))])
def test_a_record_that_fails_is_withheld(message, mode, capsys):
    log, stream = logger(mode=mode)
    log.error(message, ADDRESS)
    assert "withheld" in stream.getvalue() and ADDRESS not in stream.getvalue() + capsys.readouterr().err


def test_a_record_that_is_logged_while_anonymising_does_not_recurse():
    log, stream = logger(mode=lambda value, _: log.error(value) or "someone")
    log.error(ADDRESS)
    assert stream.getvalue().endswith("withheld: logged while anonymising\nsomeone \n")
