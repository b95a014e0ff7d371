"""Where work is done, so that none of it holds up another tab."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import ParamSpec, TypeVar

from spreadable.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")
_PROCESSES = 4


class Workers:
    def __init__(self) -> None:
        self._thread, self._processes = ThreadPoolExecutor(1), _processes()

    async def quick(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """On one thread, which alone touches the compiled law and the farm's zones."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, partial(work, *args, **kwargs))

    async def apart(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """In another process, for what is long or reads a user's file."""
        pool = self._processes
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, partial(work, *args, **kwargs))
        except BrokenProcessPool:
            if self._processes is pool:
                self._processes = _processes()
            raise InputError(
                "The work stopped short, perhaps for want of memory. Nothing was lost; try again."
            ) from None

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._processes.shutdown(wait=False, cancel_futures=True)
        for child in multiprocessing.active_children():
            child.terminate()


def _processes() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(_PROCESSES, multiprocessing.get_context("spawn"), _follow_the_parent)


def _follow_the_parent() -> None:
    """A worker leaves Ctrl-C to the server, and ends with it however it ends."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
