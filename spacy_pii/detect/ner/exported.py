"""An exported model: a folder with ``model.onnx``, ``tokenizer.json`` and ``meta.json``."""

import json
import os
import threading
import weakref
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_pii.detect.ner.windows import Splitter
from spacy_pii.errors import InputError

BUNDLED = Path(__file__).parents[2] / "model"
FILES = ("meta.json", "tokenizer.json", "model.onnx")
#: Format 2 has embeddings of 4 bits and may have an early exit. Both formats run in the same way.
FORMAT = 2


@cache
def bundled_splitter() -> Splitter:
    """Return the bundled tokenizer without its network, to serve as a dictionary."""
    return Splitter((BUNDLED / "tokenizer.json").read_text(encoding="utf-8"))


class _Session:
    """What is expensive to open. Models that name the same files share one."""

    def __init__(self, folder: Path, threads: int) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # for Windows, and for a program that loaded it before us
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self.splitter = Splitter((folder / "tokenizer.json").read_text(encoding="utf-8"))
            # The fused layer norm takes six times as long as an addition and the plain one.
            self.onnx = onnxruntime.InferenceSession(
                folder / "model.onnx", options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
            )
        except Exception as error:  # neither library has an error class of its own
            raise InputError(f"The model in {folder} is damaged: export or install it again.") from error


_sessions: "weakref.WeakValueDictionary[tuple[object, ...], _Session]" = weakref.WeakValueDictionary()
_lock = threading.Lock()
_inherited: list[_Session] = []


def _after_fork() -> None:
    """A session's threads stay in the parent, so a child may neither use nor close it."""
    global _lock
    _lock = threading.Lock()
    _inherited.extend(_sessions.values())
    _sessions.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


class ExportedModel:
    """Runs an export, from any thread. Each process opens the files when it first needs them."""

    def __init__(self, folder: str | Path | None = None, threads: int = 1) -> None:
        self.folder = BUNDLED if folder is None else Path(folder).expanduser().resolve()
        self.threads = threads
        if missing := [name for name in FILES if not (self.folder / name).is_file()]:
            raise InputError(f"{self.folder} is not an exported model: it has no {' and no '.join(missing)}.")
        try:
            meta = json.loads((self.folder / "meta.json").read_bytes())
            self.format, self.labels = meta["format"], tuple(meta["labels"])
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{self.folder} is not an exported model: its meta.json is of another kind.") from None
        if self.format not in (1, FORMAT):
            raise InputError(f"The model in {self.folder} has format {self.format}: upgrade spacy-pii to use it.")
        self._open: tuple[int, _Session] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_open": None}

    @property
    def _session(self) -> _Session:
        if self._open is None or self._open[0] != os.getpid():
            key = (self.folder, self.threads, (self.folder / "model.onnx").stat().st_mtime_ns)
            with _lock:
                session = _sessions[key] = _sessions.get(key) or _Session(self.folder, self.threads)
            self._open = os.getpid(), session
        return self._open[1]

    @property
    def splitter(self) -> Splitter:
        return self._session.splitter

    def run(self, windows: list[list[int]], output: str = "probabilities") -> list[NDArray[np.float32]]:
        """The ``probabilities`` or the ``hidden`` state of each piece of each window.

        Windows run one by one. The int8 scale is chosen over a whole input, so in a batch a text's
        findings would depend on its neighbours.
        """
        onnx = self._session.onnx
        return [onnx.run([output], {"ids": np.array([ids], dtype=np.int64)})[0][0] for ids in windows]

    def probabilities(self, windows: list[list[int]]) -> list[NDArray[np.float32]]:
        return self.run(windows)
