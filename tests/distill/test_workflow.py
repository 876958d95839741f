"""The project's own project.yml, from raw documents to a wheel, on a tiny encoder."""

import json
import re
import runpy
import shutil
import zipfile
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
import pytest
import spacy
import typer
import weasel.cli.run
from spacy.cli import app as spacy_app
from spacy.cli.evaluate import evaluate
from spacy.util import load_config

from spacy_pii import Anonymizer
from spacy_pii.cli import app
from spacy_pii.detect.ner.exported import ExportedModel
from spacy_pii.detect.ner.windows import Splitter
from spacy_pii.distill import project as template
from spacy_pii.distill import steps
from spacy_pii.distill.encoder import prepare_encoder, replace_pieces
from spacy_pii.distill.weights import load_tagger
from spacy_pii.errors import InputError
from spacy_pii.gold.reading import read_gold

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TEXT = "the pump was checked Zarabeth Oddny near ZQ-481 old mill."


def run(folder, step, **variables):
    """``spacy project run``, with its commands in this process: each new one would import torch again."""

    def run_command(command, capture):
        _, _, module, *arguments = command
        assert (
            typer.main.get_command({"spacy": spacy_app, "spacy_pii": app}[module])(arguments, standalone_mode=False)
            is None
        )

    with pytest.MonkeyPatch.context() as patch, redirect_stdout(StringIO()) as output:
        patch.setattr(weasel.cli.run, "run_command", run_command)
        weasel.cli.run.project_run(folder, step, overrides={f"vars.{k}": v for k, v in variables.items()})
    return output.getvalue()


def probabilities(model, text=TEXT):
    windows = model.splitter.inputs(model.splitter.split(text))
    return np.concatenate(model.run(windows) if isinstance(model, ExportedModel) else model.probabilities(windows))


def new_project(folder):
    """A project with one file of the corpus, and configs that suit a tiny encoder."""
    template.init(folder)
    passages = (folder / "corpus/en/ticket-01.txt").read_text("utf-8").split("\n=== ")[:12]
    shutil.rmtree(folder / "corpus")
    (folder / "corpus/en").mkdir(parents=True)
    (folder / "corpus/en/ticket.txt").write_text("\n=== ".join(passages), "utf-8")
    changes = {
        "training.optimizer.learn_rate.initial_rate": 0.01,
        "training.optimizer.learn_rate.warmup_steps": 4,
        "training.batcher.size": 200,
        "components.pii_tagger.model.mixed_precision": False,  # slow on a processor without bfloat16
    }
    load_config(folder / "configs/cpu.cfg", changes).to_disk(folder / "configs/tiny.cfg", interpolate=False)
    (folder / "configs/sets.toml").write_text("teacher = { copies = 1, refill = 0.1, share = 0.6 }")
    return folder


@pytest.fixture(scope="module")
def trained(tmp_path_factory, running_server, notes, tiny_encoder):
    folder = new_project(tmp_path_factory.mktemp("project"))
    (folder / "my docs").mkdir()
    for number, note in enumerate(notes):
        (folder / "my docs" / f"{number}.txt").write_text(note)
    guideline = folder / "guideline.md"
    guideline.write_text(guideline.read_text("utf-8").replace("- MISC:", "- BADGE: a badge.\n- MISC:"), "utf-8")
    variables = {"docs": "my docs", "endpoint": running_server.url, "teacher": "mock", "config": "tiny"}
    variables |= {"encoder": str(tiny_encoder("bert")), "records": 10, "max_steps": 300}
    return folder, variables, run(folder, "all", **variables)


@pytest.fixture
def copy(trained, tmp_path):
    return Path(shutil.copytree(trained[0], tmp_path / "copy"))


def test_the_export_finds_what_the_teacher_taught(trained):
    findings = Anonymizer(model=trained[0] / "work/export", detectors=["model"]).detect(TEXT)
    labels = {word: f.label for f in findings for word in re.findall(r"\w+", TEXT[f.start_char : f.end_char])}
    assert [labels.get(word) for word in ("pump", "Zarabeth", "Oddny", "481")] == [None, "PERSON", "PERSON", "BADGE"]


def test_the_export_agrees_with_its_torch_model(trained, notes):
    work, text = trained[0] / "work", " ".join(notes[:8])
    exact = probabilities(load_tagger(work / "training/model-last"), text)
    quantised = probabilities(ExportedModel(work / "export"), text)
    assert np.abs(exact - quantised).max(axis=1).mean() < 0.01
    chosen = exact[np.arange(len(exact)), quantised.argmax(axis=1)]
    assert (chosen > exact.max(axis=1) - 0.02).mean() > 0.99  # rounding may tip a near tie either way


