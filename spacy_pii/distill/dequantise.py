"""An export, turned back into weights that can be trained."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx.numpy_helper import to_array
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from spacy_pii.detect.ner.exported import ExportedModel
from spacy_pii.distill.first_format import read_first_format
from spacy_pii.distill.quantise import from_four_bits
from spacy_pii.distill.weights import Linear, save_head
from spacy_pii.errors import InputError

_WORDS = "embeddings.word_embeddings.weight"


def dequantise(export: ExportedModel, output: Path) -> None:
    """Write an export's encoder as a Hugging Face BERT, with its tokenizer and its head."""
    tokenizer = export.splitter.tokenizer
    try:
        read = read_first_format if export.format == 1 else _read
        encoder, head = read(onnx.load(export.folder / "model.onnx").graph)
    except (AttributeError, LookupError, ValueError, RuntimeError):
        raise InputError(f"The model in {export.folder} is not laid out as `export` writes it.") from None
    encoder.save_pretrained(output)
    # Windows are padded under a mask, so any special piece will do.
    special = [token.content for token in tokenizer.get_added_tokens_decoder().values()]
    pad = next((token for token in special if "pad" in token.lower()), special[0])
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token=pad).save_pretrained(output)
    save_head(output, export.labels, head)


def _read(graph: Any) -> tuple[Any, dict[str, Linear]]:
    weights = _floats(graph)
    attributes = {a.name: onnx.helper.get_attribute_value(a) for node in graph.node for a in node.attribute}
    [positions] = weights["positions"]  # they include the token type, and begin at RoBERTa's first one
    weights["embeddings.position_embeddings.weight"] = positions
    weights["embeddings.token_type_embeddings.weight"] = np.zeros_like(positions[:1])
    config = BertConfig(
        vocab_size=len(weights[_WORDS]),
        hidden_size=positions.shape[1],
        num_hidden_layers=sum(name.endswith("intermediate.dense.bias") for name in weights),
        num_attention_heads=attributes["num_heads"],
        intermediate_size=len(weights["encoder.layer.0.intermediate.dense.bias"]),
        max_position_embeddings=len(positions),
        type_vocab_size=1,
        layer_norm_eps=attributes["epsilon"],
        pad_token_id=0,
    )
    encoder = BertModel(config)
    needed = (name for name in encoder.state_dict() if not name.startswith("pooler"))
    encoder.load_state_dict({name: torch.tensor(weights[name]) for name in needed}, strict=False)
    refs = (ref for ref in ("hidden", "output", "early") if f"{ref}.bias" in weights)
    return encoder, {ref: (weights[f"{ref}.weight"], weights[f"{ref}.bias"]) for ref in refs}


def _floats(graph: Any) -> dict[str, Any]:
    """Each weight under its name in torch, and in torch's layout."""
    arrays = {tensor.name: to_array(tensor) for tensor in graph.initializer}
    weights = {_WORDS: from_four_bits(arrays["words.packed"], arrays["words.scales"])}
    for name, array in arrays.items():
        module, _, kind = name.rpartition(".")
        array = (array * arrays.get(f"{module}.scale", 1)).T if kind == "weight" else array
        if module.endswith("attention.self"):
            thirds = zip(("query", "key", "value"), np.split(array, 3), strict=True)
            weights |= {f"{module}.{part}.{kind}": third for part, third in thirds}
        else:
            weights[name] = array
    return weights
