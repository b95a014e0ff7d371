"""Where work is done, so that none of it holds up another tab."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import ParamSpec, TypeVar

from spreadable import processes
from spreadable.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")
_PROCESSES = 4


class Workers:
    def __init__(self) -> None:
        self._thread, self._processes = ThreadPoolExecutor(1), processes.pool(_PROCESSES)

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
                self._processes = processes.pool(_PROCESSES)
            raise InputError(
                "The work stopped short, perhaps for want of memory. Nothing was lost; try again."
            ) from None

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        processes.abandon(self._processes)
