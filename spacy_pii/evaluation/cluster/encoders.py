"""An export of ours and a Hugging Face model, behind one interface."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from spacy_pii.detect.ner.exported import ExportedModel
from spacy_pii.detect.ner.windows import WINDOW
from spacy_pii.errors import InputError, SettingError


class Encoder:
    """A tokenizer, and a network that gives a state for each of up to `longest` pieces and its special ones."""

    def __init__(self, tokenizer: Tokenizer, network: Callable[[list[int]], NDArray[np.float32]], longest: int) -> None:
        self.tokenizer, self._network, self.longest = tokenizer, network, longest
        probe = tokenizer.encode("a")
        own = [i for i, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self.before, self._after = probe.ids[: own[0]], probe.ids[own[-1] + 1 :]

    def states(self, ids: list[int]) -> NDArray[np.float32]:
        """The rows of the special pieces `before`, of `ids`, and of the special pieces after them."""
        return self._network([*self.before, *ids, *self._after])


def exported_encoder(folder: str | None) -> Encoder:
    model = ExportedModel(folder)
    return Encoder(model.splitter.tokenizer, lambda ids: model.run([ids], "hidden")[0], WINDOW)


def pretrained_encoder(name: str, layer: int | None) -> Encoder:
    """A Hugging Face model up to `layer`: 0 is its input embeddings, and -1, the default, its last layer."""
    try:
        import torch
        from transformers import AutoConfig, AutoModel, AutoTokenizer, logging
    except ModuleNotFoundError as error:
        raise SettingError(f"A Hugging Face encoder needs {error.name}: pip install torch transformers") from None

    logging.set_verbosity_error()  # it would list each weight of the layers that are left out
    logging.disable_progress_bar()
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        depth = _depth(layer, config.num_hidden_layers, name)
        config.num_hidden_layers = max(1, depth)
        source = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        tokenizer = Tokenizer.from_str(source.backend_tokenizer.to_str())
        model = AutoModel.from_pretrained(name, config=config, dtype=torch.float32, trust_remote_code=False)
    except SettingError:
        raise
    except (OSError, ValueError, AttributeError) as error:
        raise InputError(f"The encoder {name} cannot be loaded. {str(error).splitlines()[0]}") from None
    tokenizer.no_truncation()
    tokenizer.no_padding()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = (model.get_encoder() if config.is_encoder_decoder else model).to(device).eval()

    def network(ids: list[int]) -> NDArray[np.float32]:
        with torch.inference_mode():
            output = model(input_ids=torch.tensor([ids], device=device), output_hidden_states=True)
        return output.hidden_states[depth][0].cpu().numpy()

    # Two positions go to special pieces, and RoBERTa never uses its first two.
    return Encoder(tokenizer, network, getattr(config, "max_position_embeddings", 512) - 4)


def _depth(layer: int | None, layers: int, name: str) -> int:
    try:
        return range(layers + 1)[-1 if layer is None else layer]
    except IndexError:
        raise SettingError(f"{name} has no layer {layer}. Choose one from 0 to {layers}.") from None
