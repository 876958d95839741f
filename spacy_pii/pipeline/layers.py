"""The tagger's forward pass in torch, over the modules of a Hugging Face BERT. `distill.export` mirrors it."""

from typing import Any

import torch
from torch.nn.functional import gelu, linear

# In training, this share of the pieces goes on whatever the early head says, so that the last layers know easy ones.
_EXTRA_SHARE = 0.03


def tag_lines(encoder: Any, head: dict[str, list[Any]], grid: Any, exit_layer: int, exit_below: float) -> Any:
    """The logits of a grid's real pieces, in a stack. In training, those of the early head are the stack's second."""
    ids, positions, owners = grid
    real = owners.flatten() > 0
    foreign = owners[:, None, :, None] != owners[:, None, None, :]
    device = ids.device.type
    mask = foreign.to(torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32) * -1e9
    states = encoder.embeddings(ids, token_type_ids=torch.zeros_like(ids), position_ids=positions).flatten(0, 1)

    def final(states: Any) -> Any:
        return linear(gelu(linear(states, *head["hidden"])), *head["output"])

    for layer in encoder.encoder.layer[: exit_layer or None]:
        states = _layer(layer, states, mask)
    if not exit_layer:
        return final(states)[None, real]
    early = linear(states, *head["early"])
    kept = _kept((1 - early.detach().float().softmax(-1)[:, 0]) * real, exit_below, encoder.training)
    for layer in encoder.encoder.layer[exit_layer:]:
        states = states.index_copy(0, kept, _layer(layer, states, mask, kept))
    logits = early.detach().index_copy(0, kept, final(states[kept]))
    return torch.stack([logits, early] if encoder.training else [logits])[:, real]


def _kept(chances: Any, exit_below: float, is_train: bool) -> Any:
    """The rows that do not exit."""
    if not is_train:
        return (chances >= exit_below).nonzero()[:, 0]
    chances = chances + (torch.rand_like(chances) < _EXTRA_SHARE)
    count = 32 * (1 + int((chances >= exit_below).sum()) // 32)  # kernels are compiled for each shape
    return chances.topk(min(count, len(chances))).indices


def _layer(layer: Any, states: Any, mask: Any, kept: Any = None) -> Any:
    """The new states of all rows, or of the `kept` ones."""
    attention, inputs = layer.attention.self, states.to(mask.dtype)

    def by_head(rows: Any) -> Any:
        return rows.view(len(mask), -1, attention.num_attention_heads, attention.attention_head_size).transpose(1, 2)

    if kept is None:
        queries = attention.query(inputs)
    else:
        queries = torch.zeros_like(inputs).index_copy(0, kept, attention.query(inputs[kept]))
    # On a processor, plain attention trains twice as fast in bfloat16 as torch's fused kernel.
    scores = by_head(queries * attention.attention_head_size**-0.5) @ by_head(attention.key(inputs)).mT + mask
    context = (scores.softmax(-1) @ by_head(attention.value(inputs))).transpose(1, 2).reshape(states.shape)
    if kept is not None:
        context, states = context[kept], states[kept]
    states = layer.attention.output(context, states)
    return layer.output(layer.intermediate(states), states)
