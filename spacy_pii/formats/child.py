"""Run a generator in a child process, under a cap on memory and processor time.

The child is a plain subprocess, since `multiprocessing` would import the caller's script again, and cannot start in a
daemon process. It guards against a parser's appetite and its crashes. It is no sandbox.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import IO, Any

from spacy_pii.errors import InputError, PiiError

#: The address space of the child, and of each program that it starts.
MAX_MEMORY = 2_000_000_000
#: The processor time of one step. Tesseract has a limit of its own.
MAX_SECONDS = 120

_START = "import sys; sys.path[:] = sys.argv[2:]; from spacy_pii.formats.child import serve; serve(int(sys.argv[1]))"
_idle: list[subprocess.Popen[bytes]] = []
#: The child's end of the pipe to its parent. None in the parent.
_to_parent: IO[bytes] | None = None
_seconds = 0.0


def run(file_name: str, job: Callable[[], Iterator[Any]], lent: Mapping[str, Callable[..., Any]]) -> Iterator[Any]:
    """Yield what `job` yields in a child, where it may `ask` for the `lent` functions. A failure refuses the file."""
    child = _take_child()
    try:
        kind, value = _exchange(child, (job, MAX_SECONDS), file_name)
        while kind not in ("end", "error"):
            if kind == "item":
                yield value
            kind, value = _exchange(child, None if kind == "item" else lent[kind](*value), file_name)
    except GeneratorExit:  # the child drops this job when it gets the next
        _idle.append(child)
        raise
    except BaseException:
        _stop(child)
        raise
    _idle.append(child)
    if kind == "error" and isinstance(value, PiiError):
        raise value
    if kind == "error":
        raise InputError(f"{file_name} could not be read ({value}). Open it, and save it again.")


def stop_idle() -> None:
    """End the children that wait for a job. Starting one takes longer than reading a letter, so they are reused."""
    with suppress(IndexError):
        while True:
            _stop(_idle.pop())


def _take_child() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        return _idle.pop()
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # NumPy would reserve memory for each core
    command = [sys.executable, "-c", _START, str(MAX_MEMORY), *map(str, sys.path)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=env)


def _exchange(child: subprocess.Popen[bytes], message: object, file_name: str) -> Any:
    assert child.stdin and child.stdout
    try:
        _send(message, child.stdin)
        return pickle.load(child.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        if -child.wait() == getattr(signal, "SIGPROF", None):
            cause = f"took more than the limit of {MAX_SECONDS} seconds for one page or step"
        else:  # PDFium aborts when it gets no memory
            cause = f"needs more than the limit of {MAX_MEMORY / 1e9:g} GB of memory, or is damaged"
        raise InputError(f"{file_name} {cause}. Split it, or open it and save it again.") from None


def _stop(child: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), child:
        child.kill()


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def is_child() -> bool:
    return _to_parent is not None


def ask(name: str, *arguments: object) -> Any:
    """In the child, call a function that the parent has lent."""
    assert _to_parent
    _send((name, arguments), _to_parent)
    return pickle.load(sys.stdin.buffer)


def start_step() -> None:
    """In the child, start the clock anew. Its signal ends the process, even in the middle of C code."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, _seconds)


def serve(memory: int) -> None:
    """Be the child. Each message asks for the next item, and may bring a new job."""
    global _to_parent, _seconds
    _to_parent = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library may print
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold the document
        if sys.platform == "linux":  # macOS does not enforce it
            limits = [memory, *(each for each in resource.getrlimit(resource.RLIMIT_AS) if each >= 0)]
            resource.setrlimit(resource.RLIMIT_AS, (min(limits), min(limits)))
    while True:
        if message := pickle.load(sys.stdin.buffer):
            items, _seconds = message[0](), message[1]
        start_step()
        try:
            reply = "item", next(items)
        except StopIteration:
            reply = "end", None
        except MemoryError:
            os._exit(1)
        except Exception as error:  # a library's message may quote the document
            reply = "error", error if isinstance(error, PiiError) else type(error).__name__
        _send(reply, _to_parent)
