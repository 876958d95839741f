"""A trained encoder with fewer neurons in its feed-forward blocks, which are half of its work."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel

from spacy_pii.detect.ner.windows import Splitter
from spacy_pii.errors import SettingError

# This share of the mean square is added to each neuron's, so that one which hardly fired gets no huge weight.
_DAMPING = 0.002


@torch.no_grad()
def narrow(folder: Path, texts: Sequence[str], neurons: int) -> None:
    """Keep `neurons` in each block of the encoder in `folder`, and refit them to do the others' work on `texts`."""
    model = AutoModel.from_pretrained(folder).eval()
    if not 0 < neurons <= model.config.intermediate_size:
        raise SettingError(f"`neurons` must be from 1 to the {model.config.intermediate_size} that the encoder has.")
    splitter = Splitter((folder / "tokenizer.json").read_text(encoding="utf-8"))
    windows = [window for text in texts for window in splitter.inputs(splitter.split(text))[:1]]
    for layer, moments in zip(model.encoder.layer, _second_moments(model, windows), strict=True):
        first, second = layer.intermediate.dense, layer.output.dense
        kept, weights = drop_inputs(torch.column_stack([second.weight, second.bias]), moments, neurons)
        first.weight.data, first.bias.data = first.weight[kept], first.bias[kept]
        second.weight.data, second.bias.data = weights[:, kept], weights[:, -1].clone()
    model.config.intermediate_size = neurons
    model.save_pretrained(folder)


def _second_moments(model: Any, windows: list[list[int]]) -> Any:
    """For each layer, the summed products of its neurons' outputs. A last input, always 1, stands for the bias."""
    size = model.config.intermediate_size + 1
    moments = torch.zeros(len(model.encoder.layer), size, size)

    def add(total: Any, module: Any, inputs: Any, outputs: Any) -> None:
        rows = torch.nn.functional.pad(outputs[0], (0, 1), value=1.0)
        total.addmm_(rows.T, rows)

    for layer, total in zip(model.encoder.layer, moments, strict=True):
        layer.intermediate.register_forward_hook(partial(add, total))
    for window in windows:
        model(torch.tensor([window]))
    return moments


def drop_inputs(weights: Any, moments: Any, count: int) -> tuple[Any, Any]:
    """The `count` inputs that a linear layer keeps beside its last, and its new weights.

    This is Optimal Brain Surgeon (Hassibi and Stork 1993) on whole columns: each round drops the input that the
    others can best stand in for, and adds its part to their weights by least squares.
    """
    weights, size = weights.double(), len(moments)
    inverse = torch.linalg.inv(moments.double() + _DAMPING * moments.diagonal()[:-1].mean() * torch.eye(size))
    kept = torch.ones(size - 1, dtype=torch.bool)
    for _ in range(size - 1 - count):
        harm = (weights.square().sum(0) / inverse.diagonal())[:-1]
        dropped = int(harm.masked_fill(~kept, torch.inf).argmin())
        shares = inverse[dropped] / inverse[dropped, dropped]
        weights.addr_(weights[:, dropped].clone(), shares, alpha=-1)
        inverse.addr_(inverse[:, dropped].clone(), shares, alpha=-1)
        kept[dropped] = False
    return kept.nonzero()[:, 0], weights.float()
