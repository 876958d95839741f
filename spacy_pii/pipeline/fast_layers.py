"""Linear and dropout layers that train faster on a processor than torch's own."""

from functools import cache
from typing import Any

import torch

_MASK_SIZE = 1 << 23
_LEAST_ROWS = 320


class _SampledProduct(torch.autograd.Function):
    """A linear layer whose backward pass reads only some of the rows.

    A tagger is soon sure of most pieces, so a few rows carry nearly all of the gradient. Each row is drawn with
    a chance that grows with its gradient's norm, and is divided by that chance, so the estimate is unbiased.
    """

    @staticmethod
    def forward(ctx: Any, inputs: Any, weight: Any, bias: Any, share: float) -> Any:
        ctx.save_for_backward(inputs, weight)
        ctx.share = share
        return torch.nn.functional.linear(inputs, weight, bias)

    @staticmethod
    def backward(ctx: Any, gradient: Any) -> tuple[Any, Any, Any, None]:
        inputs, weight = ctx.saved_tensors
        # Kernels are compiled for each shape, so the number of rows is rounded.
        count = min(len(gradient), max(_LEAST_ROWS, 32 * int(ctx.share * len(gradient) / 32)))
        rows, chances = _priority_sample(torch.linalg.vector_norm(gradient, dim=1).float(), count)
        drawn = gradient.index_select(0, rows) / chances[:, None].to(gradient.dtype)
        d_inputs = torch.zeros_like(inputs).index_copy_(0, rows, drawn @ weight)
        return d_inputs, drawn.T @ inputs.index_select(0, rows), drawn.sum(0), None


def _priority_sample(sizes: Any, count: int) -> tuple[Any, Any]:
    """Draw exactly `count` indices by priority sampling, and give the chance that each one had."""
    sizes = sizes.clamp(min=1e-20)
    priorities = torch.cat([sizes / (1 - torch.rand_like(sizes)), sizes.new_zeros(1)])
    top, rows = priorities.topk(count + 1)
    return rows[:-1], (sizes[rows[:-1]] / top[-1]).clamp(max=1)


class SampledLinear(torch.nn.Linear):
    """Learns from the `share` of its rows that have the largest gradients, more or less."""

    share: float

    def forward(self, input: Any) -> Any:
        if not self.training:
            return super().forward(input)
        device = input.device.type
        dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else input.dtype
        tensors = (tensor.to(dtype) for tensor in (input.flatten(0, -2), self.weight, self.bias))
        return _SampledProduct.apply(*tensors, self.share).unflatten(0, input.shape[:-1])


class StoredDropout(torch.nn.Dropout):
    """Cuts its masks from one long one: drawing each anew takes a tenth of a training step."""

    def forward(self, input: Any) -> Any:
        if not (self.training and self.p) or input.numel() > _MASK_SIZE // 2:
            return super().forward(input)
        start = int(torch.randint(_MASK_SIZE - input.numel(), ()))
        return input * _mask(self.p, input.dtype, input.device)[start : start + input.numel()].view_as(input)


@cache
def _mask(rate: float, dtype: Any, device: Any) -> Any:
    return torch.nn.functional.dropout(torch.ones(_MASK_SIZE, dtype=dtype, device=device), rate)


def use_fast_layers(network: Any, share: float) -> None:
    """Change a network's layers in place. They keep their weights and their names."""
    for module in network.modules():
        if type(module) is torch.nn.Linear:
            module.__class__, module.share = SampledLinear, share
        elif type(module) is torch.nn.Dropout:
            module.__class__ = StoredDropout