def test_dev_and_test_hold_only_the_users_documents(trained, notes):
    work = trained[0] / "work"
    train, dev, test = (
        {d.text for d in read_gold(work / f)} for f in ("sets/teacher.jsonl", "dev.jsonl", "test.spacy")
    )
    assert (len(train), len(dev), len(test)) == (48, 6, 6)
    assert train | dev | test == set(notes)
    mixture = read_gold(work / "train.jsonl")
    assert not (dev | test) & {passage.text for passage in mixture}
    assert {p.id: "BADGE" in p.scope for p in mixture} == {"teacher": True, "corpus": False, "records": False}


def test_scores_are_headed_as_agreement_and_spacy_evaluate_takes_the_test_set(trained):
    folder, _, output = trained
    assert re.search(r"^Agreement with the teacher\n\nUnit: word +model +model \+ rules +bundled", output, re.MULTILINE)
    ours = json.loads((folder / "work/scores.json").read_text())["scores"]["model + rules"]["pii_mcc"]
    assert ours > 0.5
    assert evaluate(str(folder / "work/pipeline"), folder / "work/test.spacy")["pii_mcc"] == pytest.approx(ours)


def test_the_package_holds_no_training_name(trained, names, tmp_path):
    work = trained[0] / "work"
    assert "Vexmoor" in (work / "training/model-last/vocab/strings.json").read_text("utf-8")
    [wheel] = (work / "package").glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path)
    files = [path for folder in (tmp_path, work / "export") for path in folder.rglob("*") if path.is_file()]
    assert "strings.json" in {path.name for path in files}
    content = b"".join(path.read_bytes() for path in files).lower()
    assert [word for word in [*" ".join(names).split(), str(work)] if word.lower().encode() in content] == []
    assert "Oddny" not in spacy.load(tmp_path / "en_pii_custom/en_pii_custom-0.1.0")(TEXT)._.pii_text


def test_a_second_run_asks_and_trains_nothing(trained, server):
    output = run(trained[0], "all", **trained[1])
    assert server.requests == []
    assert re.findall(r"Skipping '(\w+)'", output) == ["encoder", "generate", "train", "export", "package"]


@pytest.mark.parametrize("variable", ["start", "encoder"])
def test_other_weights_in_the_same_folder_are_noticed(trained, tmp_path, tiny_encoder, variable):
    source = trained[0] / "work/export" if variable == "start" else tiny_encoder("bert")
    folder, weights = new_project(tmp_path / "project"), shutil.copytree(source, tmp_path / "weights")
    variables = {variable: str(weights), "records": 0}
    run(folder, "prepare", **variables)
    assert "Skipping 'encoder'" in run(folder, "prepare", **variables)
    with (weights / "tokenizer.json").open("a") as file:
        file.write("\n")
    assert "Skipping 'encoder'" not in run(folder, "prepare", **variables)


def test_restart_goes_on_from_the_last_weights(copy):
    before = probabilities(load_tagger(copy / "work/training/model-last"))
    run(copy, "restart", max_steps=2)
    change = np.abs(probabilities(load_tagger(copy / "work/training/model-last")) - before).max()
    assert 0 < change < 0.02


def test_averaged_checkpoints_lie_halfway(trained, copy, tmp_path):
    def weights(checkpoint):
        model = load_tagger(checkpoint).model
        dense = model.get_ref("transformer").transformer.encoder.layer[0].output.dense
        return np.concatenate([dense.weight.detach().numpy().ravel(), model.get_ref("output").get_param("W").ravel()])

    run(copy, "restart", config="tiny", max_steps=3)
    first, second = (folder / "work/training/model-last" for folder in (trained[0], copy))
    runpy.run_path(Path(__file__).parents[2] / "scripts/average_weights.py")["average"]([first, second], tmp_path / "a")
    assert np.abs(weights(first) - weights(second)).max() > 1e-3
    assert weights(tmp_path / "a") == pytest.approx((weights(first) + weights(second)) / 2, abs=1e-6)


def test_an_export_is_a_start_for_gold_with_another_new_label(trained, tmp_path, notes, gold_lines):
    folder, start = new_project(tmp_path), trained[0] / "work/export"
    (folder / "gold.jsonl").write_text(gold_lines(notes).replace("BADGE", "ASSET"))
    for step in ("prepare", "train"):
        run(folder, step, gold="gold.jsonl", start=str(start), records=0, max_steps=1)
    old, new = ExportedModel(start), load_tagger(folder / "work/training/model-last")
    assert set(new.labels) == {*old.labels, "ASSET"}
    tags = [0, *(2 * new.labels.index(label) + side for label in old.labels for side in (1, 2))]
    assert np.abs(probabilities(new)[:, tags] - probabilities(old)).max(axis=1).mean() < 0.02
    assert steps.source_of(folder / "work", "test") == "gold"


