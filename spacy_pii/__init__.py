"""Find personal information in text and replace it with realistic surrogates."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy_pii.anonymizer import Anonymizer
    from spacy_pii.engine.replacer import DateOrderWarning
    from spacy_pii.errors import InputError, PiiError, SettingError
    from spacy_pii.findings import Finding
    from spacy_pii.formatter import AnonymizingFormatter
    from spacy_pii.pipeline.loading import load
    from spacy_pii.policy import register_mode
    from spacy_pii.restoring.restorer import Restorer, restore
    from spacy_pii.restoring.result import DataResult, Result
    from spacy_pii.settings.rule import Rule
    from spacy_pii.vault import Vault

__all__ = [
    "Anonymizer",
    "AnonymizingFormatter",
    "DataResult",
    "DateOrderWarning",
    "Finding",
    "InputError",
    "PiiError",
    "Restorer",
    "Result",
    "Rule",
    "SettingError",
    "Vault",
    "load",
    "register_mode",
    "restore",
]

# spaCy imports this package whenever it makes a pipeline, so nothing is loaded before it is asked for.
_HOMES = {
    "Anonymizer": "anonymizer",
    "AnonymizingFormatter": "formatter",
    "DataResult": "restoring.result",
    "DateOrderWarning": "engine.replacer",
    "Finding": "findings",
    "InputError": "errors",
    "PiiError": "errors",
    "Restorer": "restoring.restorer",
    "Result": "restoring.result",
    "Rule": "settings.rule",
    "SettingError": "errors",
    "Vault": "vault",
    "load": "pipeline.loading",
    "register_mode": "policy",
    "restore": "restoring.restorer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
