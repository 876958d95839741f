"""Tables whose rows are lists, under a list of column names: the first row, or a list beside the rows."""

from collections.abc import Sequence

from spacy_pii.cells import Cell, FieldPath, keys_of
from spacy_pii.detect.fields import headers

_Row = dict[int, Cell]


def under_column_names(cells: Sequence[Cell]) -> dict[Cell, Cell]:
    """The cells of each row, as they would be if their columns' names were keys.

    >>> cells = [Cell(0, 3, "mrn", ("columns", 0)), Cell(4, 9, "48213", ("data", 0, 0))]
    >>> [cell.path for cell in under_column_names(cells).values()]
    [('data', 0, 'mrn')]
    """
    lists: dict[FieldPath, _Row] = {}
    for cell in cells:
        place = cell.path[:-1] if cell.path[-1:] == ("name",) else cell.path  # as in "columns": [{"name": "dob"}]
        if cell.kind == "value" and place and isinstance(at := place[-1], int):
            lists.setdefault(place[:-1], {})[at] = cell
    tables: dict[FieldPath, list[_Row]] = {}
    beside: dict[FieldPath, list[_Row]] = {}
    for path, row in lists.items():
        (tables if path and isinstance(path[-1], int) else beside).setdefault(path[:-1], []).append(row)
    listed = {above: max(beside.get(above, [{}]), key=_familiarity) for above in {path[:-1] for path in tables}}
    keyed = {}
    for path, rows in tables.items():
        names = max(listed[path[:-1]], rows[0], key=_familiarity)
        for name in names.values() if _familiarity(names) else ():
            if name.path[-1] == "name":  # a column's, and no person's
                keyed[name] = name._replace(path=(*name.path[:-1], name.text), kind="name")
        for row in rows if _familiarity(names) else ():
            for at in row.keys() & names.keys() if row is not names else ():
                if row[at].path[-1] != at:
                    continue
                cell, its = row[at], (*row[at].path[:-1], names[at].text)
                says_less = headers.meaning(keys_of(path)) and not headers.meaning(keys_of(its))
                # A list of pairs, [["password", ...], ["email", ...]], has names all down its first column.
                is_key = names is rows[0] and len(names) == 2 and at == 0 and headers.is_header_word(cell.text)
                if not (says_less or is_key):
                    keyed[cell] = cell._replace(path=its)
    return keyed


def _familiarity(row: _Row) -> int:
    return sum(headers.familiarity(cell.text) for cell in row.values())
