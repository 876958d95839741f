"""One function over many tasks, in several processes, with the results in order and few in memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from spacy_pii.errors import PiiError

Tag = TypeVar("Tag")
Task = TypeVar("Task")
Done = TypeVar("Done")

_AHEAD = 4
_function: Callable[[Any], Any]
_in_task = threading.Event()


def in_order(
    function: Callable[[Task], Done], tasks: Iterable[tuple[Tag, Task]], workers: int
) -> Generator[tuple[Tag, Done], None, None]:
    """Each task's tag, which stays in this process, and its result. `function` is sent to each worker once."""
    if workers == 1:
        yield from ((tag, function(task)) for tag, task in tasks)
        return
    # A fork would copy the progress bar's thread and a vault's connection.
    context = multiprocessing.get_context("spawn")
    workers_end, our_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, _start, (function, workers_end))
    pending: deque[tuple[Tag, Future[Done]]] = deque()

    def next_result() -> tuple[Tag, Done]:
        tag, future = pending.popleft()
        return tag, future.result()

    try:
        for tag, task in tasks:
            pending.append((tag, pool.submit(_run, task)))
            if len(pending) >= _AHEAD * workers:
                yield next_result()
        while pending:
            yield next_result()
        pool.shutdown()
    except BrokenExecutor:
        raise PiiError("A worker process was killed, perhaps for lack of memory. Try fewer --workers.") from None
    finally:
        our_end.close()
        pool.shutdown(cancel_futures=True)
        workers_end.close()


def _start(function: Callable[[Any], Any], parent: Connection) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent winds the pool down
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: Connection) -> None:
    """End this worker, even in the middle of a task, once the parent has closed its end of the pipe or been killed."""
    wait([parent])
    _in_task.wait(2)  # it may be sending a result, and the parent would wait for ever for the rest of that
    os._exit(1)


def _run(task: object) -> Any:
    _in_task.set()
    try:
        return _function(task)
    finally:
        _in_task.clear()
