"""Average checkpoints that were trained from the same start, which evens out their chance errors.

python scripts/average_weights.py OUTPUT CHECKPOINT CHECKPOINT...

OUTPUT is a checkpoint too, for `spacy-pii distill export` or for `start`.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import spacy


def average(checkpoints: Sequence[Path], output: Path) -> None:
    pipelines = [spacy.load(checkpoint) for checkpoint in checkpoints]
    taggers: list[Any] = [nlp.get_pipe("pii_tagger") for nlp in pipelines]
    if len({(tagger.labels, tagger.splitter.tokenizer.to_str()) for tagger in taggers}) > 1:
        raise SystemExit("The checkpoints differ in their labels or their wordpieces.")
    encoders = [tagger.model.get_ref("transformer").transformer for tagger in taggers]
    states = [encoder.state_dict() for encoder in encoders]
    encoders[0].load_state_dict({name: sum(state[name] for state in states) / len(states) for name in states[0]})
    for ref in set(taggers[0].model.ref_names) - {"transformer"}:
        layers = [tagger.model.get_ref(ref) for tagger in taggers]
        for name in layers[0].param_names:
            layers[0].set_param(name, sum(layer.get_param(name) for layer in layers) / len(layers))
    pipelines[0].to_disk(output)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        raise SystemExit(__doc__)
    average([Path(path) for path in sys.argv[2:]], Path(sys.argv[1]))
