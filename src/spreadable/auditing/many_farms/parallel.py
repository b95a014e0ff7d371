"""Sharing work among this machine's cores, or the workers of a Dask cluster. No task's failure stops another."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import TypeVar

from spreadable import processes
from spreadable.errors import InputError

A = TypeVar("A")
B = TypeVar("B")
Outcomes = Generator[tuple[A, B | BaseException], None, None]
"""Yields each task as it finishes, with its result or its exception."""

_QUEUED = 3
"""How many tasks are handed out for each worker. The rest are not read until they are wanted."""
_PATIENCE_S = 15


def on_every_core(work: Callable[[A], B], tasks: Iterable[A]) -> Outcomes[A, B]:
    """Do the tasks in a pool. If a process dies, the pool's unfinished tasks are tried again one at a time."""
    waiting = iter(tasks)
    while lost := (yield from _until_broken(work, waiting, processes.cores())):
        for task in lost:
            if (yield from _until_broken(work, iter([task]), 1)):
                yield task, MemoryError("the process that worked on it died")


def _until_broken(
    work: Callable[[A], B], tasks: Iterator[A], size: int
) -> Generator[tuple[A, B | BaseException], None, list[A]]:
    pool, lost = processes.pool(size), list[A]()
    try:
        for task, outcome in _shared(pool, work, tasks, lambda: 0 if lost else _QUEUED * size):
            if isinstance(outcome, BrokenProcessPool):
                lost.append(task)
            else:
                yield task, outcome
    finally:
        processes.abandon(pool)
    return lost


def on_a_cluster(address: str, work: Callable[[A], B], tasks: Iterable[A]) -> Outcomes[A, B]:
    """Do the tasks on a Dask cluster. It gives a dead worker's tasks to another, and waits if none is left."""
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. In a clone, install it with: pip install ".[cluster]"') from None

    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # It logs a traceback for each lost connection.
    try:
        client = Client(address, timeout=_PATIENCE_S, set_as_default=False)
    except (OSError, ValueError) as error:
        cure = "Start one with: dask scheduler. Its address looks like tcp://HOST:8786."
        raise InputError(f"No Dask scheduler answers at {address} ({error}). {cure}") from None
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "4 GB"}):
        try:
            client.wait_for_workers(1, _PATIENCE_S)
        except TimeoutError:
            raise InputError(f"The scheduler has no workers. Start some with: dask worker {address}") from None
        workers = len(client.nthreads())
        for task, outcome in _shared(client.get_executor(pure=False), work, iter(tasks), lambda: _QUEUED * workers):
            if isinstance(outcome, CancelledError):
                raise InputError(f"The scheduler at {address} was lost. The same command goes on where this stopped.")
            yield task, outcome


def _shared(executor: Executor, work: Callable[[A], B], tasks: Iterator[A], room: Callable[[], int]) -> Outcomes[A, B]:
    running: dict[Future[B], A] = {}
    while True:
        for task in islice(tasks, max(room() - len(running), 0)):
            try:
                running[executor.submit(work, task)] = task
            except (BrokenProcessPool, CancelledError) as error:
                yield task, error
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            failure = CancelledError() if future.cancelled() else future.exception()
            yield running.pop(future), failure or future.result()
