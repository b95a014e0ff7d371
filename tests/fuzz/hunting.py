"""Feeds a reader mangled inputs, and ends the process at a cap on time or memory."""

import faulthandler
import sys
import traceback
import warnings
from random import Random

from fuzz.mangling import mangled

from spreadable import InputError

MOST_SECONDS = 20
"""For one input. A sound reader takes a hundredth of this, so it detects hangs and measures no speed."""
MOST_BYTES = 3 * 2**30


def hunt(reader, tries, folder):
    """How many inputs were read, and an example for each line of ours that raised what it should not."""
    cap_memory()
    warnings.simplefilter("error")
    random, targets, accepted, faults = Random(reader.__name__), list(reader(folder)), 0, {}
    everything = [each for _, good in targets for each in good]
    for read, good in targets:
        for each in good:
            read(each)
    for _ in range(tries):
        read, good = random.choice(targets)
        (folder / "last").write_bytes(data := mangled(random, random.choice(good), everything))
        faulthandler.dump_traceback_later(MOST_SECONDS, exit=True, file=sys.__stderr__)
        try:
            read(data)
            accepted += 1
        except InputError:
            pass
        except BaseException as error:  # A panic in Polars is no Exception.
            frames = traceback.extract_tb(error.__traceback__)
            ours = next((each for each in reversed(frames) if "spreadable" in each.filename), frames[-1])
            (kept := folder / f"fault-{len(faults)}").write_bytes(data)
            faults.setdefault(f"{ours.filename}:{ours.lineno}", f"{error!r:.150} from {data!r:.300} in {kept.name}")
    faulthandler.cancel_dump_traceback_later()
    return accepted, faults


def cap_memory():
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
