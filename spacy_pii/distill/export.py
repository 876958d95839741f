"""A trained ``pii_tagger`` as the int8 ONNX folder that ``pii_ner`` runs."""

import json
import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from thinc.api import to_numpy

from spacy_pii.detect.ner.exported import FORMAT
from spacy_pii.distill.encoder import check_architecture
from spacy_pii.pipeline.network import first_position
from spacy_pii.pipeline.tagger import Tagger

_OPSET = 17


class _Attention(torch.autograd.Function):
    """Self-attention, written to the graph as ONNX Runtime's one fused operator."""

    @staticmethod
    def forward(ctx: Any, states: Any, weight: Any, bias: Any, heads: int) -> Any:
        query, key, value = (states @ weight + bias).unflatten(-1, (3, heads, -1)).permute(2, 0, 3, 1, 4)
        return torch.nn.functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, states: Any, weight: Any, bias: Any, heads: int) -> Any:
        return graph.op("com.microsoft::Attention", states, weight, bias, num_heads_i=heads).setType(states.type())


class _Graph(torch.nn.Module):
    """The tagger's network for windows without padding, which need no attention mask."""

    def __init__(self, tagger: Tagger) -> None:
        super().__init__()
        transformer: Any = tagger.model.get_ref("transformer")
        encoder = transformer.transformer.cpu()
        check_architecture(encoder.config)
        self.embeddings, self.layers = encoder.embeddings, encoder.encoder.layer
        self.heads = encoder.config.num_attention_heads
        self.first_position = first_position(encoder.config)
        parts = [
            (layer.attention.self.query, layer.attention.self.key, layer.attention.self.value) for layer in self.layers
        ]
        self.weights = torch.nn.ParameterList(torch.cat([p.weight for p in qkv]).T.contiguous() for qkv in parts)
        self.biases = torch.nn.ParameterList(torch.cat([p.bias for p in qkv]) for qkv in parts)
        self.hidden, self.output = (_linear(tagger.model.get_ref(name)) for name in ("hidden", "output"))

    def forward(self, ids: Any) -> tuple[Any, Any]:
        embeddings = self.embeddings
        positions = embeddings.position_embeddings.weight[self.first_position : self.first_position + ids.shape[1]]
        states = embeddings.word_embeddings(ids) + positions + embeddings.token_type_embeddings.weight[0]
        states = embeddings.LayerNorm(states)
        for layer, weight, bias in zip(self.layers, self.weights, self.biases, strict=True):
            states = layer.attention.output(_Attention.apply(states, weight, bias, self.heads), states)
            states = layer.output(layer.intermediate(states), states)
        return self.output(torch.nn.functional.gelu(self.hidden(states))).softmax(-1), states


def _linear(layer: Any) -> Any:
    linear = torch.nn.Linear(layer.get_dim("nI"), layer.get_dim("nO"))
    linear.weight.data, linear.bias.data = (torch.tensor(to_numpy(layer.get_param(name))) for name in "Wb")
    return linear


def export(tagger: Tagger, folder: Path) -> None:
    """Write the model, its tokenizer and its labels, and nothing of the training text."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        exact = Path(scratch) / "float.onnx"
        axes = {name: {0: "windows", 1: "pieces"} for name in ("ids", "probabilities", "hidden")}
        torch.onnx.export(
            _Graph(tagger).eval(),
            (torch.zeros((1, 8), dtype=torch.int64),),
            exact,
            input_names=["ids"],
            output_names=["probabilities", "hidden"],
            dynamic_axes=axes,
            opset_version=_OPSET,
            dynamo=False,
        )
        _quantise(exact, folder / "model.onnx")
    (folder / "tokenizer.json").write_text(tagger.splitter.tokenizer.to_str(), encoding="utf-8")
    (folder / "meta.json").write_text(json.dumps({"format": FORMAT, "labels": tagger.labels}) + "\n", encoding="utf-8")


def _quantise(source: Path, target: Path) -> None:
    logging.disable(logging.WARNING)  # the quantiser advises a preprocessing step that this graph does not need
    try:
        # Weights of 7 bits: on processors without VNNI, products of full bytes overflow and change the findings.
        quantize_dynamic(
            source,
            target,
            op_types_to_quantize=["MatMul", "Attention", "Gather"],
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
    finally:
        logging.disable(logging.NOTSET)
