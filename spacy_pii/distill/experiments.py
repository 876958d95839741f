"""``tune`` and ``curve``: many short training runs, each scored on the dev set. Neither reads the test set."""

import io
import math
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.cli._util import setup_gpu
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config

from spacy_pii.distill import steps
from spacy_pii.distill.export import export
from spacy_pii.distill.mixture import Weight
from spacy_pii.distill.scoring import Scores, score_export
from spacy_pii.distill.split import HEADINGS, lot
from spacy_pii.gold.labelled import read_jsonl

_WIDTH = "components.pii_tagger.model.hidden_width"
_RATE = "training.optimizer.learn_rate.initial_rate"
_ALPHA, _GAMMA = "components.pii_tagger.outside_weight", "components.pii_tagger.gamma"


@dataclass(frozen=True)
class Runs:
    """What the runs of one experiment share."""

    config: Path
    work: Path
    max_steps: int
    gpu_id: int = -1

    def score(self, data: Path, encoder: Path, changes: Mapping[str, Any] | None = None) -> Scores:
        """Train, and score the quantised model."""
        with tempfile.TemporaryDirectory(dir=self.work) as scratch:
            self.train(data, encoder, Path(scratch), changes)
            return score_export(read_jsonl(self.work / "dev.jsonl"), Path(scratch))

    def train(self, data: Path, encoder: Path, output: Path, changes: Mapping[str, Any] | None = None) -> None:
        """Train on the training file in `data`, with `changes` to the config, and export to `output`."""
        overrides = {
            "paths.train": str(data / "train.jsonl"),
            "paths.labels": str(data / "labels.json"),
            "paths.dev": str(self.work / "dev.jsonl"),
            "paths.encoder": str(encoder),
            "training.max_steps": self.max_steps,
            "training.eval_frequency": self.max_steps + 1,
            "training.logger.progress_bar": None,
            # A config's warm-up is meant for a full run, and could outlast a short one.
            "training.optimizer.learn_rate.warmup_steps": self.max_steps // 10,
            **(changes or {}),
        }
        setup_gpu(self.gpu_id, silent=True)
        with warnings.catch_warnings(action="ignore"):
            nlp = init_nlp(load_config(self.config, overrides=overrides), use_gpu=self.gpu_id)
            train(nlp, use_gpu=self.gpu_id, stdout=io.StringIO(), stderr=io.StringIO())
            export(nlp.get_pipe("pii_tagger"), output)  # type: ignore[arg-type]


def tune(runs: Runs, encoders: Sequence[tuple[str, int]], trials: int, report: Callable[[Any], None]) -> Any:
    """Search with Optuna among the project's encoder and `encoders` (names and depths). Write the best config."""
    import optuna

    output = runs.work / "tune"
    output.mkdir(exist_ok=True)
    settings = {f"{name}@{n}": steps.encoder_settings(runs.config, name=name, layers=n) for name, n in encoders}
    folders = {"current": runs.work / "encoder"}
    for number, choice in enumerate(settings):
        folders[choice] = output / f"encoder-{number}"
        steps.encoder(runs.work, folders[choice], **settings[choice])

    def changes(params: Mapping[str, Any]) -> dict[str, Any]:
        return {_WIDTH: params["head"], _RATE: params["rate"], _ALPHA: params["alpha"], _GAMMA: params["gamma"]}

    def objective(trial: optuna.Trial) -> float:
        encoder = trial.suggest_categorical("encoder", list(folders))
        trial.suggest_categorical("head", [64, 128, 256, 512])
        trial.suggest_float("rate", 2e-5, 1e-3, log=True)
        trial.suggest_float("alpha", 0.1, 1.0, step=0.05)
        trial.suggest_float("gamma", 0.0, 3.0, step=0.25)
        return float(runs.score(runs.work, folders[encoder], changes(trial.params))["pii_mcc"] or 0.0)

    def save_best(study: optuna.Study, trial: Any) -> None:
        """After each trial, so that a search can be stopped at any time."""
        encoder = {f"encoder.{key}": value for key, value in settings.get(study.best_params["encoder"], {}).items()}
        load_config(runs.config, overrides=changes(study.best_params) | encoder).to_disk(
            output / "best.cfg", interpolate=False
        )
        report(trial)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, n_trials=trials, callbacks=[save_best])
    return study


def curve(runs: Runs, weights: Mapping[str, Weight], *, points: int, count: int) -> Iterator[tuple[int, Scores]]:
    """Scores for ever larger parts of the set that the dev set came from. Each doubles the last, and contains it."""
    sets, name = steps.training_sets(runs.work), steps.source_of(runs.work, "dev")
    passages = sorted(sets[name], key=lambda passage: lot(passage.id))
    for size in sorted({math.ceil(len(passages) / 2**halvings) for halvings in range(points)}):
        with tempfile.TemporaryDirectory(dir=runs.work) as scratch:
            encoder = runs.work / "encoder"
            steps.generate({**sets, name: passages[:size]}, weights, encoder, Path(scratch), count=count, seed=0)
            yield size, runs.score(Path(scratch), encoder)


def plot(points: Mapping[int, Scores], source: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, title, marker in (("pii_mcc", "MCC", "o"), ("pii_p", "Precision", "s"), ("pii_r", "Recall", "^")):
        values = [math.nan if scores[name] is None else scores[name] for scores in points.values()]
        axes.plot(list(points), values, marker=marker, label=title)
    axes.set_title(HEADINGS[source], fontsize=11)
    axes.set(xlabel=f"Training passages ({source})", ylabel="Score on the dev set, by word", xscale="log")
    axes.set_xticks(list(points), [f"{size:,}" for size in points])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=150)
