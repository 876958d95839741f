import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from spacy_pii.errors import InputError, SettingError
from spacy_pii.evaluation.cluster import embeddings
from spacy_pii.evaluation.cluster.embeddings import Embedding, windows
from spacy_pii.evaluation.cluster.encoders import Encoder
from spacy_pii.evaluation.cluster.spans import Span
from spacy_pii.gold.labelled import Labelled

WORDS = ["[UNK]", "[CLS]", "[SEP]", "<t>", "</t>", "ask", "anna", "berg", "in", "oslo"]


def embed(name, text, *values, **options):
    document = Labelled("1", text, ())
    spans = [Span(document, 1, text.index(v), text.index(v) + len(v), "X", "x") for v in values]
    return Embedding.parse(name).embed(spans, lambda _: None, **options)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    """A tiny encoder's folder, and a function that gives its states for some words."""
    import torch
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp("bert")
    tokenizer = Tokenizer(models.WordPiece({word: n for n, word in enumerate(WORDS)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "num_attention_heads": 2, "intermediate_size": 8, "max_position_embeddings": 32}
    model = BertModel(BertConfig(vocab_size=len(WORDS), num_hidden_layers=3, initializer_range=0.5, **sizes)).eval()
    model.save_pretrained(folder)

    def states(text, layer=-1):
        ids = torch.tensor([[1, *map(WORDS.index, text.split()), 2]])
        return model(ids, output_hidden_states=True).hidden_states[layer][0].detach().numpy()

    return folder, states


@pytest.fixture
def raw(monkeypatch):
    """Leave the effect of position in the states."""
    monkeypatch.setattr(embeddings, "position_effect", lambda encoder, spans, size: np.zeros((size, 1)))


def test_where_a_span_stands_in_its_window_does_not_matter():
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    encoder = Encoder(tokenizer, lambda ids: np.eye(10)[ids] + 3 * np.sin(np.arange(len(ids)) / 20)[:, None], 100)
    document = Labelled("1", "anna " + "in " * 30 + "anna oslo", ())
    spans = [Span(document, 1, start, start + 4, "X", "x") for start in (0, 95, 100)]
    early, late, other = embeddings.in_context(encoder, spans, 100)
    assert np.linalg.norm(early - late) < 0.2 < 1.2 < np.linalg.norm(late - other)


@pytest.mark.parametrize(("suffix", "layer"), [("", 3), ("@0", 0), ("@1", 1), ("@-2", 2)])
def test_a_span_is_the_mean_of_its_pieces_at_the_chosen_layer(bert, raw, suffix, layer):
    folder, states = bert
    expected = states("ask anna berg in oslo", layer)
    vectors = embed(f"hf:{folder}{suffix}", "a\u200bs\u200bk anna berg in oslo", "anna berg", "slo")
    np.testing.assert_allclose(vectors, [expected[2:4].mean(axis=0), expected[5]], atol=1e-5)


def test_a_span_in_a_long_text_is_read_in_the_middle_of_its_window(bert, raw):
    folder, states = bert
    [vector] = embed(f"hf:{folder}", "ask " * 200 + "oslo" + " in" * 200, "oslo", context=17)
    np.testing.assert_allclose(vector, states("ask " * 8 + "oslo" + " in" * 8)[9], atol=1e-5)


def test_word_in_context_marks_the_span_and_pools_the_window(bert):
    folder, states = bert
    expected = [
        states(text).mean(axis=0) for text in ("ask <t> anna berg </t> in oslo", "ask anna berg in <t> oslo </t>")
    ]
    np.testing.assert_allclose(
        embed(f"wic:{folder}", "ask anna berg in oslo", "anna berg", "oslo"), expected, atol=1e-5
    )


@pytest.mark.parametrize("kind", ["hf", "wic"])
def test_a_span_longer_than_the_encoder_reads_is_cut(bert, kind):
    assert embed(f"{kind}:{bert[0]}", "ask " + "anna " * 99, "anna " * 99).any()


def test_a_wrong_layer_or_folder_is_named(bert, tmp_path):
    with pytest.raises(SettingError, match=r"no layer 4\. Choose one from 0 to 3"):
        embed(f"hf:{bert[0]}@4", "anna", "anna")
    with pytest.raises(InputError, match="cannot be loaded"):
        embed(f"hf:{tmp_path}", "anna", "anna")


def test_static_vectors_are_averaged_over_the_known_words(tmp_path):
    import spacy

    nlp = spacy.blank("xx")
    nlp.to_disk(tmp_path / "none")
    nlp.vocab.set_vector("anna", np.array([1.0, 0.0]))
    nlp.vocab.set_vector("Berg", np.array([0.0, 3.0]))
    nlp.to_disk(tmp_path / "md")
    vectors = embed(f"spacy:{tmp_path / 'md'}", "ANNA Q. Berg, x7\ud800", "ANNA Q. Berg", "x7\ud800")
    assert vectors.tolist() == [[0.5, 1.5], [0, 0]]
    with pytest.raises(InputError, match="no word vectors"):
        embed(f"spacy:{tmp_path / 'none'}", "anna", "anna")


def test_the_bundled_encoder_reads_the_context():
    [person], [month] = (embed("bundled", text, "May") for text in ("Dear Mrs May, hello\ud800", "due on 3 May 2021"))
    assert person.any()
    assert not np.allclose(person, month)


@pytest.mark.parametrize("name", ["", "bert", "hf", "spacy:", "bundled:x", "bundled@3"])
def test_an_unknown_embedding_lists_the_valid_ones(name):
    with pytest.raises(SettingError, match="spacy:PIPELINE"):
        Embedding.parse(name)


@given(st.lists(st.tuples(st.integers(0, 400), st.integers(1, 60)), max_size=30), st.integers(0, 50))
def test_each_span_lies_in_one_window_with_context_on_both_sides(spans, tail):
    ranges = sorted((start, start + size) for start, size in spans)
    length = max((end for _, end in ranges), default=0) + tail
    found = list(windows(ranges, length, 100))
    assert [one for window in found for one in window.ranges] == ranges
    for start, end, own in found:
        assert end - start == min(100, length)
        assert all(start <= max(0, first - 16) and min(length, last + 16) <= end for first, last in own)
