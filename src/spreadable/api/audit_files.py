"""`audit`: of farm files and plain logs, one or many."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from spreadable.api.report_types import AuditReport, RankingReport
from spreadable.api.rule_books import Books, Paths, listed
from spreadable.auditing.audit_options import AuditOptions
from spreadable.auditing.many_farms.farm_ranking import FarmRanking, ranked
from spreadable.auditing.many_farms.file_summary import FileSummary
from spreadable.errors import InputError
from spreadable.progress import Progress


def audit(
    files: Paths,
    *,
    year: int | None = None,
    compare: str | None = None,
    scheduler: str | None = None,
    set: Mapping[str, object] | None = None,
    columns: Mapping[str, str] | None = None,
    outputs: Paths = (),
    force: bool = False,
    rules: Books = None,
    edition: str = "in-force",
    local: Paths = (),
    progress: Progress | None = None,
    details: bool = False,
    ranking_only: bool = False,
) -> AuditReport | RankingReport:
    """Judge all that some farms have spread. Return one farm's audit, or else a ranking of the farms.

    Args:
        files: Farm files, plain logs, and folders of them.
        year: Only this crop year.
        compare: Another edition, under which to list the verdicts that differ.
        scheduler: The address of a Dask cluster to do the work. Without it, many files go to other processes.
        outputs: Files to save the result to. They are not audited, and the work so far is kept until all are
            written, so that the same call goes on after an interruption. A .parquet is always a ranking.
        force: Let them replace files that are not as Spreadable wrote them, as in `save`.
        progress: Is told how many more files are done; or, of one farm, how many fields are cut into zones.
        ranking_only: Of many files, keep no application's result unless one of `outputs` is JSON or CSV. It is quicker.

    The rest are as in `check`.
    """
    paths, targets = list(map(Path, listed(files))), list(map(Path, listed(outputs)))
    if not paths:
        raise InputError("There is nothing to audit. Name a farm file, a log or a folder.")
    options = audit_options(year, compare, set, columns, rules, edition, local)
    for target in targets:
        RankingReport.vet(target, paths, force=force)
    if len(paths) > 1 or paths[0].is_dir() or scheduler:
        if ranking_only and not any(each.suffix.lower() in (".json", ".csv") for each in targets):
            options = replace(options, ranking_only=True)
        advance = progress or (lambda _more, _of: None)
        with ranked(paths, options, scheduler=scheduler, outputs=targets, progress=advance) as ranking:
            audited = [file for each in ranking.farms for file in each.files]
            failed = [each.file for each in ranking.failures]
            return _saved(RankingReport(ranking, [*paths, *audited, *failed]), targets, force)
    found = options.audit(paths[0], progress=progress)
    if len({each.farm for each in found.results}) > 1 or any(each.suffix.lower() == ".parquet" for each in targets):
        summary = FileSummary.of(found, {str(paths[0]): paths[0].as_posix()})
        return _saved(RankingReport(FarmRanking(options, [summary]), paths), targets, force)
    report = AuditReport(found, paths)
    return _saved(report.detailed() if details else report, targets, force)


def audit_options(
    year: int | None,
    compare: str | None,
    facts: Mapping[str, object] | None,
    columns: Mapping[str, str] | None,
    rules: Books,
    edition: str,
    local: Paths,
) -> AuditOptions:
    """Return the options of an audit as plain values. Raises `InputError` if they cannot be used."""
    from spreadable.files.local_rules import read_text

    names = rules if rules is None or isinstance(rules, str) else ",".join(rules)
    texts = {str(path): read_text(path) for path in listed(local)}
    options = AuditOptions(names, edition, texts, year, compare, dict(facts or {}), dict(columns or {}))
    options.vet()
    return options


def _saved(report: AuditReport | RankingReport, targets: list[Path], force: bool) -> AuditReport | RankingReport:
    for target in targets:
        report.save(target, force=force)
    return report
