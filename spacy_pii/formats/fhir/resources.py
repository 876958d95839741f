"""The FHIR resources in a JSON value, and the patient whom each is about."""

import json
from collections.abc import Iterator
from typing import Any

from spacy_pii.cells import Cell, FieldPath, keys_of
from spacy_pii.formats.fhir.elements import Part, Place, is_coding, is_resource, parts, target

_ABOUT = ("subject", "patient", "beneficiary", "for")
_MAX_NAME = 200


class Resources:
    """An index of valid JSON, which is false if that holds no resource."""

    def __init__(self, text: str) -> None:
        self._objects = dict(_objects(json.loads(text, parse_int=float), ())) if '"resourceType"' in text else {}
        entries = [each for each in self._objects.values() if is_resource(each.get("resource"))]
        self._types = {str(entry.get("fullUrl")): entry["resource"]["resourceType"] for entry in entries}
        codings = (each for path, each in self._objects.items() if is_coding(each, _key(path)))
        self._displays = frozenset(str(coding.get("display")) for coding in codings)
        #: Each patient's id, by the other ids under which this value may refer to them.
        self._patients: dict[str, str] = {}
        for entry in entries:
            if (patient := entry["resource"])["resourceType"] == "Patient":
                ids = list(filter(None, [patient.get("id"), *_identifiers(patient), _id(entry.get("fullUrl"))]))
                self._patients |= {str(each): str(ids[0]) for each in ids}

    def __bool__(self) -> bool:
        return bool(self._objects)

    def holds(self, path: FieldPath) -> bool:
        return any(path[:length] in self._objects for length in range(len(path)))

    def parts(self, cell: Cell, *, is_number: bool) -> list[Part]:
        """Split a value that a resource `holds`."""
        above = cell.path
        while isinstance(above[-1], int):
            above = above[:-1]
        place = Place(self._objects.get(above[:-1], {}), _key(above[:-1]), self._types, self._displays)
        return parts(str(above[-1]), cell.text, place, is_number=is_number)

    def is_stale(self, path: FieldPath) -> bool:
        """An attachment's hash and size no longer fit it, and would confirm a guess at the original."""
        return path[-1] in ("hash", "size") and not {"data", "url"}.isdisjoint(self._objects.get(path[:-1], ()))

    def names(self) -> dict[str, list[str]]:
        """Return the names of each patient, by id."""
        names: dict[str, list[str]] = {}
        for path, resource in self._objects.items():
            if resource.get("resourceType") == "Patient" and (id := self.patient_at(path)):
                listed = (name for _, name in _objects(resource.get("name"), (), True))
                words = (name.get(key) for name in listed for key in ("family", "given", "text"))
                flat = (word for each in words for word in (each if isinstance(each, list) else [each]))
                names[id] = [word for word in flat if isinstance(word, str) and len(word) < _MAX_NAME]
        return names

    def patient_at(self, path: FieldPath) -> str | None:
        """Return the patient's id, if there is a resource or a bundle's entry at `path`, and it has a patient."""
        found = self._objects.get(path, {})
        resource = found.get("resource", found)
        if not is_resource(resource) or "contained" in path or resource["resourceType"] == "Bundle":
            return None
        if resource["resourceType"] == "Patient":
            ids = [resource.get("id"), *_identifiers(resource), _id(found.get("fullUrl"))]
            return next((str(each) for each in ids if each), None)
        inside = sorted(_objects(resource, ()), key=lambda pair: (_key(pair[0]) not in _ABOUT, len(pair[0])))
        for place, members in inside:
            reference = str(members.get("reference", ""))
            kind, id = target(reference)
            kind = self._types.get(reference, kind)
            may_be_one = not kind and _key(place) in _ABOUT and not reference.startswith("#")
            if (kind == "Patient" or may_be_one) and (id := id or next(_identifiers(members), "")):
                return self._patients.get(id, id)
        return None


def _objects(value: Any, path: FieldPath, is_inside: bool = False) -> Iterator[tuple[FieldPath, dict[str, Any]]]:
    """Each resource, and each object in one."""
    if isinstance(value, dict | list):
        is_inside = is_inside or is_resource(value)
        if is_inside and isinstance(value, dict):
            yield path, value
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _objects(item, (*path, key), is_inside)


def _key(path: FieldPath) -> str:
    return "".join(keys_of(path)[-1:])


def _id(reference: Any) -> str:
    return target(str(reference or ""))[1]


def _identifiers(members: dict[str, Any]) -> Iterator[str]:
    listed = members.get("identifier")
    for each in listed if isinstance(listed, list) else [listed]:
        if isinstance(each, dict) and isinstance(value := each.get("value"), str):
            yield value
