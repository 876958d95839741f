"""Write the result of a decoded text back in the codings of its original."""

from dataclasses import replace

from spacy_pii.findings import splice
from spacy_pii.restoring.result import Result
from spacy_pii.text.decoded import Decoded


def encoded(result: Result, layer: Decoded) -> Result:
    """Return the result for `layer.original`. Its trail lists the decoded values, so that a reply may use either."""
    trail, written = result._trail, list(layer.encode(result.findings))
    findings = [finding for finding, _, _ in written]
    moved = {f.start_char: outer.start_char for f in result.findings for outer in layer.to_original([f])}
    listed = trail.repeated | trail.coded
    inside = [
        (f.label, result._value(f), f.replacement or "")
        for f in result.findings
        if layer.block_at(moved.get(f.start_char, -1)) and f.start_char not in listed
    ]
    was_coded = {moved.get(start) for start in trail.coded}
    trail = replace(
        trail,
        repeated=frozenset(moved[start] for start in trail.repeated if start in moved),
        coded=frozenset(f.start_char for f, _, is_coded in written if is_coded or f.start_char in was_coded),
        decoded=[*trail.decoded, *inside],
    )
    return Result(*splice(layer.original, findings, [new for _, new, _ in written]), layer.original, trail)
