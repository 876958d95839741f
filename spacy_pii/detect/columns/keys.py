"""Keys across the tables of a run. A key is replaced in every column that holds it, or in none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from spacy_pii.cells import PADDED, Column
from spacy_pii.detect.columns.samples import Sample
from spacy_pii.detect.columns.values import OPAQUE, TOKEN, key_of
from spacy_pii.detect.rules.national import is_national

Decisions = dict[Sample, Column]
#: A value that more columns than this hold is no evidence that two of them are joined.
_MAX_HOLDERS = 50
_LONG_PADDED = re.compile(r"\A0+(?=[1-9]\d{3,}\Z)")


class Keys:
    """The columns that may be keys, in groups that hold the same key."""

    def __init__(self, decided: Decisions) -> None:
        self._decided = decided
        self._values = {
            sample: {_LONG_PADDED.sub("", key_of(value).casefold()) for value in sample.distinct}
            for sample, column in decided.items()
            if _may_be_key(sample, column)
        }
        self._groups = {sample: [sample] for sample in self._values}
        self._tables: dict[str, list[Sample]] = defaultdict(list)
        for sample in self._values:
            self._tables[sample.table].append(sample)
        self._of_people = {_place(sample) for sample, column in decided.items() if _describes_a_person(sample, column)}
        self._own_keys = [s for s in self._values if s.heading.is_own_key and s.is_unique]
        self._has_people = any(map(self._rank, self._own_keys))
        for links in (self._by_name(), self._by_values(), self._by_range()):
            for one, other in links:
                group, joining = self._groups[one], self._groups[other]
                if group is not joining:
                    group += joining
                    self._groups |= dict.fromkeys(joining, group)
        self._joining = {key for samples in self._tables.values() for key in self._joining_key(samples)}

    def replaced(self) -> Decisions:
        """Return the columns of each group in which one column is an id or a person's key."""
        keys = {}
        for group in {id(group): group for group in self._groups.values()}.values():
            ids = [self._decided[sample] for sample in group if self._decided[sample].kind == "key"]
            is_person = any(self._rank(sample) or self._singles_out(sample) for sample in group)
            detail = next((column.detail for column in ids if is_national(column.detail or "")), None)
            for sample in group if ids or is_person else ():
                old = self._decided[sample]
                reason = "a person's key" if is_person else old.reason if old.kind == "key" else "it joins a key"
                keys[sample] = Column("key", detail=detail or old.detail, reason=reason)
        return keys

    def subjects(self) -> Decisions:
        """Return each table's subject. Dates that could not move with the rest of their person's are undecided."""
        chosen = {}
        for table, samples in self._tables.items():
            if candidates := [sample for sample in samples if self._as_subject(sample)]:
                chosen[table] = max(candidates, key=self._as_subject)
        found = {
            sample: Column("subject", reason="the key of the person whom a row is about") for sample in chosen.values()
        }
        dated = {s.table: s for s, column in self._decided.items() if column.label == "DATE" and s.values}
        for table, subject in chosen.items():
            for key in self._tables[table]:
                if key is subject or not key.is_unique:
                    continue
                for other in self._groups[key]:
                    its = chosen.get(other.table)
                    if other.table == table or other.table not in dated or table not in dated:
                        continue
                    if its is None and key.heading.is_own_key:
                        reason = "its rows belong to people through another table, and hold no person's key themselves"
                        found[dated[other.table]] = Column("undecided", reason=reason)
                    elif its is other and subject in self._own_keys and subject.is_unique and self._is_alias(key):
                        reason = "other tables know the same people by another key, so their dates would move apart"
                        found[other] = Column("undecided", reason=reason)
        return found | self._subjects_of_lists(chosen)

    def padded(self, decided: Decisions) -> Decisions:
        """Return the keys whose columns differ in their leading zeros, while no column tells two keys apart by them."""
        found: Decisions = {}
        for group in {id(group): group for group in self._groups.values()}.values():
            keys = [s for s in group if decided[s].kind in ("key", "subject")]
            values = [{key for key in map(key_of, s.distinct) if key.isdecimal()} for s in keys]
            if _has_twins(set().union(*values)) and not any(map(_has_twins, values)):
                found |= {s: decided[s]._replace(detail=PADDED) for s in keys}
        return found

    def _subjects_of_lists(self, chosen: dict[str, Sample]) -> Decisions:
        """A document that is about no one person may hold several tables, each as a list of objects."""
        lists = defaultdict(list)
        for sample in self._values:
            is_listed = sample.records == 1 and all(len(place) == 2 for place in sample.values)
            if is_listed and sample.table not in chosen and self._as_subject(sample, is_listed=True) > (2,):
                lists[_place(sample)].append(sample)
        best = (max(samples, key=lambda s: self._as_subject(s, is_listed=True)) for samples in lists.values())
        return dict.fromkeys(best, Column("subject", reason="the key of the person whom an item is about"))

    def _joining_key(self, samples: list[Sample]) -> list[Sample]:
        """The key by which other tables know a table's people, whatever its header, if no header names one."""

        def tables(sample: Sample) -> int:
            return len({other.table for other in self._groups[sample]})

        if any(self._as_person(s) == 2 or (self._as_person(s) and tables(s) > 1) for s in samples):
            return []
        keys = [
            s
            for s in samples
            if (self._singles_out(s) or (self._decided[s].kind == "key" and s.is_unique and len(s.values) > 1))
            and _place(s) in self._of_people
            and tables(s) > 1
            and not any(other.heading.is_own_key and other is not s for other in self._groups[s])
        ]
        return sorted(keys, key=tables, reverse=True)[:1]

    def _as_person(self, sample: Sample) -> int:
        return 0 if sample.heading.is_reference else max(map(self._rank, self._groups[sample]))

    def _singles_out(self, sample: Sample) -> bool:
        """Whether a column such as `study_id` or `ptid` has another value for each of some people."""
        is_key = sample.heading.is_key or sample.heading.entity.endswith("id")
        return is_key and sample.is_unique and len(sample.values) >= 5 and _place(sample) in self._of_people

    def _is_alias(self, key: Sample) -> bool:
        return (
            key.records > 1 and key.heading.person_rank == 2 and not any(s in self._own_keys for s in self._groups[key])
        )

    def _rank(self, sample: Sample) -> int:
        """2 for the key of those whom records are about, 1 for that of other people, and 0 for any other column."""
        heading, column = sample.heading, self._decided[sample]
        if is_national(column.detail or ""):
            return 1
        if heading.is_own_key and not heading.person_rank:
            return int(_place(sample) in self._of_people and not heading.meaning)  # `id`, but not `order_id`
        rank = max(heading.person_rank, heading.is_reference)
        if heading.is_key or column.kind == "key":
            return rank
        # Under `student` or `child`, small numbers may as well be flags or counts, and words are names.
        values = self._values[sample]
        if not values or not all(re.search(r"\d", value) for value in values) or values <= {"0", "1"}:
            return 0
        return (
            rank
            if min(map(len, values)) >= 3 or (self._has_people and (heading.is_reference or len(values) > 4))
            else 0
        )

    def _as_subject(self, sample: Sample, *, is_listed: bool = False) -> tuple[int, ...]:
        """How well a column serves as the subject. It is empty for one that cannot."""
        group, heading = self._groups[sample], sample.heading
        rank = self._as_person(sample) or int(not self._joining.isdisjoint(group))
        if (
            not rank
            or heading.is_reference
            or not sample.values
            or (sample.records < len(sample.values) and not is_listed)
        ):
            return ()
        is_own = heading.is_own_key and sample.is_unique
        tables = len({other.table for other in group})
        # An employee is the subject of a row of employees, even if that names a customer too.
        return (2 if is_own and heading.person_rank else rank), tables > 1, is_own, heading.person_rank, tables

    def _by_name(self) -> Iterator[tuple[Sample, Sample]]:
        """`customer_id` and `customer` hold the `id` of `customers`, and so does `billing_customer_id`."""
        named = defaultdict(list)
        for sample in self._values:
            if sample.heading.is_key or self._decided[sample].kind == "key":
                named[sample.heading.entity].append(sample)
        for entity, samples in named.items():
            yield from pairwise(samples) if entity else ()
        for sample, values in self._values.items():
            entity = sample.heading.entity
            for ending in (entity[first:] for first in range(len(entity) - 2)):
                for key in named.get(ending, ())[:_MAX_HOLDERS]:
                    is_meant = sample.heading.is_key or (ending == entity and not values.isdisjoint(self._values[key]))
                    if is_meant and key.heading.is_own_key:
                        yield key, sample

    def _by_values(self) -> Iterator[tuple[Sample, Sample]]:
        """Columns that share values, or a form, too distinctive for chance."""
        holders = defaultdict(list)
        for sample, values in self._values.items():
            for value in values:
                if len(value) >= 4:
                    holders[value].append(sample)
            forms = {re.sub(r"\d", "0", value) for value in values}
            if len(forms) == 1 and re.fullmatch(r"[a-z]+\W?0{3,}", form := forms.pop()):
                holders[f"form {form}"].append(sample)
        for form, samples in holders.items():
            yield from pairwise(samples) if form.startswith("form ") else ()
        for sample, values in self._values.items():
            shared = Counter(other for value in values for other in holders.get(value, ())[:_MAX_HOLDERS])
            is_number = all(map(str.isdecimal, values))
            for other, count in shared.items():
                is_key = other.heading.is_key or self._decided[other].kind == "key"
                is_chance = is_number and (sample.heading.is_measure or (count < 3 and max(map(len, values)) < 5))
                if is_key and not is_chance and count >= (0.8 if is_number else 0.5) * len(values):
                    is_counter = is_number and sample.heading.is_key and sample.heading.entity != other.heading.entity
                    if not (is_counter and _is_dense(self._values[other]) and sample.heading.is_own_key):
                        yield other, sample

    def _by_range(self) -> Iterator[tuple[Sample, Sample]]:
        """A key such as `support_rep_id` names no table. It is taken for the smallest key that has all its values."""
        for sample, values in self._values.items():
            heading = sample.heading
            is_orphan = not any(other.heading.is_own_key for other in self._groups[sample])
            if is_orphan and values and (heading.is_key or heading.is_reference) and not heading.is_thing:
                fitting = [key for key in self._own_keys if values <= self._values[key] and self._fits(sample, key)]
                if fitting:
                    yield min(fitting, key=lambda key: len(self._values[key])), sample
            elif is_orphan and len(values) >= 5 and not (heading.is_measure or heading.is_code or heading.is_thing):
                # Under any other header, it takes most of some people's keys, none as small as a count, and no other.
                for key in filter(self._rank, self._own_keys):
                    its = self._values[key]
                    if values <= its and 2 * len(values) > len(its) and min(map(len, its)) >= 3:
                        yield key, sample

    def _fits(self, sample: Sample, key: Sample) -> bool:
        if self._decided[sample].kind == "key" or sample.heading.person_rank == 2 or sample.heading.is_code:
            return False
        return bool(self._rank(key)) or key.table == sample.table


