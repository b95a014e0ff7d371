"""A review sorted for reading. The text, the page and the workbook all draw these tables."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from spreadable import __version__
from spreadable.auditing.review.abstract import Standing
from spreadable.auditing.review.review import Review
from spreadable.errors import Problem
from spreadable.facts.glossary import EVERY_FACT
from spreadable.judging.outcomes import Verdict
from spreadable.phrases import DISCLAIMER, counted, labelled, some, spoken
from spreadable.reports.audit.summary import AMENDED, tally_of
from spreadable.reports.digest import checked_against
from spreadable.reports.documents import Cell, Document, Table

_NAMED = 3
_RECALLED = (
    "These rest on a figure that is not yet checked against the official code, or close a field only together with a "
    "rule that does. Check the figure before you act on one."
)


def headline(review: Review) -> str:
    verdicts = sum((each.verdicts for each in review.farms), Counter[Verdict]())
    firm = sum(bool(each.in_breach) for each in review.farms)
    others = sum(bool(each.only_recalled and not each.in_breach) for each in review.farms)
    said = [
        f"{counted(len(review.farms), 'farm')}, {firm:,} in breach"
        + f", and {others:,} more only by a recalled figure" * bool(others),
        tally_of(verdicts) if verdicts else "",
        f"{counted(len(review.failures), 'file')} could not be audited" * bool(review.failures),
    ]
    return ". ".join(filter(None, said)) + "."


def document(review: Review) -> Document:
    """The rankings. They stay short enough to read, however many breaches there are."""
    terms = review.terms
    notes: list[str | Problem] = [
        headline(review),
        f"{checked_against(terms.law)}, each application under the law of its date. {DISCLAIMER}",
        f"Spreadable {__version__}, edition {terms.edition}, inputs {review.digest}",
        *(labelled("Warning", each) for each in review.divided),
    ]
    if review.skipped:
        notes.append(
            f"Skipped, as a farm file has imported them: {some([each.file or '' for each in review.skipped])}."
        )
    if terms.compare:
        changed = counted(sum(len(each.changes) for each in review.farms), "application")
        notes.append(f"Under {terms.compare}, the verdict differs for {changed}.")
    tables = [_troubles("Not audited", review.failures), *_paragraphs(review), _farms(review), _gaps(review)]
    amended: list[list[Cell]] = [[farm.farm, *each] for farm in review.farms for each in farm.amendments]
    tables.append(Table("Withdrawn or corrected", {"Farm": 26} | AMENDED, amended))
    tables.append(_troubles("Unreadable cells", review.unreadable))
    title = "Audit of many farms" + f", crop year {terms.year}" * bool(terms.year)
    return Document(title, notes, [each for each in tables if each.rows])


def in_full(review: Review) -> Document:
    """With a row for every breach, changed verdict and warning."""
    brief = document(review)
    more = [
        _charges(review, "Each breach", recalled=False),
        replace(_charges(review, "Each recalled breach", recalled=True), about=_RECALLED),
        _changes(review),
        _troubles("Warnings", review.warnings),
    ]
    return replace(brief, tables=[*brief.tables, *(each for each in more if each.rows)])


def _farms(review: Review) -> Table:
    def row(rank: int, farm: Standing) -> list[Cell]:
        broken = Counter(each.citation for each in farm.charges if not each.is_recalled)
        return [
            *(rank, farm.farm, farm.verdicts.total(), farm.in_breach, farm.only_recalled),
            *(farm.verdicts[Verdict.CANNOT_TELL], farm.suspect),
            *(farm.verdicts[Verdict.PARTLY_ALLOWED], farm.verdicts[Verdict.ALLOWED]),
            *(farm.missing_records, farm.storage_gaps, _commonest(broken.most_common()), farm.file),
        ]

    counts = ("In breach", "Only by a recalled figure", "Cannot tell", "Suspect", "Partly allowed", "Allowed")
    widths = {"Rank": 7, "Farm": 26, "Applications": 14, **dict.fromkeys(counts, 11), "Lack a record": 10}
    return Table(
        "Farms",
        widths | {"Storage gaps": 10, "Commonest breaches": 60, "File": 36},
        [row(*each) for each in enumerate(review.farms, 1)],
        "By applications in breach. A farm that records little has few, so see what cannot be told too. "
        "For one farm's reasons and maps, audit its file alone.",
    )


def _paragraphs(review: Review) -> Iterator[Table]:
    for name, recalled, about in (("Paragraphs", False, ""), ("Recalled paragraphs", True, _RECALLED)):
        rows: list[list[Cell]] = [
            [
                *(each.citation, each.applications, len(each.farms), each.evidence),
                _commonest([(review.farms[rank - 1].farm, count) for rank, count in Counter(each.farms).most_common()]),
            ]
            for each in review.paragraphs
            if each.is_recalled == recalled
        ]
        yield Table(name, {"Paragraph": 26, "Applications": 14, "Farms": 9, "Evidence": 14, "Most by": 70}, rows, about)


def _gaps(review: Review) -> Table:
    applications = sum((each.cannot_show for each in review.farms), Counter[str]())
    farms = Counter(fact for each in review.farms for fact in each.cannot_show)
    return Table(
        "What the records cannot show",
        {"Fact": 24, "Applications": 14, "Farms": 9, "Question": 90},
        [[fact, count, farms[fact], EVERY_FACT[fact].question] for fact, count in applications.most_common()],
    )


def _charges(review: Review, name: str, *, recalled: bool) -> Table:
    return Table(
        name,
        {"Farm": 26, "Id": 20, "Date": 12, "Field": 18, "Paragraph": 24, "Finding": 100},
        [
            [farm.farm, each.id, each.date, each.field, each.citation, each.message]
            for farm in review.farms
            for each in farm.charges
            if each.is_recalled == recalled
        ],
    )


def _changes(review: Review) -> Table:
    editions = dict.fromkeys((review.terms.edition, review.terms.compare or ""), 15)
    rows: list[list[Cell]] = [
        [farm.farm, id_, date, field, spoken(ours), spoken(theirs), "\n".join(why)]
        for farm in review.farms
        for id_, field, date, ours, theirs, why in farm.changes
    ]
    return Table("Editions compared", {"Farm": 26, "Id": 20, "Date": 12, "Field": 18, **editions, "Why": 100}, rows)


def _troubles(name: str, troubles: Iterable[Problem]) -> Table:
    return Table(name, {"File": 36, "Why": 120}, [[each.file, str(replace(each, file=None))] for each in troubles])


def _commonest(counts: list[tuple[str, int]]) -> str:
    more = f"; and {len(counts) - _NAMED:,} more" * (len(counts) > _NAMED)
    return "; ".join(f"{name}: {count:,}" for name, count in counts[:_NAMED]) + more
