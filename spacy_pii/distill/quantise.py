"""Weights as small whole numbers, and the scales that give them back."""

import math
from typing import Any

import numpy as np

# How many values of an embedding share a scale.
_BLOCK = 32


def to_seven_bits(matrix: Any) -> tuple[Any, Any]:
    """Values, and a scale for each column. On processors without VNNI, products of full bytes would overflow."""
    scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / 63
    return np.rint(matrix / scales).astype(np.int8), scales.astype(np.float32)


def to_four_bits(table: Any) -> tuple[Any, Any]:
    """Bytes that each hold a value of a row's first half and one of its second, and a scale for each block.

    Values go from -8, which is their block's extreme, to 7, and are stored with 8 added.

    >>> table = np.arange(-8.0, 8.0)[None] / 4
    >>> bool((from_four_bits(*to_four_bits(table)) == table).all())
    True
    """
    blocks = table.reshape(len(table), -1, math.gcd(table.shape[1], _BLOCK))
    extremes = np.take_along_axis(blocks, np.abs(blocks).argmax(axis=2, keepdims=True), axis=2)
    scales = (extremes / -8).astype(np.float16)
    values = np.rint(blocks / np.where(scales, scales, 1)).clip(-8, 7) + 8
    low, high = np.split(values.astype(np.uint8).reshape(table.shape), 2, axis=1)
    return low + 16 * high, scales


def from_four_bits(packed: Any, scales: Any) -> Any:
    values = np.hstack([packed % 16, packed // 16]).astype(np.float32) - 8
    return (values.reshape(*scales.shape[:2], -1) * scales).reshape(values.shape)
