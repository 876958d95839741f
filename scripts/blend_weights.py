"""Move a checkpoint part of the way back to the weights that it started from, which restores some of what it forgot.

python scripts/blend_weights.py CHECKPOINT START SHARE EXPORT [--names BIAS]

START is the `encoder` step's folder of the first run, and SHARE its share in the blend, which is written as an export.
BIAS is added to the logits of PERSON. After long training, a model is too sure that a new name is none.
"""

import argparse
from pathlib import Path

import numpy as np
from transformers import AutoModel

from spacy_pii.distill.export import export
from spacy_pii.distill.weights import HEAD, head_labels, load_tagger
from spacy_pii.pipeline.network import encoder_of


def blend(checkpoint: Path, start: Path, share: float, output: Path, names: float) -> None:
    tagger = load_tagger(checkpoint)
    if list(tagger.labels) != head_labels(start):
        raise SystemExit("The checkpoint and the start differ in their labels.")
    old = AutoModel.from_pretrained(start).state_dict()
    for name, weight in encoder_of(tagger.model).state_dict().items():
        weight.lerp_(old[name], share)
    with np.load(start / HEAD) as head:
        for key in set(head) - {"labels"}:
            layer, name = tagger.model.get_ref(key[:-2]), key[-1]
            layer.set_param(name, (1 - share) * layer.get_param(name) + share * head[key])
    first = 2 * tagger.labels.index("PERSON") + 1
    tagger.model.get_ref("output").get_param("b")[first : first + 2] += names
    export(tagger, output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    for name, kind in {"checkpoint": Path, "start": Path, "share": float, "output": Path}.items():
        parser.add_argument(name, type=kind)
    parser.add_argument("--names", type=float, default=0.0)
    blend(**vars(parser.parse_args()))
