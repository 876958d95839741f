import numpy as np
import pytest
import spacy
import torch
from spacy.training import Example
from thinc.api import Adam, fix_random_seed
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from spacy_pii import Anonymizer
from spacy_pii.detect.ner.exported import BUNDLED, ExportedModel
from spacy_pii.distill.dequantise import dequantise
from spacy_pii.distill.export import export
from spacy_pii.distill.markup import parse
from spacy_pii.distill.weights import make_head_loader
from spacy_pii.gold.docbin import to_doc
from spacy_pii.gold.labelled import Labelled
from spacy_pii.pipeline.focal import focal_loss

PASSAGES = [
    "Please ask [[Ines Roth|PERSON]] about it.",
    '{"ref":"[[A4471|ID]]","by":"[[Kofi|PERSON]]"}',
    "nothing to see " * 60 + "but MRN:[[12345|ID]]",
]


def example(nlp, marked, scope=None):
    gold = to_doc(Labelled("1", *parse(marked), scope=scope), nlp.vocab)
    return Example(nlp.make_doc(gold.text), gold)


@pytest.fixture(scope="module", params=[0, 1], ids=["plain", "early exit"])
def nlp(tmp_path_factory, request):
    fix_random_seed(0)
    folder = tmp_path_factory.mktemp("encoder")
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(BUNDLED / "tokenizer.json"), pad_token="<pad>")
    tokenizer.save_pretrained(folder)
    size = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(tokenizer), **size)).save_pretrained(folder)
    nlp = spacy.blank("en")
    nlp.add_pipe("pii_tagger", config={"model": {"name": str(folder), "dropout": 0.0, "exit_layer": request.param}})
    examples = [example(nlp, marked) for marked in PASSAGES]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.005)
    for _ in range(120):
        nlp.update(examples, sgd=optimizer)
    return nlp


def spans(findings):
    return [(f.start_char, f.end_char, f.label) for f in findings]


@pytest.mark.parametrize("marked", PASSAGES, ids=["prose", "inside a token", "past the first window"])
def test_it_learns_spans(nlp, marked):
    text, gold = parse(marked)
    assert spans(nlp(text)._.pii) == [(span.start, span.end, span.label) for span in gold]


def test_it_survives_saving(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    text = parse(PASSAGES[0])[0]
    assert spacy.load(tmp_path)(text)._.pii == nlp(text)._.pii != []


def test_an_export_agrees_with_its_torch_model(nlp, tmp_path):
    tagger = nlp.get_pipe("pii_tagger")
    export(tagger, tmp_path)
    model = ExportedModel(tmp_path)
    exported = Anonymizer(detectors=["model"], model=tmp_path, labels=model.labels)
    texts = [parse(marked)[0] for marked in PASSAGES]
    windows = [window for text in texts for window in tagger.splitter.inputs(tagger.splitter.split(text))]
    # The tagger packs these windows side by side, and the export reads each alone.
    for exact, quantised in zip(tagger.probabilities(windows), model.run(windows), strict=True):
        assert np.abs(exact - quantised)[1:].max() < 0.1  # in an export, the opening mark never exits
    assert [spans(exported.detect(text)) for text in texts] == [spans(nlp(text)._.pii) for text in texts]
    assert model.run(windows[:1], "hidden")[0].shape == (len(windows[0]), 32)


def test_an_export_gives_its_weights_back(nlp, tmp_path):
    export(nlp.get_pipe("pii_tagger"), tmp_path / "export")
    model = ExportedModel(tmp_path / "export")
    dequantise(model, tmp_path)
    again = spacy.blank("en")
    settings = {**nlp.get_pipe_config("pii_tagger")["model"], "name": str(tmp_path)}
    tagger = again.add_pipe("pii_tagger", config={"model": settings})
    tagger.initialize(lambda: [], labels=list(model.labels))
    make_head_loader(str(tmp_path))(again)
    windows = model.splitter.inputs(model.splitter.split(parse(PASSAGES[1])[0]))
    assert np.abs(tagger.probabilities(windows)[0] - model.run(windows)[0])[1:].max() < 0.05


def test_a_label_outside_the_scope_costs_almost_nothing(nlp):
    unmarked = parse(PASSAGES[0])[0]
    in_scope, outside = (
        nlp.get_pipe("pii_tagger").update([example(nlp, unmarked, scope)])["pii_tagger"] for scope in (None, ("ID",))
    )
    assert 0 < outside < 0.05 * in_scope


@pytest.mark.parametrize("gamma", [0.0, 0.5, 2.0])
def test_focal_loss_and_its_gradient_agree_with_torch(gamma):
    random = np.random.default_rng(0)
    logits, weights = random.normal(size=(20, 5)).astype(np.float32), random.random(20).astype(np.float32)
    allowed = np.eye(5, dtype=bool)[random.integers(5, size=(2, 20))].any(axis=0)
    tensor = torch.tensor(logits, requires_grad=True)
    p = (tensor.softmax(-1) * torch.tensor(allowed)).sum(-1)
    expected = (-torch.tensor(weights) * (1 - p) ** gamma * p.log()).sum()
    expected.backward()
    loss, gradient = focal_loss(logits, allowed, weights, gamma)
    assert loss == pytest.approx(expected.item(), rel=1e-4)
    assert np.allclose(gradient, tensor.grad.numpy(), atol=1e-5)
