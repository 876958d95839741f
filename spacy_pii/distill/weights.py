"""Trained weights as a starting point: an encoder folder that also holds the tagger's head."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.util import registry
from thinc.api import Model, to_numpy

from spacy_pii.errors import InputError

HEAD = "pii_head_v1.npz"

#: A linear layer's weights, with a row for each output, and its biases.
Linear = tuple[Any, Any]


def save_head(folder: Path, labels: Sequence[str], layers: Mapping[str, Linear]) -> None:
    """Save the layers ``hidden`` and ``output``, and ``early`` if the tagger has an early exit."""
    arrays = {f"{ref}_{name}": array for ref in layers for name, array in zip("Wb", layers[ref], strict=True)}
    np.savez(folder / HEAD, labels=labels, **arrays)


def head_layers(model: Model) -> dict[str, Linear]:
    layers = {ref: model.get_ref(ref) for ref in model.ref_names if ref != "transformer"}
    return {ref: (to_numpy(x.get_param("W")), to_numpy(x.get_param("b"))) for ref, x in layers.items()}


def head_labels(folder: Path) -> list[str]:
    """The labels that an encoder folder's head knows. A pretrained encoder has no head."""
    if not (folder / HEAD).is_file():
        return []
    with np.load(folder / HEAD) as head:
        return [str(label) for label in head["labels"]]


def load_tagger(checkpoint: Path) -> Any:
    import spacy

    if not (checkpoint / "pii_tagger").is_dir():
        raise InputError(f"{checkpoint} holds no trained pii_tagger. Run `train` first.")
    return spacy.load(checkpoint).get_pipe("pii_tagger")


def unpack_checkpoint(checkpoint: Path, output: Path) -> None:
    """Write the exact weights that ``spacy train`` saved."""
    tagger = load_tagger(checkpoint)
    transformer = tagger.model.get_ref("transformer")
    transformer.transformer.save_pretrained(output)
    transformer.tokenizer.save_pretrained(output)
    save_head(output, tagger.labels, head_layers(tagger.model))


@registry.callbacks("spacy_pii.load_head.v1")
def make_head_loader(encoder: str) -> Callable[[Language], Language]:
    """After initialising, give ``pii_tagger`` the head that lies beside its encoder, if one does."""

    def load_head(nlp: Language) -> Language:
        if known := head_labels(Path(encoder)):
            with np.load(Path(encoder) / HEAD) as head:
                _set_head(nlp.get_pipe("pii_tagger"), known, dict(head))
        return nlp

    return load_head


def _set_head(tagger: Any, known: list[str], head: dict[str, Any]) -> None:
    if tagger.model.get_ref("hidden").get_param("W").shape != head["hidden_W"].shape:
        warnings.warn(
            "`hidden_width` differs from that of the starting weights, so the head starts anew.", stacklevel=2
        )
        return
    for key, array in head.items():
        ref, _, name = key.partition("_")
        if ref not in tagger.model.ref_names:
            continue
        if ref != "hidden":
            tags = array[1:].reshape(len(known), 2, *array.shape[1:])
            # A new label starts as the average one, which changes hardly any prediction.
            rows = [tags[known.index(label)] if label in known else tags.mean(axis=0) for label in tagger.labels]
            array = np.concatenate([array[:1], *rows])
        tagger.model.get_ref(ref).set_param(name, tagger.model.ops.asarray_f(np.ascontiguousarray(array)))