def test_the_bundled_model_survives_dequantising(tmp_path):
    steps.start_from("bundled", tmp_path)
    bundled, nlp = ExportedModel(), spacy.blank("xx")
    tagger = nlp.add_pipe("pii_tagger", config={"model": {"name": str(tmp_path)}})
    tagger.initialize(lambda: [], labels=list(bundled.labels))
    spacy.registry.callbacks.get("spacy_pii.load_head.v1")(str(tmp_path))(nlp)
    text = "Dear Dr. Okafor,\nMaren Lindholm (MRN 5510382) moved to Bremen on 3 May 2021, and feels well."
    expected = probabilities(bundled, text)
    assert len(set(expected.argmax(axis=1))) > 4
    assert np.abs(probabilities(tagger, text) - expected).max(axis=1).mean() < 0.02


def test_trained_weights_take_more_pieces_only_from_their_own_encoder(tmp_path, tiny_encoder):
    source = str(tiny_encoder("bert"))
    prepare_encoder(source, [], tmp_path, layers=2, pieces=100)
    before = len(Splitter((tmp_path / "tokenizer.json").read_text("utf-8")).split("the old mill").ids)
    replace_pieces(tmp_path, source, ["the old mill"], 110)
    assert len(Splitter((tmp_path / "tokenizer.json").read_text("utf-8")).split("the old mill").ids) == 3 < before
    steps.start_from("bundled", tmp_path / "other")
    with pytest.raises(InputError, match="do not have the embeddings"):
        replace_pieces(tmp_path / "other", source, [], 110)


def test_agreed_text_joins_the_training(trained, tmp_path):
    folder = new_project(tmp_path)
    (folder / "logs").mkdir()
    (folder / "logs/build.txt").write_text("the linker wrote four objects and left")
    run(folder, "agree", clean="logs", models=f"{trained[0] / 'work/export'},bundled", easy_share=1)
    run(folder, "split")
    assert [p.text for p in read_gold(folder / "work/sets/agreed.jsonl")] == ["the linker wrote four objects and left"]


def test_the_gpu_config_trains_and_exports_on_a_processor(tmp_path, tiny_encoder):
    folder, work = new_project(tmp_path), tmp_path / "work"
    config = folder / "configs/gpu.cfg"
    load_config(config, {"training.batcher.size": 100}).to_disk(config, interpolate=False)
    for step in ("prepare", "train", "export", "evaluate"):
        output = run(folder, step, config="gpu", encoder=str(tiny_encoder("xlm-roberta")), records=5, max_steps=3)
    assert "held-out passages of the model-labelled corpus" in output
    exact = probabilities(load_tagger(work / "training/model-last"))
    assert probabilities(ExportedModel(work / "export")) == pytest.approx(exact, rel=0.1)
    # RoBERTa counts positions from 2, and the unpacked weights are a BERT's.
    for step in ("encoder", "generate", "train"):
        run(folder, step, config="gpu", start="work/export", records=5, max_steps=1)
    assert probabilities(load_tagger(work / "training/model-last")) == pytest.approx(exact, rel=0.1)


def test_tune_and_curve_never_read_the_test_set(trained, copy):
    for path in (copy / "work").glob("test.*"):
        path.unlink()
    variables = {"config": "tiny", "trial_steps": 8, "trials": 2, "points": 2, "records": 0}
    output = run(copy, "tune", encoders=f"{trained[1]['encoder']}@1", **variables)
    assert "Agreement with the teacher\n" in output
    trials = re.findall(r"Trial \d: MCC (\S+) with encoder (\S+), head (\d+), .* gamma (\S+)", output)
    _, encoder, head, gamma = trials[int(re.search(r"Best: trial (\d)", output)[1])]
    best = load_config(copy / "work/tune/best.cfg")
    tagger = best["components"]["pii_tagger"]
    assert (len(trials), tagger["model"]["hidden_width"], tagger["gamma"]) == (2, int(head), float(gamma))
    assert (best["encoder"]["layers"] == 1) == (encoder != "current")
    assert tagger["model"]["name"] == "${paths.encoder}"

    run(copy, "curve", **variables)
    assert list(json.loads((copy / "work/curve.json").read_text())["scores"]) == ["24", "48"]
    assert (copy / "work/curve.png").read_bytes().startswith(b"\x89PNG")


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "guideline.md").write_text("mine")
    with chdir(tmp_path), pytest.raises(InputError, match="already has guideline"):
        template.init(Path())
    assert [path.name for path in tmp_path.iterdir()] == ["guideline.md"]
