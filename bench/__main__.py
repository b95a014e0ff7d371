"""Runs the benchmarks, and prints their figures for docs/speed.md. Every farm and log is made up."""

import argparse
import contextlib
import importlib
import sys
import tempfile
from pathlib import Path

from timing import HEADER, Timing, apart

NAMES = ("check", "million", "remedies", "farm", "decade", "track", "budget", "plan", "map_book", "review", "web")
SCALED = {"check": (1, 10), "million": (0.1, 1), "farm": (1, 10), "budget": (1, 10), "review": (1, 10)}
"""The usual size, and ten times that. A size of 1 has goals of its own."""
MOST_GROWTH = 12


def measure(name: str, scale: float = 1) -> list[Timing]:
    """Whatever else a benchmark prints goes to standard error."""
    module, found, table = importlib.import_module(name), [], sys.stdout
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(sys.stderr):
        for timing in module.measure(Path(folder), *[scale] * (name in SCALED)):
            found.append(timing)
            if scale == 1:
                print(timing.row, file=table, flush=True)
    return found


def growth(small: Timing, large: Timing) -> str:
    seconds, memory = large.seconds / small.seconds, large.peak_gb / small.peak_gb
    met = "met" if max(seconds, memory) <= MOST_GROWTH else "missed"
    return f"| {large.work} | {large.seconds:.1f} | {large.peak_gb:.2f} | {seconds:.1f} | {memory:.1f} | {met} |"


def main() -> None:
    parser = argparse.ArgumentParser("python bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; by default, all")
    parser.add_argument("--usual", action="store_true", help="leave out the runs at ten times the size")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark {min(unknown)}")
    names = options.names or NAMES

    print(HEADER, flush=True)
    usual = {name: apart(measure, name) for name in names}
    if not options.usual and usual.keys() & SCALED.keys():
        print(f"\n| Work | Seconds | Peak GB | Times the time | Times the memory | At most {MOST_GROWTH} |")
        print("|---|--:|--:|--:|--:|---|")
        for name in filter(SCALED.__contains__, names):
            small, large = (usual[name] if scale == 1 else apart(measure, name, scale) for scale in SCALED[name])
            print(*(growth(*pair) for pair in zip(small, large, strict=True) if pair[0].peak_gb), sep="\n", flush=True)


if __name__ == "__main__":
    main()
