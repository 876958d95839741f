import pytest
import torch
from transformers import AutoModel

from spacy_pii.distill.encoder import prepare_encoder
from spacy_pii.distill.narrowing import drop_inputs, narrow
from spacy_pii.errors import SettingError


def test_an_input_that_others_repeat_is_dropped_at_no_cost():
    torch.manual_seed(0)
    rows, weights = torch.randn(500, 6), torch.randn(3, 6)
    rows[:, 2], rows[:, 5] = rows[:, 0] + 1, 1
    kept, refitted = drop_inputs(weights, rows.T @ rows, 4)
    assert len(kept) == 4
    assert {1, 3, 4} < set(kept.tolist())
    used = [*kept.tolist(), 5]
    assert torch.allclose(rows[:, used] @ refitted[:, used].T, rows @ weights.T, atol=0.05)


def test_a_narrowed_encoder_stays_close_to_the_whole_one(tmp_path, tiny_encoder):
    prepare_encoder(str(tiny_encoder("bert")), [], tmp_path, layers=2, pieces=200)
    texts = [f"Order {n * 7919} of the old mill, {chr(65 + n % 26)}{chr(97 + n % 23)}." for n in range(60)]
    ids = torch.arange(4, 90)[None]
    before = AutoModel.from_pretrained(tmp_path)(ids).last_hidden_state.detach().clone()
    with pytest.raises(SettingError, match="from 1 to the 64"):
        narrow(tmp_path, texts, 65)
    narrow(tmp_path, texts, 48)
    narrowed = AutoModel.from_pretrained(tmp_path)
    assert [layer.intermediate.dense.out_features for layer in narrowed.encoder.layer] == [48, 48]
    assert torch.cosine_similarity(narrowed(ids).last_hidden_state, before, dim=2).min() > 0.99
