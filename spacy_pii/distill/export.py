"""A trained ``pii_tagger`` as the quantised ONNX folder that ``pii_ner`` runs.

The graph mirrors `pipeline.layers` for one window without padding. Its weights keep their names from torch.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from spacy_pii.detect.ner.exported import FORMAT
from spacy_pii.distill.encoder import check_architecture
from spacy_pii.distill.quantise import to_four_bits, to_seven_bits
from spacy_pii.distill.weights import head_layers
from spacy_pii.pipeline.network import encoder_of, exit_layer_of, first_position
from spacy_pii.pipeline.tagger import Tagger

_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators


def export(tagger: Tagger, folder: Path) -> None:
    """Write the model, its tokenizer and its labels, and nothing of the training text."""
    encoder = encoder_of(tagger.model)
    check_architecture(encoder.config)
    weights = {name: tensor.cpu().numpy() for name, tensor in encoder.state_dict().items()}
    for ref, (weight, bias) in head_layers(tagger.model).items():
        weights |= {f"{ref}.weight": weight, f"{ref}.bias": bias}
    graph = _Graph(weights, encoder.config)
    graph.tagger(exit_layer_of(tagger.model), tagger.model.attrs["exit_below"])
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(graph.model(), folder / "model.onnx")
    (folder / "tokenizer.json").write_text(tagger.splitter.tokenizer.to_str(), encoding="utf-8")
    (folder / "meta.json").write_text(json.dumps({"format": FORMAT, "labels": tagger.labels}) + "\n", encoding="utf-8")


class _Graph:
    """Each method adds nodes, and returns the name of their output. States have the shape [1, pieces, width]."""

    def __init__(self, weights: Mapping[str, Any], config: Any) -> None:
        self.weights, self.config = weights, config
        self.nodes: list[Any] = []
        self.tensors: dict[str, Any] = {}

    def model(self) -> Any:
        ids = helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "pieces"])
        outputs = [helper.make_tensor_value_info(x, TensorProto.FLOAT, None) for x in ("probabilities", "hidden")]
        graph = helper.make_graph(self.nodes, "tagger", [ids], outputs, list(self.tensors.values()))
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def op(self, kind: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, array: Any, name: str = "") -> str:
        name = name or f"constant{len(self.tensors)}"
        self.tensors[name] = numpy_helper.from_array(np.asarray(array), name)
        return name

    def tagger(self, exit_layer: int, exit_below: float) -> None:
        layers = [f"encoder.layer.{number}" for number in range(self.config.num_hidden_layers)]
        states = self.embed()
        for layer in layers[: exit_layer or None]:
            states = self.after_attention(layer, self.self_attention(layer, states), states)
        if exit_layer:
            states, logits = self.after_exit(layers[exit_layer:], states, exit_below)
        else:
            logits = self.head(states)
        self.op("Softmax", logits, output="probabilities")
        self.op("Identity", states, output="hidden")

    def after_exit(self, layers: list[str], states: str, exit_below: float) -> tuple[str, str]:
        """The final states and logits. The first piece always goes on, since an operator may refuse an empty input."""
        early = self.op("MatMul", states, self.constant(self.weights["early.weight"].T, "early.weight"))
        early = self.op("Add", early, self.constant(self.weights["early.bias"], "early.bias"))
        outside = self.op("Gather", self.op("Softmax", early), self.constant(0), axis=2)
        limits = np.full((1, self.config.max_position_embeddings), 1 - exit_below, dtype=np.float32)
        limits[0, 0] = 2
        goes_on = self.op("LessOrEqual", outside, self.for_each_piece(self.constant(limits)))
        places = self.op("Unsqueeze", self.op("Transpose", self.op("NonZero", goes_on)), self.constant([0]))
        kept = self.op("GatherND", states, places)
        for layer in layers:
            query = self.linear(f"{layer}.attention.self.query", kept)
            key, value = (self.linear(f"{layer}.attention.self.{part}", states) for part in ("key", "value"))
            heads = self.config.num_attention_heads
            context = self.op("MultiHeadAttention", query, key, value, num_heads=heads, domain=_RUNTIME)
            kept = self.after_attention(layer, context, kept)
            states = self.op("ScatterND", states, places, kept)
        return states, self.op("ScatterND", early, places, self.head(kept))

    def words(self) -> str:
        """`from_four_bits` on the window's rows. GatherBlockQuantized does the same, but slowly."""
        packed, scales = to_four_bits(self.weights["embeddings.word_embeddings.weight"])
        both, scale = (
            self.op("Cast", self.op("Gather", self.constant(table, name), "ids"), to=TensorProto.FLOAT)
            for name, table in (("words.packed", packed), ("words.scales", scales))
        )
        high = self.op("Floor", self.op("Mul", both, self.constant(np.float32(1 / 16))))
        low = self.op("Sub", both, self.op("Mul", high, self.constant(np.float32(16))))
        values = self.op("Sub", self.op("Concat", low, high, axis=2), self.constant(np.float32(8)))
        blocks = self.op("Reshape", values, self.constant([0, 0, scales.shape[1], -1]))
        return self.op("Reshape", self.op("Mul", blocks, scale), self.constant([0, 0, -1]))

    def embed(self) -> str:
        positions = self.weights["embeddings.position_embeddings.weight"][first_position(self.config) :]
        positions = positions + self.weights["embeddings.token_type_embeddings.weight"][0]
        positions = self.for_each_piece(self.constant(positions[None], "positions"))
        return self.norm("embeddings", self.words(), positions)

    def for_each_piece(self, table: str) -> str:
        """As many of a table's columns as the window has pieces."""
        return self.op("Slice", table, self.constant([0]), self.op("Shape", "ids", start=1), self.constant([1]))

    def self_attention(self, layer: str, states: str) -> str:
        name = f"{layer}.attention.self"
        parts = [f"{name}.{part}" for part in ("query", "key", "value")]
        joined = (np.concatenate([self.weights[f"{p}.{kind}"] for p in parts]) for kind in ("weight", "bias"))
        weight, scale, bias = self.quantised(name, *joined)
        values, step, zero = (f"{name}.input.{part}" for part in ("values", "step", "zero"))
        self.nodes.append(helper.make_node("DynamicQuantizeLinear", [states], [values, step, zero]))
        inputs = values, weight, bias, step, scale, "", zero
        return self.op("QAttention", *inputs, num_heads=self.config.num_attention_heads, domain=_RUNTIME)

    def after_attention(self, layer: str, context: str, states: str) -> str:
        states = self.norm(f"{layer}.attention.output", self.linear(f"{layer}.attention.output.dense", context), states)
        inner = self.op("Gelu", self.linear(f"{layer}.intermediate.dense", states), domain=_RUNTIME)
        return self.norm(f"{layer}.output", self.linear(f"{layer}.output.dense", inner), states)

    def head(self, states: str) -> str:
        return self.linear("output", self.op("Gelu", self.linear("hidden", states), domain=_RUNTIME))

    def norm(self, module: str, change: str, states: str) -> str:
        names = (f"{module}.LayerNorm.{kind}" for kind in ("weight", "bias"))
        inputs = self.op("Add", change, states), *(self.constant(self.weights[name], name) for name in names)
        return self.op("LayerNormalization", *inputs, epsilon=self.config.layer_norm_eps)

    def linear(self, name: str, states: str) -> str:
        weight, scale, bias = self.quantised(name, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])
        return self.op("DynamicQuantizeMatMul", states, weight, scale, "", bias, domain=_RUNTIME)

    def quantised(self, name: str, weight: Any, bias: Any) -> list[str]:
        arrays = zip((*to_seven_bits(weight.T), bias), ("weight", "scale", "bias"), strict=True)
        return [self.constant(array, f"{name}.{kind}") for array, kind in arrays]
