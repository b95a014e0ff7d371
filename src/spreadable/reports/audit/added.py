"""What is said of applications just after they are stored."""

from collections.abc import Iterator, Sequence

from spreadable.auditing.breaches import sure_breaches
from spreadable.auditing.judged import JudgedLog
from spreadable.judging.outcomes import Result

_SHOWN = 20


def warnings(log: JudgedLog, results: Sequence[Result]) -> Iterator[str]:
    ids, lines = {each.id for each in results}, []
    for each in results:
        if found := sure_breaches(each):
            why = found[0].message if len(results) == 1 else ""
            cited = ", ".join(dict.fromkeys(finding.citation for finding in found))
            lines.append(f'"{each.id}" is prohibited by {cited}. It is stored all the same. {why}'.strip())
    for tracked in log.tracked:
        if (name := tracked.coverage.ids[0]) in ids:
            lines += (f'"{name}" has {spot.acres:,.2f} acres of manure {spot.fault}.' for spot in tracked.spots)
    yield from (f"Warning: {line}" for line in lines[:_SHOWN])
    if lines:
        more = f"And {len(lines) - _SHOWN:,} more. " * (len(lines) > _SHOWN)
        yield f"{more}The audit has the reasons and the maps."
