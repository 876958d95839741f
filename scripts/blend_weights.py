"""Move a checkpoint part of the way back to the weights that it started from, which restores some of what it forgot.

python scripts/blend_weights.py CHECKPOINT START SHARE EXPORT

START is the `encoder` step's folder of the first run, and SHARE its share in the blend, which is written as an export.
"""

import sys
from pathlib import Path

import numpy as np
from transformers import AutoModel

from spacy_pii.distill.export import export
from spacy_pii.distill.weights import HEAD, head_labels, load_tagger
from spacy_pii.pipeline.network import encoder_of


def blend(checkpoint: Path, start: Path, share: float, output: Path) -> None:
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
    export(tagger, output)


if __name__ == "__main__":
    if len(sys.argv) != 5:
        raise SystemExit(__doc__)
    blend(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]), Path(sys.argv[4]))
