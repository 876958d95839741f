"""A pretrained encoder, cut down to the layers and pieces that a small tagger needs."""

import json
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers

from spacy_pii.errors import InputError

# Latin, Greek, Cyrillic, Arabic, Devanagari, punctuation, kana, Han and Hangul
_OUR_SCRIPTS = re.compile(r"▁?[!-~¡-ɏḀ-ỿͰ-ӿ،-ٰऀ-ॿ‐-₿、-ヿ一-鿿가-힣]*")
_HEBREW_LETTER = re.compile(r"▁?[א-ת]")


def prepare_encoder(name: str, texts: Iterable[str], output: Path, *, layers: int, pieces: int) -> None:
    """Save the first `layers` layers of a Hugging Face encoder, with at most about `pieces` wordpieces.

    Pruning before training, and not after it, costs no accuracy. Only a SentencePiece (Unigram)
    vocabulary is pruned: the others are small, or cannot lose a piece without changing the rest.
    """
    import torch
    from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerFast

    try:
        source = AutoTokenizer.from_pretrained(name)
        model = AutoModel.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise InputError(f"The encoder {name} cannot be loaded. {str(error).splitlines()[0]}") from None
    check_architecture(model.config)
    model.encoder.layer = model.encoder.layer[:layers]
    model.config.num_hidden_layers = len(model.encoder.layer)
    tokenizer = Tokenizer.from_str(source.backend_tokenizer.to_str())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    if type(tokenizer.model).__name__ == "Unigram":
        _show_layout(tokenizer)
        tokenizer, kept = _prune(tokenizer, texts, pieces)
        weights = model.get_input_embeddings().weight.detach()[kept]
        model.set_input_embeddings(torch.nn.Embedding.from_pretrained(weights))
        model.config.vocab_size = len(kept)
    model.save_pretrained(output)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token=source.pad_token).save_pretrained(output)


def replace_pieces(folder: Path, name: str, texts: Iterable[str], pieces: int) -> None:
    """Give the trained encoder in `folder` a new choice of wordpieces from `name`, the encoder that it came from.

    This is sound only because training leaves the embeddings as they were, which is checked.
    """
    import torch
    from transformers import AutoModel

    model = AutoModel.from_pretrained(folder)
    old_ids = Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab()
    with tempfile.TemporaryDirectory() as scratch:
        prepare_encoder(name, texts, Path(scratch), layers=1, pieces=pieces)
        new_ids = Tokenizer.from_file(f"{scratch}/tokenizer.json").get_vocab()
        embeddings = AutoModel.from_pretrained(scratch).get_input_embeddings()
        shared = list(old_ids.keys() & new_ids.keys())
        old = model.get_input_embeddings().weight[[old_ids[piece] for piece in shared]]
        new = embeddings.weight[[new_ids[piece] for piece in shared]]
        if old.shape != new.shape or not torch.cosine_similarity(old, new).mean() > 0.95:
            raise InputError(f"The starting weights do not have the embeddings of {name}, so `pieces` cannot change.")
        model.set_input_embeddings(embeddings)
        model.config.vocab_size = embeddings.num_embeddings
        model.save_pretrained(folder)
        shutil.copy(f"{scratch}/tokenizer.json", folder)


def check_architecture(config: Any) -> None:
    if config.model_type not in ("bert", "roberta", "xlm-roberta", "camembert"):
        raise InputError(f"Only BERT and RoBERTa encoders can be exported, not {config.model_type}.")


def _show_layout(tokenizer: Tokenizer) -> None:
    """Let the model see line ends and columns, and a word after ``"`` or ``,`` as it sees one after a space."""
    layout = [normalizers.Replace(Regex(r"[\r\n]+"), " ¶ "), normalizers.Replace(Regex(r"\t+| {3,}"), " | ")]
    tokenizer.normalizer = normalizers.Sequence([*layout, *filter(None, [tokenizer.normalizer])])
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.WhitespaceSplit(),
            pre_tokenizers.Split(Regex(r"[\"“„«,;:|=(\[{<>*/^](?=\p{L})"), "merged_with_previous"),
            pre_tokenizers.Metaspace(),
        ]
    )


def _prune(tokenizer: Tokenizer, texts: Iterable[str], size: int) -> tuple[Tokenizer, list[int]]:
    """Keep single letters and the pieces that `texts` use, then fill up with the commonest of our scripts."""
    spec: dict[str, Any] = json.loads(tokenizer.to_str())
    vocab = spec["model"]["vocab"]
    used = Counter(piece for text in texts for piece in tokenizer.encode(text).ids)
    special = {token["id"] for token in spec["added_tokens"]}

    def priority(index: int) -> tuple[bool, int, bool, float]:
        piece, score = vocab[index]
        ours = bool(_OUR_SCRIPTS.fullmatch(piece))
        needed = index in special or bool(_HEBREW_LETTER.fullmatch(piece)) or (ours and len(piece.lstrip("▁")) < 2)
        return needed, used[index], ours, score

    kept = sorted(sorted(range(len(vocab)), key=priority, reverse=True)[:size])
    new_id = {old: new for new, old in enumerate(kept)}
    spec["model"]["vocab"] = [[vocab[old][0], round(vocab[old][1], 3)] for old in kept]
    # A mark of layout would otherwise cost two pieces, its space and itself.
    for mark in "¶|":
        if tokenizer.token_to_id(f"▁{mark}") not in new_id and (old := tokenizer.token_to_id(mark)) is not None:
            kept.append(old)
            spec["model"]["vocab"].append([f"▁{mark}", round(vocab[old][1], 3)])
    spec["model"]["unk_id"] = new_id[spec["model"]["unk_id"]]
    for token in spec["added_tokens"]:
        token["id"] = new_id[token["id"]]
    for token in spec["post_processor"].get("special_tokens", {}).values():
        token["ids"] = [new_id[old] for old in token["ids"]]
    return Tokenizer.from_str(json.dumps(spec)), kept
