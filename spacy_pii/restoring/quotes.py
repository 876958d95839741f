"""Lines that come back just as they went out. Their offsets are known, so even masks and ages are restored."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from spacy_pii.restoring.result import Result

_MAX_TRAILING = 1000  # blanks after a quote


class Quotes:
    """The original of each stretch that starts a line of a result, and that means only one thing."""

    def __init__(self, results: Sequence[Result]) -> None:
        self._originals: dict[str, str] = {}
        doubtful: set[str] = set()
        lines = [list(_lines(result)) for result in results]
        self._add([line for own in lines for line in own], doubtful)
        # Two masked lines may look alike. Then only the text as a whole tells which is which.
        texts = [
            (result.text.strip(), result.original.strip())
            for result, own in zip(results, lines, strict=True)
            if not result._trail.echoes and len(own) > 1 and any(new in doubtful for new, _ in own)
        ]
        self._add(texts, doubtful)
        self._sorted = sorted(self._originals)
        self._longest = max(map(len, self._sorted), default=0)
        self._long = sorted((new for new in self._sorted if "\n" in new), key=len, reverse=True)

    def _add(self, pairs: Sequence[tuple[str, str]], doubtful: set[str]) -> None:
        doubtful.update(new for new, original in pairs if self._originals.setdefault(new, original) != original)
        for new in doubtful:
            self._originals.pop(new, None)

    def may_grow(self, text: str, start: int) -> bool:
        """Whether more text could make a quote of all that follows `start`."""
        if len(text) - start > self._longest + _MAX_TRAILING:
            return False
        text = text[start:]
        at = bisect_left(self._sorted, text)
        begins_one = any(new.startswith(text) for new in self._sorted[at : at + 1])
        return begins_one or text.rstrip() in self._originals

    def at(self, text: str, start: int, line_end: int) -> tuple[int, str] | None:
        """The end and the original of the quote at `start`."""
        for new in self._long:
            if text.startswith(new, start):
                return start + len(new), self._originals[new]
        line = text[start:line_end].rstrip()
        return (start + len(line), self._originals[line]) if line in self._originals else None


def _lines(result: Result) -> Iterator[tuple[str, str]]:
    """Each new line with its original, except those that hold the surrogates of an earlier turn."""
    findings, echoes = result.findings, result._trail.echoes
    start = old_start = index = shift = 0
    while start < len(result.text):
        end = _line_end(result.text, start)
        while index < len(findings) and (findings[index].new_start_char or 0) <= end:
            finding, index = findings[index], index + 1
            end = max(end, _line_end(result.text, finding.new_end_char or 0))
            shift = finding.end_char - (finding.new_end_char or 0)
        old_end = end + shift
        new = result.text[start:end].strip()
        if new and bisect_left(echoes, old_start) == bisect_left(echoes, old_end):
            yield new, result.original[old_start:old_end].strip()
        start, old_start = end + 1, old_end + 1


def _line_end(text: str, start: int) -> int:
    return at if (at := text.find("\n", start)) >= 0 else len(text)
