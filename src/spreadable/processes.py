"""Other processes to work in, started in the one way that suits every system."""

import gc
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def pool(size: int) -> ProcessPoolExecutor:
    most_on_windows = 61
    return ProcessPoolExecutor(min(size, most_on_windows), multiprocessing.get_context("spawn"), _follow_the_parent)


def abandon(executor: ProcessPoolExecutor) -> None:
    """Ends it, and every other pool, without waiting for the work in hand."""
    for child in multiprocessing.active_children():
        child.terminate()
    executor.shutdown(cancel_futures=True)  # Unless its own thread has ended, that races with Python's exit.


def _follow_the_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends with it however it ends. It collects garbage seldom."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    gc.set_threshold(200_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
