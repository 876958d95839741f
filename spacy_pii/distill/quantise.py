"""Weights as small whole numbers, and the scales that give them back."""

from typing import Any

import numpy as np

#: How many values of an embedding share a scale.
BLOCK = 32


def to_seven_bits(matrix: Any) -> tuple[Any, Any]:
    """Values, and a scale for each column. On processors without VNNI, products of full bytes would overflow."""
    scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / 63
    return np.rint(matrix / scales).astype(np.int8), scales.astype(np.float32)


def to_four_bits(table: Any) -> tuple[Any, Any]:
    """Values from -8 to 7, two in a byte, and a scale for each block of each row. A block's extreme becomes -8.

    >>> table = np.arange(-8.0, 8.0)[None] / 4
    >>> bool((from_four_bits(*to_four_bits(table), width=16) == table).all())
    True
    """
    width = table.shape[1]
    blocks = np.pad(table, ((0, 0), (0, -width % BLOCK))).reshape(len(table), -1, BLOCK)
    extremes = np.take_along_axis(blocks, np.abs(blocks).argmax(axis=2, keepdims=True), axis=2)
    scales = (extremes / -8).astype(np.float16)
    values = np.rint(blocks / np.where(scales, scales, 1)).clip(-8, 7).astype(np.int8)
    nibbles = values.reshape(len(table), -1)[:, :width].ravel().view(np.uint8) & 15
    return nibbles[::2] | nibbles[1::2] << 4, scales[..., 0]


def from_four_bits(packed: Any, scales: Any, width: int) -> Any:
    values = np.stack([packed << 4, packed], axis=-1).view(np.int8).reshape(-1, width) >> 4
    return values * scales.astype(np.float32).repeat(BLOCK, axis=1)[:, :width]
