"""What is said of applications just after they are stored."""

from collections.abc import Iterator

from spreadable.auditing.audit import Audit
from spreadable.auditing.breaches import sure_breaches
from spreadable.errors import Problem


def breach_warnings(audit: Audit) -> Iterator[Problem]:
    """Yield a warning for each prohibited application, and for each place where a track strays."""
    for each in audit.results:
        if found := sure_breaches(each):
            why = found[0].message if len(audit.results) == 1 else ""
            cited = ", ".join(dict.fromkeys(finding.citation for finding in found))
            message = f'"{each.id}" is prohibited by {cited}. It is stored all the same. {why}'
            yield Problem(message.strip())
    for track in audit.tracked:
        for spot in track.spots:
            message = f'"{track.coverage.ids[0]}" has {spot.acres:,.2f} acres of manure {spot.fault}.'
            yield Problem(message)
