"""The tagger's network: a spacy-transformers encoder under an MLP head, with a row for each wordpiece.

With an early exit, a linear head reads the pieces after the first layers. Those that it is sure are no PII keep its
answer and their state. Only the others pass through the remaining layers, where they still attend to every piece.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from spacy.util import minibatch, registry
from thinc.api import Gelu, Linear, Model, torch2xp, xp2torch, zero_init
from thinc.types import Floats2d

from spacy_pii.errors import SettingError

Windows = list[list[int]]


@registry.architectures("spacy_pii.Tagger.v1")
def build_tagger(
    name: str,
    hidden_width: int = 256,
    freeze_embeddings: bool = True,
    mixed_precision: bool = False,
    dropout: float = 0.1,
    padded_size: int = 2048,
    backward_share: float = 1.0,
    exit_layer: int = 0,
    exit_below: float = 0.02,
) -> Model[Windows, Floats2d]:
    """Map windows of piece ids to the tag logits of all their pieces, in order.

    `name` is a Hugging Face encoder or a folder. `mixed_precision` computes in bfloat16, which needs no loss
    scaling and also pays on recent processors. `padded_size` caps the pieces that run at once. A
    `backward_share` below 1 estimates each gradient from that share of the pieces, which is faster.

    After `exit_layer` layers, the pieces whose chance of being PII is under `exit_below` go no further. In
    training, the early head's logits then follow as a second set of rows. There is no exit if `exit_layer` is 0,
    or if the encoder has no more layers than that.
    """
    try:
        from spacy_transformers.layers import TransformerModel
        from spacy_transformers.span_getters import get_doc_spans
    except ImportError:
        raise SettingError("pii_tagger needs the [train] extra: install it.") from None

    settings = {"hidden_dropout_prob": dropout}
    transformer = TransformerModel(name, get_doc_spans, {"use_fast": True}, settings)
    attrs: dict[str, Any] = {"freeze_embeddings": freeze_embeddings, "mixed_precision": mixed_precision}
    attrs |= {"padded_size": padded_size, "backward_share": backward_share}
    attrs |= {"exit_layer": exit_layer, "exit_below": exit_below}
    # These layers only hold and save the weights, which `_forward` runs in torch.
    encoder: Model = Model("pieces", _forward, layers=[transformer], dims={"nO": None})
    head: dict[str, Model] = {"hidden": Gelu(hidden_width), "output": Linear()}
    if exit_layer:
        head["early"] = Linear(init_W=zero_init)
    return Model(
        "tagger",
        _forward,
        init=_init,
        layers=[encoder, *head.values()],
        dims={"nI": None, "nO": None},
        refs={"transformer": transformer, **head},
        attrs=attrs,
    )


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    transformer, (hidden, *outputs) = model.get_ref("transformer"), model.layers[1:]
    states = model.ops.alloc2f(1, transformer.initialize().get_dim("nO"))
    for layer, inputs in zip(outputs, (hidden.initialize(X=states).predict(states), states), strict=False):
        layer.initialize(X=inputs, Y=Y)
    for early in outputs[1:]:
        bias: Any = early.get_param("b")
        bias[0] = 5.0  # most pieces are outside, which would take it hundreds of steps to learn
    model.set_dim("nO", outputs[0].get_dim("nO"))


def first_position(config: Any) -> int:
    """The position of a window's first piece. The RoBERTa family counts on from its padding id."""
    return int(config.pad_token_id) + 1 if config.model_type in ("roberta", "xlm-roberta", "camembert") else 0


def encoder_of(model: Model) -> Any:
    transformer: Any = model.get_ref("transformer")
    return transformer.transformer


def exit_layer_of(model: Model) -> int:
    """How many layers every piece passes through before the early exit, or 0 if there is none."""
    layers: int = model.attrs["exit_layer"]
    return layers if layers < len(encoder_of(model).encoder.layer) else 0


def _forward(model: Model, windows: Windows, is_train: bool) -> tuple[Floats2d, Callable[[Floats2d], Windows]]:
    """Feed the encoder our own windows. Its usual entrance cuts them by tokens, and drops what overflows."""
    import torch

    from spacy_pii.pipeline.fast_layers import use_fast_layers
    from spacy_pii.pipeline.layers import tag_lines

    encoder, exit_layer = encoder_of(model).train(is_train), exit_layer_of(model)
    encoder.get_input_embeddings().requires_grad_(not model.attrs["freeze_embeddings"])
    if is_train and model.attrs["backward_share"] < 1:
        use_fast_layers(encoder, model.attrs["backward_share"])
    head = {
        ref: [xp2torch(model.get_ref(ref).get_param(name), is_train, encoder.device) for name in "Wb"]
        for ref in ("hidden", "output", "early")[: 3 if exit_layer else 2]
    }
    lengths = [len(window) for window in windows]
    first_rows, lines = np.cumsum([0, *lengths]), _pack(lengths)
    mixed = is_train and model.attrs["mixed_precision"]
    with torch.set_grad_enabled(is_train), torch.autocast(encoder.device.type, torch.bfloat16, enabled=mixed):
        batches = minibatch(lines, max(1, model.attrs["padded_size"] // max(lengths)))
        grids = (_grid([[windows[i] for i in line] for line in batch], encoder) for batch in batches)
        parts = [tag_lines(encoder, head, grid, exit_layer, model.attrs["exit_below"]) for grid in grids]
        rows = np.concatenate([first_rows[i] + np.arange(lengths[i]) for line in lines for i in line])
        logits = torch.cat(parts, dim=1)[:, rows.argsort()].flatten(0, 1).float()

    def backward(d_logits: Floats2d) -> Windows:
        logits.backward(xp2torch(d_logits, device=encoder.device))
        for ref, tensors in head.items():
            for name, tensor in zip("Wb", tensors, strict=True):
                model.get_ref(ref).inc_grad(name, cast(Floats2d, torch2xp(tensor.grad)))
        return []

    return model.ops.asarray2f(cast(Floats2d, torch2xp(logits.detach()))), backward


def _pack(lengths: list[int]) -> list[list[int]]:
    """Put short windows side by side in lines as long as the longest, so that little is padding.

    >>> _pack([3, 8, 4, 5])
    [[1], [3, 0], [2]]
    """
    lines: list[list[int]] = []
    free: list[int] = []
    width = max(lengths)
    for index in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        line = next((n for n, room in enumerate(free) if room >= lengths[index]), len(lines))
        if line == len(lines):
            lines.append([])
            free.append(width)
        lines[line].append(index)
        free[line] -= lengths[index]
    return lines


def _grid(lines: list[Windows], encoder: Any) -> Any:
    """For each place of each line: its piece, its position, and its window's number, which is 0 for padding."""
    import torch

    grid = np.zeros((3, len(lines), max(sum(map(len, line)) for line in lines)), dtype=np.int64)
    for row, line in enumerate(lines):
        cells = [(piece, at, number) for number, window in enumerate(line, 1) for at, piece in enumerate(window)]
        grid[:, row, : len(cells)] = np.array(cells).T
    grid[1] += first_position(encoder.config)
    return torch.from_numpy(grid).to(encoder.device)
