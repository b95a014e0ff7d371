"""The main job: gather the facts of a log, and judge them."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from spreadable.checking.asking.answers import Answers, read_answers
from spreadable.checking.inputs import Inputs
from spreadable.checking.options import read_law
from spreadable.checking.report import Report
from spreadable.files.settings import read_settings
from spreadable.progress import Progress


def check(
    log: Any = None,
    *,
    fields: Any = None,
    farm: str | PathLike[str] | None = None,
    set: Mapping[str, object] | None = None,
    columns: Mapping[str, str] | None = None,
    answers: str | PathLike[str] | None = None,
    rules: str | Iterable[str] | None = None,
    edition: str = "in-force",
    local: Iterable[str | PathLike[str]] | str | PathLike[str] = (),
    progress: Progress | None = None,
) -> Report:
    """Judge each application of a log.

    Args:
        log: A path, a list of paths, rows as dicts, or a polars or pandas frame. Without one, the application that
            `set` describes is judged.
        fields: A table of facts about each field, in any of the same forms.
        farm: A farm file. Each application on one of its mapped fields is judged zone by zone.
        set: Facts for every row that does not state its own.
        columns: The fact that each of your headers means, where its name does not say.
        answers: An answer sheet, which fills blanks.
        rules: The rule books to check. The default is all.
        edition: "in-force" or "proposal-2017".
        local: Files of a county's or a permit's own rules.
        progress: Is told how many more fields have been cut into zones, and of how many.

    Raises:
        InputError: The input cannot be used at all. A bad cell raises nothing, and is listed in `Report.problems`.
    """
    law, settings = read_law(rules, edition, local), read_settings(set or {})
    inputs = Inputs.read(law, log, fields=fields, farm=farm, columns=columns, progress=progress)
    return inputs.check(settings, Answers() if answers is None else read_answers(answers))
