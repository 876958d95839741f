"""The order of day and month in each column."""

from collections.abc import Iterable

from spacy_pii.cells import Column
from spacy_pii.detect.columns.samples import Sample
from spacy_pii.lang import Lang
from spacy_pii.text.dates import ambiguous_dates, shown_orders


def date_orders(decided: dict[Sample, Column], stated: Lang | None) -> dict[Sample, Column]:
    """A column's own dates decide, then those of its table, then a stated language, then the other tables."""
    shown = {s: shown_orders(s.distinct) for s, c in decided.items() if c.label == "DATE" or c.kind == "text"}
    of_table: dict[str, set[bool]] = {}
    ambiguous: dict[str, set[str]] = {}
    for sample in (sample for sample in shown if decided[sample].label):
        undotted = [value for value in sample.distinct if "/" in value or "-" in value]
        of_table.setdefault(sample.table, set()).update(shown_orders(undotted))
        ambiguous.setdefault(sample.table, set()).update(ambiguous_dates(undotted))
    of_run = {order for orders in of_table.values() for order in orders}
    found = {}
    for sample, own in shown.items():
        column = decided[sample]
        order = _first_single([own, of_table.get(sample.table, set())])
        if column.kind == "text":
            found[sample] = column._replace(day_first=order)
        elif len(own) > 1:
            found[sample] = Column("undecided", reason="some of its dates have the day first, and some the month")
        elif own or ambiguous[sample.table].intersection(ambiguous_dates(sample.distinct)):
            order = _first_single([{order} - {None}, {stated.day_first} if stated else set(), of_run])
            if order is None and sample.records > 1 and len(ambiguous[sample.table]) > 1:
                column = Column("undecided", reason="its dates do not show whether the day or the month is first")
            found[sample] = column._replace(day_first=order)
    return found


def _first_single(choices: Iterable[set[bool] | set[bool | None]]) -> bool | None:
    return next((order for orders in choices if len(orders) == 1 for order in orders), None)
