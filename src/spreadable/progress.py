"""How long work tells its caller that it is getting on."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Is told how many more are done, and of how many."""