def _place(sample: Sample) -> tuple[str, ...]:
    return sample.table, *sample.keys[:-1]


def _describes_a_person(sample: Sample, column: Column) -> bool:
    meaning = sample.heading.meaning
    return (
        bool(meaning and meaning.label == "AGE")
        or column.label in ("PERSON", "EMAIL", "USERNAME")
        or column.detail == "birth_date"
    )


def _may_be_key(sample: Sample, column: Column) -> bool:
    if column.kind == "key":
        return True
    is_settled = column.label and sample.heading.meaning and sample.heading.meaning.sure
    if column.kind in ("keep", "drop", "position") or is_settled or column.label in ("DATE", "EMAIL", "PHONE"):
        return False
    is_token = all(TOKEN.fullmatch(key_of(v)) and not re.fullmatch(r"-?\d+[.,]\d+", v) for v in sample.distinct)
    return is_token and (bool(sample.values) or sample.heading.is_key)


def _has_twins(numbers: set[str]) -> bool:
    return len({number.lstrip("0") for number in numbers}) < len(numbers)


def _is_dense(values: Iterable[str]) -> bool:
    """Whether numbers are counted up, so that any other counter shares them."""
    numbers = [int(value) for value in values if value.isdecimal()]
    return bool(numbers) and max(numbers) - min(numbers) < 2 * len(numbers)


def key_marks(decided: Decisions) -> frozenset[str]:
    """Return the sampled keys and their forms, by which `find_keys` knows them in a file's name."""
    keys = (key_of(v).casefold() for s, c in decided.items() if c.kind in ("key", "subject") for v in s.distinct)
    return frozenset(mark for key in keys for mark in (key, _form(key)) if mark)


def find_keys(name: str, marks: frozenset[str]) -> Iterator[tuple[int, int]]:
    """Yield where a file's name has a key. One of a digit or two counts only as the whole name or its end.

    >>> list(find_keys("scan_P-0417_2", frozenset({"p-0417"})))
    [(5, 11)]
    """
    words = [match.span() for match in re.finditer(r"[^\W_]+", name)]
    for first, (start, _) in enumerate(words):
        for _, end in words[first : first + 5]:
            key = name[start:end].casefold()
            if _form(key) in marks or (key in marks and (len(key) > 2 or (len(words) <= 2 and end == len(name)))):
                yield start, end


def _form(key: str) -> str | None:
    if OPAQUE.fullmatch(key):
        return f"form {len(key)}"
    return "form " + re.sub(r"\d", "0", key) if len(key) > 4 and re.search(r"\d{3}", key) else None
