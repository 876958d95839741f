"""A formatter for Python's `logging` that anonymises what it writes."""

import logging
import threading
from typing import Any

from spacy_pii.anonymizer import Anonymizer


class AnonymizingFormatter(logging.Formatter):
    """Formats a record as `logging.Formatter` does, and anonymises all of it: arguments, extras and tracebacks.

    The default `anonymizer` has the ``logs`` policy. A record that cannot be formatted or anonymised is withheld.

    >>> formatter = AnonymizingFormatter(anonymizer=Anonymizer(detectors=["rules"], key="ab" * 16, mode="tag"))
    >>> formatter.format(logging.makeLogRecord({"msg": "mail to %s", "args": ("jo@fernmail.org",)}))
    'mail to <EMAIL_1>'
    """

    def __init__(self, *args: Any, anonymizer: Anonymizer | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        self._anonymizer = anonymizer or Anonymizer(policy="logs")
        self._anonymizer.anonymize("")  # warn of a random key now, and not from inside a handler
        self._thread = threading.local()

    def format(self, record: logging.LogRecord) -> str:
        if getattr(self._thread, "is_busy", False):  # a library has logged while it worked for us
            return _withheld(record, "logged while anonymising")
        self._thread.is_busy = True
        try:
            return self._anonymizer.anonymize(super().format(record)).text
        except Exception as error:
            # If this were raised, `logging` would print the message and its arguments to standard error.
            return _withheld(record, type(error).__name__)
        finally:
            self._thread.is_busy = False


def _withheld(record: logging.LogRecord, reason: str) -> str:
    return f"{record.levelname} record from {record.module}:{record.lineno} withheld: {reason}"
