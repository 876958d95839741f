"""The weights of an export of format 1, whose graph torch wrote."""

from typing import Any

import numpy as np
import onnx
import torch
from onnx.numpy_helper import to_array
from transformers import BertConfig, BertModel

from spacy_pii.distill.weights import Linear


class _Weights:
    """The graph's weights, by kind and in the order in which it uses them. The exporter's names are not stable."""

    def __init__(self, graph: Any) -> None:
        self._arrays = {tensor.name: to_array(tensor) for tensor in graph.initializer}
        self.norms: list[Linear] = []
        self.attentions: list[Linear] = []
        self.matrices: list[Any] = []
        self.added: list[Any] = []
        for node in graph.node:
            self._read(node, {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute})

    def _read(self, node: Any, attributes: dict[str, Any]) -> None:
        inputs = [self._arrays.get(name) for name in node.input]
        match node.op_type:
            case "Constant":
                self._arrays[node.output[0]] = to_array(attributes["value"])
            case "Identity" if inputs[0] is not None:
                self._arrays[node.output[0]] = inputs[0]
            case "Gather" if node.input[1] == "ids":
                self.words = self._float(node.input[0])
            case "Slice" if inputs[0] is not None and inputs[1] is not None:
                self.positions = inputs[0][inputs[1][0] :]  # from RoBERTa's first position on, they are BERT's
            case "LayerNormalization":
                self.norms.append((inputs[1], inputs[2]))
                self.epsilon = attributes["epsilon"]
            case "QAttention":
                self.attentions.append((self._float(node.input[1]).T, inputs[2]))
                self.heads = attributes["num_heads"]
            case "MatMulInteger":
                self.matrices.append(self._float(node.input[1]).T)
            case "Add":
                self.added += [array for array in inputs if array is not None and array.ndim == 1 and array.size > 1]

    def _float(self, quantised: str) -> Any:
        name = quantised.removesuffix("_quantized")
        zero, scale = self._arrays[f"{name}_zero_point"], self._arrays[f"{name}_scale"]
        return (self._arrays[quantised].astype(np.float32) - zero.astype(np.float32)) * scale


def read_first_format(graph: Any) -> tuple[Any, dict[str, Linear]]:
    """The encoder as a Hugging Face BERT, and the layers of the head."""
    weights = _Weights(graph)
    token_type, *biases = weights.added
    *linears, hidden, last = zip(weights.matrices, biases, strict=True)
    return _encoder(weights, token_type, linears), {"hidden": hidden, "output": last}


def _encoder(weights: _Weights, token_type: Any, linears: list[Linear]) -> Any:
    config = BertConfig(
        vocab_size=len(weights.words),
        hidden_size=len(token_type),
        num_hidden_layers=len(weights.attentions),
        num_attention_heads=weights.heads,
        intermediate_size=len(linears[1][1]),
        max_position_embeddings=len(weights.positions),
        type_vocab_size=1,
        layer_norm_eps=weights.epsilon,
        pad_token_id=0,
    )
    encoder = BertModel(config)
    embeddings = encoder.embeddings
    _assign(embeddings.word_embeddings, weights.words)
    _assign(embeddings.position_embeddings, weights.positions)
    _assign(embeddings.token_type_embeddings, token_type[None])
    norms, denses = [embeddings.LayerNorm], []
    for layer, (weight, bias) in zip(encoder.encoder.layer, weights.attentions, strict=True):
        attention = layer.attention.self
        for third in zip(
            (attention.query, attention.key, attention.value), *(np.split(x, 3) for x in (weight, bias)), strict=True
        ):
            _assign(*third)
        norms += [layer.attention.output.LayerNorm, layer.output.LayerNorm]
        denses += [layer.attention.output.dense, layer.intermediate.dense, layer.output.dense]
    for module, arrays in zip(norms + denses, weights.norms + linears, strict=True):
        _assign(module, *arrays)
    return encoder


def _assign(module: Any, *arrays: Any) -> None:
    module.load_state_dict({name: torch.tensor(array) for name, array in zip(("weight", "bias"), arrays, strict=False)})
