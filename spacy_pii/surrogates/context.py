"""What a surrogate depends on, besides the value that it replaces."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

from spacy_pii.keys import Key
from spacy_pii.lang import Lang, Languages
from spacy_pii.settings import DATE_SHIFT
from spacy_pii.text.dates import DateOrder


@dataclass(frozen=True, slots=True)
class Context:
    """The key and the settings for one document.

    `key` is the main key: the tenant's is derived here. `lang` says how the text is read, and `locale` where
    surrogates come from. `date_shift` gives the least and the greatest offset in days, negative for the past.
    `providers` maps a label to the name of a Faker method. `date_order` is that of the whole document, if the text
    and the findings are only a part of it.
    """

    key: Key
    languages: Languages
    tenant: str | None = None
    subject: str | None = field(default=None, repr=False)
    known: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)
    providers: Mapping[str, str] = field(default_factory=dict)
    date_shift: tuple[int, ...] = DATE_SHIFT
    date_order: DateOrder | None = None

    @property
    def lang(self) -> Lang:
        return self.languages.read

    @property
    def locale(self) -> Lang:
        return self.languages.locale


@dataclass(frozen=True, slots=True)
class Assignment:
    """One choice from a pool: a part of a name, a place, or the stem of an organisation, a street or a domain.

    `slot` identifies the original however it is spelled, as in ``name:oyelaran``. `claim` does so for the surrogate.
    """

    slot: str
    claim: str
    original: str
    surrogate: str


@dataclass(frozen=True, slots=True)
class Standing:
    """Assignments made before, which are kept unless a name would become another name of the document.

    Only `surrogates.get(slot)` and `claim in claims` are used, so both may be views of a database.
    """

    surrogates: Mapping[str, str] = field(default_factory=dict)
    claims: Container[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Drawn:
    """The replacements, the assignments behind them, and how many dates contradict the language's date order."""

    replacements: list[str]
    assignments: list[Assignment]
    contradicting_dates: int
