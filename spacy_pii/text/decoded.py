"""A text with its coded blocks decoded in place, and the way back for findings and their replacements."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from spacy_pii.findings import Finding, merge
from spacy_pii.text.codings import Block, find_blocks

#: Codings inside codings are decoded this many times.
MAX_DEPTH = 4
_SOFT_BREAK = re.compile(r"=\r?\n")


class Decoded:
    """`text` is the `original` with the text of each of its `blocks` in the block's place."""

    def __init__(self, original: str, blocks: Sequence[Block]) -> None:
        self.original, self.blocks = original, blocks
        self._outer = [block.start for block in blocks]
        self._inner: list[int] = []
        pieces, position, length = [], 0, 0
        for block in blocks:
            pieces += [original[position : block.start], block.text]
            self._inner.append(length + block.start - position)
            position, length = block.end, self._inner[-1] + len(block.text)
        self.text = "".join([*pieces, original[position:]])

    def to_original(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Move findings to the original. One that crosses the edge of a block is split there."""
        for finding in findings:
            start = finding.start_char
            while start < finding.end_char:
                index = bisect_right(self._inner, start) - 1
                block, offset = (self.blocks[index], self._inner[index]) if index >= 0 else (None, 0)
                if block and start < offset + len(block.text):
                    end = min(finding.end_char, offset + len(block.text))
                    span = block.places[start - offset], block.places[end - offset]
                else:
                    end = min([finding.end_char, *self._inner[index + 1 : index + 2]])
                    shift = block.end - offset - len(block.text) if block else 0
                    span = start + shift, end + shift
                if span[0] < span[1] and ((start, end) == finding.span or self.text[start:end].strip()):
                    yield finding.at(*span)
                start = end

    def outside_files(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Drop the findings of the original that were made in the digest of a file."""
        return (f for f in findings if not ((block := self.block_at(f.start_char)) and block.is_file))

    def to_decoded(self, finding: Finding) -> Finding:
        """Move a finding of the original to the characters that it touches."""
        index = bisect_right(self._outer, finding.start_char) - 1
        if index < 0:
            return finding
        block, offset = self.blocks[index], self._inner[index]
        if finding.start_char >= block.end:
            return finding.moved(offset + len(block.text) - block.end)
        start = max(0, min(bisect_right(block.places, finding.start_char), len(block.text)) - 1)
        end = min(len(block.text), max(start + 1, bisect_left(block.places, finding.end_char)))
        return finding.at(offset + start, offset + end)

    def block_at(self, offset: int) -> Block | None:
        """Return the block that holds an offset of the original."""
        index = bisect_right(self._outer, offset) - 1
        return self.blocks[index] if index >= 0 and offset < self.blocks[index].end else None

    def covers_a_block(self, finding: Finding) -> bool:
        """Return whether a finding of the original spans a whole block of Base64, with or without its padding."""
        blocks = self.blocks[bisect_left(self._outer, finding.start_char) : bisect_left(self._outer, finding.end_char)]
        return any(not block.is_piecewise and block.places[-2] < finding.end_char for block in blocks)

    def encode(self, replaced: Iterable[Finding]) -> Iterator[tuple[Finding, str, bool]]:
        """Yield for the replaced findings of `text` a finding of the original, its new text, and whether it is coded.

        A change shifts all the Base64 after it, so a block that is not piecewise becomes one finding.
        """
        pairs = ((inner, outer) for inner in replaced for outer in self.to_original([inner]))
        for block, group in groupby(pairs, key=lambda pair: self.block_at(pair[1].start_char)):
            if block is None or block.is_piecewise:
                for inner, outer in group:
                    raw, new = self.original[slice(*outer.span)], inner.replacement or ""
                    if block:
                        new = raw if new == self.text[slice(*inner.span)] else _with_breaks(raw, new, block)
                    yield outer, new, block is not None and "=" in raw + new
                continue
            inside = [inner for inner, _ in group]
            position = offset = self._inner[bisect_left(self._outer, block.start)]
            pieces = []
            for finding in inside:
                pieces += [self.text[position : finding.start_char], finding.replacement or ""]
                position = finding.end_char
            text = "".join([*pieces, self.text[position : offset + len(block.text)]])
            new = self.original[block.start : block.end] if text == block.text else block.encode(text)
            yield inside[0].at(block.start, block.end), new, True


def _with_breaks(raw: str, new: str, block: Block) -> str:
    """Encode a piece, and keep its soft line break, so that the line does not double in length."""
    if not (soft := _SOFT_BREAK.search(raw)):
        return block.encode(new)
    # Inside a word, the break cannot make the coded and the plain replacement look alike to `restore`.
    inside = (match.start() for match in re.finditer(r"(?<=[^\W\d_])[^\W\d_]|(?<=\d)\d|(?<=\*)\*", new))
    at = min(inside, key=lambda at: abs(at - soft.start()), default=0)
    return block.encode(new[:at]) + soft[0] + block.encode(new[at:])


def decode(text: str, depth: int = 0, findings: Sequence[Finding] | None = None) -> Decoded | None:
    """Return the text decoded, or None if it has no coded block.

    With sorted `findings`, a block that one of them reaches into from outside stays coded, as part of that value.
    """
    blocks = find_blocks(text, quoted_printable=not depth) if depth < MAX_DEPTH else []
    if findings is not None and blocks:
        starts, ends = [f.start_char for f in findings], [f.end_char for f in findings]

        def holds_its_findings(block: Block) -> bool:
            first, last = bisect_right(ends, block.start), bisect_left(starts, block.end) - 1
            return first > last or (block.start <= starts[first] and ends[last] <= block.end)

        blocks = list(filter(holds_its_findings, blocks))
    blocks = [block for block in blocks if block.text]
    return Decoded(text, blocks) if blocks else None


def decode_layers(text: str, findings: Sequence[Finding]) -> tuple[list[Decoded], str, Sequence[Finding]]:
    """Return the codings that hold a text's findings, from the outside in, and the innermost text with its findings."""
    layers: list[Decoded] = []
    while findings and (decoded := decode(text, len(layers), findings)):
        layers.append(decoded)
        text, findings = decoded.text, merge(map(decoded.to_decoded, findings))
    return layers, text, findings
